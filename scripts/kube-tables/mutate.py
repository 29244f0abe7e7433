#!/usr/bin/env python3
"""Hold `krender check` to a real API server, on objects with one small mistake each.

It fails if `check` refuses an object that a strict dry run accepts, or finds under 97% of those that it refuses.
Needs the programs of scripts/install-tools on PATH.
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random
from typing import Any

import apiserver
import seeds
from mutations import Mutator, Schema

OWN_SEEDS = Path(__file__).resolve().parents[2] / "tests/validation"
CODES = {"unknown-field", "wrong-type", "missing-field", "invalid-name", "invalid-value", "duplicate-key", None}
# Each of these would make an object's fate depend on what else the cluster has.
ADMISSION_OFF = ("NamespaceLifecycle,LimitRanger,ResourceQuota,PodSecurity,Priority,RuntimeClass,"
                 "DefaultStorageClass,DefaultIngressClass,ValidatingAdmissionPolicy")
CRASHED = "the server's handler crashed"
# What is no verdict on the manifest: the others come from this one cluster's range of addresses.
LEFT_OUT = re.compile(rf"{CRASHED}|failed to allocate IP|not configured (on|for)|already allocated")
LARGEST_SEED = 30_000
CUSTOM = "custom resources"


@dataclass
class Case:
    kind: str
    change: str  # empty for an object as it was found
    refusal: str


class Cluster:
    def __init__(self, server: apiserver.Server, crds: list[Any]) -> None:
        self.server = server
        self.built_in = set(server.resources())
        self.crds = [crd for crd in crds if server.request(
            "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", crd)["kind"] != "Status"]
        self.urls = {(version, r["kind"]): (r["namespaced"], r["name"]) for version, resources in self.discover().items()
                     for r in resources if "/" not in r["name"] and "create" in r["verbs"]}
        self.definitions: dict[str, Schema] = {}
        for version in sorted(self.built_in):
            self.definitions |= server.request(f"/openapi/v3{apiserver.prefix(version)}")["components"]["schemas"]
        self.schemas = {(f"{it['group']}/{it['version']}".lstrip("/"), it["kind"]): schema | {"name": name}
                        for name, schema in self.definitions.items()
                        for it in schema.get("x-kubernetes-group-version-kind", [])}
        for spec in (crd["spec"] for crd in self.crds):
            self.schemas |= {(f"{spec['group']}/{version['name']}", spec["names"]["kind"]):
                             version["schema"]["openAPIV3Schema"] | {"name": spec["names"]["kind"]}
                             for version in spec["versions"]}

    def discover(self) -> dict[str, list[dict[str, Any]]]:
        wanted = {crd["metadata"]["name"] for crd in self.crds if any(it["served"] for it in crd["spec"]["versions"])}
        found: dict[str, list[dict[str, Any]]] = {}
        for _ in range(100):
            # A new group is listed a moment before it is served.
            with suppress(json.JSONDecodeError):
                found = self.server.resources()
            if wanted <= {f"{r['name']}.{version.split('/')[0]}" for version in found for r in found[version]}:
                break
            time.sleep(0.3)
        return found

    def refusal(self, body: Any) -> str:
        namespaced, plural = self.urls[type_of(body)]
        scope = "/namespaces/default" * namespaced
        url = f"{apiserver.prefix(body['apiVersion'])}{scope}/{plural}?dryRun=All&fieldValidation=Strict"
        try:
            answer = self.server.request(url, body)
        except json.JSONDecodeError:
            return CRASHED
        return str(answer["message"]) if answer["kind"] == "Status" and answer.get("reason") != "AlreadyExists" else ""


def type_of(found: Any) -> tuple[str, str]:
    return found["apiVersion"], found["kind"]


def survives_rendering(mutant: Any) -> bool:
    """kustomize refuses an object with no name, and rewrites annotations that are not text."""
    metadata = mutant.get("metadata")
    annotations = metadata.get("annotations", {}) if isinstance(metadata, dict) else None
    return (isinstance(annotations, dict) and all(isinstance(it, str) for it in annotations.values())
            and isinstance(metadata.get("name"), str) and metadata["name"] != ""
            and not {"namespace", "resourceVersion", "managedFields"} & set(metadata))


def needed_crds(objects: list[Any]) -> list[Any]:
    """One CRD for each kind that has objects, without its conversion webhook."""
    used = {(it["apiVersion"].split("/")[0], it["kind"]) for it in objects}
    crds = {}
    for crd in filter(seeds.is_crd, objects):
        spec = {key: value for key, value in crd.get("spec", {}).items() if key != "conversion"}
        if (spec.get("group"), spec.get("names", {}).get("kind")) in used:
            crds[crd["metadata"]["name"]] = crd | {"spec": spec}
    return list(crds.values())


def ask_server(objects: list[Any], folder: Path, arguments: argparse.Namespace) -> None:
    """Write each case as a root, and the server's verdicts beside them."""
    random = Random(arguments.seed)
    cases: list[Any] = []

    def ask(body: Any, kind: str, change: str) -> bool:
        refusal = cluster.refusal(body)
        if not LEFT_OUT.search(refusal):
            root = folder / "roots" / str(len(cases))
            root.mkdir(parents=True)
            (root / "kustomization.yaml").write_text("resources: [object.json]\n")
            (root / "object.json").write_text(json.dumps(body))
            cases.append(Case(kind, change, refusal))
        return not refusal

    with apiserver.start(arguments.server, f"--disable-admission-plugins={ADMISSION_OFF}") as server:
        cluster = Cluster(server, needed_crds(objects))
        mutator = Mutator(cluster.definitions, random)
        valid: dict[str, list[Any]] = {}
        taken: Counter[tuple[str, str]] = Counter()
        random.shuffle(objects)
        for found in objects:
            for key in ("namespace", "resourceVersion"):
                found["metadata"].pop(key, None)
            is_usable = type_of(found) in cluster.urls and survives_rendering(found) and len(json.dumps(found)) < LARGEST_SEED
            if is_usable and taken[type_of(found)] < arguments.seeds_of_a_kind:
                taken[type_of(found)] += 1
                kind = found["kind"] if found["apiVersion"] in cluster.built_in else CUSTOM
                if ask(found, kind, ""):
                    valid.setdefault(kind, []).append(found)
                    mutator.learn(found, cluster.schemas[type_of(found)])
        # A kind's share grows with the number of different fields that its objects use.
        shapes = {kind: {place.shape for it in group for place in mutator.places(it, cluster.schemas[type_of(it)], "", "")}
                  for kind, group in valid.items() if not arguments.only or kind in arguments.only}
        kinds, weights = list(shapes), [min(len(it), 600) + 30 for it in shapes.values()]
        goal = len(cases) + arguments.mutants
        while len(cases) < goal:
            kind = random.choices(kinds, weights)[0]
            seed = random.choice(valid[kind])
            mutant, change = mutator.mutate(seed, cluster.schemas[type_of(seed)])
            if mutant != seed and survives_rendering(mutant):
                ask(mutant, kind, change)
        (folder / "crds.json").write_text(json.dumps({"items": cluster.crds}))
        (folder / "verdicts.json").write_text(json.dumps({"minor": server.minor, "cases": [asdict(it) for it in cases]}))
        write_json_schemas(cluster, folder / "schemas")


