"""The fields of a Flux Kustomization, as kustomize-controller 1.9 declares them.

A shape is `str`, `bool`, `object` (anything), a list of one shape, or a dict of shapes by field name.
"""

from typing import Any

from krm.model.resources.resource import Resource

GROUP = "kustomize.toolkit.fluxcd.io"
KIND = "Kustomization"
ANY_KEY = "*"
# The one field that is krm's own.
EXTENSION = "spec.resources"

Shape = Any


class Required(str):
    """The name of a field that must be given."""


def is_flux_kustomization(resource: Resource) -> bool:
    return resource.kind == KIND and resource.group == GROUP


def _strings(*names: str) -> dict[str, Shape]:
    return dict.fromkeys(names, str)


_NAME = Required("name")
_STRING_MAP = _strings(ANY_KEY)
_SELECTOR = _strings("group", "version", "kind", "name", "namespace", "labelSelector", "annotationSelector")
_REFERENCE = _strings("apiVersion", Required("kind"), _NAME, "namespace")

_SPEC = {
    Required("interval"): str,
    Required("prune"): bool,
    Required("sourceRef"): _REFERENCE,
    "buildMetadata": [str],
    "commonMetadata": {"annotations": _STRING_MAP, "labels": _STRING_MAP},
    "components": [str],
    "decryption": {Required("provider"): str, "secretRef": _strings(_NAME), "serviceAccountName": str},
    "deletionPolicy": str,
    "dependsOn": [_strings(_NAME, "namespace", "readyExpr")],
    "force": bool,
    "healthCheckExprs": [
        _strings(Required("apiVersion"), "kind", Required("current"), "inProgress", "failed")
    ],
    "healthChecks": [_REFERENCE],
    "ignore": [{Required("paths"): [str], "target": _SELECTOR}],
    "ignoreMissingComponents": bool,
    "images": [_strings(_NAME, "newName", "newTag", "digest")],
    "kubeConfig": {"configMapRef": _strings(_NAME), "secretRef": _strings(_NAME, "key")},
    "namePrefix": str,
    "nameSuffix": str,
    "patches": [{Required("patch"): str, "target": _SELECTOR}],
    "path": str,
    "postBuild": {
        "substitute": _STRING_MAP,
        "substituteFrom": [{Required("kind"): str, _NAME: str, "optional": bool}],
        "substituteStrategy": str,
    },
    "resources": [str],
    "retryInterval": str,
    "serviceAccountName": str,
    "suspend": bool,
    "targetNamespace": str,
    "timeout": str,
    "wait": bool,
}
_METADATA = {
    **_strings(_NAME, "namespace", "generateName", "resourceVersion", "selfLink", "uid"),
    "annotations": _STRING_MAP,
    "labels": _STRING_MAP,
    "finalizers": [str],
    **dict.fromkeys(("creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp"), object),
    **dict.fromkeys(("generation", "managedFields", "ownerReferences"), object),
}
KUSTOMIZATION = {
    "apiVersion": str,
    "kind": str,
    Required("metadata"): _METADATA,
    "spec": _SPEC,
    "status": object,
}
