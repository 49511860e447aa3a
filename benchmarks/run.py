#!/usr/bin/env python3
"""Measure Dino beside its peers, and print Markdown tables. benchmarks/README.md explains the columns."""

import argparse
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from runner import chart, history, instructions
from runner.measure import COLUMNS, DINO_FLAGS, HISTORY_COLUMNS, PEER_SUFFIX, Bench, Run, WrongResult
from runner.report import Figure, Row, each_row, mean, print_figures, print_heading, print_numbers, worst

HERE = Path(__file__).resolve().parent
SPECIAL = HERE / "special"
BEST_OF = ["original", "luajit", "node", "bun", "pypy3"]
STARTUP_RUNS = 101
LARGE_SCALE = 10
TARGETS: dict[str, dict[str, float | None]] = {
    "micro": {"warm/best": 0.6, "cold/best": 1.0, "warm/c": 1.1, "interp/lua5.4": 0.8},
    "apps": {"warm/best": 1.0, "cold/best": None, "interp/lua5.4": None},
    "large": {
        "worst/interp": 1.25,
        "second/best": 0.6,
        "edit/best": 0.6,
        "spent/interp": 10,
        "warm/best": 0.33,
        "cold/best": 0.9,
    },
    "idioms": {
        "worst/interp": 1.25,
        "second/best": None,
        "edit/best": None,
        "spent/interp": None,
        "warm/best": 0.45,
        "cold/best": None,
    },
}
# For the program on which a ratio is highest.
WORST_TARGETS: dict[str, dict[str, float | None]] = {
    "micro": {"warm/best": 1.1, "warm/c": 1.7},
    "apps": {"warm/best": None},
    "large": {"worst/interp": 1.6},
    "idioms": {"worst/interp": 1.6, "warm/best": 1.1},
}
HISTORY_SUITES = ["large", "idioms"]
AGAINST_EACH_PEER = ["warm/luajit", "warm/node", "warm/bun", "warm/pypy3", "warm/original"]


def programs_of(suite: str, names: list[str]) -> list[Path]:
    programs = sorted(out.with_suffix(".d") for out in (HERE / suite).glob("*.out"))
    return [program for program in programs if suite in names or program.stem in names]


def columns_of(suite: str, wanted: list[str]) -> list[str]:
    if suite in HISTORY_SUITES:
        return [column for column in wanted if column in [*HISTORY_COLUMNS, "interp", "original", "node", "bun"]]
    return [column for column in wanted if column in DINO_FLAGS or column not in [*HISTORY_COLUMNS, "python3"]]


def time_suite(bench: Bench, suite: str, programs: list[Path], count: int) -> dict[str, Row]:
    timed = columns_of(suite, bench.columns)
    measure = history.seconds if suite in HISTORY_SUITES else Bench.seconds
    columns = [*timed, "warm/best"]
    print_heading(f"{suite}, in seconds", ["Program", *columns])
    rows = {}
    for program in programs:
        row = rows[program.stem] = measure(bench, program, timed, count)
        if peers := [row[peer] for peer in BEST_OF if peer in row]:
            row["best"] = min(peers)
            if "warm" in row:
                row["warm/best"] = row["warm"] / row["best"]
        print_numbers(program.stem, row, columns, 3)
    return rows


def suite_figures(suite: str, rows: dict[str, Row]) -> list[Figure]:
    figures = []
    for ratio, target in (TARGETS[suite] | dict.fromkeys(AGAINST_EACH_PEER)).items():
        figures += mean(suite, rows, ratio, target)
        if ratio in WORST_TARGETS[suite]:
            figures += worst(suite, rows, ratio, WORST_TARGETS[suite][ratio])
    return figures


def tabulate(
    bench: Bench, title: str, programs: dict[str, Path], columns: list[str], count: int, value: Callable[[Run], float]
) -> dict[str, Row]:
    print_heading(title, ["Program", *columns])
    rows = {}
    for name, program in programs.items():
        runs = bench.runs(program, columns, count)
        rows[name] = {column: statistics.median(map(value, each)) for column, each in runs.items()}
        print_numbers(name, rows[name], columns, 2)
    return rows


