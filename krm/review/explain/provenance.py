"""Follow a place in a rendered object, such as a unit's declaration, to the line that put it there.

A child's step points into its declaration as the parent rendered that. The declaration's file may have no
such line: the parent patched it in, or made the declaration from a template.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from krm.base.source import Path, Place, Source
from krm.gitops.core.units import Unit
from krm.kyaml.nodes import dig
from krm.model.resources.resource import Resource
from krm.review.explain.origins import Tracer
from krm.review.explain.templates import TemplateTrace
from krm.review.explain.value_places import Write

# The kinds from which units take variables and values.
VALUE_KINDS = ("ConfigMap", "Secret")
_MOST_HOPS = 30


class NamedValue(NamedTuple):
    name: Path
    """What a template calls it. Empty for the value of a step."""
    at: Place


class Trace(NamedTuple):
    at: Place
    values: list[NamedValue]
    """What templates filled in on the way."""


class _Field(NamedTuple):
    resource: Resource
    path: Path
    maker: Unit | None


class Provenance:
    def __init__(self, tracer: Tracer, units: Iterable[Unit]) -> None:
        """`units` are those of one cluster."""
        self._tracer = tracer
        self._templates: dict[Resource, TemplateTrace | None] = {}
        self._value_holders: dict[tuple[Source | None, int], list[tuple[Resource, Unit]]] = {}
        for unit in units:
            for each in unit.resources or ():
                if each.kind in VALUE_KINDS:
                    self._value_holders.setdefault((each.at.source, each.at.document), []).append(
                        (each, unit)
                    )

    def template_of(self, resource: Resource, maker: Unit | None) -> TemplateTrace | None:
        if maker and resource not in self._templates:
            template = maker.renderer.template_of(maker, resource)
            self._templates[resource] = TemplateTrace(template) if template else None
        return self._templates.get(resource)

    def beginning(
        self, resource: Resource, path: Path, value: Any, maker: Unit | None, hops: int = 0
    ) -> Trace:
        """Return where a field is written that a resource has had since `maker` first made it."""
        if template := self.template_of(resource, maker):
            line = self.follow(template.line_of(path, value), maker, hops + 1)
            values = []
            for each in template.values_below(path, value):
                trace = self.follow(each.at, maker, hops + 1)
                values += [NamedValue(each.path, trace.at), *trace.values]
            return Trace(line.at, values + line.values)
        at = resource.at.child(*path)
        is_written_in_maker = maker and _path_within(maker.declaration, resource.at)
        return self.follow(at, maker, hops + 1) if is_written_in_maker else Trace(at, [])

    def follow(self, at: Place, unit: Unit | None, hops: int = 0) -> Trace:
        """Return where the text at a place that `unit` has used really stands."""
        if at.source is None or unit is None or hops > _MOST_HOPS:
            return Trace(at, [])
        if field := self._field_at(at, unit):
            origin = self._tracer.origin_of(field.resource, field.path, _is_no_substitution)
            if origin.moment.step is None:
                return self.beginning(field.resource, origin.write.path, origin.write.new, field.maker, hops)
            return self.follow(self._tracer.place_of(field.resource, origin), field.maker, hops + 1)
        if at.source.inside is None:
            return Trace(at, [])
        outer = self.follow(at.source.inside, unit, hops + 1)
        source = Source(outer.at.source.name if outer.at.source else "", at.source.data, outer.at)
        return Trace(Place(source, at.document, at.path, at.mark), outer.values)

    def _field_at(self, at: Place, unit: Unit) -> _Field | None:
        """Return the field of a rendered object that a place stands for."""
        if path := _path_within(unit.declaration, at):
            return _Field(unit.declaration, path, unit.parent)
        fields = [
            _Field(each, path, maker)
            for each, maker in self._value_holders.get((at.source, at.document), ())
            if (path := _path_within(each, at))
        ]
        return fields[0] if len(fields) == 1 else None


def _path_within(resource: Resource, at: Place) -> Path:
    """Return the path of the resource's field that `at` stands for, or () if it stands for none."""
    start = resource.at
    if at.source is not start.source or at.document != start.document or at.mark != start.mark:
        return ()
    prefix, path = at.path[: len(start.path)], at.path[len(start.path) :]
    # A text may stand for a whole tree, as a Helm parameter's value does.
    path = next((path[:n] for n in range(len(path)) if isinstance(dig(resource.body, *path[:n]), str)), path)
    return path if prefix == start.path and dig(resource.body, *path) is not None else ()


def _is_no_substitution(write: Write) -> bool:
    """Return whether a write did more than fill in variables.

    A text whose variables were filled in still stands where it was written.
    """
    return not (isinstance(write.old, str) and "${" in write.old)
