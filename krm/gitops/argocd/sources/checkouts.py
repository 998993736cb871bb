"""Find the files that a `repoURL` and a revision stand for, without any network."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property

from krm.base.credentials import without_credentials
from krm.base.errors import InputError, nearest
from krm.base.git import ask_git
from krm.base.source import Place, Source
from krm.gitops.argocd.installation.scan import RepositoryScan
from krm.gitops.argocd.outline import set_patterns
from krm.gitops.argocd.unknowns import NotExpanded
from krm.gitops.charts.versions import Range
from krm.gitops.core.files.revision import checked_out
from krm.gitops.core.files.urls import canonical_url
from krm.gitops.core.repository import Repository
from krm.gitops.core.units import Unit, UsedSource
from krm.gitops.discovery.declarations import fixed_part
from krm.kyaml.nodes import dig, maps_at
from krm.model.items.results import Result
from krm.model.typed.model import Text
from krm.orchestrator.load.files import WORK_TREE
from krm.orchestrator.load.loader import Loader, real_path
from krm.orchestrator.load.paths import Found, is_inside, resolve
from krm.orchestrator.options import BuildOptions

_USUAL_BRANCHES = ("main", "master")
_ALIKE = 0.85


class Checkout:
    """The files of a repository at one revision: a work tree, or the copy of a commit that is pinned."""

    def __init__(
        self, repository: Repository, root: str, git_folder: str, pinned: str = "", label: str = ""
    ) -> None:
        self.root = root
        self.pinned = pinned  # the commit
        self.label = label
        self._repository = repository
        self._git_folder = git_folder

    @cached_property
    def commit(self) -> str:
        return self.pinned or ask_git(self._git_folder, "rev-parse", "HEAD") or "0" * 40

    def loader(self, options: BuildOptions) -> Loader:
        """Return a loader that reads nothing outside the checkout."""
        options = options.replace(confine_to=self.root)
        if not self.pinned:
            return self._repository.loader(options)
        return self._repository.shared((self, repr(options)), lambda: _PinnedLoader(options, self))

    def find(self, folder: str, entry: Text) -> Found:
        """Return what `entry` names, seen from `folder`. As in Argo CD, `..` is cancelled as text."""
        if "\0" in entry or not is_inside(real_path(folder, os.path.normpath(entry)), self.root):
            raise InputError("path-forbidden", f'"{entry}" leads outside the repository', entry.at)
        return resolve(folder, Text.written(os.path.normpath(entry), entry.at))

    def read(self, path: str, at: Place) -> Source:
        """Return a file, by its real path or by its path from the root."""
        found = self.find(self.root, Text.written(path.removeprefix(f"{self.root}/"), at))
        return self.loader(self._repository.options.build).read(found.path, at)

    def children(self, folder: str) -> list[Found]:
        """Return what is in a folder, less what git ignores and Argo CD therefore never sees."""
        return [each for each in WORK_TREE.children(folder) if each.path not in self._ignored]

    def files_below(self, folder: str) -> Iterator[str]:
        for child in self.children(folder):
            yield from self.files_below(child.path) if child.is_directory else [child.path]

    def all_files(self) -> Sequence[str]:
        return self._all_files

    def all_folders(self) -> Sequence[str]:
        return self._all_folders

    @cached_property
    def _all_folders(self) -> list[str]:
        folders = {path[: found.start()] for path in self._all_files for found in re.finditer("/", path)}
        return sorted(folders, key=lambda path: path.split("/"))

    @cached_property
    def _all_files(self) -> list[str]:
        return sorted(path[len(self.root) + 1 :] for path in self.files_below(self.root))

    @cached_property
    def _ignored(self) -> set[str]:
        if self.root != self._git_folder or self.pinned:
            return set()
        listing = ask_git(
            self.root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
        )
        return {f"{self.root}/{path.removesuffix('/')}" for path in listing.split("\0")}


class _PinnedLoader(Loader):
    """Names files as git does, `REV:path`, and not by the temporary copy."""

    def __init__(self, options: BuildOptions, checkout: Checkout) -> None:
        super().__init__(options, reusable=True)
        self._checkout = checkout

    def display(self, path: str) -> str:
        if not is_inside(path, self._checkout.root):
            return super().display(path)
        return f"{self._checkout.label}:{os.path.relpath(path, self._checkout.root)}"


class Checkouts(ExitStack):
    """Opens each checkout once. The copies of pinned commits last as long as the repository."""

    def __init__(self, repository: Repository) -> None:
        super().__init__()
        self._repository = repository
        self._opened: dict[tuple[str, str], Checkout | None] = {}

    @classmethod
    def of(cls, repository: Repository) -> "Checkouts":
        return repository.shared(cls, lambda: cls(repository))

    def open(self, url: Text, revision: Text, wanted: Sequence[str], unit: Unit) -> Checkout:
        """Return the checkout, or raise NotExpanded. `wanted` has the paths that will be looked for in it."""
        shown, root = without_credentials(url), self._root_for(url, wanted)
        unit.sources.append(UsedSource(shown, shown, root))
        if root is None:
            help = f"give its folder with --local-sources {shown}=DIR, or under sources: in .krm.yaml"
            raise NotExpanded(
                f"the repository {shown} is not at hand", url.at, help, "argocd-source-unmapped"
            )
        if (root, revision) not in self._opened:
            self._opened[root, revision] = self._at_revision(root, revision)
        checkout = self._opened[root, revision]
        if checkout is None:
            help = "fetch it, with its tags if it is a range of versions"
            message = f'git does not know the revision "{revision}" here'
            raise NotExpanded(message, revision.at, help, "argocd-revision-unknown")
        if checkout.pinned:
            message = f'the files are those of "{revision}", so a change to the work tree does not reach them'
            unit.results.append(Result("info", "argocd-revision-pinned", message, revision.at))
        return checkout

    def work_tree(self, root: str) -> Checkout:
        repository = self._repository
        git_folder = repository.git_folder if root == repository.root else root
        return repository.shared((Checkout, root), lambda: Checkout(repository, root, git_folder))

    def _root_for(self, url: Text, wanted: Sequence[str]) -> str | None:
        repository = self._repository
        if not url:
            raise InputError("field-missing", 'the field "repoURL" is required', url.at)
        if folder := repository.mapped_folder(url):
            return folder
        if repository.is_own_url(url):
            return repository.root
        return repository.root if not repository.remotes and self._seems_own(url, wanted) else None

    def _seems_own(self, url: str, wanted: Sequence[str]) -> bool:
        """Return whether a URL is this repository's, by the paths that are asked of it."""
        paths = self._in_root(wanted)
        if any(map(os.path.exists, paths)) or canonical_url(url) in self._fitting_urls:
            return True
        return not self._fitting_urls and any(map(_is_misspelt, paths))

    @cached_property
    def _fitting_urls(self) -> set[str]:
        """The URLs of which some Application in the files asks a path that exists here."""
        urls = set()
        for written in RepositoryScan.of(self._repository).documents_mentioning("argoproj.io/"):
            for spec in (dig(written.body, "spec"), dig(written.body, "spec", "template", "spec")):
                for source in (dig(spec, "source"), *maps_at(spec, "sources")):
                    url, path = dig(source, "repoURL"), dig(source, "path")
                    if not (isinstance(url, str) and isinstance(path, str)):
                        continue
                    if any(map(os.path.exists, self._in_root([path, *set_patterns(written.resource)]))):
                        urls.add(canonical_url(url))
        return urls

    def _in_root(self, patterns: Sequence[str]) -> list[str]:
        """Return the fixed part of each pattern as a path, if it lies below the root."""
        root = self._repository.root
        paths = (os.path.normpath(f"{root}/{fixed_part(pattern)}") for pattern in patterns)
        return [path for path in paths if path != root and is_inside(path, root)]

    def _at_revision(self, root: str, revision: str) -> Checkout | None:
        repository = self._repository
        git_folder = repository.git_folder if root == repository.root else root
        work_tree = self.work_tree(root)
        if revision in ("", "HEAD"):
            return work_tree
        if root != repository.root and not os.path.exists(f"{root}/.git"):
            return work_tree  # a folder that stands in for a repository has no other revision
        name = revision.removeprefix("refs/heads/")
        if name in self._followed_branches(git_folder):
            return work_tree
        for candidate in (f"refs/remotes/origin/{name}", revision, *_highest_tag(revision, git_folder)):
            arguments = ("--verify", "--quiet", "--end-of-options", f"{candidate}^{{commit}}")
            if (commit := ask_git(git_folder, "rev-parse", *arguments)).isalnum():
                return Checkout(repository, self._copy_of(commit, git_folder), git_folder, commit, revision)
        return None

    def _copy_of(self, commit: str, git_folder: str) -> str:
        return self.enter_context(checked_out(commit, git_folder)).in_copy(git_folder)

    def _followed_branches(self, git_folder: str) -> set[str]:
        """Return the branches that the work tree stands for: its own, and those that it is merged into."""
        default = ask_git(git_folder, "symbolic-ref", "--short", "refs/remotes/origin/HEAD").removeprefix(
            "origin/"
        )
        base = re.sub(r"^(refs/)?(heads/|remotes/)?(origin/|upstream/)?", "", self._repository.options.base)
        current = ask_git(git_folder, "symbolic-ref", "--short", "HEAD")
        return {current, base, *([default] if default else _USUAL_BRANCHES)}


def _is_misspelt(path: str) -> bool:
    parent, name = os.path.split(path)
    with suppress(OSError):
        return bool(nearest(name, os.listdir(parent), _ALIKE))
    return False


def _highest_tag(revision: str, git_folder: str) -> list[str]:
    """Return the highest tag in a range of versions, or nothing. A plain version must be a tag as it is."""
    with suppress(InputError):
        if not re.fullmatch(r"v?[0-9.]+([-+].*)?", revision):
            tag = Range(revision).highest(ask_git(git_folder, "tag", "--list").split())
            return [f"refs/tags/{tag}"] if tag else []
    return []
