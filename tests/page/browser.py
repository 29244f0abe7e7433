"""Headless Firefox, driven through geckodriver. The test of the diff page and its benchmark use it."""

from __future__ import annotations

import base64
import http.client
import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

PATIENCE_SECONDS = 30
ENTER, ESCAPE, TAB = "\ue007", "\ue00c", "\ue004"
# The browser has no business on the network: every page is a file.
OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


def program(name: str) -> str:
    if not (path := shutil.which(name)):
        raise SystemExit(f"{name} was not found; `scripts/install-tools` installs it, and prints its folder")
    return path


class Browser:
    def __init__(self, has_scripts: bool = True) -> None:
        self.home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        log = Path(self.home.name, "log")
        command = [program("geckodriver"), "--port=0", "--websocket-port=0", f"--profile-root={self.home.name}"]
        with log.open("w") as output:
            environment = {"HOME": self.home.name, "PATH": "/usr/bin:/bin"}
            self.driver = subprocess.Popen(command, stdout=output, stderr=output, env=environment)
        self.session = ""
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while "\n" not in (rest := log.read_text().partition("Listening on 127.0.0.1:")[2]):
                if self.driver.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"geckodriver did not start:\n{log.read_text()}")
                time.sleep(0.02)
            self.port = int(rest.split()[0])
            preferences = {**OFFLINE, "javascript.enabled": has_scripts}
            options = {"binary": program("firefox"), "args": ["-headless"], "prefs": preferences}
            started = self.call("POST", "/session", {"capabilities": {"alwaysMatch": {"moz:firefoxOptions": options}}})
            self.session = f"/session/{started['sessionId']}"
            self.version: str = started["capabilities"]["browserVersion"]
            self.call("POST", "/window/rect", {"width": 1400, "height": 1000})
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        try:
            if self.session:
                self.call("DELETE", "")
        finally:
            self.driver.terminate()
            self.driver.wait()
            self.home.cleanup()

    def call(self, method: str, path: str, body: object = None) -> Any:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=4 * PATIENCE_SECONDS)
        try:
            payload = json.dumps(body or {}) if method == "POST" else None
            connection.request(method, self.session + path, payload, {"Content-Type": "application/json"})
            response = connection.getresponse()
            value = json.load(response)["value"]
        finally:
            connection.close()
        if response.status != 200:
            raise RuntimeError(f"{method} {path}: {value['error']}: {value['message']}")
        return value

    def open(self, url: str) -> None:
        # Going to the same file with another fragment would not load it anew.
        self.call("POST", "/url", {"url": "about:blank"})
        self.call("POST", "/url", {"url": url})

    def evaluate(self, expression: str, *arguments: object) -> Any:
        return self.call("POST", "/execute/sync", {"script": f"return {expression}", "args": arguments})

    def settle(self) -> None:
        """Waits for the events and the frames that an action has set off."""
        script = "let left = 3; const next = () => left-- ? requestAnimationFrame(next) : arguments[0](); next();"
        self.call("POST", "/execute/async", {"script": script, "args": []})

    def find(self, selector: str) -> str:
        [name] = self.call("POST", "/element", {"using": "css selector", "value": selector}).values()
        return f"/element/{name}"

    def visible_text(self, selector: str) -> str:
        return str(self.call("GET", f"{self.find(selector)}/text"))

    def texts(self, selector: str) -> list[str]:
        return list(self.evaluate("[...document.querySelectorAll(arguments[0])].map(it => it.textContent)", selector))

    def click(self, selector: str) -> None:
        self.call("POST", f"{self.find(selector)}/click")
        self.settle()

    def press(self, keys: str) -> None:
        actions = [{"type": stroke, "value": key} for key in keys for stroke in ("keyDown", "keyUp")]
        self.call("POST", "/actions", {"actions": [{"type": "key", "id": "keyboard", "actions": actions}]})
        self.settle()

    def screenshot(self) -> bytes:
        return base64.b64decode(self.call("GET", "/screenshot"))