def write_json_schemas(cluster: Cluster, folder: Path) -> None:
    """The server's own OpenAPI, made strict, which is what kubeconform's public schemas are made from."""
    def strict(schema: Any) -> Any:
        if not isinstance(schema, dict):
            return [strict(it) for it in schema] if isinstance(schema, list) else schema
        closed = isinstance(schema.get("type"), str) and "properties" in schema and not schema.get("x-kubernetes-preserve-unknown-fields")
        return ({"additionalProperties": False} if closed else {}) | {
            key: f"all.json#/definitions/{value.rsplit('/', 1)[1]}" if key == "$ref" and isinstance(value, str) else strict(value)
            for key, value in schema.items() if not (key == "description" and isinstance(value, str))}

    folder.mkdir()
    (folder / "all.json").write_text(json.dumps({"definitions": strict(cluster.definitions)}))
    for (version, kind), schema in cluster.schemas.items():
        standard: dict[str, Any] = {"apiVersion": {}, "kind": {}, "metadata": {}}
        whole = strict(schema | {"properties": standard | schema["properties"]} if "properties" in schema else schema)
        (folder / f"{kind.lower()}_{version.split('/')[0]}_{version.split('/')[-1]}.json").write_text(json.dumps(whole))


def ask_krender(binary: Path, folder: Path, minor: int) -> dict[int, str]:
    command = [str(binary), "check", "--format=json", f"--kube-version=1.{minor}", "--crds=../crds.json"]
    report = json.loads(subprocess.run(command, cwd=folder / "roots", stdout=subprocess.PIPE, check=False).stdout)
    return {int(Path(root).name): finding["message"] for finding in report["findings"]
            if finding.get("code") in CODES for root in finding["roots"]}


