"""`krm check` of a whole repository that, after an edit, renders only the units that the edit can reach.

Each run opens the repository anew, so no cache of a renderer can go stale. Only whole units are carried over.
"""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from copy import copy
from typing import NamedTuple

from krm.base.buffers import BUFFERS
from krm.base.errors import InputError
from krm.gitops.core.config import FILE_NAME
from krm.gitops.core.options import RepositoryOptions
from krm.gitops.core.repository import Repository
from krm.gitops.core.units import Unit
from krm.gitops.core.walk import RenderedCluster, Walk
from krm.gitops.discovery.deployers import EntryPoint
from krm.gitops.discovery.entry_points import open_walk
from krm.gitops.discovery.layout import Layout
from krm.gitops.discovery.manifests import text_in
from krm.gitops.discovery.survey import Survey
from krm.lsp.edited_tree import EditedTree
from krm.lsp.observed import Observed, file_of, is_kustomization
from krm.model.items.findings import Finding, Policy, settle
from krm.model.items.results import Result
from krm.model.masking.notes import note_resources
from krm.model.resources.derived import freeze
from krm.model.schema.crd import is_crd
from krm.orchestrator.load.kustomization import FILE_NAMES
from krm.orchestrator.load.paths import ancestors, display
from krm.orchestrator.operations import Step
from krm.review.check.components import ComponentUse
from krm.review.check.entry_points import CheckedEntry, check_entry, check_rendered
from krm.review.check.memo import Memo
from krm.review.check.one_repository import Unreached, check_scope, findings_of
from krm.review.check.scope import Scope
from krm.review.explain.recording import Recorder
from krm.review.explain.searching import lineage
from krm.sdk import Resource, ResourceList

_FEW_ENTRY_POINTS = 3
Preview = Callable[[list[Finding], list[Finding], set[object]], None]
"""Takes the old and the new findings of one entry point, and the identities that any is known to have."""


class Cancelled(BaseException):
    """A newer edit has made the run useless. What it has finished is kept."""


class _Kept(NamedTuple):
    checked: CheckedEntry
    walk: Walk
    cluster: RenderedCluster
    inputs: dict[Unit, set[str]]
    """Of the units that no change has reached since."""
    memo: Memo
    edited: frozenset[str] = frozenset()
    is_current: bool = True


