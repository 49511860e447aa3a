#!/usr/bin/env python3
"""Times each program here against the same one without the feature, and prints the ratios as a Markdown table."""

import argparse
import fcntl
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
COLUMNS = ("interp", "cold", "warm")


def baseline(program: Path) -> Path:
    """`NAME.old.d`, or else the benchmark that `program` is an annotated copy of."""
    old = program.with_suffix(".old.d")
    return old if old.exists() else next(path for path in HERE.parent.glob(f"*/{program.name}") if path != program)


def wait_for_filler(cache: str) -> None:
    """The process that goes on compiling after a run holds a lock on the cache's folder until it ends."""
    folder = os.open(cache, os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    os.close(folder)


def run(dino: str, program: Path, column: str, cache: str) -> tuple[float, bytes]:
    flags = ["--jit=off"] if column == "interp" else []
    environment = os.environ | {"DINO_CACHE_DIR": cache if column == "warm" else ""}
    start = time.perf_counter()
    output = subprocess.run([dino, *flags, program], env=environment, stdout=subprocess.PIPE, check=True).stdout
    seconds = time.perf_counter() - start
    wait_for_filler(cache)
    return seconds, output


def ratio(dino: str, program: Path, column: str, runs: int) -> float:
    ratios = []
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(runs + (5 if column == "warm" else 0)):
            (new, got), (old, wanted) = (run(dino, path, column, cache) for path in (program, baseline(program)))
            if got != wanted:
                raise SystemExit(f"{program.name} prints something else than {baseline(program).name}")
            ratios.append(new / old)
    return statistics.median(ratios[-runs:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the programs to time (default: all)")
    parser.add_argument("--dino", default=str(HERE.parents[1] / "target/release/dino"))
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--columns", default=",".join(COLUMNS))
    options = parser.parse_args()
    columns = options.columns.split(",")
    print("| Program |", " | ".join(columns), "|\n|---|" + "--:|" * len(columns))
    for program in sorted(HERE.glob("*.d")):
        if ".old" not in program.suffixes and program.stem in (options.names or [program.stem]):
            cells = (f"{ratio(options.dino, program, column, options.runs):.2f}" for column in columns)
            print(f"| `{program.stem}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
