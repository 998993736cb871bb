"""The work tree, with the files that so far only the editor has."""

import os

from krm.base.buffers import BUFFERS
from krm.gitops.core.files.work_tree import WorkTree
from krm.model.typed.model import Text
from krm.orchestrator.load.paths import Found


class EditedTree(WorkTree):
    def find(self, folder: str, entry: Text) -> Found:
        path = os.path.normpath(os.path.join(folder, entry))
        return Found(path, False) if _is_unsaved(path) else super().find(folder, entry)

    def has_file(self, path: str) -> bool:
        return _is_unsaved(path) or super().has_file(path)

    def children(self, folder: str) -> list[Found]:
        new = [
            Found(path, False) for path in BUFFERS if os.path.dirname(path) == folder and _is_unsaved(path)
        ]
        return sorted([*super().children(folder), *new], key=lambda each: os.fsencode(each.path))


def _is_unsaved(path: str) -> bool:
    # An empty buffer is no file yet.
    return bool(BUFFERS.get(path)) and not os.path.lexists(path)
