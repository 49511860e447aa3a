"""An SVG chart: one line for each program, with a mark for each time relative to the best peer's."""

import math
from html import escape

from .report import Row

SERIES = {
    "luajit": ("LuaJIT", "#0072b2"),
    "node": ("Node", "#009e73"),
    "bun": ("Bun", "#e69f00"),
    "pypy3": ("PyPy", "#cc79a7"),
    "c": ("C", "#777777"),
    "cold": ("Dino, cold", "#d55e00"),
    "warm": ("Dino, warm", "#d55e00"),
}
LEFT, TOP, PLOT_WIDTH, LINE_HEIGHT = 110, 80, 620, 18
LOWEST_POWER, HIGHEST_POWER = -4, 4


def x_of(ratio: float) -> float:
    power = min(max(math.log2(ratio), LOWEST_POWER), HIGHEST_POWER)
    return LEFT + PLOT_WIDTH * (power - LOWEST_POWER) / (HIGHEST_POWER - LOWEST_POWER)


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}">{escape(words)}</text>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}"/>'


def mark(x: float, y: float, column: str) -> str:
    colour = SERIES[column][1]
    radius, fill = {"warm": (5, colour), "cold": (5, "none")}.get(column, (2.5, colour))
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius}" fill="{fill}" stroke="{colour}" stroke-width="1.5"/>'


def draw(rows: dict[str, Row]) -> str:
    rows = {name: row for name, row in rows.items() if "best" in row}
    width, height = LEFT + PLOT_WIDTH + 30, TOP + LINE_HEIGHT * len(rows)
    parts = [text(LEFT, 14, "start", "Time relative to the fastest peer on each program. Left is faster.")]
    for place, column in enumerate(reversed(SERIES)):
        parts += [mark(LEFT + 5 + place * 90, 36, column), text(LEFT + 15 + place * 90, 36, "start", SERIES[column][0])]
    for power in range(LOWEST_POWER, HIGHEST_POWER + 1):
        x, label = x_of(2.0**power), str(2**power) if power >= 0 else f"1/{2**-power}"
        label = {LOWEST_POWER: "≤ ", HIGHEST_POWER: "≥ "}.get(power, "") + label
        parts += [text(x, TOP - 20, "middle", label), line(x, TOP - 10, x, height, "#ddd" if power else "#000")]
    for place, (name, row) in enumerate(rows.items()):
        y = TOP + LINE_HEIGHT * place
        parts += [text(LEFT - 12, y, "end", name), line(LEFT, y, LEFT + PLOT_WIDTH, y, "#eee")]
        parts += [mark(x_of(row[column] / row["best"]), y, column) for column in SERIES if column in row]
    size = f'width="{width}" height="{height}"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([start, f'<rect {size} fill="#fff"/>', *parts, "</svg>\n"])
