"""Find many values in a text in one pass, however they are escaped, quoted, indented, wrapped or encoded.

Values and text are both reduced to a bare form: escapes decoded, in lower case, and without white space,
quotes and backslashes.
"""

import base64
import html
import re
from collections.abc import Callable, Iterator

from krm.base.spans import Span

_PREFIX = 3
_ESCAPE = re.compile(
    r"\\+(?:[uUx]((?<=u)[0-9a-fA-F]{4}|(?<=U)[0-9a-fA-F]{8}|(?<=x)[0-9a-fA-F]{2})|[nrt])|\\+"
    r"|((?:%(?:25)*[0-9a-fA-F]{2})+)|(&(?:#\d{1,7}|#x[0-9a-fA-F]{1,6}|amp|lt|gt|quot|apos);)"
)
_CHARACTER = {False: re.compile("(?s)."), True: re.compile(f"(?s){_ESCAPE.pattern}|.")}
_DROPPED = str.maketrans("", "", " +\t\r\n\"'\\")  # a URL has "+" for a space
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{4,}(?:(?<=[A-Za-z0-9+/]{60})\s+[A-Za-z0-9+/]+)*={0,2}")
_DEEPEST_BASE64 = 3


class Search:
    def __init__(self, is_exempt: Callable[[str], bool] = lambda value: False) -> None:
        self._is_exempt = is_exempt
        self._as_word: dict[str, bool] = {}
        self._lengths: dict[str, set[int]] = {}  # of the values that begin with each prefix
        self._clean: set[str] = set()  # texts that hold none; clusters repeat their messages and names

    def add(self, value: str, *, as_word: bool) -> None:
        """Look for a value from now on. With `as_word`, no letter or digit may touch it."""
        self._clean.clear()
        for form in {_bare(value), value.lower().translate(_DROPPED)}:
            if len(form) > _PREFIX or (len(form) == _PREFIX == len(value) and as_word):
                self._as_word[form] = as_word and self._as_word.get(form, True)
                self._lengths.setdefault(form[:_PREFIX], set()).add(len(form))

    def spans(self, text: str, depth: int = 0) -> list[Span]:
        """Return where the values are in the text. Spans may overlap."""
        if not self._as_word or len(text) < _PREFIX or text in self._clean:
            return []
        found = list(self._spans(text, decode=False))
        if _ESCAPE.search(text):  # it may be an escape, or only look like one
            found += self._spans(text, decode=True)
        if depth < _DEEPEST_BASE64:
            found += (run.span() for run in _BASE64.finditer(text) if self._encodes_value(run[0], depth))
        if not (found or depth):
            self._clean.add(text)
        return found

    def _spans(self, text: str, *, decode: bool) -> Iterator[Span]:
        bare, end = _bare(text) if decode else text.lower().translate(_DROPPED), -1
        places: list[Span] = []  # in `text`, of each character of `bare`
        for first, last, as_word in self._matches(bare):
            places = places or [m.span() for m in _CHARACTER[decode].finditer(text) for _ in _bare(m[0])]
            if last <= end or (as_word and (_joined(bare, places, first - 1) or _joined(bare, places, last))):
                continue
            # The match may be a fragment, so the rest of its word goes with it.
            while _joined(bare, places, first - 1):
                first -= 1
            while _joined(bare, places, last):
                last += 1
            end = last
            yield places[first][0], places[last][1]

    def _matches(self, bare: str) -> Iterator[tuple[int, int, bool]]:
        """Yield the first and last index of each value in a bare text, and whether it must be a word."""
        lengths = self._lengths
        for start in [i for i in range(len(bare) - _PREFIX + 1) if bare[i : i + _PREFIX] in lengths]:
            for length in lengths[bare[start : start + _PREFIX]]:
                value = bare[start : start + length]
                if len(value) == length and value in self._as_word and not self._is_exempt(value):
                    yield start, start + length - 1, self._as_word[value]

    def _encodes_value(self, run: str, depth: int) -> bool:
        digits = "".join(run.split()).rstrip("=")
        # A long run may begin with something else, which shifts the encoding.
        parts = (digits[shift:] for shift in range(4 if len(digits) > 16 else 1))
        data = (base64.urlsafe_b64decode(each[: len(each) - (len(each) % 4 == 1)] + "==") for each in parts)
        return any(self.spans(each.decode(errors="ignore"), depth + 1) for each in data)


def _bare(text: str) -> str:
    return _ESCAPE.sub(_unescaped, text).lower().translate(_DROPPED)


def _unescaped(escape: re.Match[str]) -> str:
    if escape[2]:
        return bytes.fromhex(re.sub(r"%(?:25)*(?=[0-9a-fA-F]{2})", "", escape[2])).decode(errors="ignore")
    return html.unescape(escape[3]) if escape[3] else chr(min(int(escape[1] or "20", 16), 0x10FFFF))


def _joined(bare: str, places: list[Span], index: int) -> bool:
    """Say whether the characters at `index` and after it belong to one word."""
    is_inside = 0 <= index < len(bare) - 1
    return is_inside and bare[index : index + 2].isalnum() and places[index][1] >= places[index + 1][0]
