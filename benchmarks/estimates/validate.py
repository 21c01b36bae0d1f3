#!/usr/bin/env python3
"""Holds the estimates of `cs344 profile` against the times of the kernels in kernels/.

validate.py measure CARD     on that card: times them all, and writes measured/CARD.tsv
validate.py compare CARD...  anywhere: prints the errors; --plot OUT.svg draws the first card's
validate.py timers CARD      the same for the event timers of the small sizes, under `cs344 check`
validate.py cost CARD        on an idle machine: how long a profile takes, beside a check
"""

import argparse
import csv
import itertools
import json
import math
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
CS344 = os.environ.get("CS344", str(HERE.parents[1] / "cs344"))
PROGRAMS = sorted(path.stem for path in (HERE / "kernels").glob("*.cu"))
# Every third program, by name. Nothing in the model may be chosen by looking at their times.
HELD_OUT = {
    *("bitonic", "compaction", "divergence", "gemv", "heat_3d", "kmeans", "matmul_half"),
    *("n_body", "reduction", "saxpy", "spmv_csr", "transpose_tiles"),
}
SIZES = ("small", "large")
COLUMNS = ("program", "size", "version", "alone_us", "in_loop_us")
CLEAR_RATIO = 1.3  # two versions that differ by this much have an order
LONG_MICROSECONDS = 50  # from here on, the launch itself is a small part


@dataclass
class Point:
    program: str
    size: str
    version: str
    measured: float
    estimated: float

    @property
    def error(self) -> float:
        return abs(self.estimated / self.measured - 1)


def output_of(*words: str | Path) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def source_of(program: str) -> Path:
    return HERE / "kernels" / f"{program}.cu"


def measure(card: str) -> None:
    lines = ["\t".join(COLUMNS)]
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "program")
        for program in PROGRAMS:
            output_of("nvcc", "-O2", "-arch=native", "-DON_CARD", source_of(program), "-o", built)
            for size in SIZES:
                lines += [
                    f"{program}\t{size}\t{line}" for line in output_of(built, size).splitlines()
                ]
    (HERE / "measured" / f"{card}.tsv").write_text("\n".join(lines) + "\n")


def estimates_of(program: str, size: str, card: str, from_timers: bool) -> dict[str, float]:
    command = ["check", "-DWITH_TIMERS"] if from_timers else ["profile"]
    result = json.loads(
        output_of(CS344, *command, source_of(program), "--card", card, "--json", "--", size)
    )
    printed = [line.split("\t") for line in result["program"]["stdout"].splitlines()]
    if from_timers:
        return {version: float(taken) for version, taken in printed}
    kernels = result["profile"]["kernels"]
    return {line[0]: kernel["estimated_us"] for line, kernel in zip(printed, kernels)}


