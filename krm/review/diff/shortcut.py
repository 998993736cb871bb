"""Render only the units that a change can reach.

A build is skipped if its outline holds no changed file, it declares no further unit, nothing asks for an
object that it holds, and its files do not mention what has changed. The result stands only if the change
`is_contained`. Otherwise the rest is rendered too.
"""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property

from krm.base.errors import InputError
from krm.gitops.core.applier import applier_of
from krm.gitops.core.check_kinds import IN_A_BUILD, IN_REVIEW
from krm.gitops.core.kinds import unit_kinds
from krm.gitops.core.outlines import Outline
from krm.gitops.core.units import Unit
from krm.gitops.core.walk import Walk
from krm.gitops.discovery.layout import Layout
from krm.gitops.discovery.manifests import CHART_FILE, chart_around, is_manifest, text_in
from krm.gitops.discovery.reach import declares_units
from krm.model.cluster.keys import Key
from krm.model.cluster.reach import is_policy, keeps_its_markers
from krm.model.items.results import Result
from krm.orchestrator.load.kustomization import FILE_NAMES
from krm.review.diff.entry_pairs import EntryPair
from krm.review.diff.mentions import Mentions
from krm.review.diff.trees import Trees
from krm.review.diff.unknowns import finding_keys
from krm.review.diff.walking import BothSides, SideFailed, walk_both
from krm.review.locality import ClusterChange, Neighbours, Term


class Shortcut:
    """The state that all walks of one comparison share, to skip the units that a change cannot reach."""

    def __init__(self, trees: Trees, layout: Layout | None, *, is_taken: bool, validates: bool) -> None:
        """Unless it `is_taken`, everything is rendered and checked, which must give the same report."""
        self._trees, self._layout = trees, layout
        self.is_taken = is_taken
        self._validates = validates
        self._mentions = Mentions(trees.new.repository)

    def applies_to(self, pair: EntryPair) -> bool:
        return self._trees.can_share_units and not pair.either.is_named

    def walk_both(self, old: Walk, new: Walk) -> tuple[BothSides, ClusterChange]:
        """Run the walks, with the builds that the change cannot reach skipped."""
        outlines: dict[Key, Outline] = {}
        needed: set[Key] = set()
        enable_helm = self._trees.new.repository.options.build.enable_helm

        def skips(unit: Unit, folder: str, outline: Outline) -> bool:
            # A chart that is rendered later may ask for anything, or declare a unit that does.
            if unit.renderer.is_controller and enable_helm:
                return False
            outlines[unit.key] = outline
            return (
                unit.key not in needed
                and not self._trees.changed.touches(outline.inputs | {f"{folder}/"})
                and all(self._leads_nowhere(file) for file in outline.manifests)
            )

        def needs(units: Iterator[Unit]) -> bool:
            needed.update(unit.key for unit in units)
            old.forget(lambda unit: unit.is_skipped and unit.key in needed)
            return new.forget(lambda unit: unit.is_skipped and unit.key in needed)

        new.context.skips = skips if self.is_taken else None
        while True:
            try:
                cluster = new.run(lambda key: not enable_helm)
            except InputError as error:
                raise SideFailed(error, is_new=True) from None
            skipped = {unit: outlines[unit.key] for unit in cluster.units if unit.is_skipped}
            if needs(self._mentions.holders(skipped, _asked_for(new), cluster.objects)):
                continue
            both = walk_both(old, new, self._trees)
            assert both.old
            assert both.new
            change = ClusterChange(both.old, both.new)
            is_touched = change.objects or self._files_of(change)
            if not (is_touched and change.is_local and needs(self._neighbours(skipped, change))):
                return both, change

    def is_contained(self, change: ClusterChange) -> bool:
        """Return whether a change to a cluster is local, and brings no new result."""

        def key(result: Result) -> object:
            (known,) = finding_keys([result], self._trees)
            return known, result.severity, self._trees.neutral(result.help)

        files = self._files_of(change)
        if self._restricts_from_outside(change, files):
            return False
        if not (change.objects or files):
            return True
        texts = [tuple(map(text_in, self._trees.files.real_paths(path))) for path in files]
        if any(not old for old, _ in texts) and any(not new for _, new in texts):  # findings move with a file
            return False
        if not (change.is_local and all(keeps_its_markers(*pair) for pair in texts)):
            return False
        neighbours = Neighbours(change.terms, IN_REVIEW if self._validates else IN_A_BUILD)
        before = neighbours.check(change.old)
        is_alike = before.is_like(neighbours.check(change.new, before.units), key)
        return is_alike and not (self._validates and change.has_new_problems(key))

    def _restricts_from_outside(self, change: ClusterChange, own_files: set[str]) -> bool:
        """Return whether a changed file that no unit reads may hold what restricts one, such as a project."""
        one_of_each = {unit.renderer: unit for unit in change.new.units}.values()
        words = {word for unit in one_of_each for word in applier_of(unit).restricting_words}
        files = self._trees.files
        texts = (text_in(real) for path in files.deployable - own_files for real in files.real_paths(path))
        return any(word in text for text in texts for word in words)

    def _files_of(self, change: ClusterChange) -> set[str]:
        units = *change.old.units, *change.new.units
        return self._trees.files.read_by(set().union(*(unit.inputs for unit in units)))

    def _neighbours(self, skipped: dict[Unit, Outline], change: ClusterChange) -> Iterator[Unit]:
        shown = repr([each.body for pair in change.objects for each in pair if each])
        yield from (each for each in skipped if self._mentions.bears_on_report(each, skipped[each], shown))
        yield from self._mentions.holders(skipped, change.terms, change.new.objects)

    def _leads_nowhere(self, file: str) -> bool:
        """Return whether a file holds neither a unit that the change may reach, nor a policy for others."""
        for group, kind in self._mentions.file(file).types:
            declared = unit_kinds().get((group, kind))
            if "$" in group + kind or is_policy(group, kind):
                return False
            if declared and not (declared.chart_values and self._spares_charts):
                return False
        return True

    @cached_property
    def _spares_charts(self) -> bool:
        """Whether a release is sure to read no changed file, and to declare no unit that might."""
        files, repository, layout = self._trees.files, self._trees.new.repository, self._layout
        if layout is None:
            return False
        for path in files.paths:
            pairs = list(zip(files.real_paths(path), files.roots, strict=True))
            is_no_values_file = (
                path in files.bystanders
                or os.path.basename(path) in FILE_NAMES
                or any(is_manifest(real) for real, _ in pairs)
            )
            if not is_no_values_file or any(chart_around(*each) for each in pairs):
                return False
        charts = (file for file in layout.survey.files if file.endswith(f"/{CHART_FILE}"))
        return not any(declares_units(f"{os.path.dirname(file)}/", repository) for file in charts)


def render_in_full(walks: Sequence[Walk | None]) -> bool:
    """Have the next runs render what was skipped. Return whether there is any such unit."""
    forgotten = []
    for walk in filter(None, walks):
        walk.context.skips = None
        forgotten.append(walk.forget(lambda unit: unit.is_skipped))
    return any(forgotten)


def _asked_for(walk: Walk) -> set[Term]:
    return {Term(name, kind) for _, objects in walk.answered() for kind, name in objects.questions()}
