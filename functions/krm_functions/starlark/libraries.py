"""The modules that a script may load: those of kpt's starlark that need no file, network or clock."""

import base64
import hashlib
import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import starlark
from starlark.eval.builtins import current_thread

from krm.sdk import InputError
from krm.sdk.text import read_yaml, regular_expression, write_yaml

from .values import charge, to_data

# A script may load these, and stops when it uses one.
_UNSUPPORTED = {
    **{f"{name}.star": name for name in ("bsoup", "geo", "html", "http", "time", "xlsx")},
    "encoding/csv.star": "csv",
    "zipfile.star": "ZipFile",
}
_MATH = ("ceil", "floor", "fabs", "copysign", "pow", "exp", "sqrt", "log", "remainder", "hypot", "pi", "e")
_TRIGONOMETRY = ("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "degrees", "radians")
_GROUP_REFERENCE = re.compile(r"\$(?:(\$)|\{(\w+)\}|(\w+))")


class Unsupported(starlark.EvalError):
    pass


class _Members(dict[str, Any]):
    def __init__(self, owner: str, members: dict[str, Any]) -> None:
        super().__init__(members)
        self.owner = owner

    def __contains__(self, member: object) -> bool:
        if not super().__contains__(member):
            raise Unsupported(f"the script uses {self.owner}.{member}, which krm does not offer")
        return True


def incomplete_namespace(name: str, members: dict[str, Any]) -> starlark.Namespace:
    """Return a namespace that has more members under kpt. Using one of those is no mistake."""
    return starlark.Namespace(name, _Members(name, members))


def load(path: str) -> starlark.Module:
    module = starlark.Module(path)
    if path in _UNSUPPORTED:
        module.set(_UNSUPPORTED[path], incomplete_namespace(_UNSUPPORTED[path], {}))
    elif path == "encoding/json.star":
        module.set("json", starlark.make_universal()["json"])
    elif path in _LIBRARIES:
        name = path.rpartition("/")[2].removesuffix(".star")
        module.set(name, _namespace(name, _LIBRARIES[path]))
    else:
        raise starlark.EvalError(f'there is no library "{path}"')
    return module


def _namespace(name: str, members: dict[str, Any]) -> starlark.Namespace:
    return starlark.namespace(name, {k: _for_scripts(v) if callable(v) else v for k, v in members.items()})


def _for_scripts(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return the function with its result as a value of the script, and its errors as the script's."""

    def call(*arguments: Any, **named: Any) -> Any:
        try:
            result = function(*arguments, **named)
        except (InputError, ValueError, TypeError, AttributeError, OverflowError) as error:
            raise starlark.EvalError(error.message if isinstance(error, InputError) else str(error)) from None
        if isinstance(result, starlark.Namespace):
            return result
        charge(len(result) if isinstance(result, str) else 0)
        return starlark.to_value(result, mutability=current_thread().module.mutability)

    return call


def _in_metadata(field: str, item: Any, wanted: str) -> bool:
    metadata = item.get("metadata")
    return bool(wanted == (metadata.get(field, "") if metadata else ""))


def _match_gvk(item: Any, api_version: str, kind: str) -> bool:
    group, _, version = item.get("apiVersion", "").rpartition("/")
    return api_version in ("", version, f"{group}/{version}") and kind in ("", item.get("kind"))


def _encode_base64(data: str, encoding: str = "standard") -> str:
    text = base64.b64encode(data.encode(), b"-_" if encoding.startswith("url") else None).decode()
    return text.rstrip("=") if encoding.endswith("_raw") else text


def _decode_base64(data: str, encoding: str = "standard") -> str:
    text = "".join(data.splitlines())
    padding = "=" * (-len(text) % 4) if encoding.endswith("_raw") else ""
    return base64.b64decode(text + padding, b"-_" if encoding.startswith("url") else None, True).decode()


def _digest(algorithm: str, data: str) -> str:
    return hashlib.new(algorithm, data.encode(), usedforsecurity=False).hexdigest()


def _all_matches(pattern: str, string: str) -> list[Any]:
    """Return the matches as Go finds them: an empty one may not touch the one before it."""
    found: list[Any] = []
    for match in regular_expression(pattern).finditer(string):
        charge(200)
        if match[0] or not found or found[-1].end() != match.start():
            found.append(match)
    return found


def _search(pattern: str, string: str, flags: int = 0) -> list[int] | None:
    found = regular_expression(pattern).search(string)
    return list(found.span()) if found else None


def _match(pattern: str, string: str, flags: int = 0) -> list[tuple[str, ...]]:
    return [(match[0], *(group or "" for group in match.groups())) for match in _all_matches(pattern, string)]


def _findall(pattern: str, string: str, flags: int = 0) -> tuple[str, ...]:
    return tuple(match[0] for match in _all_matches(pattern, string))


def _split(pattern: str, string: str, maxsplit: int = 0, flags: int = 0) -> tuple[str, ...]:
    """Split as Go does, where `maxsplit` counts the pieces."""
    separators = [each for each in _all_matches(pattern, string) if each[0] or 0 < each.start() < len(string)]
    separators = separators[: maxsplit - 1 if maxsplit > 0 else None]
    starts, stops = [0, *(each.end() for each in separators)], [*(each.start() for each in separators), None]
    return tuple(string[start:stop] for start, stop in zip(starts, stops, strict=True))


def _substitute(pattern: str, repl: str, string: str, count: int = 0, flags: int = 0) -> str:
    """Replace every match. As in Go, `$1` and `${name}` in `repl` are groups."""
    pieces: list[str] = []
    position = 0
    for match in _all_matches(pattern, string):
        charge(len(repl) + repl.count("$") * len(match[0]))
        pieces += string[position : match.start()], _GROUP_REFERENCE.sub(partial(_group, match), repl)
        position = match.end()
    return "".join(pieces) + string[position:]


def _group(match: Any, reference: re.Match[str]) -> str:
    numbered = {str(number): text for number, text in enumerate((match[0], *match.groups()))}
    return reference[1] or (numbered | match.groupdict()).get(reference[2] or reference[3]) or ""


_RE: dict[str, Any] = {
    "search": _search,
    "match": _match,
    "findall": _findall,
    "split": _split,
    "sub": _substitute,
}
_LIBRARIES: dict[str, dict[str, Any]] = {
    "krmfn.star": {
        "match_gvk": _match_gvk,
        "match_name": partial(_in_metadata, "name"),
        "match_namespace": partial(_in_metadata, "namespace"),
    },
    "encoding/base64.star": {"encode": _encode_base64, "decode": _decode_base64},
    "encoding/yaml.star": {"loads": read_yaml, "dumps": lambda value: write_yaml(to_data(value))},
    "hash.star": {name: partial(_digest, name) for name in ("md5", "sha1", "sha256")},
    "math.star": {
        **{name: getattr(math, name) for name in (*_MATH, *_TRIGONOMETRY)},
        "mod": math.fmod,
        "round": lambda number: math.copysign(math.floor(abs(number) + 0.5), number),
    },
    "re.star": {
        **_RE,
        "compile": lambda pattern, flags=0: _namespace(
            "regex", {k: partial(v, pattern) for k, v in _RE.items()}
        ),
    },
}
