"""Account for every changed file: each ends as reviewed, unreviewed, not deployed or no manifest.

The account starts from the list of changed files, and not from the units that were found. So a file that
discovery has missed, for whatever reason, cannot end as reviewed.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from krm.gitops.discovery.coverage import Coverage
from krm.gitops.discovery.layout import Layout
from krm.gitops.discovery.manifests import chart_around, is_switched_off
from krm.orchestrator.load.loader import kustomization_names
from krm.orchestrator.load.paths import ancestors
from krm.review.diff.entry_pairs import EntryPair
from krm.review.diff.outcomes import Outcome
from krm.review.diff.reporting.report import AccountedFile, NotCompared
from krm.review.diff.trees import Trees
from krm.review.diff.unknowns import BY_HAND
from krm.review.styles import counted

_EXCLUDE = "if nothing deploys it, list it under exclude: in .krm.yaml"


class Account:
    def __init__(
        self,
        trees: Trees,
        layout: Layout | None,
        compared: Sequence[tuple[EntryPair, Outcome]],
        coverage: Coverage,
        switched_off: Mapping[str, str],
    ) -> None:
        """`layout` is that of the new tree, and `coverage` that of both.

        `switched_off` has the pairs that seem so, by name, each with the reason.
        """
        self._trees, self._layout = trees, layout
        self._compared = compared
        self.coverage = coverage
        self._index(switched_off)
        # What is switched off may be the only build of files that a live unit reads out of sight.
        unseen = {
            path for path, found in self._blockers.items() if not all(each.has_failed for each in found)
        }
        doubted = {pair.name for pair, outcome in compared if switched_off and unseen & outcome.inputs}
        if not doubted.isdisjoint(switched_off):
            self._index({name: reason for name, reason in switched_off.items() if name not in doubted})

    def _index(self, switched_off: Mapping[str, str]) -> None:
        self.switched_off = switched_off
        live = [(pair, outcome) for pair, outcome in self._compared if pair.name not in switched_off]
        self._why_off = {
            path: switched_off[pair.name]
            for pair, outcome in self._compared
            if pair.name in switched_off
            for path in outcome.inputs
        }
        self._read = self._trees.changed_settings.union(*(each.read for _, each in live))
        self._built: dict[str, list[EntryPair]] = defaultdict(list)
        self._blockers: dict[str, list[NotCompared]] = defaultdict(list)
        for pair, outcome in live:
            for path in outcome.built:
                self._built[path].append(pair)
            for unknown in outcome.not_compared:
                for path in self.files_left_by(pair, unknown):
                    self._blockers[path].append(unknown)

    def files_left_by(self, pair: EntryPair, unknown: NotCompared) -> frozenset[str]:
        """Return the changed files that are unreviewed because of one unit."""
        if self.is_undeployed(pair) or pair.name in self.switched_off:
            return frozenset()
        # A unit that has read a file is better evidence than a guess that another might.
        guessed = unknown.suspects | unknown.files if pair.is_speculative else unknown.suspects
        return (guessed - self._read).union(() if pair.is_speculative else unknown.files)

    def is_undeployed(self, pair: EntryPair) -> bool:
        return not pair.either.is_deployed and self._is_all_in_sight

    def may_be_read_by_a_unit(self, path: str) -> bool:
        """Return whether a controller's unit has read a file, or a build that is not compared may."""
        return path in self._read or path in self._blockers

    def may_have_unseen_effect(self, path: str) -> bool:
        """Return whether a file is worth building alone, if no unit has rendered it."""
        if path in self._why_off and not self.may_be_read_by_a_unit(path):
            return False
        real = self._trees.files.real_paths(path)[1]
        # A root is applied by hand or from elsewhere, so only what it leads to has been compared.
        is_root = any(real in pair.either.files for pair, _ in self._compared)
        return is_root or path in self._blockers or not self._is_in_sight(path)

    def _is_in_sight(self, path: str) -> bool:
        """Return whether every unit that could deploy a file has been rendered."""
        real = self._trees.files.real_paths(path)[1]
        return self._is_all_in_sight and self._layout is not None and self._layout.is_in_a_source(real)

    def of(self, paths: Iterable[str]) -> list[AccountedFile]:
        return [self._accounted(path) for path in sorted(paths)]

    def _accounted(self, path: str) -> AccountedFile:
        if path in self._trees.changed.absent:
            return AccountedFile(
                path,
                "unreviewed",
                "it is not checked out",
                "update the submodule, or widen the sparse checkout",
            )
        if blockers := self._blockers.get(path):
            # A unit that names the file is a better reason than one that may lead to any file.
            readers = [each for each in blockers if path in each.files]
            named = readers or blockers
            first = min(named, key=lambda each: (not each.unit, not each.has_failed, each.unit, each.cluster))
            others = len({each.unit or each.cluster for each in named if each.unit or not first.unit}) - 1
            more = f" and {counted(others, 'other')}" if others else ""
            subject = f"{first.unit or first.cluster}{more}"
            doubt = (
                f"not compared in {subject}" if readers else f"no unit in sight reads it, but {subject} may"
            )
            reason = f"{doubt}: {first.reason}"
            return AccountedFile(
                path, "unreviewed", reason, first.remedy, any(not each.is_added for each in blockers)
            )
        if path in self._read or not all(map(self.is_undeployed, self._built.get(path, ()))):
            return AccountedFile(path, "reviewed")
        if path in self._why_off:
            return AccountedFile(path, "not deployed", self._why_off[path])
        if path not in self._built and path not in self._trees.files.deployable:
            return AccountedFile(path, "no manifest")
        if reason := self._why_not_deployed(path):
            return AccountedFile(path, "not deployed", reason)
        reason = "nothing in sight reads it, and it cannot be built alone"
        if not self.coverage.left_out.isdisjoint(self._trees.files.real_paths(path)):
            reason = "it renders nothing with the chart's default values"
        return AccountedFile(path, "unreviewed", reason, f"{BY_HAND}; {_EXCLUDE}")

    def _why_not_deployed(self, path: str) -> str:
        repository, reals = self._trees.new.repository, self._trees.files.real_paths(path)
        left_out = self._layout.survey.left_out if self._layout else {}
        if reason := next((left_out[each] for each in ancestors(reals[1]) if each in left_out), ""):
            return reason
        if repository.is_in_excluded(reals[1]):
            return "it is excluded"
        if self._is_in_sight(path):
            return "no cluster deploys it"
        if is_switched_off(path) and self._layout and self._layout.survey.declarations:
            return "its folder is named as an archive"
        if path in self._built or any(map(chart_around, reals, self._trees.files.roots)):
            return ""
        folders = list(map(os.path.dirname, reals))
        if any(map(kustomization_names, folders)):
            return "no kustomization that is built includes it"
        has_unit = not (
            self.coverage.folders.isdisjoint(folders) and self.coverage.left_out.isdisjoint(reals)
        )
        return "the unit for its folder leaves it out" * has_unit

    @cached_property
    def _is_all_in_sight(self) -> bool:
        deployed = [(pair, outcome) for pair, outcome in self._compared if pair.either.is_deployed]
        coverage = Coverage.joined(
            [c for _, each in deployed for c in (each.old_coverage, each.new_coverage)]
        )
        return (
            any(pair.either.role == "cluster" for pair, _ in deployed)
            and not coverage.has_blind_spot
            and not any(each.suspects for _, outcome in deployed for each in outcome.not_compared)
        )
