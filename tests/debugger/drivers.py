"""Drives `cs344 debug` as a user's terminal does, and as an editor does."""

import json
import os
import queue
import re
import subprocess
import time
import unittest
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import debugpy
import jsonschema
import pexpect
from debugpy.common import messaging

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(__file__).resolve().parent / "programs"
CS344 = os.environ["CS344"]
PROMPT = "(cs344) "
PATIENCE = 300  # seconds

# Microsoft's schema of the protocol, which comes with its client.
SCHEMA = json.loads(next(Path(debugpy.__file__).parent.rglob("debugProtocol.json")).read_text())


def line_of(path, mark):
    """The number of the line that ends with the comment `// mark`."""
    lines = path.read_text().splitlines()
    return 1 + next(i for i, line in enumerate(lines) if line.endswith(f"// {mark}"))


class Terminal:
    def __init__(self, *words):
        self.child = pexpect.spawn(
            CS344, ["debug", *map(str, words)], encoding="utf-8", codec_errors="replace"
        )
        self.child.timeout, self.child.delaybeforesend = PATIENCE, None
        self.child.setwinsize(50, 400)
        self.opening = self.answer()

    def answer(self):
        self.child.expect_exact(PROMPT)
        # What is typed before the line editor has the terminal is echoed twice.
        while self.child.getecho():
            time.sleep(0.001)
        return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|\r", "", self.child.before)

    def __call__(self, line):
        """What it says to a line, without the echo."""
        self.child.sendline(line)
        return self.answer().partition("\n")[2]

    def value(self, expression):
        said = self(f"print {expression}").strip()
        return re.sub(r"^\$\d+ = ", "", said)

    def line(self):
        return int(re.search(r":(\d+)$", self("frame"), re.MULTILINE)[1])

    def close(self):
        self.child.sendeof()
        self.child.expect(pexpect.EOF)
        self.child.close()
        return self.child.exitstatus


class CheckedStream(messaging.JsonIOStream):
    """Holds every message of the debugger's to the schema."""

    def __init__(self, process):
        super().__init__(process.stdout, process.stdin)
        self.complaints, self.strays = [], queue.Queue()

    def read_json(self, decoder=None):
        while True:
            message = json.loads(json.dumps(super().read_json()))
            name = message.get("event") or message["command"]
            kind = name[:1].upper() + name[1:] + message["type"].title()
            kind = "ErrorResponse" if message.get("success") is False else kind
            rules = {"$ref": f"#/definitions/{kind}", "definitions": SCHEMA["definitions"]}
            self.complaints += jsonschema.Draft4Validator(rules).iter_errors(message)
            if message.get("request_seq") != 0:
                return decoder.decode(json.dumps(message))
            self.strays.put(message)


class Editor:
    """On the client that Microsoft's debugpy tests its own adapter with."""

    def __init__(self, *words):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        self.process = subprocess.Popen([CS344, "debug", "--dap", *map(str, words)], **pipes)
        self.events, self.output = queue.Queue(), {"stdout": "", "console": ""}
        self.stream = CheckedStream(self.process)
        self.channel = messaging.JsonMessageChannel(self.stream, self)
        self.channel.start()
        self.abilities = self("initialize", adapterID="cs344")
        self.await_event("initialized")

    def event(self, event):
        if event.event == "output":
            self.output[event.body["category"]] += event.body["output"]
        else:
            self.events.put(event)

    def __call__(self, command, **arguments):
        return self.channel.request(command, arguments)

    def await_event(self, name):
        event = self.events.get(timeout=PATIENCE)
        assert event.event == name, f"{event.event} came in place of {name}: {self.output}"
        return event.body

    def start(self, **configuration):
        self("launch", **configuration)
        self("configurationDone")
        return self.await_event("stopped")

    def move(self, command, thread=1):
        self(command, threadId=thread)
        return self.await_event("stopped")

    def frames(self, thread=1):
        return self("stackTrace", threadId=thread)["stackFrames"]

    def line(self):
        return self.frames()[0]["line"]

    def evaluate(self, expression, context="watch", frame=None):
        frame = frame or self.frames()[0]
        return self("evaluate", expression=expression, frameId=frame["id"], context=context)

    def value(self, expression):
        return self.evaluate(expression)["result"]

    def parts(self, whole, **arguments):
        found = self("variables", variablesReference=whole["variablesReference"], **arguments)
        return {variable["name"]: variable for variable in found["variables"]}

    def locals(self, frame=None):
        scopes = self("scopes", frameId=(frame or self.frames()[0])["id"])["scopes"]
        return self.parts(scopes[0])

    def close(self):
        with suppress(messaging.JsonIOError):
            self("disconnect")
        status = self.process.wait(PATIENCE)
        self.channel.wait()
        self.channel.close()
        assert not self.stream.complaints, self.stream.complaints[0]
        return status


def processes_in(folder):
    """Those that were started from a folder, or by a cs344 that keeps its files there."""
    found = []
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if f"CS344_WORKSPACE={folder}".encode() in environment.read_bytes():
                found.append(int(environment.parent.name))
    return found


class DebuggerTest(unittest.TestCase):
    """Each test works in an empty folder, and must leave no temporary file or process."""

    maxDiff = None

    def setUp(self):
        scratch = TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder, self.temporary = (Path(scratch.name, name).resolve() for name in ("a b", "t"))
        self.folder.mkdir()
        self.temporary.mkdir()
        os.chdir(self.folder)
        self.addCleanup(os.chdir, ROOT)
        os.environ.update(
            TERM="xterm", NO_COLOR="1", CS344_PROGRAM="cs344", CUDA_VISIBLE_DEVICES=""
        )
        os.environ["TMPDIR"] = str(self.temporary)
        self.addCleanup(self.assert_nothing_is_left)

    def assert_nothing_is_left(self):
        del os.environ["TMPDIR"]
        for _ in range(100):
            if not processes_in(self.temporary) and not any(self.temporary.iterdir()):
                return
            time.sleep(0.1)
        self.fail(f"left: {processes_in(self.temporary)} {list(self.temporary.iterdir())}")

    def terminal(self, *words):
        terminal = Terminal(*words)
        self.addCleanup(lambda: terminal.child.closed or self.assertEqual(terminal.close(), 0))
        return terminal

    def editor(self, *words):
        editor = Editor(*words)
        self.addCleanup(lambda: self.assertEqual(editor.close(), 0))
        return editor

    def cs344(self, *words, status=0, **options):
        """Its output and its errors, in their order."""
        options.setdefault("input", "")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run([CS344, *map(str, words)], text=True, **pipes, **options)
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout
