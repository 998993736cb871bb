"""Decide which folder a GitRepository, OCIRepository or Bucket stands for, if any."""

import posixpath
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from krm.base.errors import InputError
from krm.gitops.core.files.urls import canonical_url
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.units import Context
from krm.gitops.discovery.roots import CLUSTERS_FOLDER, count_existing, source_root
from krm.gitops.flux.declarations import flux_paths, source_key_of
from krm.kyaml.nodes import dig, text_at
from krm.model.cluster.keys import FLUX_SYSTEM, Key
from krm.model.resources.resource import Resource
from krm.orchestrator.load.files import Files

SOURCE_KINDS = ("GitRepository", "OCIRepository", "Bucket")


def is_bootstrap_source(key: Key) -> bool:
    return key.namespace == key.name == FLUX_SYSTEM and key.kind in SOURCE_KINDS


class SourceFolders:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._repository = context.repository
        self._near = context.settings.path or context.repository.root
        self.root = context.settings.source_root or context.repository.root
        """The folder of the source that the cluster is bootstrapped from."""
        self.own: dict[Key, None] = dict.fromkeys(
            Key(kind, FLUX_SYSTEM, FLUX_SYSTEM) for kind in SOURCE_KINDS
        )
        """The sources that stand for `root` for certain."""
        self.found: dict[Key, str | None] = {}
        """The answer for each source that was asked for."""
        self.guessed: set[Key] = set()
        """The sources that only their users' paths tie to a folder."""
        self.pinned: dict[str, Files] = {}
        """The view of each folder that is a copy of another revision."""
        self.unfetched: dict[Key, str] = {}
        """The revision of each source that names this repository at one that git lacks."""
        self._foreign: set[Key] = set()

    def folder(self, key: Key, objects: ClusterObjects) -> str | None:
        self.guessed.discard(key)
        self.found[key] = self._folder(key, objects)
        return self.found[key]

    def _folder(self, key: Key, objects: ClusterObjects) -> str | None:
        source = objects.get(key)
        url = url_of(source)
        if mapped := self._repository.mapped_folder(str(key)) or (
            url and self._repository.mapped_folder(url)
        ):
            return mapped
        if key in self.own:
            return self.root
        if key.kind not in SOURCE_KINDS:
            return None
        if source and url:
            for own in self._own_sources(key.kind, objects):
                if canonical_url(url_of(own)) == canonical_url(url):
                    is_same = revision_of(own) == revision_of(source)
                    return self.root if is_same else self._at_revision(self.root, key, source)
            if self._repository.is_own_url(url):
                return self._at_revision(self._repository.root, key, source)
            if self.is_other_repository(key, objects):
                self._foreign.add(key)
                return None
        elif key in self._foreign:  # its own user declared it, and a new guess would bring it back
            return None
        self.guessed.add(key)
        return self.found.get(key) or self._guessed_from_paths(key, objects.unrecorded())

    def _at_revision(self, folder: str, key: Key, source: Resource) -> str | None:
        """Return a folder of this repository as it is at the source's `ref`, or None if git lacks that."""
        if key.kind != "GitRepository":
            return None
        repository, (field, value) = self._repository, revision_of(source)
        revisions = repository.revisions(repository.git_folder)
        if field == "branch" and revisions.is_work_tree(value):
            return folder
        if not (files := revisions.pinned(value, _refs(field, value, revisions.tags))):
            self.unfetched[key] = value
            return None
        folder = files.root + folder.removeprefix(repository.root)
        self.pinned[folder] = files
        return folder

    def is_other_repository(self, key: Key, objects: ClusterObjects) -> bool:
        """Return whether the source's URL ends in another name than every known URL of this repository."""
        if key.kind != "GitRepository" or not (url := url_of(objects.get(key))):
            return False
        known = [url_of(own) for own in self._own_sources(key.kind, objects)] or self._repository.remotes
        names = {posixpath.basename(canonical_url(each)) for each in known}
        return bool(names) and posixpath.basename(canonical_url(url)) not in names

    def _own_sources(self, kind: str, objects: ClusterObjects) -> Iterable[Resource]:
        found = (objects.get(key) for key in self.own if key.kind == kind)
        return [source for source in found if source and url_of(source)]

    def _guessed_from_paths(self, key: Key, objects: ClusterObjects) -> str | None:
        """Return the folder from which at least half of the paths that are asked of the source exist."""
        users = {Key.of(each): each for each in (*self._context.roots, *objects.of_kind("Kustomization"))}
        asked = (flux_paths(each) for each in users.values() if source_key_of(each) == key)
        paths = [path for each in asked for path in each if path]
        roots = (each for each in self._context.roots if source_key_of(each) != key)
        if any(path in paths for each in roots for path in flux_paths(each)):
            return None  # a companion repository with the same layout, or all would be applied twice
        # From within `clusters`, a path such as ./staging of any other repository would seem to exist.
        near = self._near.partition(f"/{CLUSTERS_FOLDER}/")[0]
        root = source_root(self._repository.root, near, paths)
        return root if root and 2 * count_existing(root, paths) >= len(paths) else None


def _refs(field: str, value: str, tags: Callable[[], Sequence[str]]) -> list[str]:
    """Return the names that the local git repository may have for a `ref`."""
    if field == "semver":
        from krm.gitops.charts.versions import Range

        with suppress(InputError):
            return [f"refs/tags/{tag}"] if (tag := Range(value).highest(tags())) else []
        return []
    prefixes = {"branch": ["refs/remotes/origin/", "refs/heads/"], "tag": ["refs/tags/"]}.get(field, [""])
    return [prefix + value for prefix in prefixes]


def url_of(source: Resource | None) -> str:
    return text_at(source.body, "spec", "url") if source else ""


def revision_of(source: Resource) -> tuple[str, str]:
    """Return the field of `ref` that counts, and its value."""
    ref = dig(source.body, "spec", "ref")
    for field in ("commit", "digest", "name", "semver", "tag", "branch"):
        if value := text_at(ref, field):
            is_branch = field == "name" and value.startswith("refs/heads/")
            return ("branch", value.removeprefix("refs/heads/")) if is_branch else (field, value)
    return "branch", "master"