class IncrementalCheck:
    """The working directory must be the root, since findings name files from there."""

    def __init__(self, root: str, options: RepositoryOptions, flags: Policy) -> None:
        self.root = root
        self._options = options
        self._flags = flags._replace(is_check=True)
        self._edited: frozenset[str] = frozenset()  # since the layout was made
        self._declaring: frozenset[str] = frozenset()  # the files that declare units
        self.forget_all()

    def fork(self) -> "IncrementalCheck":
        twin = copy(self)
        twin._kept = dict(self._kept)
        return twin

    def forget_all(self) -> None:
        self._kept: dict[object, _Kept] = {}
        self._files = EditedTree(self.root)
        self._layout: Layout | None = None
        self._unreached: Unreached = {}
        # A change to one of these files, or to a file with one of these words, bears on every unit.
        self._settings = frozenset([f"{self.root}/{FILE_NAME}"])
        self._searched_words: frozenset[str] = frozenset()
        # So does a change to one of these files, if a search then has another answer.
        self._searches: dict[Callable[[Repository], object], object] = {}
        self._searched_files: frozenset[str] = frozenset()
        self._must_search = False

    def note(self, paths: Collection[str], *, came_or_went: bool, is_plain: bool = False) -> None:
        """Take note of files that have changed. A file that comes or goes can change any entry point.

        `is_plain` says that the files are known to have kept their markers.
        """
        changed = frozenset(each for path in paths for each in _covering(path))
        if changed & self._settings or any(map(self._has_searched_word, paths)):
            self.forget_all()
        if came_or_went:  # git is asked again what it ignores
            self._files, self._layout = EditedTree(self.root), None
        self._must_search |= came_or_went or not self._searched_files.isdisjoint(paths)
        self._edited = self._edited.union(paths)
        for key, kept in self._kept.items():
            stale = {
                unit
                for unit, inputs in kept.inputs.items()
                # The help for a missing file names its neighbours.
                if (came_or_went and unit.has_failed)
                or not inputs.isdisjoint(paths if unit.only_lists_folders and not came_or_went else changed)
            }
            if stale or came_or_went or not changed.isdisjoint(kept.checked.entry.files):
                inputs = {unit: own for unit, own in kept.inputs.items() if unit not in stale}
                memo = kept.memo if is_plain and not came_or_went else Memo()
                edited = kept.edited.union(paths)
                self._kept[key] = kept._replace(inputs=inputs, memo=memo, edited=edited, is_current=False)

    def run(self, is_cancelled: Callable[[], bool], preview: Preview = lambda *_: None) -> Sequence[Finding]:
        """Return the findings. If that takes long, `preview` hears of each entry point."""
        try:
            with Repository(self.root, self._options, files=self._files) as repository:
                try:
                    self._carry_searches_over(repository)
                    return self._check(repository, is_cancelled, preview)
                finally:
                    self._searches = repository.searches
                    self._searched_files |= repository.searched_files
                    self._settings |= repository.settings_paths() | repository.found_files
                    self._searched_words |= {word.decode() for word in repository.searched_words}
        except InputError as error:
            return settle([Result.from_error(error)], self._flags)

    def readers(self, path: str) -> list[Unit]:
        return [unit for kept in self._reading(path) for unit in _readers(kept, path)]

    def observe(self, path: str) -> Observed:
        """Return what becomes of a file. Its readers and their parents are rendered once more for that."""
        rendered, observer, included = [], Recorder(lambda resource: True), {path}
        with Repository(self.root, self._options, files=self._files) as repository:
            for kept in self._reading(path):
                again = {each for unit in _readers(kept, path) for each in lineage(unit)}
                walk = open_walk(repository, kept.checked.entry, observer)
                walk.carry_over(kept.walk, [unit for unit in kept.cluster.units if unit not in again])
                rendered.append((kept.checked.entry, cluster := walk.run()))
                note_resources(each for each in cluster.resources if not is_crd(each))
            if is_kustomization(path):
                survey = Survey(repository, [])
                reached = survey.reached_from([os.path.dirname(path)], through_units=False)
                included |= {*reached, *(f"{each}/{name}" for each in reached for name in FILE_NAMES)}
        return Observed(path, rendered, observer, included)

    def _carry_searches_over(self, repository: Repository) -> None:
        known = self._searches
        repository.searches = (
            {search: search(repository) for search in known} if self._must_search else dict(known)
        )
        if repository.searches != known:
            self._kept = {}
        self._must_search = False

    def _has_searched_word(self, path: str) -> bool:
        text = text_in(path) if self._searched_words and path.endswith((".yaml", ".yml")) else ""
        return any(word in text for word in self._searched_words)

    def _reading(self, path: str) -> list[_Kept]:
        """Return the entry points that read a file. What nothing deploys counts only if there is no other."""
        found = [kept for kept in self._kept.values() if any(_readers(kept, path))]
        entries = ((kept, kept.checked.entry) for kept in found)
        return [kept for kept, entry in entries if entry.is_deployed and entry.role != "part"] or found

    def _check(
        self, repository: Repository, is_cancelled: Callable[[], bool], preview: Preview
    ) -> Sequence[Finding]:
        def check_one(entry: EntryPoint) -> CheckedEntry:
            if is_cancelled():
                raise Cancelled
            used.add(_key(entry))
            return self._check_entry(scope, entry, _Watching(policy, is_cancelled, edited))

        used: set[object] = set()
        edited = "\n".join(map(text_in, self._edited & BUFFERS.keys()))
        earlier, policy = self._layout, repository.policy(self._flags)
        survey = earlier and earlier.survey.after_edits(repository, self._edited)
        stale = [kept for kept in self._kept.values() if not kept.is_current]
        if self._searched_words and self._declaring & self._edited:  # units look at what others declare
            self._check_all_again()
        if earlier:  # a new survey takes long and seldom finds other entry points, so the old ones come first
            layout = earlier.anew(survey or earlier.survey.for_repository(repository))
            scope = Scope(repository, [display(self.root)], layout)
            shown = [each for each in stale if _is_shown(each)]
            for each in _unlike_first(shown) if len(self._kept) > _FEW_ENTRY_POINTS or not survey else ():
                sides = each.checked.findings, check_one(each.checked.entry).findings
                old, new = ([one for one in side if policy.shows(one.severity, one.code)] for side in sides)
                held = (
                    one for kept in filter(_is_shown, self._kept.values()) for one in kept.checked.findings
                )
                preview(old, new, {one.identity for one in held} if old else set())
        if not survey:
            used.clear()
            scope = Scope(repository, [display(self.root)])
            if (declaring := frozenset(scope.layout.survey.declarations)) != self._declaring:
                self._check_all_again()  # it matters whether an entry point has all units
                self._declaring = declaring
        before = [each.checked for each in stale]
        is_plain = all(each.entry.is_deployed and not each.entry.is_alone for each in before) and all(
            not is_kustomization(path) and any(path in each.coverage.rendered for each in before)
            for path in self._edited
        )
        self._unreached = dict(self._unreached) if survey and is_plain else {}
        report = check_scope(scope, policy, lambda entries: list(map(check_one, entries)), self._unreached)
        if earlier and survey and scope.layout.sources != earlier.sources:  # these decide what it leaves out
            self._layout = None
            return self._check(repository, is_cancelled, preview)
        self._layout, self._edited = scope.layout, frozenset()
        self._kept = {key: kept for key, kept in self._kept.items() if key in used}
        return report.findings

    def _check_all_again(self) -> None:
        self._kept = {key: kept._replace(memo=Memo(), is_current=False) for key, kept in self._kept.items()}

    def _check_entry(self, scope: Scope, entry: EntryPoint, components: "_Watching") -> CheckedEntry:
        repository, policy = scope.layout.repository, components.policy
        if (kept := self._kept.get(_key(entry))) and kept.is_current:
            return kept.checked
        try:
            walk = open_walk(repository, entry, components)
            walk.context.is_only_checked = True
            # Whether a Component's entry ever matches is counted over all builds of a kustomization.
            if kept and not (components.observer_for(entry) and kept.checked.components.runs):
                walk.carry_over(kept.walk, kept.inputs)
                repository.used_sources |= kept.checked.coverage.used_sources
            cluster = walk.run()
        except InputError:
            self._kept.pop(_key(entry), None)
            return check_entry(scope, policy, entry)
        freeze(cluster.resources)
        shows_notes = policy.with_notes or policy.severity
        memo = kept.memo.after(kept.cluster, cluster, kept.edited) if kept and not shows_notes else Memo()
        memo.recorder = components.recorder
        checked = check_rendered(scope, policy, entry, cluster, components, memo=memo)
        known = {
            (id(unit.results), unit.declaration): own for unit, own in (kept.inputs if kept else {}).items()
        }
        inputs = {
            unit: known.get((id(unit.results), unit.declaration)) or _inputs_of(unit)
            for unit in cluster.units
        }
        self._kept[_key(entry)] = _Kept(checked, walk, cluster, inputs, memo)
        return checked


