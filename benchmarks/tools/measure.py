#!/usr/bin/env python3
"""Times the language server and the formatter on a program of 10,000 lines, made of copies of smaller ones."""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
LINES = 10_000


def write_programs(parts: Path, folder: Path) -> None:
    """Each copy is the body of a function, so that their names do not meet."""
    dino, script, samples = "", "", sorted(parts.glob("*.js"))
    for index in range(LINES):
        if dino.count("\n") >= LINES:
            break
        sample = samples[index % len(samples)]
        dino += f"fun part{index} (scale: int) {{\n{sample.with_suffix('.d').read_text()}}}\n"
        script += f"function part{index}(scale) {{\n{sample.read_text()}}}\n"
    (folder / "large.d").write_text(dino)
    (folder / "large.js").write_text(script)


def median_ms(action: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def command_ms(command: list[str], text: Path, runs: int) -> float:
    source = text.read_bytes()
    return median_ms(lambda: subprocess.run(command, input=source, stdout=subprocess.DEVNULL, check=True), runs)


def keystroke_ms(dino: str, program: Path, runs: int) -> float:
    with subprocess.Popen([dino, "--lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def exchange(**message: object) -> None:
            assert server.stdin and server.stdout
            body = json.dumps({"jsonrpc": "2.0", **message}).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            server.stdin.flush()
            length = int(server.stdout.readline().split(b":")[1])
            server.stdout.read(2 + length)

        document = {"uri": program.as_uri(), "version": 1}
        exchange(id=1, method="initialize", params={"capabilities": {}})
        exchange(method="textDocument/didOpen", params={"textDocument": document | {"text": program.read_text()}})
        middle = {"line": LINES // 2, "character": 0}
        edit = {"textDocument": document, "contentChanges": [{"range": {"start": middle, "end": middle}, "text": " "}]}
        return median_ms(lambda: exchange(method="textDocument/didChange", params=edit), runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dino", default=str(HERE.parents[1] / "target/release/dino"))
    parser.add_argument("--prettier", default="prettier")
    parser.add_argument("--parts", type=Path, default=HERE.parent / "large", help="a folder of NAME.d and NAME.js")
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_programs(options.parts, folder)
        program = folder / "large.d"
        keystroke = keystroke_ms(options.dino, program, options.runs)
        check = command_ms([options.dino, "--check", "-"], program, options.runs)
        ours = command_ms([options.dino, "--format", "-"], program, options.runs)
        theirs = command_ms([options.prettier, "--parser=babel"], folder / "large.js", options.runs)
    print("| Task | ms | Compared with | ms | Ratio |\n|---|--:|---|--:|--:|")
    print(f"| Diagnostics after a keystroke | {keystroke:.1f} | `--check` | {check:.1f} | {keystroke / check:.2f} |")
    print(f"| `--format` | {ours:.1f} | Prettier | {theirs:.0f} | {ours / theirs:.3f} |")


if __name__ == "__main__":
    main()
