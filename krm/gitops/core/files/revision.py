"""Copy a git revision into a temporary folder, leaving the work tree and the index alone.

    top = top_of("clusters/prod")
    with checked_out(resolve_range("origin/main", top).old, top) as checkout:
        build(checkout.in_copy("clusters/prod"))

The copy has the bytes that git stores. No filter or hook of the repository runs.
"""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePath
from typing import NamedTuple

from krm.base.forks import forked, idle_cores
from krm.base.git import ask_git, git
from krm.base.source import Place, Source
from krm.gitops.core.files.revision_range import Revision
from krm.gitops.core.termination import unwinding_on_termination
from krm.model.items.results import Result
from krm.orchestrator.load.files import WORK_TREE
from krm.orchestrator.load.paths import display

_MANY_FOLDERS = 30
_REMOVERS = 8
_SUBMODULE = "160000 "
_SKIPPED = "S "
_LINE_ENDS_AS_STORED = ("core.autocrlf=false", "core.eol=lf")
_FILTER_OFF = ("clean=", "smudge=", "process=", "required=false")


class Checkout(NamedTuple):
    repository: str
    """The real path of the work tree."""
    copy: str
    """The real path of the revision's files. It has no `.git`."""
    revision: str
    absent: Mapping[str, str]
    """The id of each submodule and file that the copy lacks, by its path from the top."""
    differing: Collection[str] | None = None
    """The paths that differ from the work tree, if they were asked for."""

    def in_copy(self, path: str) -> str:
        """Return where a path of the work tree lies in the copy. One outside the repository stays as it is.

        Links within the repository are left for the copy to resolve, where they may lead elsewhere.
        """
        for spelled in (os.path.abspath(path), os.path.realpath(path)):
            for top in (spelled, *map(str, PurePath(spelled).parents)):
                if os.path.realpath(top) == self.repository:
                    return self.copy + spelled.removeprefix(top)
        return path

    def at_revision(self, result: Result) -> Result:
        """Return the result with the copy's files named as git names them, `REV:path`."""
        copy = re.compile(f"({re.escape(display(self.copy))}|{re.escape(self.copy)})/?")

        def renamed(text: str) -> str:
            return copy.sub(lambda _: f"{self.revision}:", text)

        at = None
        if position := result.at and result.at.position():
            at = Place(Source(renamed(position.file), b""), mark=position[1:])
        return result._replace(message=renamed(result.message), help=renamed(result.help), at=at)


def top_of(path: str) -> str:
    """Return the real path of the work tree that holds a path, which need not exist."""
    folder = os.path.realpath(path)
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    return os.path.realpath(git(folder, "rev-parse", "--show-toplevel").removesuffix("\n"))


@contextmanager
def checked_out(
    revision: Revision,
    repository: str,
    meanwhile: Callable[[], object] | None = None,
    left_out: Container[str] = (),
    compare: Callable[[str], Collection[str]] | None = None,
) -> Iterator[Checkout]:
    """Copy the whole repository, since bases may lie anywhere in it.

    An idle core writes the copy and has `compare` find what differs in it, while `meanwhile` runs.
    """

    def export() -> Checkout:
        absent = _export(repository, revision.id, copy, f"{copy}.index", left_out)
        return Checkout(repository, copy, revision.name, absent, compare(copy) if compare else None)

    with unwinding_on_termination(), tempfile.TemporaryDirectory(prefix="krm-") as scratch:
        copy, checkout = os.path.join(os.path.realpath(scratch), os.path.basename(repository)), None
        if meanwhile and idle_cores():
            with forked(export) as result:
                meanwhile()
                checkout = result()
        if not checkout:  # after a failure, this raises its error
            shutil.rmtree(copy, ignore_errors=True)
        yield checkout or export()
        _remove_most_of(copy)


def _remove_most_of(copy: str) -> None:
    """Remove a large copy's inner folders side by side, since each one waits for the disk."""

    def folders_in(folder: str) -> list[str]:
        return [each.path for each in WORK_TREE.children(folder) if each.is_directory]  # never a link

    folders = [inner for outer in folders_in(copy) for inner in folders_in(outer)]
    with suppress(OSError), ExitStack() as running:  # the rest goes with the temporary folder
        for start in range(_REMOVERS if len(folders) >= _MANY_FOLDERS else 0):
            command = ["rm", "-rf", "--", *folders[start::_REMOVERS]]
            running.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))


