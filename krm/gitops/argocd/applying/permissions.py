"""What an AppProject permits."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from krm.base.globs import Matcher, directory_glob, segment_glob, url_glob
from krm.gitops.argocd.spec import Destination, normalize_url
from krm.kyaml.nodes import Map, maps_at, texts_at
from krm.kyaml.scalars import text_of

LISTS = (
    *("sourceRepos", "destinations", "clusterResourceWhitelist", "clusterResourceBlacklist"),
    *("namespaceResourceWhitelist", "namespaceResourceBlacklist"),
)


class _Destination(NamedTuple):
    server: str
    name: str
    namespace: str


class Permissions:
    def __init__(self, spec: Map) -> None:
        self._spec = spec
        self._destinations = [
            _Destination(*(text_of(each.get(field) or "") for field in _Destination._fields))
            for each in maps_at(spec, "destinations")
        ]
        self._sources = [
            "!" * each.startswith("!") + normalize_url(each.removeprefix("!"))
            for each in texts_at(spec, "sourceRepos")
        ]
        self._answers: dict[_Destination, bool] = {}

    def permits_source(self, url: str) -> bool:
        url = normalize_url(url)
        matched = {each: _matches(each, url, url_glob) for each in self._sources}
        return any(matched.values()) and all(matched[each] for each in matched if each.startswith("!"))

    def permits_destination(self, server: str, name: str, namespace: str) -> bool:
        """Return whether the project lets an Application deploy to a cluster and namespace.

        An empty server or name is unknown, and may be any that the project names.
        """
        wanted = _Destination(server, name, namespace)
        if wanted not in self._answers:
            servers = {server} if server else {"?", *(each.server or "?" for each in self._destinations)}
            names = {name} if name else {"?", *(each.name or "?" for each in self._destinations)}
            self._answers[wanted] = any(
                self._permits(_Destination(one, other, namespace)) for one in servers for other in names
            )
        return self._answers[wanted]

    def permits_kind(self, group: str, kind: str, name: str, is_cluster_scoped: bool) -> bool:
        def is_in(field: str) -> bool:
            return any(
                segment_glob(text_of(each.get("group") or ""))(group)
                and segment_glob(text_of(each.get("kind") or ""))(kind)
                and (
                    not (is_cluster_scoped and each.get("name")) or segment_glob(text_of(each["name"]))(name)
                )
                for each in maps_at(self._spec, field)
            )

        if is_cluster_scoped:
            return is_in("clusterResourceWhitelist") and not is_in("clusterResourceBlacklist")
        is_listed = self._spec.get("namespaceResourceWhitelist") is None or is_in(
            "namespaceResourceWhitelist"
        )
        return is_listed and not is_in("namespaceResourceBlacklist")

    def permits_application_in(self, namespace: str) -> bool:
        return is_among(namespace, texts_at(self._spec, "sourceNamespaces"))

    def _permits(self, wanted: _Destination) -> bool:
        is_permitted = False
        for entry in self._destinations:
            server, name, namespace = (
                _matches(pattern, text) for pattern, text in zip(entry, wanted, strict=True)
            )
            if (server or name) and namespace:
                is_permitted = True
            elif (
                (entry.name.startswith("!") and not name)
                or (entry.server.startswith("!") and not server and namespace)
                or (entry.namespace.startswith("!") and not namespace and server)
            ):
                return False
        return is_permitted


def has_closing_window(spec: object, application: str, destination: Destination) -> bool:
    """Return whether a project's sync windows ever keep an Application from syncing."""
    subjects = {
        "applications": application,
        "clusters": destination.name or destination.server,
        "namespaces": destination.namespace,
    }

    def applies(window: Map) -> bool:
        given = {field: patterns for field in subjects if (patterns := texts_at(window, field))}
        matches = [any(_matches(each, subjects[field]) for each in given[field]) for field in given]
        return any(matches) and (all(matches) or not window.get("andOperator"))

    windows = [
        (each.get("kind"), each.get("schedule")) for each in filter(applies, maps_at(spec, "syncWindows"))
    ]
    is_always_allowed = ("allow", "* * * * *") in windows
    return any(kind == "deny" or not is_always_allowed for kind, _ in windows)


def is_among(namespace: str, patterns: Iterable[str]) -> bool:
    """Return whether a namespace matches a glob. A regular expression between slashes may match anything."""
    return any(re.fullmatch("/.*/", each) or directory_glob(each)(namespace) for each in patterns)


@lru_cache(maxsize=16384)
def _matches(pattern: str, text: str, glob: Callable[[str], Matcher] = directory_glob) -> bool:
    if pattern.startswith("!"):
        return not glob(pattern[1:])(text)
    return pattern in ("*", text) or glob(pattern)(text)
