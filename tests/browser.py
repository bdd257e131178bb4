"""Headless Chromium, driven through its DevTools protocol on a pipe, so that the tests need no driver and no port."""

import itertools
import json
import os
import select
import subprocess

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--disable-3d-apis", "--remote-debugging-pipe"),
]
KEY_CODES = {"Tab": 9, "Enter": 13, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39}
PATIENCE = 120  # seconds of silence, after which the browser counts as stuck


class Browser:
    """One tab, without WebGL. `events` has what it reported since the page was opened."""

    def __init__(self, program, profile):
        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
        command = [program, *FLAGS, *sandbox, f"--user-data-dir={profile}", "about:blank"]
        pipes = 'exec "$@" 3<&0 4>&1 </dev/null >&2'  # Chromium reads descriptor 3, and writes 4
        self.process = subprocess.Popen(
            ["sh", "-c", pipes, "sh", *command], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        self.numbers, self.unread, self.events, self.session = itertools.count(1), b"", [], {}
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")

    def close(self):
        self.process.communicate(timeout=PATIENCE)  # Chromium quits when its pipe closes

    def send(self, method, **params):
        message = {"id": next(self.numbers), "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while (reply := self._receive()).get("id") != message["id"]:
            self.events.append(reply)
        assert "error" not in reply, reply
        return reply["result"]

    def _receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "Chromium doesn't answer."
            chunk = self.process.stdout.read(1 << 20)
            assert chunk, "Chromium has quit."
            self.unread += chunk
        message, _, self.unread = self.unread.partition(b"\0")
        return json.loads(message)

    def reported(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path, width=1280, phone=False):
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=phone)
        self.send("Emulation.setTouchEmulationEnabled", enabled=phone)
        self.events.clear()
        self.send("Page.navigate", url=path.as_uri())
        while not self.reported("Page.loadEventFired"):
            self.events.append(self._receive())
        self.until("document.querySelector('#map-summary').textContent")  # the explorer unpacks its data first

    def run(self, script):
        reply = self.send("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def until(self, condition):
        """Wait for the JavaScript expression to be true."""
        self.run(f"(async () => {{ while (!({condition})) await new Promise(requestAnimationFrame) }})()")

    def texts(self, selector):
        return self.run(f"[...document.querySelectorAll({selector!r})].map(node => node.textContent)")

    def choose(self, control, value):
        self.run(f"""{{ const control = document.getElementById({control!r}); control.value = {value!r};
            control.dispatchEvent(new Event("input", {{bubbles: true}})) }}""")

    def type(self, control, text):
        self.run(f"document.getElementById({control!r}).focus(); document.activeElement.select()")
        self.send("Input.insertText", text=text)

    def press(self, control, key):
        self.run(f"document.getElementById({control!r}).focus()")
        stroke = {"key": key, "windowsVirtualKeyCode": KEY_CODES[key]}
        self.send("Input.dispatchKeyEvent", type="keyDown", text="\r" * (key == "Enter"), **stroke)
        self.send("Input.dispatchKeyEvent", type="keyUp", **stroke)

    def tap(self, place):
        for kind, points in (("touchStart", [place]), ("touchEnd", [])):
            self.send("Input.dispatchTouchEvent", type=kind, touchPoints=points)

    def centre(self, selector):
        """Scroll to the element, and return its place in the window."""
        return self.run(f"""{{ const node = document.querySelector({selector!r});
            node.scrollIntoView({{block: "center"}});
            const box = node.getBoundingClientRect(); ({{x: box.x + box.width / 2, y: box.y + box.height / 2}}) }}""")
