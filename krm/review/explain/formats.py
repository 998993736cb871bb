"""An explanation as text: one paragraph for each step, oldest first."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Path, Place, format_path
from krm.kyaml.nodes import to_json_data
from krm.kyaml.write.writer import format_canonical
from krm.model.items.results import printable
from krm.model.masking.masks import mask_field, mask_name
from krm.model.resources.fieldpath import MISSING
from krm.review.explain.explaining import Explanation
from krm.review.explain.history import Edit, Moves, Order
from krm.review.explain.searching import lineage
from krm.review.styles import Paint

_LONGEST_INLINE = 100
_MOST_OWNERS = 2


def as_text(explanations: Sequence[Explanation], paint: Paint) -> str:
    """Return the explanations one after the other. If there are several, each names its cluster or folder."""
    return "\n".join(_text(each, paint, names_entry_point=len(explanations) > 1) for each in explanations)


def _text(explanation: Explanation, paint: Paint, *, names_entry_point: bool) -> str:
    resource, unit, entry, _ = explanation.match
    original = f" (at first {resource.original.name})" if resource.original.name != resource.name else ""
    subject = f", {explanation.field_name}" if explanation.field_name else ""
    lines = [paint(printable(mask_name(f"{resource}{original}{subject}")), "bold")]
    # A plain kustomization has no declaration in any file.
    owners = [str(each) for each in lineage(unit) if each.declaration.at.source][:_MOST_OWNERS]
    if owners := owners + [entry.name] * names_entry_point:
        lines.append(paint(printable(mask_name(f"in {', in '.join(owners)}")), "dim"))
    for _, grouped in groupby(explanation.edits(), key=lambda edit: edit.moment):
        group = list(grouped)
        at, action = explanation.cause_of(group[0])
        lines += "", f"{paint(printable(_line(at)), 'cyan')}  {paint(printable(action), 'bold')}"
        for edit in group:
            described = _describe(explanation, edit, _line(at))
            lines += (f"  {paint(printable(text), style)}" for text, style in described)
    return "\n".join([*lines, ""])


def _line(at: Place) -> str:
    position = at.position()
    return f"{position.file}:{position.line}" if position else "(no file)"


def _describe(explanation: Explanation, edit: Edit, step_line: str) -> Iterator[tuple[str, str]]:
    """Yield the lines for one edit, each with its colour."""
    label = mask_name(edit.spot.label)
    if not label:
        yield "the resource begins here", ""
        return
    if isinstance(edit.new, Order):
        before, after = (mask_name(", ".join(order.labels)) for order in (edit.old, edit.new))
        yield f"{label}: reordered, [{before}] -> [{after}]", ""
        return
    if isinstance(edit.new, Moves):
        moves = ", ".join(f"[{name}] to index {index}" for name, index in edit.new.indexes.items())
        yield f"{label}: reordered, {mask_name(moves)}", ""
        return
    values = [each for each in explanation.values_of(edit) if each.name or _line(each.at) != step_line]
    origins = dict.fromkeys(_origin(*each) for each in values)
    note = f"  (from {', '.join(origins)})" if origins else ""
    bodies = [moment.body for moment in explanation.moments[max(edit.moment - 1, 0) : edit.moment + 1]]
    old, new = (
        value if value is MISSING else shown_data(mask_field(value, bodies, edit.spot.path))
        for value in (edit.old, edit.new)
    )
    if not all(map(_fits_a_line, (old, new))):
        yield f"{label}:{note}", ""
        yield from ((f"  - {line}", "red") for line in _block(old))
        yield from ((f"  + {line}", "green") for line in _block(new))
    elif edit.moment == 0:
        yield f"{label}: {_inline(new)}{note}", ""
    else:
        yield f"{label}: {_inline(old)} -> {_inline(new)}{note}", ""


def shown_data(node: Any) -> Any:
    """Return JSON data. What JSON cannot hold is shown as text, since a later step may have replaced it."""
    if type(node) is dict:
        return {str(key): shown_data(value) for key, value in node.items()}
    if type(node) is list:
        return [shown_data(value) for value in node]
    try:
        return to_json_data(node)
    except InputError:
        return node.text


def _origin(name: Path, at: Place) -> str:
    return f"{mask_name(format_path(name))} at {_line(at)}" if name else _line(at)


def _fits_a_line(value: Any) -> bool:
    if type(value) in (dict, list):
        return len(_inline(value)) <= _LONGEST_INLINE
    return not (isinstance(value, str) and "\n" in value)


def _inline(value: Any) -> str:
    return "(absent)" if value is MISSING else json.dumps(value, ensure_ascii=False)


def _block(value: Any) -> list[str]:
    if value is MISSING:
        return []
    return (value if isinstance(value, str) else format_canonical([value])).removesuffix("\n").split("\n")
