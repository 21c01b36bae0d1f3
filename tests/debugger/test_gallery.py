"""Opens mistakes from the gallery, through a terminal and through an editor."""

import re
import shlex
import unittest

from drivers import ROOT, DebuggerTest, Editor, Terminal

# The line that it stops at and what must hold there; then the same after `other`. The tiny input
# of scan is 3, 1, 4, 1, 5, 9, 2, 6.
MISTAKES = {
    "scan/shift_then_sum": [(18, {"t + 1": "256", "sizeof ping / sizeof *ping": "256", "n": "8"})],
    "scan/doubling_steps": [
        (20, {"t": "1", "gap": "1", "run": "4", "partial[0]@4": "{3, 1, 4, 1}"}),
        (19, {"t - gap": "1", "mine": "4"}),
    ],
    "scan/in_place": [(11, {"i": "1", "values[i - 1]@2": "{3, 1}"})],
    "scan/sum_never_started": [(10, {"i": "0", "sum": "<undefined>", "in[i]": "3"})],
    "blur/three_planes": [(37, {"dy": "-1", "y * cols + x": "-4", "width": "3"})],
    "histogram/sized_at_launch": [(13, {"b": "1", "numBins": "4", "local": "{0}"})],
    "histogram/assumes_1024_bins": [(10, {"numBins": "4", "numBins == 1024": "false"})],
    "histogram/block_private_bins": [
        (22, {"b": "0", "count": "<undefined>"}),
        (16, {"v": "0", "vals[i]": "0"}),
    ],
    "nan_check/block_vote": [(18, {"i < n": "true"}), (21, {"i < n": "false", "i": "32"})],
    "nan_check/wide_rows": [(16, {"r * cols": "22", "(size_t)wide % sizeof(float4)": "8"})],
    "transpose/one_bounds_check": [
        (15, {"(left + y) * rows + top + x": "2", "x": "2", "tile[x][y]": "<undefined>"}),
        (15, {"(left + y) * rows + top + x": "2", "x": "0", "tile[x][y]": "1"}),
    ],
    "tonemap/fast_last_warp": [(30, {"t": "2", "wantMax": "false"}), (29, {"t + half": "2"})],
    "nanargmax/starts_from_first_value": [(16, {"row": "0", "best": "0", "values[0]": "nan"})],
}


def describe(name):
    path = ROOT / "student/mistakes" / f"{name}.cu"
    header = dict(re.findall(r"^// (expect|case): (\w+)", path.read_text(), re.MULTILINE))
    return name.split("/")[0], str(path), header["case"], header["expect"]


class Gallery(DebuggerTest):
    def check(self, debugger, line, values):
        self.assertEqual(debugger.line(), line)
        self.assertEqual({expression: debugger.value(expression) for expression in values}, values)

    def test_terminal(self):
        for name, places in MISTAKES.items():
            with self.subTest(name):
                problem_set, path, case, kind = describe(name)
                terminal = Terminal(problem_set, path, "--case", case)
                self.assertIn(f"[{kind}]", terminal("run"))
                self.check(terminal, *places[0])
                for place in places[1:] + places[: len(places) - 1]:
                    terminal("other")
                    self.check(terminal, *place)
                self.assertEqual(terminal.close(), 0)

    def test_editor(self):
        for name, places in MISTAKES.items():
            with self.subTest(name):
                problem_set, path, case, kind = describe(name)
                editor = Editor()
                stop = editor.start(set=problem_set, program=path, case=case)
                self.assertEqual(stop["reason"], "exception")
                self.assertEqual(editor("exceptionInfo", threadId=1)["exceptionId"], kind)
                self.assertEqual(editor.frames()[0]["source"]["path"], path)
                self.check(editor, *places[0])
                for name, variable in editor.locals().items():
                    self.assertEqual(places[0][1].get(name, variable["value"]), variable["value"])
                for place in places[1:]:
                    editor.evaluate("-exec other", "repl")
                    editor.await_event("stopped")
                    self.check(editor, *place)
                self.assertEqual(editor.close(), 0)

    def follow_offer(self, *words, status=1):
        offer = re.search(r"^   debug: cs344 (.*)\n\n", self.cs344(*words, status=status), re.M)
        return self.cs344(*shlex.split(offer[1]), "--batch")

    def test_a_finding_ends_with_its_command(self):
        problem_set, path, case, _ = describe("scan/doubling_steps")
        opened = self.follow_offer("grade", problem_set, path, "--case", case, "--seed", 7)
        self.assertRegex(opened, r"error: race on shared `partial\[\d+\]`(.*\n)+(19|20)\t")

        problem_set, path, case, _ = describe("smooth/three_loads")
        self.assertRegex(self.follow_offer("grade", problem_set, path, "--case", case), r"\n10\t")

    def test_a_finding_on_the_host(self):
        problem_set, path, case, kind = describe("nan_check/exponent_bits")
        terminal = self.terminal(problem_set, path, "--case", case, "--finding", kind)
        self.assertRegex(terminal.opening, rf"(?s)\[{kind}\].*This is host code")
        self.assertIn("Switching focus to kernel", terminal("reverse-next"))
        self.assertIn("past", terminal("record stop"))


if __name__ == "__main__":
    unittest.main()
