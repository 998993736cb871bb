"""Search a repository's files for what configures Argo CD, whether or not anything renders it."""

import os
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from krm.base.source import Place, Source
from krm.gitops.core.repository import Repository, once_per_repository
from krm.kyaml.nodes import texts_at
from krm.kyaml.read.reader import documents_if_yaml
from krm.model.resources.resource import Resource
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
        self._sources = {
            path: source
            for path, source in repository.sources_named((".yaml", ".yml", "Kustomization"), self._skips)
            if any(word in source.data for word in _WORDS) or os.path.basename(path) in FILE_NAMES
        }

    def documents_mentioning(self, *words: str) -> list[Written]:
        """Return the maps that are the documents of each file with any of the words."""
        files = self._files_with(*words)
        self._repository.searched_words.update(word.encode() for word in words)
        self._repository.found_files.update(files)
        return self._documents_of(files)

    def declarations(self, word: str) -> list[Written]:
        """Return the documents of files that declare units. An edit to these changes no setting."""
        return self._documents_of(self._files_with(word))

    def maps_mentioning(self, *words: str) -> Iterator[Written]:
        """Yield every map in the files with any of the words, also in YAML text such as inline values."""
        pending: list[tuple[str, Any, Place]] = list(reversed(self.documents_mentioning(*words)))
        while pending:
            file, node, at = pending.pop()
            if type(node) is dict:
                yield Written(file, node, at)
                pending += ((file, value, at.child(key)) for key, value in node.items())
            elif type(node) is list:
                pending += ((file, value, at.child(index)) for index, value in enumerate(node))
            elif isinstance(node, str) and _is_in_file(at) and any(word in node for word in words):
                pending += (
                    (file, body, place) for body, place in documents_if_yaml(Source.embedded(node, at))
                )

    @cached_property
    def bases(self) -> set[str]:
        """The folders that some kustomization includes."""
        return {
            os.path.normpath(f"{os.path.dirname(file)}/{entry}")
            for file, body, _ in self._documents_of(
                [p for p in self._sources if os.path.basename(p) in FILE_NAMES]
            )
            for field in ("resources", "bases", "components")
            for entry in texts_at(body, field)
        }

    def _files_with(self, *words: str) -> list[str]:
        return [path for path, each in self._sources.items() if any(w.encode() in each.data for w in words)]

    def _documents_of(self, files: list[str]) -> list[Written]:
        documents = (
            (path, body, at) for path in files for body, at in documents_if_yaml(self._sources[path])
        )
        return [Written(path, body, at) for path, body, at in documents if type(body) is dict]

    def _skips(self, path: str, is_folder: bool) -> bool:
        parent, name = os.path.split(path)
        is_hidden = name.startswith(".") and "argo" not in name
        if is_folder and (is_hidden or (name == "templates" and os.path.exists(f"{parent}/Chart.yaml"))):
            return True
        return self._repository.is_excluded(path, is_folder) or os.path.islink(path)


scan_of = once_per_repository(RepositoryScan)


def _is_in_file(at: Place) -> bool:
    """Return whether a place lies in a file itself, and not in a text within one."""
    return at.source is not None and at.source.inside is None
