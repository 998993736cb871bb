"""Tell, from positive evidence alone, that an entry point which no unit leads to is switched off.

That nothing in sight deploys a folder proves little, since Terraform or a person may. So it takes the name of
an archive, a comment, or a unit that passes the file over; and what leads to further units is never off.
"""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from krm.gitops.discovery.coverage import Coverage
from krm.gitops.discovery.declarations import recognizers
from krm.gitops.discovery.deployers import EntryPoint
from krm.gitops.discovery.manifests import is_exhibit, is_switched_off, resources_in, text_in
from krm.gitops.discovery.survey import Survey
from krm.review.commented_out import entries_in, own_unit_paths_in
from krm.review.diff.entry_pairs import EntryPair, EntryPairs
from krm.review.diff.outcomes import Outcome
from krm.review.diff.trees import Trees

_MANUAL = re.compile(r"\.md$")
_SCRIPT = re.compile(
    r"(\.sh|\.tf|\.hcl|Makefile|[jJ]ustfile|Jenkinsfile|(Taskfile|\.gitlab-ci|/workflows/[^/]+)\.ya?ml)$"
)
_APPLIES = r"(?:\b(?:apply|create)\b.* -[fk]|--path[ =]|\bpath *=|file\()"


def switched_off_pairs(
    trees: Trees, finder: EntryPairs, compared: Sequence[tuple[EntryPair, Outcome]], paths: Sequence[str]
) -> dict[str, str]:
    """Return the names of the pairs that read a changed file and are switched off, each with the reason."""
    asked_for = map(trees.new.repository.relative, paths or [trees.new.top])
    if not finder.layout or any(is_exhibit(f"{path}/") for path in asked_for):
        return {}

    @cache
    def evidence(is_new: bool) -> _Evidence:
        layout = finder.layout if is_new else finder.old_layout  # the old tree is slow to survey
        assert layout
        return _Evidence(trees, layout.survey, compared, is_new)

    found = {}
    for pair, outcome in compared:
        if not outcome.inputs or pair.either.is_named:
            continue
        if pair.either.role == "cluster" and not _has_moved_to_an_archive(outcome, trees):
            continue
        reason = evidence(bool(pair.new)).against(pair.either, outcome.inputs)
        # What the change itself switches off still runs when the change lands.
        if reason and (not (pair.old and pair.new) or evidence(False).against(pair.old, outcome.inputs)):
            found[pair.name] = reason
    return found


def _has_moved_to_an_archive(outcome: Outcome, trees: Trees) -> bool:
    """Return whether a cluster's paths only work from within an archive, and so in no controller."""
    roots = [trees.new.repository.relative(each.root) for each in outcome.new_coverage.sources]
    return bool(roots) and all(is_switched_off(f"{each}/") for each in roots)


def _paths_of(entry: EntryPoint) -> Sequence[str]:
    return entry.files or [f"{entry.path}/{name}" for name in entry.manifests] or [entry.path]


def _leads_to_units(entry: EntryPoint, survey: Survey) -> bool:
    tops = _paths_of(entry)
    below = survey.reached_from(tops) - survey.reached_from(tops, through_units=False)
    return any(_declares(each, survey) and not _is_archived(each, survey) for each in below)


def _declares(path: str, survey: Survey) -> bool:
    return path in survey.declarations or any(tool.declares_by_chart(path) for tool in recognizers())


def _is_archived(path: str, survey: Survey) -> bool:
    return is_switched_off(survey.repository.relative(path))


