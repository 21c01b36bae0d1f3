#!/usr/bin/env python3
"""Times the debugger, for docs/performance.md. Run it on an idle machine.

    benchmarks/debugger.py [SET...]    with no set: all, and then the conditional breakpoints

$CS344 may name another build.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CS344 = os.environ.get("CS344", str(ROOT / "cs344"))
MILLION = ROOT / "benchmarks/million.cu"
RUNS = 5


class Debugger:
    def __init__(self, *words: str) -> None:
        self.process = subprocess.Popen(
            [CS344, "debug", *words],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.said = ""
        self.seconds("")

    def seconds(self, command: str) -> float:
        assert self.process.stdin and self.process.stdout
        start = time.perf_counter()
        print(command, "whatis 0", sep="\n", file=self.process.stdin, flush=True)
        self.said = "".join(iter(self.read_line, "type = int\n"))
        return time.perf_counter() - start

    def read_line(self) -> str:
        assert self.process.stdout
        line: str = self.process.stdout.readline()
        return line or sys.exit("the debugger has ended")

    def best(self, command: str, expected: str) -> float:
        seconds = min(self.seconds(command) for _ in range(RUNS))
        if expected not in self.said:
            sys.exit(f"'{command}' did not say '{expected}':\n{self.said}")
        return seconds

    def close(self) -> None:
        self.process.communicate("quit\n")


def time_steps_back(name: str) -> None:
    """From the end of the run, and from the first launch."""
    debugger = Debugger(name, str(ROOT / "reference" / name / "solution.cu"))
    run = debugger.seconds("run")
    verdict = "passed" if "has ended, and passed" in debugger.said else "FAILED"
    steps = [debugger.seconds("reverse-next") for _ in range(10)]
    debugger.seconds("start\nnext 10")
    steps += [debugger.seconds("reverse-next") for _ in range(10)]
    debugger.close()
    print(f"| {name} | {verdict} | {run:.2f} | {max(steps):.3f} |", flush=True)


def build_without_debugger(folder: Path) -> Path:
    """The same -G build, which cs344-nvcc makes if its nvcc turns the options round."""
    real = os.environ.get("CS344_NVCC") or shutil.which("nvcc")
    nvcc, program = folder / "nvcc", folder / "million"
    nvcc.write_text(
        '#!/bin/bash\nwords=" $* "\n[[ $words == *" -Xcicc -O0 "* ]] || exec '
        f'"{real}" "$@"\nexec "{real}" ${{words/ -lineinfo -Xcicc -O0 / -G }}\n'
    )
    nvcc.chmod(0o755)
    environment = {**os.environ, "CS344_NVCC": str(nvcc)}
    subprocess.run([CS344 + "-nvcc", MILLION, "-o", program], check=True, env=environment)
    if b", debug\n" not in program.read_bytes():
        sys.exit("the build to compare with is not a -G build")
    return program


def time_alone(program: Path, argument: str) -> float:
    """On one core, as the debugger has."""
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        subprocess.run([program, argument], check=True, env={**os.environ, "CS344_JOBS": "1"})
        times.append(time.perf_counter() - start)
    return min(times)


def time_conditions(program: Path) -> None:
    print("\n| the last thread, at a line | alone | `run` | to the breakpoint | times alone |")
    print("|---|---|---|---|---|")
    for place, argument in (("once a thread", "0"), ("in a loop", "-1")):
        line = MILLION.read_text().split(f"// {place}")[0].count("\n") + 1
        for condition in ("i == N - 1", "blockIdx.x == 4095 && threadIdx.x == 255"):
            debugger = Debugger(str(MILLION), "--", argument)
            run = debugger.best("run", "has ended")
            debugger.seconds(f"break {line} if {condition}")
            stop = debugger.best("run", "block (4095,0,0), thread (255,0,0)")
            debugger.close()
            alone = time_alone(program, argument)
            figures = (f"{figure:.2f}" for figure in (alone, run, stop, stop / alone))
            print(f"| {place}, `{condition}` |", " | ".join(figures), "|")


def time_recording() -> None:
    launches = 2000
    debugger = Debugger(str(MILLION), "--", str(launches))
    recorded = debugger.best("run", "has ended")
    debugger.seconds("record stop")
    cost = (recorded - debugger.best("run", "has ended")) / launches
    debugger.close()
    print(f"\nRecording takes {1000 * cost:.1f} ms for each launch.")


def main() -> None:
    course = re.findall(r"^\w+$", (ROOT / "problem_sets/order.txt").read_text(), re.MULTILINE)
    print("| set | `tiny` | seconds to run | the slowest of 20 steps back |\n|---|---|---|---|")
    for name in sys.argv[1:] or course:
        time_steps_back(name)
    if not sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            time_conditions(build_without_debugger(Path(folder)))
        time_recording()


if __name__ == "__main__":
    main()
