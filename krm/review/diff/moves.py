"""Find the files and folders that a change removes, and where they went."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from krm.gitops.core.files.changed_paths import ChangedPaths
from krm.gitops.discovery.manifests import text_in
from krm.orchestrator.load.paths import ancestors, is_inside


class Moves:
    """All paths are real ones of the new tree."""

    def __init__(self, changed: ChangedPaths) -> None:
        self._changed = changed
        self.target_of = cache(self._target_of)

    def removed_with(self, path: str) -> str:
        """Return the outermost folder or file of a missing path that the change has removed, if any."""
        paths = ancestors(path) if is_inside(path, self._changed.new_root) else ()
        gone = [each for each in paths if not os.path.lexists(each)]
        return gone[-1] if gone and os.path.exists(self._changed.in_old(gone[-1])) else ""

    def renamed(self, relative: str) -> str:
        """Return what a path from the old tree's root is called in the new tree."""
        path = f"{self._changed.new_root}/{relative}"
        target = (gone := self.removed_with(path)) and self.target_of(gone)
        return os.path.relpath(target + path[len(gone) :], self._changed.new_root) if target else relative

    def is_one_edit(self, paths: Iterable[str]) -> bool:
        """Return whether the changed paths are one file, or one file or folder that is removed or moved."""
        edited = {self.removed_with(each) or each for each in paths}
        gone = [each for each in edited if not os.path.lexists(each)]
        target = self.target_of(gone[0]) if len(gone) == 1 else ""
        return sum(not (target and is_inside(each, target)) for each in edited) == 1

    def _target_of(self, gone: str) -> str:
        """Return the new path that has most of the lines of a removed one, in files of the same names."""
        changed = self._changed
        reals = sorted(f"{changed.new_root}/{each}" for each in changed.paths)
        old = {each[len(gone) :]: _lines_in(changed.in_old(each)) for each in reals if is_inside(each, gone)}
        kept: dict[str, int] = defaultdict(int)
        for file in filter(os.path.isfile, reals):
            for target in ancestors(file):
                if os.path.lexists(changed.in_old(target)):
                    break
                if lines := old.get(file[len(target) :]):
                    kept[target] += (lines & _lines_in(file)).total()
        best = max(kept, key=kept.__getitem__, default="")
        return best if 3 * kept[best] > 2 * sum(each.total() for each in old.values()) else ""


def _lines_in(file: str) -> Counter[str]:
    return Counter(text_in(file).splitlines())
