"""Find the root of a repository, and the folder within it at which a source's paths start."""

import os
from collections.abc import Collection, Sequence

from krm.gitops.core.config import FILE_NAME
from krm.gitops.core.files.work_tree import WorkTree
from krm.gitops.core.options import RepositoryOptions
from krm.gitops.core.repository import Repository
from krm.gitops.discovery.declarations import declarations_at, own_paths
from krm.orchestrator.load.paths import ancestors, is_inside, real_folder

CLUSTERS_FOLDER = "clusters"


def repository_around(path: str, options: RepositoryOptions) -> Repository:
    """Return the repository that holds a file or folder."""
    return repositories_around([path], options)[0][0]


def repositories_around(
    paths: Sequence[str], options: RepositoryOptions
) -> list[tuple[Repository, list[str]]]:
    """Return the repositories that hold some paths, each with its own paths."""
    by_root: dict[str, list[str]] = {}
    for path in paths:
        by_root.setdefault(root_for(path, options), []).append(path)
    return [(Repository(root, options, files=WorkTree(root, own)), own) for root, own in by_root.items()]


def root_for(path: str, options: RepositoryOptions) -> str:
    return real_folder(options.source) if options.source else find_root(path)


def find_root(path: str) -> str:
    """Return the git root. Outside git, it is where `.krm.yaml` lies, or from where declared paths exist."""
    here, real = os.getcwd(), os.path.realpath(path)
    folders = list(ancestors(real if os.path.exists(real) else here))
    for marker in (".git", FILE_NAME):
        if root := next((folder for folder in folders if os.path.exists(f"{folder}/{marker}")), None):
            return root
    if not os.path.isfile(real) and not os.path.isdir(real):  # standard input, a pipe or a URL
        return next((folder for folder in ancestors(here) if os.path.exists(f"{folder}/.git")), here)
    guesses = [os.path.dirname(each) for each in folders if os.path.basename(each) == CLUSTERS_FOLDER]
    candidates = [here, *guesses, *folders] if is_inside(real, here) else [*guesses, *folders, here]
    paths = own_paths(declarations_at(real))
    fallback = here if is_inside(real, here) or os.path.isfile(real) else real
    return best_root(candidates, paths) or next(iter(guesses), fallback)


def best_root(candidates: Collection[str], paths: Collection[str]) -> str | None:
    """Return the first folder from which the most paths exist, or None if none exists from any."""
    counts = {root: count_existing(root, paths) for root in candidates}
    best = max(counts, key=counts.__getitem__, default=None)
    return best if best and counts[best] else None


def count_existing(root: str, paths: Collection[str]) -> int:
    return sum(os.path.isdir(f"{root}/{path}") for path in paths if path)


def source_root(repository: str, near: str, paths: Collection[str]) -> str | None:
    """Return where the paths declared near a folder start: at the root, or at a folder above `near`."""
    inner = [folder for folder in ancestors(near) if is_inside(folder, repository)]
    return best_root([repository, *reversed(inner)], paths)
