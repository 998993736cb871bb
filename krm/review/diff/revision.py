"""Copy a git revision into a temporary folder, leaving the work tree and the index alone."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from krm.kyaml.model.errors import InputError
from krm.review.check.flux_layout import ancestors

_SUBMODULE = "160000 commit "
# The copy must be whole, and its index must leave nothing behind in the repository.
_SETTINGS = ("core.sparseCheckout=false", "core.splitIndex=false", "core.fsmonitor=false")


class Checkout(NamedTuple):
    repository: str
    copy: str

    def then(self, path: str) -> str:
        """Where a path of the work tree lies in the copy. One outside the repository stays.

        Links within the repository are left for the copy to resolve, where they may lead elsewhere.
        """
        for spelled in (os.path.abspath(path), os.path.realpath(path)):
            for top in ancestors(spelled):
                if os.path.realpath(top) == self.repository:
                    return self.copy + spelled.removeprefix(top)
        return path


@contextmanager
def checked_out(revision: str, path: str) -> Iterator[Checkout]:
    """The whole repository that holds `path`, since bases may lie anywhere in it."""
    folder = os.path.realpath(path)
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    repository = os.path.realpath(_git(folder, "rev-parse", "--show-toplevel").removesuffix("\n"))
    tree = ""
    with suppress(InputError):
        tree = _git(repository, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}").strip()
    if not tree.isalnum():  # git also verifies "^HEAD", and answers with a "^"
        help = "name a commit, branch or tag; in a shallow clone, fetch it first"
        raise InputError("revision-unknown", f'git knows no revision "{revision}"', help=help)
    with tempfile.TemporaryDirectory(prefix="krm-") as scratch:
        copy = os.path.join(os.path.realpath(scratch), os.path.basename(repository))
        _export(repository, tree, copy, f"{copy}.index")
        yield Checkout(repository, copy)


def _export(repository: str, tree: str, target: str, index: str) -> None:
    """`git archive` would drop the files marked export-ignore, and rewrite others."""
    os.makedirs(target, exist_ok=True)
    _git(repository, "read-tree", tree, GIT_INDEX_FILE=index)
    _git(repository, "checkout-index", "--all", f"--prefix={target}/", GIT_INDEX_FILE=index)
    for entry in _git(repository, "ls-tree", "-r", "-z", tree).split("\0"):
        if entry.startswith(_SUBMODULE):
            commit, _, path = entry.removeprefix(_SUBMODULE).partition("\t")
            if os.path.exists(os.path.join(repository, path, ".git")):
                _export(os.path.join(repository, path), commit, os.path.join(target, path), index)


def _git(folder: str, *arguments: str, **variables: str) -> str:
    command = ["git", *(part for setting in _SETTINGS for part in ("-c", setting)), *arguments]
    try:
        done = subprocess.run(
            command, cwd=folder, env=os.environ | variables, stdin=subprocess.DEVNULL, capture_output=True
        )
    except OSError as error:
        raise InputError("revision-unreadable", f"cannot run git: {error.strerror}") from None
    if done.returncode:
        reason = os.fsdecode(done.stderr).strip().removeprefix("fatal: ")
        raise InputError("revision-unreadable", f"git {arguments[0]} failed: {reason}")
    return os.fsdecode(done.stdout)
