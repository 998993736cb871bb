"""Match what units have read against the files of a change. Those are named from the root of the trees."""

import os
from collections.abc import Collection
from functools import cached_property

from krm.gitops.core.files.changed_paths import ChangedPaths
from krm.gitops.discovery.manifests import is_deployable, text_in
from krm.orchestrator.load.kustomization import FILE_NAMES
from krm.orchestrator.load.paths import ancestors, is_inside

_DOCUMENTS = (".md", ".rst", ".adoc", ".png", ".jpg", ".svg", ".gif", "LICENSE", "OWNERS", ".gitkeep")


class ChangedFiles:
    def __init__(self, changed: ChangedPaths) -> None:
        self.paths = changed.paths
        self.roots = changed.old_root, changed.new_root
        self._by_real_path = {f"{root}/{path}": path for root in self.roots for path in self.paths}
        self._links = {
            f"{real}/": path
            for real, path in self._by_real_path.items()
            if os.path.islink(real) or path in changed.absent
        }
        self.deployable = {
            path
            for path in self.paths
            if path in changed.absent or any(is_deployable(f"{root}/{path}", root) for root in self.roots)
        }
        """The manifests and what tools make manifests from, on either side."""

    def real_paths(self, path: str) -> list[str]:
        return [f"{root}/{path}" for root in self.roots]

    def read_by(self, inputs: Collection[str]) -> set[str]:
        """Return the files that are themselves among some inputs."""
        found = {self._by_real_path[each] for each in self._by_real_path.keys() & inputs}
        for link, path in self._links.items():
            if any(each.startswith(link) for each in inputs):
                found.add(path)
        return found

    def within(self, inputs: Collection[str]) -> set[str]:
        """Return the changed files among the inputs, and those below their folders that a build could use."""
        return self.read_by(inputs).union(
            *(self._by_folder[each] for each in self._by_folder.keys() & inputs)
        )

    def are_all_within(self, inputs: Collection[str]) -> bool:
        return self.within(inputs) >= self.paths - self.bystanders

    @cached_property
    def bystanders(self) -> set[str]:
        """The documents and hidden files that no kustomization names."""
        return {
            path
            for path in self.paths - self.deployable
            if (path.endswith(_DOCUMENTS) or path.startswith(".")) and not self._is_named(path)
        }

    @cached_property
    def _by_folder(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for real, path in self._by_real_path.items():
            for folder in ancestors(real) if path not in self.bystanders else ():
                found.setdefault(f"{folder}/", set()).add(path)
        return found

    def _is_named(self, path: str) -> bool:
        root, name = self.roots[1], os.path.basename(path)
        folders = (each for each in ancestors(os.path.dirname(f"{root}/{path}")) if is_inside(each, root))
        return any(name in text_in(f"{folder}/{file}") for folder in folders for file in FILE_NAMES)
