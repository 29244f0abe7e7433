"""Repositories with a change in them, and the pages of their diffs."""

from __future__ import annotations

import os
import shutil
import subprocess
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
OBJECTS_PER_APP = 25
CLUSTERS = 10

CLUSTER = '[[cluster]]\nname = "{name}"\nflux = "clusters/{name}"\n'

APP = """\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {{name: {app}, namespace: flux-system}}
spec:
  interval: 10m
  sourceRef: {{kind: GitRepository, name: flux-system}}
  path: ./apps/{app}
  prune: true
  targetNamespace: default
"""

WORKLOAD = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {name}
spec:
  selector:
    matchLabels: {{app: {name}}}
  template:
    metadata:
      labels: {{app: {name}}}
    spec:
      containers:
        - name: main
          image: registry.example.com/{name}:1.{release}.0
          args: [--port=8080, --queue={name}-v{release}]
          resources:
            requests: {{cpu: {release}00m, memory: 128Mi}}
---
"""


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def edit(path: Path, old: str, new: str) -> None:
    text = path.read_text(encoding="utf-8")
    assert old in text, f"{path} lacks {old}"
    write(path, text.replace(old, new))


def commit(repository: Path) -> None:
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"]
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    for step in (["init", "-q"], ["add", "."], [*settings, "commit", "-qm", "base"]):
        subprocess.run(["git", *step], cwd=repository, env=environment, check=True)


def page_of(krender: str, repository: Path) -> Path:
    command = [krender, "diff", "--base", "HEAD", "--offline", "--format", "html"]
    done = subprocess.run(command, cwd=repository, capture_output=True, check=False)
    assert done.returncode == 1, done.stderr.decode()
    page = repository.with_suffix(".html")
    page.write_bytes(done.stdout)
    return page


def chart_upgrade(repository: Path) -> Path:
    """Two clusters share an app. Its new chart drops a claim, and it gets more replicas and another host."""
    shutil.copytree(EXAMPLES / "flux", repository)
    shutil.copytree(repository / "clusters/prod", repository / "clusters/staging")
    write(repository / "krender.toml", CLUSTER.format(name="prod") + CLUSTER.format(name="staging"))
    commit(repository)
    edit(repository / "apps/shop/web.yaml", "1.0.0", "1.1.0")
    edit(repository / "apps/shop/web.yaml", "replicas: 2", "replicas: 3")
    edit(repository / "clusters/staging/settings.yaml", "example.com", "example.org")
    return repository


def fleet(repository: Path, objects: int) -> Path:
    """Ten clusters of Deployments. Each gets an image and an argument of its own, and all get the same request."""
    apps = [f"app{number:03}" for number in range(objects // OBJECTS_PER_APP)]

    def write_workloads(release: int) -> None:
        for app in apps:
            names = (f"{app}-worker{number:02}" for number in range(OBJECTS_PER_APP))
            workloads = "".join(WORKLOAD.format(name=name, release=release) for name in names)
            write(repository / "apps" / app / "workloads.yaml", workloads)

    clusters = [f"region{number}" for number in range(CLUSTERS)]
    write(repository / "krender.toml", "".join(CLUSTER.format(name=name) for name in clusters))
    for number, app in enumerate(apps):
        write(repository / "clusters" / clusters[number * CLUSTERS // len(apps)] / f"{app}.yaml", APP.format(app=app))
    write_workloads(1)
    commit(repository)
    write_workloads(2)
    return repository
