"""Read Argo CD's objects as its Go types hold them: unknown and empty fields gone, required ones present."""

from collections.abc import Mapping, Sequence
from functools import cache
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin

from krm.base.source import Place
from krm.base.suggestion import did_you_mean
from krm.kyaml.nodes import to_yaml11_data
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.model.typed.decoding import decode
from krm.model.typed.model import Field, Model, fields_of

M = TypeVar("M", bound=Model)
_VERSION = "v1alpha1"


def read_model(model: type[M], data: Any, at: Place, results: list[Result]) -> M:
    """Return JSON's data as `model`. An unknown field is a warning, and one of a wrong type an error."""
    return decode(model, stored_form(model, data, at, results), at)


def read_spec(model: type[M], declaration: Resource, results: list[Result]) -> M:
    """Return the `spec` of an Application or ApplicationSet."""
    if declaration.version != _VERSION:
        message = f"Argo CD serves {declaration.kind}s only as {declaration.group}/{_VERSION}"
        at = declaration.at.child("apiVersion")
        results.append(Result("error", "invalid-api", message, at, "", declaration, ("apiVersion",)))
    data = to_yaml11_data(declaration.body.get("spec"))
    return read_model(model, data, declaration.at.child("spec"), results)


def with_own_field(result: Result, declaration: Resource) -> Result:
    """Return the result with the declaration's field that it points at, so that `settle` can merge it."""
    at, start = result.at, declaration.at
    if result.resource not in (None, declaration) or result.field or not at:
        return result
    if (at.source, at.document, at.path[: len(start.path)]) != (start.source, start.document, start.path):
        return result
    return result._replace(resource=declaration, field=at.path[len(start.path) :])


def stored_form(hint: Any, data: Any, at: Place, results: list[Result]) -> Any:
    """Return `data` as Argo CD would write it back. What has the wrong type stays, for `decode` to refuse."""
    if isinstance(data, (str, int)):
        return data
    origin, arguments = _parts(hint)
    if origin in (Union, UnionType):
        return stored_form(arguments[0], data, at, results)
    if origin is Sequence and type(data) is list:
        return [stored_form(arguments[0], each, at.child(n), results) for n, each in enumerate(data)]
    if origin is Mapping and type(data) is dict:
        return {key: value for key, value in data.items() if value is not None}
    if _is_model(hint) and (type(data) is dict or data is None):
        return _stored_model(hint, data or {}, at, results)
    return data


def respelled(hint: Any, data: Any) -> Any:
    """Return `data` with its fields in their proper case. Go also reads Image Updater's `forcestring`."""
    origin, arguments = _parts(hint)
    if origin in (Union, UnionType):
        return respelled(arguments[0], data)
    if origin is Sequence and type(data) is list:
        return [respelled(arguments[0], each) for each in data]
    if not (_is_model(hint) and type(data) is dict):
        return data
    fields = {key.lower(): field for key, field in _fields_by_key(hint).items()}
    result = {}
    for key, value in data.items():
        field = fields.get(key.lower())
        result[field.key if field else key] = respelled(field.type, value) if field else value
    return result


def _stored_model(model: Any, data: dict[str, Any], at: Place, results: list[Result]) -> dict[str, Any]:
    fields = _fields_by_key(model)
    for key in data:
        if key not in fields:
            message = f'Argo CD has no field "{key}" here, and ignores it'
            results.append(
                Result("warning", "field-ignored", message, at.child(key), did_you_mean(key, fields))
            )
    stored = {}
    for key, field in fields.items():
        if data.get(key) is not None:
            value = stored_form(field.type, data[key], at.child(key), results)
            if value or field.required or _parts(field.type)[0] in (Union, UnionType):
                stored[key] = value
        elif field.required:
            stored[key] = _zero(field.type, at)
    return stored


def _zero(hint: Any, at: Place) -> Any:
    if _is_model(hint):
        return _stored_model(hint, {}, at, [])
    return 0 if hint is Any else ""


def _is_model(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, Model)


@cache
def _parts(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    return get_origin(hint), get_args(hint)


@cache
def _fields_by_key(model: Any) -> dict[str, Field]:
    return {field.key: field for field in fields_of(model)}
