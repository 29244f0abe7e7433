#!/usr/bin/env python3
"""Hold `krender diff` to a real API server, on small updates between two objects that it would each create.

Each update is applied client-side, by kubectl, and server-side. It fails if `diff` refuses an update that the server
takes, or finds under 97% of those that it refuses. Needs git and the programs of scripts/install-tools on PATH.
"""

from __future__ import annotations

import argparse
import copy
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random
from typing import Any

import apiserver
import mutate
import seeds
from mutations import Mutator

TESTS = Path(__file__).resolve().parents[2] / "tests"
OWN_SEEDS = [TESTS / "validation", TESTS / "apiserver"]
CODES = {"immutable-field", "refused-update"}
# Stands for an object's name until it is sent, since each live object and each case needs its own.
NAME = "xnamex"
CLIENT, SERVER = "client-side", "server-side"
APPLY_PATCH, MERGE_PATCH = "application/apply-patch+yaml", "application/merge-patch+json"
UPDATES_OF_AN_OBJECT = 5
# Their names are fixed by their content, or the server keeps no such objects.
LEFT_OUT_KINDS = {"APIService", "Binding", "IPAddress"}
# These depend on the other objects of this one cluster, or on its address families.
LEFT_OUT = re.compile(rf"{mutate.LEFT_OUT.pattern}|already marked as default|already in use")
DEFAULT_CLASS = "storageclass.kubernetes.io/is-default-class"
# The server and krender both get these, and no other class is the default.
STORAGE_CLASSES = [{"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass",
                    "metadata": {"name": name, "annotations": {DEFAULT_CLASS: str(name == "fixed").lower()}},
                    "provisioner": "example.com/disk", "allowVolumeExpansion": name == "growing"}
                   for name in ("growing", "fixed")]
