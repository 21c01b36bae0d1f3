"""The debugger at a prompt, and in scripts."""

import os
import re
import shlex
import signal
import time
import unittest

import pexpect
from drivers import PROGRAMS, ROOT, DebuggerTest, Terminal, line_of, processes_in

TOUR, MOODS = PROGRAMS / "tour.cu", PROGRAMS / "moods.cu"
CHOSEN = "blockIdx.x == 1 && threadIdx.x == 5 && threadIdx.y == 2"


def at(mark):
    return line_of(TOUR, mark)


class Moving(DebuggerTest):
    def stop_at(self, mark, condition=CHOSEN):
        terminal = self.terminal(TOUR)
        terminal(f"tbreak {at(mark)} if {condition}")
        terminal("run")
        return terminal

    def state(self, terminal):
        return terminal("backtrace"), terminal("info locals"), terminal("cuda")

    def test_steps_back_mirror_steps(self):
        for forwards, back, count in (("next", "reverse-next", 24), ("step", "reverse-step", 33)):
            terminal = self.stop_at("first")
            states = []
            for _ in range(count):
                states.append(self.state(terminal))
                terminal(forwards)
            end = self.state(terminal)
            for state in reversed(states):
                terminal(back)
                self.assertEqual(self.state(terminal), state)
            self.assertIn("nothing before this", terminal(back))
            terminal(f"{forwards} {count}")
            self.assertEqual(self.state(terminal), end)

    def test_the_lines_of_a_thread(self):
        terminal = self.stop_at("first")
        visited = [int(line) for line in re.findall(r"^(\d+)\t", terminal("next 4"), re.M)]
        self.assertEqual(visited, [at("second"), at("store"), at("barrier"), at("after barrier")])
        terminal(f"tbreak {at('loop')} if {CHOSEN}")
        terminal("continue")
        visited = [int(line) for line in re.findall(r"^(\d+)\t", terminal("next 7"), re.M)]
        self.assertEqual(visited, [at("body"), at("loop")] * 3 + [at("leave")])

    def test_calls(self):
        terminal = self.stop_at("store")
        self.assertIn("scaled (value=21, factor=3)", terminal("step"))
        terminal("break fibonacci if n == 1")
        terminal("continue")
        calls = re.findall(r"^#\d+ +(\S+) \((n=\d)?", terminal("backtrace"), re.M)
        expected = [("fibonacci", f"n={n}") for n in (1, 2, 3, 4)] + [("work<3>", "")]
        self.assertEqual(calls, expected)
        self.assertIn(f"launched at {TOUR}:{at('launch')}", terminal("where"))
        terminal("delete")
        terminal("up 2")
        self.assertEqual(terminal.value("n"), "3")
        self.assertIn("Value returned is $2 = 2", terminal("finish"))
        self.assertEqual((terminal.line(), terminal.value("n")), (at("first call"), "4"))
        terminal("reverse-finish")
        self.assertEqual(terminal.line(), at("even"))
        self.assertIn("nothing of yours", terminal("finish"))

    def test_members_and_captures(self):
        terminal = self.stop_at("lambda")
        self.assertEqual((terminal.value("x"), terminal.value("by")), ("5", "0"))
        terminal("break dot")
        terminal("continue")
        self.assertEqual((terminal.line(), terminal.value("x * y + id")), (at("member"), "5"))

    def test_the_focus(self):
        terminal = self.stop_at("odd")
        self.assertIn("block (1,0,0), thread (4,2,0), warp 0, lane 20]", terminal("cuda lane 20"))
        self.assertEqual((terminal.line(), terminal.value("cell")), (at("even"), "20"))
        self.assertIn("has not started yet", terminal("cuda block 8 thread (1, 7)"))
        self.assertEqual((terminal.line(), terminal.value("blockIdx.x")), (at("first"), "8"))
        self.assertIn("going back to its last line", terminal("cuda block (1,0,0) thread 7,7"))
        self.assertEqual(terminal.value("cell"), "63")
        self.assertIn("they go from 0 to 8", terminal("cuda block 9"))
        self.assertIn("from (0,0,0) to (7,7,0)", terminal("cuda thread 8"))
        self.assertIn("work<3><<<(9,1,1), (8,8,1)>>>", terminal("info cuda kernels"))

    def test_lanes(self):
        terminal = self.stop_at("odd", "cell == 61")
        table = terminal("lanes cell * 2").splitlines()
        self.assertEqual(" ".join(table[1].split()), "32 (64) 66 (68) 70 (72) 74 (76) 78")
        self.assertEqual(" ".join(table[4].split()[:8]), "56 (112) 114 (116) 118 (120) *122 (124)")
        self.assertRegex(table[5], rf"^inactive, at line {at('even')}: threads 32, 34, .*, 62$")

        terminal("delete")
        terminal(f"break {at('after barrier')} if blockIdx.x == 5")
        terminal("run")
        rows = [row.split()[1:] for row in terminal("lanes block tile[y][x]").splitlines()[1:9]]
        cells = [int(cell.strip("*()")) for row in rows for cell in row]
        self.assertEqual(cells, [3 * cell for cell in range(64)])

    def test_watch_and_who(self):
        terminal = self.stop_at("first", "blockIdx.x == 2")
        self.assertIn("Nothing has written it yet", terminal("who tile[6][1]"))
        self.assertIn(f"written by cudaMemset at {TOUR}:{at('clear')}", terminal("who out[148]"))
        self.assertIn("thread's own variable", terminal("watch x"))
        terminal("watch tile[6][1]")
        said = terminal("continue")
        self.assertIn("Old value = <undefined>\nNew value = 147\n", said)
        self.assertIn("block (2,0,0), thread (1,6,0)", said)

        terminal("delete")
        terminal("watch out[148]@2")
        self.assertRegex(terminal("continue"), r"element \[0\]\nOld value = 0\nNew value = -200.5")
        said = terminal("continue")
        self.assertIn(f"cudaMemset at {TOUR}:{at('clear')} has written", said)
        self.assertIn("launch 2, block (2,0,0), thread (4,2,0)", said)
        before = self.state(terminal)
        self.assertRegex(
            terminal("who tile[0][7]"),
            rf"= 21\n.*block \(2,0,0\), thread \(7,0,0\), in launch 2 .*:{at('store')}\n",
        )
        self.assertRegex(terminal("who total"), rf"in launch [12] .*:{at('count')}\n")
        self.assertEqual(self.state(terminal), before)
        self.assertIn("launch 1, block (2,0,0), thread (4,2,0)", terminal("reverse-continue"))
        self.assertIn("start of the first launch", terminal("reverse-continue"))

    def test_output_comes_once(self):
        terminal = self.terminal(TOUR)
        said = terminal("run")
        printed = ["kernel 0", "host 0", "kernel 1", "host 1"]
        self.assertEqual(re.findall(r"^(?:kernel|host) \d$", said, re.M), printed)
        terminal(f"break {at('result')} if cell + blockIdx.x == 0")
        said = "".join(terminal(command) for command in ["rc", "rc", "rc", "c", "c", "c", "rn"])
        self.assertEqual(re.findall(r"round=(\d)", said), list("100011"))
        self.assertNotRegex(said, r"(?m)^(kernel|host) \d$")

    def test_breakpoints(self):
        terminal = self.terminal(TOUR)
        self.assertIn(f":{at('first')}.", terminal(f"break tour.cu:{at('first') - 2}"))
        self.assertIn("not in device code", terminal(f"break {at('launch')}"))
        self.assertIn("Did you mean 'fibonacci'?", terminal("break fibonaci"))
        self.assertIn("'help host'", terminal("break main"))
        self.assertIn("nothing can be set", terminal("set var x = 1"))
        self.assertIn("there is no `sum`", terminal(f"break {at('first')} if sum > 0"))
        terminal("condition 1 round == 1 && blockIdx.x == 3")
        terminal(f"break {at('body')} if weights[k + 1] > 2")
        self.assertRegex(terminal("run"), "cannot be tested here: <out of bounds")
        terminal("disable 2")
        terminal("display blockIdx.x")
        self.assertIn("1: blockIdx.x = 3", terminal("continue 2"))
        self.assertRegex(terminal("info breakpoints"), r"\n1 +break +yes +2 .*\n2 +break +no +1 ")


