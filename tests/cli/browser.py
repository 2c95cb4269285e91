"""Headless Chromium, driven over a pipe by its DevTools protocol, with the network off."""

import base64
import fcntl
import json
import os
import select
import subprocess
from pathlib import Path

PATIENCE_S = 120
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-extensions",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "Home": 36, "Backspace": 8}
KEY_CODES |= {"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
ALT, CTRL, SHIFT = 1, 2, 8


class Browser:
    def __init__(self, profile_folder):
        commands, self.commands = os.pipe()
        self.replies, replies = os.pipe()
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in (commands, replies)]
        flags = [*FLAGS, f"--user-data-dir={profile_folder}"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        # Chromium reads descriptor 3 and writes descriptor 4.
        start = f'exec chromium "$@" about:blank 3<&{ends[0]} 4>&{ends[1]}'
        self.log = Path(profile_folder) / "stderr.log"
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                ["bash", "-c", start, "-", *flags], pass_fds=ends, stdout=log, stderr=log
            )
        for end in (commands, replies, *ends):
            os.close(end)
        self.unread = b""
        self.last_id = 0
        self.events = []

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.replies], [], [], PATIENCE_S)[0], "Chromium does not answer"
            more = os.read(self.replies, 1 << 20)
            assert more, f"Chromium ended: {self.log.read_text()}"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, session=None, **parameters):
        self.last_id += 1
        message = {"id": self.last_id, "method": method, "params": parameters}
        message |= {"sessionId": session} if session else {}
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.last_id:
            self.events.append(reply)
        assert "error" not in reply, (method, reply["error"])
        return reply["result"]

    def close(self):
        os.close(self.commands)  # Chromium ends with its pipe.
        self.process.wait(PATIENCE_S)
        os.close(self.replies)


class Page:
    """One tab, with a page that has drawn. Selectors are CSS; an action takes the first match."""

    def __init__(self, browser, file, width=1280, height=900, dark=False, scripts=True):
        self.browser, self.scripts = browser, scripts
        self.url = Path(file).resolve(strict=True).as_uri()
        self.target = browser.call("Target.createTarget", url="about:blank")["targetId"]
        attached = browser.call("Target.attachToTarget", targetId=self.target, flatten=True)
        self.session = attached["sessionId"]
        for domain in ("Runtime", "Log", "Network", "Page"):
            self.call(f"{domain}.enable")
        no_limits = {"latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}
        self.call("Network.emulateNetworkConditions", offline=True, **no_limits)
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.call("Emulation.setScriptExecutionDisabled", value=not scripts)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.call("Emulation.setEmulatedMedia", features=[scheme])
        self.resize(width, height)
        self.call("Page.navigate", url=self.url)
        self.wait_for(
            f"location.href == {json.dumps(self.url)} && document.readyState == 'complete'"
        )
        if scripts:
            self.wait_for("document.documentElement.dataset.drawnMs")

    def call(self, method, **parameters):
        return self.browser.call(method, self.session, **parameters)

    def evaluate(self, expression):
        """The value of some JavaScript, awaited if it is a promise."""
        reply = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, reply["exceptionDetails"]
        return reply["result"].get("value")

    def wait_for(self, condition):
        for _ in range(PATIENCE_S * 50):
            if self.evaluate(f"Boolean({condition})"):
                return
            assert not self.problems()
            select.select([], [], [], 0.02)
        raise AssertionError(f"never true: {condition}")

    def settle(self):
        """Waits for whatever the last action draws."""
        if self.scripts:
            frame = "await new Promise(requestAnimationFrame);"
            self.evaluate(f"(async () => {{ {frame * 3} }})()")

    def each(self, selector, expression):
        """An expression of `e`, for every element that matches."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{found}.map((e) => {expression})")

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def text(self, selector):
        return self.texts(selector)[0]

    def rows(self, selector):
        """The body rows of the tables in or at `selector`, as dicts by column title."""
        title = "e.closest('table').rows[0].cells[i].textContent"
        cells = f"[...e.cells].map((cell, i) => [{title}, cell.textContent])"
        return self.each(f":is({selector}) tbody tr", f"Object.fromEntries({cells})")

    def point(self, selector, x=0.5, y=0.5):
        """Scrolls to an element, and gives the place that is these fractions across and down it."""
        element = f"document.querySelector({json.dumps(selector)})"
        self.evaluate(f"{element}.scrollIntoView({{block: 'nearest', inline: 'nearest'}})")
        self.settle()
        box = self.evaluate(f"{element}.getBoundingClientRect().toJSON()")
        return {"x": box["x"] + box["width"] * x, "y": box["y"] + box["height"] * y}

    def mouse(self, kind, point, **more):
        self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", **point, **more)
        self.settle()

    def hover(self, selector, x=0.5, y=0.5):
        self.mouse("Moved", self.point(selector, x, y))

    def click(self, selector, x=0.5, y=0.5, count=1):
        point = self.point(selector, x, y)
        self.mouse("Moved", point)
        for kind in ("Pressed", "Released"):
            self.mouse(kind, point, button="left", clickCount=count)

    def press(self, key, modifiers=0):
        text = "\r" if key == "Enter" else key if len(key) == 1 else ""
        event = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0), "modifiers": modifiers}
        self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
        self.call("Input.dispatchKeyEvent", type="keyUp", **event)
        self.settle()

    def focus(self, selector):
        self.evaluate(f"document.querySelector({json.dumps(selector)}).focus()")
        self.settle()

    def type(self, selector, text):
        self.focus(selector)
        self.call("Input.insertText", text=text)
        self.settle()

    def resize(self, width, height=900, scale=1):
        size = {"width": width, "height": height, "deviceScaleFactor": scale}
        self.call("Emulation.setDeviceMetricsOverride", mobile=False, **size)
        self.settle()

    def overflows(self):
        """Whether the page as a whole scrolls sideways."""
        root = "document.documentElement"
        return self.evaluate(f"{root}.scrollWidth > {root}.clientWidth")

    def screenshot(self, file, selector="html"):
        """Saves a PNG of one element, or of the whole page."""
        self.evaluate("scrollTo(0, 0)")
        self.settle()
        box = self.each(selector, "e.getBoundingClientRect().toJSON()")[0]
        clip = {key: box[key] for key in ("x", "y", "width", "height")} | {"scale": 1}
        image = self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        Path(file).write_bytes(base64.b64decode(image["data"]))

    def problems(self):
        """Exceptions, anything on the console, dialogs, and requests for anything but the page."""
        found = []
        for event in self.browser.events:
            if event.get("sessionId") != self.session:
                continue
            method, detail = event["method"], event["params"]
            if method == "Network.requestWillBeSent":
                url = detail["request"]["url"]
                found += [] if url.startswith((self.url, "blob:", "data:")) else [url]
            elif method == "Log.entryAdded":
                found += [detail] if detail["entry"]["level"] in ("warning", "error") else []
            elif method.endswith(("exceptionThrown", "consoleAPICalled", "DialogOpening")):
                found.append(detail)
        return found

    def close(self):
        self.browser.call("Target.closeTarget", targetId=self.target)
        self.browser.events = [e for e in self.browser.events if e.get("sessionId") != self.session]
