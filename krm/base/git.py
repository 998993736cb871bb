"""Run the `git` command. No hook runs, nothing prompts, and the variables of a calling hook are dropped."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from typing import BinaryIO

from krm.base.errors import InputError

# A git hook has these set. They would turn a command on another repository than that of its folder.
_HOOK_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_NAMESPACE", "GIT_SHALLOW_FILE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_PREFIX"),
)
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"}
# A checkout must be whole, an index must leave nothing behind in the repository, and no program may run.
_SETTINGS = (
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
)


class GitError(InputError):
    """git could not be started, or failed. `stderr` is what it said."""

    def __init__(self, message: str, help: str = "", stderr: str = "") -> None:
        super().__init__("revision-unreadable", message, help=help)
        self.stderr = stderr


def git(
    folder: str,
    *arguments: str,
    settings: Sequence[str] = (),
    index: str = "",
    git_dir: str = "",
    stdin: str = "",
    stdout: BinaryIO | None = None,
    timeout: float | None = None,
) -> str:
    """Return what git prints in `folder`, or raise GitError. Past a `timeout`, raise TimeoutError.

    With `git_dir`, the folder serves as the work tree of that repository.
    """
    words = [*(word for setting in (*_SETTINGS, *settings) for word in ("-c", setting)), *arguments]
    environment = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    environment |= {"GIT_INDEX_FILE": index} if index else {}
    environment |= {"GIT_DIR": git_dir, "GIT_WORK_TREE": folder} if git_dir else {}
    try:
        process = subprocess.Popen(
            ["git", *(word.encode(errors="surrogateescape") for word in words)],
            cwd=folder,
            env=environment | _NO_PROMPTS,
            stdin=subprocess.PIPE,
            stdout=stdout or subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,  # with no terminal, ssh cannot ask for a password either
        )
    except OSError as error:
        raise GitError(f"cannot run git: {error.strerror}", "install git, and put it on PATH") from None
    with process:
        try:
            output, errors = process.communicate(os.fsencode(stdin), timeout)
        except subprocess.TimeoutExpired:
            raise TimeoutError from None
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
    if process.returncode:
        said = errors.decode(errors="replace").strip()
        raise GitError(f"git {arguments[0]} failed: {said.removeprefix('fatal: ')}", stderr=said)
    return os.fsdecode(output or b"")


def ask_git(folder: str, *arguments: str, git_dir: str = "") -> str:
    """Return git's answer, or nothing if it has none, or there is no git or no repository."""
    with suppress(GitError, ValueError):
        return git(folder, *arguments, git_dir=git_dir).removesuffix("\n")
    return ""
