"""Compares two binaries by callgrind's count of instructions, which does not depend on the machine's load."""

import platform
import statistics
import tempfile
from pathlib import Path

from .measure import run_once
from .report import print_heading, print_row

# Valgrind cannot run AVX-512.
COMPILER = '#!/bin/sh\nexec gcc "$@"' + (" -mno-avx512f\n" if platform.machine() == "x86_64" else "\n")


def count(dino: str, program: Path, interpreted: bool) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        counts = Path(scratch, "counts")
        command = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={counts}", dino]
        if interpreted:
            run_once([*command, "--jit=off", str(program)], program, "")
        else:
            compiler = Path(scratch, "cc")
            compiler.write_text(COMPILER)
            compiler.chmod(0o755)
            env = ["env", f"DINO_CC={compiler}"]
            # The cache is keyed by the processor, and valgrind shows another, so it is filled under valgrind too.
            cache = tempfile.mkdtemp(dir=scratch)
            for _ in range(2):
                run_once([*env, "valgrind", "--tool=none", dino, str(program)], program, cache)
            run_once([*env, *command, str(program)], program, cache)
        return next(int(line.split()[1]) for line in counts.read_text().splitlines() if line.startswith("summary:"))


def compare(before: str, after: str, programs: list[Path], interpreted: bool) -> None:
    title = f"Millions of instructions, {'interp' if interpreted else 'warm'}"
    print_heading(title, ["Program", "before", "after", "after/before"])
    ratios = []
    for program in programs:
        old, new = count(before, program, interpreted), count(after, program, interpreted)
        ratios.append(new / old)
        print_row([program.stem, f"{old / 1e6:.1f}", f"{new / 1e6:.1f}", f"{new / old:.3f}"])
    print_row(["geometric mean", "", "", f"{statistics.geometric_mean(ratios):.3f}"])
