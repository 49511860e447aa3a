#!/usr/bin/env python3
"""Print `c_templates/superinstructions.txt`: the runs of handlers that save the programs most jumps.

DINO is a build with DINO_COUNT_INSTRUCTIONS set. Each program counts as much as any other.
"""

import argparse
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

HEADING = "# Written by benchmarks/tools/superinstructions.py. Each line names handlers that are also made into one."
SECONDS = 4
LONGEST = 5
# A sequence that only one program uses is no help to the next.
FEWEST_USERS = 2
# Each choice changes what the others are worth, so they are made a few at a time.
CHOSEN_AT_ONCE = 10
# Native code takes a loop over by replacing this handler.
LOOP = "do_loop"

Sequence = tuple[str, ...]


@dataclass
class Instruction:
    handler: str
    # A bit for each input that is the result of the instruction before.
    forwarded: int
    # These two are shares of all that its program runs.
    runs: float
    falls_through: float


def straight_runs(dino: str, program: str) -> list[list[Instruction]]:
    """The stretches of the program in which each instruction may fall through to the next."""
    command = ["timeout", "-s", "INT", str(SECONDS), dino, "--jit=off", program]
    printed = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", check=False)
    lines = [line.split()[1:] for line in printed.stderr.splitlines() if line.startswith("count ")]
    rows = sorted((int(place), name, int(mask), int(runs), int(falls)) for place, name, mask, runs, falls in lines)
    total = sum(row[3] for row in rows)
    stretches: list[list[Instruction]] = []
    following = None
    for place, name, forwarded, runs, falls in rows:
        if name not in ("-", LOOP) and runs > 0:
            if place != following:
                stretches.append([])
            stretches[-1].append(Instruction(name, forwarded, runs / total, min(falls, runs) / total))
            following = place + 1 if falls else None
    return stretches


def weigh(stretch: list[Instruction], chosen: set[Sequence], gains: dict[Sequence, float]) -> float:
    """Adds what each sequence would save that is one longer than a chosen one, and gives the jumps that remain."""
    names = [it.handler + (f"/{it.forwarded}" if it.forwarded else "") for it in stretch]

    def sequence(first: int, last: int) -> Sequence:
        return (stretch[first].handler, *names[first + 1 : last + 1])

    # How often each is reached by a jump to its own handler.
    arrivals = [it.runs - (stretch[index - 1].falls_through if index else 0) for index, it in enumerate(stretch)]
    for start in range(len(stretch)):
        end, flow = start + 1, max(arrivals[start], 0)
        while True:
            flow *= stretch[end - 1].falls_through / stretch[end - 1].runs
            if end == len(stretch) or sequence(start, end) not in chosen:
                break
            end += 1
        if end < len(stretch):
            arrivals[end] += flow
            if end - start < LONGEST:
                gains[sequence(start, end)] += flow
    return sum(arrivals)


def choose(programs: list[list[list[Instruction]]], count: int) -> set[Sequence]:
    chosen: set[Sequence] = set()
    while len(chosen) < count:
        worths: dict[Sequence, list[float]] = defaultdict(list)
        for stretches in programs:
            gains: dict[Sequence, float] = defaultdict(float)
            for stretch in stretches:
                weigh(stretch, chosen, gains)
            # What many programs use a little is more likely to serve the next than what one uses much.
            for sequence, gain in gains.items():
                worths[sequence].append(gain**0.25)
        worth = {sequence: sum(each) for sequence, each in worths.items() if len(each) >= FEWEST_USERS}
        if not worth:
            break
        chosen.update(sorted(worth, key=lambda sequence: -worth[sequence])[:CHOSEN_AT_ONCE])
    return chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dino", metavar="DINO")
    parser.add_argument("programs", nargs="+", metavar="PROGRAM")
    parser.add_argument("--count", type=int, default=1000, help="how many to choose (default: %(default)s)")
    arguments = parser.parse_args()
    with ThreadPoolExecutor(2) as pool:
        programs = list(pool.map(partial(straight_runs, arguments.dino), arguments.programs))
    print(HEADING)
    for sequence in sorted(choose(programs, arguments.count)):
        print(*sequence)


if __name__ == "__main__":
    main()
