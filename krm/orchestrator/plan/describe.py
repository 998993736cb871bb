"""A plan as text, for `krm plan`. It never shows the values in a generator or a patch."""

from collections.abc import Iterator, Mapping
from typing import Any

from krm.base.source import Place, is_inline
from krm.model.items.results import printable
from krm.model.typed.model import Model, given_fields
from krm.orchestrator.load.paths import display
from krm.orchestrator.operations import Include, Layer, Load, Plan, Step

# Config fields that can hold no Secret's value.
_SHOWN = (
    *("name", "namespace", "behavior", "prefix", "suffix", "labels", "annotations", "path", "paths"),
    *("target", "imageTag", "replica", "sortOptions", "phase"),
)


def describe_plan(plan: Plan) -> str:
    lines = [*_layer_lines(plan.top, "", set()), "at the end"]
    lines += (_step_line(step, "  ") for step in (*plan.resolving, *plan.finishing))
    return "".join(f"{printable(line)}\n" for line in lines)


def _layer_lines(layer: Layer, indent: str, shown: set[Layer]) -> Iterator[str]:
    name = display(layer.directory.path) or "."
    yield f"{indent}layer {name}" + (" (as above)" if layer in shown else "")
    if layer in shown:
        return
    shown.add(layer)
    indent += "  "
    for operation in layer.operations:
        if isinstance(operation, Include):
            yield from _layer_lines(operation.layer, indent, shown)
        elif isinstance(operation, Load):
            count = len(operation.manifests.resources)
            text = f"load {operation.origin.path.rpartition('/')[2]} ({count} resource{'s' * (count != 1)})"
            yield _line(indent, text, operation.at)
        else:
            yield _step_line(operation, indent)


def _step_line(step: Step, indent: str) -> str:
    fields = given_fields(step.config)
    settings = (f"{key}={text}" for key in _SHOWN if key in fields and (text := _brief(fields[key])))
    return _line(indent, " ".join([step.function.name, *settings]), step.at)


def _line(indent: str, text: str, at: Place) -> str:
    position = at.position()
    return f"{indent + text:<60}  # {position.file}:{position.line}" if position else indent + text


def _brief(value: Any) -> str:
    if isinstance(value, Model):
        value = {key: each for key, each in given_fields(value).items() if isinstance(each, (str, int))}
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {each}" for key, each in value.items()) + "}" if value else ""
    if isinstance(value, tuple):
        return ",".join(map(_brief, value))
    return "(inline)" if is_inline(str(value)) else str(value)
