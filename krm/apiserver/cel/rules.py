"""Evaluate the `x-kubernetes-validations` of a schema on a value, as the server does."""

import base64
import json
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from cel_expr_python import cel

from krm.apiserver.cel.library import REFUSING_ERRORS, environment
from krm.apiserver.formats import is_base64
from krm.apiserver.problems import BROKEN_RULE, Problem, unchecked
from krm.apiserver.shapes import Shape
from krm.base.durations import parse_duration
from krm.base.source import Path
from krm.kyaml.nodes import dig

# A field with one of these names is written `__name__` in a rule. Newer servers also take it bare.
_RESERVED = """true false null in as break const continue else for function if import let loop package
    namespace return var void while"""
_ESCAPES = (("__", "__underscores__"), (".", "__dot__"), ("-", "__dash__"), ("/", "__slash__"))
_LONGEST_RULE_SHOWN = 160


class _Expression(str):
    """CEL source for a value that the library cannot take as data: a duration or a time."""


def broken_rules(shape: Shape, value: Any, old: Any = None) -> Iterator[Problem]:
    """Yield the rules that a new value breaks or, given the `old` value, the transition rules."""
    expressions: list[_Expression] = []
    if type(value) is dict and (named := _fields_named(shape)) is not None:  # the rest may be large
        value = {name: child for name, child in value.items() if not named.isdisjoint(_spellings(name))}
    data = {"self": _as_cel_sees_it(value, shape, expressions)}
    if old is not None:
        data["oldSelf"] = _as_cel_sees_it(old, shape, expressions)
    for rule in shape.rules:
        source = rule.get("rule") if type(rule) is dict else None
        if type(source) is not str:
            continue
        is_transition = "oldSelf" in source and re.search(r"\boldSelf\b", source) is not None
        if is_transition and rule.get("optionalOldSelf") is True:
            optional = "optional.ofNonZeroValue(dyn(null))" if old is None else "optional.of(oldSelf)"
            source = f"cel.bind(oldSelf, {optional}, ({source}\n))"
        elif is_transition != (old is not None):
            continue
        if expressions:
            for name, bound in data.items():
                source = f"cel.bind({name}, dyn({_literal(bound)}), ({source}\n))"
            holds = _evaluate(_compile(source), {})
        else:
            holds = _evaluate(_compile_once(source), data)
        source = rule["rule"]
        if holds is False and old is None and _compares_unordered_lists(source, shape):
            holds = None
        if holds is None:
            yield unchecked(f"its rule `{_one_line(source)}` cannot be evaluated offline")
        elif not holds:
            # A `messageExpression` is passed over, since it may quote a value.
            reason = _one_line(str(rule.get("message") or source), longest=400)
            message = f"breaks a rule of its CRD: {reason}"
            yield Problem(BROKEN_RULE, _field_path(rule), message, related=((),), reads=_reads(source, shape))


@lru_cache(maxsize=1024)
def _fields_named(shape: Shape) -> set[str] | None:
    """Return the fields that the rules select from `self`, or None if one takes it as a whole."""
    sources = " ; ".join(str(dig(rule, "rule")) for rule in shape.rules)
    names = set(re.findall(r"\bself\b(?:\.(\w+)(?!\w|\s*\())?", sources))
    return names if shape.properties and "" not in names else None


def _compares_unordered_lists(source: str, shape: Shape) -> bool:
    """Return whether a rule may compare a set or a keyed list, whose order only the server ignores."""
    operands = re.findall(r"(\w+)\s*[!=]=|[!=]=\s*(?:\w+\.)*(\w+)(?![\w.(\[])", source)
    names = {name for pair in operands for name in pair}
    shapes = (shape if name == "self" else shape.field(name) for name in names)
    return any(each and each.schema.get("x-kubernetes-list-type") in ("set", "map") for each in shapes)


def _reads(source: str, shape: Shape) -> tuple[str, ...] | None:
    """Return the fields whose values a rule may read, or None if that can be any."""
    words = set(re.findall(r"\w+", re.sub(r"has\(self\.\w+\)", "", source)))
    return (
        tuple(name for name in shape.properties if words.intersection(_spellings(name)))
        if shape.properties
        else None
    )


def _compile(source: str) -> Any:
    try:
        return environment().compile(source)
    except RuntimeError:
        return None


_compile_once = cache(_compile)


def _evaluate(program: Any, data: dict[str, Any]) -> bool | None:
    """Return whether the rule holds, or None if that cannot be told here."""
    if program is None:
        return None
    try:
        result = program.eval(data=data)
    except RuntimeError:  # such as too many iterations
        return None
    outcome = result.value()
    if result.type() == cel.Type.ERROR:
        return False if re.search(REFUSING_ERRORS, outcome) else None
    return outcome if type(outcome) is bool else None


def _as_cel_sees_it(value: Any, shape: Shape, expressions: list[_Expression]) -> Any:
    """Return the value with the field names and types that rules use. `expressions` gets those it holds."""
    if type(value) is dict:
        seen = {}
        for name, child in value.items():
            if (field := shape.field(name)) is None:
                seen[name] = child
            elif child is not None:
                converted = _as_cel_sees_it(child, field, expressions)
                seen |= dict.fromkeys(_spellings(name) if name in shape.properties else (name,), converted)
        return seen
    if type(value) is list:
        return [_as_cel_sees_it(child, shape.element(), expressions) for child in value]
    if type(value) is int and shape.type == "number":
        return float(value)
    form = shape.schema.get("format") if type(value) is str else None
    if form == "byte" and is_base64(value):
        return base64.b64decode(value)
    if form == "duration" and parse_duration(value) is None:  # such as "3 days", which the library lacks
        expressions.append(_Expression("unreadable()"))
        return expressions[-1]
    if form in ("duration", "date", "date-time"):
        text = json.dumps(f"{value}T00:00:00Z" if form == "date" else value)
        expressions.append(_Expression(f"{'duration' if form == 'duration' else 'timestamp'}({text})"))
        return expressions[-1]
    return value


@cache
def _spellings(name: str) -> tuple[str, ...]:
    if name in _RESERVED.split():
        return name, f"__{name}__"
    for character, escape in _ESCAPES:
        name = name.replace(character, escape)
    return (name,)


def _literal(data: Any) -> str:
    if type(data) is dict:
        return (
            "{" + ",".join(f"{_literal(name)}:dyn({_literal(child)})" for name, child in data.items()) + "}"
        )
    if type(data) is list:
        return "[" + ",".join(f"dyn({_literal(child)})" for child in data) + "]"
    if type(data) is bytes:
        return 'b"' + "".join(f"\\x{byte:02x}" for byte in data) + '"'
    return data if type(data) is _Expression else json.dumps(data, ensure_ascii=False)


def _field_path(rule: dict[str, Any]) -> Path:
    """Return the field that a rule blames, which it writes as `.a.b` or `.a['b.c']`."""
    steps = re.findall(r"\.([^.\[]+)|\['([^']*)'\]", str(rule.get("fieldPath") or ""))
    return tuple(plain or quoted for plain, quoted in steps)


def _one_line(text: str, longest: int = _LONGEST_RULE_SHOWN) -> str:
    line = " ".join(text.split())
    return line if len(line) <= longest else f"{line[:longest]}..."
