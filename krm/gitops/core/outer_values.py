"""Show the checks the values of an unrendered chart that are written outside its declaration.

The checks get a copy of the declaration that has them inline, so every rule for inline values applies.
"""

from collections.abc import Iterable, Iterator, Sequence

from krm.base.suggestion import Suggestion
from krm.gitops.core.units import Unit
from krm.kyaml.nodes import dig
from krm.model.cluster.view import UnitEntry
from krm.model.items.results import Result
from krm.model.resources.derived import freeze
from krm.model.resources.resource import Resource


def owners_of_values(unit: Unit) -> Iterator[Resource]:
    """Yield the objects that have a unit's outer values inline."""
    yield from filter(None, (_inlined(unit), *(each.stand_in for each in unit.outer_values)))


def _inlined(unit: Unit) -> Resource | None:
    if not (own := [each for each in unit.outer_values if not each.stand_in]):
        return None
    copy = unit.declaration.copy()
    for values in own:
        copy.set(values.field, {})
        holder = dig(copy.body, *values.field[:-1])
        holder.pop("values", None)  # as text, they would be searched twice
        holder[values.field[-1]] = values.data
    return copy


class InlinedValues:
    def __init__(self, units: Iterable[Unit]) -> None:
        valued = [unit for unit in units if unit.outer_values]
        self._copies = {unit.declaration: copy for unit in valued if (copy := _inlined(unit))}
        self._units = {
            self._copies[each.declaration]: each for each in valued if each.declaration in self._copies
        }
        self._units |= {each.stand_in: unit for unit in valued for each in unit.outer_values if each.stand_in}
        freeze(self._units)

    def put_into(
        self, resources: Sequence[Resource], units: Sequence[Unit], entries: Sequence[UnitEntry]
    ) -> tuple[list[Resource], list[UnitEntry]]:
        """Return the items with the copies in place of the declarations, and each unit with its stand-ins."""
        items, extended = [self._copies.get(each, each) for each in resources], list(entries)
        for index, unit in enumerate(units):
            if stand_ins := [each.stand_in for each in unit.outer_values if each.stand_in]:
                added = range(len(items), len(items) + len(stand_ins))
                extended[index] = entries[index].replace(items=[*entries[index].items, *added])
                items += stand_ins
        return items, extended

    def placed(self, result: Result) -> Result | None:
        """Return a result about a copy or a stand-in as one about a line of values, or the declaration."""
        if not (owner := result.resource) or not (unit := self._units.get(owner)):
            return result
        stand_in = None if owner is self._copies.get(unit.declaration) else owner
        is_inline = not stand_in and dig(unit.declaration.body, *result.field) is not None
        for field, _, place_of, its_stand_in in () if is_inline else unit.outer_values:
            is_within = its_stand_in is stand_in and result.field[: len(field)] == field
            if is_within and (at := place_of(result.field[len(field) :])):
                # With the declaration's own place, tracing would move the result back there.
                result = result._replace(at=at, resource=Resource(owner.body, at))
                if stand_in and not isinstance(result.help, Suggestion):  # a patch may change the output
                    result = result._replace(is_suspicion=True)
                result = result.silenced_by(unit.declaration.annotations)
                return result.silenced_by(unit.parent.declaration.annotations) if unit.parent else result
        return None if stand_in else result._replace(resource=unit.declaration)
