"""A kustomization that is open for an edit.

file = KustomizationFile.in_folder(".")
file.put("namespace", "shop")
file.save()
"""

import os
from typing import Any

from krm.base.errors import InputError, KustomizationMissing
from krm.base.source import Place, Source
from krm.base.suggestion import Suggestion
from krm.edit.file.fields import Fields, require_types
from krm.edit.file.line_ends import with_lone_crs_of, without_lone_crs
from krm.edit.file.moving import Move, moved
from krm.edit.file.rewriting import rewritten
from krm.edit.file.unended_block import UnendedBlock
from krm.kyaml.edit.layout import Layout
from krm.kyaml.nodes import copy
from krm.model.items.results import Result
from krm.orchestrator.emit.output import write_files
from krm.orchestrator.load.files import read_file
from krm.orchestrator.load.kustomization import API_VERSIONS, FILE_NAMES, Kustomization
from krm.orchestrator.load.paths import Directory, display


class KustomizationFile(Fields):
    def __init__(self, folder: str, name: str, source: Source) -> None:
        self.folder = folder  # real
        self.name = name
        self.source = source
        self.results: list[Result] = []
        # New contents of other files, by path. They are saved with this one.
        self.other_files: dict[str, bytes] = {}
        editable = without_lone_crs(source.text)
        self._layout = Layout(source if editable == source.text else Source(source.name, editable.encode()))
        self._unended = UnendedBlock.of(self._layout)
        if self._unended:
            content = source.encoded(self._unended.strip(self._layout.text))
            self._layout = Layout(Source(source.name, content))
        self._moves: list[tuple[Move, dict[Any, Any]]] = []  # each with the data that it left
        self._lineage: dict[int, Any] = {}
        self._copies: list[Any] = []  # held, so that no new map gets the id of a removed one
        document, at = self._layout.documents[0] if self._layout.documents else ({}, Place(source))
        require_types(Kustomization, document, at)
        super().__init__(self._copied(document), at)

    @classmethod
    def in_folder(cls, folder: str) -> "KustomizationFile":
        folder = os.path.realpath(folder)
        names = [name for name in FILE_NAMES if os.path.isfile(os.path.join(folder, name))]
        name = names[0] if len(names) == 1 else _name_by_loader(folder)
        return cls(folder, name, read_file(os.path.join(folder, name)))

    def unchanged(self, message: str, at: Place | None = None, help: str = "") -> None:
        """Warn that part of the call did nothing."""
        self.results.append(Result("warning", "edit-skipped", message, at, help))

    def move(
        self,
        old: str,
        new: str,
        elements: list[Any] | None = None,
        keys: tuple[str, ...] = (),
        *,
        goes_first: bool = False,
    ) -> None:
        """Replace the field `old` by more elements of the list `new`: its own, or the given ones."""
        if self.has(old):
            added, present = self.elements(old) if elements is None else elements, self.elements(new)
            self.put(new, added + present if goes_first else present + added)
            self.remove(old)
            self._moves.append((Move(old, new, keys, goes_first), copy(self.data)))

    def respelled_within(self, name: str) -> None:
        """Note that the changes so far to this field remove nothing, so that it keeps all its comments."""
        self._moves.append((Move(name, name), copy(self.data)))

    def add_type(self) -> None:
        """Add `apiVersion` and `kind` where they are missing, ahead of other new fields."""
        kind = str(self.text("kind")) or "Kustomization"
        api_version = API_VERSIONS.get(kind, API_VERSIONS["Kustomization"])
        for name, value in ("kind", kind), ("apiVersion", api_version):
            if not self.text(name):
                self.data = {self.key(name): None} | self.data | {self.key(name): value}

    def content(self) -> bytes:
        """Return the file as the edit has left it."""
        layout = self._layout
        # A file that was empty or has become so starts as `krm create` starts one.
        if bool(self.data) != bool(layout.documents and layout.documents[0][0]):
            self.add_type()
        if not (self.data or layout.documents):
            return self.source.data
        for move, data in self._moves:
            from krm.edit.file.moved_comments import with_moved_comments

            layout = with_moved_comments(layout, rewritten(moved(layout, move), data, {}), move)
        text = rewritten(layout, self.data, self._lineage if layout is self._layout else {})
        if self._unended:
            text = self._unended.restore(text)
        return self.source.encoded(with_lone_crs_of(self.source.text, text))

    def changed_files(self) -> dict[str, bytes]:
        content = self.content()
        own = {} if content == self.source.data else {os.path.join(self.folder, self.name): content}
        return self.other_files | own

    def save(self) -> None:
        """Replace the changed files, all or none."""
        contents = self.changed_files()
        for path in contents:
            # Renaming over a file would not ask for its permission.
            if os.path.exists(path) and not os.access(path, os.W_OK):
                raise InputError("output-failed", f"cannot write {display(path)}: it is read-only")
        write_files(contents)

    def _copied(self, node: Any) -> Any:
        if type(node) is list:
            return [self._copied(each) for each in node]
        if type(node) is not dict:
            return node
        twin = {key: self._copied(value) for key, value in node.items()}
        self._lineage[id(twin)] = node
        self._copies.append(twin)
        return twin


def _name_by_loader(folder: str) -> str:
    """Let a build's loader, which is slow to import, say what is wrong with the folder."""
    from krm.orchestrator.load.loader import Loader
    from krm.orchestrator.options import BuildOptions

    try:
        return Loader(BuildOptions()).kustomization_name(Directory(folder), None)
    except KustomizationMissing as error:
        if not isinstance(error.help, Suggestion):
            error.help = "change to its folder, or start one with: krm create"
        raise
