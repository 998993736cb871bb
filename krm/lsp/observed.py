"""What becomes of one file in each cluster, from a rendering that `explain`'s recorder has watched."""

import os
from collections.abc import Iterator, Sequence

from krm.base.source import Place
from krm.gitops.core.walk import RenderedCluster
from krm.gitops.discovery.deployers import EntryPoint
from krm.lsp.document import Node
from krm.model.typed.model import Text
from krm.orchestrator.load.kustomization import FILE_NAMES
from krm.orchestrator.operations import Step
from krm.review.explain.origins import Tracer
from krm.review.explain.recording import Recorder
from krm.review.explain.searching import Match
from krm.review.explain.value_places import named_texts

Rendered = Sequence[tuple[EntryPoint, RenderedCluster]]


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
            if resource in recorder.moments or file_of(resource.at) == path
        ]
        """The objects of the units that read the file, and of their parents."""

    def written_at(self, node: Node) -> list[Match]:
        """Return the objects whose manifest holds the node."""
        return [each for each in self.matches if self._holds(each.resource.at, node)]

    def changed_by(self, node: Node) -> list[Match]:
        """Return the objects changed by the entry that holds the node, or by the patch that the file is."""
        return [
            each
            for each in self.matches
            if any(self._holds(s.at, node) and (s.at.path or self._is_config(s)) for s in self._steps(each))
            or any(map(self._takes_the_file, self._steps(each)))
        ]

    def shaped(self) -> list[Match]:
        """Return the objects that the file holds, includes or changes, and those of its units."""
        return [
            each
            for each in self.matches
            if file_of(each.resource.at) in self._included
            or file_of(each.unit.declaration.at) == self.path
            or any(file_of(s.at) == self.path or self._takes_the_file(s) for s in self._steps(each))
        ]

    def variable(self, name: str, node: Node) -> Iterator[tuple[Match, Text | None]]:
        """Yield the value that a variable has for each object that the node ends up in."""
        for match in self.written_at(node) or self.changed_by(node) or self.shaped():
            values = (text for s in self._steps(match) for key, text in named_texts(s.config) if key == name)
            yield match, next(values, None)

    def _steps(self, match: Match) -> Iterator[Step]:
        return (each.step for each in self.tracer.recorder.history_of(match.resource) if each.step)

    def _holds(self, at: Place, node: Node) -> bool:
        is_own = at.source and not at.source.inside and at.document == node.document
        return bool(is_own and node.path[: len(at.path)] == at.path and file_of(at) == self.path)

    def _is_config(self, step: Step) -> bool:
        """A step without an entry of its own is a function's config, or one that every build has."""
        return not is_kustomization(self.path)

    def _takes_the_file(self, step: Step) -> bool:
        return any(os.path.abspath(each.name) == self.path for each in step.config.inlined.values())


def file_of(at: Place) -> str:
    return os.path.abspath(at.source.name) if at.source else ""


def is_kustomization(path: str) -> bool:
    return os.path.basename(path) in FILE_NAMES
