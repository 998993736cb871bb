"""The clusters that Argo CD knows, read from their Secrets, and the `clusters` generator."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from krm.base.base64_text import decoded_text
from krm.base.errors import InputError
from krm.base.source import Place
from krm.gitops.argocd.generators.parameters import Parameters, StringMap, flattened, normalize
from krm.gitops.argocd.generators.spec import ClusterGenerator
from krm.gitops.argocd.spec import IN_CLUSTER_NAME, IN_CLUSTER_SERVER
from krm.kyaml.nodes import Map, dig
from krm.kyaml.scalars import text_of
from krm.model.cluster.pods import matches_labels
from krm.model.resources.resource import Resource
from krm.model.typed.model import encode

SECRET_TYPE = "argocd.argoproj.io/secret-type"
# Where a SealedSecret and an ExternalSecret keep the labels of the Secret that they become.
_FUTURE_LABELS = (
    ("spec", "template", "metadata", "labels"),
    ("spec", "target", "template", "metadata", "labels"),
)


class RegisteredCluster(NamedTuple):
    name: str
    server: str
    project: str
    labels: dict[str, str]
    annotations: dict[str, str]
    at: Place


class RegisteredClusters(NamedTuple):
    known: Sequence[RegisteredCluster] = ()
    is_complete: bool = False

    @property
    def by_address(self) -> dict[str, RegisteredCluster]:
        """The clusters by name, and by URL."""
        return {address: each for each in self.known for address in (each.name, each.server.rstrip("/"))}


def is_cluster_secret(resource: Resource) -> bool:
    """Return whether the object is the Secret of a cluster, or becomes one in the cluster."""
    if resource.kind == "Secret":
        return resource.labels.get(SECRET_TYPE) == "cluster"
    return any(dig(resource.body, *path, SECRET_TYPE) == "cluster" for path in _FUTURE_LABELS)


def read_clusters(secrets: Iterable[Resource]) -> RegisteredClusters:
    """Return the clusters of these Secrets. One that is encrypted or filled later leaves the list open."""
    by_name = {secret.name: secret for secret in secrets}
    plain = (each for each in by_name.values() if each.kind == "Secret" and "sops" not in each.body)
    readable = [each for each in plain if each.body.get("data") or each.body.get("stringData")]
    clusters = [
        RegisteredCluster(
            *(secret_entry(secret, "name"), secret_entry(secret, "server"), secret_entry(secret, "project")),
            *(secret.labels, secret.annotations, secret.at),
        )
        for secret in readable
    ]
    return RegisteredClusters(sorted(clusters, key=lambda each: each.name), 0 < len(readable) == len(by_name))


def secret_entry(secret: Resource, key: str) -> str:
    if (plain := dig(secret.body, "stringData", key)) is not None:
        return str(text_of(plain))
    if (text := decoded_text(text_of(dig(secret.body, "data", key) or ""))) is None:
        raise InputError("value-invalid", f'"{key}" is not text in base64', secret.at.child("data", key))
    return text


def cluster_parameters(
    generator: ClusterGenerator, clusters: Sequence[RegisteredCluster], is_go: bool, adds_in_cluster: bool
) -> list[Parameters]:
    selector = encode(generator.selector)
    chosen = [each for each in clusters if matches_labels(selector, each.labels)]
    sets = [_parameters(cluster, is_go) for cluster in chosen]
    if (
        adds_in_cluster
        and not any(selector.values())
        and all(each.server != IN_CLUSTER_SERVER for each in chosen)
    ):
        sets.append(Parameters(_identity(IN_CLUSTER_NAME, IN_CLUSTER_SERVER, ""), generator.at, {}))
    return sets


def _parameters(cluster: RegisteredCluster, is_go: bool) -> Parameters:
    maps = {"labels": cluster.labels, "annotations": cluster.annotations}
    metadata = {"metadata": {field: StringMap(entries) for field, entries in maps.items() if entries}}
    values = _identity(cluster.name, cluster.server, cluster.project) | (
        metadata if is_go else flattened(metadata)
    )
    places = {
        f"metadata.{field}.{key}": cluster.at.child("metadata", field, key)
        for field, entries in maps.items()
        for key in entries
    }
    return Parameters(values, cluster.at, places)


def _identity(name: str, server: str, project: str) -> Map:
    return {"name": name, "nameNormalized": normalize(name), "server": server, "project": project}
