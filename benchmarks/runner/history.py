"""Follows a program through its life on one code cache: the first runs, a warm one, and one after an edit."""

import contextlib
import ctypes
import os
import random
import re
import resource
import shutil
import statistics
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from .measure import HISTORY_COLUMNS, Bench, run_once
from .report import Row

FIRST_RUNS = 5
PR_SET_CHILD_SUBREAPER = 36
FUNCTION_HEAD = re.compile(r"^[ \t]*fun \w+ *\([^(){}]*\) *\{", re.MULTILINE)


def edited(source: str, seed: int) -> str:
    """Moves every line and global, and changes the function that `seed` picks. The output stays the same."""
    if heads := list(FUNCTION_HEAD.finditer(source)):
        body = random.Random(seed).choice(heads).end()
        source = f'{source[:body]} if (edit_is_traced) putln ("reached");{source[body:]}'
    # The optimizer would remove a statement that a constant guards.
    return f"var edit_is_traced = #argv;\n{source}"


def adopt_orphans() -> None:
    """The cache filler outlives `dino`, and its processor time is reported only to the process that reaps it."""
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, [1, 0, 0, 0])):
        raise OSError(ctypes.get_errno(), "cannot adopt the cache filler")


def descendants_seconds() -> float:
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def follow(dino: str, program: Path, seed: int) -> Row:
    """Needs a process of its own, since it waits for every child and counts their time."""
    adopt_orphans()
    with tempfile.TemporaryDirectory() as scratch:
        copy, cache = Path(shutil.copyfile(program, Path(scratch, program.name))), tempfile.mkdtemp(dir=scratch)

        def run() -> float:
            return run_once([dino, str(copy)], program, cache).seconds

        first = [run() for _ in range(FIRST_RUNS)]
        row = {"cold": first[0], "second": first[1], "worst": max(first), "spent": descendants_seconds()}
        row["warm"] = run()
        copy.write_text(edited(program.read_text(encoding="utf-8"), seed), encoding="utf-8")
        row["edit"] = run()
    return row


def seconds(bench: Bench, program: Path, columns: list[str], count: int) -> Row:
    """Medians of `count` rounds. The other columns run in each, so that a slow spell of the machine falls on all."""
    others = [column for column in columns if column not in HISTORY_COLUMNS]
    rounds = []
    for seed in range(count):
        row = bench.seconds(program, others, 1)
        if others != columns:
            with ProcessPoolExecutor(1) as process:
                row |= process.submit(follow, bench.dino, program, seed).result()
        rounds.append(row)
    complete = [column for column in columns if all(column in row for row in rounds)]
    return {column: statistics.median(row[column] for row in rounds) for column in complete}