def ask_kubeconform(binary: Path, folder: Path) -> set[int]:
    location = f"{folder}/schemas/{{{{.ResourceKind}}}}_{{{{.Group}}}}_{{{{.ResourceAPIVersion}}}}.json"
    command = [str(binary), "-output=json", "-schema-location", location, "-ignore-filename-pattern=kustomization", "."]
    report = json.loads(subprocess.run(command, cwd=folder / "roots", stdout=subprocess.PIPE, check=False).stdout)
    return {int(Path(it["filename"]).parent.name) for it in report["resources"] if it["status"] == "statusInvalid"}


def judge(folder: Path, arguments: argparse.Namespace) -> int:
    verdicts = json.loads((folder / "verdicts.json").read_text())
    ours = ask_krender(arguments.bin.resolve(strict=True), folder, verdicts["minor"])
    theirs = ask_kubeconform(arguments.kubeconform, folder) if arguments.kubeconform else set()
    rows: dict[str, Counter[str]] = {}
    total: Counter[str] = Counter()
    for index, case in enumerate(Case(**it) for it in verdicts["cases"]):
        refused = bool(case.refusal)
        counts = Counter({"cases": 1, "refused": int(refused), "found": int(refused and index in ours),
                          "false alarms": int(not refused and index in ours), "kubeconform": int(refused and index in theirs)})
        rows.setdefault(case.kind if case.change else "(unchanged objects)", Counter()).update(counts)
        total.update(counts)
        if counts["false alarms"]:
            print(f"FALSE ALARM {index} {case.kind} {case.change}\n    {ours[index]}")
        elif refused and index not in ours and arguments.misses:
            print(f"missed {index} {case.kind} {case.change}\n    {case.refusal.split(' is invalid: ')[-1][:260]}")
    columns = ["cases", "refused", "found", "false alarms", *["kubeconform"] * bool(arguments.kubeconform)]
    print(f"{'':34}", *(f"{column:>12}" for column in columns))
    for kind, row in [*sorted(rows.items()), ("all", total)]:
        print(f"{kind:34}", *(f"{row[column]:12}" for column in columns))
    share = total["found"] / total["refused"]
    print(f"`check` finds {share:.1%} of what Kubernetes 1.{verdicts['minor']} refuses")
    return int(share < 0.97 or total["false alarms"] > 0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--conformance", type=Path, help="mutate the objects of this folder's `real-*` suites")
    parser.add_argument("--objects", type=Path, action="append", help="mutate this folder's objects and not our own")
    parser.add_argument("--only", action="append", metavar="KIND", help=f"mutate only this kind, or `{CUSTOM}`")
    parser.add_argument("--mutants", type=int, default=5000)
    parser.add_argument("--seeds-of-a-kind", type=int, default=40, metavar="N")
    parser.add_argument("--seed", type=int, default=1, help="of the random choices")
    parser.add_argument("--bin", type=Path, default=Path("target/release/krender"))
    parser.add_argument("--server", type=Path, default=shutil.which("kube-apiserver"))
    parser.add_argument("--kubeconform", type=Path, help="also count what this program finds")
    parser.add_argument("--keep", type=Path, help="keep the cases here, or judge those that are here again")
    parser.add_argument("--misses", action="store_true", help="list what only the server refuses")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (arguments.keep or Path(temporary)).resolve()
        if not (folder / "verdicts.json").exists():
            folders = arguments.objects or ([] if arguments.conformance else [OWN_SEEDS])
            documents = [it for path in folders for it in seeds.from_folder(path)]
            if arguments.conformance:
                documents += seeds.from_suites(arguments.conformance.resolve(), arguments.bin.resolve(strict=True))
            ask_server(list(seeds.parse(documents)), folder, arguments)
        return judge(folder, arguments)


if __name__ == "__main__":
    sys.exit(main())
