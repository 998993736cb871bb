"""Report the controllers, containers, services and ports that app-template's values name and lack."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from krm.sdk import Resource, ResourceList, did_you_mean
from krm.sdk.cluster import Cluster, Path, dig, once_if_frozen, settings_of, text_at, values_of

# Before version 3, the chart's defaults have a controller, a service and a port.
_WITH_DEFAULTS = re.compile(r"\W*v?[012]\.")
_NAMING_BLOCKS = ("service", "persistence", "ingress", "route", "serviceMonitor")


class _Use(NamedTuple):
    field: Path
    noun: str
    name: str
    known: list[str]
    may_be_unused: bool = False


def check_app_templates(cluster: Cluster, items: ResourceList) -> None:
    for resource in cluster.of_kind("HelmRelease", "Application"):
        for field, noun, name, known, may_be_unused in _unknown_in(resource):
            items.warn(
                "identifier-unknown",
                f'the values of {resource} name the {noun} "{name}", which they do not define',
                help=did_you_mean(name, known, f"they have {', '.join(known[:8])}"),
                resource=resource,
                field=field,
                is_suspicion=may_be_unused or "app-template" not in repr(resource.body),  # or a chart like it
            )


@once_if_frozen
def _unknown_in(resource: Resource) -> list[_Use]:
    return [
        use
        for start, values in values_of(resource)
        if _are_all_values(resource, start, values)
        for path, entry in settings_of(resource)
        if path != start and path[: len(start)] == start and path[len(start)] in _NAMING_BLOCKS
        for use in _uses_in(path, path[len(start) :], entry, values)
        if use.name and use.known and use.name not in use.known
        if {"$", "{"}.isdisjoint("".join((use.name, *use.known)))
    ]


def kinds_never_made(resource: Resource) -> set[str]:
    """Return the kinds that a release of app-template has no block for. Any other chart may make any kind."""
    found = list(values_of(resource)) if resource.kind == "HelmRelease" else []
    if not found or not _are_all_values(resource, *found[0]) or "rawResources" in (values := found[0][1]):
        return set()
    volumes = [each for each in _maps(values, "persistence").values() if not dig(each, "existingClaim")]
    made = {
        "ConfigMap": any(str(key).startswith("configMaps") for key in values),
        "Secret": any(str(key).startswith(("secrets", "serviceAccount")) for key in values),
        "PersistentVolumeClaim": any(
            text_at(each, "type") in ("", "persistentVolumeClaim") for each in volumes
        )
        or any(dig(each, "statefulset") for each in _maps(values, "controllers").values()),
    }
    return {kind for kind, is_made in made.items() if not is_made}


def _are_all_values(resource: Resource, start: Path, values: object) -> bool:
    """Return whether nothing adds to the values: no file, and no chart with an image and defaults."""
    holder = dig(resource.body, *start[:-1])
    version = text_at(holder, "chart", "spec", "version") or text_at(
        resource.body, *start[:-2], "targetRevision"
    )
    others = ("valuesFrom",) if resource.kind == "HelmRelease" else ("valueFiles", "values", "parameters")
    source = dig(resource.body, *start[:-2])
    is_chart_in_git = dig(source, "path") and not text_at(source, "repoURL").startswith("oci://")
    if is_chart_in_git or any(dig(holder, key) for key in others):
        return False
    containers = (
        each for one in _maps(values, "controllers").values() for each in _maps(one, "containers").values()
    )
    return not _WITH_DEFAULTS.match(version) and any(dig(each, "image", "repository") for each in containers)


def _uses_in(field: Path, path: Path, entry: object, values: object) -> Iterator[_Use]:
    """`entry` is the map at `field` of the object, which is at `path` of the values."""
    match path:
        case ("service", _):
            controllers = _maps(values, "controllers")
            yield _Use((*field, "controller"), "controller", text_at(entry, "controller"), [*controllers])
        case ("persistence", _, "advancedMounts"):
            controllers = _maps(values, "controllers")
            for name, mounts in _maps(entry).items():
                yield _Use((*field, name), "controller", name, [*controllers])
                known = [
                    each for key in ("containers", "initContainers") for each in _maps(controllers, name, key)
                ]
                # A mount for a container that was removed does no harm, if another has the volume.
                idle = _maps(mounts) if _maps(mounts).keys().isdisjoint(known) else {}
                yield from (_Use((*field, name, each), "container", each, known, True) for each in idle)
        case ("ingress", *_, "service") | ("route", *_, "backendRefs", _):
            name, services = text_at(entry, "identifier"), _maps(values, "service")
            yield _Use((*field, "identifier"), "service", name, [*services])
            yield _Use((*field, "port"), "port", text_at(entry, "port"), _ports(services.get(name)))
        case ("serviceMonitor", _, "endpoints", _):
            services = _maps(values, "service")
            known = [*dict.fromkeys(port for each in services.values() for port in _ports(each))]
            yield _Use((*field, "port"), "port", text_at(entry, "port"), known, True)


def _ports(service: object) -> list[str]:
    ports = _maps(service, "ports")
    numbers = (text_at(each, key) for each in ports.values() for key in ("port", "targetPort"))
    return list(dict.fromkeys((*ports, *filter(None, numbers))))


def _maps(node: object, *path: str) -> dict[str, object]:
    found = dig(node, *path)
    return {str(key): value for key, value in found.items()} if type(found) is dict else {}
