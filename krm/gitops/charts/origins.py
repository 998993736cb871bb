"""Find the template and the values behind an object of a Helm release, for `explain` and the editor."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from krm.base.errors import InputError
from krm.base.source import NOWHERE, Path, Place, Source
from krm.gitops.charts.files import read_map, subchart_folders
from krm.gitops.charts.release import Release, template_of
from krm.gitops.charts.versions import Range, parse_version
from krm.gitops.core.units import Template
from krm.kyaml.nodes import Map, dig, maps_at
from krm.kyaml.read.reader import read_document
from krm.model.resources.resource import Resource
from krm.orchestrator.load.paths import display

Layers = Sequence[tuple[Any, Place]]
"""The trees of a chart's values, each with where it is written, the weakest first."""


class Scope:
    """A release's chart, or a subchart under one alias, with the values that its templates see."""

    def __init__(
        self, release: Release, parent: "Scope | None" = None, alias: str = "", folder: str = ""
    ) -> None:
        self.release, self.parent = release, parent
        self.keys: tuple[str, ...] = (*parent.keys, alias) if parent else ()
        """Where its values lie within those of the release."""
        self.folder = folder
        """The prefix of its files among those of the release's chart."""

    @cached_property
    def layers(self) -> Layers:
        chart, above = self.release.chart, self.parent
        if not above:
            defaults = chart.default_values.trees() if chart.default_values else [self._defaults()]
            return [*defaults, *self.release.values.trees()]
        alias = self.keys[-1]
        nested = [(tree[alias], at.child(alias)) for tree, at in above.layers if dig(tree, alias)]
        # The parent's `global` beats even the one under the subchart's key.
        shared = [({"global": tree["global"]}, at) for tree, at in above.layers if dig(tree, "global")]
        return [self._defaults(), *nested, *shared]

    @cached_property
    def subcharts(self) -> dict[str, "Scope"]:
        """The charts directly below, by alias or else by name."""
        files = self.release.chart.files
        lists = (read_map(files, self.folder + name) for name in ("requirements.yaml", "Chart.yaml"))
        listed = next(filter(None, (maps_at(each, "dependencies") for each in lists)), [])
        found = {}
        for folder in subchart_folders(files, self.folder):
            metadata = read_map(files, f"{folder}Chart.yaml")
            for entry in [each for each in listed if _admits(each, metadata)] or [{}]:
                alias = str(entry.get("alias") or metadata.get("name"))
                found[alias] = Scope(self.release, self, alias, folder)
        return found

    def find(self, path: Path) -> tuple["Scope", Path]:
        """Return the innermost chart that a value belongs to, and the value's path there."""
        below = self.subcharts.get(str(path[0])) if len(path) > 1 else None
        return below.find(path[1:]) if below else (self, path)

    def running(self, template: str) -> Iterator["Scope"]:
        """Yield the scopes, at or below this one, whose values the template at a real path sees."""
        chart, prefix = self.release.chart, f"{self.folder}templates/"
        if any(real == template and path.startswith(prefix) for path, real in chart.real_paths.items()):
            is_library = read_map(chart.files, f"{self.folder}Chart.yaml").get("type") == "library"
            yield self.parent if is_library and self.parent else self
        for each in self.subcharts.values():
            yield from each.running(template)

    def source(self, name: str) -> Source:
        """Return a file under its real path if it has one, and else under the name that helm gives it."""
        chart, path = self.release.chart, self.folder + name
        if real := chart.real_paths.get(path):
            return Source(display(real), chart.files[path])
        return Source("/charts/".join([chart.name, *self.keys]) + f"/{name}", chart.files[path])

    def _defaults(self) -> tuple[Any, Place]:
        with suppress(InputError, KeyError):
            return read_document(self.source("values.yaml"))
        return {}, NOWHERE


class ReleaseTemplate(Template):
    top: Scope
    """The release's own chart, which leads to all its subcharts."""


def template_for(release: Release, resource: Resource) -> Template | None:
    """Return the object's template, and the values from the chart's defaults up to the release's own."""
    scope = top = Scope(release)
    steps = template_of(resource).split("/")[1:]
    while steps[:1] == ["charts"] and steps[1] in scope.subcharts:
        scope, steps = scope.subcharts[steps[1]], steps[2:]
    if scope.folder + (name := "/".join(steps)) not in release.chart.files:
        return None
    template = ReleaseTemplate(Place(scope.source(name)), scope.layers)
    template.top = top
    return template


def _admits(dependency: Map, metadata: Map) -> bool:
    """Return whether an entry of `dependencies` means this chart. Helm goes by name and version."""
    if dependency.get("name") != metadata.get("name") or not dependency.get("version"):
        return False
    with suppress(InputError):
        version = parse_version(str(metadata.get("version")), may_be_short=True)
        return bool(version and Range(str(dependency["version"])).admits(version))
    return False
