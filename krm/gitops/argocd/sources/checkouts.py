"""Find the files that a `repoURL` and a revision stand for, without any network."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from krm.base.credentials import without_credentials
from krm.base.errors import InputError
from krm.base.git import ask_git
from krm.base.source import Place, Source
from krm.base.suggestion import nearest
from krm.gitops.argocd.installation.scan import scan_of
from krm.gitops.argocd.outline import set_patterns, sources_in
from krm.gitops.argocd.unknowns import NotExpanded, note_unknown
from krm.gitops.charts.versions import Range
from krm.gitops.core.files.urls import canonical_url
from krm.gitops.core.repository import Repository, once_per_repository
from krm.gitops.core.units import Unit, UsedSource
from krm.gitops.discovery.declarations import fixed_part
from krm.kyaml.nodes import dig
from krm.model.items.results import Result
from krm.model.typed.model import Text
from krm.orchestrator.load.files import Files
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.load.paths import Found, is_inside, real_path
from krm.orchestrator.options import BuildOptions

_TYPO_CUTOFF = 0.85
_VERSION = r"v?[0-9]+(\.[0-9]+){0,2}([-+].*)?"
_NO_BRANCH = re.compile(r"^[0-9a-f]{7,}$|^refs/tags/|[0-9]\.[0-9x]|^v?[0-9]+$|[^\w./-]")


class Checkout:
    """The files of a repository at one revision: a work tree, or the copy of a commit that is pinned."""

    def __init__(
        self, repository: Repository, root: str, git_folder: str, files: Files, pinned: str = ""
    ) -> None:
        self.root = root
        self.files = files
        self.pinned = pinned
        self._repository = repository
        self.git_folder = git_folder
        self._found: dict[tuple[str, str], Found] = {}

    @cached_property
    def commit(self) -> str:
        return self.pinned or ask_git(self.git_folder, "rev-parse", "HEAD") or "0" * 40

    def loader(self, options: BuildOptions) -> Loader:
        """Return a loader that reads nothing outside the checkout."""
        return self._repository.loader(options.replace(confine_to=self.root), self.files)

    def find(self, folder: str, entry: Text) -> Found:
        """Return what `entry` names, seen from `folder`. As in Argo CD, `..` is cancelled as text."""
        if (key := (folder, path := os.path.normpath(entry))) not in self._found:
            if "\0" in entry or not is_inside(real_path(folder, path), self.root):
                raise InputError("path-forbidden", f'"{entry}" leads outside the repository', entry.at)
            self._found[key] = self.files.find(folder, Text.written(path, entry.at))
        return self._found[key]

    def read(self, path: str, at: Place) -> Source:
        """Return a file, by its real path or by its path from the root."""
        found = self.find(self.root, Text.written(path.removeprefix(f"{self.root}/"), at))
        return self.loader(self._repository.options.build).read(found.path, at)

    @cached_property
    def all_files(self) -> list[str]:
        return sorted(path[len(self.root) + 1 :] for path in self.files.files_below(self.root))

    @cached_property
    def all_folders(self) -> list[str]:
        folders = {path[: found.start()] for path in self.all_files for found in re.finditer("/", path)}
        return sorted(folders, key=lambda path: path.split("/"))


class Checkouts:
    """Opens each checkout once."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._opened: dict[tuple[str, str, str], Checkout | None] = {}

    def open(
        self, url: Text, revision: Text, wanted: Sequence[str], unit: Unit, tag_prefix: str = ""
    ) -> Checkout:
        """Return the checkout, or raise NotExpanded. `wanted` has the paths that will be looked for in it."""
        shown, root = without_credentials(url), self._root_for(url, wanted)
        unit.sources.append(UsedSource(shown, shown, root))
        if root is None:
            help = f"give its folder with --local-sources {shown}=DIR, or under sources: in .krm.yaml"
            raise NotExpanded(
                f"the repository {shown} is not available", url.at, help, "argocd-source-unmapped"
            )
        if (key := (root, revision, tag_prefix)) not in self._opened:
            self._opened[key] = self._at_revision(*key)
        checkout = self._opened[key]
        if checkout is None:
            help = "fetch it, with its tags if it is a range of versions"
            message = f'git does not know the revision "{revision}" here'
            gap = NotExpanded(message, revision.at, help, "argocd-revision-unknown")
            is_own_branch = root == self._repository.root and not _NO_BRANCH.search(revision)
            if not (is_own_branch and unit.renderer.context.is_only_checked):
                raise gap
            # Branches mostly differ little, and what is checked here is likely to be merged there.
            note_unknown(unit, gap)
            unit.is_approximate = True
            return self.work_tree(root)
        if checkout.pinned:
            message = f'the files are those of "{revision}", so a change to the work tree does not reach them'
            unit.results.append(Result("info", "argocd-revision-pinned", message, revision.at))
        return checkout

    def work_tree(self, root: str) -> Checkout:
        repository = self._repository
        git_folder = repository.git_folder if root == repository.root else root
        return repository.shared(
            (Checkout, root), lambda: Checkout(repository, root, git_folder, repository.files_in(root))
        )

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
        if any(map(os.path.exists, paths)) or canonical_url(url) in self._urls_with_local_paths:
            return True
        return not self._urls_with_local_paths and any(map(_is_misspelt, paths))

    @cached_property
    def _urls_with_local_paths(self) -> set[str]:
        """The URLs for which some Application in the files names a path that exists here."""
        urls = set()
        for written in scan_of(self._repository).declarations("argoproj.io/"):
            for spec in (dig(written.body, "spec"), dig(written.body, "spec", "template", "spec")):
                for source in sources_in(spec):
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

    def _at_revision(self, root: str, revision: str, tag_prefix: str) -> Checkout | None:
        repository, work_tree = self._repository, self.work_tree(root)
        if revision in ("", "HEAD"):
            return work_tree
        if root != repository.root and not os.path.exists(f"{root}/.git"):
            return work_tree  # a folder that stands in for a repository has no other revision
        revisions = repository.revisions(git_folder := work_tree.git_folder)
        if re.fullmatch(_VERSION, revision):
            revision = tag_prefix + revision
        if revisions.is_work_tree(revision):
            return work_tree
        branch = f"refs/remotes/origin/{revision.removeprefix('refs/heads/')}"
        highest = _highest_tag(revision, revisions.tags(), tag_prefix)
        files = revisions.pinned(revision, [branch, revision, *highest])
        return Checkout(repository, files.root, git_folder, files, files.revision.id) if files else None


checkouts_of = once_per_repository(Checkouts)


def _is_misspelt(path: str) -> bool:
    parent, name = os.path.split(path)
    with suppress(OSError):
        return bool(nearest(name, os.listdir(parent), _TYPO_CUTOFF))
    return False


def _highest_tag(revision: str, tags: Sequence[str], prefix: str) -> list[str]:
    """Return the highest tag in a range of versions, or nothing. A plain version must be a tag as it is."""
    with suppress(InputError):
        if not re.fullmatch(_VERSION, revision):
            tag = Range(revision).highest([each[len(prefix) :] for each in tags if each.startswith(prefix)])
            return [f"refs/tags/{prefix}{tag}"] if tag else []
    return []
