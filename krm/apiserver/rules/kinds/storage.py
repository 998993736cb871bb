"""The rules for PersistentVolumes, their claims and classes, and CSI drivers."""

from collections.abc import Iterator

from krm.apiserver.problems import Problem, bad_value, conflict, missing
from krm.apiserver.rules.pod.scheduling import NODE_SELECTOR
from krm.apiserver.rules.pod.volumes import ACCESS_MODES, CLAIM_SPEC, SHARED_SOURCES
from krm.apiserver.rules.quantities import POSITIVE
from krm.apiserver.rules.tables import (
    KindRules,
    all_of,
    among,
    at_most,
    between,
    each,
    entries,
    exclusive,
    fields,
    since,
    unique,
)
from krm.apiserver.rules.texts import (
    ANY_CASE_QUALIFIED_NAME,
    DNS_LABEL,
    DNS_SUBDOMAIN,
    NO_BACKSTEPS,
    NOT_EMPTY,
    QUALIFIED_NAME,
)
from krm.base.source import Path
from krm.kyaml.nodes import Map, dig

_SECRET_REFERENCE = fields(name=DNS_SUBDOMAIN, namespace=DNS_LABEL, required="name namespace")


def _check_volume(spec: Map) -> Iterator[Problem]:
    if "local" in spec and "nodeAffinity" not in spec:
        yield missing("nodeAffinity", why="for a local volume")
    if dig(spec, "hostPath", "path") == "/" and spec.get("persistentVolumeReclaimPolicy") == "Recycle":
        yield conflict("must not be Recycle for the host's root folder", "persistentVolumeReclaimPolicy")


def _check_attributes_class(spec: Map) -> Iterator[Problem]:
    if spec.get("volumeAttributesClassName") == "":
        yield bad_value("must not be empty", "volumeAttributesClassName", help="remove it")
    elif "volumeAttributesClassName" in spec and "csi" not in spec:
        yield conflict("needs a csi volume", "volumeAttributesClassName", related=[("csi",)])


_VOLUME_SPEC = fields(
    exclusive("core.v1.PersistentVolumeSpec"),
    SHARED_SOURCES,
    _check_volume,
    since(34, _check_attributes_class),
    accessModes=ACCESS_MODES,
    capacity=fields(entries(among("storage")), storage=POSITIVE, required="storage"),
    storageClassName=DNS_SUBDOMAIN,
    volumeAttributesClassName=since(34, DNS_SUBDOMAIN),
    nodeAffinity=fields({"required": NODE_SELECTOR}, required="required"),
    local=fields(path=NO_BACKSTEPS),
    csi=fields(
        controllerPublishSecretRef=_SECRET_REFERENCE,
        controllerExpandSecretRef=_SECRET_REFERENCE,
        nodePublishSecretRef=_SECRET_REFERENCE,
        nodeExpandSecretRef=_SECRET_REFERENCE,
    ),
    required="accessModes capacity",
    not_empty="volumeMode",
)


def _ignored_in_claim(claim: Map, minor: int) -> Iterator[Path]:
    """Yield the data sources that the server drops, as it does a `dataSource` of an unknown kind."""
    source, reference = dig(claim, "spec", "dataSource") or {}, dig(claim, "spec", "dataSourceRef")
    if dig(reference, "namespace"):  # behind a feature gate
        reference = None
        yield "spec", "dataSourceRef"
    kept = (("", "PersistentVolumeClaim"), ("snapshot.storage.k8s.io", "VolumeSnapshot"))
    if reference is None and (source.get("apiGroup", ""), source.get("kind")) not in kept:
        yield "spec", "dataSource"


_PARAMETERS = all_of(at_most(512, "entries"), entries(NOT_EMPTY))
_TOPOLOGY = fields(
    matchLabelExpressions=all_of(each(fields(key=QUALIFIED_NAME, values=unique())), unique("key")),
    required="matchLabelExpressions",
)
_STORAGE_CLASS = fields(
    provisioner=ANY_CASE_QUALIFIED_NAME,
    parameters=_PARAMETERS,
    reclaimPolicy=among("Delete Retain"),
    allowedTopologies=all_of(each(_TOPOLOGY), unique()),
    not_empty="volumeBindingMode",
)
_DRIVER_SPEC = fields(
    fsGroupPolicy=among("ReadWriteOnceWithFSType File None"),
    volumeLifecycleModes=each(among("Persistent Ephemeral")),
    tokenRequests=all_of(each(fields(expirationSeconds=between(600, 2**32))), unique("audience")),
    not_empty="fsGroupPolicy",
)

KINDS = {
    "core.v1.PersistentVolume": KindRules(fields(spec=_VOLUME_SPEC, required="spec")),
    "core.v1.PersistentVolumeClaim": KindRules(
        fields(spec=CLAIM_SPEC, required="spec"), ignored=_ignored_in_claim
    ),
    "storage.v1.CSIDriver": KindRules(fields(spec=_DRIVER_SPEC)),
    "storage.v1.StorageClass": KindRules(_STORAGE_CLASS),
    "storage.v1.VolumeAttributesClass": KindRules(
        fields(
            driverName=ANY_CASE_QUALIFIED_NAME,
            parameters=all_of(_PARAMETERS, lambda given: () if given else [missing()]),
            required="parameters",
        )
    ),
}
