"""Decide which commits `--base` compares, and which branches the work tree stands for."""

import os
import re
from typing import NamedTuple

from krm.base.errors import InputError
from krm.base.git import ask_git
from krm.model.items.results import Result

_USUAL_BRANCHES = ("main", "master")
# GitHub and GitLab check out a detached commit. These name the target of a merge, or the pushed branch.
_CI_BRANCHES = ("GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "CI_COMMIT_BRANCH")
_GITHUB_REF = r"refs/heads/(?:gh-readonly-queue/(.+)/pr-[^/]+|(.+))"
_FETCH_HISTORY = "in a shallow clone, run git fetch --unshallow first"


class Revision(NamedTuple):
    name: str
    """For messages."""
    id: str
    """That of a commit or a tree."""


class RevisionRange(NamedTuple):
    old: Revision
    new: Revision | None
    """None for the work tree."""
    warnings: list[Result]


def resolve_range(base: str, folder: str) -> RevisionRange:
    """Return the two sides. `A` and `A...B` start at the merge base, and `A..B` at A itself."""
    start, dots, end = _parts(base)
    old, head = _revision(start, folder), commit_of("HEAD", folder)
    new = _revision(end, folder) if end != "HEAD" else None
    if new and new.id == head:
        new = None
    if dots == ".." or (old.id == head and not new):
        return RevisionRange(old, new, [])
    # The work tree of an unfinished merge holds both parents.
    tips = [new.id] if new else [each for each in (head, commit_of("MERGE_HEAD", folder)) if each]
    fork = ask_git(folder, "merge-base", old.id, *tips) or _parent_of_shallow(old.id, tips, folder)
    if fork:
        return RevisionRange(old if fork == old.id else Revision(fork[:12], fork), new, [])
    message = f'git finds no common ancestor of "{start}" and {end}'
    if dots:
        raise InputError("revision-unknown", message, help=_FETCH_HISTORY)
    message += f", so what only {start} has gained since looks undone"
    help = f"{_FETCH_HISTORY}; to compare with {start} itself, write {start}.."
    return RevisionRange(old, new, [Result("warning", "revision-unrelated", message, help=help)])


def followed_branches(folder: str, base: str) -> set[str]:
    """Return the branches that the work tree stands for: its own, and those that it may be merged into."""
    current = ask_git(folder, "symbolic-ref", "--quiet", "HEAD")
    default = ask_git(folder, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
    names = [current, *([default] if default else _USUAL_BRANCHES), *map(os.environ.get, _CI_BRANCHES)]
    names += (re.sub(r"[~^].*|@\{.*", "", each) for each in _parts(base)[::2])
    if pushed := re.fullmatch(_GITHUB_REF, os.environ.get("GITHUB_REF", "")):
        names += pushed.groups()
    if not current and commit_of("HEAD^2", folder):  # a trial merge into its first parent
        names += ask_git(folder, "for-each-ref", "--points-at=HEAD^1", "--format=%(refname)").split()
    return {re.sub(r"^(refs/)?(heads/|remotes/)?(origin/|upstream/)?", "", name) for name in names if name}


def commit_of(name: str, folder: str) -> str:
    """Return the id of the commit that a name stands for, or nothing."""
    return _object_of(f"{name}^{{commit}}", folder)


def _parts(base: str) -> tuple[str, str, str]:
    if match := re.fullmatch(r"(.*?)(\.\.\.?)(.*)", base):
        return match[1] or "HEAD", match[2], match[3] or "HEAD"
    return base, "", "HEAD"


def _revision(name: str, folder: str) -> Revision:
    if found := commit_of(name, folder) or _object_of(f"{name}^{{tree}}", folder):
        return Revision(name, found)
    help = "name a commit, branch or tag; in a shallow clone, fetch it first"
    if commit_of(f"refs/remotes/origin/{name}", folder):
        help = f"it is not checked out here; write origin/{name}"
    raise InputError("revision-unknown", f'git knows no revision "{name}"', help=help)


def _object_of(name: str, folder: str) -> str:
    found = ask_git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", name)
    return found if found.isalnum() else ""  # git also verifies "^HEAD", and answers with a "^"


def _parent_of_shallow(commit: str, tips: list[str], folder: str) -> str:
    """Return the commit if it is a tip's parent, which `merge-base` does not see in a clone of depth 1."""
    headers = (ask_git(folder, "cat-file", "commit", tip).partition("\n\n")[0] for tip in tips)
    return commit if any(f"parent {commit}" in each.splitlines() for each in headers) else ""
