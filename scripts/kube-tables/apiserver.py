"""Talk to a throw-away kube-apiserver on loopback."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

WITH_APISERVER = Path(__file__).resolve().parent.parent / "with-apiserver"


class Server:
    def __init__(self, port: int) -> None:
        self.connection = HTTPConnection("127.0.0.1", port)
        self.url = f"http://127.0.0.1:{port}"
        self.minor = int(self.request("/version")["minor"].rstrip("+"))

    def request(self, path: str, body: object = None) -> Any:
        """GET, or POST when there is a body. A refusal comes back as its Status object."""
        if body is None:
            self.connection.request("GET", path)
        else:
            self.connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
        return json.load(self.connection.getresponse())

    def patch(self, path: str, body: object, content_type: str) -> Any:
        self.connection.request("PATCH", path, json.dumps(body), {"Content-Type": content_type})
        return json.load(self.connection.getresponse())

    def resources(self) -> dict[str, list[dict[str, Any]]]:
        """Discovery: the resources and subresources of each API version."""
        versions = [v["groupVersion"] for group in self.request("/apis")["groups"] for v in group["versions"]]
        return {version: self.request(prefix(version))["resources"] for version in ["v1", *versions]}


def prefix(api_version: str) -> str:
    return "/api/v1" if api_version == "v1" else f"/apis/{api_version}"


@contextmanager
def start(binary: Path, *flags: str) -> Iterator[Server]:
    """Needs etcd and kubectl on PATH."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kube-apiserver").symlink_to(binary.resolve(strict=True))
        environment = os.environ | {"PATH": f"{folder}:{os.environ['PATH']}", "APISERVER_FLAGS": " ".join(flags)}
        # Leaving the block closes standard input, which ends the proxy and so the server.
        command = [str(WITH_APISERVER), "sh", "-c", "kubectl proxy --port 0 & read -r _; kill $!"]
        with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            assert process.stdout
            banner = process.stdout.readline()
            if not banner:
                raise SystemExit(f"{binary} did not start")
            yield Server(int(banner.rsplit(b":", 1)[1]))
