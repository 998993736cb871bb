"""What becomes of one file in each cluster, from a rendering that `explain`'s recorder has watched."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from krm.base.source import Path, Place
from krm.gitops.charts.origins import ReleaseTemplate, Scope
from krm.gitops.charts.release import template_of
from krm.gitops.core.out_of_reach import REASONS
from krm.gitops.core.units import Template
from krm.gitops.core.walk import RenderedCluster
from krm.gitops.discovery.deployers import EntryPoint
from krm.lsp.document import Node
from krm.model.masking.masks import mask_field, mask_text
from krm.orchestrator.load.kustomization import FILE_NAMES
from krm.orchestrator.operations import Step
from krm.review.explain.origins import Tracer
from krm.review.explain.recording import Recorder
from krm.review.explain.searching import Match
from krm.review.explain.value_places import named_texts
from krm.sdk.common.flux_templates import opts_out
from krm.sdk.common.flux_variables import Variable

Rendered = Sequence[tuple[EntryPoint, RenderedCluster]]
# The server has no --no-remote-bases: it fetches only with --fetch.
_REASONS = {"": "it fails", REASONS["remote-disabled"]: "a remote base needs --fetch"}


class Setting(NamedTuple):
    """What one layer of a release's values says of a value."""

    value: Any
    """Masked."""
    at: Place


class ChartValue(NamedTuple):
    match: Match
    """An object of the release."""
    path: Path
    """Within the release's values, where a subchart's lie under its key."""
    settings: list[Setting]
    """The weakest first."""


class Observed:
    def __init__(self, path: str, rendered: Rendered, recorder: Recorder, included: set[str]) -> None:
        """`included` has the file, and all that it includes if it is a kustomization."""
        self.path = path
        self._included = included
        self.tracer = Tracer(recorder)
        self.matches = [
            Match(resource, unit, entry, cluster)
            for entry, cluster in rendered
            for unit in cluster.units
            for resource in unit.resources or ()
            if resource in recorder.moments
            or file_of(resource.at) == path
            or (path in unit.inputs and template_of(resource))
        ]
        """The objects of the units that read the file, and of their parents."""
        self._units = [unit for _, cluster in rendered for unit in cluster.units]

    def gaps(self) -> list[str]:
        """Return a sentence for each unit that would read the file, but fails or is out of sight."""
        units = (each for each in self._units if not each.is_complete and self.path in each.possible_inputs())
        gaps = (f"{unit} is not rendered, since {_REASONS.get(unit.unknown, unit.unknown)}" for unit in units)
        return list(map(mask_text, dict.fromkeys(gaps)))

    def written_at(self, node: Node) -> list[Match]:
        """Return the objects whose manifest holds the node."""
        return [each for each in self.matches if self._holds(each.resource.at, node)]

    def changed_by(self, node: Node) -> list[Match]:
        """Return the objects changed by the entry that holds the node, or by the patch that the file is."""
        # A step at the top of a file is a function's config. In a kustomization, every build has it.
        is_config = not is_kustomization(self.path)
        return [
            each
            for each in self.matches
            if any(self._holds(s.at, node) and (s.at.path or is_config) for s in self._steps(each))
            or any(map(self._takes_the_file, self._steps(each)))
        ]

    def rendered_from(self) -> list[Match]:
        """Return the objects that the file holds, includes or changes, and those of its units."""
        own = [
            each
            for each in self.matches
            if file_of(each.resource.at) in self._included
            or file_of(each.unit.declaration.at) == self.path
            or any(file_of(s.at) == self.path or self._takes_the_file(s) for s in self._steps(each))
        ]
        return own or self.from_template() or self.from_charts()

    def chart_value(self, path: Path) -> Iterator[ChartValue]:
        """Yield what a path below `.Values` is to this template, in each release and under each alias."""
        for match, top in self._releases():
            yield from (_chart_value(match, each, path) for each in top.running(self.path))

    def own_chart_value(self, node: Node) -> Iterator[ChartValue]:
        """Yield what a node in a file of values is, in each release and under each alias that takes it."""
        if not any(isinstance(part, int) for part in node.path):  # a list is replaced whole
            for match, top in self._releases():
                yield from (_chart_value(match, each, node.path) for each in self._taking(top, node))

    def from_template(self) -> list[Match]:
        """Return the objects that this file renders as a chart's template."""
        name = f"/{os.path.basename(self.path)}"
        likely = (each for each in self.from_charts() if template_of(each.resource).endswith(name))
        return [each for each in likely if (found := _template(each)) and file_of(found.at) == self.path]

    def variable(self, name: str, node: Node) -> Iterator[tuple[Match, Variable | None]]:
        """Yield the value that a variable has for each object that the node ends up in."""
        for match in self.written_at(node) or self.changed_by(node) or self.rendered_from():
            last = (
                None if opts_out(match.resource) else self.tracer.recorder.substitutions.get(match.resource)
            )
            found = (
                Variable(text, name in getattr(step.config, "secret_variables", ()))
                for step in (*self._steps(match), *filter(None, [last]))
                for key, text in named_texts(step.config)
                if key == name
            )
            yield match, next(found, None)

    def from_charts(self) -> list[Match]:
        return [each for each in self.matches if self.path in each.unit.inputs and template_of(each.resource)]

    def _releases(self) -> Iterator[tuple[Match, Scope]]:
        # An Application may have several charts, and each object is placed at the entry of its own.
        for match in {(each.unit, each.resource.at): each for each in self.from_charts()}.values():
            if isinstance(template := _template(match), ReleaseTemplate):
                yield match, template.top

    def _taking(self, scope: Scope, node: Node) -> Iterator[Scope]:
        """Yield the outermost scopes that have the node's file among their values."""
        if node.path and any(not at.path and self._holds(at, node) for _, at in scope.layers):
            yield scope
        else:
            yield from (each for below in scope.subcharts.values() for each in self._taking(below, node))

    def _steps(self, match: Match) -> Iterator[Step]:
        return (each.step for each in self.tracer.recorder.history_of(match.resource) if each.step)

    def _holds(self, at: Place, node: Node) -> bool:
        is_own = at.source and not at.source.inside and at.document == node.document
        return bool(is_own and node.path[: len(at.path)] == at.path and file_of(at) == self.path)

    def _takes_the_file(self, step: Step) -> bool:
        return any(os.path.abspath(each.name) == self.path for each in step.config.inlined.values())


def _template(match: Match) -> Template | None:
    return match.unit.renderer.template_of(match.unit, match.resource)


def _chart_value(match: Match, scope: Scope, path: Path) -> ChartValue:
    scope, path = scope.find(path)
    settings: list[Setting] = []
    for tree, at in scope.layers:
        value, length = tree, 0
        while length < len(path) and type(value) is dict and path[length] in value:
            value, length = value[path[length]], length + 1
        if length == len(path) or (length and value is None and settings):  # a null above it removes it
            for key in reversed(scope.keys):  # a subchart's key may be what marks a credential
                tree = {key: tree}
            # Below the key `values`, whatever ends up in a Secret is masked.
            shown = mask_field(value, [{"values": tree}], ("values", *scope.keys, *path[:length]))
            settings.append(Setting(shown, at.child(*path[:length])))
    return ChartValue(match, (*scope.keys, *path), settings)


def file_of(at: Place) -> str:
    return os.path.abspath(at.source.name) if at.source else ""


def is_kustomization(path: str) -> bool:
    return os.path.basename(path) in FILE_NAMES
