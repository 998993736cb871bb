"""Search a repository's files for what configures Argo CD, whether or not anything renders it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.gitops.core.repository import Repository
from krm.kyaml.nodes import dig
from krm.kyaml.read.reader import read_documents
from krm.model.resources.resource import Resource
from krm.orchestrator.load.files import read_file
from krm.orchestrator.load.kustomization import FILE_NAMES

# A file that has none of these words says nothing about Argo CD. The values of its chart may lack the name.
_WORDS = (b"argo", b"configs:")


class Written(NamedTuple):
    file: str
    body: dict[str, Any]
    at: Place

    @property
    def resource(self) -> Resource:
        return Resource(self.body, self.at)


class RepositoryScan:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._sources = {path: source for path in self._yaml_files() if (source := _read(path))}

    @classmethod
    def of(cls, repository: Repository) -> "RepositoryScan":
        return repository.shared(cls, lambda: cls(repository))

    def documents_mentioning(self, *words: str) -> list[Written]:
        """Return the maps that are the documents of each file with any of the words."""
        files = self._files_with(*words)
        self._repository.searched_words.update(word.encode() for word in words)
        self._repository.found_files.update(files)
        return self._documents_of(files)

    def declarations(self, word: str) -> list[Written]:
        """Return the same for a word that declares units. An edit to one is no change of the settings."""
        return self._documents_of(self._files_with(word))

    def maps_mentioning(self, *words: str) -> Iterator[Written]:
        """Yield every map in those documents, also in YAML that they hold as text, as inline values are."""
        pending: list[tuple[str, Any, Place]] = list(reversed(self.documents_mentioning(*words)))
        while pending:
            file, node, at = pending.pop()
            if type(node) is dict:
                yield Written(file, node, at)
                pending += ((file, value, at.child(key)) for key, value in node.items())
            elif type(node) is list:
                pending += ((file, value, at.child(index)) for index, value in enumerate(node))
            elif isinstance(node, str) and _is_in_file(at) and any(word in node for word in words):
                pending += ((file, body, place) for body, place in _documents(Source.embedded(node, at)))

    @cached_property
    def bases(self) -> set[str]:
        """The folders that some kustomization includes."""
        bases = set()
        for path, source in self._sources.items():
            if os.path.basename(path) not in FILE_NAMES:
                continue
            for body, _ in _documents(source):
                lists = [dig(body, field) for field in ("resources", "bases", "components")]
                entries = [each for found in lists if type(found) is list for each in found]
                bases |= {os.path.normpath(f"{os.path.dirname(path)}/{entry}") for entry in entries}
        return bases

    def _files_with(self, *words: str) -> list[str]:
        return [path for path, each in self._sources.items() if any(w.encode() in each.data for w in words)]

    def _documents_of(self, files: list[str]) -> list[Written]:
        documents = ((path, body, at) for path in files for body, at in _documents(self._sources[path]))
        return [Written(path, body, at) for path, body, at in documents if type(body) is dict]

    def _yaml_files(self) -> list[str]:
        paths: list[str] = []
        for parent, folders, names in os.walk(self._repository.root):
            left_out = {"templates"} if "Chart.yaml" in names else set()
            folders[:] = sorted(
                name
                for name in set(folders) - left_out
                if not name.startswith(".") and not self._is_left_out(f"{parent}/{name}", True)
            )
            wanted = (name for name in sorted(names) if name.endswith((".yaml", ".yml", "Kustomization")))
            paths += (f"{parent}/{name}" for name in wanted)
        return [path for path in paths if not (self._is_left_out(path, False) or os.path.islink(path))]

    def _is_left_out(self, path: str, is_directory: bool) -> bool:
        return self._repository.is_excluded(path, is_directory) or self._repository.files.is_ignored(path)


def _is_in_file(at: Place) -> bool:
    """Return whether a place lies in a file itself, and not in a text within one."""
    return at.source is not None and at.source.inside is None


def _read(path: str) -> Source | None:
    with suppress(InputError):  # whatever needs the file reports it
        source = read_file(path)
        is_wanted = any(word in source.data for word in _WORDS) or os.path.basename(path) in FILE_NAMES
        return source if is_wanted else None
    return None


def _documents(source: Source) -> list[tuple[object, Place]]:
    with suppress(InputError):
        return read_documents(source)
    return []
