"""Trace a field of a resource that a template made to the template's line, and to the value filled in there.

The renderer only says which template and which values it used. Text is matched here, so a line is given
only where one fits better than all others.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from krm.base.base64_text import decoded_text
from krm.base.source import Path, Place, keys_in
from krm.gitops.core.units import Template
from krm.kyaml.nodes import dig, leaves
from krm.kyaml.read.reader import documents_if_yaml
from krm.kyaml.scalars import is_null, text_of
from krm.model.masking import shapes

_KEY_LINE = re.compile(r"""([ -]*)["']?([\w./-]+)["']?:(?:\s+(.*))?$""")
_ACTION = re.compile(r"\{\{.*?\}\}|<<.*?>>", re.DOTALL)
_REFERENCE = re.compile(r"[A-Za-z_]\w*(?:\.\w+)*")
_MOST_VALUES = 3


class Value(NamedTuple):
    path: Path
    text: str
    at: Place
    is_default: bool


class _Line(NamedTuple):
    keys: tuple[str, ...]
    """Its own key, after those of the lines that it is indented under."""
    number: int
    text: str
    """What follows the key, with the actions on the lines around it."""


class TemplateTrace:
    def __init__(self, template: Template) -> None:
        self._at = template.at
        self._values = _effective_values(template)
        self._tree = _tree_at(template.at)
        self._lines = (
            [] if self._tree is not None or not template.at.source else list(_key_lines(template.at))
        )

    def line_of(self, path: Path, value: Any) -> Place:
        """Return the template's line for a field, or for the nearest field above it that has one."""
        if self._tree is not None:
            return self._at.child(*path)
        line = self._line(path, value)
        return Place(self._at.source, mark=(line.number, 1)) if line else self._at

    def is_given(self, path: Path, value: Any) -> bool:
        """Say whether a field holds a value other than one of the template's defaults."""
        return any(not each.is_default for each in self._values_in(path, value))

    def values_below(self, path: Path, value: Any) -> list[Value]:
        """Return the values that were filled into a field; for a map or list, a few that were given."""
        if type(value) not in (dict, list):
            return self._values_in(path, value)
        if not path:
            return []
        found = (each for inner, leaf in leaves(value, path) for each in self._values_in(inner, leaf))
        return list({each.path: each for each in found if not each.is_default}.values())[:_MOST_VALUES]

    def _values_in(self, path: Path, value: Any) -> list[Value]:
        """Return the values that were filled into a scalar field."""
        if is_null(value):
            return []
        text, written = text_of(value), self._template_text(path, value)
        if written is not None and not _ACTION.search(written) and written.strip("\"' ") == text:
            return []  # the template spells it out
        names = {name for action in _ACTION.findall(written or "") for name in _REFERENCE.findall(action)}
        forms = [text, *filter(None, [decoded_text(text)])]
        present = [each for each in self._values if any(_occurs(each.text, form) for form in forms)]
        if named := [each for each in present if _is_named(each.path, names)]:
            return sorted(named, key=lambda each: text.find(each.text))[:_MOST_VALUES]
        if below := _likeliest(
            [each for each in present if _is_below(each, names) and each.text in forms], path
        ):
            return below
        # A helper template hides the reference, so only the text can tell.
        equal = [each for each in present if each.text in forms]
        if likeliest := _likeliest(equal, path, needs_same_key=shapes.is_trivial(text)):
            return likeliest
        return [] if equal else _sole_parts(present, path)

    def _template_text(self, path: Path, value: Any) -> str | None:
        """Return the template's text for a field, or for the nearest field above it."""
        if self._tree is None:
            line = self._line(path, value)
            return line.text if line else None
        nodes = (dig(self._tree, *path[:length]) for length in reversed(range(1, len(path) + 1)))
        node = next((each for each in nodes if each is not None), None)
        return None if node is None or type(node) in (dict, list) else text_of(node)

    def _line(self, path: Path, value: Any) -> _Line | None:
        keys = keys_in(path)
        for length in reversed(range(1, len(keys) + 1)):
            lines = [line for line in self._lines if line.keys == keys[:length]]
            if length == len(keys) and lines:
                lines = self._lines_giving(lines, text_of(value)) if len(lines) > 1 else lines
                if len(lines) == 1:
                    return lines[0]
            elif lines:
                return lines[0] if len(lines) == 1 else None
        return None

    def _lines_giving(self, lines: list[_Line], text: str) -> list[_Line]:
        """Return the lines that could give this text, or only those that spell it out if there are any."""
        if literal := [line for line in lines if line.text.strip("\"' ") == text]:
            return literal
        present = [each.path for each in self._values if _occurs(each.text, text)]
        return [
            line
            for line in lines
            if any(_is_named(path, set(_REFERENCE.findall(line.text))) for path in present)
        ]


def _effective_values(template: Template) -> list[Value]:
    """Return each scalar of the values where the strongest of them gives it."""
    found: dict[Path, Value] = {}
    for number, (tree, at) in enumerate(template.values):
        is_default = number == 0 and not template.at.path  # a chart's own values
        given = dict(leaves(tree))
        lists = {path[:n] for path in given for n, part in enumerate(path) if isinstance(part, int)}
        replaced = lists | given.keys()  # maps are merged, and all else is replaced whole
        found = {
            path: value
            for path, value in found.items()
            if not any(path[:length] in replaced for length in range(1, len(path) + 1))
        }
        for path, leaf in given.items():
            if not is_null(leaf) and text_of(leaf):
                found[path] = Value(path, text_of(leaf), at.child(*path), is_default)
    return list(found.values())


def _tree_at(at: Place) -> Any:
    """Return the template as a map if it is a part of a manifest, and None if it is a file of text."""
    if not at.path or at.source is None:
        return None
    documents = {place.document: document for document, place in documents_if_yaml(at.source)}
    return dig(documents.get(at.document), *at.path) or {}


def _key_lines(at: Place) -> Iterator[_Line]:
    lines = at.source.text.splitlines() if at.source else []
    above: list[tuple[int, str]] = []
    for index, line in enumerate(lines):
        if not (match := _KEY_LINE.match(line)):
            continue
        above = [*(each for each in above if each[0] < len(match[1])), (len(match[1]), match[2])]
        text = match[3] or ""
        if not text or re.search(r"[ (]\.[ )}]", text):  # `with` above gives the value, or `toYaml` below
            nearby = [*lines[max(index - 1, 0) : index], *lines[index + 1 : index + 3]]
            text += " ".join(each for each in nearby if each.lstrip().startswith("{{"))
        yield _Line(tuple(key for _, key in above), index + 1, text)


def _occurs(part: str, text: str) -> bool:
    return part in text and bool(re.search(rf"(?<![A-Za-z0-9]){re.escape(part)}(?![A-Za-z0-9])", text))


def _dotted(path: Path) -> str:
    return ".".join(keys_in(path))


def _spellings(name: str) -> tuple[str, str]:
    """Return a reference as it is, and without the word that stands for all values, as `Values` does."""
    return name, name.partition(".")[2]


def _is_named(path: Path, names: set[str]) -> bool:
    return any(_dotted(path) in _spellings(name) for name in names)


def _is_below(value: Value, names: set[str]) -> bool:
    return any(
        _dotted(value.path).startswith(f"{each}.") for name in names for each in _spellings(name) if each
    )


def _likeliest(values: list[Value], path: Path, *, needs_same_key: bool = False) -> list[Value]:
    """Return the one value whose last keys agree most with those of the field, if there is only one."""
    wanted = _dotted(path).split(".")[::-1]

    def agreeing(value: Value) -> int:
        pairs = zip(wanted, _dotted(value.path).split(".")[::-1], strict=False)
        return [*(ours == theirs for ours, theirs in pairs), False].index(False)

    highest = max(map(agreeing, values), default=0)
    best = [each for each in values if agreeing(each) == highest]
    return best if len(best) == 1 and (highest or not needs_same_key) else []


def _sole_parts(values: list[Value], path: Path) -> list[Value]:
    """Return the values that make up a field and lie under its key, as `image.tag` does for `image`."""
    key = _dotted(path).rpartition(".")[2]
    parts = [each for each in values if key in each.path[:-1]]
    texts = [each.text for each in parts]
    return [each for each in parts if texts.count(each.text) == 1][:_MOST_VALUES]
