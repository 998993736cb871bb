"""Render the entry points that some paths lead to, on all cores, as the files of each unit."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import NamedTuple

from krm.base.errors import InputError
from krm.gitops.charts.release import template_of
from krm.gitops.core.repository import Repository
from krm.gitops.core.units import Unit
from krm.gitops.core.workers import Progress, run_jobs
from krm.gitops.discovery.coverage import Coverage
from krm.gitops.discovery.deployers import EntryPoint
from krm.gitops.discovery.entry_points import open_walk
from krm.gitops.discovery.layout import Layout
from krm.model.items.findings import Finding, Policy, settle
from krm.model.items.results import Result
from krm.model.masking.masks import holds_secret_value, mask_text
from krm.model.masking.notes import current_notes, note_texts, separate_notes
from krm.model.resources.resource import Resource
from krm.model.typed.model import Text
from krm.orchestrator.building import format_resources
from krm.orchestrator.load.loader import kustomization_names
from krm.orchestrator.load.paths import display, resolve
from krm.review.export.names import cluster_folder, file_name, unit_names

FAILED = "it failed"


class File(NamedTuple):
    content: bytes
    is_private: bool


class RenderedUnit(NamedTuple):
    parent: str | None
    files: dict[str, File] | None
    """By path from the entry point's folder. None if the unit keeps its old files."""
    title: str = ""
    reason: str = ""
    """Why there are no files."""
    inputs: frozenset[str] = frozenset()
    """What a unit without files may read."""
    has_foreign_source: bool = False


class RenderedEntry(NamedTuple):
    path: str
    units: dict[str, RenderedUnit]
    """By the names of `unit_names`."""
    findings: list[Finding]
    coverage: Coverage
    follows_units: bool = True
    """False for a build alone, which says nothing of the units that it declares."""


class Rendering:
    def __init__(self) -> None:
        self.entries: list[RenderedEntry] = []
        self.findings: list[Finding] = []
        self.searched: list[str] = []
        """The real folders in which entry points were looked for."""
        self.doubtful: list[str] = []
        """Those of them in which a failure may have hidden one."""
        self.left_out: list[str] = []

    def add(self, targets: Sequence[tuple[Repository, list[str]]], flags: Policy, progress: Progress) -> None:
        """Render each named kustomization, and all that is deployed from each other path."""
        folders, others = [], []
        for repository, paths in targets:
            policy = repository.policy(flags)
            self.findings += settle(repository.results, policy)
            for found, path in {resolve(os.getcwd(), Text(path)): path for path in paths}.items():
                if found.is_directory and kustomization_names(found.path):
                    folders.append((repository, policy, found.path))
                else:
                    others.append((repository, policy, path))
        repositories = [repository for repository, _ in targets]
        with _entered(repositories):
            # Outside git each folder may be a repository of its own, so all share one run.
            self.entries += run_jobs(
                lambda job: _render_folder(*job), folders, progress, _entered(repositories)
            )
            for repository, policy, path in others:
                self._search(Layout.at(repository, path), policy, progress)

    def _search(self, layout: Layout, policy: Policy, progress: Progress) -> None:
        repository, survey, coverage = layout.repository, layout.survey, Coverage()
        layout.has_root_charts = False
        if around := layout.clusters_around():
            message = f"the units in {display(survey.tops[0])} need the rest of their cluster"
            raise InputError("export-refused", message, help=f"name the cluster: {display(around[0].path)}")
        while wave := layout.next_entry_points(coverage):
            wave = [each for each in wave if each.is_deployed]
            done = run_jobs(partial(_render, repository, policy), wave, progress, repository)
            coverage = Coverage.joined([coverage, *(each.coverage for each in done)])
            self.entries += done
        unread = [error for file, error in survey.unreadable.items() if file not in coverage.inputs]
        results = [*survey.results, *(Result.from_error(each, "warning") for each in unread)]
        self.findings += settle(results, policy)
        self.searched += survey.tops
        self.doubtful += survey.tops if results or coverage.has_failure else ()
        self.left_out += survey.left_out


@contextmanager
def _entered(repositories: Sequence[Repository]) -> Iterator[None]:
    with ExitStack() as stack:
        for each in repositories:
            stack.enter_context(each)
        yield


def _render_folder(repository: Repository, policy: Policy, folder: str) -> RenderedEntry:
    clusters = (each for each in Layout(repository, [folder]).clusters if each.path == folder)
    alone = EntryPoint(repository.relative(folder), folder, "part", is_named=True)
    return _render(repository, policy, next(clusters, alone))


@separate_notes()  # so that what counts as secret does not depend on which entry points a worker had before
def _render(repository: Repository, policy: Policy, entry: EntryPoint) -> RenderedEntry:
    try:
        cluster = open_walk(repository, entry).run()
    except InputError as error:
        failed = {"": RenderedUnit(None, None, reason=FAILED)}
        coverage = Coverage(unfinished=frozenset([entry.path]), has_failure=True)
        return RenderedEntry(entry.path, failed, settle([Result.from_error(error)], policy), coverage)
    notes = current_notes()
    has_copies = bool(notes.known) or any(each.from_secret for each in notes.copies)
    note_texts(cluster.resources if has_copies else ())
    names = unit_names(cluster.units, mask_text if has_copies else str)
    units = {names[unit]: _rendered(unit, names, has_copies) for unit in cluster.units}
    findings = settle(cluster.unit_results, policy)
    return RenderedEntry(entry.path, units, findings, Coverage.of(cluster), entry.role != "part")


def _rendered(unit: Unit, names: dict[Unit, str], has_copies: bool) -> RenderedUnit:
    """Return a unit in the form that is exported.

    `has_copies` says that a value has left a Secret, so that any object may hold one.
    """
    parent = names[unit.parent] if unit.parent else None
    if unit.is_complete and not (unit.has_failed or unit.has_stand_ins):
        try:
            return RenderedUnit(parent, dict(_files_of(unit, names[unit], has_copies)))
        except InputError as error:  # a value that cannot be printed
            unit.results.append(Result.from_error(error))
    reason = FAILED if unit.has_failed else mask_text(unit.unknown) or "it needs values that git lacks"
    title = mask_text(str(unit)) if names[unit] else ""
    is_foreign = not unit.folders or any(each.folder is None for each in unit.sources)
    return RenderedUnit(parent, None, title, reason, frozenset(unit.possible_inputs()), is_foreign)


def _files_of(unit: Unit, folder: str, has_copies: bool) -> Iterator[tuple[str, File]]:
    mask = mask_text if has_copies else str
    by_name: dict[str, list[Resource]] = {}  # a chart may print one object twice, and masks make names equal
    for resource in unit.resources or ():
        by_name.setdefault(file_name(resource, mask), []).append(resource)
    folder = posixpath.join(cluster_folder(unit, mask), folder)
    # A chart's templates may print a Secret's value anywhere, and no step declares that.
    has_copies |= any(each.kind == "Secret" and template_of(each) for each in unit.resources or ())
    for name, resources in by_name.items():
        content = format_resources(resources).encode(errors="replace")
        is_private = unit.holds_secrets or resources[0].kind.lower() == "secret"
        may_hold_one = has_copies or b"kind: Secret\n" in content
        is_private = is_private or (may_hold_one and any(holds_secret_value(each.body) for each in resources))
        yield posixpath.join(folder, name), File(content, is_private)
