"""The Debug Adapter Protocol. Every message from the debugger is also held to its schema."""

import json
import re
import shutil
import time
import unittest

from debugpy.common.messaging import MessageHandlingError
from drivers import PATIENCE, PROGRAMS, ROOT, DebuggerTest, line_of

TOUR, MOODS = PROGRAMS / "tour.cu", PROGRAMS / "moods.cu"
CHOSEN = "blockIdx.x == 1 && threadIdx.x == 5 && threadIdx.y == 2"


def at(mark):
    return line_of(TOUR, mark)


def set_breakpoints(editor, path, *breakpoints):
    return editor("setBreakpoints", source={"path": str(path)}, breakpoints=breakpoints)[
        "breakpoints"
    ]


class Editing(DebuggerTest):
    def stop_at(self, mark):
        editor = self.editor()
        editor("launch", program=str(TOUR))
        (placed,) = set_breakpoints(editor, TOUR, {"line": at(mark), "condition": CHOSEN})
        editor("configurationDone")
        stop = editor.await_event("stopped")
        self.assertEqual((stop["reason"], stop["hitBreakpointIds"]), ("breakpoint", [placed["id"]]))
        return editor

    def assert_refused(self, reason, editor, command, **arguments):
        with self.assertRaisesRegex(MessageHandlingError, reason):
            editor(command, **arguments)

    def test_stepping_both_ways(self):
        editor = self.stop_at("second")
        self.assertTrue(editor.abilities["supportsStepBack"])
        self.assertEqual(editor.move("next")["reason"], "step")
        editor.move("stepIn")
        frames = editor.frames()
        self.assertEqual([frame["name"] for frame in frames], ["scaled", "work<3>", "host code"])
        self.assertEqual([f["line"] for f in frames], [at("inlined"), at("store"), at("launch")])
        self.assertEqual(editor.locals(frames[1])["cell"]["value"], "21")
        editor.move("stepOut")
        editor.move("next")
        self.assertEqual((editor.line(), editor.value("tile[y][x]")), (at("barrier"), "63"))
        editor.move("stepBack")
        self.assertEqual((editor.line(), editor.value("tile[y][x]")), (at("store"), "<undefined>"))
        editor.move("continue")
        self.assertEqual(editor.value("round"), "1")
        self.assertEqual(editor.move("reverseContinue")["reason"], "breakpoint")
        self.assertEqual((editor.line(), editor.value("round")), (at("second"), "0"))

        set_breakpoints(editor, TOUR)
        editor("continue", threadId=1)
        self.assertEqual(editor.await_event("exited")["exitCode"], 0)
        editor.await_event("terminated")
        self.assertEqual(editor.output["stdout"], "kernel 0\nhost 0\nkernel 1\nhost 1\n")

    def test_variables_and_threads(self):
        editor = self.stop_at("odd")
        variables = editor.locals()
        row = editor.parts(editor.parts(variables["tile"])["[2]"], start=5, count=2)
        self.assertEqual({name: row[name]["value"] for name in row}, {"[5]": "63", "[6]": "66"})
        self.assertEqual(editor.value(row["[6]"]["evaluateName"]), "66")
        self.assertEqual(variables["out"]["indexedVariables"], 640)
        point = editor.parts(editor.parts(variables["point"])["self"])
        self.assertEqual((point["id"]["value"], point["y"]["type"]), ("-7", "float"))

        threads = {thread["name"]: thread["id"] for thread in editor("threads")["threads"]}
        self.assertEqual((len(threads), threads["block (1,0,0), thread (5,2,0)"]), (32, 1))
        neighbour = threads["block (1,0,0), thread (4,2,0)"]
        frame = editor.frames(neighbour)[0]
        self.assertEqual((frame["line"], editor.locals(frame)["cell"]["value"]), (at("even"), "20"))
        editor.move("stepIn", neighbour)
        self.assertEqual((editor.line(), editor.value("threadIdx.x")), (at("recursion"), "4"))

    def test_the_debug_console(self):
        editor = self.stop_at("odd")
        self.assertIn("*21", editor.evaluate("lanes cell", "repl")["result"])
        self.assertIn("thread (7,0,0)", editor.evaluate("who tile[0][7]", "repl")["result"])
        self.assertEqual(editor.evaluate("x + 1", "repl")["result"], "6")
        editor.evaluate("cuda block 7 thread 1,1", "repl")
        editor.await_event("stopped")
        self.assertEqual((editor.value("blockIdx.x"), editor.value("threadIdx.y")), ("7", "1"))

    def test_kinds_of_breakpoint(self):
        editor = self.editor(TOUR)
        early = set_breakpoints(editor, TOUR, {"line": at("first") - 2}, {"line": at("launch")})
        self.assertEqual([one["verified"] for one in early], [False, False])
        editor("launch", stopOnEntry=True)
        moved, host = (editor.await_event("breakpoint")["breakpoint"] for _ in early)
        self.assertEqual((moved["id"], moved["line"]), (early[0]["id"], at("first")))
        self.assertIn("not in device code", host["message"])
        set_breakpoints(editor, TOUR)
        editor("configurationDone")
        self.assertEqual(editor.await_event("stopped")["reason"], "entry")

        row = editor.parts(editor.locals()["tile"])["[3]"]["variablesReference"]
        cell = editor("dataBreakpointInfo", variablesReference=row, name="[4]")
        self.assertIsNone(editor("dataBreakpointInfo", name="round")["dataId"])
        editor("setDataBreakpoints", breakpoints=[{"dataId": cell["dataId"]}])
        editor("setFunctionBreakpoints", breakpoints=[{"name": "fibonacci", "condition": "!n"}])
        self.assertEqual(editor.move("continue")["reason"], "data breakpoint")
        self.assertEqual((editor.line(), editor.value("cell")), (at("store"), "28"))
        self.assertIn("New value = 84", editor.output["console"])
        editor.move("continue")
        self.assertEqual((editor.line(), editor.value("n")), (at("recursion"), "0"))

    def test_while_it_runs(self):
        editor = self.editor()
        editor("launch", program=[str(MOODS)], args=["spin"])
        editor("configurationDone")
        while "spin" not in editor.output["stdout"]:
            time.sleep(0.05)
        self.assertEqual(len(editor("threads")["threads"]), 1)
        self.assert_refused("is running", editor, "evaluate", expression="turns")
        self.assertEqual(editor.move("pause")["reason"], "pause")
        turns = int(editor.value("turns"))
        editor("continue", threadId=1)
        set_breakpoints(editor, MOODS, {"line": line_of(MOODS, "spin"), "condition": "turns"})
        self.assertEqual(editor.await_event("stopped")["reason"], "breakpoint")
        self.assertGreaterEqual(int(editor.value("turns")), turns)
        set_breakpoints(editor, MOODS)
        editor("continue", threadId=1)  # and it is still running when the editor goes

    def test_the_open_file_of_a_set(self):
        own = self.folder / "student/scan/student_func.cu"
        own.parent.mkdir(parents=True)
        shutil.copy(ROOT / "student/mistakes/scan/shift_then_sum.cu", own)
        editor = self.editor()
        self.assertIn("`ping[256]`", editor.start(program=str(own))["text"])
        editor("terminate")
        editor.await_event("terminated")

    def test_wrong_messages(self):
        editor = self.editor()
        bodies = [b"{oops", b"[1]", b'{"type": "request"}', b'"\xff"']
        junk = [b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies]
        for message in [*junk, b"hello\r\n\r\n", b"Content-Length: 999999999\r\n\r\n"]:
            editor.process.stdin.write(message)
            self.assertFalse(editor.stream.strays.get(timeout=PATIENCE)["success"])
        (self.folder / "broken.cu").write_text("int main() { return x; }")
        self.assert_refused("no request 'fly'", editor, "fly")
        self.assert_refused("no program has been launched", editor, "stackTrace", threadId=1)
        self.assert_refused('needs a "program"', editor, "launch")
        self.assert_refused("list of strings", editor, "launch", program=3)
        self.assert_refused("cannot work in", editor, "launch", cwd="absent")
        self.assert_refused("Did you mean 'scan'", editor, "launch", set="scam")
        self.assert_refused('does not compile.*"x"', editor, "launch", program="broken.cu")

        editor.start(program=str(TOUR), stopOnEntry=True)
        self.assert_refused("launched already", editor, "launch", program=str(TOUR))
        self.assert_refused("no such thread", editor, "next", threadId=99)
        self.assert_refused("no such", editor, "scopes", frameId=-1)
        self.assert_refused("no such variablesReference", editor, "variables", variablesReference=9)
        self.assert_refused("a value is missing", editor, "evaluate", expression="1 +")
        self.assert_refused("needs an expression", editor, "evaluate", expression=None)
        self.assert_refused("need the path", editor, "setBreakpoints", source=5)
        wrong = set_breakpoints(
            editor, TOUR, 7, {"line": "x"}, {"line": at("odd"), "condition": "("}
        )
        self.assertEqual([one["verified"] for one in wrong], [False] * 3)
        self.assertEqual(editor.move("stepOut")["reason"], "step")
        self.assertEqual(editor.value("round"), "0")

    def test_the_extension_knows_the_launch_attributes(self):
        manifest = json.loads((ROOT / "editors/vscode/package.json").read_text())
        (debugger,) = manifest["contributes"]["debuggers"]
        source = (ROOT / "grader/debugger/dap/launch.c").read_text()
        self.assertEqual(
            set(debugger["configurationAttributes"]["launch"]["properties"]),
            set(re.findall(r'arguments, "(\w+)"', source)),
        )


if __name__ == "__main__":
    unittest.main()
