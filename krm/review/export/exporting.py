"""`krm export`: render some paths, and bring a folder of files up to date.

report = export(["."], "rendered", RepositoryOptions(), Policy(), progress)
"""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from krm.base.errors import InputError
from krm.gitops.core.options import RepositoryOptions
from krm.gitops.core.workers import Progress
from krm.gitops.discovery.roots import repositories_around
from krm.model.items.findings import Finding, Policy, abridged, by_cause, merge
from krm.model.items.results import printable
from krm.orchestrator.load.paths import display, is_inside
from krm.review.export.folder import opened
from krm.review.export.index import Index, files_in, updated_index
from krm.review.export.moves import with_moved_objects
from krm.review.export.rendering import FAILED, RenderedEntry, Rendering
from krm.review.styles import counted


class Report(NamedTuple):
    findings: list[Finding]
    kept: dict[str, list[str]]
    """The units that keep their old files, by the reason."""
    outcome: str

    @property
    def has_failed(self) -> bool:
        return FAILED in self.kept or any(each.severity == "error" for each in self.findings)

    def summary(self) -> str:
        lines = [
            f"Not exported, since {reason}: {abridged(titles)}"
            for reason, titles in sorted(self.kept.items())
        ]
        return "".join(f"{printable(line)}\n" for line in [*lines, self.outcome])


def export(
    paths: Sequence[str],
    output: str,
    options: RepositoryOptions,
    flags: Policy,
    progress: Progress,
    *,
    is_strict: bool = False,
) -> Report:
    """Return what was done. With `is_strict`, a warning or an error leaves the folder as it is."""
    with opened(output) as folder:
        whole, targets = Rendering(), repositories_around(paths, options)
        whole.add(targets, flags, progress)
        if not whole.entries:  # an empty export would read as "delete it all"
            help = "name a repository, a cluster or folders with a kustomization"
            raise InputError("export-refused", f"there is nothing to render in {', '.join(paths)}", help=help)
        findings = by_cause(merge([*whole.findings, *(f for each in whole.entries for f in each.findings)]))
        if is_strict and any(each.severity != "info" for each in findings):
            return Report(findings, {}, "Nothing was exported, because of --strict")

        top = _top([repository.root for repository, _ in targets])
        rendered = dict(_below(top, entry) for entry in whole.entries)
        units = [(entry, unit) for entry, own in rendered.items() for unit in own.units.values()]
        files = {name: file for _, unit in units for name, file in (unit.files or {}).items()}
        if _is_of_another_tree(folder.index, top, rendered.keys(), files):
            message = f"{display(folder.path)} holds the export of another repository"
            raise InputError("export-refused", message, help="name another folder, or empty this one")
        gone, hidden = _vanished(folder.index.keys() - rendered.keys(), folder.index, top, whole)
        index = with_moved_objects(updated_index(folder.index, rendered, gone), folder.index, rendered)
        written, removed = folder.update(files, index)
    kept = defaultdict(list, {"another failure may hide it": sorted(hidden)} if hidden else {})
    for entry, unit in units:
        if unit.files is None:
            kept[unit.reason].append(f"{unit.title} in {entry}" if unit.title else entry)
    count = sum(unit.files is not None for _, unit in units)
    outcome = f"Exported {counted(count, 'unit')} as {counted(len(files), 'file')} to {display(folder.path)}"
    return Report(findings, kept, f"{outcome}: {written} written, {removed} removed")


def _is_of_another_tree(old: Index, top: str, entries: Set[str], files: Iterable[str]) -> bool:
    """Return whether no earlier entry point is here, and no object shows that one was only renamed."""
    if not old or entries & old.keys() or _is_named_from(top, old):
        return False
    return set(map(posixpath.basename, files)).isdisjoint(map(posixpath.basename, files_in(old)))


def _is_named_from(top: str, old: Index) -> bool:
    return any(os.path.exists(f"{top}/{entry}") for entry in old.keys() - {"."})


def _vanished(
    entries: Iterable[str], old: Index, top: str, rendering: Rendering
) -> tuple[set[str], set[str]]:
    """Of earlier entry points that were not rendered, return those that are gone and those that may be."""
    is_same_tree = _is_named_from(top, old)  # outside git, the names depend on the working directory
    gone, hidden = set(), set()
    for entry in entries:
        path = os.path.normpath(f"{top}/{entry}")
        is_searched, is_doubtful, is_left_out = (
            any(is_inside(path, folder) for folder in folders)
            for folders in (rendering.searched, rendering.doubtful, rendering.left_out)
        )
        if is_doubtful:
            hidden.add(entry)
        elif (is_searched and not is_left_out) or (is_same_tree and not os.path.lexists(path)):
            gone.add(entry)
    return gone, hidden


def _top(roots: Sequence[str]) -> str:
    """Return the folder from which entry points are named: their git repository, or one that holds them."""
    if len(roots) == 1 and os.path.exists(f"{roots[0]}/.git"):
        return roots[0]
    here = os.getcwd()
    return here if all(is_inside(root, here) for root in roots) else os.path.commonpath(roots)


def _below(top: str, entry: RenderedEntry) -> tuple[str, RenderedEntry]:
    """Return the entry point's name, and the entry with its units' files in the folder of that name."""
    if not is_inside(entry.path, top):
        raise InputError("export-refused", f"{display(entry.path)} is outside the repository")
    name, units = os.path.relpath(entry.path, top), {}
    for key, unit in entry.units.items():
        files = unit.files and {posixpath.normpath(f"{name}/{p}"): file for p, file in unit.files.items()}
        units[key] = unit._replace(files=files)
    return name, entry._replace(units=units)
