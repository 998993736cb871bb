"""Report the setters of a package, as kpt's list-setters does."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from krm.sdk import InputError, KptConfig, Resource, ResourceList, function
from krm.sdk.text import read_yaml, text_of
from krm_functions._shared.setters import marked_fields, setter_names, values_in

_PATH = "internal.config.kubernetes.io/path"
_TYPES = {bool: "bool", int: "int", float: "float", list: "array", type(None): "null"}


class ListSetters(KptConfig):
    """List the setters. There is nothing to set."""

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> dict[str, Any]:
        return {}


class _Setter(NamedTuple):
    value: str
    type: str
    resource: Resource
    field: tuple[str | int, ...]


@function("list-setters", ListSetters, idempotent=True)
def run(items: ResourceList, config: ListSetters) -> None:
    setters, counts = dict(_configured(items)), Counter[str]()
    for name, used in _used(items):
        counts[name] += 1
        # The config has the value, and only a field shows its type.
        known = setters.get(name, used)
        setters[name] = used._replace(value=known.value) if known.type == "str" else known
    for name, (value, type, resource, field) in sorted(setters.items()):
        message = f"Name: {name}, Value: {value}, Type: {type}, Count: {counts[name]}"
        items.warn("step-report", message, resource=resource, field=field, severity="info")
    if not setters:
        items.warn("step-report", "no setters found", at=config.at, severity="info")


def _used(items: ResourceList) -> Iterator[tuple[str, _Setter]]:
    """Yield each use of a setter in a field's comment, with the value that the field shows."""
    for resource, path, pattern in marked_fields(items):
        node: Any = resource.body
        for step in path:  # `get` would lose the spelling of 1.20
            node = node[step]
        type_name = _TYPES.get(type(resource.get(path)), "str")
        if type(node) is list:
            values = dict.fromkeys(setter_names(pattern), _list_text(sorted(map(text_of, node))))
        else:
            values = values_in(pattern, text_of(node))
        yield from ((name, _Setter(text, type_name, resource, path)) for name, text in values.items())


def _configured(items: ResourceList) -> Iterator[tuple[str, _Setter]]:
    """Yield the setters that the Kptfile's steps give to apply-setters."""
    files = {resource.annotations.get(_PATH): resource for resource in reversed(list(items))}
    kptfile = files.get("Kptfile")
    steps = kptfile.get("pipeline.mutators") if kptfile else None
    for number, step in enumerate(steps if kptfile and type(steps) is list else ()):
        if type(step) is not dict or "apply-setters" not in f"{step.get('image')} {step.get('exec')}":
            continue
        holder = files.get(str(step.get("configPath")))
        field = ("data",) if holder else ("pipeline", "mutators", number, "configMap")
        if (holder := holder or kptfile) and type(data := holder.get(field)) is dict:
            for name, value in data.items():
                yield name, _Setter(*_typed(text_of(value)), holder, (*field, name))


def _typed(text: str) -> tuple[str, str]:
    try:
        value = read_yaml(text)
    except InputError:
        value = None
    return (_list_text(list(map(text_of, value))), "array") if type(value) is list else (text, "str")


def _list_text(elements: list[str]) -> str:
    return f"[{', '.join(elements)}]"
