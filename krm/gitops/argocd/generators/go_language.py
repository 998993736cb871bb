"""Go templates with the functions and types that Argo CD gives them."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, wraps
from typing import Any

import gotpl

from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.gitops.argocd.generators.parameters import StringMap, normalize, with_floats
from krm.gitops.core.go_templates import GoTemplates, sprig_functions
from krm.kyaml.nodes import Map, to_yaml11_data
from krm.kyaml.read.reader import read_document
from krm.kyaml.write.writer import format_canonical
from krm.model.typed.model import Text

_MISSING_KEY: dict[str, gotpl.MissingKeyMode] = {
    "missingkey=default": "default",
    "missingkey=invalid": "default",
    "missingkey=zero": "zero",
    "missingkey=error": "error",
}
_FIELD_CHAIN = re.compile(r"(?<![\w)])\.([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)")
_ACTION = re.compile(r"\{\{([^{}]*)\}\}")
# These take a `map[string]any`, so Go refuses to hand them labels, annotations or `values`.
_NEED_ANY_MAP = (
    *("get", "set", "unset", "hasKey", "pick", "omit", "pluck"),
    *("keys", "values", "merge", "mergeOverwrite"),
)
# These take any map in Go, and only a dict in gotpl.
_INSPECT_MAPS = (
    *("toJson", "toPrettyJson", "toRawJson", "kindOf", "kindIs"),
    *("mustToJson", "mustToPrettyJson", "mustToRawJson"),
)


class GoLanguage:
    is_go = True

    def __init__(self, missing_key: gotpl.MissingKeyMode) -> None:
        functions = sprig_functions()
        functions |= {name: _refusing_string_maps(functions[name]) for name in _NEED_ANY_MAP}
        functions |= {"dig": _strict_dig(functions["dig"]), "normalize": normalize, "slugify": slugify}
        functions |= {"toYaml": _to_yaml, "fromYaml": lambda text: _parsed(text, dict)}
        functions["fromYamlArray"] = lambda text: _parsed(text, list)
        functions |= {name: _on_json_data(functions[name]) for name in _INSPECT_MAPS}
        self.templates = GoTemplates(functions, missing_key=missing_key)

    def render(self, text: str, values: Map, at: Place) -> str:
        return self.templates.render(text, _for_template(values), at) if "{{" in text else text

    def can_render(self, text: str, values: Map, at: Place) -> bool:
        try:
            _language("error").render(text, values, at)
        except InputError:
            return False
        return True

    def keys_in(self, text: str) -> Iterator[str]:
        return (key for action in _ACTION.findall(text) for key in _FIELD_CHAIN.findall(action))


def go_language(options: Sequence[Text]) -> GoLanguage:
    for option in options:
        if option not in _MISSING_KEY:
            help = 'write "missingkey=error"'
            raise InputError("field-value", f'Go templates have no option "{option}"', option.at, help)
    return _language(_MISSING_KEY[options[-1]] if options else "default")


_language = cache(GoLanguage)


def slugify(*arguments: Any) -> str:
    """`slugify [length [cut at a word]] name`."""
    *options, name = arguments
    length = options[0] if options else 50
    cuts_at_word = options[1] if len(options) > 1 else True
    slug = normalize(name) if cuts_at_word else normalize(name)[:length]
    slug = re.sub(r"[-.]+", "-", slug).strip("-")
    if not cuts_at_word or not 0 < length < len(slug):
        return slug
    return slug[: length + 1].rpartition("-")[0] or slug[:length]


def _for_template(data: Any) -> Any:
    """Return a copy, which `set` and `merge` may change, with the types that Go would see."""
    if type(data) is StringMap:
        return gotpl.TypedMap(dict(data), "", "string", "string")
    if type(data) is dict:
        return {key: _for_template(value) for key, value in data.items()}
    return [_for_template(value) for value in data] if type(data) in (list, tuple) else data


def _as_json_data(data: Any) -> Any:
    if isinstance(data, Mapping):
        return {key: _as_json_data(value) for key, value in data.items()}
    if isinstance(data, (list, tuple)):
        return [_as_json_data(value) for value in data]
    return data if isinstance(data, (str, int, float)) else None


def _to_yaml(data: Any) -> str:
    return format_canonical([_as_json_data(data)]).removesuffix("...\n").removesuffix("\n")


def _parsed(text: str, kind: type) -> Any:
    data = with_floats(to_yaml11_data(read_document(Source("", text.encode()))[0]))
    if data is not None and type(data) is not kind:
        raise ValueError(f"the text is not a {'map' if kind is dict else 'list'}")
    return data or kind()


def _require_any_map(value: Any) -> None:
    if isinstance(value, gotpl.TypedMap):
        raise ValueError('Go cannot pass it labels, annotations or values; use "index"')


def _refusing_string_maps(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any) -> Any:
        for argument in arguments[:1] if function.__name__ == "set_value" else arguments:
            _require_any_map(argument)
        return function(*arguments)

    return call


def _on_json_data(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: function(*map(_as_json_data, arguments))


def _strict_dig(dig: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        *keys, _, level = arguments
        for key in keys:
            _require_any_map(level)
            level = level.get(key) if isinstance(level, dict) else None
        return dig(*arguments)

    return call
