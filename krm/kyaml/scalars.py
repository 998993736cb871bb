"""Scalars as kustomize reads them.

Most are plain `str`, `int`, `bool` or `None`. kustomize's results depend on how a few were written, so
those keep that: `Quoted`, `Folded`, `Ambiguous` and `Verbatim`. `text_of` and `value_of` work on all.
"""

import re
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Place


class Quoted(str):
    """A string written in quotes or as a block. A number patched over it becomes a string."""

    __slots__ = ()


class Folded(Quoted):
    """A string written as a `>` block, which kustomize does not always print unchanged."""

    __slots__ = ()


class QuotedByPatch(Quoted):
    """A number, boolean or date that a patch put in old quotes. It prints as a string, yet keeps its type."""

    __slots__ = ()


class Untyped(str):
    """Text that a step wrote without a type. A number that a replacement puts here stays a number."""

    __slots__ = ()


class Unquoted(str):
    """Text such as `"1"` that a patch wrote over a plain value. A merge that passes by quotes it."""

    __slots__ = ()


class Ambiguous(str):
    """An unquoted `yes` or `1:30`: a string to kustomize, but another type in YAML 1.1."""

    at: Place | None = None
    has_gained_quotes = False

    def after_merge(self) -> "Ambiguous":
        """Return the scalar as a merge leaves it in passing: in quotes, which a later patch inherits."""
        twin = Ambiguous(self)
        twin.at, twin.has_gained_quotes = self.at, True
        return twin


class Verbatim:
    """A scalar whose text its value would not give back: `012`, `1.20`, `True`, `~`, a date, `!!binary`."""

    __slots__ = ("at", "fault", "is_guessed", "tag", "text", "value")

    def __init__(self, text: str, tag: str, value: Any, at: Place | None = None) -> None:
        self.text = text
        self.tag = tag
        self.value = value
        self.at = at
        self.is_guessed = False
        self.fault: InputError | None = None  # see `mistyped`

    def __bool__(self) -> bool:
        return bool(self.value)

    def __eq__(self, other: object) -> bool:
        return bool(self.value == value_of(other))

    def __hash__(self) -> int:
        return hash(self.value)

    def __repr__(self) -> str:
        return self.text


class BadKey:
    """A repeated or non-string map key. kustomize lets it pass until the map is printed, so we do."""

    __slots__ = ("at", "lost_quotes", "repeated", "text")

    def __init__(self, text: str, at: Place, repeated: bool, *, lost_quotes: bool = False) -> None:
        self.text = text
        self.at = at
        self.repeated = repeated
        self.lost_quotes = lost_quotes  # the user wrote a string, and kustomize writes it bare

    def __repr__(self) -> str:
        return self.text


BLANK = Verbatim("", "null", None)
# `{key: }` is null to a patch, but kustomize prints it as "".
BLANK_IN_FLOW = Verbatim("", "null", "")

YAML11_BOOLEANS = {
    spelling: value
    for value, words in ((True, ("y", "yes", "on")), (False, ("n", "no", "off")))
    for word in words
    for spelling in (word, word.title(), word.upper())
}
_WORDS: dict[str, Any] = {
    "": BLANK,
    "true": True,
    "false": False,
    "null": None,
    **{text: Verbatim(text, "bool", True) for text in ("True", "TRUE")},
    **{text: Verbatim(text, "bool", False) for text in ("False", "FALSE")},
    **{text: Verbatim(text, "null", None) for text in ("~", "Null", "NULL")},
}
_NUMBER_STARTS = frozenset("0123456789+-.")
# All that a number, a timestamp, `.inf` or `.nan` can hold.
_NUMBER_CHARACTERS = _NUMBER_STARTS | frozenset("_:, abcdefABCDEFxXoOtTZiInN")
# Left to `re` to compile on first use: most builds need few of them.
_INTEGER = r"[-+]?(0[xX][0-9a-fA-F]+|0[bB][01]+|0[oO]?[0-7]+|0|[1-9][0-9]*)"
_FLOAT = r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"
_NOT_FINITE = r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)"
_BASE_60 = r"[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+(\.[0-9_]*)?"
_TIMESTAMP = (
    r"(?a)(\d{4})-(\d\d?)-(\d\d?)(?:([Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,](\d+))?(Z|[-+]\d\d:\d\d)?)?"
)


