"""What a folder's build would read, told from the kustomization files alone and without planning it."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from krm.base.errors import InputError
from krm.gitops.core.out_of_reach import LEADING_FURTHER, possible_inputs_of
from krm.gitops.core.repository import Repository
from krm.orchestrator.load.kustomization import Kustomization
from krm.orchestrator.load.loader import kustomization_names, may_be_remote
from krm.orchestrator.load.paths import Directory, is_inside


class Outline(NamedTuple):
    inputs: frozenset[str] = frozenset()
    """All that the build may read, in the form of `Unit.inputs`."""
    manifests: frozenset[str] = frozenset()
    """The files that it loads objects from."""
    has_generators: bool = False
    """It makes ConfigMaps or Secrets too."""
    is_open: bool = False
    """It may also get objects from elsewhere: a remote base, a chart, a plugin or a mistyped entry."""

    @classmethod
    def joined(cls, parts: Iterable["Outline"]) -> "Outline":
        inputs, manifests, has_generators, is_open = zip(cls(), *parts, strict=True)
        return cls(
            frozenset().union(*inputs), frozenset().union(*manifests), any(has_generators), any(is_open)
        )


class Outlines:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._loader = repository.loader(repository.options.build)
        self._known: dict[str, Outline] = {}
        self._real = cache(self._resolved)

    @classmethod
    def of(cls, repository: Repository) -> "Outlines":
        return repository.shared(cls, lambda: cls(repository))

    def at(self, folder: str, entries: Iterable[str] = ()) -> Outline:
        """Return the outline of a real folder, and of further bases or components that a unit adds to it."""
        if folder not in self._known:
            self._known[folder] = Outline(is_open=True)  # for a kustomization that includes itself
            is_kustomization = kustomization_names(folder)
            self._known[folder] = self._kustomization(folder) if is_kustomization else self._plain(folder)
        further = [self._entry(folder, entry) for entry in entries]
        return Outline.joined([self._known[folder], *further]) if further else self._known[folder]

    def _kustomization(self, folder: str) -> Outline:
        try:
            with self._loader.recording(inputs := set[str]()):
                k, _ = self._loader.kustomization(Directory(folder), None)
        except InputError:
            return self._anything_in(folder)
        inputs.update(path for name in _files_named_by(k) for path in self._spellings(folder, name))
        own = Outline(frozenset(inputs), has_generators=bool(k.config_map_generator or k.secret_generator))
        parts = [own, *(self._entry(folder, entry) for entry in (*k.resources, *k.bases, *k.components))]
        if (
            k.generators
            or k.transformers
            or k.validators
            or k.helm_charts
            or k.helm_chart_inflation_generator
        ):
            parts.append(self._anything_in(folder))
        return Outline.joined(parts)

    def _plain(self, folder: str) -> Outline:
        """Return the outline of a folder in which a controller picks the manifests."""
        try:
            children = self._repository.files.children(folder)
        except InputError:
            children = []
        files = [each.path for each in children if not each.is_directory]
        if any(file.endswith(LEADING_FURTHER) for file in files):
            return self._anything_in(folder)
        manifests = frozenset(map(self._real, (each for each in files if each.endswith((".yaml", ".yml")))))
        own = Outline(manifests | {f"{folder}/"}, manifests)
        return Outline.joined([own, *(self.at(each.path) for each in children if each.is_directory)])

    def _entry(self, folder: str, entry: str) -> Outline:
        paths = self._spellings(folder, entry)
        if may_be_remote(entry) or not paths or not is_inside(paths[-1], self._repository.root):
            return Outline(frozenset(paths), is_open=True)
        if os.path.isdir(paths[-1]):
            return Outline.joined([Outline(frozenset(paths)), self.at(paths[-1])])
        if os.path.isfile(paths[-1]):
            return Outline(frozenset(paths), frozenset(paths[-1:]))
        return Outline(frozenset([*paths, f"{paths[-1]}/"]), is_open=True)

    def _anything_in(self, folder: str) -> Outline:
        return Outline(frozenset(possible_inputs_of(folder, self._repository.root)), is_open=True)

    def _spellings(self, folder: str, entry: str) -> list[str]:
        """Return the links on the way to what an entry names, if there are any, and last its real path."""
        if not entry or not entry.isprintable():
            return []
        written = os.path.normpath(joined := os.path.join(folder, entry))
        # The folder is real, so a ".." that comes first can be cancelled as text.
        if (real := self._real(joined if ".." in entry.lstrip("./") else written)) == written:
            return [real]
        return [*(written[:end] for end, sign in enumerate(f"{written}/") if sign == "/"), real]

    def _resolved(self, path: str) -> str:
        parent, name = os.path.split(path)
        if parent == path:
            return path
        path = os.path.normpath(os.path.join(self._real(parent), name))
        return os.path.realpath(path) if os.path.islink(path) else path


def _files_named_by(k: Kustomization) -> Iterator[str]:
    yield from (*k.crds, *k.configurations, *k.patches_strategic_merge, k.openapi.get("path", ""))
    yield from (each.path for each in (*k.patches, *k.patches_json6902))
    yield from (each.path for each in k.replacements)
    for generator in (*k.config_map_generator, *k.secret_generator):
        yield from (generator.env, *generator.envs, *(each.rpartition("=")[2] for each in generator.files))
