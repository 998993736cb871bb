"""The two trees that a diff compares: two paths, or one path at a revision and in the work tree."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, chdir, contextmanager
from functools import cache, cached_property
from typing import NamedTuple

from krm.base.errors import InputError
from krm.gitops.core.config import FILE_NAME
from krm.gitops.core.files.changed_paths import ChangedPaths
from krm.gitops.core.files.revision import Checkout, absent_from, checked_out, top_of
from krm.gitops.core.files.revision_range import resolve_range
from krm.gitops.core.files.work_tree import WorkTree
from krm.gitops.core.options import RepositoryOptions
from krm.gitops.core.repository import Repository
from krm.gitops.core.termination import unwinding_on_termination
from krm.gitops.discovery.declarations import declarations_at, own_paths
from krm.gitops.discovery.layout import Layout
from krm.gitops.discovery.roots import CLUSTERS_FOLDER, count_existing, find_root, repository_around
from krm.model.items.results import Result
from krm.orchestrator.load.files import WORK_TREE
from krm.orchestrator.load.paths import ancestors, display
from krm.review.diff.changed_files import ChangedFiles
from krm.review.diff.moves import Moves

_FOLDERS_OF_A_FILE = re.compile(r"""(?<![^\s"])[^\s"]*/(?=[^\s"/]*\.(?:ya?ml|json)\b)""")


class Tree(NamedTuple):
    repository: Repository
    path: str
    """What the user has named, as it lies in this tree."""
    layout: Layout | None = None
    """That of `path`, if it was found ahead of time."""

    @property
    def top(self) -> str:
        return os.path.realpath(self.path)


class Trees:
    """The old and the new tree. As a context manager, it removes what either has fetched on exit."""

    def __init__(
        self, old: Tree, new: Tree, checkout: Checkout | None = None, absent: Iterable[str] = ()
    ) -> None:
        self.old = old
        self.new = new
        self.checkout = checkout
        self._absent = absent
        self.real_path = cache(os.path.realpath)
        self.neutral = cache(self._neutral)
        self.neutral_file = cache(self._neutral_file)

    def __enter__(self) -> "Trees":
        return self

    def __exit__(self, *failure: object) -> None:
        with self.old.repository, self.new.repository:
            pass

    @cached_property
    def changed(self) -> ChangedPaths:
        old, new = self.old.repository, self.new.repository
        if not self.checkout:
            return ChangedPaths(old.root, new.root, (old.files, new.files))
        top = self.checkout.repository
        views = old.files, new.files_in(top)
        return ChangedPaths(self.checkout.copy, top, views, self._absent, self.checkout.differing)

    @cached_property
    def files(self) -> ChangedFiles:
        return ChangedFiles(self.changed)

    @cached_property
    def moves(self) -> Moves:
        return Moves(self.changed)

    @cached_property
    def changed_settings(self) -> set[str]:
        """The changed files that tell krm or a controller how to render, and that are no unit's input."""
        named = {path for tree in (self.old, self.new) for path in tree.repository.settings_paths()}
        return {
            path
            for path in self.files.paths
            if path.endswith(".sourceignore")
            or not all(named.isdisjoint(ancestors(real)) for real in self.files.real_paths(path))
        }

    @cached_property
    def can_share_units(self) -> bool:
        """Whether a unit that reads the same files and objects on both sides renders the same."""
        # Two clusters of one repository may have settings of their own.
        return self.checkout is not None and not self.changed_settings

    def name_of_old(self, result: Result) -> Result:
        """Return a result of the old side with its files named as the user knows them."""
        return self.checkout.at_revision(result) if self.checkout else result

    def _neutral(self, text: str) -> str:
        """Return a message without what tells the two trees apart."""
        # Files of the work tree are named from the working directory, which may lie anywhere in it.
        return _FOLDERS_OF_A_FILE.sub("", self._prefixes.sub("", text))

    def _neutral_file(self, name: str) -> str:
        """Return the name that a file has in both trees."""
        return self._prefixes.sub("", os.path.abspath(name) if os.path.exists(name) else name)

    @cached_property
    def _prefixes(self) -> re.Pattern[str]:
        trees = self.old, self.new
        folders = [tree.repository.root for tree in trees] + [tree.top for tree in trees if not self.checkout]
        spellings = {spelled for folder in folders for spelled in (folder, display(folder))}
        alternatives = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        return re.compile(rf"(?<![\w./-])(?:{alternatives})(?:/|(?![\w.-]))")


@contextmanager
def two_paths(old: str, new: str, options: RepositoryOptions) -> Iterator[Trees]:
    if options.source:
        repositories = [repository_around(path, options) for path in (old, new)]
    else:
        repositories = [
            Repository(root, options, git_folder, files=WorkTree(root, (old, new)))
            for root, git_folder in _own_roots(old, new)
        ]
    with unwinding_on_termination(), Trees(Tree(repositories[0], old), Tree(repositories[1], new)) as trees:
        yield trees


def _own_roots(*paths: str) -> list[tuple[str, str]]:
    """Return each path's root and git folder.

    `old/clusters/prod` and `clusters/prod` may have one git root, yet each must read its own files.
    """
    roots = usual = [find_root(path) for path in paths]
    tops = [os.path.realpath(path) for path in paths]
    if usual[0] != usual[1]:
        return list(zip(usual, usual, strict=True))
    if all(any(os.path.exists(f"{top}/{name}") for name in (CLUSTERS_FOLDER, FILE_NAME)) for top in tops):
        return list(zip(tops, usual, strict=True))
    declared = [own_paths(declarations_at(top)) for top in tops]
    needed = [max(1, count_existing(usual[0], each)) for each in declared]
    for pair in zip(*map(ancestors, tops), strict=False):
        if os.path.basename(pair[0]) != os.path.basename(pair[1]):
            break
        parents = list(map(os.path.dirname, pair))
        found = map(count_existing, parents, declared)
        if os.path.isdir(pair[0]) and all(count >= least for count, least in zip(found, needed, strict=True)):
            roots = parents
    return list(zip(roots, usual, strict=True))


@contextmanager
def since_revision(base: str, path: str, options: RepositoryOptions) -> Iterator[Trees]:
    """Open the two sides that `--base` names. The new one is the work tree, unless a range ends elsewhere."""
    top = top_of(path)
    revisions = resolve_range(base, top)
    repository = repository_around(path if os.path.lexists(path) else top, options)

    def differing(copy: str) -> frozenset[str]:
        return ChangedPaths(copy, top, (WORK_TREE, repository.files_in(top))).paths

    @cache
    def work_tree() -> Tree:
        is_surveyed = os.path.lexists(path) and not revisions.new
        return Tree(repository, path, Layout.at(repository, path) if is_surveyed else None)

    absent: Mapping[str, str] = {} if revisions.new else absent_from(top)
    with ExitStack() as stack:
        compare = None if revisions.new else differing
        checkout = stack.enter_context(checked_out(revisions.old, top, work_tree, absent, compare))
        old, new = _at_revision(work_tree(), checkout), work_tree()
        if revisions.new:
            end = stack.enter_context(checked_out(revisions.new, top))
            new, absent = _at_revision(new, end), end.absent
            checkout = checkout._replace(repository=end.copy)
            # From the same folder of the copy, its files have the names that they would have here.
            os.makedirs(here := end.in_copy(os.getcwd()), exist_ok=True)
            stack.enter_context(chdir(here))
        if not (os.path.lexists(old.path) or os.path.lexists(new.path)):
            where = f"at {revisions.new.name}" if revisions.new else "in the work tree"
            raise InputError("path-missing", f'"{path}" exists neither {where} nor at {checkout.revision}')
        new.repository.results += revisions.warnings
        moved = {each for each, _ in checkout.absent.items() ^ absent.items()}
        yield stack.enter_context(Trees(old, new, checkout, moved))


def _at_revision(tree: Tree, checkout: Checkout) -> Tree:
    try:
        return Tree(tree.repository.at_revision(checkout), checkout.in_copy(tree.path))
    except InputError as error:
        named = checkout.at_revision(Result.from_error(error))
        raise InputError(named.code, named.message, named.at, named.help) from None
