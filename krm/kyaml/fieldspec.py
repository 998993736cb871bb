"""Field specs: the tables that tell a transformer where to write.

for parent, key in find_fields(resource, specs, create=True):
    parent[key] = "prod"
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

from krm.kyaml.errors import InputError
from krm.kyaml.model import Model
from krm.kyaml.nodes import Map
from krm.kyaml.resource import Resource
from krm.kyaml.scalars import describe_type, is_null

Slot = tuple[Map, str]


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


def split_escaped(path: str, separator: str) -> list[str]:
    parts: list[str] = []
    for part in path.removeprefix(separator).split(separator):
        if parts and parts[-1].endswith("\\"):
            parts[-1] = parts[-1][:-1] + separator + part
        else:
            parts.append(part)
    return parts


@cache
def steps_of(path: str) -> tuple[tuple[str, bool], ...]:
    """Each field name, and whether `[]` marks it as a list."""
    return tuple((part.removesuffix("[]"), part.endswith("[]")) for part in split_escaped(path, "/"))


def find_fields(resource: Resource, specs: Iterable[FieldSpec], *, create: bool = False) -> list[Slot]:
    """The parent map and key of each field that the specs name in this resource.

    With `create`, specs that ask for it get their missing parents made, and the key may be absent.
    """
    selected = specs_for(resource, specs)
    return [
        slot for spec in selected for slot in fields_at(resource, spec.path, create=create and spec.create)
    ]


def specs_for(resource: Resource, specs: Iterable[FieldSpec]) -> list[FieldSpec]:
    group, version, kind = resource.group, resource.version, resource.kind
    return [spec for spec in specs if spec.kind in ("", kind) and spec.selects(group, version, kind)]


def fields_at(resource: Resource, path: str, *, create: bool = False) -> list[Slot]:
    nodes: list[Any] = [resource.body]
    found: list[Slot] = []
    steps = steps_of(path)
    for depth, (name, is_list) in enumerate(steps):
        if not name:
            raise InputError("field-value", f'the field spec path "{path}" has an empty part')
        is_last = depth == len(steps) - 1
        found = []
        for node in nodes:  # grows as lists are entered
            if type(node) is list:
                nodes += node
            elif type(node) is not dict:
                if not is_null(node):
                    raise wrong_type(resource, [step for step, _ in steps[:depth]], node, "a map or a list")
            elif create and not is_list:
                if not is_last and is_null(node.get(name)):
                    node[name] = {}
                found.append((node, name))
            elif name in node:
                if is_list and is_null(node[name]):
                    node[name] = []
                found.append((node, name))
        if not found:
            break
        nodes = [] if is_last else [parent[key] for parent, key in found]
    return found


def wrong_type(resource: Resource, path: list[str], node: Any, expected: str) -> InputError:
    message = f"{'.'.join(path)} of {resource} must be {expected}, not {describe_type(node)}"
    return InputError("field-type", message, resource.at.child(*path))


def scalar_at(resource: Resource, parent: Map, key: str) -> Any:
    """The value of a field that is about to be overwritten with a scalar."""
    value = parent.get(key)
    if type(value) in (dict, list):
        raise wrong_type(resource, [key], value, "a single value")
    return value
