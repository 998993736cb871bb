"""Show the checks the values of an unrendered chart that are written outside its declaration.

The checks get a copy of the declaration that has them inline, so every rule for inline values applies.
"""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from krm.base.source import Path, Place
from krm.gitops.core.units import Unit
from krm.kyaml.nodes import Map, dig
from krm.model.items.results import Result
from krm.model.resources.derived import freeze
from krm.model.resources.resource import Resource


class OuterValues(NamedTuple):
    field: Path
    """Where the declaration would have them inline."""
    data: Map
    """All of the chart's values that are in sight, merged."""
    place_of: Callable[[Path], Place | None]


class UnitWithValues(Unit):
    outer_values: list[OuterValues] = []

    @cached_property
    def inlined(self) -> Resource:
        copy = self.declaration.copy()
        for field, data, _ in self.outer_values:
            copy.set(field, {})
            holder = dig(copy.body, *field[:-1])
            holder.pop("values", None)  # as text, they would be searched twice
            holder[field[-1]] = data
        freeze([copy])
        return copy

    def placed(self, result: Result) -> Result:
        """Return a result about `inlined` as one about the declaration, or else about a line of values."""
        is_inline = dig(self.declaration.body, *result.field) is not None
        for field, _, place_of in () if is_inline else self.outer_values:
            if result.field[: len(field)] == field and (at := place_of(result.field[len(field) :])):
                # With the declaration's own place, tracing would move the result back there.
                result = result._replace(at=at, resource=Resource(self.inlined.body, at))
                return result.silenced_by(self.parent.declaration.annotations) if self.parent else result
        return result._replace(resource=self.declaration)


def with_outer_values(units: Iterable[Unit]) -> list[UnitWithValues]:
    return [unit for unit in units if isinstance(unit, UnitWithValues) and unit.outer_values]
