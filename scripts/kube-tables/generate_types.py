#!/usr/bin/env python3
"""Print src/kube/types.tsv: the fields of the newest release's built-in kinds.

Shapes come from the Go declarations. What the declarations do not say reliably is asked of a running
kube-apiserver, by creating (as a dry run) an empty value of every type in every place where it occurs:
the refusal says which fields are required, and the audit log holds the object with its defaults filled in.
"""

from __future__ import annotations

import argparse
import json
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

import apiserver
import gosource
from gosource import Declaration, Field

# Go types with a JSON form of their own. `?T` is T where the value is a mapping, and otherwise anything.
LEAVES = {
    "string": "string", "bool": "bool", "int32": "int32", "int64": "int64", "float64": "float", "[]byte": "bytes",
    "api/resource.Quantity": "quantity", "util/intstr.IntOrString": "intorstring", "pkg/types.UID": "string",
    "meta/v1.Time": "time", "meta/v1.MicroTime": "time", "meta/v1.Duration": "string",
    "meta/v1.FieldsV1": "any", "pkg/runtime.RawExtension": "any", "pkg/types.NodeName": "string",
}
for _package in ("apiextensions/v1", "apiextensions/v1beta1"):
    LEAVES[f"{_package}.JSON"] = "any"
    LEAVES |= {f"{_package}.JSONSchemaPropsOr{other}": f"?{_package}.JSONSchemaProps"
               for other in ("Array", "Bool", "StringArray")}

ZEROS: dict[str, object] = {"string": "", "bool": False, "int32": 0, "int64": 0, "float": 0}
# Go writes these whatever their tag says, as they are structs to it.
STRUCT_ZEROS: dict[str, object] = {"quantity": "0", "intorstring": 0, "time": None}
# Declared optional so that patches may leave them out, but no complete object may.
REQUIRED_IN_PRACTICE = {"core/v1.Container.image"}
# Defaults that are no constant: the time of day, or a value that depends on a sibling (see src/apply/normalize/defaults.rs).
NOT_CONSTANT = re.compile(r"resource/\w+\.(DeviceTaint\.timeAdded|\w*Device\w*Request\.count)")
MISSING = object()

Place = tuple[str | int, ...]


@dataclass
class Member:
    """A field of a struct, and what the server showed about it."""

    declared: Field
    type: str
    refused_without: bool = False
    rounds_to_milli: bool = False
    defaults: list[object] = field(default_factory=list)
    in_atomic_list: bool = False

    @property
    def struct(self) -> str | None:
        name = self.type.lstrip("*[]{}?")
        return name if "." in name else None

    @property
    def is_plain_struct(self) -> bool:
        return self.type == self.struct

    @property
    def merges(self) -> bool:
        return "merge" in self.declared.tags.get("patchStrategy", "")

    @property
    def declared_required(self) -> bool:
        markers = self.declared.markers
        return "required" in markers or not ("optional" in markers or self.declared.omit_empty)

    def zero(self) -> object:
        """What Go writes for the field when nothing has set it."""
        if self.declared.omit_zero:
            return MISSING
        if self.is_plain_struct:
            return {}
        if self.type in STRUCT_ZEROS:
            return STRUCT_ZEROS[self.type]
        return MISSING if self.declared.omit_empty else ZEROS.get(self.type)


