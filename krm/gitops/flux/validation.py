"""`krm flux validate`: find the Flux Kustomizations in files and folders, and run `flux-validate` on them."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import krm_functions
from krm.apiserver.flux.kind import GROUP, is_flux_kustomization
from krm.base.errors import InputError
from krm.base.source import NOWHERE, Place, Source
from krm.kyaml.nodes import dig, maps_at
from krm.kyaml.read.reader import read_document, read_documents
from krm.model.items.resource_list import ResourceList
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.sdk.declaration.config import decode_config

STDIN = "-"
_KUSTOMIZATION_FILES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_EXTENSIONS = (".yaml", ".yml", ".json")
_API_VERSION = rf"""apiVersion["']?\s*:\s*["']?{re.escape(GROUP)}/"""


def validate_paths(paths: Sequence[str], profile: str) -> tuple[int, list[Result]]:
    """How many Flux Kustomizations there are, and what is to be said about them."""
    search = _Search()
    for path in paths:
        if os.path.isdir(path) and path != STDIN:
            search.folder(path)
        else:
            search.named_file(path)
    function = krm_functions.load("flux-validate")
    config = decode_config(function.config, {"profile": profile}, NOWHERE)
    function(ResourceList(search.found, results=search.results), config)
    if not search.found and not any(result.severity == "error" for result in search.results):
        help = f"only objects of kind Kustomization in the group {GROUP} are checked"
        message = f"no Flux Kustomization was found in {', '.join(paths)}"
        search.results.append(Result("warning", "flux-nothing-to-validate", message, help=help))
    return len(search.found), search.results


class _Search:
    def __init__(self) -> None:
        self.found: list[Resource] = []
        self.results: list[Result] = []
        self._seen: set[str] = set()

    def named_file(self, path: str) -> None:
        try:
            if self._is_new(path):
                self.found += _kustomizations(read_documents(_read(path)))
        except InputError as error:
            self.results.append(Result.from_error(error))

    def folder(self, folder: str) -> None:
        """Collect the Flux Kustomizations below a folder.

        Repositories hold all sorts of files. Only those that speak of a Flux Kustomization can fail.
        """
        paths = list(self._files(folder))
        patches = {patch for path in paths for patch in _patch_files(path)}
        for path in paths:
            try:
                source = _read(path)
                if re.search(_API_VERSION, source.text) and self._is_new(path):
                    self._candidate(source, is_patch=os.path.realpath(path) in patches)
            except InputError as error:
                self._skipped(path, error.message, error.at)

    def _candidate(self, source: Source, *, is_patch: bool) -> None:
        try:
            found = list(_kustomizations(read_documents(source)))
        except InputError as error:
            if "{{" in source.text:
                self._skipped(source.name, "it is a template", error.at)
            else:
                self.results.append(Result.from_error(error))
            return
        if found and is_patch:
            self._skipped(source.name, "it is a patch, not a whole object", found[0].at)
        else:
            self.found += found

    def _files(self, folder: str) -> Iterator[str]:
        def unreadable(error: OSError) -> None:
            self._skipped(error.filename, str(error.strerror), None)

        for parent, folders, names in os.walk(folder, onerror=unreadable):
            left_out = {".git", "templates"} if "Chart.yaml" in names else {".git"}
            folders[:] = sorted(set(folders) - left_out)
            for name in sorted(names):
                path = os.path.join(parent, name).removeprefix("./")
                if (name.endswith(_EXTENSIONS) or name in _KUSTOMIZATION_FILES) and os.path.isfile(path):
                    yield path

    def _is_new(self, path: str) -> bool:
        count = len(self._seen)
        self._seen.add(os.path.realpath(path))
        return len(self._seen) > count

    def _skipped(self, path: str, reason: str, at: Place | None) -> None:
        self.results.append(Result("info", "flux-file-skipped", f"{path} is not checked: {reason}", at))


def _read(path: str) -> Source:
    if path == STDIN:
        return Source.read("<stdin>", sys.stdin.buffer)
    try:
        with open(path, "rb") as stream:
            return Source.read(path, stream)
    except OSError as error:
        raise InputError("path-missing", f'cannot read "{path}": {error.strerror}') from None


def _kustomizations(documents: Iterable[tuple[Any, Place]]) -> Iterator[Resource]:
    """Yield the Flux Kustomizations among the documents, also from lists.

    Unlike a build, this lets other documents be anything, and keeps an object that has no name.
    """
    for body, at in documents:
        if type(body) is dict:
            resource = Resource(body, at)
            if is_flux_kustomization(resource):
                yield resource
            elif resource.kind.endswith("List") and type(items := body.get("items")) is list:
                yield from _kustomizations((item, at.child("items", i)) for i, item in enumerate(items))


def _patch_files(path: str) -> Iterator[str]:
    """If `path` is a kustomization file, the files that it uses as patches."""
    if os.path.basename(path) in _KUSTOMIZATION_FILES:
        with suppress(InputError):
            body, _ = read_document(_read(path))
            names = [patch.get("path") for patch in maps_at(body, "patches")]
            if type(older := dig(body, "patchesStrategicMerge")) is list:
                names += older
            for name in names:
                if isinstance(name, str) and name.isprintable():
                    yield os.path.realpath(os.path.join(os.path.dirname(path), name))
