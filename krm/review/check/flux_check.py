"""The Flux side of `krm check`: decide where rendering starts, so that each object is seen as Flux sees it.

Clusters come first. Then, from the outside in, comes whatever holds Flux Kustomizations that nothing has
rendered yet. An object that is still left is validated as it is written.
"""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from krm.gitops.flux.options import FluxOptions
from krm.gitops.flux.sources import is_bootstrap_source
from krm.gitops.flux.artifacts.artifact import FolderTree
from krm.items.results import Result
from krm.kyaml.model.errors import InputError
from krm.orchestrator.load.paths import is_inside
from krm.resources.resource import Resource
from krm.review.check.findings import Finding
from krm.review.check.flux_layout import (
    Pointer,
    ancestors,
    flux_objects_in,
    is_cluster,
    own_sources,
    repository_root,
    rooted,
)
from krm.review.check.flux_outcomes import FluxOutcome, Start
from krm.review.check.outcomes import Outcome, validated
from krm.gitops.survey import Survey


class FluxCheck:
    def __init__(
        self, survey: Survey, options: FluxOptions, run: Callable[[Sequence[Start]], Iterable[FluxOutcome]]
    ) -> None:
        self.findings: list[Finding] = []
        self.objects: set[tuple[object, ...]] = set()
        self.attempted: set[tuple[object, ...]] = set()  # those of the objects whose source is at hand
        self.files: set[str] = set()  # the manifests that Flux has loaded
        self.judged: set[str] = set()  # the kustomizations that Flux has built or failed to build
        self._survey = survey
        self._options = options
        self._run = run

    def check(self, outcomes: Mapping[str, Outcome], used: Collection[str], profile: str) -> None:
        """`outcomes` are those of the plain builds, and `used` the files that they read."""
        survey = self._survey
        rendered = [pointer for outcome in outcomes.values() for pointer in outcome.pointers]
        written = self._written_objects({pointer.file for pointer in rendered}, used)
        bases = survey.included_by(folder for folder, outcome in outcomes.items() if outcome.built)
        holders = {
            f: outcome.pointers for f, outcome in outcomes.items() if outcome.pointers and f not in bases
        }
        holders |= {f: list(map(Pointer.of, found)) for f, found in written.items() if f not in survey.listed}
        self._render_clusters(holders)
        while holders := {path: each for path, each in holders.items() if not self._is_covered(path)}:
            outermost = self._outermost(holders)
            self._render([start for path in outermost for start in self._starts(path, holders.pop(path))])
        self.objects.update(pointer.origin for pointer in rendered)
        for file, objects in written.items():
            if file not in self.files:
                self.findings += map(Finding.of, validated(objects, profile, rendered=False))
                self.objects.update(Pointer.of(each).origin for each in objects)

    def _written_objects(self, rendered: set[str], used: Collection[str]) -> dict[str, list[Resource]]:
        """By file, the objects that no plain build has rendered. A patch is not an object."""
        survey, found = self._survey, {}
        for file in [*survey.files, *survey.listed.intersection(survey.folders.values())]:
            if file in rendered or (file not in survey.listed and (file in used or file in survey.named)):
                continue
            try:
                if objects := flux_objects_in(file):
                    found[file] = objects
            except InputError as error:
                self.findings.append(Finding.of(Result.from_error(error)))
        return found

    def _render_clusters(self, holders: Mapping[str, list[Pointer]]) -> None:
        above = {folder for path in holders for folder in ancestors(path)}
        clusters = sorted(filter(is_cluster, above.intersection(self._survey.walked)))
        within: dict[str, list[Pointer]] = {cluster: [] for cluster in clusters}
        for path, pointers in holders.items():
            for cluster in within.keys() & ancestors(path):
                within[cluster] += pointers
        self._render([Start(path, self._options_for(path, within[path]), True) for path in clusters])

    def _is_covered(self, holder: str) -> bool:
        return holder in self.files or holder in self.judged

    def _outermost(self, holders: Mapping[str, list[Pointer]]) -> list[str]:
        """Those that no other holder points at. One that is pointed at may need its parent's patches."""
        parents: dict[str, set[str]] = {}
        for path, pointers in holders.items():
            options = self._options_for(path, pointers)
            for pointer in pointers:
                if _is_local(pointer, options):
                    target = os.path.join(options.source, pointer.path).rstrip("/")
                    for folder in {target} | self._survey.included_by([target]):
                        parents.setdefault(folder, set()).add(path)
        unclaimed = [p for p in holders if all(parents.get(folder, {p}) == {p} for folder in ancestors(p))]
        return sorted(unclaimed) or [min(holders, key=lambda path: (path.count("/"), path))]

    def _starts(self, path: str, pointers: list[Pointer]) -> Iterator[Start]:
        options = self._options_for(path, pointers)
        local = [pointer for pointer in pointers if _is_local(pointer, options)]
        if os.path.isdir(path):
            if local:
                yield Start(path, options, False)
        elif local == pointers:
            yield Start(path, options, True)
        else:
            yield from (Start(path, options.replace(name=pointer.name), True) for pointer in local)

    def _options_for(self, path: str, pointers: list[Pointer]) -> FluxOptions:
        root = os.path.realpath(self._options.source or repository_root(path, pointers))
        return rooted(self._options, root, own_sources(pointers, root)).replace(recursive=True)

    def _render(self, starts: Sequence[Start]) -> None:
        for start, outcome in zip(starts, self._run(starts), strict=True):
            self.findings += outcome.findings
            self.objects.update(pointer.origin for pointer in outcome.pointers)
            self.attempted |= outcome.attempted
            self.files |= outcome.files
            built = outcome.built | self._discovered(outcome.built, start.options.source)
            self.judged |= built | self._survey.included_by(built) | outcome.failed

    def _discovered(self, built: set[str], root: str) -> set[str]:
        """Below a folder without a kustomization, Flux builds the nearest ones, unless they are ignored."""
        known, source, found = self._survey.folders, FolderTree(root, ""), set()
        for folder, file in known.items():
            above = ancestors(os.path.dirname(folder))
            stop = next((each for each in above if each in known or each in built), None)
            with suppress(InputError):  # an unreadable .sourceignore, which the build has reported
                if stop and stop not in known and is_inside(file, root) and source.has_file(file):
                    found.add(folder)
        return found


def _is_local(pointer: Pointer, options: FluxOptions) -> bool:
    source = pointer.source
    return source is not None and (is_bootstrap_source(source) or str(source) in options.local_sources)