class _Watching(ComponentUse):
    """Cancels a build, and records the objects that an edited text names: most findings are on those."""

    def __init__(self, policy: Policy, is_cancelled: Callable[[], bool], edited: str) -> None:
        super().__init__(policy)
        self.policy = policy
        self.recorder = Recorder(lambda resource: resource.original.name in edited) if edited else None
        self._is_cancelled = is_cancelled

    def loaded(self, resources: list[Resource]) -> None:
        if self.recorder:
            self.recorder.loaded(resources)

    def ran(self, step: Step, items: ResourceList) -> None:
        if self._is_cancelled():
            raise Cancelled
        super().ran(step, items)
        if self.recorder:
            self.recorder.ran(step, items)


def _is_shown(kept: _Kept) -> bool:
    """Return whether an entry point's findings reach the report as they are."""
    return findings_of(kept.checked) is kept.checked.findings


def _unlike_first(stale: Sequence[_Kept]) -> Iterator[_Kept]:
    """Yield first the entry point whose edited units read the most new files. A twin seldom has news."""
    unread = {
        index: set().union(*(unit.inputs for unit in kept.cluster.units if unit not in kept.inputs))
        for index, kept in enumerate(stale)
    }
    while any(unread.values()):
        index = max(unread, key=lambda each: len(unread[each]))
        yield stale[index]
        read = unread.pop(index)
        for others in unread.values():
            others -= read
    yield from (stale[index] for index in unread)


def _key(entry: EntryPoint) -> object:
    return entry._replace(synced_by=None), entry.synced_by and repr(entry.synced_by.body)


def _covering(path: str) -> set[str]:
    """Return the entries of `Unit.inputs` that stand for a file."""
    return {path, *(f"{folder}/" for folder in ancestors(os.path.dirname(path)))}


def _inputs_of(unit: Unit) -> set[str]:
    """Return what a unit may have read, and the files that it points into, whose lines may move."""
    places = (unit.declaration.at, *(result.at for result in unit.results))
    return unit.possible_inputs() | {file_of(at) for at in places if at}


def _readers(kept: _Kept, path: str) -> Iterator[Unit]:
    return (
        unit for unit in kept.cluster.units if path in unit.inputs or file_of(unit.declaration.at) == path
    )
