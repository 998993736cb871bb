"""Field specs: the tables that tell a transformer where to write.

for parent, key in fields_at(resource, "metadata/namespace", create=True):
    parent[key] = "prod"
"""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

from krm.base import limits
from krm.base.errors import InputError
from krm.kyaml.nodes import Map
from krm.kyaml.scalars import is_null, string_over, text_of, untyped_over
from krm.model.resources.field_errors import wrong_type
from krm.model.resources.resource import Resource
from krm.model.typed.model import Model

Slot = tuple[Map, str]
# Each field name of a path, and whether `[]` marks it as a list.
Steps = tuple[tuple[str, bool], ...]


class TypeFilter(Model):
    group: str = ""
    version: str = ""
    kind: str = ""

    def selects(self, group: str, version: str, kind: str) -> bool:
        return self.kind in ("", kind) and self.group in ("", group) and self.version in ("", version)


class FieldSpec(TypeFilter):
    """A field of the resources of a type. An absent group, version or kind matches any."""

    path: str = ""
    """Field names joined by `/`. Lists on the way are entered; `\\/` is a literal slash."""
    create: bool = False
    """Create the field when it is missing."""

    def fields(self, resource: Resource) -> "list[Field]":
        """Return each field of the resource that this names, and none if it is of another type."""
        if not self.selects(resource.group, resource.version, resource.kind):
            return []
        return [Field(resource, *slot) for slot in fields_at(resource, self.path, create=self.create)]


class Field:
    """One field of a resource, which may not have a value yet."""

    __slots__ = ("_key", "_parent", "_resource")

    def __init__(self, resource: Resource, parent: Map, key: str) -> None:
        self._resource = resource
        self._parent = parent
        self._key = key

    @property
    def value(self) -> Any:
        """Return a copy of the value as plain data, or None. What is assigned is copied too."""
        from krm.model.typed.python_values import to_plain_data

        return to_plain_data(self._parent.get(self._key))

    @value.setter
    def value(self, value: Any) -> None:
        from krm.model.typed.python_values import to_document

        old, new = self._parent.get(self._key), to_document(value, path=(self._key,))
        self._parent[self._key] = string_over(old, new) if type(new) is str else new

    @property
    def text(self) -> str:
        """Return a single value as written. Assigned text keeps any quotes, or else YAML gives it a type."""
        value = scalar_at(self._resource, self._parent, self._key)
        return "" if is_null(value) else text_of(value)

    @text.setter
    def text(self, text: str) -> None:
        self._parent[self._key] = untyped_over(scalar_at(self._resource, self._parent, self._key), text)


def split_escaped(path: str, separator: str) -> list[str]:
    """Return the parts of a path. A backslash before the separator makes it part of a name."""
    parts: list[str] = []
    for part in path.removeprefix(separator).split(separator):
        if parts and parts[-1].endswith("\\"):
            parts[-1] = parts[-1][:-1] + separator + part
        else:
            parts.append(part)
    if len(parts) > limits.NESTING_DEPTH:
        raise InputError("limit-exceeded", f"a field path has more than {limits.NESTING_DEPTH} parts")
    return parts


@cache
def steps_of(path: str) -> Steps:
    """Return each field name of a path, with whether `[]` marks it as a list."""
    steps = tuple((part.removesuffix("[]").strip(), part.endswith("[]")) for part in split_escaped(path, "/"))
    if not all(name for name, _ in steps):
        raise InputError("field-value", f'the field spec path "{path}" has an empty part')
    return steps


def find_fields(resource: Resource, specs: Iterable[FieldSpec]) -> list[Slot]:
    """Return the parent map and key of each field that the specs name and that this resource has."""
    return [slot for spec in specs_for(resource, specs) for slot in fields_at(resource, spec.path)]


def specs_for(resource: Resource, specs: Iterable[FieldSpec]) -> tuple[FieldSpec, ...]:
    """Return the specs that apply to the resource's type."""
    return _specs_for_type(tuple(specs), resource.group, resource.version, resource.kind)


@lru_cache(maxsize=1024)
def _specs_for_type(
    specs: tuple[FieldSpec, ...], group: str, version: str, kind: str
) -> tuple[FieldSpec, ...]:
    return tuple(spec for spec in specs if spec.selects(group, version, kind))


def fields_at(resource: Resource, path: str, *, create: bool = False) -> list[Slot]:
    """Return the parent map and key of each field at the path. With `create`, missing parents are made."""
    return _fields_below(resource, resource.body, _first_step(path), create)


class _Step:
    """One name of a path, linked to the next."""

    __slots__ = ("is_index", "is_list", "name", "names_before", "next")

    def __init__(self, steps: Steps, depth: int) -> None:
        self.name, self.is_list = steps[depth]
        self.is_index = is_index(self.name)
        self.names_before = [name for name, _ in steps[:depth]]
        self.next = _Step(steps, depth + 1) if depth + 1 < len(steps) else None


@cache
def _first_step(path: str) -> _Step:
    return _Step(steps_of(path), 0)


def _fields_below(resource: Resource, node: Any, step: _Step, create: bool) -> list[Slot]:
    while type(node) is dict:
        child = node.get(step.name)
        if not child:
            if step.is_index:
                raise index_error(resource, [*step.names_before, step.name])
            if step.is_list or not create:
                if step.name not in node:
                    return []
                if step.is_list and is_null(child):
                    child = node[step.name] = []
            elif step.next and is_null(child):
                child = node[step.name] = {}
        if step.next is None:
            return [(node, step.name)]
        node, step = child, step.next
    if type(node) is not list and not is_null(node):
        raise wrong_type(resource, step.names_before, node, "a map or a list")
    found: list[Slot] = []
    for element in node or ():
        found += _fields_below(resource, element, step, create)
    return found


def is_index(name: str) -> bool:
    """Return whether kustomize takes this part of a path for the choice of a list's element."""
    return name in ("-", "*") or name.lstrip("+-").isdigit() or (name[0] == "[" and name[-1] == "]")


def index_error(resource: Resource, names: Sequence[str]) -> InputError:
    message = f'the field spec path "{"/".join(names)}" has an index, but finds a map in {resource}'
    help = "a field spec enters every element of a list; to pick one, use a replacement"
    return InputError("field-path", message, resource.at.child(*names[:-1]), help)


def scalar_at(resource: Resource, parent: Map, key: str) -> Any:
    """Return the value of a field that is about to be overwritten with a scalar."""
    value = parent.get(key)
    if type(value) in (dict, list):
        raise wrong_type(resource, [key], value, "a single value")
    return value