class Types:
    def __init__(self, declarations: dict[str, Declaration]) -> None:
        self.declarations = declarations
        self.kinds = {name: d for name, d in sorted(declarations.items()) if d.is_resource}
        self.structs: dict[str, dict[str, Member]] = {}
        for name in self.kinds:
            self.add(name)
            for _, struct, atomic in self.places(name):
                for member in self.structs[struct].values():
                    member.in_atomic_list |= atomic

    def resolve(self, go_type: str) -> str:
        if go_type in LEAVES:
            return LEAVES[go_type]
        if wrapper := re.match(r"\*|\[\]|map\[[^]]+\]", go_type):
            return ("{}" if wrapper[0].startswith("map") else wrapper[0]) + self.resolve(go_type[wrapper.end():])
        alias = self.declarations[go_type].alias
        return self.resolve(alias) if alias else go_type

    def flatten(self, name: str) -> Iterator[Field]:
        for declared in self.declarations[name].fields:
            yield from [declared] if declared.name else self.flatten(self.resolve(declared.type))

    def add(self, name: str) -> None:
        if name not in self.structs:
            self.structs[name] = {f.name: Member(f, self.resolve(f.type)) for f in self.flatten(name)}
            for member in self.structs[name].values():
                if member.struct:
                    self.add(member.struct)

    def places(self, name: str, path: Place = (), atomic: bool = False,
               above: tuple[str, ...] = ()) -> Iterator[tuple[Place, str, bool]]:
        """Each place in a kind that holds a struct, and whether apply replaces a list around it as a whole."""
        yield path, name, atomic
        for key, member in self.structs[name].items():
            if member.struct and member.struct not in (name, *above) and (path or key not in ("status", "metadata")):
                steps: list[str | int] = [0 if w == "[]" else "k" for w in re.findall(r"\[\]|\{\}", member.type)]
                replaced = atomic or (0 in steps and not member.merges)
                yield from self.places(member.struct, (*path, key, *steps), replaced, (name, *above))


class Prober:
    def __init__(self, server: apiserver.Server, audit_log: TextIO) -> None:
        self.server = server
        self.audit_log = audit_log
        self.urls = {
            (version, r["kind"]): f"{apiserver.prefix(version)}{'/namespaces/default' * r['namespaced']}/{r['name']}"
            for version, resources in server.resources().items() for r in resources
            if "/" not in r["name"] and {"create", "get"} <= set(r["verbs"])
        }

    def create(self, kind: Declaration, body: Any, name: str = "probe") -> tuple[Any, list[dict[str, str]]]:
        """The object as the server decoded it, and its reasons to refuse it."""
        body = body | {"apiVersion": kind.api_version, "kind": kind.name, "metadata": {"name": name}}
        answer = self.server.request(f"{self.urls[kind.api_version, kind.name]}?dryRun=All&fieldManager=probe", body)
        event = json.loads(self.audit_log.readline() or self.wait_for_event())
        return event.get("requestObject"), answer.get("details", {}).get("causes", [])

    def wait_for_event(self) -> str:
        for _ in range(1000):
            self.server.request("/version")
            if line := self.audit_log.readline():
                return line
        raise SystemExit("the audit log has no event for a probe")

    def learn_fields(self, types: Types, name: str) -> None:
        kind = types.kinds[name]
        refused: dict[Place, set[str]] = {}
        for path, struct, atomic in types.places(name):
            members = types.structs[struct]
            decoded, causes = self.create(kind, nest(path, {}))
            refused[path] = {cause.get("field", "") for cause in causes}
            outer = set().union(*(refused.get(path[:depth], set()) for depth in range(len(path))))
            missing = {cause.get("field", "") for cause in causes if cause["reason"] == "FieldValueRequired"}
            for key, member in members.items():
                here = "".join(f"[{s}]" if s in (0, "k") else f".{s}" for s in (*path, key))[1:]
                member.refused_without |= (
                    here in refused[path]
                    or any(other.startswith(f"{here}.") for other in missing)
                    # Some kinds are validated in an internal form, whose paths start differently.
                    or any(other.lower().endswith(f".{key.lower()}") for other in refused[path] - outer))
            self.learn_defaults(dig(decoded, path), members, atomic)
            if lists := [key for key, member in members.items() if member.type == "{}quantity"]:
                decoded, _ = self.create(kind, nest(path, {key: {"cpu": "100u"} for key in lists}))
                for key in lists:
                    members[key].rounds_to_milli |= dig(decoded, (*path, key, "cpu")) == "1m"

    def learn_defaults(self, echo: object, members: dict[str, Member], atomic: bool) -> None:
        for key, member in members.items():
            # Outside atomic lists a default matters only where it replaces a zero that Go would have written.
            if isinstance(echo, dict) and (atomic or (member.type in ZEROS and not member.declared.omit_empty)):
                member.defaults.append(echo.get(key, MISSING))

    def name_rule(self, kind: Declaration) -> str:
        def accepts(name: str) -> bool:
            return all(cause.get("field") != "metadata.name" for cause in self.create(kind, {}, name)[1])

        if not accepts("a-b"):
            return "any"  # The name follows from other fields, or has a syntax of its own.
        if accepts("A:b"):
            return "segment"
        longest = max(length for length in (3, 52, 63, 253) if accepts("a" * length))
        return f"{'subdomain' if accepts('a.b') else 'label'}:{longest}"