def parse_plain(text: str) -> Any:
    """The value of `text` written without quotes."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] in _NUMBER_STARTS:
        return _parse_numeric(text)
    return Ambiguous(text) if text in YAML11_BOOLEANS else text


def _parse_numeric(text: str) -> Any:
    if len(text) < 19 and text.isascii() and text.isdigit() and (text[0] != "0" or text == "0"):
        return int(text)
    if text.count(".") > 1 or not _NUMBER_CHARACTERS.issuperset(text):  # such as 1.2.3 or 64Mi
        return text
    if text[4:5] == "-" and (stamp := _parse_timestamp(text)):
        return Verbatim(text, "timestamp", stamp)
    digits = text if text[0] == "." else text.replace("_", "")
    if len(digits) < 400 and re.fullmatch(_INTEGER, digits):
        is_octal = digits.lstrip("+-")[0] == "0" and digits.lstrip("+-").isdigit()
        number = int(digits, 8 if is_octal else 0)
        if -(2**63) <= number < (2**63 if text[0] == "+" else 2**64):
            return number if str(number) == text else Verbatim(text, "int", number)
    if re.fullmatch(_FLOAT, digits) and is_finite(float(digits)):
        return Verbatim(text, "float", float(digits))
    if text[-1] in "fFnN" and re.fullmatch(_NOT_FINITE, text):
        return Verbatim(text, "float", float(text.replace(".", "")))
    return Ambiguous(text) if ":" in text and re.fullmatch(_BASE_60, text) else text


def _parse_timestamp(text: str) -> str | None:
    """The RFC 3339 form of a YAML timestamp."""
    from datetime import datetime

    if not (match := re.fullmatch(_TIMESTAMP, text)):
        return None
    year, month, day, separator, hour, minute, second, fraction, zone = match.groups("")
    if (separator in ("T", "t")) != bool(zone):
        return None
    clock = int(hour or 0), int(minute or 0), int(second or 0)
    try:
        moment = datetime(int(year) or 4, int(month), int(day), *clock)
    except ValueError:
        return None
    fraction = f".{fraction[:9]}".rstrip("0").rstrip(".")
    return year + moment.isoformat()[4:] + fraction + ("Z" if zone[1:] in ("", "00:00") else zone)


def binary_scalar(text: str, at: Place | None = None) -> Verbatim:
    """Return the value of `!!binary text`. Steps see the base64, and what it encodes is printed."""
    import binascii

    try:
        data = binascii.a2b_base64("".join(text.splitlines()), strict_mode=True)
    except ValueError:
        raise InputError("value-invalid", "!!binary needs base64", at) from None
    return Verbatim(str(text), "binary", data.decode(errors="replace"), at)


def guess_type(text: str) -> Any:
    """`text` in a field that a replacement creates. Its type is a guess, which a later step may revise."""
    value = untyped_over(None, text)
    if isinstance(value, str) or not text:
        return value
    guess = Verbatim(str(text), tag_of(value), value_of(value))
    guess.is_guessed = True
    return guess


def mistyped(text: str, tag: str, fault: InputError) -> Verbatim:
    """Return text under a type that it does not have. As in kustomize, it fails only once it is decoded."""
    scalar = Verbatim(str(text), tag, text)
    scalar.fault = fault
    return scalar


def fault_of(node: Any) -> InputError | None:
    return node.fault if type(node) is Verbatim else None


def is_finite(number: float) -> bool:
    return abs(number) < float("inf")  # `math` would slow every start


def is_guessed(scalar: Any) -> bool:
    return type(scalar) is Verbatim and scalar.is_guessed


def needs_quotes(text: str) -> bool:
    """Whether YAML 1.1 would read `text`, unquoted, as something other than a string."""
    if text[:1] not in _NUMBER_STARTS:
        return text in _WORDS or text in YAML11_BOOLEANS
    return type(parse_plain(str(text))) is not str


def gets_quotes(text: str) -> bool:
    """Return whether kustomize quotes `text` in a new field. It overlooks dates."""
    return needs_quotes(text) and tag_of(parse_plain(str(text))) != "timestamp"


def text_of(scalar: Any) -> str:
    """A scalar as it was written, without quotes. Maps and lists have no text."""
    if isinstance(scalar, str):
        return scalar
    if isinstance(scalar, (Verbatim, BadKey)):
        return scalar.text
    if isinstance(scalar, bool):
        return "true" if scalar else "false"
    if scalar is None:
        return "null"
    return "" if isinstance(scalar, (dict, list)) else str(scalar)


def value_of(scalar: Any) -> Any:
    return scalar.value if type(scalar) is Verbatim else scalar


def tag_of(node: Any) -> str:
    """The YAML type: map, seq, str, int, float, bool, null, timestamp or binary."""
    if isinstance(node, Verbatim):
        return node.tag
    if isinstance(node, str):
        return "str"
    return {dict: "map", list: "seq", type(None): "null"}.get(type(node), type(node).__name__)


def describe_type(node: Any) -> str:
    names = {"map": "a map", "seq": "a list", "str": "a string", "bool": "a boolean", "timestamp": "a date"}
    names["binary"] = "!!binary data"
    return "null" if is_null(node) else names.get(tag_of(node), "a number")


def is_null(node: Any) -> bool:
    return node is None or (type(node) is Verbatim and node.tag == "null")


def string_over(old: Any, text: str) -> str:
    """The string `text`, in the style of the value that it replaces."""
    if isinstance(old, Quoted):
        return _quoted_like(old, text)
    return Quoted(text) if old is None and text and needs_quotes(text) else str(text)


def untyped_over(old: Any, text: str) -> Any:
    """`text` typed as if it had been written in place of `old`, inside its quotes if it had any."""
    if isinstance(value_of(old), Quoted):
        return _quoted_like(old, text)
    value = parse_plain(str(text))
    return Untyped(value) if type(value) is str else value


def _quoted_like(old: Any, text: str) -> Quoted:
    return Folded(text) if type(old) is Folded else Quoted(text)


def printed_text(value: Any) -> str:
    """`text_of` for JSON's data, whose floats have no written text."""
    return format_number(value) if type(value) is float else text_of(value)


def format_number(number: float) -> str:
    """A number as Go prints it after a trip through JSON, which makes whole floats integers."""
    if isinstance(number, int) or not is_finite(number):
        return str(number)
    from decimal import Decimal

    whole = int(Decimal(repr(number)))
    return str(whole) if number.is_integer() and -(2**63) <= whole < 2**64 else format_float(number)


def format_float(number: float) -> str:
    """The shortest form that Go gives a float, with an exponent from a million up."""
    from decimal import Decimal

    shortest = Decimal(repr(number)).normalize()
    if -4 <= shortest.adjusted() < 6:
        return f"{shortest:f}"
    mantissa, exponent = f"{shortest:e}".split("e")
    return f"{mantissa}e{int(exponent):+03d}"