def milliseconds(run: Run) -> float:
    return run.seconds * 1000


def startup(bench: Bench, _count: int) -> list[Figure]:
    programs, columns = {"startup": SPECIAL / "startup.d"}, ["warm", *PEER_SUFFIX]
    rows = tabulate(bench, "Start-up, in milliseconds", programs, columns, STARTUP_RUNS, milliseconds)
    return mean("startup", rows, "warm/lua5.4", 1.3)


def compile_speed(bench: Bench, count: int) -> list[Figure]:
    large = f"compile x {LARGE_SCALE}"
    with tempfile.TemporaryDirectory() as scratch:
        programs = {}
        for name, scale in [("compile", "1"), (large, str(LARGE_SCALE))]:
            subprocess.run([sys.executable, SPECIAL / "gen_compile.py", Path(scratch, scale), scale], check=True)
            programs[name] = Path(scratch, scale, "compile.d")
        rows = tabulate(bench, "A long program, in milliseconds", programs, ["warm", "lua5.4"], count, milliseconds)
    figures = each_row(rows, "warm/lua5.4", 1.5)
    if "warm" in rows[large]:
        growth = rows[large]["warm"] / rows["compile"]["warm"] / LARGE_SCALE
        figures.append(Figure(f"compile: time for each statement at {LARGE_SCALE} times the size", growth, None))
    return figures


def memory(bench: Bench, count: int) -> list[Figure]:
    programs = {name: HERE / "micro" / f"{name}.d" for name in ["binarytrees", "objects"]}
    columns = ["warm", "cold", "node"]
    rows = tabulate(bench, "Peak memory, in MB", programs, columns, count, lambda run: run.peak_megabytes)
    return each_row(rows, "warm/node", 1.0, prefix="peak memory, ")


def frames(bench: Bench, count: int) -> list[Figure]:
    programs, columns = {"frames": SPECIAL / "frames.d"}, ["warm", "cold", "node"]
    rows = tabulate(bench, "Worst frame, in milliseconds", programs, columns, count, lambda run: float(run.stderr) * 1e3)
    return mean("worst frame", rows, "cold/node", 1.0)


def extern_call(bench: Bench, count: int) -> list[Figure]:
    programs = {name: SPECIAL / f"{name}.d" for name in ["extern_call", "extern_text"]}
    rows = tabulate(bench, "Typed externs, in milliseconds", programs, ["warm", "c"], count, milliseconds)
    programs = {program.stem: program for program in sorted(SPECIAL.glob("ffi_*.d"))}
    calls = tabulate(bench, "Calls of C, in milliseconds", programs, ["warm", "luajit"], count, milliseconds)
    return each_row(rows, "warm/c", 3.0) + each_row(calls, "warm/luajit", 1.0)


def library(bench: Bench, count: int) -> list[Figure]:
    programs = {program.stem: program for program in programs_of("library", ["library"])}
    rows = tabulate(bench, "The library, in milliseconds", programs, ["warm", "cold", "python3"], count, milliseconds)
    return each_row(rows, "warm/python3", 1.0)


def earley(bench: Bench, count: int) -> list[Figure]:
    columns = ["warm", "original"]
    rows: dict[str, Row] = {}
    for column, runs in bench.runs(HERE / "earley" / "c_like.d", columns, count).items():
        for reports in zip(*([line.split() for line in run.stderr.splitlines()] for run in runs), strict=True):
            row = rows.setdefault(f"{int(reports[0][0]):,} tokens", {})
            row[column] = statistics.median(float(seconds) * 1e3 for _, seconds in reports)
    print_heading("The Earley parser, in milliseconds", ["Input", *columns])
    for name, row in rows.items():
        print_numbers(name, row, columns, 2)
    return each_row(rows, "warm/original", 1.0, prefix="Earley parser, ")


