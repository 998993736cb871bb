"""The registry: the only way in which `krm` knows its functions. Each is imported when first used.

To add a function, copy a folder and add its name here.
"""

from functools import cache
from importlib import import_module
from typing import Any

from krm.sdk import Function, ResourceList
from krm.sdk.declaration.config import Config

NAMES = (
    "namespace",
    "image",
    "secret-generator",
    "configmap-generator",
    "labels",
    "annotations",
    "name-affix",
    "replicas",
    "patch",
    "replacements",
    "vars",
    "name-hash",
    "name-reference",
    "sort",
    "value-add",
    "iam-policy-generator",
    "flux-substitute",
    "helm-chart",
    "flux-validate",
    "flux-harden-crd",
    "validate",
    "check-references",
    "check-ownership",
    "check-admission",
    "set-namespace",
    "set-image",
    "set-labels",
    "set-annotations",
    "apply-replacements",
    "apply-setters",
    "ensure-name-substring",
    "starlark",
    "kubeconform",
    "search-replace",
    "list-setters",
    "remove-local-config-resources",
)
# Given a config of its counterpart in kpt's catalog, a function leaves the work to that.
_KPT_COUNTERPARTS = {
    "namespace": "set-namespace",
    "image": "set-image",
    "labels": "set-labels",
    "annotations": "set-annotations",
    "replacements": "apply-replacements",
}


@cache
def load(name: str) -> Function:
    function: Function = import_module(f"{__name__}.{name.replace('-', '_')}").run
    return function


def for_kind(kind: str) -> Function | None:
    """Return the function that takes configs of this kind."""
    return next((load(name) for name in NAMES if kind in load(name).kinds), None)


def all_kinds() -> list[str]:
    """Return the kinds of config that the functions take. This imports every function."""
    return [kind for name in NAMES for kind in load(name).kinds]


def for_name_and_kind(name: str, kind: str) -> Function:
    """Return the function to run when the one of this name is given a config of this kind."""
    if name in _KPT_COUNTERPARTS and kind not in ("", "ConfigMap", *load(name).kinds):
        counterpart = load(_KPT_COUNTERPARTS[name])
        if kind in counterpart.kinds:
            return counterpart
    return load(name)


def run_step(name: str, items: ResourceList, outer: Config | None = None, /, **fields: Any) -> None:
    """Run a function with a config of these fields. Images follow a literal `name`.

    A function that runs another passes its own config as `outer`, so that results point there.
    """
    function = load(name)
    if outer:
        fields |= {"at": outer.at, "metadata": outer.metadata}
    function(items, function.config(**fields))
