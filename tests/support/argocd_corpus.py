"""The real Argo CD repositories of ../shared, made local, for the tests and the benchmark.

Each is copied and committed, and its own URL becomes a `file://` one. Whatever needs another repository, a
remote base or a chart is left out, so that neither side is given an address beyond this machine.
"""

import copy
import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from krm.gitops.argocd.rendering import render
from krm.gitops.core.options import RepositoryOptions
from krm.kyaml.nodes import to_json_data
from krm.orchestrator.options import BuildOptions
from tests.support.argocd import IN_CLUSTER, NAMESPACE

NAMES = ("infra-deployments", "gitops-bridge")
_OWN_URL = re.compile(rb"https://[\w.]+/redhat-appstudio/infra-deployments\.git")
_INFRA_ROLES = ["member-cluster", "internal-member-cluster", "host-cluster", "eaas-cluster", "backup"]


class LocalCopy(NamedTuple):
    root: Path
    clusters: list  # Secrets, also written to `clusters_file`
    clusters_file: Path
    starts: list[Path]

    def units(self):
        """Return every unit that the starts lead to."""
        build = BuildOptions(compat=True, remote_bases=False)
        options = RepositoryOptions(build=build, recursive=True, argocd_clusters=str(self.clusters_file))
        return [unit for start in self.starts for unit in render(str(start), options)[0]]


def local_copy(original, folder, server):
    """Copy a repository into `folder`. The made-up clusters lie below the loopback URL `server`."""
    root = folder.resolve() / original.name
    shutil.copytree(original, root, copy_function=shutil.copyfile)
    for path in root.rglob("*.yaml"):
        path.write_bytes(_OWN_URL.sub(f"file://{root}".encode(), path.read_bytes()))
    identity = ["-c", "user.name=tests", "-c", "user.email=tests@example.invalid"]
    for arguments in (["init", "--initial-branch=main"], ["add", "--all"], ["commit", "--message=copy"]):
        subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True)
    if original.name == "gitops-bridge":
        clusters, starts = _bridge_clusters(root, server), [root / "bootstrap", root / "hack"]
    else:
        clusters, starts = _infra_clusters(root, server), sorted(root.glob("argo-cd-apps/overlays/*"))
    clusters_file = folder / f"{original.name}-clusters.json"
    clusters_file.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": clusters}))
    return LocalCopy(root, clusters, clusters_file, starts)


def offline_applications(units):
    """Return the distinct Applications that build here, renamed and aimed at the tests' API server."""
    distinct = {}
    for unit in units:
        if unit.declaration.kind == "Application" and unit.is_complete:
            distinct.setdefault(repr((unit.declaration.name, unit.declaration.body["spec"])), unit)
    return [retargeted(unit.declaration, index) for index, unit in enumerate(distinct.values())]


def retargeted(declaration, number):
    body = copy.deepcopy(to_json_data(declaration.body))
    body["metadata"] = {"name": f"app-{number}", "namespace": NAMESPACE}
    body["spec"]["project"] = "default"
    body["spec"]["destination"].pop("name", None)
    body["spec"]["destination"]["server"] = IN_CLUSTER
    return body


def _secret(name, server, labels, annotations):
    labels = {"argocd.argoproj.io/secret-type": "cluster", **labels}
    metadata = {"name": name, "namespace": NAMESPACE, "labels": labels, "annotations": annotations}
    data = {"name": name, "server": f"{server}/{name}"}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data}


def _infra_clusters(root, server):
    """Return a cluster for each name in the repository's lists, with every role."""
    text = "".join(path.read_text() for path in root.glob("argo-cd-apps/**/*.yaml"))
    names = sorted(set(re.findall(r"nameNormalized: ([a-z][-a-z0-9]+)$", text, re.MULTILINE)))
    labels = {f"appstudio.redhat.com/{role}": "true" for role in _INFRA_ROLES}
    return [_secret(name, server, labels, {"made-up": "true"}) for name in names]


def _bridge_clusters(root, server):
    """Return a cluster for each environment, with every add-on switched on."""
    text = "".join(path.read_text() for path in root.glob("bootstrap/**/*.yaml"))
    labels = dict.fromkeys(re.findall(r"key: (enable_\w+)", text), "true")
    annotations = dict.fromkeys(re.findall(r"metadata\.annotations\.(\w+)", text), "made-up") | {
        "addons_repo_url": f"file://{root}",
        "addons_repo_revision": "main",
        "addons_repo_basepath": "",
        "addons_repo_path": "bootstrap/control-plane/clusters",
    }
    return [
        _secret(name, server, labels | {"environment": name}, annotations)
        for name in ("dev", "staging", "prod")
    ]
