"""One repository as the editor has it, and its findings by file."""

import os
from collections.abc import Callable, Sequence

from krm.base.buffers import BUFFERS
from krm.base.errors import InputError
from krm.base.source import Source
from krm.gitops.core.options import RepositoryOptions
from krm.kyaml.read.reader import read_documents
from krm.lsp.disk import DiskState
from krm.lsp.incremental import IncrementalCheck
from krm.lsp.observed import Observed
from krm.model.cluster.reach import keeps_its_markers
from krm.model.items.findings import Finding, Policy, merge
from krm.model.items.results import Result
from krm.orchestrator.load.files import read_file
from krm.orchestrator.load.paths import display
from krm.review.formats import masked_again

_IGNORE_FILES = (".gitignore", ".gitmodules", ".sourceignore", ".krmignore")


class _HeldBack(Exception):
    """One entry point has failed on a text's syntax, so the others need not be tried."""


class Workspace:
    """Its methods need the root as the working directory."""

    def __init__(self, root: str, options: RepositoryOptions, flags: Policy) -> None:
        self.root = root
        self.check = IncrementalCheck(root, options, flags)
        self.disk = DiskState(root)
        self.is_current = False
        self._findings: Sequence[Finding] = ()
        # Texts that do not parse. The engine keeps the last one that did, so that nothing else flickers.
        self._untried: dict[str, bytes] = {}
        self._held_back: dict[str, Finding] = {}
        # The texts of open files that were deleted on disk. They count again once edited or restored.
        self._deleted: dict[str, bytes] = {}
        self._observed: Observed | None = None

    def edit(self, path: str, data: bytes | None) -> None:
        """Take the editor's text for a file, or None once it is closed."""
        self._untried.pop(path, None)
        self._deleted.pop(path, None)
        was_held_back = self._held_back.pop(path, None)
        error = _syntax_error(path, data) if data is not None else None
        if error and was_held_back:
            self._held_back[path] = error
        elif data is not None and error and not _syntax_error(path, _content(path)):
            self._untried[path], self.is_current = data, False
        else:
            self._show(path, data)

    def look_at_disk(self) -> None:
        changed, came_or_went = self.disk.changes()
        if any(path in self.disk.git_files or path.endswith(_IGNORE_FILES) for path in changed):
            self.check.forget_all()
        for path in came_or_went:
            if path in self._deleted:
                BUFFERS[path] = self._deleted.pop(path)
            elif path in BUFFERS and not os.path.lexists(path):
                self._deleted[path] = BUFFERS.pop(path)
        if changed := (changed - BUFFERS.keys()) | came_or_went:
            self.check.note(changed, came_or_went=bool(came_or_went))
            self.is_current, self._observed = False, None

    def refresh(self, is_cancelled: Callable[[], bool], publish: Callable[[], None] = lambda: None) -> None:
        """`publish` is called early if the work takes long, whenever a cluster has news."""
        found: set[object] = set()
        hidden: set[object] = set()

        def preview(old: list[Finding], new: list[Finding], held: set[object]) -> None:
            known = {each.identity for each in (*old, *self._findings)} - hidden
            added = [each for each in new if each.identity not in known]
            found.update(each.identity for each in new)
            hidden.difference_update(found)
            # What this cluster no longer finds in another file, a later one that had it still may.
            files = {*BUFFERS, *map(_file_of, added)}
            unseen = (each for each in old if each.identity not in found)
            gone = {f.identity for f in unseen if f.identity not in held or _file_of(f) in files} - hidden
            hidden.update(gone)
            if added or gone:
                self._findings = merge([*added, *(f for f in self._findings if f.identity not in gone)])
                publish()

        for path, data in list(self._untried.items()):
            self._try(path, data, is_cancelled)
            del self._untried[path]
        if not self.is_current:
            self._findings = self.check.run(is_cancelled, preview)
            self.is_current = True

    def give_up(self) -> None:
        """Keep the last findings after a crash, and start afresh at the next change."""
        for path, data in self._untried.items():
            self._show(path, data)
        self._untried.clear()
        self.check.forget_all()
        self.is_current = True

    def findings_by_file(self) -> dict[str, list[Finding]]:
        """Return the findings by real path. Those that lie in no file of this machine are under ""."""
        by_file: dict[str, list[Finding]] = {}
        for each in map(masked_again, self._findings):
            path = _file_of(each)
            by_file.setdefault(path if path in BUFFERS or os.path.isfile(path) else "", []).append(each)
        return by_file | {path: [error] for path, error in self._held_back.items()}

    def observed(self, path: str) -> Observed | None:
        """Return what becomes of a file, or None while its lines are not those that were rendered."""
        if path in self._held_back:
            return None
        if not self._observed or self._observed.path != path:
            self._observed = self.check.observe(path)
        return self._observed

    def _try(self, path: str, data: bytes, is_cancelled: Callable[[], bool]) -> None:
        """Hold a text back if `check` fails on its syntax. A chart's template, say, need not be YAML."""
        error, before, last_good = _syntax_error(path, data), self.check, _content(path)

        def stop_at_the_error(findings: Sequence[Finding]) -> None:
            if error and any((f.code, f.position) == (error.code, error.position) for f in findings):
                self._held_back[path] = error
                raise _HeldBack

        self.check = before.fork()
        self._show(path, data)
        is_kept = False
        try:
            findings = self.check.run(is_cancelled, lambda old, new, held: stop_at_the_error(new))
            stop_at_the_error(findings)
            self._findings, self.is_current, is_kept = findings, True, True
        except _HeldBack:
            pass
        finally:
            if not is_kept:
                self._show(path, last_good or b"")
                self.check = before

    def _show(self, path: str, data: bytes | None) -> None:
        """Let the engine see this text, or the disk's."""
        before = _content(path)
        BUFFERS.pop(path, None)
        BUFFERS.update({} if data is None else {path: data})
        if (after := _content(path)) != before:
            if path.endswith(_IGNORE_FILES):
                self.check.forget_all()
            is_plain = keeps_its_markers(
                *((each or b"").decode(errors="replace") for each in (before, after))
            )
            self.check.note([path], came_or_went=None in (before, after), is_plain=is_plain)
            self.is_current, self._observed = False, None


def _file_of(finding: Finding) -> str:
    return os.path.realpath(finding.position.file) if finding.position else ""


def _content(path: str) -> bytes | None:
    try:
        return read_file(path).data
    except InputError:
        return None


def _syntax_error(path: str, data: bytes | None) -> Finding | None:
    try:
        read_documents(Source(display(path), data or b""))
    except InputError as error:
        return Finding.of(Result.from_error(error))
    return None
