"""What becomes of one file in each cluster, from a rendering that `explain`'s recorder has watched."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from krm.base.source import Path, Place
from krm.gitops.charts.release import template_of
from krm.gitops.core.walk import RenderedCluster
from krm.gitops.discovery.deployers import EntryPoint
from krm.kyaml.nodes import dig
from krm.lsp.document import Node
from krm.model.masking.masks import mask_text
from krm.orchestrator.load.kustomization import FILE_NAMES
from krm.orchestrator.operations import Step
from krm.review.explain.origins import Tracer
from krm.review.explain.recording import Recorder
from krm.review.explain.searching import Match
from krm.review.explain.value_places import named_texts
from krm.sdk.common.flux_variables import Variable

Layers = Sequence[tuple[Any, Place]]
"""The trees of a chart's values, each with where it is written, the weakest first."""
Rendered = Sequence[tuple[EntryPoint, RenderedCluster]]


class Setting(NamedTuple):
    """One of a chart's values."""

    value: Any
    tree: Any
    at: Place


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
        gaps = (f"{unit} is not rendered, since {unit.unknown or 'it fails'}" for unit in units)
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

    def chart_value(self, path: Path) -> Iterator[tuple[Match, Setting | None]]:
        """Yield for each release that reads the file the strongest of its values that has a path."""
        for match, layers in self._releases():
            yield match, _strongest(layers, path)

    def own_chart_value(self, node: Node) -> Iterator[tuple[Match, Setting]]:
        """Yield the strongest value for a node in a file of values, for each release that takes the file."""
        for match, layers in self._releases():
            is_layer = any(not at.path and self._holds(at, node) for _, at in layers)
            if is_layer and (setting := _strongest(layers, node.path)):
                yield match, setting

    def from_template(self) -> list[Match]:
        """Return the objects that this file renders as a chart's template."""
        names = ((each, template_of(each.resource).partition("/")[2]) for each in self.from_charts())
        return [each for each, name in names if self.path.endswith(f"/{name}")]

    def variable(self, name: str, node: Node) -> Iterator[tuple[Match, Variable | None]]:
        """Yield the value that a variable has for each object that the node ends up in."""
        for match in self.written_at(node) or self.changed_by(node) or self.rendered_from():
            found = (
                Variable(text, name in getattr(step.config, "secret_variables", ()))
                for step in self._steps(match)
                for key, text in named_texts(step.config)
                if key == name
            )
            yield match, next(found, None)

    def from_charts(self) -> list[Match]:
        return [each for each in self.matches if self.path in each.unit.inputs and template_of(each.resource)]

    def _releases(self) -> Iterator[tuple[Match, Layers]]:
        chart = self.path.rpartition("/templates/")[0] or os.path.dirname(self.path)
        if os.path.isfile(f"{chart}/../../Chart.yaml"):  # the values of its parent nest a subchart's keys
            return
        own = (each for each in self.from_charts() if "/charts/" not in template_of(each.resource))
        for match in {each.unit: each for each in (*self.from_charts(), *own)}.values():
            if template := match.unit.renderer.template_of(match.unit, match.resource):
                yield match, template.values

    def _steps(self, match: Match) -> Iterator[Step]:
        return (each.step for each in self.tracer.recorder.history_of(match.resource) if each.step)

    def _holds(self, at: Place, node: Node) -> bool:
        is_own = at.source and not at.source.inside and at.document == node.document
        return bool(is_own and node.path[: len(at.path)] == at.path and file_of(at) == self.path)

    def _takes_the_file(self, step: Step) -> bool:
        return any(os.path.abspath(each.name) == self.path for each in step.config.inlined.values())


def _strongest(layers: Layers, path: Path) -> Setting | None:
    for tree, at in reversed(layers):
        if type(holder := dig(tree, *path[:-1])) is dict and path[-1] in holder:
            return Setting(holder[path[-1]], tree, at.child(*path))
    return None


def file_of(at: Place) -> str:
    return os.path.abspath(at.source.name) if at.source else ""


def is_kustomization(path: str) -> bool:
    return os.path.basename(path) in FILE_NAMES
