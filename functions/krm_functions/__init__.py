"""The registry: the only way in which `krm` knows its functions. Each is imported when first used.

To add a function, copy a folder and add its name here.
"""

from functools import cache
from importlib import import_module

from krm.sdk import Function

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
)


@cache
def load(name: str) -> Function:
    function: Function = import_module(f"{__name__}.{name.replace('-', '_')}").run
    return function


def for_kind(kind: str) -> Function | None:
    """The function that takes configs of this kind."""
    return next((load(name) for name in NAMES if kind in load(name).kinds), None)
