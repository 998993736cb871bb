"""Warnings of the build that are only notes in the usual layouts of a Flux repository."""

from krm.base.codes import code_named
from krm.gitops.flux.kustomization.switches import is_marked
from krm.model.cluster.keys import FLUX_SYSTEM
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.sdk import Resource


def without_false_alarm(result: Result, kustomization: Resource) -> Result:
    return adjust_severity(result, "expected") if _is_false_alarm(result, kustomization) else result


def _is_false_alarm(result: Result, kustomization: Resource) -> bool:
    if code_named(result.code).unmatched:
        return _is_from_parent(result, kustomization) or _awaits_bootstrap(result, kustomization)
    return code_named(result.code).note_unless_pruned and _is_never_pruned(result.resource)


def _is_from_parent(result: Result, kustomization: Resource) -> bool:
    """Return whether the result is about patches that the parent hands to all its children.

    Such patches have no line in the child's file, so their place is that of `spec` or `spec.patches`.
    """
    position = result.at.position() if result.at else None
    spec = kustomization.at.child("spec")
    return position is not None and position in (spec.position(), spec.child("patches").position())


def _awaits_bootstrap(result: Result, kustomization: Resource) -> bool:
    """Return whether the result is about a patch to manifests that `flux bootstrap` has yet to write."""
    file = result.at.source.name if result.at and result.at.source else ""
    return kustomization.at.source is None and f"/{file}".endswith(f"/{FLUX_SYSTEM}/kustomization.yaml")


def _is_never_pruned(namespace: Resource | None) -> bool:
    return namespace is not None and is_marked(namespace, "prune", "disabled")
