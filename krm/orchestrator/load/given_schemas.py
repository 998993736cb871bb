"""What a run is told about custom kinds: `--crds`, `--schemas`, and the pulled schemas in `.krm/schemas`."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from krm.base.errors import InputError
from krm.base.source import Source
from krm.kyaml.read.reader import read_documents
from krm.model.resources.manifests import resources_from
from krm.model.resources.resource import Resource
from krm.model.schema.crd import Crd, is_crd
from krm.model.schema.types import GivenTypes, Type
from krm.model.typed.model import Text
from krm.orchestrator.load.files import read_file
from krm.orchestrator.load.paths import display, is_inside, resolve
from krm.orchestrator.options import BuildOptions

if TYPE_CHECKING:
    from krm.apiserver.catalogs.catalog import Catalog

PULLED_FOLDER = ".krm/schemas"
_DECLARES_A_CRD = r"""kind["']?\s*:\s*["']?CustomResourceDefinition"""


class GivenSchemas:
    """The CRDs and catalogs of a run. Each file is read once, and parsed only if it names a kind in use.

    Pulled schemas are looked for in the folder `near` and above it, up to the root of its repository.
    """

    def __init__(self, crd_paths: Sequence[str], locations: Sequence[str] = (), near: str = "") -> None:
        self.has_crds = bool(crd_paths)
        self._texts = {file: file.text for argument in crd_paths for file in _crd_files(argument)}
        self._near = near
        self._parsed: dict[Source, list[tuple[Resource, Crd]]] = {}
        self._by_kind: dict[tuple[str, str], list[Crd]] = {}
        self._named = [_catalog(location) for location in locations]

    def crds_of(self, group: str, kind: str) -> Sequence[Crd]:
        if (group, kind) not in self._by_kind:
            files = [
                file for file, text in self._texts.items() if "." in group and group in text and kind in text
            ]
            crds = (crd for file in files for _, crd in self._crds_in(file))
            self._by_kind[group, kind] = [crd for crd in crds if (crd.group, crd.kind) == (group, kind)]
        return self._by_kind[group, kind]

    @cached_property
    def all_crds(self) -> list[Resource]:
        return [resource for file in self._texts for resource, _ in self._crds_in(file)]

    @cached_property
    def catalogs(self) -> "list[Catalog]":
        """The catalogs that the user has named, and then the pulled schemas."""
        return [*self._named, *self.pulled]

    @cached_property
    def pulled(self) -> "list[Catalog]":
        root = self._near and nearest_with(PULLED_FOLDER, self._near)
        return [_catalog(display(pulled_folder(root)))] if root else []

    def pulled_scope(self, tag: Type) -> bool | None:
        entries = (catalog.find_pulled(tag) for catalog in self.catalogs)
        return next((entry.is_cluster_scoped for entry in entries if entry and entry.crd), None)

    def _crds_in(self, file: Source) -> list[tuple[Resource, Crd]]:
        if file not in self._parsed:
            self._parsed[file] = [(resource, Crd(resource)) for resource in read_crds(file)]
        return self._parsed[file]


def given_types(options: BuildOptions, folder: str) -> GivenTypes:
    """Return the CRDs and catalogs for a folder's build: its repository's, or else those of the flags."""
    return options.given_types or GivenSchemas(options.crds, options.schemas, folder)


def read_crds(source: Source) -> list[Resource]:
    """Return the CRDs of a file, which may also hold a kustomization or other YAML."""
    kinds = ("CustomResourceDefinition", "CustomResourceDefinitionList", "List")
    documents = [(d, at) for d, at in read_documents(source) if type(d) is dict and d.get("kind") in kinds]
    return list(filter(is_crd, resources_from(documents)))


def files_with_crds(argument: str) -> Iterator[Source]:
    """Yield the file, or the files below the folder, that declare a CRD."""
    found = resolve(os.getcwd(), Text(argument))
    paths = [found.path]
    if found.is_directory:
        files = (os.path.join(folder, name) for folder, _, names in os.walk(found.path) for name in names)
        paths = sorted(path for path in files if path.endswith((".yaml", ".yml", ".json")))
    sources = (read_file(path, None, display(path)) for path in paths)
    return (source for source in sources if re.search(_DECLARES_A_CRD, source.text))


def _crd_files(argument: str) -> list[Source]:
    if not (files := list(files_with_crds(argument))):
        raise InputError("crd-missing", f'--crds: "{argument}" holds no CustomResourceDefinition')
    return files


def _catalog(location: str) -> "Catalog":
    from krm.apiserver.catalogs.catalog import Catalog

    return Catalog(location, getattr(location, "at", None))


def nearest_with(name: str, folder: str) -> str:
    """Return the folder, or the nearest above it in its repository, that has an entry of this name."""
    while not os.path.exists(f"{folder}/{name}"):
        if os.path.exists(f"{folder}/.git") or folder == os.path.dirname(folder):
            return ""
        folder = os.path.dirname(folder)
    return folder


def pulled_folder(root: str) -> str:
    if not is_inside(os.path.realpath(folder := f"{root}/{PULLED_FOLDER}"), root):
        raise InputError("path-forbidden", f"{display(folder)} leads outside the repository")
    return folder
