"""Copy a git revision into a temporary folder, leaving the work tree and the index alone.

    with checked_out("origin/main", "clusters/prod") as checkout:
        build(checkout.in_copy("clusters/prod"))

No filter or hook of the repository runs.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import PurePath
from typing import NamedTuple

from krm.base.errors import InputError
from krm.base.git import git
from krm.base.source import Place, Source
from krm.gitops.core.files.changed_paths import ChangedPaths
from krm.gitops.core.termination import unwinding_on_termination
from krm.model.items.results import Result
from krm.orchestrator.load.paths import display

_SUBMODULE = "160000 commit "
_FILTER_OFF = ("clean=", "smudge=", "process=", "required=false")


class Checkout(NamedTuple):
    repository: str
    """The real path of the work tree."""
    copy: str
    """The real path of the revision's files. It has no `.git`."""
    revision: str

    def in_copy(self, path: str) -> str:
        """Return where a path of the work tree lies in the copy. One outside the repository stays as it is.

        Links within the repository are left for the copy to resolve, where they may lead elsewhere.
        """
        for spelled in (os.path.abspath(path), os.path.realpath(path)):
            for top in (spelled, *map(str, PurePath(spelled).parents)):
                if os.path.realpath(top) == self.repository:
                    return self.copy + spelled.removeprefix(top)
        return path

    def changed_paths(self) -> ChangedPaths:
        """Return where the work tree differs from the revision. Untracked files count."""
        return ChangedPaths(self.copy, self.repository)

    def at_revision(self, result: Result) -> Result:
        """Return the result with the copy's files named as git names them, `REV:path`."""
        copy = re.compile(f"({re.escape(display(self.copy))}|{re.escape(self.copy)})/?")

        def renamed(text: str) -> str:
            return copy.sub(lambda _: f"{self.revision}:", text)

        at = None
        if position := result.at and result.at.position():
            at = Place(Source(renamed(position.file), b""), mark=position[1:])
        return result._replace(message=renamed(result.message), help=renamed(result.help), at=at)


@contextmanager
def checked_out(
    revision: str, path: str, meanwhile: Callable[[], object] = lambda: None
) -> Iterator[Checkout]:
    """Copy the whole repository that holds `path`, since bases may lie anywhere in it.

    `meanwhile` is called while git writes the files.
    """
    folder = os.path.realpath(path)
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    repository = os.path.realpath(git(folder, "rev-parse", "--show-toplevel").removesuffix("\n"))
    tree = ""
    with suppress(InputError):
        tree = git(repository, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}").strip()
    if not tree.isalnum():  # git also verifies "^HEAD", and answers with a "^"
        help = "name a commit, branch or tag; in a shallow clone, fetch it first"
        raise InputError("revision-unknown", f'git knows no revision "{revision}"', help=help)
    with unwinding_on_termination(), tempfile.TemporaryDirectory(prefix="krm-") as scratch:
        copy = os.path.join(os.path.realpath(scratch), os.path.basename(repository))
        with ThreadPoolExecutor(1) as background:
            export = background.submit(_export, repository, tree, copy, f"{copy}.index")
            meanwhile()
            export.result()
        yield Checkout(repository, copy, revision)


def _export(repository: str, tree: str, target: str, index: str) -> None:
    """Write the files of a tree. `git archive` would drop those marked export-ignore, and rewrite others."""
    os.makedirs(target, exist_ok=True)
    filters = _filter_names(repository)
    filters_off = [f"filter.{name}.{setting}" for name in filters for setting in _FILTER_OFF]
    git(repository, "read-tree", tree, index=index)
    git(repository, "checkout-index", "--all", f"--prefix={target}/", settings=filters_off, index=index)
    # Filters such as LFS and git-crypt did not run, so the work tree lends what they made of these.
    for path in _unchanged_filtered_files(repository, tree, filters, filters_off, index):
        shutil.copyfile(os.path.join(repository, path), os.path.join(target, path))
    for entry in git(repository, "ls-tree", "-r", "-z", tree).split("\0"):
        if entry.startswith(_SUBMODULE):
            commit, _, path = entry.removeprefix(_SUBMODULE).partition("\t")
            if os.path.exists(os.path.join(repository, path, ".git")):
                _export(os.path.join(repository, path), commit, os.path.join(target, path), index)


def _filter_names(repository: str) -> set[str]:
    keys = git(repository, "config", "--list", "--name-only", "-z").split("\0")
    return {key.removeprefix("filter.").rpartition(".")[0] for key in keys if key.startswith("filter.")}


def _unchanged_filtered_files(
    repository: str, tree: str, filters: set[str], filters_off: Sequence[str], index: str
) -> set[str]:
    """Return the files of the tree that have a filter and that git finds unchanged in the work tree."""
    if not filters:
        return set()
    paths = git(repository, "ls-files", "-z", index=index)
    fields = git(repository, "check-attr", "--stdin", "-z", "filter", stdin=paths).split("\0")
    filtered = {path for path, name in zip(fields[::3], fields[2::3], strict=False) if name in filters}
    own_index = os.path.join(repository, git(repository, "rev-parse", "--git-path", "index").rstrip("\n"))
    if not filtered or not os.path.isfile(own_index):
        return set()
    # git distrusts the sizes and times of files as new as the index, and would need the filter to compare
    # them. A copy of the index is newer.
    shutil.copyfile(own_index, index)
    os.utime(index, (0, os.path.getmtime(index) + 1))
    changed = git(
        repository, "diff-index", "--name-only", "-z", tree, "--", settings=filters_off, index=index
    )
    return {
        path
        for path in filtered.difference(changed.split("\0"))
        if os.path.isfile(file := os.path.join(repository, path)) and not os.path.islink(file)
    }
