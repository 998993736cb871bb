"""The values of a release, which remember where each part was written.

values = Values()
values.merge_file(source)
values.set("image.tag=2", at)
values.place_of(("image", "tag"))    # at
"""

import re
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Path, Place, Source
from krm.gitops.charts.assignments import assign, parse_assignments
from krm.gitops.core.lost_values import lost_values
from krm.kyaml.nodes import Map, dig, to_yaml11_data
from krm.kyaml.read.reader import read_documents
from krm.kyaml.scalars import describe_type
from krm.model.items.results import Result

_PLACEHOLDER = "placeholder-for-"


class Values:
    """A release's values, merged from layers. Later ones win: maps merge by key, and all else replaces."""

    def __init__(self) -> None:
        self.data: Map = {}
        self.warnings: list[Result] = []
        # Each step: the path that it wrote, what it wrote there, and where that stands.
        self._steps: list[tuple[Path, Any, Place]] = []

    def merge(self, data: Map, at: Place) -> None:
        """Lay JSON's data over the values. As in Helm it is not copied, so `set` may write into it."""
        self.data = merged(self.data, data)
        self._steps.append(((), data, at))

    def merge_file(self, source: Source) -> None:
        for document, at in read_documents(source):
            if type(document) is not dict:
                raise InputError("helm-values", f"values must be a map, not {describe_type(document)}", at)
            self.merge(to_yaml11_data(document), at)
            self.warnings += lost_values(document)

    def set(self, assignments: str, at: Place, *, as_string: bool = False) -> None:
        """Do what `helm --set` does, or `--set-string`."""
        for path, value in parse_assignments(assignments, at, as_string=as_string):
            self._assign(path, value, at)

    def set_text(self, key: str, text: str, at: Place) -> None:
        """Set the field that `key` names in the syntax of `--set` to the text as it is."""
        for path, _ in parse_assignments(f"{key}=", at, as_string=True):
            self._assign(path, text, at)

    def place_of(self, path: Path) -> Place | None:
        """Return where the value at `path` was written, or None if these values do not hold it."""
        if not _has(self.data, path):
            return None
        candidates: list[tuple[Path, Any, Place]] = [
            (start, data, at)
            for start, data, at in reversed(self._steps)
            if start[: len(path)] == path or (path[: len(start)] == start and _has(data, path[len(start) :]))
        ]
        if not candidates:
            return None
        # `set` may have written into the data of a merge that was repeated after it.
        final = dig(self.data, *path)
        for start, data, at in candidates:
            if start == path and data == final and type(data) is not dict:
                return at
        start, _, at = candidates[0]
        return at if start else at.child(*path)

    def trees(self) -> list[tuple[Any, Place]]:
        """Return what each call added, the weakest first, with where it is written."""
        trees = []
        for path, data, at in self._steps:
            tree: Map = {}
            if path:
                assign(tree, path, data, at)
            trees.append((tree if path else data, at))
        return trees

    def _assign(self, path: Path, value: Any, at: Place) -> None:
        assign(self.data, path, value, at)
        self._steps.append((path, value, at))


def merged(weak: Map, strong: Map) -> Map:
    """Return both in one. Only the maps that both have are copied."""
    result = dict(weak)
    for key, value in strong.items():
        are_maps = type(value) is dict and type(result.get(key)) is dict
        result[key] = merged(result[key], value) if are_maps else value
    return result


def placeholder(name: str) -> str:
    """Return what stands for a text that cannot be seen. Most fields of Kubernetes accept it."""
    return f"{_PLACEHOLDER}{re.sub('[^a-z0-9]+', '-', name.lower())}".rstrip("-")


def may_be_unknown(value: Any) -> bool:
    """Return whether a value looks as if a placeholder, or a variable that was not known, made it."""
    return value in (None, "") or (isinstance(value, str) and (_PLACEHOLDER in value or "${" in value))


def api_groups_in(text: str) -> list[str]:
    """Return the words that could be the API group of a custom resource."""
    return re.findall(r'(?<![\w.$-])[a-z0-9-]+(?:\.[a-z0-9-]+)+(?=[/"\\\r\n])', text)


def names_unit_api(text: str) -> bool:
    """Return whether the text has an `apiVersion` of Flux or Argo CD."""
    return bool(re.search(r"fluxcd\.(?:io|controlplane\.io)/v\d|argoproj\.io/v\d", text))


def _has(node: Any, path: Path) -> bool:
    for part in path:
        is_index = type(node) is list and isinstance(part, int) and part < len(node)
        if not (is_index or (type(node) is dict and part in node)):
            return False
        node = node[part]
    return True
