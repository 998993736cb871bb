"""The history of every field of one resource, found by comparing its body from step to step."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from krm.kyaml.edit.comparing import predecessors, same
from krm.kyaml.model.scalars import text_of
from krm.kyaml.model.source import Path
from krm.resources.fieldpath import MISSING
from krm.resources.merge import ANY_FIELD, KEYS, Rules


class Order(NamedTuple):
    """In place of a value: the order of a list's elements, before or after they were moved."""

    labels: tuple[str, ...]


class Spot(NamedTuple):
    """Where a field is at one moment: as people name it, and as keys and indexes."""

    label: str = ""
    path: Path = ()

    def under(self, key: str) -> "Spot":
        label = f"{self.label}[{key}]" if "." in key else f"{self.label}.{key}".removeprefix(".")
        return Spot(label, (*self.path, key))

    def element(self, label: str, index: int) -> "Spot":
        return Spot(f"{self.label}[{label}]", (*self.path, index))


class Edit(NamedTuple):
    moment: int
    spot: Spot
    old: Any
    new: Any
    with_parent: bool
    """The field came or went as part of something larger."""


class Field:
    """A field keeps its place here after it is removed, so that one can ask what became of it."""

    def __init__(self) -> None:
        self.value: Any = MISSING  # the last that it had
        self.edits: list[Edit] = []
        self.children: dict[str, Field] = {}
        self.elements: list[Field] = []
        self.removed_elements: list[Field] = []

    def record(self, edit: Edit, rules: Rules) -> None:
        """`edit.old` is the value that the last call left. Neither value may be changed later."""
        old, new = edit.old, edit.new
        if old is new or (old is not MISSING and new is not MISSING and same(old, new)):
            return
        if new is not MISSING:
            self.value = new
        if type(old) is not type(new) or type(new) not in (dict, list):
            self.edits.append(edit)
            edit = edit._replace(with_parent=True)
        if dict in (type(old), type(new)):
            self._record_map(edit, rules)
        if list in (type(old), type(new)):
            self._record_list(edit, rules)

    def all_edits(self) -> Iterator[Edit]:
        """The field's own edits, and those within it that they do not already show."""
        yield from self.edits
        for part in (*self.children.values(), *self.removed_elements, *self.elements):
            yield from (edit for edit in part.all_edits() if not edit.with_parent)

    def _record_map(self, edit: Edit, rules: Rules) -> None:
        old, new = (
            {text_of(key): value for key, value in side.items()} if type(side) is dict else {}
            for side in (edit.old, edit.new)
        )
        for key in old | new:
            part = edit._replace(
                spot=edit.spot.under(key), old=old.get(key, MISSING), new=new.get(key, MISSING)
            )
            inner = rules.get(key, rules.get(ANY_FIELD))
            self.children.setdefault(key, Field()).record(part, inner if type(inner) is dict else {})

    def _record_list(self, edit: Edit, rules: Rules) -> None:
        old, new = (side if type(side) is list else [] for side in (edit.old, edit.new))
        key = next(iter(rules.get(KEYS, ())), "name")
        origins = predecessors([_keyed(each, key) for each in old], [_keyed(each, key) for each in new], {})
        if KEYS in rules and not _is_renaming(origins):
            origins = [
                None if origin is None or _keyed(old[origin], key) != _keyed(new[index], key) else origin
                for index, origin in enumerate(origins)
            ]
        kept = [origin for origin in origins if origin is not None]
        for index in sorted(set(range(len(old))).difference(kept)):
            spot = edit.spot.element(_label(old, index, key), index)
            self.elements[index].record(edit._replace(spot=spot, old=old[index], new=MISSING), rules)
            self.removed_elements.append(self.elements[index])
        if kept != sorted(kept):
            before, after = (
                Order(tuple(_label(old, i, key) for i in order)) for order in (sorted(kept), kept)
            )
            self.edits.append(edit._replace(old=before, new=after))
        self.elements = [Field() if origin is None else self.elements[origin] for origin in origins]
        for index, origin in enumerate(origins):
            spot = edit.spot.element(_label(new, index, key), index)
            was = MISSING if origin is None else old[origin]
            self.elements[index].record(edit._replace(spot=spot, old=was, new=new[index]), rules)


def _keyed(element: Any, key: str) -> Any:
    return {"name": text_of(element[key])} if _has_key(element, key) else element


def _has_key(element: Any, key: str) -> bool:
    return type(element) is dict and key in element and type(element[key]) not in (dict, list)


def _is_renaming(origins: list[int | None]) -> bool:
    """A key that changes while nothing moves was edited. Otherwise one element went and another came."""
    return origins == list(range(len(origins)))


def _label(elements: list[Any], index: int, key: str) -> str:
    return f"{key}={text_of(elements[index][key])}" if _has_key(elements[index], key) else str(index)
