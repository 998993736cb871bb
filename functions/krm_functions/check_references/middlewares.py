"""Report the Traefik middlewares that an annotation names as `NAMESPACE-NAME@kubernetescrd` in vain."""

import re
from collections.abc import Iterator

from krm.sdk import Resource, ResourceList
from krm.sdk.cluster import Key, Path, Reference, Suggestion, once_if_frozen, settings_of, text_at

from .evidence import Evidence, Verdict
from .targets import deploys_elsewhere, help_for, report_missing

_ANNOTATION = "traefik.ingress.kubernetes.io/router.middlewares"
_PROVIDER = "@kubernetescrd"
_LONGEST = 63 + 1 + 253 + len(_PROVIDER)


def check_middlewares(evidence: Evidence, items: ResourceList) -> None:
    for resource in evidence.cluster.of_kind("Ingress", "HelmRelease", "Application"):
        for field, name in _middlewares_in(resource):
            if missing := _missing(name, resource.namespace, evidence):
                key, verdict = missing
                help = help_for(key, verdict, evidence)
                report_missing(Reference(resource, field, key, {}), verdict, help, items)


def _missing(name: str, own_namespace: str, evidence: Evidence) -> tuple[Key, Verdict] | None:
    """Return the likeliest reading of the name, unless some reading may find a Middleware."""
    inventory = evidence.inventory
    # Both parts may have dashes. With `safeNaming`, an underscore joins them.
    keys = [Key("Middleware", name[:n], name[n + 1 :]) for n, sign in enumerate(name) if sign in "-_"]
    written = (f"{each.namespace}-{each.name}" for each in evidence.cluster.of_kind("Middleware"))
    # Traefik makes one dash of each run of other characters.
    if any(map(inventory.has, keys)) or name in (re.sub("[^a-z0-9]+", "-", each) for each in written):
        return None
    bare = Key("Middleware", own_namespace, name)
    if namespace := next(filter(None, inventory.namespaces_of(bare)), ""):
        return bare, Verdict(True, Suggestion(name, f"{namespace}-{name}"))
    keys = [each for each in keys if inventory.has(Key("Namespace", "", each.namespace))] or keys
    missing = [(key, verdict) for key in keys if (verdict := evidence.verdict(key))]
    return max(missing, key=lambda each: each[1]) if missing and len(missing) == len(keys) else None


@once_if_frozen
def _middlewares_in(resource: Resource) -> list[tuple[Path, str]]:
    return [
        (field, name.removesuffix(_PROVIDER))
        for field in _fields(resource)
        for name in map(str.strip, text_at(resource.body, *field).split(","))
        if name.endswith(_PROVIDER) and len(name) <= _LONGEST and {"$", "{", "}"}.isdisjoint(name)
    ]


def _fields(resource: Resource) -> Iterator[Path]:
    yield "metadata", "annotations", _ANNOTATION
    if not deploys_elsewhere(resource):
        yield from ((*path, _ANNOTATION) for path, entry in settings_of(resource) if _ANNOTATION in entry)
