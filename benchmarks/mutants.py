#!/usr/bin/env python3
"""Mutation testing of the problem sets, for docs/performance.md.

Plants one-token mistakes in each solution.cu, grades them in the simulator, and lists the mutants
that survive and those whose first finding is far from the planted line. It exits with 1 if a
survivor is not known to be equivalent: by its compiled code, or by equivalent_mutants.txt.

Each result is kept, so a run that is stopped goes on where it was. Delete the folder of results, or
use --again, after a change to cs344. It needs `cmake --build build --target program plant`.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
EQUIVALENTS = ROOT / "benchmarks/equivalent_mutants.txt"
# The sets whose survivors have been looked into.
REVIEWED = ["greyscale", "blur", "nan_check", "scan", "tonemap", "radix_sort", "histogram", "blend"]
REVIEWED += ["pixel_count", "bounds", "nanargmax", "statistics", "resample", "work_queue"]
NEAR_LINES = 2


@dataclass
class Mutant:
    set_name: str
    key: str
    operator: str
    line: int
    text: str
    grade: dict[str, Any]  # as `cs344 grade --json` gives it

    @property
    def first(self) -> dict[str, Any]:
        return dict(self.grade["findings"][0])

    @property
    def outcome(self) -> str:
        if self.grade["verdict"] != "fail":
            return "survived"
        if self.first["kind"] == "compile_error":
            return "stillborn"
        return "near" if self.points_near(self.first["locations"][:1]) else "far"

    def points_near(self, locations: list[dict[str, Any]]) -> bool:
        return any(abs(location["line"] - self.line) <= NEAR_LINES for location in locations)

    def __str__(self) -> str:
        return f"{self.set_name} {self.key}"


def solution_of(set_name: str) -> Path:
    return ROOT / "reference" / set_name / "solution.cu"


@cache
def compiled(text: str, build: Path) -> bytes | None:
    """The optimised host code with the device code in it, or None if nvcc refuses the text."""
    nvcc = re.findall(r"^CS344_NVCC:\w+=(.*)", (build / "CMakeCache.txt").read_text(), re.M)[0]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.cu").write_text(text)
        flags = ["-arch=sm_75", "-Xcompiler=-S,-O2", f"-I{ROOT}/utils", "-c"]
        if subprocess.run([nvcc, *flags, "a.cu"], cwd=folder, capture_output=True).returncode:
            return None
        return re.sub(rb"tmpxft_\w+", b"", Path(folder, "a.o").read_bytes())


def grade(mutant: Mutant, path: Path, build: Path) -> None:
    source = path.with_suffix(".cu")
    source.write_text(mutant.text)
    command = [str(build / "bin/cs344"), "grade", mutant.set_name, str(source)]
    command += ["--backend", "sim", "--jobs", "1", "--json"]
    mutant.grade = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
    if mutant.grade["verdict"] != "fail":
        code = compiled(mutant.text, build)
        original = compiled(solution_of(mutant.set_name).read_text(), build)
        mutant.grade["same_code"] = code is not None and code == original
    path.with_suffix(".part").write_text(json.dumps(mutant.grade))
    path.with_suffix(".part").replace(path)


def sample(set_name: str, options: argparse.Namespace) -> list[Mutant]:
    """The first mutants that compile, in the order in which they are planted."""
    folder = options.results / set_name
    folder.mkdir(parents=True, exist_ok=True)
    planted = subprocess.check_output([options.build / "benchmarks/plant", solution_of(set_name)])
    mutants: list[Mutant] = []
    for line in planted.splitlines():
        mutant = Mutant(set_name, grade={}, **json.loads(line))
        path = folder / f"{hashlib.sha256(mutant.text.encode()).hexdigest()[:12]}.json"
        if path.exists():
            mutant.grade = json.loads(path.read_text())
        if not mutant.grade or mutant.outcome in options.again:
            grade(mutant, path, options.build)
        if mutant.outcome != "stillborn":
            mutants.append(mutant)
        if len(mutants) == options.each:
            break
    return mutants


def listed_equivalents() -> set[str]:
    lines = EQUIVALENTS.read_text().splitlines()
    return {line for line in lines if line and not line.startswith(("#", " "))}


def share(label: str, part: int, whole: int) -> None:
    print(f"| {label} | {part} of {whole} | {part / max(whole, 1):.0%} |")


def report(mutants: list[Mutant]) -> bool:
    """Returns whether every survivor is equivalent."""
    killed = [mutant for mutant in mutants if mutant.outcome != "survived"]
    print("First findings that are far from the mistake:")
    for mutant in killed:
        if mutant.outcome == "far":
            lines = ", ".join(str(location["line"]) for location in mutant.first["locations"])
            print(f"{mutant}\n    at {mutant.line}, but {mutant.first['kind']} at {lines}")
            print(f"    {mutant.first['message']}")
            print(f"    hint: {mutant.first.get('hint', 'none')}")

    print("\nSurvivors:")
    listed, reasons = listed_equivalents(), Counter[str]()
    for mutant in mutants:
        if mutant.outcome == "survived":
            is_listed = str(mutant) in listed
            reason = "listed" if is_listed and mutant.grade["verdict"] == "pass" else "UNEXPLAINED"
            reason = "same code" if mutant.grade.get("same_code") else reason
            reasons[reason] += 1
            print(f"{mutant}\n    {reason}")

    print(f"\n{len(mutants)} mutants, {len(killed)} killed; survivors: {dict(reasons)}\n")
    print(f"| first finding | within {NEAR_LINES} lines | |\n|---|---|---|")
    located = [mutant for mutant in killed if mutant.first["kind"] != "mismatch"]
    groups = {"all": killed, "all but `mismatch`": located}
    for kind, _ in Counter(mutant.first["kind"] for mutant in killed).most_common():
        groups[f"`{kind}`"] = [mutant for mutant in killed if mutant.first["kind"] == kind]
    for label, group in groups.items():
        share(label, sum(mutant.outcome == "near" for mutant in group), len(group))
    for label, group in list(groups.items())[:2]:
        near = sum(mutant.points_near(mutant.first["locations"]) for mutant in group)
        share(f"{label}, by any line that it shows", near, len(group))
    return not reasons["UNEXPLAINED"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", default=REVIEWED, help="14 by default")
    parser.add_argument("--each", type=int, default=38, help="how many mutants of each set")
    parser.add_argument("--again", action="append", default=[], choices=["survived", "near", "far"])
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="sets at a time")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--results", type=Path, default=ROOT / "build/mutants")
    options = parser.parse_args()
    with ThreadPoolExecutor(options.jobs) as pool:
        samples = list(pool.map(lambda set_name: sample(set_name, options), options.sets))
    return 0 if report([mutant for mutants in samples for mutant in mutants]) else 1


if __name__ == "__main__":
    sys.exit(main())
