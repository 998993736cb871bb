"""Where the copy of something remote goes. The names are kustomize's."""

import os
import posixpath
import re
from urllib.parse import unquote, urlsplit

from krm.base.credentials import without_credentials
from krm.base.errors import InputError
from krm.model.typed.model import Text
from krm.orchestrator.load.paths import Directory
from krm.orchestrator.load.remote.urls import GitUrl, parse_git_url

REMOTE_FOLDER = "localized-files"


def pinned_url(entry: Text) -> GitUrl | None:
    """Return the git URL that the entry is, if any. Raise InputError if it has no ref."""
    url = parse_git_url(entry)
    if url and not url.ref:
        message = f'"{without_credentials(entry)}" has no ref'
        raise InputError("localize-failed", message, entry.at, "add ?ref= with a tag, a branch or a commit")
    return url


def place_of_file(url: str) -> str:
    """Return the path of a downloaded file, from the kustomization that names it."""
    parts = urlsplit(url)
    return _joined(_host(parts.netloc), unquote(parts.path))


def place_of_clone(url: GitUrl) -> str:
    """Return the path of a repository's root, from the kustomization that names a folder in it."""
    _, has_scheme, address = url.repository.rpartition("://")
    host, path = re.split("/" if has_scheme else "[:/]", address, maxsplit=1)
    if url.is_local:
        host, path = "file-schemed", address
    return _joined(_host(host), path.removesuffix(".git"), url.ref)


def default_destination(top: Directory, url: GitUrl | None) -> str:
    name = os.path.basename(top.path)
    if url:
        if top.path == top.clone:
            name = posixpath.basename(url.repository).removesuffix(".git")
        name += "-" + url.ref.replace("/", "-")
    return f"localized-{name}" if name else "localized"


def _host(authority: str) -> str:
    return re.sub(r":\d*$", "", authority.rpartition("@")[2]).strip("[]")


def _joined(*parts: str) -> str:
    """Return the parts below the folder for remote content. No `..` in one leads out of it."""
    cleaned = (posixpath.normpath("/" + part.replace("\0", "")).lstrip("/") for part in parts)
    return posixpath.join(REMOTE_FOLDER, *filter(None, cleaned))
