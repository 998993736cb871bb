"""Find a package's files and direct subpackages, and read its items."""

import posixpath
from collections.abc import Callable, Iterator
from typing import NamedTuple

from krm.base.errors import InputError
from krm.base.source import Source
from krm.kyaml.edit.layout import Layout
from krm.kyaml.nodes import copy, in_metadata
from krm.kyaml.scalars import describe_type, is_null
from krm.model.resources.resource import Resource
from krm.model.typed.model import Text
from krm.orchestrator.load import kustomization
from krm.orchestrator.load.loader import Loader, Manifests
from krm.orchestrator.load.paths import Directory
from krm.orchestrator.packages.kptfile import FILE_NAME

IGNORE_FILE = ".krmignore"
_SUFFIXES = (".yaml", ".yml", ".json")
# krm's settings and schemas, which lie in a package if that is the root of a repository.
_KRM_FILES = (".krm.yaml", ".krm")


class PackageFile(Manifests):
    """The items of one file. `layout` keeps the text and the documents as they were read."""

    __slots__ = ("layout", "path", "source")

    def __init__(self, source: Source, path: str) -> None:
        self.source = source
        self.path = path  # from its own package
        self.layout = Layout(source)
        self.dropped, self.is_shared = [], False
        self.resources = []
        for document, at in self.layout.documents:
            if type(document) is dict and document:
                self.resources.append(Resource(copy(document), at))
                require_item(
                    self.resources[-1], path, f"if the file is no manifest, list it in {IGNORE_FILE}"
                )
            elif not is_null(document) and document != {}:
                message = f"expected a Kubernetes object, found {describe_type(document)}"
                raise InputError("resource-invalid", message, at, f"list the file in {IGNORE_FILE}")


class Contents(NamedTuple):
    files: list[PackageFile]
    subpackages: list[Directory]


def is_package(loader: Loader, directory: Directory) -> bool:
    return loader.files_of(directory).has_file(f"{directory.path}/{FILE_NAME}")


def is_item_file(name: str) -> bool:
    return name == FILE_NAME or name.endswith(_SUFFIXES)


def read_contents(loader: Loader, package: Directory) -> Contents:
    files = loader.files_of(package)
    is_ignored = _ignore_rules(loader, package)
    subpackages: list[Directory] = []

    def walk(folder: str, prefix: str, in_ignored: bool) -> Iterator[str]:
        for child in files.children(folder):
            name = posixpath.basename(child.path)
            path = prefix + name
            if path in _KRM_FILES:
                continue
            if not child.is_directory:
                if is_item_file(name) and not in_ignored and not is_ignored(path):
                    yield path
            elif is_package(
                loader, below := Directory(child.path, package.origin.joined(path), package.clone)
            ):
                subpackages.append(below)  # as in kpt, even in an ignored folder
            else:
                yield from walk(child.path, f"{path}/", in_ignored or is_ignored(f"{path}/"))

    read = [
        PackageFile(read_in_package(loader, package, path), path) for path in walk(package.path, "", False)
    ]
    return Contents([file for file in read if file.resources], sorted(subpackages))


def read_in_package(loader: Loader, package: Directory, path: str) -> Source:
    """Return a file of the package. As in kpt it may be a link to elsewhere, but not out of a repository."""
    entry = Text(path)
    files = loader.files_of(package)
    found = files.find(package.path, entry)
    loader.require_confined(package, entry, found.path)
    loader.inputs.add(f"{package.path}/{path}")
    return loader.read(files.on_disk(found.path))


def require_item(item: Resource, path: str, help: str = "") -> None:
    """Refuse an item that lacks what kpt demands of all but kustomizations."""
    for field in ("metadata", "annotations"):
        value = item.body.get(field) if field == "metadata" else in_metadata(item.body, field)
        if type(value) is not dict and not is_null(value):
            message = f"{field} of the {item.kind or 'object'} must be a map, not {describe_type(value)}"
            raise InputError("resource-invalid", message, item.at.child("metadata", field), help)
    if (item.name and item.kind and item.version) or is_kustomization(item, path):
        return
    missing = "apiVersion" if not item.version else "kind" if not item.kind else "metadata.name"
    raise InputError("resource-invalid", f"the {item.kind or 'object'} has no {missing}", item.at, help)


def is_kustomization(item: Resource, path: str) -> bool:
    return (
        item.group == "kustomize.config.k8s.io"
        or (item.kind, item.version) == ("Kustomization", "")
        or posixpath.basename(path) in kustomization.FILE_NAMES
    )


def _ignore_rules(loader: Loader, package: Directory) -> Callable[[str], bool]:
    if not loader.files_of(package).has_file(f"{package.path}/{IGNORE_FILE}"):
        return lambda path: False
    from krm.base.ignore_patterns import Patterns

    patterns = Patterns(read_in_package(loader, package, IGNORE_FILE).text.splitlines())
    return lambda path: bool(patterns.verdict(path))
