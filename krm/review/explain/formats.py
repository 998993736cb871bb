"""An explanation as text: one paragraph for each step, oldest first."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from krm.items.results import printable
from krm.kyaml.model.nodes import to_json_data
from krm.kyaml.model.source import Place
from krm.kyaml.write.writer import format_canonical
from krm.orchestrator.plan.plan import Step
from krm.resources.fieldpath import MISSING
from krm.review.explain.explaining import Explanation
from krm.review.explain.history import Edit, Order
from krm.review.explain.value_places import place_of_value
from krm.review.styles import Paint

_LONGEST_INLINE = 100


def as_text(explanation: Explanation, paint: Paint) -> str:
    resource = explanation.resource
    original = f" (at first {resource.original.name})" if resource.original.name != resource.name else ""
    subject = f", {explanation.field_name}" if explanation.field_name else ""
    lines = [paint(printable(explanation.secrets.masked_name(f"{resource}{original}") + subject), "bold")]
    edits = sorted(explanation.field.all_edits(), key=lambda edit: edit.moment)
    for moment, grouped in groupby(edits, key=lambda edit: edit.moment):
        group, step = list(grouped), explanation.moments[moment].step
        where = _line(step.at if step else resource.at.child(*group[0].spot.path))
        lines += (
            "",
            f"{paint(where, 'cyan')}  {paint(printable(step.function.name) if step else 'read', 'bold')}",
        )
        for edit in group:
            lines += (
                f"  {paint(printable(text), style)}" for text, style in _describe(explanation, edit, step)
            )
    return "\n".join([*lines, ""])


def _line(at: Place) -> str:
    position = at.position()
    return printable(f"{position.file}:{position.line}") if position else "(no file)"


def _describe(explanation: Explanation, edit: Edit, step: Step | None) -> Iterator[tuple[str, str]]:
    secrets, moments = explanation.secrets, explanation.moments
    label = secrets.masked_name(edit.spot.label)
    if not label:
        yield "the resource begins here", ""
        return
    if isinstance(edit.new, Order):
        before, after = (secrets.masked_name(", ".join(order.labels)) for order in (edit.old, edit.new))
        yield f"{label}: reordered, [{before}] -> [{after}]", ""
        return
    origin = step and edit.new is not MISSING and place_of_value(step, edit)
    note = f"  (from {_line(origin)})" if step and origin and _line(origin) != _line(step.at) else ""
    old, new = (
        value if value is MISSING else to_json_data(secrets.masked(value, moment.hidden, edit.spot.path))
        for value, moment in ((edit.old, moments[max(edit.moment - 1, 0)]), (edit.new, moments[edit.moment]))
    )
    if not all(map(_fits_a_line, (old, new))):
        yield f"{label}:{note}", ""
        yield from ((f"  - {line}", "red") for line in _block(old))
        yield from ((f"  + {line}", "green") for line in _block(new))
    elif edit.moment == 0:
        yield f"{label}: {_inline(new)}{note}", ""
    else:
        yield f"{label}: {_inline(old)} -> {_inline(new)}{note}", ""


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
