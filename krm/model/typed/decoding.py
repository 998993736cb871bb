"""Check YAML against a `Model`, with Go's rules: names ignore case, null means absent."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, TypeVar, get_args, get_origin

from krm.base.errors import InputError, ProgrammingError, WrongType
from krm.base.source import Place, Source, last_key
from krm.base.suggestion import did_you_mean
from krm.kyaml.folded import refolded
from krm.kyaml.nodes import json_scalar, to_yaml11_data
from krm.kyaml.scalars import (
    YAML11_BOOLEANS,
    Ambiguous,
    BadKey,
    Folded,
    Verbatim,
    describe_type,
    is_null,
    printed_text,
    text_of,
    value_of,
)
from krm.model.typed.hints import format_hint, shape_of, written_as
from krm.model.typed.model import Model, Text, fields_of, given_fields, is_part_of_krm

T = TypeVar("T")
# None when reading strictly. A lenient reading collects the errors that it passes over.
Ignored = list[InputError] | None
Decoder = Callable[[Any, Place, Ignored], Any]


def decode(hint: type[T], node: Any, at: Place, ignored: Ignored = None) -> T:
    """Return `node` read as `hint`. Parts that are models already pass through and keep their own place.

    Given `ignored`, read leniently as kustomize reads plugin configs: unknown fields are listed there
    instead of raised, and a number or boolean will do for a string.
    """
    hashable: Any = hint
    result: T = _decoder(hashable)(node, at, ignored)
    return result


def decode_known_fields(hint: type[T], node: Any, at: Place) -> T:
    """Return `node` read leniently, so that a number will do for a string, but refuse an unknown field."""
    unknown: list[InputError] = []
    try:
        return decode(hint, node, at, unknown)
    finally:
        if unknown:  # a typo is the likely cause of any other error
            raise unknown[0]


@cache
def _decoder(hint: Any) -> Decoder:
    if hint in _SCALAR_DECODERS:
        return _SCALAR_DECODERS[hint]
    shape, parts = shape_of(hint)
    if shape == "union":
        return _union_decoder(parts, is_optional=len(parts) < len(get_args(hint)))
    if shape == "choice":
        return _choice_decoder(parts)
    if shape == "list":
        return _list_decoder(_decoder(parts[0]), list if list in (hint, get_origin(hint)) else tuple)
    if shape == "map":
        return _map_decoder(_decoder(parts[0]))
    return _model_decoder(hint)


def require_supported(model: type[Model], seen: tuple[type[Model], ...] = ()) -> None:
    """Raise ProgrammingError if a field of the model, or of one within it, has a type that YAML lacks."""
    for field in fields_of(model):
        hints = [field.type]
        for hint in hints:
            shape, parts = shape_of(hint)
            if shape in ("union", "list", "map"):
                hints += parts
            elif isinstance(hint, type) and issubclass(hint, Model):
                if hint not in (*seen, model):
                    require_supported(hint, (*seen, model))
            elif shape == "other" and hint not in _SCALAR_DECODERS:
                message = f"{model.__name__}.{field.attribute} has the unsupported type {format_hint(hint)}"
                help = "use str, int, float, bool, Literal, Any, list[X], dict[str, X], a union or a Model"
                raise ProgrammingError(message, help)


def _model_decoder(model: type[Model]) -> Decoder:
    if not is_part_of_krm(model):
        require_supported(model)
    fields = {field.key.lower(): field for field in fields_of(model)}
    required = [field for field in fields.values() if field.required]
    # By key as it is written: the attribute, its type, and the types that need no decoding.
    known: dict[str, tuple[str, Any, tuple[Any, ...]]] = {}

    def decode_model(node: Any, at: Place, ignored: Ignored) -> Model:
        if type(node) is not dict:
            if isinstance(node, model):
                return node
            if isinstance(node, Model):  # a kustomization's entry, on its way into a function's config
                node, at = given_fields(node), node.at
            elif is_null(node):
                node = {}
            else:
                raise _type_error("a map", node, at)
        values: dict[str, Any] = {"at": at}
        for key, value in node.items():
            if key not in known:
                if type(key) is BadKey and key.repeated:
                    values["overridden"] = (*values.get("overridden", ()), key)
                key = text_of(key)
                if (field := fields.get(key.lower())) is None:
                    _unknown_field(key, model, at, ignored)
                    continue
                known[key] = field.attribute, field.type, _ready_types(field.type)
            attribute, hint, ready_types = known[key]
            if type(value) in ready_types:
                values[attribute] = value
            elif is_null(value):
                values.pop(attribute, None)
            else:
                try:
                    values[attribute] = _decoder(hint)(value, at.child(key), ignored)
                except InputError:
                    if not _is_overridden(key, value, node):
                        raise
        for field in required:
            if field.attribute not in values:
                raise InputError("field-missing", f'the field "{field.key}" is required', at)
        instance = model.__new__(model)  # as `model(**values)`, without copying them
        instance.__dict__ = values
        instance.check()
        return instance

    return decode_model


def _is_overridden(key: Any, value: Any, node: Mapping[Any, Any]) -> bool:
    """Return whether the key appears again with another value. The last one alone is read."""
    return [each for name, each in node.items() if text_of(name) == text_of(key)][-1] is not value


def _ready_types(hint: Any) -> tuple[Any, ...]:
    """Return the types that need no decoding. YAML has no tuples, so one is a list decoded before."""
    shape, parts = shape_of(hint)
    return (*parts, tuple) if shape == "union" else (hint, tuple)


@lru_cache(maxsize=256)  # a lenient reading meets the same fields in every object
def _help_for(key: str, model: Any) -> str:
    return did_you_mean(key, (field.key for field in fields_of(model)))


def _unknown_field(key: str, model: Any, at: Place, ignored: Ignored) -> None:
    help = _help_for(key, model)
    shown = "=".join([key.partition("=")[0], "..."]) if "=" in key else key  # a misplaced literal
    error = InputError("field-unknown", f'unknown field "{shown}"', at.child(key), help)
    if ignored is None:
        raise error
    ignored.append(error)


def _list_decoder(decode_element: Decoder, container: Callable[[list[Any]], Sequence[Any]]) -> Decoder:
    def decode_list(node: Any, at: Place, ignored: Ignored) -> Sequence[Any]:
        if type(node) is not list:
            raise _type_error("a list", node, at)
        return container(
            [decode_element(element, at.child(index), ignored) for index, element in enumerate(node)]
        )

    return decode_list


def _map_decoder(decode_value: Decoder) -> Decoder:
    def decode_map(node: Any, at: Place, ignored: Ignored) -> Mapping[str, Any]:
        if type(node) is not dict and not isinstance(node, Mapping):
            raise _type_error("a map", node, at)
        decoded = {}
        for key, value in node.items():
            name = key if type(key) is str or ignored is not None else next(iter(to_yaml11_data({key: 0})))
            try:
                decoded[str(name)] = decode_value(value, at.child(text_of(key)), ignored)
            except InputError:
                if not _is_overridden(key, value, node):
                    raise
        return decoded

    return decode_map


def _union_decoder(alternatives: tuple[Any, ...], is_optional: bool) -> Decoder:
    def decode_union(node: Any, at: Place, ignored: Ignored) -> Any:
        if is_optional and is_null(node):
            return None
        if len(alternatives) == 1:
            return _decoder(alternatives[0])(node, at, ignored)
        errors = []
        for hint in alternatives:
            try:
                return _decoder(hint)(node, at, None)
            except InputError as error:
                errors.append(error)
        # An alternative of the right shape has the most to say.
        closest = (e for e in errors if not isinstance(e, WrongType) or (e.at and e.at.path != at.path))
        raise next(closest, _type_error(" or ".join(map(format_hint, alternatives)), node, at))

    return decode_union


def _choice_decoder(choices: tuple[Any, ...]) -> Decoder:
    by_text = {text_of(written_as(choice)): choice for choice in choices}
    are_strings = all(isinstance(written_as(choice), str) for choice in choices)

    def decode_choice(node: Any, at: Place, ignored: Ignored) -> Any:
        text = _decode_string(node, at, ignored) if are_strings else text_of(value_of(node))
        if text not in by_text:
            names = ", ".join(filter(None, by_text))
            message = f'{_subject(at)} must be one of {names}, not "{text}"'
            raise InputError("field-value", message, at, did_you_mean(text, by_text))
        return by_text[text]

    return decode_choice


def _decode_string(node: Any, at: Place, ignored: Ignored) -> str:
    if type(node) is str:
        return node
    lenient = ignored is not None
    if lenient and type(node) is Folded:  # a plugin's config is printed before it is read
        return refolded(node)
    if isinstance(node, str) and (lenient or type(node) is not Ambiguous or node not in YAML11_BOOLEANS):
        return str(node)
    if is_null(node):
        return ""
    if type(node) is Verbatim and isinstance(node.value, str):
        return str(node.text if node.tag == "timestamp" and not lenient else node.value)
    if type(node) in (dict, list):
        help = 'quote text that contains ": "' if type(node) is dict else ""
        raise _type_error("a string", node, at, help)
    if not lenient:
        raise _type_error("a string", to_yaml11_data(node), at, "put the value in quotes")
    value = json_scalar(node) if type(node) is Verbatim else node
    return printed_text(value)


def _decode_text(node: Any, at: Place, ignored: Ignored) -> Text:
    return node if type(node) is Text else Text.written(_decode_string(node, at, ignored), at)


def _decode_bool(node: Any, at: Place, ignored: Ignored) -> bool:
    value = YAML11_BOOLEANS.get(node) if type(node) is Ambiguous else value_of(node)
    if type(value) is not bool:
        raise _type_error("true or false", node, at)
    return value


def _decode_int(node: Any, at: Place, ignored: Ignored) -> int:
    value = value_of(node)
    if type(value) is not int and not (type(value) is float and value.is_integer()):
        raise _type_error("a whole number", node, at)
    if type(value) is float and not -(2**63) <= value < 2**63:
        raise InputError("field-value", f"{_subject(at)} is too large", at)
    return int(value)


def _decode_float(node: Any, at: Place, ignored: Ignored) -> float:
    value = json_scalar(node) if type(node) is Verbatim else node
    if type(value) not in (int, float):
        raise _type_error("a number", node, at)
    return float(value)


def _decode_source(node: Any, at: Place, ignored: Ignored) -> Source:
    if isinstance(node, Source):
        return node
    import base64

    try:
        return Source(str(at.path[-1]), base64.b64decode(_decode_string(node, at, ignored)))
    except ValueError:
        raise _type_error("base64", node, at) from None


_SCALAR_DECODERS: dict[Any, Decoder] = {
    str: _decode_string,
    Text: _decode_text,
    bool: _decode_bool,
    int: _decode_int,
    float: _decode_float,
    Source: _decode_source,
    Any: lambda node, at, ignored: node,
}


def _subject(at: Place) -> str:
    if not (name := last_key(at.path)):
        return "the document"
    return f'an entry of "{name}"' if isinstance(at.path[-1], int) else f'"{name}"'


def _type_error(expected: str, node: Any, at: Place, help: str = "") -> InputError:
    return InputError("field-type", f"{_subject(at)} must be {expected}, not {describe_type(node)}", at, help)