class _Evidence:
    """What one side of a change says."""

    def __init__(
        self, trees: Trees, survey: Survey, compared: Sequence[tuple[EntryPair, Outcome]], is_new: bool
    ) -> None:
        self._trees, self.survey, self._compared, self._is_new = trees, survey, compared, is_new

    def against(self, entry: EntryPoint, changed: Iterable[str]) -> str:
        """Return why an entry point seems to be switched off, as the reason for its changed files."""
        survey = self.survey
        if all(_is_archived(each, survey) for each in survey.declarations):
            return ""  # whatever deploys this repository is out of sight
        if _leads_to_units(entry, survey):  # so most reviews search for no evidence
            return ""
        own = _paths_of(entry)
        if not self._live.inputs.isdisjoint(own):
            return ""
        if is_switched_off(f"{entry.name}/"):
            # An overlay in an archive may be the only build of a live base.
            is_own = entry.files or all(map(is_switched_off, changed))
            if is_own and not (self._is_called_like_its_folder(entry) or self._has_script(own)):
                return f"only {entry.name} reads it, which is named as an archive"
            return ""
        if "bootstrap" in entry.name:
            return ""
        if all(each in self._commented_out for each in own) and not self._has_script(own):
            return f"what would deploy it is commented out in {self._commented_out[own[0]]}"
        if entry.files and all(map(self._is_passed_over, own)) and not self._has_guide(own):
            return f"only {entry.name} reads it, which the unit for that folder leaves out"
        return ""

    @cached_property
    def _live(self) -> Coverage:
        """What the walks with units have read."""
        parts = []
        for pair, outcome in self._compared:
            coverage = outcome.new_coverage if self._is_new else outcome.old_coverage
            if not self._is_new:  # a unit that both sides share has the new side's paths
                in_old = self._trees.changed.in_old
                inputs, left_out = (
                    frozenset(map(in_old, each)) for each in (coverage.inputs, coverage.left_out)
                )
                coverage = coverage._replace(inputs=inputs, left_out=left_out)
            has_units = pair.either.files or not coverage.inputs.isdisjoint(self.survey.declarations)
            if has_units and not (pair.is_speculative or is_switched_off(f"{pair.either.name}/")):
                parts.append(coverage)
        return Coverage.joined(parts)

    @cached_property
    def _commented_out(self) -> dict[str, str]:
        """All that a comment in a deployed file would lead to, each with that file."""
        survey = self.survey
        found: dict[str, str] = {}
        folders = {file: folder for folder, file in survey.folders.items()}
        for file in sorted(self._live.inputs):
            if file in folders:
                reach = survey.reached_from(entries_in(file, folders[file]))
            elif file in survey.files:
                reach = survey.reached_from(own_unit_paths_in(text_in(file), survey.repository))
                if any(_declares(each, survey) for each in reach):  # a root is often applied in another way
                    continue
            else:
                continue
            if reach and not self._trees.changed.touches([file]):
                found |= dict.fromkeys(reach, survey.repository.relative(file))
        return found

    def _is_passed_over(self, file: str) -> bool:
        """Return whether a unit excludes a file, or has a kustomization that lists its siblings only."""
        survey, folder = self.survey, os.path.dirname(file)
        siblings = survey.manifests_of(folder) if survey.folders.get(folder) in self._live.inputs else ()
        return file in self._live.left_out or not survey.declarations.keys().isdisjoint(siblings)

    def _is_called_like_its_folder(self, entry: EntryPoint) -> bool:
        """Return whether the folder with an archive's name is that of an app, such as `apps/archive`."""
        folders = {each for each in entry.name.split("/") if is_switched_off(f"{each}/")}
        files = self.survey.reached_from(_paths_of(entry), through_units=False) & self.survey.files.keys()
        objects = (one for file in files for one in resources_in(file))
        return any(not folders.isdisjoint((each.name, each.namespace)) for each in objects)

    def _has_guide(self, files: Sequence[str]) -> bool:
        """Return whether a script or a manual names one of the files, which is then applied by hand."""
        texts = (*self._scripts, *self._texts_of(_MANUAL))
        return any(os.path.basename(file) in text for text in texts for file in files)

    def _has_script(self, paths: Sequence[str]) -> bool:
        """Return whether a script applies one of the paths, or a folder that their declarations name."""
        survey = self.survey
        declared = ((one, file) for file in paths for one in survey.declarations.get(file, ()))
        folders = {*(path for each in declared for path in survey.targets_of(*each)), *paths}
        names = "|".join(re.escape(survey.repository.relative(os.path.normpath(each))) for each in folders)
        usage = re.compile(rf"""(?m)^[^#\n]*{_APPLIES}["' ]*(?:[^\s"']*[.}})]/)?(?:{names})/?(?![\w./-])""")
        return any(map(usage.search, self._scripts))

    @cached_property
    def _scripts(self) -> list[str]:
        return self._texts_of(_SCRIPT)

    def _texts_of(self, pattern: re.Pattern[str]) -> list[str]:
        repository = self.survey.repository
        files = (each for each in repository.files.files_below(repository.root) if pattern.search(each))
        return [text_in(each) for each in files]