def absent_from(repository: str) -> dict[str, str]:
    """Return the id of each submodule and file that is not checked out, as in a sparse checkout."""
    absent = {}
    for entry in git(repository, "ls-files", "-z", "-t", "--stage").split("\0"):
        if entry.startswith((_SKIPPED, f"H {_SUBMODULE}")):
            info, _, path = entry.partition("\t")
            if not os.path.lexists(f"{repository}/{path}" + "/.git" * (_SUBMODULE in info[:9])):
                absent[path] = info.split()[2]
    return absent


def _export(repository: str, tree: str, target: str, index: str, left_out: Container[str]) -> dict[str, str]:
    """Write the files of a tree, and return the id of each file and submodule that is absent.

    `git archive` would drop the files that are marked export-ignore, and rewrite others.
    """
    os.makedirs(target, exist_ok=True)
    has_work_tree = os.path.exists(f"{repository}/.git")  # a removed submodule has none
    git_dir = f"{repository}/.git" if has_work_tree else repository
    filters = _filter_names(git_dir, target)
    filters_off = [f"filter.{name}.{setting}" for name in filters for setting in _FILTER_OFF]

    def on_copy(*arguments: str, stdin: str = "") -> str:
        settings = *filters_off, *_LINE_ENDS_AS_STORED
        return git(target, *arguments, settings=settings, index=index, git_dir=git_dir, stdin=stdin)

    on_copy("read-tree", tree)
    listing = on_copy("ls-files", "-z", "--stage")
    entries = {path: info for info, _, path in (each.partition("\t") for each in listing.split("\0")[:-1])}
    if absent := {path: info.split()[1] for path, info in entries.items() if path in left_out}:
        on_copy("update-index", "--force-remove", "-z", "--stdin", stdin="\0".join(absent))
    on_copy("checkout-index", "--all")
    if ".gitattributes\0" in listing:
        for entry in on_copy("ls-files", "-z", "--eol", ":(attr:eol=crlf)").split("\0"):
            if entry.split()[:2] == ["i/lf", "w/crlf"]:
                file = Path(target, entry.partition("\t")[2])
                file.write_bytes(file.read_bytes().replace(b"\r\n", b"\n"))
    if filters and has_work_tree:
        # Filters such as LFS and git-crypt did not run, so the work tree lends what they made of these.
        for path in _unchanged_filtered_files(repository, tree, filters, filters_off, index):
            shutil.copyfile(os.path.join(repository, path), os.path.join(target, path))
    submodules = {path: info.split()[1] for path, info in entries.items() if info.startswith(_SUBMODULE)}
    for path, commit in submodules.items():
        os.makedirs(f"{target}/{path}", exist_ok=True)
        if path not in absent and (folder := _submodule_folder(repository, path, commit, target)):
            inner = _export(folder, commit, f"{target}/{path}", index, ())
            absent |= {f"{path}/{each}": value for each, value in inner.items()}
        else:
            absent[path] = commit
    return absent


def _submodule_folder(repository: str, path: str, commit: str, copy: str) -> str:
    """Return where git has a submodule's commits: in its checkout, or where it keeps a removed one."""
    if os.path.exists(f"{repository}/{path}/.git"):
        return f"{repository}/{path}"
    if os.path.isdir(f"{repository}/{path}") and not os.listdir(f"{repository}/{path}"):
        return ""  # not checked out, and so absent on both sides alike
    listing = ask_git(copy, "config", "--file=.gitmodules", "-z", "--get-regexp", r"^submodule\..*\.path$")
    for key, _, value in (entry.partition("\n") for entry in listing.split("\0")):
        name = key.removeprefix("submodule.").removesuffix(".path")
        if value == path and ".." not in name.split("/"):
            folder = os.path.join(
                repository, ask_git(repository, "rev-parse", "--git-path", f"modules/{name}")
            )
            return folder if ask_git(copy, "cat-file", "-t", commit, git_dir=folder) else ""
    return ""


def _filter_names(git_dir: str, copy: str) -> set[str]:
    keys = git(copy, "config", "--list", "--name-only", "-z", git_dir=git_dir).split("\0")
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
