"""Small Flux repositories, and the real flux CLI to compare with."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from krm.gitops.core.options import RepositoryOptions
from krm.gitops.flux.rendering import render
from krm.kyaml.nodes import to_json_data
from krm.orchestrator.options import BuildOptions
from tests.support.peers import require


def manifest(api_version, kind, name, namespace=None, metadata=None, **fields):
    identity = {"name": name, **({"namespace": namespace} if namespace else {}), **(metadata or {})}
    body = {"apiVersion": api_version, "kind": kind, "metadata": identity, **fields}
    return f"---\n{json.dumps(body, indent=1, ensure_ascii=False)}\n"


def flux_object(name="app", namespace="flux-system", metadata=None, **spec):
    source = {"kind": "GitRepository", "name": "flux-system"}
    spec = {"interval": "10m", "prune": True, "path": f"./{name}", "sourceRef": source, **spec}
    return manifest("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, namespace, metadata, spec=spec)


def config_map(name, namespace=None, **data):
    return manifest("v1", "ConfigMap", name, namespace, data=data)


def secret(name, namespace=None, **data):
    return manifest("v1", "Secret", name, namespace, stringData=data)


def variables_from(name, kind="ConfigMap", **more):
    return {"substituteFrom": [{"kind": kind, "name": name, **more}]}


class Rendered:
    """The outcome of rendering `path` in this process."""

    def __init__(self, root, path="ks.yaml", observer=None, **options):
        flags = {name: options.pop(name) for name in BuildOptions.__annotations__.keys() & options.keys()}
        options = RepositoryOptions(source=str(root), build=BuildOptions(**flags), **options)
        self.cluster = render(str(root / path), options, observer)
        self.resources = [each for rendering in self.cluster.units for each in rendering.resources or ()]
        self.names = [each.name for each in self.resources]
        self.reported = [result for result in self.cluster.results if result.severity != "info"]
        # Most objects of these tests have no namespace, to keep them short.
        self.reported = [result for result in self.reported if result.code != "flux-namespace-missing"]
        self.stand_ins = [each.message for each in self.reported if each.code == "stand-in-printed"]
        self.reported = [result for result in self.reported if result.code != "stand-in-printed"]
        self.codes = [result.code for result in self.reported]
        self.errors = [result.code for result in self.reported if result.severity == "error"]
        self.text = "\n".join(map(str, self.cluster.results))

    def resource(self, name):
        return next(each for each in self.resources if each.name == name)

    def data(self, name):
        return to_json_data(self.resource(name).body["data"])


def flux_build(root, file, name, path, *flags):
    """Run the flux CLI on a copy, since it writes into the folder that it builds."""
    program = require("flux")
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(root, Path(folder, "copy"), symlinks=True, copy_function=shutil.copyfile)
        for directory in (copy, *filter(Path.is_dir, copy.rglob("*"))):
            directory.chmod(0o755)
        command = [program, "build", "kustomization", name, "--dry-run", "--kustomization-file", str(file)]
        return subprocess.run(
            [*command, "--path", path, *flags], cwd=copy, capture_output=True, encoding="utf-8"
        )
