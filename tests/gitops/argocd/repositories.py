"""Small Argo CD repositories, and their rendering in this process."""

import json
import subprocess

from krm.base.source import Source
from krm.gitops.core.options import RepositoryOptions
from krm.gitops.core.references.objects import Catalog
from krm.gitops.core.repository import Repository
from krm.gitops.core.units import Context
from krm.gitops.core.walk import Walk
from krm.kyaml.write.writer import format_faithful
from krm.model.resources.manifests import read_resources
from krm.orchestrator.options import BuildOptions
from tests.support.argocd import IN_CLUSTER, NAMESPACE

URL = "https://git.invalid/team/deploy.git"
SECRET_TYPE = "argocd.argoproj.io/secret-type"


def git(folder, *arguments):
    command = ["git", "-c", "user.name=tests", "-c", "user.email=tests@example.invalid", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder, files=None):
    """Write {path: text, bytes or data} into a repository with the remote URL, commit, return the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / ".git").exists():
        git(folder, "init", "--quiet", "--initial-branch=main")
        git(folder, "remote", "add", "origin", URL)
    write(folder, files or {})
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--message=change")
    return folder


def write(folder, files):
    """Data is written as YAML, a tuple as several documents, and None removes the file."""
    for name, content in files.items():
        path = folder / name
        if content is None:
            path.unlink()
            continue
        if not isinstance(content, (str, bytes)):
            content = as_yaml(*content) if isinstance(content, tuple) else as_yaml(content)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def as_yaml(*documents):
    return format_faithful(json.loads(json.dumps(documents)))


def manifest(kind, name, api_version="v1", metadata=(), **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **dict(metadata)}, **fields}


def deployment(name, *images):
    containers = [
        {"name": f"c{index}", "image": image} for index, image in enumerate(images or [f"{name}:1"])
    ]
    pod = {"metadata": {"labels": {"app": name}}, "spec": {"containers": containers}}
    spec = {"selector": {"matchLabels": {"app": name}}, "template": pod}
    return manifest("Deployment", name, "apps/v1", spec=spec)


def application_spec(path=None, *, url=URL, namespace="shop", spec=(), **source):
    source = {"repoURL": url, **({"path": path} if path else {}), **source}
    sources = {} if "sources" in spec else {"source": source}
    destination = {"server": IN_CLUSTER, "namespace": namespace}
    return {"project": "default", "destination": destination, **sources, **dict(spec)}


def application(name, path=None, *, metadata=(), **fields):
    metadata = {"namespace": NAMESPACE, **dict(metadata)}
    return manifest(
        "Application", name, "argoproj.io/v1alpha1", metadata, spec=application_spec(path, **fields)
    )


def application_set(generators, name="{{name}}", path="apps/{{name}}", *, metadata=(), source=(), **spec):
    template = {"metadata": {"name": name, **dict(metadata)}, "spec": application_spec(path, **dict(source))}
    spec = {"generators": generators, "template": template, **spec}
    return manifest("ApplicationSet", "set", "argoproj.io/v1alpha1", {"namespace": NAMESPACE}, spec=spec)


def listed(*elements):
    return {"list": {"elements": list(elements)}}


def cluster_secret(name, server, labels=(), annotations=(), **data):
    metadata = {"namespace": NAMESPACE, "labels": {SECRET_TYPE: "cluster", **dict(labels)}}
    if annotations:
        metadata["annotations"] = annotations
    secret_name = "cluster-" + "".join(filter(str.isalnum, name.lower()))
    return manifest(
        "Secret", secret_name, metadata=metadata, stringData={"name": name, "server": server, **data}
    )


def settings(entries):
    return manifest("ConfigMap", "argocd-cm", metadata={"namespace": NAMESPACE}, data=entries)


def render_all(root, *documents, recursive=True, options=(), **build):
    """Return the cluster that these objects give. Those that declare no unit are there to be looked up."""
    objects = read_resources(Source("app.yaml", as_yaml(*documents).encode()))
    roots = [each for each in objects if each.kind.startswith("Application")]
    options = RepositoryOptions(build=BuildOptions(remote_bases=False).replace(**build), **dict(options))
    with Repository(str(root.resolve()), options) as repository:
        walk = Walk(
            Context(repository), roots, lambda child: recursive, lambda kind: iter([Catalog(objects)])
        )
        return walk.run()


def render(root, *documents, **options):
    """Return the unit of the first object."""
    return render_all(root, *documents, recursive=False, **options).units[0]


def codes(results):
    return [result.code for result in results if result.severity != "info"]


def names(unit):
    return [resource.name for resource in unit.resources]
