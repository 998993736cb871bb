"""Each item's package, file and index, which functions read and may change through kpt's annotations."""

import os
import posixpath
from collections.abc import Iterable
from typing import Any, NamedTuple

from krm.base.errors import InputError
from krm.base.source import Place
from krm.kyaml.nodes import Map, in_metadata
from krm.kyaml.scalars import text_of
from krm.model.resources import annotation_names as names
from krm.model.resources.resource import Resource
from krm.orchestrator.load.paths import is_inside
from krm.orchestrator.packages.reading import require_item

_HOST_ANNOTATIONS = frozenset(
    (
        *(names.PATH, names.LEGACY_PATH, names.INDEX, names.LEGACY_INDEX, names.ID, names.LEGACY_ID),
        *(names.PACKAGE_PATH, names.SEQUENCE_INDENT, names.MIGRATION_ID, *names.KPT_RESOURCE_IDS),
    )
)
_ABSENT = object()


class Location(NamedTuple):
    package: str  # absolute
    path: str  # from the package
    position: int

    @property
    def file(self) -> str:
        return f"{self.package}/{self.path}"


class Locations:
    """The location of each item, kept in its annotations for a whole render and read back after each step."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.of: dict[Resource, Location] = {}
        self.by_id: dict[str, Resource] = {}
        self._marks: dict[Resource, dict[str, str]] = {}
        # What stood in place of the annotations, such as `annotations: {}`, and comes back with no others.
        self._displaced: dict[Resource, Any] = {}

    def assign(self, item: Resource, location: Location) -> None:
        if item not in self.of:
            self.by_id[serial := str(len(self.of) + 1)] = item
            metadata = item.body.get("metadata")
            if type(metadata) is dict and not metadata.get("annotations", True):
                self._displaced[item] = metadata["annotations"]
        else:
            serial = self._marks[item][names.ID]
        self.of[item] = location
        index = str(location.position)
        marks = self._marks[item] = {
            names.LEGACY_INDEX: index,
            names.LEGACY_PATH: location.path,
            names.LEGACY_ID: serial,
            names.ID: serial,
            names.INDEX: index,
            names.PACKAGE_PATH: location.package,
            names.PATH: location.path,
        }
        item.set_metadata("annotations", _annotations(item) | marks)

    def follow(self, output: list[Resource], others: Iterable[Resource], package: str, at: Place) -> None:
        """Take the locations that a function gave its output. `others` are the items that it did not see."""
        moved = []
        for item in output:
            marks = self._marks.get(item)
            if marks is None or not marks.items() <= _annotations(item).items():
                moved.append(item)
            if not (item.name and item.kind and item.version) or item in moved[-1:]:
                _require_item(item, at)
        if not moved:
            return
        wanted = {item: self._wanted(item, package, at) for item in moved}
        staying = [self.of[item] for item in (*output, *others) if item not in wanted]
        taken: dict[str, set[int]] = {}
        for location in (*staying, *(each for each in wanted.values() if each.position >= 0)):
            if location.position in (positions := taken.setdefault(location.file, set())):
                message = f'two items have the path "{location.path}" and the index {location.position}'
                help = f"remove {names.INDEX} and {names.LEGACY_INDEX} from a copy, or give it its own path"
                raise InputError("function-output", message, at, help)
            positions.add(location.position)
        last = {file: max(positions) for file, positions in taken.items()}
        for item, location in wanted.items():
            if location.position < 0:
                last[location.file] = last.get(location.file, -1) + 1
                location = location._replace(position=last[location.file])
            self.assign(item, location)

    def bare_body(self, item: Resource) -> Map:
        """Return the item's body as it is to be stored: a shallow copy without the host's annotations."""
        own = {key: value for key, value in _annotations(item).items() if key not in _HOST_ANNOTATIONS}
        metadata = dict(item.body.get("metadata") or ())
        metadata["annotations"] = own or self._displaced.get(item, _ABSENT)
        if metadata["annotations"] is _ABSENT:
            del metadata["annotations"]
        body = item.body | {"metadata": metadata}
        if not metadata:  # a kustomization may have none
            del body["metadata"]
        return body

    def _wanted(self, item: Resource, package: str, at: Place) -> Location:
        """Return the location in an item's annotations. Its position is -1 if the function gave none."""
        annotations, before = _annotations(item), self._marks.get(item, {})

        def changed_one(current: str, legacy: str) -> str:
            texts = [text_of(annotations[key]) for key in (current, legacy) if annotations.get(key, "") != ""]
            return next((text for text in texts if text != before.get(current)), texts[0] if texts else "")

        folder = changed_one(names.PACKAGE_PATH, names.PACKAGE_PATH) or package
        default = posixpath.join(item.namespace, f"{item.kind.lower()}_{item.name}.yaml")
        written = changed_one(names.PATH, names.LEGACY_PATH) or default
        path = posixpath.normpath(written.lstrip("/"))
        if (
            f"{path}/".startswith(("../", "./"))
            or "\0" in path + folder
            or not is_inside(os.path.normpath(folder), self.root)
        ):
            raise InputError("path-forbidden", f'{item} is to go to "{written}", outside its package', at)
        index = changed_one(names.INDEX, names.LEGACY_INDEX)
        position = int(index) if index.isascii() and index.isdecimal() and len(index) < 10 else -1
        return Location(os.path.normpath(folder), path, position)


def _annotations(item: Resource) -> Map:
    annotations = in_metadata(item.body, "annotations")
    return annotations if type(annotations) is dict else {}


def _require_item(item: Resource, at: Place) -> None:
    try:
        require_item(item, text_of(_annotations(item).get(names.PATH, "")))
    except InputError as error:
        raise InputError("function-output", f"after this step, {error.message}", at) from None