def nest(path: Place, value: Any) -> Any:
    for step in reversed(path):
        value = [value] if step == 0 else {step: value}
    return value


def dig(value: Any, path: Place) -> Any:
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def describe(struct: str, key: str, member: Member) -> list[str]:
    tags, markers = member.declared.tags, member.declared.markers
    facts = [key, member.type.replace("quantity", "milliquantity") if member.rounds_to_milli else member.type]
    if not member.declared.omit_empty:
        facts.append("always")
    # The server alone cannot tell: many fields are required only while their siblings are empty.
    needed = member.declared_required or member.is_plain_struct or f"{struct}.{key}" in REQUIRED_IN_PRACTICE
    if member.refused_without and needed:
        facts.append("required")
    if member.merges:
        facts.append(f"merge={tags.get('patchMergeKey', '')}")
    if markers.get("listType") == ["set"]:
        facts.append("set")
    if markers.get("listType") == ["map"]:
        facts.append(f"keys={','.join(markers['listMapKey'])}")

    seen = [value for value in member.defaults if value is not MISSING]
    if NOT_CONSTANT.fullmatch(f"{struct}.{key}"):
        seen = []
    elif any(value != member.defaults[0] for value in member.defaults):
        print(f"{struct}.{key}: the default depends on the place, so it is left out: {seen}", file=sys.stderr)
        seen = []
    default = seen[0] if seen and not member.is_plain_struct else member.zero()
    if default is not MISSING and (member.in_atomic_list or default != member.zero()):
        facts.append(f"default={json.dumps(default, separators=(',', ':'))}")
    return facts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    gosource.add_arguments(parser)
    parser.add_argument("server", type=Path, metavar="KUBE-APISERVER", help="the newest that you have")
    arguments = parser.parse_args()
    repositories = gosource.checkouts(arguments)
    minor = gosource.newest_minor(repositories)
    types = Types(gosource.read_release(repositories, minor))

    name_rules: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as folder:
        policy, log = Path(folder, "policy.json"), Path(folder, "audit.log")
        policy.write_text(json.dumps({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [
            {"level": "Request", "users": ["admin"], "verbs": ["create"], "omitStages": ["RequestReceived"]}]}))
        flags = [f"--audit-policy-file={policy}", f"--audit-log-path={log}", "--runtime-config=api/all=true",
                 "--feature-gates=AllBeta=true"]
        with apiserver.start(arguments.server, *flags) as server, log.open() as audit_log:
            prober = Prober(server, audit_log)
            for name, kind in types.kinds.items():
                if (kind.api_version, kind.name) in prober.urls:
                    prober.learn_fields(types, name)
                    name_rules[name] = prober.name_rule(kind)

    print(f"# Generated by scripts/kube-tables/generate_types.py from Kubernetes 1.{minor} and a 1.{server.minor} server.")
    print(gosource.CREDIT)
    print("# `kind`: apiVersion, kind, struct, scope, name rule. `struct`: its name, then a line for each field.")
    print("# src/kube/types.rs says what the words in a field's line mean.")
    for name, kind in types.kinds.items():
        scope = "cluster" if "genclient:nonNamespaced" in kind.markers else "namespaced"
        print("kind", kind.api_version, kind.name, name, scope, name_rules.get(name, "any"), sep="\t")
    for struct, members in sorted(types.structs.items()):
        print("struct", struct, sep="\t")
        for key, member in sorted(members.items()):
            print("", *describe(struct, key, member), sep="\t")


if __name__ == "__main__":
    main()
