"""Hover: a field's final value in each cluster, a variable's value, and the objects that an entry changes."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Path, Place, format_path
from krm.kyaml.nodes import dig
from krm.lsp.document import FILLER, Document, Node
from krm.lsp.observed import ChartValue, Observed, file_of, is_kustomization
from krm.model.items.findings import abridged
from krm.model.items.results import printable
from krm.model.masking.masks import mask_field, mask_name
from krm.model.resources.fieldpath import MISSING
from krm.review.explain.explaining import Explanation
from krm.review.explain.formats import shown_data
from krm.review.explain.searching import Match
from krm.review.styles import code_span

_MOST_LINES = 25
_MOST_GAPS = 3
_LONGEST_VALUE = 200
# A line of text, and the entry point for which it holds.
_Line = tuple[str, str]
_Section = tuple[str, Iterable[_Line]]


def hover_text(document: Document, offset: int, observed: Observed) -> str:
    """Return Markdown, or "" if there is nothing to say."""
    node = document.node_at(offset)
    if document.is_template:
        sections = _template_sections(document, offset, node, observed)
    else:
        sections = _manifest_sections(document, offset, node, observed) if node else iter(())
    listed = ((title, _listed(lines)) for title, lines in sections)
    text = "\n\n".join(f"**{title}**\n\n{lines}" for title, lines in listed if lines)
    return text or "\n\n".join(map(_code, observed.gaps()[:_MOST_GAPS] if node else ()))


def _manifest_sections(document: Document, offset: int, node: Node, observed: Observed) -> Iterator[_Section]:
    if name := document.variable_at(offset):
        yield f"Variable {_code(name)}", _variable_lines(name, node, observed)
    written, changed = observed.written_at(node), observed.changed_by(node)
    # A strategic merge patch has the shape of the objects that it changes.
    if not (written or changed):
        yield "Final value", _values_file_lines(node, observed)
    elif not changed or not (written or is_kustomization(document.path)):
        yield "Final value", _field_lines(document, node, written or changed, observed)
    yield "Changes", ((_name(each), each.entry.name) for each in changed)


def _template_sections(
    document: Document, offset: int, node: Node | None, observed: Observed
) -> Iterator[_Section]:
    if path := document.chart_value_at(offset):
        lines = (_chart_value_line(each, path, observed) for each in observed.chart_value(path))
        yield f"Value {_code(format_path(path))}", lines
    if node and node.text:
        yield "Final value", _template_field_lines(document, node, observed)


def _variable_lines(name: str, node: Node, observed: Observed) -> Iterator[_Line]:
    for match, variable in observed.variable(name, node):
        if variable is None:
            yield "not set", match.entry.name
        elif (value := variable.value) == f"${{{name}}}":
            yield f"only the cluster knows it, through {_line(value.at)}", match.entry.name
        else:
            holder = {"apiVersion": "v1", "kind": "Secret" if variable.is_secret else "ConfigMap"}
            shown = mask_field(str(value), [holder | {"data": {name: str(value)}}], ("data", name))
            yield f"{_value(shown)}, set at {_line(value.at)}", match.entry.name


def _field_lines(document: Document, node: Node, matches: list[Match], observed: Observed) -> Iterator[_Line]:
    for match in matches:
        with suppress(InputError):  # the object never had the field
            skipped = len(match.resource.at.path) if match in observed.written_at(node) else 0
            explanation = Explanation(match, _field_name(document, node, skipped), observed.tracer)
            yield _outcome(explanation), match.entry.name


def _template_field_lines(document: Document, node: Node, observed: Observed) -> Iterator[_Line]:
    kind, name = document.text_at(node.document, ("kind",)), _field_name(document, node)
    matches = [each for each in observed.from_template() if FILLER in kind or each.resource.kind == kind]
    if kind and not matches:
        yield from (("not rendered", each.entry.name) for each in observed.from_charts())
    for match in matches:
        if FILLER in name or _may_be_shifted(document, node, match):
            continue
        try:
            outcome = _outcome(Explanation(match, name, observed.tracer))
        except InputError:
            outcome = "not rendered"
        yield f"{outcome} for {_name(match)}", match.entry.name


def _may_be_shifted(document: Document, node: Node, match: Match) -> bool:
    """Return whether the node is in an unnamed element of a list that is rendered with another length."""
    for depth, part in enumerate(node.path):
        path = node.path[:depth]
        if isinstance(part, int) and not _element_name(document, node.document, (*path, part)):
            printed = dig(match.resource.body, *path)
            if type(printed) is not list or len(printed) != len(document.children(node, path)):
                return True
    return False


def _values_file_lines(node: Node, observed: Observed) -> Iterator[_Line]:
    values = observed.own_chart_value(node) if node.text else ()
    return (_chart_value_line(each, node.path, observed, here=node.path) for each in values)


def _chart_value_line(found: ChartValue, path: Path, observed: Observed, here: Path = ()) -> _Line:
    """`path` is the value's name in the hovered file, and `here` the line that needs no mention."""
    text = "not set"
    if found.settings:
        value, at = found.settings[-1]
        if type(value) is dict and value:  # the weaker ones are merged into it
            text = f"a map, last added to at {_line(at)}"
        else:
            is_here = here and (file_of(at), at.path) == (observed.path, here)
            text = _value(value) + ("" if is_here else f", set at {_line(at)}")
    name = "" if found.path == path else f" for {_code(format_path(found.path))}"
    return text + name, found.match.entry.name


def _outcome(explanation: Explanation) -> str:
    edits, value = explanation.edits(), explanation.final_value
    last = edits[-1]
    if value is MISSING:
        text = "removed"
    elif type(value) in (dict, list):
        text = "changed within" if last.moment else "as written"
    else:
        bodies = [moment.body for moment in explanation.moments[max(last.moment - 1, 0) :]]
        text = _value(mask_field(value, bodies, last.spot.path))
    if not last.moment:
        return text
    at, action = explanation.cause_of(last)
    origin = next((each.at for each in explanation.values_of(last)), at)
    return f"{text}, by {_code(action)} at {_line(origin)}"


def _field_name(document: Document, node: Node, skipped: int = 0) -> str:
    """Return the node's path as `explain` takes it, with names for indexes, which a patch may shift."""
    parts = []
    for length, part in list(enumerate(node.path, 1))[skipped:]:
        name = isinstance(part, int) and _element_name(document, node.document, node.path[:length])
        parts.append(f"[name={name}]" if name else f"[{part}]")
    return "".join(parts)


def _element_name(document: Document, number: int, path: Path) -> str:
    name = document.text_at(number, (*path, "name"))
    return "" if FILLER in name else name


def _name(match: Match) -> str:
    return _code(mask_name(str(match.resource)))


def _listed(lines: Iterable[_Line]) -> str:
    places: dict[str, dict[str, None]] = {}
    for text, entry in lines:
        places.setdefault(text, {})[_code(entry)] = None
    items = [f"- {text} in {abridged(list(entries))}" for text, entries in places.items()]
    more = len(items) - _MOST_LINES
    return "\n".join(items[:_MOST_LINES] + [f"- and {more} more"] * (more > 0))


def _value(value: Any) -> str:
    text = json.dumps(shown_data(value), ensure_ascii=False)
    return _code(text[:_LONGEST_VALUE] + "…" * (len(text) > _LONGEST_VALUE))


def _line(at: Place) -> str:
    position = at.position()
    return _code(f"{position.file}:{position.line}") if position else "no file"


def _code(text: str) -> str:
    return code_span(printable(text))