PARTS = {
    "startup": startup,
    "compile": compile_speed,
    "memory": memory,
    "frames": frames,
    "extern": extern_call,
    "library": library,
    "earley": earley,
}


def describe_machine(bench: Bench) -> None:
    models = [line for line in Path("/proc/cpuinfo").read_text().splitlines() if line.startswith("model name")]
    print(f"- {models[0].split(': ')[1] if models else platform.machine()}, {os.cpu_count()} cores")
    for tool in [bench.dino, "gcc", *(column for column in bench.columns if column in PEER_SUFFIX)]:
        flag = "-v" if tool.startswith("lua") else "--version"
        version = subprocess.run([tool, flag], capture_output=True, text=True, check=True).stdout.strip()
        print(f"- {Path(tool).name}: {version.splitlines()[-1 if tool == 'pypy3' else 0]}")


def build_release() -> str:
    target = HERE.parent / "target"
    subprocess.run(["cargo", "build", "--release", "--target-dir", target], cwd=HERE.parent, check=True)
    return str(target / "release" / "dino")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    everything = [*TARGETS, *PARTS]
    parser.add_argument("names", nargs="*", help=f"programs, or any of {', '.join(everything)} (default: all)")
    parser.add_argument("--dino", metavar="BINARY", help="the binary to measure (default: build the release)")
    parser.add_argument("--original", metavar="BINARY", help="Dino 0.97, to time as one more peer")
    parser.add_argument("--columns", type=lambda text: text.split(","), help=f"some of {','.join(COLUMNS)}")
    parser.add_argument("--runs", type=int, default=5, help="how many runs each median is of (default: 5)")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="draw the times of micro and apps")
    parser.add_argument("--callgrind", metavar="BEFORE", help="count instructions, against this earlier binary")
    args = parser.parse_intermixed_args()
    args.names = args.names or everything
    if not args.columns:
        args.columns = [column for column in COLUMNS if column != "original" or args.original]
        followed = {program.stem for suite in HISTORY_SUITES for program in programs_of(suite, [suite])}
        if set(args.names) <= {*HISTORY_SUITES, *followed}:  # These need no peers but JavaScript's.
            args.columns = columns_of(HISTORY_SUITES[0], args.columns)
    known = everything + [program.stem for suite in TARGETS for program in programs_of(suite, [suite])]
    if unknown := sorted(set(args.names) - set(known)) + sorted(set(args.columns) - set(COLUMNS)):
        parser.error(f"no such benchmark or column: {', '.join(unknown)}")
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    if args.callgrind and not any(programs_of(suite, args.names) for suite in TARGETS):
        parser.error(f"--callgrind needs programs of {', '.join(TARGETS)}")
    tools = ["valgrind"] if args.callgrind else [column for column in args.columns if column in PEER_SUFFIX]
    tools += [binary for binary in [args.dino, args.original, args.callgrind] if binary]
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        parser.error(f"not found: {', '.join(missing)} (--columns can leave a peer out)")
    return args


def main() -> None:
    args = parse_arguments()
    bench = Bench(args.dino or build_release(), args.original, args.columns)
    suites = {suite: programs for suite in TARGETS if (programs := programs_of(suite, args.names))}
    if args.callgrind:
        programs = [program for each in suites.values() for program in each]
        instructions.compare(args.callgrind, bench.dino, programs, interpreted=args.columns == ["interp"])
        return
    describe_machine(bench)
    figures: list[Figure] = []
    timed: dict[str, Row] = {}
    for suite, programs in suites.items():
        rows = time_suite(bench, suite, programs, args.runs)
        if suite not in HISTORY_SUITES:
            timed |= rows
        figures += suite_figures(suite, rows)
    for name, part in PARTS.items():
        if name in args.names:
            figures += part(bench, args.runs)
    print_figures(figures)
    if args.chart:
        args.chart.write_text(chart.draw(timed), encoding="utf-8")


if __name__ == "__main__":
    try:
        main()
    except (WrongResult, OSError, subprocess.CalledProcessError) as fault:
        sys.exit(str(fault))
