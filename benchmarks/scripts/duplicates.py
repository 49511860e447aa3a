import argparse
import hashlib
import json
import os
import stat
import sys
from collections import defaultdict
from collections.abc import Callable

parser = argparse.ArgumentParser(description="Finds identical files.")
parser.add_argument("folder", help="Where to look")
folder = parser.parse_args().folder
status = 0


def complain(fault: OSError) -> None:
    global status
    print(f"duplicates: {fault}", file=sys.stderr)
    status = 1


def digest(name: str) -> bytes:
    with open(name, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def groups(names: list[str], key: Callable[[str], object]) -> list[list[str]]:
    by_key = defaultdict(list)
    for name in names:
        try:
            by_key[key(name)].append(name)
        except OSError as fault:
            complain(fault)
    return [group for group in by_key.values() if len(group) > 1]


if not os.path.isdir(folder):
    sys.exit(f"duplicates: {folder} is not a folder")
found = (os.path.join(parent, name) for parent, _, names in os.walk(folder, onerror=complain) for name in names)
files = sorted(name for name in found if stat.S_ISREG(os.lstat(name).st_mode))
for same_size in groups(files, os.path.getsize):
    for group in groups(same_size, digest):
        for name in group:
            sys.stdout.buffer.write(os.fsencode(json.dumps(name) if "\n" in name else name) + b"\n")
        sys.stdout.buffer.write(b"\n")
sys.exit(status)
