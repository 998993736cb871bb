"""The files of a branch, tag or commit that a source asks for, read from the local git repository."""

import os
from collections.abc import Sequence
from contextlib import ExitStack

from krm.base.git import ask_git
from krm.gitops.core.files.revision_range import Revision, commit_of, followed_branches
from krm.orchestrator.load.files import Files
from krm.orchestrator.load.paths import is_inside


class PinnedFiles(Files):
    """A temporary copy of a commit. Its files are named as git names them, `REV:path`."""

    def __init__(self, root: str, revision: Revision) -> None:
        self.root = root
        self.revision = revision

    def display(self, path: str) -> str:
        if not is_inside(path, self.root):
            return super().display(path)
        return f"{self.revision.name}:{os.path.relpath(path, self.root)}"


class Revisions(ExitStack):
    """The revisions of one git repository. Each commit is copied once, and removed on leaving."""

    def __init__(self, git_folder: str, base: str) -> None:
        super().__init__()
        self._folder = git_folder
        self._followed = followed_branches(git_folder, base)
        self._copies: dict[str, str] = {}
        self._pinned: dict[tuple[str, ...], PinnedFiles | None] = {}

    def is_work_tree(self, branch: str) -> bool:
        return branch.removeprefix("refs/heads/") in self._followed

    def tags(self) -> list[str]:
        return ask_git(self._folder, "tag", "--list").split()

    def pinned(self, name: str, refs: Sequence[str]) -> PinnedFiles | None:
        """Return the files of the first of `refs` that git has, or None. `name` is for messages."""
        key = name, *refs
        if key not in self._pinned:
            commit = next(filter(None, (commit_of(ref, self._folder) for ref in refs)), "")
            revision = Revision(name, commit)
            self._pinned[key] = PinnedFiles(self._copy_of(revision), revision) if commit else None
        return self._pinned[key]

    def _copy_of(self, revision: Revision) -> str:
        if revision.id not in self._copies:
            from krm.gitops.core.files.revision import checked_out, top_of  # most sources follow a branch

            checkout = self.enter_context(checked_out(revision, top_of(self._folder)))
            self._copies[revision.id] = checkout.in_copy(self._folder)
        return self._copies[revision.id]
