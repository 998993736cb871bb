"""Read from the files alone, before anything is rendered, which units they declare and for which folders."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any, ClassVar

from krm.base.errors import InputError
from krm.base.source import Source
from krm.gitops.core.kinds import DEPLOYERS
from krm.kyaml.read.reader import read_documents
from krm.model.resources.resource import Resource
from krm.orchestrator.load.files import read_file

# Says whether a real path, with "/" after a folder, is left out of a source.
Ignores = Callable[[str], object]
_FROM_WILDCARD = re.compile(r"[^/]*[{*?\[\0].*", re.DOTALL)


class Recognizer:
    """The half of a `Deployer` that reads files as they are written."""

    name: ClassVar[str]
    title: ClassVar[str] = ""
    """The tool's name in a sentence, such as "Flux"."""
    mention: ClassVar[str] = ""
    """A regular expression. Only a file that matches it is parsed for declarations."""
    file_names: ClassVar[Sequence[str]] = ()
    """The files that make their folder a unit, such as `Kptfile`."""
    namespace: ClassVar[str] = "default"
    """Where the tool's declarations usually are."""
    bootstrap_file: ClassVar[str] = ""
    """The file with a cluster's root unit, from the cluster's folder."""

    def is_mentioned_in(self, text: str) -> bool:
        return bool(self.mention and re.search(self.mention, text))

    def is_root(self, resource: Resource) -> bool:
        """Return whether an object declares a unit at which a walk can begin."""
        return False

    def leads_to_folders(self, resource: Resource) -> bool:
        return self.is_root(resource)

    def declared_paths(self, declaration: Resource) -> list[str]:
        """Return the folders that a declaration names, from the root of its source."""
        return []

    def declared_patterns(self, declaration: Resource) -> list[str]:
        """Return globs, from the repository's root, for further folders that a declaration may deploy."""
        return []

    def declares_by_chart(self, path: str) -> bool:
        """Return whether a path is the Chart.yaml of a chart that renders units."""
        return False

    def own_paths(self, declarations: Sequence[Resource]) -> list[str]:
        """Return the declared paths that tell best where the repository's own source begins."""
        fixed = [fixed_part(pattern) for each in declarations for pattern in self.declared_patterns(each)]
        return [path for each in declarations for path in self.declared_paths(each)] + fixed

    def ignores(self, root: str, patterns: str = "") -> Ignores | None:
        """Return the user's rules for what the tool leaves out of the source at `root`, if it has such."""
        return None


@cache
def recognizers() -> Sequence[Any]:
    """Return the `DEPLOYER` of each package's module `deployer`."""
    return [import_module(f"{package}.deployer").DEPLOYER for package in DEPLOYERS]


def recognizer_of(resource: Resource) -> Recognizer | None:
    return next((each for each in recognizers() if each.leads_to_folders(resource)), None)


def is_root(resource: Resource) -> bool:
    return any(each.is_root(resource) for each in recognizers())


def declared_paths(declaration: Resource) -> list[str]:
    return found.declared_paths(declaration) if (found := recognizer_of(declaration)) else []


def declared_patterns(declaration: Resource) -> list[str]:
    return found.declared_patterns(declaration) if (found := recognizer_of(declaration)) else []


def own_paths(declarations: Sequence[Resource]) -> list[str]:
    by_tool = (each.own_paths(list(filter(each.leads_to_folders, declarations))) for each in recognizers())
    return [path for paths in by_tool for path in paths]


def declarations_in(source: Source) -> list[Resource]:
    """Return the objects that lead to folders. Only a file that mentions one and is no template can fail."""
    try:
        text = source.text
    except InputError:
        text = source.data.decode(errors="replace")
    if not any(each.is_mentioned_in(text) for each in recognizers()):
        return []
    try:
        pending = read_documents(source)
    except InputError:
        if "{{" in source.text:
            return []
        raise
    found = []
    for body, at in pending:
        if type(body) is dict and type(body.get("items")) is list:
            pending += ((item, at.child("items", index)) for index, item in enumerate(body["items"]))
        elif type(body) is dict:
            found.append(Resource(body, at))
    return list(filter(recognizer_of, found))


def declarations_at(path: str) -> list[Resource]:
    """Return the declarations in a file, or in a folder's files and those beside its bootstrap file."""
    files = [path]
    for below in sorted({"", *(posixpath.dirname(each.bootstrap_file) for each in recognizers())}):
        with suppress(OSError):
            folder = os.path.join(path, below)
            files += (os.path.join(folder, n) for n in os.listdir(folder) if n.endswith((".yaml", ".yml")))
    found: list[Resource] = []
    for file in filter(os.path.isfile, files):
        with suppress(InputError):
            found += declarations_in(read_file(file))
    return found


def mention_of(*groups: str) -> str:
    """Return a `Recognizer.mention` for the objects of some API groups."""
    return rf"""apiVersion["']?\s*:\s*["']?({"|".join(map(re.escape, groups))})/"""


def literal_paths(values: Iterable[object]) -> list[str]:
    """Return the values that are paths without a variable, each from the root of its source."""
    return [from_root(each) for each in values if isinstance(each, str) and not re.search(r"\${|<<|\0", each)]


def from_root(path: str) -> str:
    """Return a path as a controller reads it: from the root of its source, whatever "/" or ".." leads it."""
    return posixpath.normpath(f"/{path}").lstrip("/")


def fixed_part(pattern: str) -> str:
    """Return the folders of a path that come before its first wildcard or template tag."""
    return _FROM_WILDCARD.sub("", pattern)
