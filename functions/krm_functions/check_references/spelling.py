"""Report the typos that no schema refuses: in well-known keys, in a pod's fields among values, in URLs."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from krm.sdk import Resource, ResourceList
from krm.sdk.cluster import (
    Cluster,
    Path,
    Suggestion,
    dig,
    once_if_frozen,
    parse_quantity,
    pod_template,
    settings_of,
    typo_of,
)

from .addresses import texts_with_addresses

_BY_PREFIX = {
    "kubernetes.io": "hostname arch os ingress.class metadata.name",
    "topology.kubernetes.io": "zone region",
    "node-role.kubernetes.io": "control-plane",
    "pod-security.kubernetes.io": "enforce audit warn",
    "storageclass.kubernetes.io": "is-default-class",
    "cert-manager.io": "cluster-issuer issuer",
    "external-dns.alpha.kubernetes.io": "hostname target cloudflare-proxied",
    "traefik.ingress.kubernetes.io": "router.entrypoints router.middlewares router.tls",
    "nginx.ingress.kubernetes.io": "backend-protocol proxy-body-size rewrite-target ssl-redirect auth-url",
    "argocd.argoproj.io": "sync-wave sync-options hook hook-delete-policy secret-type",
    "kustomize.toolkit.fluxcd.io": "prune substitute reconcile",
    "reloader.stakater.com": "auto",
}
_WELL_KNOWN = {f"{prefix}/{name}" for prefix, names in _BY_PREFIX.items() for name in names.split()}
# The list or map that holds an entry, the entry's wrong key, and the key that a pod has for it.
_MISTAKEN_FIELDS = {
    "envFrom": {"secretKeyRef": "secretRef", "configMapKeyRef": "configMapRef"},
    "valueFrom": {"secretRef": "secretKeyRef", "configMapRef": "configMapKeyRef"},
    "secret": {"name": "secretName"},
    "persistentVolumeClaim": {"name": "claimName"},
}
_VOLUME_SOURCES = ("secret", "persistentVolumeClaim")
_RESOURCES = ("resources", "requests"), ("resources", "limits")
_AMOUNT = re.compile(r"[\d.]{1,9} ?[A-Za-z]{1,3}")
_ENDING = re.compile(r"\.(svc\.[a-z.]{1,20})(?![-\w.$%{])")
_CLUSTER_DOMAIN = "svc.cluster.local"
_STRAY_BRACE = re.compile(r"https?://(?:[^\s{}]|\$\{[^\s{}]*\})*\}[^\s{]*")


class _Typo(NamedTuple):
    field: Path
    text: str
    help: str


def check_spelling(cluster: Cluster, items: ResourceList) -> None:
    for resource in cluster.resources:
        for field, text, help in _typos_in(resource):
            items.warn(
                "setting-misspelt",
                f"{resource} has {text}",
                help=help,
                resource=resource,
                field=field,
                is_suspicion=True,
            )


@once_if_frozen
def _typos_in(resource: Resource) -> list[_Typo]:
    rules = _in_markers, _in_keys, _in_pod_fields, _in_resources, _in_urls
    return [typo for rule in rules for typo in rule(resource)]


def _in_markers(resource: Resource) -> Iterator[_Typo]:
    for key in resource.body:
        if str(key).startswith("--"):
            yield _Typo((key,), "a key that begins like a document marker", 'put "---" on a line of its own')


def _in_keys(resource: Resource) -> Iterator[_Typo]:
    fields: list[Path] = [("metadata", "annotations"), ("metadata", "labels")]
    if pod := pod_template(resource):
        fields.append((*pod.path, "spec", "nodeSelector"))
    maps: list[tuple[Path, Any]] = [(field, dig(resource.body, *field)) for field in fields]
    maps += (each for each in settings_of(resource) if each[0][-1] in ("annotations", "nodeSelector"))
    for field, entry in maps:
        for key in entry if type(entry) is dict else ():
            if meant := _well_known_like(str(key)):
                yield _Typo(
                    (*field, key),
                    f'the key "{key}", which is nearly a well-known one',
                    Suggestion(key, meant),
                )


@lru_cache(maxsize=4096)
def _well_known_like(key: str) -> str | None:
    if key in _WELL_KNOWN or "." not in key:
        return None
    with_usual_ending = re.sub(r"\.\w+/", ".io/", key)
    return with_usual_ending if with_usual_ending in _WELL_KNOWN else typo_of(key, sorted(_WELL_KNOWN))


def _in_pod_fields(resource: Resource) -> Iterator[_Typo]:
    for field, entry in settings_of(resource):
        holder = field[-2] if isinstance(field[-1], int) else field[-1]
        if holder not in _MISTAKEN_FIELDS or (holder in _VOLUME_SOURCES and not _is_in_a_volume(field)):
            continue
        for wrong, meant in _MISTAKEN_FIELDS[str(holder)].items():
            if wrong in entry and meant not in entry:
                yield _Typo(
                    (*field, wrong),
                    f'"{wrong}" in {holder}, which a pod does not take',
                    Suggestion(wrong, meant),
                )


def _in_resources(resource: Resource) -> Iterator[_Typo]:
    for field, entry in settings_of(resource):
        for key in ("cpu", "memory") if field[-2:] in _RESOURCES else ():
            if _AMOUNT.fullmatch(text := str(entry.get(key))) and parse_quantity(text) is None:
                help = "write it as 512Mi or 1Gi" if key == "memory" else "write it as 500m or 2"
                yield _Typo((*field, key), f'"{text}" for {key}, which is no quantity', help)


def _is_in_a_volume(field: Path) -> bool:
    return isinstance(field[-2], int) and str(field[-3]).lower().endswith("volumes")


def _in_urls(resource: Resource) -> Iterator[_Typo]:
    for field, text in texts_with_addresses(resource):
        if text.count("}") > text.count("{") and _STRAY_BRACE.fullmatch(text):
            yield _Typo(field, 'a URL with a "}" that closes nothing', "a variable is written ${NAME}")
        for ending in dict.fromkeys(_ENDING.findall(text)) if ".svc." in text else ():
            if typo_of(ending.rstrip("."), [_CLUSTER_DOMAIN]):
                yield _Typo(
                    field,
                    f'an address that nearly ends in "{_CLUSTER_DOMAIN}"',
                    Suggestion(ending, _CLUSTER_DOMAIN),
                )
