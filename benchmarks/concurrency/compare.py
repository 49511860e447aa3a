#!/usr/bin/env python3
"""Times workers, channels, the example server and calls from Rust against their peers.

Dino's code cache is warm: each contest starts with untimed rounds, and waits for the cache's filler after every run.
"""

import argparse
import fcntl
import os
import re
import resource
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
WARM_UP_ROUNDS = 3


def output(*command: str) -> str:
    return subprocess.run(command, cwd=HERE, check=True, capture_output=True, text=True).stdout


def wall_time(*command: str) -> float:
    start = time.perf_counter()
    output(*command)
    return time.perf_counter() - start


def own_time(*command: str) -> float:
    return float(output(*command))


def request_time(idle: int, *command: str) -> float:
    with subprocess.Popen(command, cwd=HERE, stderr=subprocess.PIPE, text=True) as server, ExitStack() as stack:
        # Unlike a kill, this lets it save its native code.
        stack.callback(server.terminate)
        assert server.stderr
        port = int(server.stderr.readline().split()[-1])
        for _ in range(idle):
            stack.enter_context(socket.create_connection(("127.0.0.1", port)))
        for _ in ("warm-up", "measured"):
            report = output("wrk", "-t1", "-c100", "-d1s", f"http://127.0.0.1:{port}/")
        assert "errors" not in report and "Non-2xx" not in report, report
        return 1 / float(re.findall(r"Requests/sec:\s*(\S+)", report)[0])


def after_filler(measure: Callable[[], float]) -> float:
    """The process that fills the cache holds a lock on it."""
    seconds = measure()
    cache = os.open(os.environ["DINO_CACHE_DIR"], os.O_RDONLY)
    fcntl.flock(cache, fcntl.LOCK_EX)
    os.close(cache)
    return seconds


def time_calls(profile: str) -> None:
    """Builds the program in `embedding`, which times both sides itself."""
    shutil.copy(ROOT / "Cargo.lock", HERE / "embedding")
    command = ["cargo", "run", "--quiet", "--profile", profile, "--target-dir", str(ROOT / "target")]
    subprocess.run(command, cwd=HERE / "embedding", check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dino", type=Path, default=ROOT / "target/release/dino")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--profile", default="release", help="the Cargo profile for `call`")
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    dino = str(arguments.dino.resolve())
    server = (dino, str(ROOT / "examples/http_server.d"), "0")
    generators = [partial(wall_time, peer, "pipeline.js") for peer in ("node", "bun")]
    # The first of each list is compared with the fastest of the others.
    contests: dict[str, list[Callable[[], float]]] = {
        **{
            f"map-{work}": [partial(wall_time, dino, "map.d", work, way) for way in ("parallel", "map")]
            for work in ("numeric", "allocating")
        },
        "start": [partial(own_time, dino, "start.d"), partial(own_time, "node", "start.js")],
        **{f"pipeline-{size}": [partial(wall_time, dino, "pipeline.d", size), *generators] for size in ("0", "64")},
        "server": [partial(request_time, 0, *server), partial(request_time, 0, "node", "server.js")],
        "server-idle": [partial(request_time, 10_000, *server), partial(request_time, 0, *server)],
    }
    with tempfile.TemporaryDirectory() as cache:
        os.environ["DINO_CACHE_DIR"] = cache
        for name in arguments.names or [*contests, "call"]:
            if name == "call":
                time_calls(arguments.profile)
                continue
            rounds = [list(map(after_filler, contests[name])) for _ in range(WARM_UP_ROUNDS + arguments.runs)]
            own, *others = (median(times) for times in zip(*rounds[WARM_UP_ROUNDS:], strict=True))
            peer = min(others)
            print(f"{name}: {own / peer:.2f} ({own * 1e3:.4g} ms against {peer * 1e3:.4g} ms)", flush=True)


if __name__ == "__main__":
    main()
