"""Check out one commit of a repository with the `git` command."""

import os
import re
import shutil

from krm.base.credentials import without_credentials
from krm.base.errors import InputError, ServerFault, is_server_fault
from krm.base.git import GitError, git
from krm.model.typed.model import Text
from krm.orchestrator.load.remote.urls import GitUrl, timeout_of

_MOST_LINES = 8


def require_plain_arguments(url: GitUrl, entry: Text) -> None:
    """Refuse what git or ssh could read as an option, or git as more than the name of one commit."""
    if not url.repository.isprintable() or re.search(
        r"^(\w+://|[^/]*@)\[?-|^ssh://[^/]*@\[?-", url.repository
    ):
        raise InputError("remote-invalid", "the URL of the repository is not valid", entry.at)
    if not url.ref.isprintable() or re.search(r"^[-+^]|[ :*]", url.ref):
        help = 'in a URL, write "+" as %2B' if " " in url.ref else ""
        raise InputError("remote-invalid", f'"{url.ref}" is not a branch, a tag or a commit', entry.at, help)
    if re.search(r"\?.*(;|%(?![0-9A-Fa-f]{2}))", entry):
        message = "the query of the URL is malformed, so kustomize would ignore all of it"
        raise InputError("remote-invalid", message, entry.at, 'separate its parts with "&"; write "%" as %25')


def check_out(url: GitUrl, entry: Text, folder: str) -> None:
    """Fill the empty `folder` with the files of the URL's commit."""
    commands = [
        ["init", "--quiet"],
        ["remote", "add", "--", "origin", url.repository],
        ["fetch", "--quiet", "--depth=1", "--", "origin", url.ref or "HEAD"],
        ["checkout", "--quiet", "FETCH_HEAD"],
    ]
    for arguments in commands:
        _run(arguments, url, entry, folder)
    if url.submodules and os.path.exists(f"{folder}/.gitmodules"):
        refused = ["ext"] if url.is_local else ["ext", "file"]
        settings = [word for protocol in refused for word in ("-c", f"protocol.{protocol}.allow=never")]
        _run([*settings, "submodule", "--quiet", "update", "--init", "--recursive"], url, entry, folder)
    # It holds the URL with its credentials, where a generator of the base could read them.
    shutil.rmtree(f"{folder}/.git")


def list_tags(url: GitUrl, entry: Text) -> list[str]:
    """Return the names of the repository's tags."""
    require_plain_arguments(url, entry)
    # Outside any repository, so that its settings have no say.
    listing = _run(["ls-remote", "--tags", "--refs", "--", url.repository], url, entry, os.sep)
    return [line.partition("refs/tags/")[2] for line in listing.splitlines()]


class CloneTimedOut(ServerFault): ...


def _run(arguments: list[str], url: GitUrl, entry: Text, folder: str) -> str:
    timeout = timeout_of(entry)
    kind: type[InputError]
    try:
        return git(folder, *arguments, timeout=timeout)
    except TimeoutError:
        kind, reason, help = (
            CloneTimedOut,
            f"git took more than {timeout:g} s",
            "allow more, as in ?timeout=120",
        )
    except GitError as error:
        lines = [line for line in error.stderr.splitlines() if line][-_MOST_LINES:]
        reason, help = ("git failed", "\n".join(lines)) if lines else (error.message, error.help)
        kind = ServerFault if is_server_fault(error.stderr) else InputError
    message = without_credentials(f"cannot fetch {url.ref or 'HEAD'} of {url.repository}: {reason}")
    raise kind("remote-failed", message, entry.at, without_credentials(help))