INVALID = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "not_valid"}}
FLUX_APP = {"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization",
            "metadata": {"name": "all", "namespace": "flux-system"},
            "spec": {"interval": "1h", "prune": True, "path": f"./{SERVER}",
                     "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}}


@dataclass
class Case:
    kind: str
    method: str
    change: str
    old: Any
    new: Any
    live_name: str
    refusal: str = ""


def named(template: Any, name: str) -> Any:
    return json.loads(json.dumps(template).replace(NAME, name))


def as_template(found: Any) -> Any:
    template = copy.deepcopy(found)
    template["metadata"] = {key: value for key, value in found["metadata"].items() if key in ("labels", "annotations")}
    template["metadata"]["name"] = NAME
    if seeds.is_crd(found):
        template["spec"]["group"] = f"{NAME}.example.com"
        template["metadata"]["name"] = f"{found['spec']['names']['plural']}.{NAME}.example.com"
    return template


class Applier:
    def __init__(self, cluster: mutate.Cluster, folder: Path) -> None:
        self.cluster = cluster
        self.folder = folder

    def url(self, body: Any) -> str:
        namespaced, plural = self.cluster.urls[mutate.type_of(body)]
        scope = "/namespaces/default" * namespaced
        return f"{apiserver.prefix(body['apiVersion'])}{scope}/{plural}/{body['metadata']['name']}"

    def server_side(self, body: Any, dry_run: bool) -> str:
        """The refusal, or nothing."""
        query = "?fieldManager=test&force=true&fieldValidation=Strict" + "&dryRun=All" * dry_run
        try:
            answer = self.cluster.server.patch(self.url(body) + query, body, APPLY_PATCH)
        except json.JSONDecodeError:
            return mutate.CRASHED
        return str(answer["message"]) if answer["kind"] == "Status" else ""

    def client_side(self, bodies: list[Any], dry_run: bool) -> list[str]:
        """The refusal of each, or nothing."""
        files = Path(tempfile.mkdtemp(dir=self.folder))
        # kubectl leaves out the file's name when it has only one refusal to print.
        bodies = bodies + [INVALID, INVALID]
        for index, body in enumerate(bodies):
            (files / f"{index:06}.json").write_text(json.dumps(body))
        command = ["kubectl", "apply", f"--server={self.cluster.server.url}", f"--cache-dir={self.folder}/cache",
                   "--kubeconfig=/dev/null", "--validate=false", "--openapi-patch=false", "--output=name", f"--filename={files}",
                   f"--dry-run={'server' if dry_run else 'none'}"]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        refusals = {int(index): why for index, why in re.findall(r'/(\d{6})\.json": (.*)', run.stderr)}
        if len(refusals) + len(run.stdout.splitlines()) != len(bodies):
            raise SystemExit(f"kubectl gave no verdict on some objects:\n{run.stderr[-2000:]}")
        return [refusals.get(index, "") for index in range(len(bodies) - 2)]

    def apply(self, requests: list[tuple[str, Any]], dry_run: bool) -> list[str]:
        """Apply each object by its method, the two methods side by side."""
        with ThreadPoolExecutor() as pool:
            by_kubectl = pool.submit(self.client_side, [body for method, body in requests if method == CLIENT], dry_run)
            by_server = [self.server_side(body, dry_run) for method, body in requests if method == SERVER]
            refusals = {CLIENT: iter(by_kubectl.result()), SERVER: iter(by_server)}
        return [next(refusals[method]) for method, _ in requests]

    def bind(self, claim: Any) -> None:
        """What the volume controller would do."""
        spec, url = claim["spec"], self.url(claim)
        status = {"phase": "Bound", "capacity": {"storage": spec["resources"]["requests"]["storage"]},
                  "currentVolumeAttributesClassName": spec.get("volumeAttributesClassName") or None}
        self.cluster.server.patch(url, {"spec": {"volumeName": spec.get("volumeName") or "bound"}}, MERGE_PATCH)
        self.cluster.server.patch(f"{url}/status", {"status": status}, MERGE_PATCH)

    def can_create(self, template: Any) -> bool:
        is_usable = mutate.survives_rendering(template) and DEFAULT_CLASS not in json.dumps(template)
        return is_usable and not self.server_side(named(template, "free"), dry_run=True)


def usable_seeds(objects: list[Any], applier: Applier, mutator: Mutator) -> dict[str, list[Any]]:
    """By kind, the objects that the server would create."""
    cluster = applier.cluster
    by_kind: dict[str, list[Any]] = {}
    taken: Counter[tuple[str, str]] = Counter()
    for found in objects:
        api = mutate.type_of(found)
        is_small = len(json.dumps(found)) < mutate.LARGEST_SEED
        if api in cluster.urls and found["kind"] not in LEFT_OUT_KINDS and is_small and taken[api] < 30:
            taken[api] += 1
            if applier.can_create(as_template(found)):
                kind = found["kind"] if found["apiVersion"] in cluster.built_in else mutate.CUSTOM
                by_kind.setdefault(kind, []).append(as_template(found))
                mutator.learn(found, cluster.schemas[api])
    return by_kind


def graft(seed: Any, donor: Any, random: Random) -> tuple[Any, str]:
    """A copy with one field of another object of its kind, or without one that the other lacks."""
    mutant = copy.deepcopy(seed)
    own, others = (mutant["spec"], donor["spec"]) if "spec" in seed and "spec" in donor else (mutant, donor)
    key = random.choice(sorted({*own, *others}) or ["none"])
    own.pop(key, None)
    if key in others:
        own[key] = others[key]
    return mutant, f"{key}: {json.dumps(others.get(key))[:200]}"


def variants(group: list[Any], applier: Applier, mutator: Mutator) -> list[tuple[Any, str]]:
    """One of some seeds and some valid mutants of it, each with its change."""
    random = mutator.random
    seed = random.choice(group)
    donors = [other for other in group if other is not seed and mutate.type_of(other) == mutate.type_of(seed)]
    found = [(seed, "the seed")]
    for _ in range(4 * UPDATES_OF_AN_OBJECT):
        if donors and random.random() < 0.35:
            mutant, change = graft(seed, random.choice(donors), random)
        else:
            mutant, change = mutator.mutate(seed, applier.cluster.schemas[mutate.type_of(seed)])
        is_new = all(mutant != other for other, _ in found)
        has_name = isinstance(mutant.get("metadata"), dict) and mutant["metadata"].get("name") == seed["metadata"]["name"]
        if is_new and has_name and applier.can_create(mutant):
            found.append((mutant, change))
        if len(found) > UPDATES_OF_AN_OBJECT:
            break
    return found


def invent_cases(by_kind: dict[str, list[Any]], applier: Applier, mutator: Mutator, goal: int) -> list[Case]:
    """Every kind comes up once, and after that the more often the more seeds it has."""
    random = mutator.random
    waiting = list(by_kind)
    cases: list[Case] = []
    while len(cases) < goal:
        weights = [min(len(group), 6) for group in by_kind.values()]
        kind = waiting.pop() if waiting else random.choices(list(by_kind), weights)[0]
        found = variants(by_kind[kind], applier, mutator)
        # To start from a mutant undoes its change, which is how a field gets dropped.
        for method, (old, undone) in itertools.product((CLIENT, SERVER), (found[0], random.choice(found[1:] or found))):
            live_name = f"live{len(cases)}"
            cases += [Case(kind, method, f"from [{undone}] to [{change}]", old, new, live_name)
                      for new, change in found if new is not old]
    return cases


def apply_all(cases: list[Case], applier: Applier) -> list[Case]:
    """Create each old object, and dry-run each update. Returns the cases that got a verdict."""
    olds = {case.live_name: case for case in cases}
    refusals = applier.apply([(case.method, named(case.old, name)) for name, case in olds.items()], dry_run=False)
    failed = {name for name, refusal in zip(olds, refusals, strict=True) if refusal}
    for name, case in olds.items():
        if case.kind == "PersistentVolumeClaim" and name not in failed:
            applier.bind(named(case.old, name))
    cases = [case for case in cases if case.live_name not in failed]
    refusals = applier.apply([(case.method, named(case.new, case.live_name)) for case in cases], dry_run=True)
    for case, refusal in zip(cases, refusals, strict=True):
        case.refusal = refusal
    return [case for case in cases if not LEFT_OUT.search(case.refusal)]


def ask_server(objects: list[Any], folder: Path, arguments: argparse.Namespace) -> dict[str, Any]:
    random = Random(arguments.seed)
    random.shuffle(objects)
    # The server and kubectl otherwise spend much of a short run collecting garbage.
    os.environ["GOGC"] = "400"
    admission_off = mutate.ADMISSION_OFF.replace("Priority,", "").replace("DefaultStorageClass,", "")
    with apiserver.start(arguments.server, f"--disable-admission-plugins={admission_off}") as server:
        cluster = mutate.Cluster(server, mutate.needed_crds(objects))
        applier = Applier(cluster, folder)
        for storage_class in STORAGE_CLASSES:
            applier.server_side(storage_class, dry_run=False)
        mutator = Mutator(cluster.definitions, random)
        by_kind = usable_seeds(objects, applier, mutator)
        by_kind = {kind: group for kind, group in by_kind.items() if not arguments.only or kind in arguments.only}
        # Some cases drop out, as when their old object wants a port that another has taken.
        cases = apply_all(invent_cases(by_kind, applier, mutator, arguments.updates * 11 // 10), applier)
        return {"minor": server.minor, "crds": cluster.crds, "cases": [asdict(case) for case in cases]}


def ask_krender(binary: Path, cases: list[Case], verdicts: dict[str, Any]) -> dict[int, str]:
    """Commit the old objects and write the new ones, in a root for kubectl and in an app for Flux."""
    with tempfile.TemporaryDirectory() as temporary:
        repository = Path(temporary)

        def write(path: str, *documents: Any) -> None:
            (repository / path).parent.mkdir(exist_ok=True)
            (repository / path).write_text("".join(f"---\n{json.dumps(document)}\n" for document in documents))

        def write_objects(side: str) -> None:
            for method in (CLIENT, SERVER):
                own = [named(getattr(case, side), f"case{index}x") for index, case in enumerate(cases) if case.method == method]
                write(f"{method}/objects.yaml", *verdicts["crds"], *STORAGE_CLASSES, *own)
                write(f"{method}/kustomization.yaml", {"resources": ["objects.yaml"]})

        write("cluster/app.yaml", FLUX_APP)
        (repository / "krender.toml").write_text(f'kube-version = "1.{verdicts["minor"]}"\n[[cluster]]\nflux = "cluster"\n')
        write_objects("old")
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        for git in (["init", "--quiet"], ["add", "."], [*identity, "commit", "--quiet", "--message=old"]):
            subprocess.run(["git", *git], cwd=repository, check=True)
        write_objects("new")
        command = [str(binary), "diff", "--base=HEAD", "--format=json"]
        report = json.loads(subprocess.run(command, cwd=repository, stdout=subprocess.PIPE, check=False).stdout)
    found = {}
    for hazard in (hazard for root in report["roots"] for hazard in root["hazards"]):
        if hazard["code"] in ("broken-root", "not-compared"):
            raise SystemExit(hazard["message"])
        if hazard["code"] in CODES and (name := re.search(r"case(\d+)x", hazard["message"])):
            found[int(name[1])] = hazard["message"]
    return found


def judge(verdicts: dict[str, Any], arguments: argparse.Namespace) -> int:
    cases = [Case(**case) for case in verdicts["cases"]]
    ours = ask_krender(arguments.bin.resolve(strict=True), cases, verdicts)
    by_kind: dict[str, Counter[str]] = {}
    totals: dict[str, Counter[str]] = {CLIENT: Counter(), SERVER: Counter(), "all": Counter()}
    for index, case in enumerate(cases):
        refused = bool(case.refusal)
        counts = Counter({"updates": 1, "refused": int(refused), "found": int(refused and index in ours),
                          "false alarms": int(not refused and index in ours)})
        for row in (by_kind.setdefault(case.kind, Counter()), totals[case.method], totals["all"]):
            row.update(counts)
        if counts["false alarms"]:
            print(f"FALSE ALARM {index} {case.kind} {case.method} {case.change}\n    {ours[index]}")
        elif refused and index not in ours and arguments.misses:
            print(f"missed {index} {case.kind} {case.method} {case.change}\n    {case.refusal.split(' is invalid: ')[-1][:260]}")
    columns = ["updates", "refused", "found", "false alarms"]
    print(f"{'':34}", *(f"{column:>12}" for column in columns))
    for title, row in [*sorted(by_kind.items()), *totals.items()]:
        print(f"{title:34}", *(f"{row[column]:12}" for column in columns))
    total = totals["all"]
    share = total["found"] / max(total["refused"], 1)
    print(f"`diff` finds {share:.1%} of the updates that Kubernetes 1.{verdicts['minor']} refuses")
    return int(share < 0.97 or total["false alarms"] > 0 or total["updates"] < arguments.updates)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--conformance", type=Path, help="also update the objects of this folder's `real-*` suites")
    parser.add_argument("--objects", type=Path, action="append", default=[], help="also update this folder's objects")
    parser.add_argument("--only", action="append", metavar="KIND", help=f"update only this kind, or `{mutate.CUSTOM}`")
    parser.add_argument("--updates", type=int, default=3000, help="at least this many")
    parser.add_argument("--seed", type=int, default=1, help="of the random choices")
    parser.add_argument("--bin", type=Path, default=Path("target/release/krender"))
    parser.add_argument("--server", type=Path, default=shutil.which("kube-apiserver"))
    parser.add_argument("--keep", type=Path, help="keep the server's verdicts in this file, or judge by them again")
    parser.add_argument("--misses", action="store_true", help="list what only the server refuses")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        kept = arguments.keep or Path(temporary, "verdicts.json")
        if not kept.exists():
            documents = [it for folder in OWN_SEEDS + arguments.objects for it in seeds.from_folder(folder)]
            if arguments.conformance:
                documents += seeds.from_suites(arguments.conformance.resolve(), arguments.bin.resolve(strict=True))
            kept.write_text(json.dumps(ask_server(list(seeds.parse(documents)), Path(temporary), arguments)))
        return judge(json.loads(kept.read_text()), arguments)


if __name__ == "__main__":
    sys.exit(main())
