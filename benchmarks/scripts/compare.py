#!/usr/bin/env python3
"""Times the example scripts against the same programs in Python, on generated input, and compares their lengths."""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


def make_tree(folder: Path) -> list[str]:
    """20,000 files of 1 to 4 KB, which the system's cache holds; a tenth are copies."""
    for number in range(20_000):
        path = folder / "tree" / f"{number % 100:02}" / f"{number:05}"
        path.parent.mkdir(parents=True, exist_ok=True)
        source = random.Random(number % 18_000)
        path.write_bytes(source.randbytes(source.randrange(1000, 4000)))
    return [str(folder / "tree")]


def make_log(folder: Path) -> list[str]:
    """300,000 requests, in the days around a change of the clocks."""
    source = random.Random(1)
    with (folder / "access.log").open("w") as log:
        for number in range(300_000):
            stamp = time.strftime("%d/%b/%Y:%H:%M:%S +0000", time.gmtime(1_729_800_000 + number))
            status, size = source.choice([200, 200, 200, 304, 404, 500]), source.randrange(50_000)
            log.write(f'10.0.0.{number % 250} - - [{stamp}] "GET /page/{size % 977} HTTP/1.1" {status} {size} "-" "curl"\n')
    return ["--zone", "Europe/Berlin", str(folder / "access.log")]


def make_sales(folder: Path) -> list[str]:
    """500,000 rows."""
    source = random.Random(1)
    with (folder / "sales.csv").open("w", encoding="utf-8") as sales:
        sales.write("product,region,units,price\n")
        for number in range(500_000):
            region = source.choice(["North", "South", "East", "West", "Süd"])
            sales.write(f'"Item {number % 500}, boxed",{region},{source.randrange(99)},{source.randrange(9999) / 100}\n')
    return [str(folder / "sales.csv")]


def length(program: Path) -> str:
    """Lines and characters, without comments, blank lines and indentation."""
    lines = [line.strip() for line in program.read_text(encoding="utf-8").splitlines()]
    code = [line for line in lines if line and not line.startswith(("//", "#"))]
    return f"{len(code)} / {sum(map(len, code))}"


def run(command: list[str], cache: Path) -> tuple[float, bytes]:
    # Compiling in the background would slow the next run, and no cache is used twice.
    environment = os.environ | {"DINO_CACHE_DIR": str(cache), "DINO_BACKGROUND": "0"}
    start = time.perf_counter()
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE, env=environment)
    return time.perf_counter() - start, done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dino", default=str(ROOT / "target/release/dino"))
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    print("| Program | Lines / characters | In Python | First run, ms | Python, ms | Ratio |\n|---|---|---|---|---|---|")
    for name, make in [("duplicates", make_tree), ("log_report", make_log), ("sales_report", make_sales)]:
        ours, theirs = ROOT / "examples" / f"{name}.d", HERE / f"{name}.py"
        with tempfile.TemporaryDirectory() as scratch:
            arguments, pairs = make(Path(scratch)), []
            for number in range(options.runs):
                cache = Path(scratch) / f"cache{number}"
                dino, output = run([options.dino, str(ours), *arguments], cache)
                python, expected = run([sys.executable, str(theirs), *arguments], cache)
                if output != expected:
                    sys.exit(f"the two versions of {name} disagree")
                pairs.append((dino, python))
        dino, python = (1000 * statistics.median(times) for times in zip(*pairs, strict=True))
        print(f"| `{name}` | {length(ours)} | {length(theirs)} | {dino:.0f} | {python:.0f} | {dino / python:.2f} |")


if __name__ == "__main__":
    main()
