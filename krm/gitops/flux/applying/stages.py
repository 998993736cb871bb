"""The stages in which Flux's server-side apply works, in kustomize-controller and in the Flux Operator."""

from collections.abc import Sequence

from krm.gitops.core.applier import Stage
from krm.model.resources.resource import Resource

_DEFINITIONS = (
    ("apiextensions.k8s.io", "CustomResourceDefinition"),
    ("", "Namespace"),
    ("rbac.authorization.k8s.io", "ClusterRole"),
)


def server_side_stages(
    resources: Sequence[Resource], awaited: Sequence[Resource], name: str = ""
) -> list[Stage]:
    """Return the stages for definitions, for classes and for all else. `awaited` counts in the last."""
    groups: tuple[list[Resource], ...] = [], [], []
    for each in resources:
        is_definition = (each.group, each.kind) in _DEFINITIONS
        groups[0 if is_definition else 1 if each.kind.endswith("Class") else 2].append(each)
    return [Stage(name, each, awaited if each is groups[-1] else (), is_atomic=True) for each in groups]