class Programs(DebuggerTest):
    def test_host_code_never_runs_twice(self):
        terminal = self.terminal(MOODS, "--", "chance")
        terminal("run")
        terminal("break keep")
        seen = []
        for command in ["reverse-continue", "reverse-continue", "continue"]:
            terminal(command)
            seen.append(terminal.value("value"))
        terminal("continue")
        first, second = (self.folder / "log").read_text().split()
        self.assertEqual(seen, [second, first, second])

    def test_files_of_one_name(self):
        for name in ("a", "b c"):
            (self.folder / name).mkdir()
            kernel = f"static __device__ int n; __global__ void {name[0]}() {{ n = 1; }}\n"
            (self.folder / name / "k.cu").write_text(kernel + "int main() {}" * (name == "a"))
        terminal = self.terminal("a/k.cu", "b c/k.cu")
        self.assertIn("k.cu could be a/k.cu or b c/k.cu", terminal("break k.cu:1"))
        self.assertIn("Breakpoint 1 at b c/k.cu:1", terminal('break "b c/k.cu":1'))

    def test_input_and_arguments(self):
        (self.folder / "two numbers").write_text("11 12")
        terminal = self.terminal(MOODS)
        terminal("break keep")
        self.assertIn("value=11", terminal("run read < 'two numbers'"))
        self.assertIn("value=12", terminal("continue"))
        self.assertIn("value=11", terminal("run"))
        self.assertIn("cannot read absent", terminal("run read <absent"))
        self.assertIn("exit code 7", terminal("run fail"))
        self.assertIn("value=5", terminal("run thread"))
        self.assertIn("value=5", terminal("next") and terminal("reverse-continue"))
        terminal.child.sendline("run read")
        terminal.child.expect_exact("\r\nread\r\n")
        self.assertIn("value=13", terminal("13"))

    def test_history_has_an_end(self):
        terminal = self.terminal(MOODS, "--", "many")
        terminal("tbreak keep if value == 300")
        terminal("run")
        self.assertIn("in launch 299 ", terminal("who *kept"))
        self.assertIn("launches that are still recorded", terminal("who kept[-1]"))
        self.assertRegex(terminal("reverse-continue"), r"(?s)no longer recorded.*value=45\)")

    def test_the_host_as_the_last_writer(self):
        terminal = self.terminal(MOODS, "--", "change")
        terminal("break keep if value == 3")
        terminal("run")
        self.assertRegex(terminal("who kept[-1]"), "= 2\nHost code has changed it.* set to 1 by")

    def test_a_million_threads(self):
        terminal = self.terminal(MOODS, "--", "million")
        terminal(f"break {line_of(MOODS, 'count')} if i == (1 << 20) - 2 && round == 3")
        self.assertIn("block (4095,0,0), thread (254,0,0)", terminal("run"))
        self.assertEqual(terminal.value("counts[i]"), "3")
        terminal("reverse-next 2")
        self.assertEqual((terminal.value("round"), terminal.value("counts[i]")), ("2", "1"))
        self.assertRegex(terminal("who counts[300]"), r"= 28\n.*block \(1,0,0\), thread \(44,0,0\)")

    def test_the_chosen_finding(self):
        checked = self.cs344("check", MOODS, "--all", "--", "two mistakes", status=1)
        offers = [shlex.split(offer) for offer in re.findall(r"debug: cs344 debug (.*)", checked)]
        self.assertEqual(len(offers), 2)
        for offer, kind, mark in zip(offers, ["race", "out_of_bounds"], ["race", "overrun"]):
            opened = self.cs344("debug", "--batch", "-ex", "other", *offer, status=mark != "race")
            self.assertEqual(re.findall(r"\[(race|out_of_bounds)\]", opened), [kind])
            self.assertRegex(opened, rf"\n{line_of(MOODS, mark)}\t")

    def test_a_bug_that_only_the_optimised_build_has(self):
        hidden = PROGRAMS / "hidden.cu"
        said = self.cs344("debug", hidden, "--batch")
        self.assertRegex(said, r"(?s)exit code 0.*-G build.*can hide a bug.*:7: error: write to")
        said = self.cs344("debug", hidden, "--batch", "--finding", "out_of_bounds:7")
        self.assertRegex(said, "no finding of the kind out_of_bounds.*can hide a bug")
        self.assertNotIn("-G", self.cs344("debug", MOODS, "--batch", "--", "nothing"))

    def test_the_lesson(self):
        lesson = (ROOT / "docs/debugging.md").read_text()
        os.chdir(ROOT)
        commands = 0
        for block in re.findall(r"```console\n(.*?)```", lesson, re.DOTALL):
            parts = re.split(r"^(\$|\(cs344\)) (.*)\n", block, flags=re.MULTILINE)
            for prompt, typed, shown in zip(parts[1::3], parts[2::3], parts[3::3]):
                if prompt == "$":
                    terminal = self.terminal(*typed.split()[2:])
                    continue
                pattern = ".*".join(map(re.escape, shown.expandtabs().split("...")))
                self.assertRegex(
                    terminal(typed).expandtabs(), re.compile(f"^{pattern}$", re.DOTALL)
                )
                commands += 1
        self.assertGreater(commands, 10)


