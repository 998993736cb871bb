"""The rules for a pod's volumes, and for the claims that some of them hold."""

from collections.abc import Iterator

from krm.apiserver.problems import Problem, conflict, duplicate, missing
from krm.apiserver.rules.metadata import LABEL_SELECTOR, TEMPLATE_METADATA
from krm.apiserver.rules.pod.containers import RESOURCE_REFERENCE, field_reference
from krm.apiserver.rules.quantities import NOT_NEGATIVE, POSITIVE
from krm.apiserver.rules.tables import (
    all_of,
    between,
    each,
    entries,
    exclusive,
    fields,
    only_one,
    required,
    since,
    test,
    when,
)
from krm.apiserver.rules.texts import (
    CSI_DRIVER,
    DNS_LABEL,
    DNS_SUBDOMAIN,
    FILE_PATH,
    NO_BACKSTEPS,
    NOT_EMPTY,
    RELATIVE_PATH,
    text,
)
from krm.kyaml.nodes import Map, dig

ACCESS_MODES = all_of(
    each(NOT_EMPTY),
    test(
        lambda modes: "ReadWriteOncePod" not in modes or len(set(modes)) == 1,
        "must have ReadWriteOncePod alone",
    ),
)


def _check_data_source(source: Map) -> Iterator[Problem]:
    if not source.get("apiGroup") and source.get("kind", "PersistentVolumeClaim") != "PersistentVolumeClaim":
        yield missing("apiGroup", why="unless kind is PersistentVolumeClaim")._replace(related=(("kind",),))


def _check_claim(spec: Map) -> Iterator[Problem]:
    if dig(spec, "resources", "requests", "storage") is None:
        yield missing("resources", "requests", "storage")
    old, new = spec.get("dataSource"), spec.get("dataSourceRef")
    if old and new and any(old.get(key) != new.get(key) for key in ("apiGroup", "kind", "name")):
        yield conflict("must be the same as dataSourceRef", "dataSource", related=[("dataSourceRef",)])


_DATA_SOURCE = fields(_check_data_source, apiGroup=DNS_SUBDOMAIN)
CLAIM_SPEC = fields(
    _check_claim,
    accessModes=ACCESS_MODES,
    selector=LABEL_SELECTOR,
    resources=fields(requests=fields(storage=POSITIVE)),
    storageClassName=DNS_SUBDOMAIN,
    volumeAttributesClassName=since(34, DNS_SUBDOMAIN),
    dataSource=_DATA_SOURCE,
    dataSourceRef=_DATA_SOURCE,
    required="accessModes",
    not_empty="volumeMode",
)

_MODE = test(lambda mode: 0 <= mode <= 0o777, "must be a file mode: at most 0777, which is 511 without the 0")
_KEYS_TO_PATHS = each(fields(path=FILE_PATH, mode=_MODE))
_DOWNWARD_FILES = each(
    fields(
        exclusive("core.v1.DownwardAPIVolumeFile"),
        path=FILE_PATH,
        mode=_MODE,
        fieldRef=field_reference(
            "metadata.name metadata.namespace metadata.labels metadata.annotations metadata.uid"
        ),
        resourceFieldRef=all_of(RESOURCE_REFERENCE, required("containerName")),
    )
)
_PROJECTION = fields(
    exclusive("core.v1.VolumeProjection"),
    configMap=fields(items=_KEYS_TO_PATHS, required="name"),
    secret=fields(items=_KEYS_TO_PATHS, required="name"),
    downwardAPI=fields(items=_DOWNWARD_FILES),
    serviceAccountToken=fields(expirationSeconds=between(600, 2**32), path=FILE_PATH),
)


def _check_projected_paths(sources: list[Map]) -> Iterator[Problem]:
    seen = set()
    for index, source in enumerate(sources):
        for kind in ("secret", "configMap", "downwardAPI"):
            for position, item in enumerate(dig(source, kind, "items") or ()):
                if item.get("path") and item["path"] in seen:
                    yield duplicate("a path of this volume", index, kind, "items", position, "path")
                seen.add(item.get("path"))


def _check_chap(source: Map) -> Iterator[Problem]:
    if (source.get("chapAuthDiscovery") or source.get("chapAuthSession")) and "secretRef" not in source:
        yield missing("secretRef", why="for CHAP")


def _check_lun(source: Map) -> Iterator[Problem]:
    if source.get("targetWWNs") and "lun" not in source:
        yield missing("lun", why="beside targetWWNs")


_PARTITION = between(0, 255)
_ISCSI_NAME = text(
    r"(?a)(?=iqn).*iqn\.\d{4}-\d\d\.[-.a-zA-Z0-9]+:[^,;*&$|\s]+|eui.[a-zA-Z0-9]{16}|naa.[a-zA-Z0-9]{32}",
    "an iSCSI name such as iqn.2001-04.com.example:storage",
)
_AZURE_DISK = all_of(
    when("kind", "Managed", fields(diskURI=text("(?s)/subscriptions/.*", 'a path below "/subscriptions/"'))),
    when(
        "kind", "Shared Dedicated", fields(diskURI=text("(?s)https://.*", "an https URL")), default="Shared"
    ),
)
_DRIVER_OPTION = text(r"(?is)(?!([^/]*\.)?(kubernetes|k8s)\.io(/|\Z)).*", "outside Kubernetes' own domains")
# The sources that pods and PersistentVolumes have alike.
SHARED_SOURCES = fields(
    hostPath=fields(path=NO_BACKSTEPS),
    nfs=fields(path=text("(?s)/.*", "an absolute path")),
    awsElasticBlockStore=fields(partition=_PARTITION),
    gcePersistentDisk=fields(partition=_PARTITION),
    iscsi=fields(_check_chap, lun=between(0, 255), iqn=_ISCSI_NAME, initiatorName=_ISCSI_NAME),
    fc=fields(only_one(("targetWWNs", "wwids"), needed=True), _check_lun, lun=between(0, 255)),
    azureDisk=_AZURE_DISK,
    azureFile=fields(not_empty="secretNamespace"),
    flexVolume=fields(options=entries(_DRIVER_OPTION)),
    glusterfs=fields(endpointsNamespace=DNS_LABEL, not_empty="endpointsNamespace"),
    quobyte=fields(registry=text("[^,]*:[^,]*(,[^,]*:[^,]*)*", "pairs of host:port, separated by commas")),
    flocker=only_one(("datasetName", "datasetUUID"), needed=True),
    storageos=fields(volumeName=DNS_LABEL, volumeNamespace=DNS_LABEL, required="volumeName"),
    csi=fields(driver=CSI_DRIVER),
)
VOLUME = fields(
    exclusive("core.v1.Volume"),
    SHARED_SOURCES,
    name=DNS_LABEL,
    emptyDir=fields(sizeLimit=NOT_NEGATIVE),
    gitRepo=fields(directory=RELATIVE_PATH),
    secret=fields(defaultMode=_MODE, items=_KEYS_TO_PATHS, required="secretName"),
    configMap=fields(defaultMode=_MODE, items=_KEYS_TO_PATHS, required="name"),
    downwardAPI=fields(defaultMode=_MODE, items=_DOWNWARD_FILES),
    projected=fields(defaultMode=_MODE, sources=all_of(each(_PROJECTION), _check_projected_paths)),
    csi=fields(nodePublishSecretRef=fields(name=DNS_SUBDOMAIN, required="name")),
    ephemeral=fields(
        volumeClaimTemplate=fields(
            metadata=TEMPLATE_METADATA,
            spec=CLAIM_SPEC,
        ),
        required="volumeClaimTemplate",
    ),
)
