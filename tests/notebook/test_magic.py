"""Runs the example notebook, and cells of its own, in a real Jupyter kernel."""

import os
import re
import shutil
import subprocess
import unittest
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import ipykernel  # noqa: F401 (without it, the test is skipped)
import nbformat
from jupyter_client.manager import start_new_kernel

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["CS344_BUILD"])
PATIENCE = 300  # seconds

ENDLESS = r"""%%cs344
#include <stdio.h>
#include <unistd.h>
__device__ unsigned total;
__global__ void spin() { while (true) atomicAdd(&total, 1); }
int main()
{
    printf("process %d runs\n", (int)getpid());
    spin<<<1, 1>>>();
    cudaDeviceSynchronize();
}"""


class Notebook(unittest.TestCase):
    def setUp(self) -> None:
        folder = TemporaryDirectory(suffix=" it's mine")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def start(self, folder: Path) -> None:
        environment = {**os.environ, "IPYTHONDIR": str(self.folder / "ipython")}
        environment["CUDA_VISIBLE_DEVICES"] = ""
        self.kernel, self.client = start_new_kernel(PATIENCE, cwd=folder, env=environment)
        self.addCleanup(self.kernel.shutdown_kernel, now=True)
        self.addCleanup(self.client.stop_channels)

    def run_cell(
        self, source: str, status: str = "ok", watch: Callable[[str], None] = lambda _: None
    ) -> str:
        """Returns the cell's text, without colours. `watch` sees it each time that it grows."""
        pieces: list[str] = []

        def on_message(message: dict) -> None:
            content = message["content"]
            pieces.extend(content.get("traceback", []))
            if "text" in content:
                pieces.append(content["text"])
                watch("".join(pieces))

        reply = self.client.execute_interactive(source, output_hook=on_message, timeout=PATIENCE)
        text = re.sub(r"\x1b\[[0-9;]*m", "", "".join(pieces))
        self.assertEqual(reply["content"]["status"], status, text)
        return text

    def start_beside_a_checkout(self) -> None:
        """As in Colab. The launcher is the program itself, so that nothing is built here."""
        shutil.copytree(ROOT / "notebooks", self.folder / "cs344/notebooks")
        (self.folder / "cs344/cs344").symlink_to(BUILD / "bin/cs344")
        self.start(self.folder)
        self.run_cell('import sys\nsys.path.append("cs344/notebooks")\n%load_ext cs344')

    def test_the_example_in_an_installed_copy(self) -> None:
        install = ["cmake", "--install", BUILD, "--prefix", self.folder / "prefix"]
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
        path = self.folder / "prefix/share/cs344/notebooks/first_steps.ipynb"
        notebook = nbformat.read(path, as_version=4)
        nbformat.validate(notebook)
        self.start(path.parent)
        sources = {cell.id: cell.source for cell in notebook.cells if cell.cell_type == "code"}
        outputs = {name: self.run_cell(source) for name, source in sources.items()}

        self.assertFalse((path.parents[1] / "build").exists(), "it has built a cs344 of its own")
        greetings = re.findall(r"Hello from thread (\d) of block (\d)", outputs["hello"])
        self.assertCountEqual(greetings, [(thread, block) for thread in "012" for block in "01"])
        line = sources["bug"].splitlines().index("        total += 1;") + 1
        self.assertRegex(outputs["bug"], r"race on `total")
        self.assertRegex(outputs["bug"], rf"cell\.cu:{line}\b")
        self.assertNotIn("333 multiples", outputs["bug"])
        self.assertIn("333 multiples of 3", outputs["fix"])
        self.assertNotRegex(outputs["hello"] + outputs["fix"], r"cell\.cu:\d")

    def test_words_headers_and_input(self) -> None:
        self.start_beside_a_checkout()
        (self.folder / "mine.h").write_text("enum { MINE = 40 };\n")
        (self.folder / "input.txt").write_text("7\n")
        program = r"""
#include <stdio.h>
#include "mine.h"
int main(int, char **argv)
{
    int typed = -1;
    scanf("%d", &typed);
    printf("%d [%s] %d \xff é\n", MINE + MORE, argv[1], typed);
}"""
        self.run_cell("more = 2")
        text = self.run_cell("%%cs344 -DMORE={more} -- 'two words'" + program)
        self.assertIn("42 [two words] -1 \ufffd é", text)
        self.assertIn("42 [x] 7 ", self.run_cell("%%cs344 -DMORE=2 -- x <input.txt" + program))
        self.assertRegex(self.run_cell("%%cs344\n\nint main() { oops; }"), r"cell\.cu:3\b")

    def test_interrupt(self) -> None:
        self.start_beside_a_checkout()
        processes: list[str] = []

        def interrupt_once_it_runs(text: str) -> None:
            if not processes and (found := re.search(r"process (\d+) runs", text)):
                processes.append(found[1])
                self.kernel.interrupt_kernel()

        text = self.run_cell(ENDLESS, "error", interrupt_once_it_runs)
        self.assertRegex(text, r"cell\.cu:\d")
        self.assertNotIn("Traceback", text)
        self.assertFalse(Path("/proc", processes[0]).exists(), "the program still runs")
        self.assertEqual(self.run_cell("print(6 * 7)"), "42\n")


if __name__ == "__main__":
    unittest.main()
