#!/usr/bin/env python3
"""Write the tables of src/kube/operators: what the CRDs of well-known projects demand, in each of their releases.

usage: generate_operators.py CLONES

CLONES holds a clone of each repository that is named below, under its name. The last patch of each minor release counts.
It needs PyYAML.

NAME.txt has each distinct schema once, as a line of JSON in which a line number, from 0, stands for a schema within it.
kinds.tsv says which line is the schema of a kind, in which releases.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml  # type: ignore[import-untyped]

Json = Any
TABLES = Path(__file__).resolve().parents[2] / "src/kube/operators"
PROSE = {"description", "example", "externalDocs", "title"}
# Where it installs Flux, alerts and receivers can name its kinds too.
KINDS_OF_FLUX_OPERATOR = ["FluxInstance", "ResourceSet", "ResourceSetInputProvider"]
# The other controllers have no kind that people write.
FLUX_CONTROLLERS = r"fluxcd/([\w-]+-controller)/releases/download/v(\d+\.\d+)\."


# PyYAML has no value for a bare `=`, which one enum holds.
yaml.CSafeLoader.add_constructor("tag:yaml.org,2002:value", yaml.CSafeLoader.construct_scalar)


class Project(NamedTuple):
    name: str
    repository: str
    first: tuple[int, int]
    # By what follows a release's number in its name.
    folders: dict[str, str]


PROJECTS = [
    Project("flux", "flux2", (2, 0), {"": "config/crd/bases"}),
    Project("argocd", "argo-cd", (2, 6), {"": "manifests/crds"}),
    Project(
        "gateway-api", "gateway-api", (0, 8), {"": "config/crd/standard", "-experimental": "config/crd/experimental"}
    ),
    Project("cert-manager", "cert-manager", (1, 10), {"": "deploy/crds"}),
    Project("external-secrets", "external-secrets", (0, 8), {"": "config/crds/bases"}),
    Project("prometheus-operator", "prometheus-operator", (0, 63), {"": "example/prometheus-operator-crd"}),
]


def git(clone: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=clone, capture_output=True, text=True, check=True).stdout


def releases(clone: Path, first: tuple[int, int]) -> dict[str, str]:
    """The last tag of each minor release, oldest first."""
    tags = {}
    for tag in git(clone, "tag", "--sort=v:refname").split():
        found = re.fullmatch(r"v(\d+)\.(\d+)\.\d+", tag)
        if found and (int(found[1]), int(found[2])) >= first:
            tags[f"{found[1]}.{found[2]}"] = tag
    return tags


@cache
def crds_in(clone: Path, blob: str) -> list[Json]:
    documents = yaml.load_all(git(clone, "cat-file", "blob", blob), yaml.CSafeLoader)
    return [item for item in documents if item and item.get("kind") == "CustomResourceDefinition"]


def crds_of(project: Project, clones: Path, tag: str, folder: str) -> Iterator[Json]:
    parts = [(project.repository, tag)]
    if project.name == "flux":
        listed = git(clones / "flux2", "show", f"{tag}:manifests/crds/kustomization.yaml")
        parts = [(name, releases(clones / name, (0, 0))[minor]) for name, minor in re.findall(FLUX_CONTROLLERS, listed)]
    for repository, its_tag in parts:
        for line in git(clones / repository, "ls-tree", f"{its_tag}:{folder}").splitlines():
            _, _, blob, name = line.split()
            if name.endswith(".yaml"):
                yield from crds_in(clones / repository, blob)


def line_of(schema: Json, lines: dict[str, int]) -> int:
    facts: dict[str, object] = {}
    for keyword, value in schema.items():
        if keyword == "properties":
            facts[keyword] = {name: line_of(inner, lines) for name, inner in value.items()}
        elif keyword in ("items", "additionalProperties", "not") and isinstance(value, dict):
            facts[keyword] = line_of(value, lines)
        elif keyword in ("allOf", "anyOf", "oneOf"):
            facts[keyword] = [line_of(inner, lines) for inner in value]
        elif keyword == "enum" and "ImageUpdateAutomation" in value:
            facts[keyword] = value + KINDS_OF_FLUX_OPERATOR
        elif keyword not in PROSE:
            facts[keyword] = value
    return lines.setdefault(json.dumps(facts, separators=(",", ":"), sort_keys=True), len(lines))


def without_status(version: Json) -> Json:
    """A manifest's `status` is never judged, and is a third of most schemas."""
    schema = version["schema"]["openAPIV3Schema"]
    fields = schema.get("properties", {})
    if "status" in fields:
        fields = fields | {"status": {"x-kubernetes-preserve-unknown-fields": True}}
    return schema | {"properties": fields}


def write_project(project: Project, clones: Path) -> Iterator[str]:
    """Writes its schemas, and yields its rows of kinds.tsv."""
    lines: dict[str, int] = {}
    rows = defaultdict(list)
    for release, tag in releases(clones / project.repository, project.first).items():
        for channel, folder in project.folders.items():
            for crd in crds_of(project, clones, tag, folder):
                spec = crd["spec"]
                for version in filter(lambda version: version["served"], spec["versions"]):
                    line = str(line_of(without_status(version), lines))
                    rows[spec["group"], spec["names"]["kind"], version["name"], spec["scope"], line].append(
                        release + channel
                    )
    (TABLES / f"{project.name}.txt").write_text("".join(f"{line}\n" for line in lines))
    for row in sorted(rows, key=lambda row: row[:3]):
        yield "\t".join([project.name, *row, " ".join(rows[row])]) + "\n"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    rows = ["# project\tgroup\tkind\tversion\tscope\tline of the schema\treleases\n"]
    for project in PROJECTS:
        rows.extend(write_project(project, Path(sys.argv[1])))
    (TABLES / "kinds.tsv").write_text("".join(rows))


if __name__ == "__main__":
    main()