def points_of(card: str, from_timers: bool, programs: list[str]) -> list[Point]:
    with (HERE / "measured" / f"{card}.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    points = []
    for program, size in itertools.product(programs, SIZES[:1] if from_timers else SIZES):
        estimates = estimates_of(program, size, card, from_timers)
        for row in rows:
            if (row["program"], row["size"]) == (program, size):
                measured = float(row["in_loop_us" if from_timers else "alone_us"])
                points.append(
                    Point(program, size, row["version"], measured, estimates[row["version"]])
                )
    return points


def seconds_for(command: str, program: str, *options: str) -> list[float]:
    """At the large size: from an empty cache, and then compiled already."""
    seconds = []
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(2):
            start = time.monotonic()
            words = (CS344, command, str(source_of(program)), *options, "--json", "--", "large")
            output_of("env", f"CS344_CACHE={cache}", *words)
            seconds.append(time.monotonic() - start)
    return seconds


def print_cost(card: str, programs: list[str]) -> None:
    ratios = []
    for program in programs:
        check = seconds_for("check", program, "-arch=sm_80")
        profile = seconds_for("profile", program, "-arch=sm_80", "--card", card)
        ratios.append([ours / theirs for ours, theirs in zip(profile, check)])
        print(program, *(f"{seconds:.1f}" for seconds in check + profile))
    for title, column in zip(("after an edit", "compiled"), zip(*ratios)):
        print(f"{title}: median {statistics.median(column):.2f}, worst {max(column):.2f}")


def clear_pairs(points: list[Point]) -> list[tuple[Point, Point]]:
    return [
        (slow, fast)
        for slow, fast in itertools.permutations(points, 2)
        if (slow.program, slow.size) == (fast.program, fast.size)
        and slow.measured >= CLEAR_RATIO * fast.measured
    ]


def print_row(title: str, points: list[Point]) -> None:
    errors = sorted(point.error for point in points)
    pairs = clear_pairs(points)
    right = sum(slow.estimated > fast.estimated for slow, fast in pairs)
    kernels = len({(point.program, point.version) for point in points})
    print(
        f"| {title} | {kernels} | {len(points)} | {statistics.median(errors):.1%} "
        f"| {errors[len(errors) * 9 // 10]:.0%} | {right} of {len(pairs)} |"
    )


def report(card: str, points: list[Point]) -> None:
    held = [point for point in points if point.program in HELD_OUT]
    print(f"| {card} | kernels | times | median error | nine in ten within | pairs in order |")
    for title, some in (
        ("held out", held),
        (
            f"held out, from {LONG_MICROSECONDS} µs",
            [p for p in held if p.measured >= LONG_MICROSECONDS],
        ),
        ("used for fitting", [point for point in points if point.program not in HELD_OUT]),
    ):
        if some:
            print_row(title, some)
    print("\nThe worst misses, measured and estimated:")
    for p in sorted(points, key=lambda p: -abs(math.log(p.estimated / p.measured)))[:15]:
        mark = "held out" if p.program in HELD_OUT else "fitting"
        print(f"  {p.program} {p.version}, {p.size}: {p.measured:.0f}, {p.estimated:.0f} ({mark})")
    for slow, fast in clear_pairs(points):
        if slow.estimated <= fast.estimated:
            print(f"Out of order: {slow.program}, {slow.size}: {slow.version} and {fast.version}")


def plot(card: str, points: list[Point]) -> str:
    margin, side, low, high = 60, 400, math.log10(7), math.log10(20000)

    def x(microseconds: float) -> float:
        return round(margin + side * (math.log10(microseconds) - low) / (high - low), 1)

    def y(microseconds: float) -> float:
        return round(margin + side + 20 - x(microseconds), 1)

    def text(left: float, top: float, words: str, more: str = "") -> str:
        return f'<text x="{left}" y="{top}" {more}>{words}</text>'

    def line(start: float, end: float, factor: float, dashes: str) -> str:
        path = f"M{x(start)} {y(start * factor)}L{x(end)} {y(end * factor)}"
        return f'<path d="{path}" stroke="#555" stroke-dasharray="{dashes}"/>'

    def dot(left: float, top: float, is_held: bool) -> str:
        look = 'fill="#c2410c"' if is_held else 'fill="none" stroke="#8895a7"'
        return f'<circle cx="{left}" cy="{top}" r="2.6" {look}/>'

    middle = 'text-anchor="middle"'
    parts = ['<rect width="480" height="470" fill="#fff"/>']
    for tick, label in ((10, "10 µs"), (100, "100 µs"), (1000, "1 ms"), (10000, "10 ms")):
        parts += [
            f'<path d="M{x(tick)} 20v{side}M{margin} {y(tick)}h{side}" stroke="#e5e5e5"/>',
            text(x(tick), side + 36, label, middle),
            text(margin - 4, y(tick) + 4, label, 'text-anchor="end"'),
        ]
    parts += [line(7, 20000, 1, "none"), line(7, 16000, 1.2, "3"), line(9, 20000, 0.8, "3")]
    for point in sorted(points, key=lambda point: point.program in HELD_OUT):
        parts.append(dot(x(point.measured), y(point.estimated), point.program in HELD_OUT))
    parts += [
        dot(90, 40, True) + text(100, 44, "held out"),
        dot(90, 58, False) + text(100, 62, "used for fitting"),
        text(100, 80, "dashed: 20% off"),
        text(260, 460, f"measured on the {card.upper()}", middle),
        text(-220, 12, "estimated", f'{middle} transform="rotate(-90)"'),
    ]
    start = '<svg xmlns="http://www.w3.org/2000/svg" width="480" height="470" '
    return "\n".join([start + 'font-family="sans-serif" font-size="12">', *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("action", choices=("measure", "compare", "timers", "cost"))
    parser.add_argument("cards", nargs="+")
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--only", nargs="+", choices=PROGRAMS, default=PROGRAMS, metavar="PROGRAM")
    arguments = parser.parse_args()
    if arguments.action == "measure":
        measure(arguments.cards[0])
        return
    if arguments.action == "cost":
        print_cost(arguments.cards[0], arguments.only)
        return
    for card in arguments.cards:
        points = points_of(card, arguments.action == "timers", arguments.only)
        report(card, points)
        if arguments.plot and card == arguments.cards[0]:
            arguments.plot.write_text(plot(card, points))


if __name__ == "__main__":
    main()
