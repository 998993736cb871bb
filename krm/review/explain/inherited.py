"""Follow a place in a rendered object, such as a unit's declaration, to the line that put it there.

A child's step points into its declaration as the parent rendered that. The file of the declaration may have
no such line: the parent patched it in.
"""

from collections.abc import Iterable

from krm.gitops.units import Unit
from krm.kyaml.model.nodes import dig
from krm.kyaml.model.source import Path, Place, Source
from krm.resources.resource import Resource
from krm.review.explain.origins import Tracer
from krm.review.explain.value_places import Write

# The kinds from which units take variables and values.
VALUE_KINDS = ("ConfigMap", "Secret")
_MOST_HOPS = 100


class Inheritance:
    def __init__(self, tracer: Tracer, units: Iterable[Unit]) -> None:
        """`units` are those of one cluster."""
        self._tracer = tracer
        self._value_holders: dict[tuple[Source | None, int], list[tuple[Resource, Unit]]] = {}
        for unit in units:
            for each in unit.resources or ():
                if each.kind in VALUE_KINDS:
                    self._value_holders.setdefault((each.at.source, each.at.document), []).append(
                        (each, unit)
                    )

    def written_at(self, at: Place, unit: Unit | None, hops: int = 0) -> Place:
        """Return where the text at a place that `unit` has used really stands."""
        if at.source is None or unit is None or hops > _MOST_HOPS:
            return at
        holder = self._holder(at, unit)
        if holder is None and at.source.inside:
            outer = self.written_at(at.source.inside, unit, hops + 1)
            source = Source(outer.source.name if outer.source else "", at.source.data, outer)
            return at if outer is at.source.inside else Place(source, at.document, at.path, at.mark)
        if holder is None:
            return at
        resource, path, maker = holder
        origin = self._tracer.origin_of(resource, path, _is_no_substitution)
        found = self._tracer.place_of(resource, origin)
        if origin.moment.step is None and resource is not unit.declaration:
            return found
        return self.written_at(found, maker, hops + 1)

    def _holder(self, at: Place, unit: Unit) -> tuple[Resource, Path, Unit | None] | None:
        """Return the rendered object that a place lies in, the path within it, and the unit that made it."""
        if path := path_within(unit.declaration, at):
            return unit.declaration, path, unit.parent
        holders = [
            (each, path, maker)
            for each, maker in self._value_holders.get((at.source, at.document), ())
            if (path := path_within(each, at))
        ]
        return holders[0] if len(holders) == 1 else None


def path_within(resource: Resource, at: Place) -> Path:
    """Return the path of the resource's field that `at` stands for, or () if it stands for none."""
    start = resource.at
    if at.source is not start.source or at.document != start.document or at.mark != start.mark:
        return ()
    prefix, path = at.path[: len(start.path)], at.path[len(start.path) :]
    return path if prefix == start.path and dig(resource.body, *path) is not None else ()


def _is_no_substitution(write: Write) -> bool:
    """A text whose variables were filled in still stands where it was written."""
    return not (isinstance(write.old, str) and "${" in write.old)
