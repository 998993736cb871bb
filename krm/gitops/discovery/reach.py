"""What a unit that was not rendered might have led to, as far as the files tell.

`Unit.possible_inputs` holds what the unit itself might read. This adds what the units below it might.
"""

import glob
import os
import re
from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from typing import NamedTuple

from krm.base.errors import InputError
from krm.base.source import keys_in
from krm.gitops.core.kinds import unit_kind, unit_kinds
from krm.gitops.core.outlines import Outlines
from krm.gitops.core.repository import Repository
from krm.gitops.core.units import Unit
from krm.gitops.discovery.declarations import declared_paths, declared_patterns, from_root
from krm.gitops.discovery.manifests import EXTENSIONS, resources_in, text_in
from krm.gitops.discovery.roots import source_root
from krm.kyaml.nodes import leaves
from krm.model.resources.resource import Resource
from krm.orchestrator.load.paths import is_inside

_PLACEHOLDER = re.compile(r"\$\{.*?\}|\{\{.*?\}\}|<<.*?>>")
_PATH_KEYS = ("path", "chart", "valueFiles", "valuesFiles")


class Reach(NamedTuple):
    paths: set[str]
    """Real paths, in the form of `Unit.inputs`."""
    guesses: Set[str] = frozenset()
    """Paths that the unit names in another source, and that exist here too. That source may be a mirror."""
    is_open_ended: bool = False
    """The unit may declare further units, which a patch or a template can lead to any folder."""


def reach_of(unit: Unit, is_enough: Callable[[set[str]], bool]) -> Reach:
    """Return what a unit may read, following its declarations until `is_enough` accepts the paths."""
    repository = unit.renderer.context.repository
    paths, kind = set(unit.possible_inputs()), unit_kind(unit.declaration)
    # A generator that lists the whole repository picks only a few files from it.
    is_open_ended = f"{repository.root}/" in paths and repository.root not in unit.folders
    if is_open_ended:
        paths.remove(f"{repository.root}/")
    # A kustomization that names all its files never loads the others in its folder.
    outlines = {folder: Outlines.of(repository).at(folder) for folder in unit.folders if unit.has_failed}
    unread = {
        f"{path}/" for path, each in outlines.items() if not each.is_open and f"{path}/" not in each.inputs
    }
    pending = paths - (unread - unit.inputs)
    while pending and not is_enough(paths):
        found = [_declared_at(path, repository) for path in pending]
        is_open_ended |= any(declares for _, declares in found)
        pending = set().union(*(further for further, _ in found)) - paths
        paths |= pending
    is_guessed = not (unit.folders or (kind and kind.chart_values))
    return Reach(paths, _named_by(unit.declaration, repository) if is_guessed else set(), is_open_ended)


def declares_units(path: str, repository: Repository) -> bool:
    """Return whether the files at an input declare units that may declare others."""
    return _declared_at(path, repository)[1]


def _declared_at(path: str, repository: Repository) -> tuple[set[str], bool]:
    return repository.shared((_declared_in, path), lambda: _declared_in(path, repository))


def _mentions_a_unit(text: str) -> bool:
    """Return whether a text, which may be a template, seems to declare a unit that can declare others."""
    kinds = (each for each in unit_kinds().values() if not each.chart_values)
    return any(f"{each.group}/" in text and re.search(rf"kind\W+{each.kind}\b", text) for each in kinds)


def _declared_in(path: str, repository: Repository) -> tuple[set[str], bool]:
    """Return the paths that the declarations at an input name, and whether those may declare others."""
    further: set[str] = set()
    declares = False
    for file in _files_at(path, repository):
        text = text_in(file)
        if not any(f"{group}/" in text for group, _ in unit_kinds()):
            continue
        resources = resources_in(file)
        declarations = [(each, kind) for each in resources if (kind := unit_kind(each))]
        declares |= (
            any(not kind.chart_values for _, kind in declarations) if resources else _mentions_a_unit(text)
        )
        for declaration, _ in declarations:
            further |= _named_by(declaration, repository, file)
    return further, declares


def _files_at(path: str, repository: Repository) -> list[str]:
    with suppress(InputError):
        files = repository.files.files_below(path[:-1]) if path.endswith("/") else [path]
        return [each for each in files if each.endswith(EXTENSIONS)]
    return []


def _named_by(declaration: Resource, repository: Repository, file: str = "") -> set[str]:
    """Return all that may be read from the paths in a declaration, with any text in place of a variable."""
    root = source_root(repository.root, file, declared_paths(declaration)) or repository.root
    patterns = filter(lambda each: each.strip("*/"), _patterns_in(declaration))
    found = (path for each in patterns for path in glob.glob(f"{glob.escape(root)}/{each}"))
    paths = {real for real in map(os.path.realpath, found) if is_inside(real, repository.root)}
    folders = set(filter(os.path.isdir, paths))
    return (paths - folders).union(
        *(Outlines.of(repository).at(each).inputs | {f"{each}/"} for each in folders)
    )


def _patterns_in(declaration: Resource) -> Iterator[str]:
    yield from declared_patterns(declaration)
    for path, text in leaves(declaration.body.get("spec")):
        keys = keys_in(path)
        is_path = (
            keys and keys[-1] in _PATH_KEYS and not any(key.lower().startswith("values") for key in keys[:-1])
        )
        if is_path and isinstance(text, str) and "\0" not in text:
            yield from_root(re.sub(r"^\$\w[\w-]*/", "", _PLACEHOLDER.sub("*", text)))
