"""Markdown tables, and the ratios that have a target."""

import statistics
from collections.abc import Iterable
from dataclasses import dataclass

Row = dict[str, float]


@dataclass
class Figure:
    name: str
    value: float
    target: float | None


def print_row(cells: Iterable[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_heading(title: str, columns: list[str]) -> None:
    print(f"\n### {title}\n")
    print_row(columns)
    print("|---" + "|--:" * (len(columns) - 1) + "|")


def print_numbers(name: str, row: Row, columns: list[str], digits: int) -> None:
    print_row([name, *(f"{row[column]:.{digits}f}" if column in row else "" for column in columns)])


def ratios(rows: dict[str, Row], ratio: str) -> Row:
    top, bottom = ratio.split("/")
    return {name: row[top] / row[bottom] for name, row in rows.items() if top in row and bottom in row}


def mean(title: str, rows: dict[str, Row], ratio: str, target: float | None) -> list[Figure]:
    """The geometric mean over the rows that have both columns, if any has."""
    each = ratios(rows, ratio)
    name = f"{title}: `{ratio}`" + (f", geometric mean of {len(each)}" if len(each) > 1 else "")
    return [Figure(name, statistics.geometric_mean(each.values()), target)] if each else []


def each_row(rows: dict[str, Row], ratio: str, target: float, prefix: str = "") -> list[Figure]:
    return [Figure(f"{prefix}{name}: `{ratio}`", value, target) for name, value in ratios(rows, ratio).items()]


def worst(title: str, rows: dict[str, Row], ratio: str, target: float | None) -> list[Figure]:
    each = ratios(rows, ratio)
    if not each:
        return []
    name = max(each, key=each.__getitem__)
    return [Figure(f"{title}: `{ratio}`, worst ({name})", each[name], target)]


def print_figures(figures: list[Figure]) -> None:
    print_heading("Ratios", ["Figure", "Measured", "Target"])
    for figure in figures:
        missed = figure.target is not None and figure.value > figure.target
        target = "" if figure.target is None else f"{figure.target}{' (missed)' if missed else ''}"
        print_row([figure.name, f"{figure.value:.2f}", target])
