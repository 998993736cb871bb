"""The work tree, with the files that so far only the editor has."""

import os
from functools import cache

from krm.base.buffers import BUFFERS
from krm.gitops.core.files.work_tree import WorkTree
from krm.model.typed.model import Text
from krm.orchestrator.load.paths import Found


class EditedTree(WorkTree):
    """A tree serves until a file comes or goes."""

    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._saved_children = cache(super().children)

    def find(self, folder: str, entry: Text) -> Found:
        path = os.path.normpath(os.path.join(folder, entry))
        return Found(path, False) if _is_unsaved(path) else super().find(folder, entry)

    def has_file(self, path: str) -> bool:
        return _is_unsaved(path) or super().has_file(path)

    def children(self, folder: str) -> list[Found]:
        new = [
            Found(path, False) for path in BUFFERS if os.path.dirname(path) == folder and _is_unsaved(path)
        ]
        saved = self._saved_children(folder)
        return sorted([*saved, *new], key=lambda each: os.fsencode(each.path)) if new else saved[:]


def _is_unsaved(path: str) -> bool:
    # An empty buffer is no file yet.
    return bool(BUFFERS.get(path)) and not os.path.lexists(path)
