"""Drives headless Chromium over a pipe, with its DevTools protocol.

A report's policy forbids scripts, so a test cannot put one into the page to measure it.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

# Chromium reads commands from descriptor 3, and answers on 4.
COMMAND = """exec chromium --headless --no-sandbox --disable-gpu --remote-debugging-pipe \
    --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' --no-first-run \
    --hide-scrollbars about:blank 3<&0 4>&1 </dev/null >/dev/null 2>&1"""
KEY_CODES = {"Tab": 9, "Enter": 13}


class Browser:
    def __enter__(self):
        self.folder = tempfile.TemporaryDirectory()
        self.process = subprocess.Popen(
            ["sh", "-c", COMMAND],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "HOME": self.folder.name, "TMPDIR": self.folder.name},
        )
        self.unread = b""
        self.serial = 0
        self.session = {}
        self.events = []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")
        self.call("Log.enable")
        return self

    def __exit__(self, *_):
        self.session = {}
        self.send("Browser.close")
        self.process.communicate()
        self.folder.cleanup()

    def send(self, method, **parameters):
        self.serial += 1
        message = {"id": self.serial, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1()
            assert more, "the browser has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **parameters):
        self.send(method, **parameters)
        while (message := self.receive()).get("id") != self.serial:
            pass
        assert "error" not in message, message
        return message["result"]

    def events_named(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path):
        self.events.clear()
        self.emulate()
        self.call("Page.navigate", url=Path(path).resolve().as_uri())
        while not self.events_named("Page.loadEventFired"):
            self.receive()

    def emulate(self, width=1100, scheme="light", media="screen"):
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=800,
            deviceScaleFactor=1,
            mobile=False,
        )
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", media=media, features=features)

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def find(self, selector):
        """The box, text, title and background of each element that matches and can be seen."""
        return self.evaluate(f"""[...document.querySelectorAll({json.dumps(selector)})]
            .filter(element => element.checkVisibility())
            .map(element => ({{...element.getBoundingClientRect().toJSON(), id: element.id,
                text: element.textContent, title: element.title,
                background: getComputedStyle(element).backgroundColor}}))""")

    def click(self, selector):
        self.evaluate(
            f"document.querySelector({json.dumps(selector)}).scrollIntoView({{block: 'center'}})"
        )
        box = self.find(selector)[0]
        place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    def press(self, key):
        details = {"key": key, "windowsVirtualKeyCode": KEY_CODES[key]}
        text = "\r" if key == "Enter" else ""
        self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **details)
        self.call("Input.dispatchKeyEvent", type="keyUp", **details)
