"""The part of the loader that reads URLs: which of them is a file, which a repository, and what is allowed.

The loader asks it about anything that looks remote. None means that the entry is a local path after all.
"""

import os
import posixpath
from typing import Protocol
from urllib.parse import unquote

from krm.base.credentials import without_credentials
from krm.base.errors import InputError, RemoteFailed, ServerFault
from krm.base.source import Source
from krm.model.typed.model import Text
from krm.orchestrator.load.paths import Directory, Origin, real_path
from krm.orchestrator.load.remote.clones import Clones
from krm.orchestrator.load.remote.urls import is_http, parse_git_url
from krm.orchestrator.options import BuildOptions

# What kustomize's origin annotations call the root of a repository.
_ROOT_IN_ORIGIN = "notCloned"


class LocalLoader(Protocol):
    """The loader, which reads what has been fetched."""

    options: BuildOptions
    sources: dict[str, Source]

    def manifests(self, source: Source) -> object: ...

    def local_entry(self, parent: Directory, entry: Text) -> Source | Directory: ...

    def require_confined(self, parent: Directory, entry: Text, path: str) -> None: ...


class Remotes:
    def __init__(self, loader: LocalLoader) -> None:
        self.loader = loader
        self.clones = Clones()
        self._failures: dict[str, InputError] = {}  # why each URL gave no file

    def entry(self, parent: Directory, entry: Text) -> Source | Directory | None:
        """Return what a URL names. As in kustomize, a file comes first, then a repository, then a folder."""
        if not is_http(entry):
            is_file = "\0" not in entry and os.path.isfile(real_path(parent.path, entry))
            return None if is_file else self.folder(parent, entry)
        self._require_allowed(entry)
        if _names_a_file(entry):
            return self.file(entry)
        try:
            source = self._download(entry)
            self.loader.manifests(source)
            return source
        except InputError as not_a_file:
            try:
                return self.folder(parent, entry)
            except (RemoteFailed, ServerFault) as error:
                error.help += f"\nnor is it a file of resources: {not_a_file.message}"
                raise

    def file(self, entry: Text) -> Source | None:
        if not is_http(entry):
            return None
        self._require_allowed(entry)
        return self._download(entry)

    def folder(self, parent: Directory, entry: Text) -> Directory | None:
        url = parse_git_url(entry)
        if url is None:
            return None
        self._require_allowed(entry)
        if url.is_local:
            self._require_within_reach(parent, entry, unquote(url.repository.removeprefix("file://")))
        root = self.clones.root(url, entry)
        inside = Text.written(url.folder.lstrip("/") or ".", entry.at)
        found = self.loader.local_entry(Directory(root, clone=root), inside)
        if isinstance(found, Source):
            help = "name a folder with a kustomization, or the http URL of the raw file"
            raise InputError("kustomization-missing", f"{found.name} is a file, not a folder", entry.at, help)
        return found._replace(origin=self.origin(parent, entry))

    def origin(self, parent: Directory, entry: Text) -> Origin:
        """Return the origin of a URL. kustomize reads even a file's URL as a git URL if it can."""
        url = parse_git_url(entry)
        if url is None:
            return parent.origin.joined(without_credentials(entry))
        path = posixpath.normpath(f"/{_ROOT_IN_ORIGIN}/{url.folder}")[1:].removeprefix(f"{_ROOT_IN_ORIGIN}/")
        return Origin(path, without_credentials(url.repository), url.ref)

    def censored(self, text: str) -> str:
        return without_credentials(self.clones.with_names(text))

    def _download(self, entry: Text) -> Source:
        from krm.orchestrator.load.remote.http import download

        if failure := self._failures.get(entry):
            raise type(failure)(failure.code, failure.message, entry.at, failure.help)
        if entry not in self.loader.sources:
            try:
                self.loader.sources[str(entry)] = download(entry)
            except InputError as error:
                self._failures[entry] = error
                raise
        return self.loader.sources[entry]

    def _require_allowed(self, entry: Text) -> None:
        if not self.loader.options.remote_bases:
            message = f'"{without_credentials(entry)}" is remote, and --no-remote-bases is set'
            raise InputError("remote-disabled", message, entry.at, "keep a copy of it in this repository")

    def _require_within_reach(self, parent: Directory, entry: Text, path: str) -> None:
        if parent.clone:
            message = f'a remote base cannot name a repository on this machine, as "{entry}" does'
            raise InputError("path-forbidden", message, entry.at)
        # git skips a host in front of the path.
        self.loader.require_confined(parent, entry, real_path("/", path.partition("/")[2].replace("\0", "")))


def _names_a_file(url: str) -> bool:
    """Return whether this http URL is surely a file, so that there is no point in trying git."""
    address = url.partition("?")[0].partition("//")[2]
    return parse_git_url(url) is None or (
        address.endswith((".yaml", ".yml", ".json")) and "//" not in address
    )
