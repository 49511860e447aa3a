#!/usr/bin/env python3
"""Times workers, channels and the example server against their peers: compare.py [--dino BINARY] [NAME...]"""

import argparse
import re
import resource
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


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
        stack.callback(server.kill)
        assert server.stderr
        port = int(server.stderr.readline().split()[-1])
        for _ in range(idle):
            stack.enter_context(socket.create_connection(("127.0.0.1", port)))
        for _ in ("warm-up", "measured"):
            report = output("wrk", "-t1", "-c100", "-d1s", f"http://127.0.0.1:{port}/")
        assert "errors" not in report and "Non-2xx" not in report, report
        return 1 / float(re.findall(r"Requests/sec:\s*(\S+)", report)[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dino", type=Path, default=ROOT / "target/release/dino")
    parser.add_argument("--runs", type=int, default=5)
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
    for name in arguments.names or contests:
        rounds = [[measure() for measure in contests[name]] for _ in range(arguments.runs + 1)]
        own, *others = (median(times) for times in zip(*rounds[1:], strict=True))
        print(f"{name}: {own / min(others):.2f} ({own * 1e3:.4g} ms against {min(others) * 1e3:.4g} ms)", flush=True)


if __name__ == "__main__":
    main()
