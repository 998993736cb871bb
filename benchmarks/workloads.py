"""Inputs that grow in one direction each. A writer takes a folder and a size, and returns arguments."""

import json
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fleet import write_fleet

_SCALE = json.dumps([{"op": "add", "path": "/spec/replicas", "value": 3}])


def fleet(root: Path, apps: int) -> list[str]:
    write_fleet(root, apps)
    return ["build", str(root)]


def patches(root: Path, count: int, **fields: Any) -> list[str]:
    """One patch for each workload, found in turn by its own name, a pattern and a label."""

    def patch(n: int) -> dict[str, Any]:
        body = {
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": _name(n)},
            "spec": {"replicas": 2},
        }
        return [
            {"patch": json.dumps(body)},
            {"patch": _SCALE, "target": {"kind": "Deployment", "name": f"{_name(n)}.*"}},
            {"patch": json.dumps(body), "target": {"labelSelector": f"app={_name(n)}"}},
        ][n % 3]

    return _layer(root, range(count), patches=[patch(n) for n in range(count)], **fields)


def patches_with_origins(root: Path, count: int) -> list[str]:
    return patches(root, count, buildMetadata=["originAnnotations"])


def patterns(root: Path, count: int) -> list[str]:
    """Targets whose pattern starts with no fixed text, so that the order of the names is of no help."""
    entries = [{"patch": _SCALE, "target": {"name": f".*{n:05d}"}} for n in range(count)]
    return _layer(root, range(count), patches=entries)


def components(root: Path, count: int) -> list[str]:
    """Each adds a workload, patches it by its label and sets its image, so that functions take turns."""
    for n in range(count):
        patch = {"patch": _SCALE, "target": {"labelSelector": f"app={_name(n)}"}}
        image = {"name": f"registry.example/{_name(n)}", "newTag": "v2"}
        _layer(root / _name(n), [n], kind="Component", patches=[patch], images=[image])
    _write(root / "kustomization.yaml", {"components": [_name(n) for n in range(count)]})
    return ["build", str(root)]


def images(root: Path, count: int) -> list[str]:
    entries = [{"name": f"registry.example/{_name(n)}", "newTag": "v2"} for n in range(count)]
    return _layer(root, range(count), images=entries)


def replacements(root: Path, count: int) -> list[str]:
    def replacement(n: int) -> dict[str, Any]:
        select = {"kind": "Deployment", "name": _name((n + 1) % count)}
        target = {"select": select, "fieldPaths": ["spec.template.spec.containers.[name=main].name"]}
        return {"source": {"kind": "Deployment", "name": _name(n)}, "targets": [target]}

    return _layer(root, range(count), replacements=[replacement(n) for n in range(count)])


def overlays(root: Path, count: int) -> list[str]:
    """One base under many overlays in one namespace, so that only prefixes tell its copies apart."""
    _layer(root / "base", range(5), configMapGenerator=[{"name": "settings", "literals": ["a=b"]}])
    for n in range(count):
        _write(root / f"tenant{n}/kustomization.yaml", {"resources": ["../base"], "namePrefix": f"t{n}-"})
    _write(
        root / "kustomization.yaml",
        {"resources": [f"tenant{n}" for n in range(count)], "namespace": "shared"},
    )
    return ["build", str(root)]


def chain(root: Path, depth: int) -> list[str]:
    """The same 200 workloads under a chain of overlays, each of which changes all of them."""
    _layer(root / "0", range(200))
    for n in range(1, depth + 1):
        fields = {"namespace": f"ns{n}", "commonAnnotations": {"layer": str(n)}}
        _write(root / f"{n}/kustomization.yaml", {"resources": [f"../{n - 1}"], **fields})
    return ["build", str(root / str(depth))]


def flux(root: Path, count: int) -> list[str]:
    def kustomization(name: str, **spec: Any) -> dict[str, Any]:
        source = {"kind": "GitRepository", "name": "flux-system"}
        return {
            "apiVersion": "kustomize.toolkit.fluxcd.io/v1",
            "kind": "Kustomization",
            "metadata": {"name": name, "namespace": "flux-system"},
            "spec": {"interval": "10m", "prune": True, "sourceRef": source, **spec},
        }

    for n in range(count):
        _layer(root / "apps" / _name(n), [n])
    spec = {"targetNamespace": "apps", "postBuild": {"substitute": {"ZONE": "eu"}}}
    _write(
        root / "cluster/apps.yaml",
        *(kustomization(_name(n), path=f"apps/{_name(n)}", **spec) for n in range(count)),
    )
    _write(root / "sync.yaml", kustomization("flux-system", path="cluster"))
    return ["flux", "build", str(root / "sync.yaml"), "--source", str(root), "--recursive"]


# What grows, its writer, and the smaller of the two sizes.
DIRECTIONS: dict[str, tuple[Callable[[Path, int], list[str]], int]] = {
    "patches in one layer": (patches, 500),
    "patches, with `originAnnotations`": (patches_with_origins, 500),
    "patches whose target starts with `.*`": (patterns, 500),
    "image entries": (images, 500),
    "replacements": (replacements, 500),
    "components": (components, 200),
    "overlays of one base": (overlays, 200),
    "overlays in a chain": (chain, 20),
    "Flux Kustomizations": (flux, 200),
}


def write_resource_list(path: Path, manifests: str) -> Path:
    """Write the manifests as the input of a function, with a comment above each item, and return the path."""
    documents = manifests.split("\n---\n")
    items = "".join(f"# item {n}\n-{textwrap.indent(text, '  ')[1:]}\n" for n, text in enumerate(documents))
    path.write_text(f"apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n{items}")
    return path


def _name(n: int) -> str:
    return f"app{n:05d}"


def _layer(root: Path, numbers: Any, **fields: Any) -> list[str]:
    def workload(name: str) -> dict[str, Any]:
        container = {"name": "main", "image": f"registry.example/{name}:v1"}
        pod = {"containers": [container | {"envFrom": [{"configMapRef": {"name": "settings"}}]}]}
        metadata = {"name": name, "labels": {"app": name}}
        return {
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": metadata,
            "spec": {"template": {"spec": pod}},
        }

    _write(root / "workloads.yaml", *(workload(_name(n)) for n in numbers))
    _write(root / "kustomization.yaml", {"resources": ["workloads.yaml"], **fields})
    return ["build", str(root)]


def _write(path: Path, *documents: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n---\n".join(json.dumps(document, indent=1) for document in documents) + "\n")
