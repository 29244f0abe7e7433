"""Read the API type declarations of one Kubernetes release from git checkouts. Nothing is built or run."""

from __future__ import annotations

import argparse
import posixpath
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

# Each repository of github.com/kubernetes that declares API types, and the folders that hold them.
REPOSITORIES = {
    "api": r"\w+/v\w+",
    "apimachinery": r"pkg/apis/meta/v1",
    "apiextensions-apiserver": r"pkg/apis/apiextensions/v\w+",
    "kube-aggregator": r"pkg/apis/apiregistration/v\w+",
}
CREDIT = "# Facts from the Kubernetes API types and kube-apiserver, by The Kubernetes Authors (Apache-2.0)."

Markers = dict[str, list[str]]


@dataclass
class Field:
    name: str  # in JSON; empty for an inlined struct
    type: str  # a Go type, its names qualified as in `[]core/v1.Container`
    omit_empty: bool
    omit_zero: bool
    tags: dict[str, str]
    markers: Markers


@dataclass
class Declaration:
    package: str  # such as `rbac/v1`
    name: str
    api_version: str  # such as `rbac.authorization.k8s.io/v1`
    markers: Markers
    fields: list[Field] = field(default_factory=list)
    alias: str | None = None
    lifecycle: dict[str, str] = field(default_factory=dict)

    @property
    def is_resource(self) -> bool:
        return "genclient" in self.markers and "genclient:noVerbs" not in self.markers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name in REPOSITORIES:
        parser.add_argument(f"--{name}", dest=name, type=Path, required=True, metavar="CHECKOUT",
                            help=f"a clone of kubernetes/{name}, with its tags")


def checkouts(arguments: argparse.Namespace) -> dict[str, Path]:
    return {name: getattr(arguments, name) for name in REPOSITORIES}


def git(checkout: Path, *arguments: str) -> str:
    return subprocess.run(["git", "-C", str(checkout), *arguments], check=True, capture_output=True, text=True).stdout


def newest_minor(repositories: dict[str, Path]) -> int:
    tagged = [set(re.findall(r"^v0\.(\d+)\.0$", git(path, "tag"), re.MULTILINE)) for path in repositories.values()]
    return max(map(int, set.intersection(*tagged)))


def read_release(repositories: dict[str, Path], minor: int) -> dict[str, Declaration]:
    """Every type that release 1.MINOR declares, by qualified name."""
    tag = f"v0.{minor}.0"
    found: dict[str, Declaration] = {}
    for name, checkout in repositories.items():
        wanted = re.compile(rf"({REPOSITORIES[name]})/(\w*types\w*(?<!_test)|register|group_version|.*lifecycle)\.go")
        folders: dict[str, list[str]] = {}
        for path in git(checkout, "ls-tree", "-r", "--name-only", tag).splitlines():
            if (match := wanted.fullmatch(path)) and "swagger" not in path:
                folders.setdefault(match[1], []).append(git(checkout, "show", f"{tag}:{path}"))
        for folder, files in folders.items():
            found |= {f"{d.package}.{d.name}": d for d in read_package(short_name(folder), files)}
    return found


def short_name(import_path: str) -> str:
    return "/".join(import_path.split("/")[-2:])


def read_package(package: str, files: list[str]) -> list[Declaration]:
    text = "\n".join(files)
    group = re.search(r'GroupName\s*= "([^"]*)"', text)
    api_version = posixpath.join(group[1] if group else "", package.split("/")[1])
    declarations = {d.name: d for source in files for d in read_file(package, api_version, source)}
    for name, event, value in re.findall(r"^func \(\w+ \*(\w+)\) APILifecycle(\w+)\(.*\n\treturn (.*)", text, re.MULTILINE):
        if name in declarations:
            # Either `1, 25` or a group, version and kind.
            parts = re.findall(r'"([^"]*)"', value)
            declarations[name].lifecycle[event.lower()] = posixpath.join(*parts) if parts else value.split()[1]
    return list(declarations.values())


def read_file(package: str, api_version: str, source: str) -> list[Declaration]:
    imports = {alias or posixpath.basename(path): short_name(path)
               for alias, path in re.findall(r'^(?:\t|import )(?:(\w+) )?"([^"]+)"$', source, re.MULTILINE)}

    def qualify(go_type: str) -> str:
        def one(match: re.Match[str]) -> str:
            return f"{imports[match[1]] if match[1] else package}.{match[2]}"
        return re.sub(r"\b(?:(\w+)\.)?([A-Z]\w*)", one, go_type)

    declarations: list[Declaration] = []
    markers: Markers = {}
    struct: Declaration | None = None
    for line in map(str.strip, source.splitlines()):
        if marker := re.fullmatch(r"// ?\+([\w:-]+)(?:=(.*))?", line):
            markers.setdefault(marker[1], []).append(marker[2] or "")
        if not line or line.startswith("//"):
            continue
        if struct and line == "}":
            struct = None
        elif struct and (member := re.match(r"(?:\w+\s+)?(\S+)\s+`(.*)`", line)):
            tags = dict(re.findall(r'(\w+):"([^"]*)"', member[2]))
            name, *options = tags.get("json", "-").split(",")
            if name != "-":
                struct.fields.append(
                    Field(name, qualify(member[1]), "omitempty" in options, "omitzero" in options, tags, markers))
        elif header := re.match(r"type (\w+) (?:= )?(\S+)", line):
            declarations.append(Declaration(package, header[1], api_version, markers))
            if header[2] == "struct":
                struct = declarations[-1]
            elif not header[2].startswith(("struct", "interface", "func")):
                declarations[-1].alias = qualify(header[2])
        markers = {}
    return declarations
