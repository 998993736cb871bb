"""Compare a unit with what the real Argo CD says."""

import copy
import difflib
import json
import os

from tests.gitops.argocd.repositories import render
from tests.support.argocd import Refusal

# KRM_ARGOCD_SEEDS=500 makes a longer run.
SEEDS = range(int(os.environ.get("KRM_ARGOCD_SEEDS", "40")))


def assert_same_objects(argocd, root, application, *others, cluster_kinds=(), **options):
    """Assert that both render the same, or both refuse. Returns our unit.

    `cluster_kinds` has the group and kind of each cluster-scoped CRD that a real cluster would have.
    """
    unit = render(root, application, *others, compat=True, **options)
    try:
        theirs = argocd.render(application)
    except Refusal as refusal:
        assert unit.has_failed, f"Argo CD refuses: {refusal}"
        return unit
    assert unit.is_complete, [str(result) for result in unit.results]
    namespace = application["spec"]["destination"].get("namespace")
    ours = comparable_objects(each.body for each in unit.resources)
    _assert_equal(ours, applied(argocd, theirs, namespace, cluster_kinds))
    return unit


def applied(argocd, manifests, namespace, cluster_kinds=()):
    """Return the repo server's objects as the controller applies them, with scopes from the API server."""
    if not hasattr(argocd, "cluster_kinds"):
        argocd.cluster_kinds = {
            (g, kind) for (g, _, kind), is_so in argocd.api_server.builtin_kinds().items() if is_so
        }
    by_identity = {}
    for index, body in enumerate(manifests):
        metadata, kind = body["metadata"], (body.get("apiVersion", "").rpartition("/")[0], body["kind"])
        if kind in argocd.cluster_kinds or kind in cluster_kinds:
            metadata.pop("namespace", None)
        elif namespace and not metadata.get("namespace"):
            metadata["namespace"] = namespace
        identity = (kind, metadata.get("namespace"), metadata.get("name") or index)
        by_identity.pop(identity, None)
        by_identity[identity] = body
    return comparable_objects(by_identity.values())


def comparable_objects(bodies):
    """Return the objects with only the keys of Secrets, whose values Argo CD's API does not give."""
    bodies = copy.deepcopy(list(bodies))
    for body in bodies:
        if (body.get("apiVersion"), body["kind"]) == ("v1", "Secret"):
            body["data"] = sorted({**(body.pop("data", None) or {}), **(body.pop("stringData", None) or {})})
    return bodies


def assert_same_applications(argocd, root, application_set, *others, **options):
    """Assert that both generate the same, in any order, or both refuse. Returns our unit."""
    unit = render(root, application_set, *others, compat=True, **options)
    try:
        theirs = argocd.generate(application_set)
    except Refusal as refusal:
        assert unit.has_failed, f"Argo CD refuses: {refusal}"
        return unit
    if len({each["metadata"]["name"] for each in theirs}) < len(theirs):  # its controller refuses these
        assert "argocd-name-repeated" in [result.code for result in unit.results]
        return unit
    assert unit.resources is not None, [str(result) for result in unit.results]
    _assert_equal(_by_name(each.body for each in unit.resources), _by_name(theirs))
    return unit


def _assert_equal(ours, theirs):
    texts = (json.dumps(each, indent=1, sort_keys=True).splitlines() for each in (theirs, ours))
    assert ours == theirs, "\n".join(difflib.unified_diff(*texts, "Argo CD", "krm", lineterm="", n=2))


def _by_name(applications):
    return {each["metadata"]["name"]: (each["metadata"], each["spec"]) for each in applications}
