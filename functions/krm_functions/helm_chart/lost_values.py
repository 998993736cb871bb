"""Warn of values that kustomize's merge with `valuesInline` never passes on to helm."""

from collections.abc import Iterator, Sequence
from typing import Any

from krm.base.source import Path, Place, format_path
from krm.kyaml.nodes import Map, dig, to_json_data
from krm.kyaml.scalars import is_null
from krm.model.resources.fieldpath import MISSING
from krm.sdk import ResourceList


def report_lost_nulls(
    items: ResourceList, values: Map, at: Place, defaults: Any, passed: Sequence[Any]
) -> None:
    """Warn of each null in the values that does not reach helm.

    A null should remove a chart's default. `passed` holds the documents that helm gets.
    """
    for path, value in _fields(values, ()):
        is_passed = any(_at(document, path) is not MISSING for document in passed)
        if is_null(value) and not is_null(dig(defaults, *path)) and not is_passed:
            message = (
                f"merging valuesInline drops the null at {format_path(path)}, so the chart's default stays"
            )
            help = "put the null in a file under additionalValuesFiles"
            items.warn("helm-values-dropped", message, at=at.child(*path), help=help)


def report_overridden(items: ResourceList, inline: Map, at: Place, merged: Map) -> None:
    """Warn of each inline value that the merge overrides.

    With `valuesMerge: merge` and no `valuesFile`, it is the chart's own defaults that win.
    """
    for path, value in _fields(inline, ()):
        result = _at(merged, path)
        if result is not MISSING and type(value) is not dict and result != to_json_data(value):
            message = (
                f"with valuesMerge: merge, the chart's default beats {format_path(path)} of valuesInline"
            )
            items.warn("helm-values-dropped", message, at=at.child(*path), help="remove valuesMerge")


def _fields(values: Map, path: Path) -> Iterator[tuple[Path, Any]]:
    """Yield each value that is reached through maps alone."""
    for key, value in values.items():
        yield (*path, key), value
        if type(value) is dict:
            yield from _fields(value, (*path, key))


def _at(document: Any, path: Path) -> Any:
    parent = dig(document, *path[:-1])
    return parent.get(path[-1], MISSING) if type(parent) is dict else MISSING
