"""The history of every field of one resource, found by comparing its body from step to step."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from krm.base.source import Path
from krm.kyaml.edit.comparing import predecessors, same
from krm.kyaml.scalars import text_of
from krm.model.resources.fieldpath import MISSING
from krm.model.resources.merge import ANY_FIELD, KEYS, Rules

_LONGEST_ORDER = 8


class Order(NamedTuple):
    """In place of a value: the order of a list's elements, before or after they were moved."""

    labels: tuple[str, ...]


class Moves(NamedTuple):
    """In place of a value, for a list too long to spell out: the moved elements, with their new indexes."""

    indexes: dict[str, int]


class Spot(NamedTuple):
    """Where a field is at one moment: as people name it, and as keys and indexes."""

    label: str = ""
    path: Path = ()

    def field(self, key: str) -> "Spot":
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
    """One field and its edits. It stays after it is removed, so that one can ask what became of it."""

    def __init__(self) -> None:
        self.value: Any = MISSING  # the last that it had
        self.edits: list[Edit] = []
        self.children: dict[str, Field] = {}
        self.elements: list[Field] = []
        self.removed_elements: list[Field] = []

    def record(self, edit: Edit, rules: Rules) -> None:
        """Add an edit, whose `old` is the value that the last call left. Neither value may change later."""
        old, new = edit.old, edit.new
        is_container = type(old) is type(new) and type(new) in (dict, list)
        if old is new or (not is_container and old is not MISSING and new is not MISSING and same(old, new)):
            return
        if new is not MISSING:
            self.value = new
        if not is_container:
            self.edits.append(edit)
            edit = edit._replace(with_parent=True)
        if dict in (type(old), type(new)):
            self._record_map(edit, rules)
        if list in (type(old), type(new)):
            self._record_list(edit, rules)

    def all_edits(self) -> Iterator[Edit]:
        """Yield the field's own edits, and those within it that they do not already show."""
        yield from self.edits
        for part in (*self.children.values(), *self.removed_elements, *self.elements):
            yield from (edit for edit in part.all_edits() if not edit.with_parent)

    def first_scalars(self) -> Iterator[Edit]:
        """Yield the edit that created each scalar within the field."""
        for part in (*self.children.values(), *self.removed_elements, *self.elements):
            if type(part.edits[0].new) not in (dict, list):
                yield part.edits[0]
            yield from part.first_scalars()

    def _record_map(self, edit: Edit, rules: Rules) -> None:
        old, new = (
            {text_of(key): value for key, value in side.items()} if type(side) is dict else {}
            for side in (edit.old, edit.new)
        )
        for key in old | new:
            if old.get(key, MISSING) is new.get(key, MISSING):
                continue
            part = edit._replace(
                spot=edit.spot.field(key), old=old.get(key, MISSING), new=new.get(key, MISSING)
            )
            inner = rules.get(key, rules.get(ANY_FIELD))
            self.children.setdefault(key, Field()).record(part, inner if type(inner) is dict else {})

    def _record_list(self, edit: Edit, rules: Rules) -> None:
        old, new = (side if type(side) is list else [] for side in (edit.old, edit.new))
        key = next(iter(rules.get(KEYS, ())), "name")
        origins = _origins(old, new, key, is_keyed=KEYS in rules)
        kept = [origin for origin in origins if origin is not None]
        for index in sorted(set(range(len(old))).difference(kept)):
            spot = edit.spot.element(_label(old, index, key), index)
            self.elements[index].record(edit._replace(spot=spot, old=old[index], new=MISSING), rules)
            self.removed_elements.append(self.elements[index])
        if kept != sorted(kept) and len(kept) <= _LONGEST_ORDER:
            before, after = (
                Order(tuple(_label(old, i, key) for i in order)) for order in (sorted(kept), kept)
            )
            self.edits.append(edit._replace(old=before, new=after))
        elif kept != sorted(kept):
            moves = Moves({_label(new, index, key): index for index in _moved(origins)})
            self.edits.append(edit._replace(new=moves))
        self.elements = [Field() if origin is None else self.elements[origin] for origin in origins]
        for index, origin in enumerate(origins):
            was = MISSING if origin is None else old[origin]
            if was is new[index]:
                continue
            spot = edit.spot.element(_label(new, index, key), index)
            self.elements[index].record(edit._replace(spot=spot, old=was, new=new[index]), rules)


def _origins(old: list[Any], new: list[Any], key: str, *, is_keyed: bool) -> list[int | None]:
    """Return for each new element the index that it had, or None if it was added."""
    # Most steps leave nearly all elements the very same objects, which spares comparing those.
    unchanged = {id(each): index for index, each in enumerate(old) if type(each) is dict}
    origins = [unchanged.pop(id(each), None) for each in new]
    rest_old = sorted(set(range(len(old))).difference(origins))
    rest_new = [index for index, origin in enumerate(origins) if origin is None]
    paired = predecessors(
        [_keyed(old[i], key) for i in rest_old], [_keyed(new[i], key) for i in rest_new], {}
    )
    for index, pair in zip(rest_new, paired, strict=True):
        origins[index] = None if pair is None else rest_old[pair]
    # A key that changes while nothing moves was edited. Otherwise one element went and another came.
    if is_keyed and origins != list(range(len(origins))):
        for index in rest_new:
            if (origin := origins[index]) is not None and _keyed(old[origin], key) != _keyed(new[index], key):
                origins[index] = None
    return origins


def _moved(origins: list[int | None]) -> list[int]:
    """Return the new indexes of the elements that have passed one that used to be before them."""
    moved, lowest = [], float("inf")
    for index, origin in reversed(list(enumerate(origins))):
        if origin is not None and origin > lowest:
            moved.append(index)
        elif origin is not None:
            lowest = origin
    return moved[::-1]


def _keyed(element: Any, key: str) -> Any:
    return {"name": text_of(element[key])} if _has_key(element, key) else element


def _has_key(element: Any, key: str) -> bool:
    return type(element) is dict and key in element and type(element[key]) not in (dict, list)


def _label(elements: list[Any], index: int, key: str) -> str:
    return f"{key}={text_of(elements[index][key])}" if _has_key(elements[index], key) else str(index)
