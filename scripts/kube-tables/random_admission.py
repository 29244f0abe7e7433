#!/usr/bin/env python3
"""Hold `krender check` to a real API server, on random workloads under random levels, policies, ranges and quotas.

Each namespace gets rules of its own. The server has no controllers, so the script makes each workload's pod, Job and
claims itself, and fills in each quota's status. It fails if `check` has an error for an object that the server takes,
or finds under 97% of those that it refuses. Needs the programs of scripts/install-tools on PATH.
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
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import apiserver

Json = dict[str, Any]
POLICIES = "admissionregistration.k8s.io/v1"
RESOURCES = {
    "Pod": ("v1", "pods"),
    "Deployment": ("apps/v1", "deployments"),
    "StatefulSet": ("apps/v1", "statefulsets"),
    "DaemonSet": ("apps/v1", "daemonsets"),
    "Job": ("batch/v1", "jobs"),
    "CronJob": ("batch/v1", "cronjobs"),
    "Service": ("v1", "services"),
    "PersistentVolumeClaim": ("v1", "persistentvolumeclaims"),
    "ConfigMap": ("v1", "configmaps"),
    "Namespace": ("v1", "namespaces"),
    "LimitRange": ("v1", "limitranges"),
    "ResourceQuota": ("v1", "resourcequotas"),
    "PriorityClass": ("scheduling.k8s.io/v1", "priorityclasses"),
    "ValidatingAdmissionPolicy": (POLICIES, "validatingadmissionpolicies"),
    "ValidatingAdmissionPolicyBinding": (POLICIES, "validatingadmissionpolicybindings"),
}
SUBJECTS = list(RESOURCES)[:9]
AMOUNTS: dict[str, list[Any]] = {
    "cpu": ["50m", "0.1", "250m", "500m", "1", 2],
    "memory": ["32Mi", "64Mi", "100M", "256Mi", "0.5Gi", "1Gi"],
}
SIZES = ["500Mi", "1Gi", "5G", "10Gi"]
VARIABLES = {
    "pod": "object.kind == 'Pod' ? object.spec : object.kind == 'CronJob' ? object.spec.jobTemplate.spec.template.spec"
    " : object.spec.template.spec",
    "all": "variables.pod.containers + variables.pod.?initContainers.orValue([])",
    "labels": "object.metadata.?labels.orValue({})",
}
OF_PODS = """
variables.all.all(c, !c.image.endsWith(':latest'))
variables.all.all(c, c.image.matches('^[a-z.]+/.*:[0-9]'))
variables.all.exists(c, c.imagePullPolicy == 'IfNotPresent')
variables.all.all(c, has(c.resources) && c.terminationMessagePolicy == 'File')
variables.all.all(c, has(c.resources.limits) && 'memory' in c.resources.limits)
variables.all.all(c, quantity(c.resources.limits.cpu).isLessThan(quantity('1')))
variables.all.all(c, c.resources.?requests.?cpu.orValue('100m') in ['100m', '250m', '2'])
variables.all.all(c, c.resources.?requests[?'memory'].optMap(m, quantity(m).compareTo(quantity('128Mi')) < 0).orValue(true))
variables.all.map(c, c.?ports.orValue([]).size()).sum() < 2
variables.all.filter(c, has(c.securityContext)).size() == size(variables.all)
variables.all.exists_one(c, c.image.split(':')[0].contains('web'))
variables.all.all(i, c, i == 0 || !has(c.ports) || c.ports[0].protocol == 'TCP')
variables.all.all(c, !c.?securityContext.?privileged.orValue(false))
variables.all.all(c, c.securityContext.allowPrivilegeEscalation == false)
variables.all.all(c, sets.contains(['NET_BIND_SERVICE'], c.?securityContext.?capabilities.?add.orValue([])))
variables.pod.containers[1].name != ''
!has(variables.pod.volumes) || variables.pod.volumes.all(v, !has(v.hostPath))
!has(variables.pod.hostNetwork)
variables.pod.hostNetwork == false
has(variables.pod.securityContext) && variables.pod.dnsPolicy == 'ClusterFirst'
variables.pod.securityContext.?runAsUser.orValue(1) > 0
variables.pod.terminationGracePeriodSeconds / 10 == 3
has(variables.pod.enableServiceLinks)
variables.pod.?priorityClassName.or(optional.of('low')).value() == 'low'
object.spec.replicas <= 2
object.spec.?replicas.orValue(1) < 2.5
""".strip().splitlines()
OF_ANY = """
'team' in variables.labels
variables.labels.?team.orValue('a') == 'a'
object.metadata.labels.team.upperAscii() != 'B'
variables.labels.all(k, v, k != 'tier' || v.size() < 4)
variables.labels[?'team'] == namespaceObject.metadata.labels[?'team']
has(namespaceObject.metadata.annotations) || namespaceObject.metadata.name == object.metadata.namespace
namespaceObject.metadata.labels['team'] == 'a'
request.operation == 'CREATE' && request.namespace == object.metadata.namespace && request.kind.kind == object.kind
request.resource.resource.startsWith(object.kind.lowerAscii()) && request.resource.group != 'batch'
oldObject == null && !has(oldObject.spec) && !oldObject.?spec.hasValue()
oldObject.metadata.name == object.metadata.name
object.metadata.name.charAt(0) == 'o' && object.metadata.name.indexOf('7') != 1
object.metadata.name > 1
object.kind != 'Service' || object.spec.type != 'LoadBalancer' && object.spec.ports.all(p, p.targetPort == p.port)
object.kind != 'PersistentVolumeClaim' || object.spec.volumeMode == 'Filesystem' && object.spec.resources.requests.storage != '1Gi'
!has(object.data) || object.data.all(k, int(object.data[k]) < 5)
type(object.metadata.name) == string && '%s/%d'.format([object.kind, 1]) != 'Job/1'
""".strip().splitlines()
OF_PARAMS = [
    "variables.labels.?team.orValue('') in params.data.teams.split(',')",
    "int(params.data.most) > size(variables.labels)",
    "params.data.absent == 'a'",
]


def manifest(kind: str, name: str, namespace: str | None = None, **fields: Any) -> Json:
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": RESOURCES[kind][0], "kind": kind, "metadata": metadata, **fields}


class Generator(Random):
    def one_of(self, *choices: Json) -> Json:
        return self.choice(choices)

    def some(self, chance: float, **fields: Any) -> Json:
        return {key: value for key, value in fields.items() if self.random() < chance}

    def labels(self) -> Json:
        return self.some(0.7, team=self.choice("aab"), tier=self.choice(["web", "batch"]))

    def requirements(self) -> Json:
        written: Json = {"requests": {}, "limits": {}}
        for name, amounts in AMOUNTS.items():
            low, high = sorted(self.choices(range(len(amounts)), k=2))
            written["requests"] |= self.some(0.7, **{name: amounts[low]})
            written["limits"] |= self.some(0.7, **{name: amounts[high]})
        return written

    def shared_context(self) -> Json:
        return self.some(
            0.025,
            runAsUser=self.choice([0, 1000]),
            runAsNonRoot=False,
            seccompProfile={"type": "Unconfined"},
            appArmorProfile={"type": self.choice(["Unconfined", "RuntimeDefault"])},
            seLinuxOptions=self.choice(
                [{"type": "container_engine_t"}, {"type": "spc_t"}, {"user": "u"}, {"level": "s0"}]
            ),
        )

    def container(self, name: str, is_careful: bool) -> Json:
        context = self.some(0.97 if is_careful else 0, allowPrivilegeEscalation=False, capabilities={"drop": ["ALL"]})
        context |= self.shared_context()
        if self.random() < 0.1:
            context.setdefault("capabilities", {})["add"] = [self.choice(["NET_BIND_SERVICE", "CHOWN", "SYS_ADMIN"])]
        if "allowPrivilegeEscalation" not in context:
            context |= self.some(0.1, privileged=self.random() < 0.5)
        image = self.choice(
            ["example.com/web:1", "example.com/db:2", "example.com/web:3", "web", "example.com/job:latest"]
        )
        port = {"containerPort": 8000 + self.randrange(1000)} | self.some(0.1, hostPort=0)
        probe = {"tcpSocket": {"port": 80} | self.some(0.3, host="example.com")}
        fields = self.some(0.3, ports=[port]) | self.some(0.8, resources=self.requirements())
        fields |= self.some(0 if name.startswith("init") else 0.1, readinessProbe=probe)
        return {"name": name, "image": image, **fields} | ({"securityContext": context} if context else {})

    def pod_spec(self) -> Json:
        is_careful = self.random() < 0.7
        context = self.some(0.97 if is_careful else 0, runAsNonRoot=True, seccompProfile={"type": "RuntimeDefault"})
        sysctl = self.choice(
            ["kernel.msgmax", "net.ipv4.tcp_rmem", "net.ipv4.tcp_keepalive_time", "kernel.shm_rmid_forced"]
        )
        context |= self.shared_context() | self.some(0.05, sysctls=[{"name": sysctl, "value": "1"}])
        source = self.one_of({"emptyDir": {}}, {}, {"hostPath": {"path": "/a"}}, {"nfs": {"server": "a", "path": "/"}})
        init = [
            self.container(f"init{index}", is_careful) | self.some(0.4, restartPolicy="Always")
            for index in range(self.choice([1, 2]))
        ]
        spec = {"containers": [self.container(f"c{index}", is_careful) for index in range(self.choice([1, 1, 2]))]}
        spec |= self.some(0.2, initContainers=init, volumes=[{"name": "v", **source}], priorityClassName="high")
        spec |= self.some(
            0.04, hostPID=self.random() < 0.5, hostNetwork=self.random() < 0.5 and "sysctls" not in context
        )
        return spec | {"securityContext": context}

    def claim_spec(self) -> Json:
        size = {"requests": {"storage": self.choice(SIZES)}}
        return {"accessModes": ["ReadWriteOnce"], "resources": size} | self.some(
            0.6, storageClassName=self.choice(["fast", "slow"])
        )

    def subject(self, name: str, namespace: str) -> Json:
        kind = self.choice([*SUBJECTS, "Pod", "Pod", "Deployment"])
        template: Json = {"metadata": {"labels": {"app": name} | self.labels()}, "spec": self.pod_spec()}
        if kind in ("Pod", "Job", "CronJob"):
            template["spec"] |= {"restartPolicy": "Never"} | self.some(0.3, activeDeadlineSeconds=60)
        workload = {"selector": {"matchLabels": {"app": name}}, "template": template}
        ports = [{"name": f"p{port}", "port": port} for port in range(80, self.choice([81, 82, 83]))]
        specs = {
            "Pod": template["spec"],
            "Deployment": workload | self.some(0.6, replicas=self.randint(1, 3)),
            "StatefulSet": workload
            | self.some(0.5, volumeClaimTemplates=[{"metadata": {"name": "data"}, "spec": self.claim_spec()}]),
            "DaemonSet": workload,
            "Job": {"template": template},
            "CronJob": {"schedule": "0 * * * *", "jobTemplate": {"spec": {"template": template}}},
            "Service": {"ports": ports} | self.some(0.7, type=self.choice(["NodePort", "LoadBalancer"])),
            "PersistentVolumeClaim": self.claim_spec(),
        }
        body = {"spec": specs[kind]} if kind in specs else {"data": {"a": self.choice(["1", "9", "x"])}}
        subject = manifest(kind, name, namespace, **body)
        subject["metadata"]["labels"] = self.labels()
        return subject

    def namespace(self, name: str) -> Json:
        labels = self.labels()
        for mode in ("enforce", "warn"):
            if self.random() < 0.4:
                labels[f"pod-security.kubernetes.io/{mode}"] = self.choice(["privileged", "baseline", "restricted"])
                version = self.choice(["latest", f"v1.{self.randint(0, 40)}"])
                labels |= self.some(0.6, **{f"pod-security.kubernetes.io/{mode}-version": version})
        return manifest("Namespace", name) | {"metadata": {"name": name, "labels": labels}}

    def limit_range(self, namespace: str) -> Json:
        limits = []
        for kind in self.sample(["Container", "Pod"], self.choice([1, 1, 2])):
            item: Json = {"type": kind}
            for name, amounts in AMOUNTS.items():
                steps = sorted(
                    [self.randrange(2), *self.choices(range(len(amounts)), k=2), self.randrange(3, len(amounts))]
                )
                for key, step in zip(["min", "defaultRequest", "default", "max"], steps):
                    if self.random() < 0.35 and (kind == "Container" or key in ("min", "max")):
                        item.setdefault(key, {})[name] = amounts[step]
                if self.random() < 0.15:
                    item.setdefault("maxLimitRequestRatio", {})[name] = self.choice([2, "2500m", 4])
            limits.append(item)
        claims = self.some(0.7, min={"storage": "1Gi"}) | {
            "type": "PersistentVolumeClaim",
            "max": {"storage": self.choice(SIZES[1:])},
        }
        return manifest("LimitRange", "range", namespace, spec={"limits": limits + [claims] * self.randrange(2)})

    def quota(self, name: str, namespace: str) -> Json:
        hard = self.some(
            0.25,
            **{
                f"{side}{resource}": self.choice(amounts[3:])
                for side in ("", "requests.", "limits.")
                for resource, amounts in AMOUNTS.items()
            },
        )
        operator = self.choice(["In", "NotIn", "Exists"])
        by_class = {"scopeName": "PriorityClass", "operator": operator, "values": ["high"] * (operator != "Exists")}
        scope = self.one_of(
            {},
            {},
            {},
            {"scopes": [self.choice(["Terminating", "NotTerminating", "NotBestEffort"])]},
            {"scopeSelector": {"matchExpressions": [by_class]}},
            {"scopes": ["BestEffort"]},
        )
        if scope == {"scopes": ["BestEffort"]}:
            hard = {"pods": 0}
        elif not scope:
            counts = [
                "services.loadbalancers",
                "services.nodeports",
                "count/jobs.batch",
                "count/statefulsets.apps",
                "configmaps",
                "fast.storageclass.storage.k8s.io/persistentvolumeclaims",
            ]
            hard |= self.some(0.25, **{count: self.randrange(3) for count in counts})
            hard |= self.some(
                0.3,
                **{
                    f"{prefix}requests.storage": self.choice(SIZES)
                    for prefix in ("", "slow.storageclass.storage.k8s.io/")
                },
            )
        return manifest("ResourceQuota", name, namespace, spec={"hard": hard, **scope})

    def expression(self, atoms: list[str], depth: int = 0) -> str:
        form = self.choice(
            ["{}", "{}", "{}", "({}) || ({})", "({}) || ({})", "({}) && ({})", "({}) || !({})", "({}) ? ({}) : ({})"]
        )
        if form == "{}" or depth == 2:
            return self.choice(atoms)
        return form.format(*(self.expression(atoms, depth + 1) for _ in range(3)))

    def selector(self) -> Json:
        expression = self.one_of(
            {"operator": "In", "values": ["a"]},
            {"operator": "NotIn", "values": ["b"]},
            {"operator": "Exists"},
            {"operator": "DoesNotExist"},
        )
        return self.choice([{"matchLabels": {"tier": "web"}}, {"matchExpressions": [{"key": "team", **expression}]}])

    def rule(self, kinds: list[str]) -> Json:
        operations = self.choice([["CREATE", "UPDATE"], ["CREATE"], ["*"], ["*"], ["*"], ["UPDATE"]])
        groups = self.choice([["*"], ["*"], ["", "apps", "batch"], ["", "apps"]])
        rule = {"apiGroups": groups, "apiVersions": [self.choice(["*", "v1"])], "operations": operations}
        return (
            rule
            | {"resources": [RESOURCES[kind][1] for kind in kinds]}
            | self.some(0.1, scope=self.choice(["Cluster", "Namespaced"]))
        )

    def policy(self, name: str, namespace: str) -> Iterator[Json]:
        is_for_pods = self.random() < 0.6
        has_params = self.random() < 0.25
        atoms = (OF_PODS if is_for_pods else OF_ANY) + OF_PARAMS * 3 * has_params
        constraints = {"resourceRules": [self.rule(self.sample(SUBJECTS[:6] if is_for_pods else SUBJECTS, 4))]}
        constraints |= self.some(
            0.15,
            excludeResourceRules=[self.rule(["Job"])],
            objectSelector=self.selector(),
            namespaceSelector=self.selector(),
        )
        spec: Json = {
            "matchConstraints": constraints,
            "variables": [{"name": name, "expression": text} for name, text in VARIABLES.items()],
            "validations": [
                {"expression": self.expression(atoms)} | self.some(0.3, messageExpression="object.kind + ' is wrong'")
                for _ in range(self.choice([1, 1, 2]))
            ],
        }
        condition = self.choice([it for it in OF_ANY if "variables" not in it and "namespaceObject" not in it])
        spec |= self.some(0.25, failurePolicy="Ignore", matchConditions=[{"name": "only", "expression": condition}])
        resources = {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}}}
        binding: Json = {
            "policyName": name,
            "validationActions": self.choice([["Deny"]] * 5 + [["Deny", "Audit"], ["Warn"], ["Audit"]]),
            "matchResources": resources | self.some(0.15, objectSelector=self.selector()),
        }
        if has_params:
            spec["paramKind"] = {"apiVersion": "v1", "kind": "ConfigMap"}
            reference = self.one_of({"name": "loose"}, {"name": "tight"}, {"selector": {}}, {"name": "absent"})
            action = "Allow" if reference == {"name": "absent"} else "Deny"
            binding["paramRef"] = reference | {"namespace": "params", "parameterNotFoundAction": action}
        yield manifest("ValidatingAdmissionPolicy", name, spec=spec)
        yield manifest("ValidatingAdmissionPolicyBinding", name, spec=binding)

    def rules(self, namespace: str) -> Iterator[Json]:
        yield self.namespace(namespace)
        if self.random() < 0.4:
            yield self.limit_range(namespace)
        for index in range(self.choice([0, 0, 0, 1, 1, 2])):
            yield self.quota(f"quota{index}", namespace)
        for index in range(self.choice([0, 1, 1, 2])):
            yield from self.policy(f"{namespace}-{index}", namespace)


def url(document: Json) -> str:
    api_version, resource = RESOURCES[document["kind"]]
    namespace = document["metadata"].get("namespace")
    return f"{apiserver.prefix(api_version)}{f'/namespaces/{namespace}' if namespace else ''}/{resource}"


def refusal(server: apiserver.Server, document: Json, query: str = "?dryRun=All") -> str:
    answer = server.request(url(document) + query, document)
    return str(answer["message"]) if answer["kind"] == "Status" else ""


def with_offspring(document: Json) -> Iterator[Json]:
    """The object, and what its controller would send. No policy here reads what else a controller adds."""
    yield document
    name, namespace, spec = document["metadata"]["name"], document["metadata"]["namespace"], document.get("spec", {})
    if "jobTemplate" in spec:
        yield from with_offspring(manifest("Job", f"{name}-1", namespace, **spec["jobTemplate"]))
    for claim in spec.get("volumeClaimTemplates", []):
        metadata = {"name": f"data-{name}-0", "namespace": namespace, "labels": spec["selector"]["matchLabels"]}
        yield manifest("PersistentVolumeClaim", name, spec=claim["spec"]) | {"metadata": metadata}
    if "template" in spec:
        metadata = {"name": f"{name}-0", "namespace": namespace, **spec["template"]["metadata"]}
        yield manifest("Pod", name, spec=spec["template"]["spec"]) | {"metadata": metadata}


def install(server: apiserver.Server, rules: list[Json]) -> list[Json]:
    """Returns those that the server has taken, once they are all in force."""
    taken = [document for document in rules if not refusal(server, document, "")]
    for quota in (document for document in taken if document["kind"] == "ResourceQuota"):
        status = {"hard": quota["spec"]["hard"], "used": dict.fromkeys(quota["spec"]["hard"], 0)}
        server.patch(
            f"{url(quota)}/{quota['metadata']['name']}/status", {"status": status}, "application/merge-patch+json"
        )
    rule = {
        "apiGroups": [""],
        "apiVersions": ["v1"],
        "operations": ["CREATE"],
        "resources": ["configmaps"],
        "resourceNames": ["last"],
    }
    for kind, spec in [
        ("Policy", {"matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": "false"}]}),
        ("PolicyBinding", {"policyName": "last", "validationActions": ["Deny"]}),
    ]:
        refusal(server, manifest(f"ValidatingAdmission{kind}", "last", spec=spec), "")
    for _ in range(600):
        if refusal(server, manifest("ConfigMap", "last", "default")):
            return taken
        time.sleep(0.1)
    raise SystemExit("the policies never came into force")


def ask_server(arguments: argparse.Namespace, folder: Path) -> None:
    generator = Generator(arguments.seed)
    rules = [
        manifest("PriorityClass", "high", value=1000),
        manifest("Namespace", "params"),
        manifest("ConfigMap", "loose", "params", data={"teams": "a,b,", "most": "99"}),
        manifest("ConfigMap", "tight", "params", data={"teams": "a", "most": "99"}),
    ]
    subjects: list[Json] = []
    for namespace in (f"n{index}" for index in range(arguments.namespaces)):
        rules += generator.rules(namespace)
        subjects += [generator.subject(f"o{len(subjects) + index}", namespace) for index in range(arguments.objects)]
    with apiserver.start(arguments.server) as server:
        taken = install(server, rules)
        refusals = [
            next(filter(None, (refusal(server, it) for it in with_offspring(subject))), "") for subject in subjects
        ]
        minor = server.minor
    (folder / "cluster").mkdir(parents=True)
    for document in taken + subjects:
        name = "-".join([document["metadata"]["name"], document["kind"], document["metadata"].get("namespace", "")])
        (folder / "cluster" / f"{name}.yaml").write_text(json.dumps(document, indent=1))
    (folder / "verdicts.json").write_text(json.dumps({"minor": minor, "refusals": refusals}))


def ask_krender(binary: Path, folder: Path, minor: int) -> dict[int, str]:
    command = [str(binary), "check", "--format=json", "--flux=cluster", f"--kube-version=1.{minor}"]
    errors = {}
    for finding in json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False).stdout)[
        "findings"
    ]:
        named = re.search(r"`o(\d+)`", finding["message"]) or re.search(r"/o(\d+)-", finding["file"] or "")
        if named and finding["level"] == "error":
            errors[int(named[1])] = finding["message"]
    return errors


def family(message: str) -> str:
    marks = {
        "PodSecurity": "Pod Security",
        "ValidatingAdmissionPolicy": "Policies",
        "quota": "Quotas",
        " per ": "Limit ranges",
        "must be less than or equal to": "Limit ranges",
    }
    return next((name for mark, name in marks.items() if mark in message), "Validation")


def judge(arguments: argparse.Namespace, folder: Path) -> int:
    verdicts = json.loads((folder / "verdicts.json").read_text())
    ours = ask_krender(arguments.bin.resolve(strict=True), folder, verdicts["minor"])
    refused: Counter[str] = Counter()
    found: Counter[str] = Counter()
    alarms = 0
    for index, message in enumerate(verdicts["refusals"]):
        if message:
            refused[family(message)] += 1
            found[family(message)] += index in ours
            if index not in ours:
                print(f"missed: o{index}: {message}", file=sys.stderr)
        elif index in ours:
            alarms += 1
            print(f"false alarm: {ours[index]}", file=sys.stderr)
    print(f"{'':16}{'refused':>8}{'found':>8}")
    for name in sorted(refused):
        print(f"{name:16}{refused[name]:8}{found[name]:8}")
    share = found.total() / refused.total()
    print(
        f"Of {len(verdicts['refusals'])} objects, Kubernetes 1.{verdicts['minor']} refuses {refused.total()}. "
        f"`check` finds {share:.1%} of those, and refuses {alarms} others"
    )
    return int(alarms > 0 or share < 0.97)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--namespaces", type=int, default=150)
    parser.add_argument("--objects", type=int, default=12, help="in each namespace")
    parser.add_argument("--seed", type=int, default=1, help="of the random choices")
    parser.add_argument("--bin", type=Path, default=Path("target/release/krender"))
    parser.add_argument("--server", type=Path, default=shutil.which("kube-apiserver"))
    parser.add_argument("--keep", type=Path, help="keep the cases here, or judge those that are here again")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (arguments.keep or Path(temporary)).resolve()
        if not (folder / "verdicts.json").exists():
            ask_server(arguments, folder)
        return judge(arguments, folder)


if __name__ == "__main__":
    sys.exit(main())