class Keyboard(DebuggerTest):
    def interrupt(self, terminal, command, sign):
        terminal.child.sendline(command)
        terminal.child.expect_exact(sign)
        time.sleep(0.3)
        terminal.child.sendintr()
        return terminal.answer()

    def test_control_c(self):
        terminal = self.terminal(MOODS)
        self.assertIn("Paused.", self.interrupt(terminal, "run spin", "\r\nspin\r\n"))
        turns = int(terminal.value("turns"))
        self.assertIn("Paused.", self.interrupt(terminal, "continue", "\r\n"))
        self.assertGreater(int(terminal.value("turns")), turns)

        self.assertIn("paused in host code", self.interrupt(terminal, "run hang", "\r\nhang\r\n"))
        self.assertIn("middle of host code", terminal("print turns"))
        self.assertIn("paused in host code", self.interrupt(terminal, "continue", "\r\n"))

        terminal.child.send("half a comm")
        terminal.child.expect_exact("half a comm")
        terminal.child.sendintr()
        terminal.answer()
        self.assertEqual(terminal("whatis 1"), "type = int\n")

    def test_editing_and_history(self):
        terminal = self.terminal(TOUR)
        terminal("start")
        self.assertEqual(terminal.value("1 + 1"), "2")
        self.assertEqual(terminal("\x1b[A\x1b[D\x1b[D\x7f*"), "$2 = 1\n")
        self.assertEqual(terminal("wha\t2.0f"), "type = float\n")
        terminal("next")
        self.assertRegex(terminal(""), f"^{at('store')}\t")
        self.assertRegex(terminal("list"), f"\n{at('store')} =>\t")
        self.assertRegex(terminal(""), f"^{at('store') + 5}\t")

    def test_help_and_wrong_commands(self):
        terminal = self.terminal(TOUR)
        names = re.findall(r"^  ([\w-]+)", terminal("help"), re.M)
        manual = (ROOT / "docs/debugger.md").read_text()
        for name in names:
            self.assertRegex(terminal(f"help {name}"), rf"^{name} .*\n[A-Z].*\.\n")
            self.assertRegex(manual, rf"`{name}[ `]")
        self.assertIn("gdb -p", terminal("help host"))
        for _ in ("before the run", "during it"):
            for name in set(names) - {"quit", "run"}:
                for operand in ("@", "0 0", "é", "9" * 30, "/", "if", "block ,"):
                    self.assertRegex(terminal(f"{name} {operand}"), "^error: ", (name, operand))
            terminal("start")
        self.assertIn("Did you mean 'continue'?", terminal("contineu"))
        self.assertIn("could be any of", terminal("rev"))
        self.assertEqual(terminal.value("round"), "0")

    def test_scripts(self):
        said = self.cs344("debug", TOUR, "-batch", "-ex", "b work", "-ex", "r", "--ex=p CELLS")
        self.assertTrue(said.endswith("$1 = 64\n"), said)
        said = self.cs344("debug", "--batch", "-ex", "nonsense", "-ex", "whatis 1", TOUR, status=1)
        self.assertRegex(said, "^error: .*\ntype = int\n$")
        self.assertIn("$1 = 0", self.cs344("debug", TOUR, input="# a remark\r\nstart\r\np round"))

    def test_wrong_usage(self):
        (self.folder / "broken.cu").write_text("int main() { return x; }")
        self.assertIn("[compile_error]", self.cs344("debug", "broken.cu", status=1))
        for words, reason in (
            ([], "name a program's source"),
            (["absent.cu"], "cannot read absent.cu"),
            ([TOUR, "--case", "tiny"], "is for a problem set"),
            ([TOUR, "--finding", "raec"], "Did you mean 'race'?"),
            ([TOUR, "--dap", "--batch"], "do not go with it"),
            (["scan"], "there is no student/scan/student_func.cu yet"),
            (["scan", TOUR, "--case", "scale"], "too large"),
        ):
            self.assertIn(reason, self.cs344("debug", *words, status=2))

    def test_no_process_outlives_it(self):
        for number in (signal.SIGKILL, signal.SIGHUP):
            terminal = Terminal(
                TOUR, "-ex", f"break {at('count')} if round == 1", "-ex", "run", "-ex", "rn"
            )
            self.assertEqual(len(processes_in(self.temporary)), 4)
            terminal.child.kill(number)
            terminal.child.expect(pexpect.EOF)
            terminal.child.close()
            time.sleep(1)


if __name__ == "__main__":
    unittest.main()
