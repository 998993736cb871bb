"""Helpers for the tests of `krm diff`."""

import json

from tests.review.repositories import flux_kustomization, manifest

SYNC = manifest(
    "GitRepository",
    "flux-system",
    "source.toolkit.fluxcd.io/v1",
    "flux-system",
    spec={"interval": "1m", "url": "https://git.example/fleet", "ref": {"branch": "main"}},
)


def cluster(name, **apps):
    """Return the files of a bootstrapped cluster with a Flux Kustomization for each folder in apps/."""
    sync = f"{SYNC}---\n{flux_kustomization('flux-system', f'./clusters/{name}')}"
    files = {f"clusters/{name}/flux-system/gotk-sync.yaml": sync}
    for app, spec in apps.items():
        files[f"clusters/{name}/{app}.yaml"] = flux_kustomization(app, f"./apps/{app}", **spec)
    return files


def config_map(name, namespace="shop", **data):
    return manifest("ConfigMap", name, namespace=namespace, data=data)


def claim(name, **annotations):
    body = json.loads(manifest("PersistentVolumeClaim", name, namespace="shop"))
    body["metadata"] |= {"annotations": annotations} if annotations else {}
    return json.dumps(body)


def headings(done):
    """Return the titles and alerts of the changes, then the totals."""
    lines = done.stdout.splitlines()
    return [line for line in lines if line[:2] in ("- ", "= ", "~ ", "> ", "+ ", "! ")] + lines[-1:]


def section(done, heading):
    """Return the entries under a heading of the summary."""
    block = done.stdout.partition(f"{heading}\n")[2].partition("\n\n")[0]
    return [line[4:] for line in block.splitlines()]
