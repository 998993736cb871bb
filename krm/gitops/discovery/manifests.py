"""Tell from a file alone whether it is meant for a cluster."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress

from krm.base.errors import InputError
from krm.base.lazy_patterns import lazy_pattern
from krm.gitops.discovery.declarations import recognizers
from krm.model.resources.annotation_names import FUNCTION
from krm.model.resources.manifests import read_resources
from krm.model.resources.resource import Resource
from krm.orchestrator.load.files import read_file
from krm.orchestrator.load.paths import ancestors, is_inside

CHART_FILE = "Chart.yaml"
CHART_PARTS = CHART_FILE, "Chart.lock", ".helmignore", "values.yaml", "templates", "crds", "charts", "files"
EXTENSIONS = (".yaml", ".yml", ".json")
_API_VERSION = lazy_pattern(r"v\d+((alpha|beta)\d+)?")
# Files of other tools that are shaped like objects, but are not meant for a cluster.
_TOOL_GROUPS = (
    *("backstage.io", "builtin", "chainsaw.kyverno.io", "cli.kyverno.io", "config.kubernetes.io"),
    *("eksctl.io", "k3d.io", "kind.x-k8s.io", "kpt.dev", "krm", "kustomize.config.k8s.io", "kuttl.dev"),
    *("apiserver.config.k8s.io", "audit.k8s.io", "kubeadm.k8s.io", "kubelet.config.k8s.io", "skaffold"),
    *("install.istio.io", "k0sctl.k0sproject.io", "kapp.k14s.io", "kbld.k14s.io"),
)
_TALOS = "v1alpha1"  # the whole apiVersion of its machine configs
_SET_ASIDE = lazy_pattern(
    r"(^|/)[._]?(archived?|attic|deprecated|disabled|examples?|fixtures?|samples?|templates?|tests?|testdata)/"
    r"|(^|/)patches/|^docs?/"
)
# Fewer names than above, since `test` or `templates` may well hold an environment.
_EXHIBIT = lazy_pattern(
    r"(^|/)[._]?(archives?|attic|examples?|fixtures?|samples?|testdata)/"
    r"|(?i:(^|[/._-])(archived|deprecated|disabled|obsolete|retired|unused)/)"
    r"|(?i:(^|/)[._]?(archived|disabled?|retired|unused)[_-](app(lication)?s|services)/)"
    r"|(?i:(^|/)([._]?(old|graveyard|ignored?)|[._]legacy)/)"
    r"|^docs?/|(^|(?<!apps)(?<!teams)(?<!tenants)(?<!projects)(?<!namespaces)/)tests/"
    r"|[.](old|orig|bak|disabled|\w+-test)/|(^|/)([._]|templates/[^/]*-)templates?/|^(hack|[.]taskfiles)/|(^|/)(vendor/[^/]+[.][^/]+|node_modules)/"
)
_SWITCHED_OFF = lazy_pattern(
    r"(?i)(^|[/._-])(archive[ds]?|attic|disabled?|graveyard|retired|unused)([_-]\w+)?/"
    r"|(^|/)[._](deprecated|legacy|obsolete|old)/"
)
# Whatever an environment is called, it runs until it is deleted.
_ENVIRONMENT = lazy_pattern(
    r"(?i)(^|/)(clusters?|envs?|environments|overlays|stages)/(?![._]?(archive|attic|example|sample|template))[^/]+/"
)
_TYPE_FIELDS = [
    lazy_pattern(rf"""(?m)(^|[{{,]\s*|^\s*(?="))["']?{key}["']?\s*:""") for key in ("apiVersion", "kind")
]
# What another tool turns into manifests: Jsonnet, Fleet, helmfile, a chart's archive, and Helm's values.
_GENERATING_NAME = lazy_pattern(
    r"\.(jsonnet|libsonnet|tgz)$|^fleet\.yaml$|^helmfile.*\.(ya?ml|gotmpl)$|\bvalues\b.*\.ya?ml$"
)


def is_for_a_cluster(resource: Resource) -> bool:
    return (
        bool(_API_VERSION.fullmatch(resource.version))
        and resource.group not in _TOOL_GROUPS
        and resource.api_version != _TALOS
        and not resource.is_local_config
        and FUNCTION not in resource.annotations
    )


def is_set_aside(relative_path: str) -> bool:
    """Return whether a path lies in a folder whose name says that it is not for deploying."""
    return bool(_SET_ASIDE.search(relative_path))


def is_exhibit(relative_path: str) -> bool:
    """Return whether a path lies among a repository's manuals, examples, archives or test data."""
    return bool(_EXHIBIT.search(_ENVIRONMENT.sub(r"\1\2/", relative_path)))


def is_switched_off(relative_path: str) -> bool:
    """Return whether a path lies in an archive. Unlike an example, a unit there is hardly applied by hand."""
    return is_exhibit(relative_path) and bool(_SWITCHED_OFF.search(relative_path))


def resources_in(path: str) -> Sequence[Resource]:
    """Return the objects in a file, or none if the file is no well-formed manifest."""
    with suppress(InputError):
        return read_resources(read_file(path))
    return ()


def text_in(path: str) -> str:
    """Return the text of a file, or nothing if the file cannot be read."""
    with suppress(InputError):
        return read_file(path).text
    return ""


def types_in(path: str, text: str) -> set[tuple[str, str]]:
    """Return the groups and kinds of a file's objects. The usual layout is read without a parser."""
    types = set()
    for document in re.split(r"\n---.*", f"\n{text}"):
        version, kind = (
            re.search(rf"\n{key}: +([\w./-]+)\s*(\n|$)", document) for key in ("apiVersion", "kind")
        )
        if version and kind and not kind[1].endswith("List") and "\nitems:" not in document:
            types.add((version[1].rpartition("/")[0], kind[1]))
        elif re.search(r"\n\s*[^\s#]", document):
            return {(each.group, each.kind) for each in resources_in(path)}
    return types


def is_manifest(path: str) -> bool:
    """Return whether a file holds objects for a cluster, or would if it were well-formed."""
    if not path.lower().endswith(EXTENSIONS):
        return False
    text = text_in(path)
    if not all(field.search(text) for field in _TYPE_FIELDS):
        return False
    if resources := resources_in(path):
        return any(map(is_for_a_cluster, resources))
    name = os.path.basename(path)
    is_for_a_tool = name.startswith(".") or name.endswith(".schema.json") or _GENERATING_NAME.search(name)
    return not is_for_a_tool and not any(
        re.search(rf"apiVersion\W+{re.escape(group)}\b", text) for group in (*_TOOL_GROUPS, _TALOS)
    )


def chart_around(path: str, root: str) -> str | None:
    """Return the folder of the outermost chart that holds a file."""
    folders = (each for each in ancestors(os.path.dirname(path)) if is_inside(each, root))
    charts = [each for each in folders if os.path.isfile(f"{each}/{CHART_FILE}")]
    return charts[-1] if charts else None


def is_chart_content(path: str, root: str) -> bool:
    """Return whether a file is among those that decide what a chart renders."""
    if not (chart := chart_around(path, root)):
        return False
    top = path[len(chart) + 1 :].partition("/")[0]
    return top in CHART_PARTS


def is_deployable(path: str, root: str) -> bool:
    """Return whether a file is a manifest, or something from which a tool makes manifests."""
    name = os.path.basename(path)
    return os.path.isfile(path) and (
        any(name in each.file_names for each in recognizers())
        or bool(_GENERATING_NAME.search(name))
        or is_chart_content(path, root)
        or is_manifest(path)
    )
