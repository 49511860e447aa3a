"""Runs one benchmark on several implementations, checking every output."""

import fcntl
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

DINO_FLAGS = {"warm": [], "cold": [], "interp": ["--jit=off"]}
PEER_SUFFIX = {"luajit": ".lua", "node": ".js", "bun": ".js", "pypy3": ".py", "lua5.4": ".lua", "python3": ".py"}
HISTORY_COLUMNS = ["cold", "second", "edit", "worst", "spent", "warm"]
COLUMNS = [*HISTORY_COLUMNS, "interp", "original", *PEER_SUFFIX, "c"]
WARM_UP_RUNS = 3


class WrongResult(Exception):
    pass


@dataclass
class Run:
    seconds: float
    peak_megabytes: float
    stderr: str


def wait_for_filler(cache: str) -> None:
    """The process that goes on compiling after a run holds a lock on the cache's folder until it ends."""
    folder = os.open(cache, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
    finally:
        os.close(folder)


def run_once(command: list[str], program: Path, cache: str) -> Run:
    env = {**os.environ, "DINO_CACHE_DIR": cache}
    env.pop("NODE_EXTRA_CA_CERTS", None)  # Reading certificates would be charged to Node's start-up.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, env=env)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if cache:
            wait_for_filler(cache)
        stdout.seek(0)
        stderr.seek(0)
        complaints = stderr.read().decode(errors="replace")
        if process.returncode or stdout.read() != program.with_suffix(".out").read_bytes():
            raise WrongResult(f"wrong result (status {process.returncode}) from {' '.join(command)}\n{complaints}")
    return Run(seconds, usage.ru_maxrss / 1024, complaints)


def warm_cache(dino: str, program: Path, scratch: str) -> str:
    cache = tempfile.mkdtemp(dir=scratch)
    for _ in range(WARM_UP_RUNS):
        run_once([dino, str(program)], program, cache)
    return cache


@dataclass
class Bench:
    dino: str
    original: str | None
    columns: list[str]

    def command(self, column: str, program: Path, scratch: str) -> list[str] | None:
        if column in DINO_FLAGS:
            return [self.dino, *DINO_FLAGS[column], str(program)]
        if column == "original":
            hinted = program.with_suffix(".hinted.d")
            return [self.original, "-O", str(hinted if hinted.exists() else program)] if self.original else None
        source = program.with_suffix(PEER_SUFFIX.get(column, ".c"))
        if not source.exists():
            return None
        if column == "c":
            subprocess.run(["gcc", "-O2", source, "-o", f"{scratch}/native", "-lm"], check=True)
            return [f"{scratch}/native"]
        return [column, str(source)]

    def runs(self, program: Path, columns: list[str], count: int) -> dict[str, list[Run]]:
        """Interleaves the runs, so that a slow spell of the machine falls on every column."""
        with tempfile.TemporaryDirectory() as scratch:
            wanted = [column for column in columns if column in self.columns]
            commands = {column: command for column in wanted if (command := self.command(column, program, scratch))}
            warm = warm_cache(self.dino, program, scratch) if "warm" in commands else ""
            runs: dict[str, list[Run]] = {column: [] for column in commands}
            for _ in range(count):
                for column in list(runs):
                    cache = warm if column == "warm" else tempfile.mkdtemp(dir=scratch)
                    try:
                        runs[column].append(run_once(commands[column], program, cache))
                    except WrongResult:
                        if column != "original":  # It crashes on some valid programs.
                            raise
                        del runs[column]
        return runs

    def seconds(self, program: Path, columns: list[str], count: int) -> dict[str, float]:
        runs = self.runs(program, columns, count)
        return {column: statistics.median(run.seconds for run in each) for column, each in runs.items()}
