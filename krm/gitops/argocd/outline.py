"""Read paths and relations from the files of Applications, before anything is rendered."""

import glob
import os
import posixpath
import re
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from krm.base.source import keys_in
from krm.gitops.discovery.declarations import fixed_part, from_root
from krm.gitops.discovery.manifests import text_in
from krm.gitops.discovery.survey import Survey
from krm.kyaml.nodes import Map, dig, leaves, maps_at
from krm.model.cluster.keys import Key
from krm.model.resources.resource import Resource

APPS_CHART = "argocd-apps"
"""The public chart that turns its values into Applications."""
TAG = re.compile(r"\{\{(.*?)\}\}", re.DOTALL)


def is_application(resource: Resource) -> bool:
    return resource.group == "argoproj.io" and resource.kind in ("Application", "ApplicationSet")


def sources_in(spec: object) -> list[Map]:
    """Return `source` and `sources` of an Application's spec, which may be malformed."""
    return [*maps_at([dig(spec, "source")]), *maps_at(spec, "sources")]


def set_patterns(application_set: Resource) -> list[str]:
    """Return globs, from the repository's root, for the folders that an ApplicationSet may deploy."""
    if application_set.kind != "ApplicationSet":
        return []
    patterns = []
    for path, text in leaves(dig(application_set.body, "spec")):
        keys = keys_in(path)[-2:]
        if not isinstance(text, str) or keys[-1:] != ("path",) or "\0" in text:
            continue
        pattern = from_root(TAG.sub("*", text))
        if keys[0] == "files":
            patterns.append(posixpath.dirname(pattern))
        elif keys[0] == "directories" or (keys[0] in ("source", "sources") and fixed_part(pattern)):
            patterns.append(pattern)
    return list(filter(None, patterns))


class _Root(NamedTuple):
    """A file whose Applications lead to further ones."""

    own_keys: set[Key]
    holders: set[str]
    """The files and charts with those further Applications."""
    keys_below: set[Key]

    def is_copy_of(self, other: "_Root") -> bool:
        common = len(self.keys_below & other.keys_below)
        has_mostly_same_names = common > max(1, min(len(self.keys_below), len(other.keys_below)) / 2)
        return has_mostly_same_names or bool(self.own_keys & other.own_keys or self.holders & other.holders)


def are_for_several_clusters(survey: Survey, files: Sequence[str]) -> bool:
    """Return whether files that lie side by side are the roots of several Argo CDs, one in each cluster."""
    roots, siblings = [], set(files)
    for file in files:
        reached = survey.reached_from([file]) - {file}
        if reached & siblings:  # it deploys one, so they share a cluster
            return False
        if holders := {path for path in reached if path in survey.declarations or declares_by_chart(path)}:
            keys = {Key.of(each) for path in holders for each in survey.declarations.get(path, ())}
            roots.append(_Root(set(map(Key.of, survey.declarations[file])), holders, keys))
    return any(one.is_copy_of(other) for one, other in combinations(roots, 2))


def declares_by_chart(path: str) -> bool:
    """Return whether a path is the Chart.yaml of a chart that renders Applications."""
    if os.path.basename(path) != "Chart.yaml":
        return False
    templates = glob.iglob(f"{glob.escape(os.path.dirname(path))}/templates/**/*.y*ml", recursive=True)
    return f"name: {APPS_CHART}" in text_in(path) or any("kind: Application" in text_in(t) for t in templates)
