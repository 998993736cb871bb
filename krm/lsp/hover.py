"""Hover: a field's final value in each cluster, a variable's value, and the objects that an entry changes."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Place
from krm.kyaml.nodes import dig
from krm.kyaml.read.reader import read_documents
from krm.kyaml.scalars import text_of
from krm.lsp.document import Document, Node
from krm.lsp.observed import Observed, is_kustomization
from krm.model.items.findings import abridged
from krm.model.items.results import printable
from krm.model.masking.masks import mask_field, mask_name
from krm.model.resources.fieldpath import MISSING
from krm.model.resources.named_paths import element_name
from krm.review.explain.explaining import Explanation
from krm.review.explain.formats import shown_data
from krm.review.explain.searching import Match
from krm.review.styles import code_span

_MOST_LINES = 25
_LONGEST_VALUE = 200
# A line of text, and the entry point for which it holds.
_Line = tuple[str, str]


def hover_text(document: Document, offset: int, observed: Observed) -> str:
    """Return Markdown, or "" if there is nothing to say."""
    if not (node := document.node_at(offset)):
        return ""
    sections = {}
    if name := document.variable_at(offset):
        sections[f"Variable {_code(name)}"] = _listed(_variable_lines(name, node, observed))
    written = observed.written_at(node)
    changed = observed.changed_by(node)
    # A strategic merge patch has the shape of the objects that it changes.
    if not (written or changed):
        sections["Final value"] = _listed(_chart_value_lines(node, observed))
    elif not changed or not (written or is_kustomization(document.path)):
        sections["Final value"] = _listed(_field_lines(document, node, written or changed, observed))
    sections["Changes"] = _listed((_code(mask_name(str(each.resource))), each.entry.name) for each in changed)
    return "\n\n".join(f"**{title}**\n\n{lines}" for title, lines in sections.items() if lines)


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


def _chart_value_lines(node: Node, observed: Observed) -> Iterator[_Line]:
    if not node.text or any(isinstance(part, int) for part in node.path):  # a list is replaced whole
        return
    for match, layers in observed.chart_values(node):
        holders = ((tree, at, dig(tree, *node.path[:-1])) for tree, at in reversed(layers))
        for tree, at, holder in holders:
            if type(holder) is dict and node.path[-1] in holder:
                text = _value(mask_field(holder[node.path[-1]], [tree], node.path))
                origin = "" if at is layers[0][1] else f", set at {_line(at.child(*node.path))}"
                yield text + origin, match.entry.name
                break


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


def _field_name(document: Document, node: Node, skipped: int) -> str:
    """Return the node's path as `explain` takes it, with names for indexes, which a patch may shift."""
    body = next(body for body, at in read_documents(document.source) if at.document == node.document)
    parts = []
    for length, part in list(enumerate(node.path, 1))[skipped:]:
        element = dig(body, *node.path[:length]) if isinstance(part, int) else None
        is_named = element_name(element) and dig(element, "name")
        parts.append(f"[name={text_of(is_named)}]" if is_named else f"[{part}]")
    return "".join(parts)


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
