"""Replace the references in a text by their values, as Flux's envsubst does."""

import re
from collections.abc import Mapping

from krm.base.globs import prefix_length
from krm.sdk.common.flux_variables import Encrypted, PerhapsUnset

from .syntax import DEFAULTS, LENGTH, Reference, SubstitutionError, parse

# Characters that references may produce for one object. An API server stores 1.5 MiB at most.
MOST_PRODUCED = 16 * 1024 * 1024
_QUOTES = (["'"], ['"'])
_NUMBER = re.compile(r"[-+]?0*[0-9]{1,18}")


class Expansion:
    """One substituted text: the result in `text`, and in `unset` the references without value or default."""

    def __init__(self, text: str, values: Mapping[str, str]) -> None:
        self.unset: list[Reference] = []
        self._values = values
        self._budget = MOST_PRODUCED
        self.text = "".join(map(self._evaluate, parse(text)))

    def _evaluate(self, part: str | Reference) -> str:
        if isinstance(part, str):
            return part
        value = self._values.get(part.name, "")
        if isinstance(value, PerhapsUnset) and part.operator in DEFAULTS and part.operands in _QUOTES:
            value = ""  # as in ${q:='}, which is there to put a quote into the YAML
        if isinstance(value, PerhapsUnset if part.operator in DEFAULTS else Encrypted):
            return self._with_known_default(part)
        operands = [self._evaluate(operand) for operand in part.operands]
        if part.name not in self._values and part.operator not in DEFAULTS:
            self.unset.append(part)
        self._budget -= len(value)
        if part.operator == "//" and len(operands) == 2:
            self._budget -= value.count(operands[0]) * len(operands[1])
        if self._budget < 0:
            raise SubstitutionError(f"the references produce more than {MOST_PRODUCED >> 20} MiB")
        return _applied(part.operator, value, operands)

    def _with_known_default(self, unknown: Reference) -> str:
        """Return a reference whose value is unknown, with a default that is another variable filled in."""
        match unknown.operands:
            case [Reference(operator="") as other] if (
                unknown.operator in DEFAULTS and other.name in self._values
            ):
                return f"${{{unknown.name}{unknown.operator}{self._evaluate(other)}}}"
        return unknown.text


def _applied(operator: str, value: str, operands: list[str]) -> str:
    match operator, operands:
        case "^" | ",", _:
            return _cased(value[:1], operator) + value[1:]
        case "^^" | ",,", _:
            return _cased(value, operator[0])
        case ":", _:
            return _substring(value, operands)
        case "#" | "##", [glob]:
            return _without_prefix(value, glob, longest=operator == "##")
        case "%" | "%%", [glob]:
            return _without_prefix(value[::-1], glob[::-1], longest=operator == "%%")[::-1]
        case "/" | "//", [old, *new]:
            return value.replace(old, "".join(new), 1 if operator == "/" else -1)
        case "/#", [old, new] if value.startswith(old):
            return new + value.removeprefix(old)
        case "/%", [old, new] if value.endswith(old):
            return value.removesuffix(old) + new
    if operator == LENGTH:
        return str(len(_bytes(value)))
    return value or ("".join(operands) if operator in DEFAULTS else "")


def _cased(text: str, operator: str) -> str:
    """Return the text with its case changed. Go maps each character to one other, so `ß` stays."""
    change = str.upper if operator == "^" else str.lower
    return "".join(changed if len(changed := change(each)) == 1 else each for each in text)


def _substring(value: str, operands: list[str]) -> str:
    if not all(map(_NUMBER.fullmatch, operands)):
        return value
    data = _bytes(value)
    start, *length = (int(text.lstrip("+-")[-18:]) * (-1 if text[0] == "-" else 1) for text in operands)
    start = max(len(data) + start, 0) if start < 0 else start
    end = start + length[0] if length else len(data)
    if end < min(start, len(data)):
        raise SubstitutionError("a substring has a negative length")
    return data[start:end].decode(errors="surrogateescape")


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _without_prefix(text: str, glob: str, *, longest: bool) -> str:
    if not glob.strip("*"):  # Flux never takes the empty match
        return text if not glob else "" if longest else text[1:]
    if (length := prefix_length(text, glob, longest=longest)) is None:
        raise SubstitutionError("a pattern is too large")
    return text[length:]
