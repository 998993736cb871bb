"""Take a git URL apart as kustomize does.

parse_git_url("github.com/org/repo/deploy?ref=v1")    # https://github.com/org/repo, deploy, v1
"""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl

from krm.base.durations import SECOND, parse_duration

_DEFAULT_TIMEOUT = 27.0
_LONGEST_TIMEOUT = 86_400.0
_FALSE = ("0", "f", "F", "false", "False", "FALSE")
_START = re.compile(r"(?:git::)?((?:ssh|https?|file)://)?([a-z][a-z0-9-]*@)?(.*)", re.I | re.S | re.A)


class GitUrl(NamedTuple):
    repository: str  # what git is given
    folder: str = ""
    ref: str = ""
    submodules: bool = True

    @property
    def is_local(self) -> bool:
        return self.repository.startswith("file://")


def is_http(entry: str) -> bool:
    return entry.lower().startswith(("http://", "https://"))


def parse_git_url(entry: str) -> GitUrl | None:
    host, path = _split_host(entry.partition("?")[0])
    repository, folder = _split_path(path, is_local=host == "file://")
    if not host or not repository:
        return None
    query = _query(entry)
    ref = query.get("ref") or query.get("version", "")
    return GitUrl(host + repository, folder.removeprefix("/"), ref, query.get("submodules") not in _FALSE)


def timeout_of(entry: str) -> float:
    """Return the URL's `timeout` in seconds. It is written as a number of them, or as in `1m30s`."""
    text = _query(entry).get("timeout", "")
    if text.isdecimal():
        text += "s"
    seconds = max(parse_duration(text) or 0, 0) / SECOND
    return min(seconds, _LONGEST_TIMEOUT) or _DEFAULT_TIMEOUT


def _query(entry: str) -> dict[str, str]:
    """Return the URL's query. Of a repeated key, the first counts."""
    return dict(reversed(parse_qsl(entry.partition("?")[2], keep_blank_values=True)))


def _split_host(text: str) -> tuple[str, str]:
    """Return all up to the path with its last separator, and the path. Both are empty if it is no URL."""
    match = _START.fullmatch(text)
    assert match
    scheme, user, rest = match.groups("")
    scheme = scheme.lower()
    is_github = rest.lower().startswith(("github.com/", "github.com:"))
    if scheme == "file://":
        return scheme, user + rest
    if not (scheme or user or is_github):
        return "", ""
    host, *path = re.split("(/)" if scheme else "([/:])", rest, maxsplit=1)
    if not path:
        return "", ""
    separator, rest = path
    if is_github:
        return f"{user}github.com:" if user or scheme == "ssh://" else "https://github.com/", rest
    return scheme + user + host + separator, rest


def _split_path(path: str, is_local: bool) -> tuple[str, str]:
    """Return the repository, and the folder in it."""
    if "_git/" in path:
        project, marker, rest = path.partition("_git/")
        name, _, folder = rest.partition("/")
        return project + marker + name, folder
    if "//" in path:
        repository, _, folder = path.partition("//")
        return repository, folder
    if ".git" in path or is_local:
        repository, suffix, folder = path.partition(".git")
        return repository + suffix, folder
    segments = path.split("/")
    return ("/".join(segments[:2]), "/".join(segments[2:])) if len(segments) > 1 else ("", "")
