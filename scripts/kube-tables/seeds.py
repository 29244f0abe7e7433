"""Collect the objects that mutants are made from."""

from __future__ import annotations

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def without_nulls(value: Any) -> Any:
    """What `kubectl apply` sends."""
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def parse(documents: list[str]) -> Iterator[Any]:
    """kubectl reads the YAML. It gives up on a file at its first fault, so each document gets its own."""
    with tempfile.TemporaryDirectory() as folder:
        for index, document in enumerate(documents):
            Path(folder, f"{index:06}.yaml").write_text(document)
        command = ["kubectl", "patch", "--local", "--type=merge", "--patch={}", "--output=json", "--filename", folder]
        text = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    for match in re.finditer(r"^\{$.*?^\}$", text, re.MULTILINE | re.DOTALL):
        found = without_nulls(json.loads(match[0]))
        # Placeholders and encrypted values are not what the server would get.
        if found.get("metadata", {}).get("name") and "sops" not in found and (is_crd(found) or "${" not in match[0]):
            yield found


def is_crd(found: Any) -> bool:
    return (found["apiVersion"], found["kind"]) == ("apiextensions.k8s.io/v1", "CustomResourceDefinition")


def split(stream: str) -> list[str]:
    documents = re.split(r"^---.*\n", stream, flags=re.MULTILINE)
    return [it for it in documents if all(re.search(rf"^{key}: \S", it, re.MULTILINE) for key in ("apiVersion", "kind"))]


def from_folder(folder: Path) -> list[str]:
    return [document for file in sorted(folder.rglob("*.y*ml")) for document in split(file.read_text())]


def from_suites(conformance: Path, binary: Path) -> list[str]:
    """The distinct documents of the `real-*` suites. They are other people's trees, so they get no network."""
    documents: dict[str, None] = {}
    for index in sorted((conformance / "suites").glob("real-*.jsonl")):
        folder = subprocess.check_output([conformance / "run", "--where", index.stem], text=True).strip()
        with tempfile.TemporaryDirectory() as out:
            command = ["unshare", "--net", "--map-root-user", str(binary), "build", "--all", "--out-dir", out]
            subprocess.run(command, cwd=folder, capture_output=True, check=False)
            documents |= dict.fromkeys(from_folder(Path(out)))
    return list(documents)
