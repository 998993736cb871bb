"""Find the line that wrote a field, for many fields at once."""

from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

from krm.base.source import Path, Place
from krm.kyaml.edit.comparing import predecessors, same
from krm.kyaml.scalars import text_of
from krm.model.resources.fieldpath import MISSING
from krm.model.resources.resource import Resource
from krm.orchestrator.run.pipeline import Observer
from krm.review.explain.recording import Moment, Recorder
from krm.review.explain.value_places import ValuePlaces, Write


class Origin(NamedTuple):
    moment: Moment
    write: Write


def trace_again(
    build_again: Callable[[Observer], object], resources: Collection[Resource]
) -> tuple["Tracer", dict[Resource, Resource]]:
    """Return a tracer of a build, which `build_again` repeats once, and each resource's twin in that run."""
    places = set(map(_manifest_place, resources))
    recorder = Recorder(lambda resource: _manifest_place(resource) in places)
    build_again(recorder)
    recorded: dict[object, list[Resource]] = {}
    for each in recorder.moments:
        recorded.setdefault((_manifest_place(each), each.id), []).append(each)
    twins = {}
    for resource in resources:
        candidates = recorded.get((_manifest_place(resource), resource.id), [])
        if len(candidates) > 1:  # two units build one base, or one unit was built twice
            candidates = [each for each in candidates if same(each.body, resource.body)] or candidates
        if candidates:
            twins[resource] = candidates[-1]
    return Tracer(recorder), twins


class Tracer:
    """A look-up of the step that wrote a field, in the states that a recorder has kept."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.value_places = ValuePlaces()
        self._predecessors: dict[tuple[int, int], list[int | None]] = {}

    def place_of(self, resource: Resource, origin: Origin) -> Place:
        """Return the line of the value that was written, or else that of the step."""
        step = origin.moment.step
        if step is None:
            return resource.at.child(*origin.write.path)
        return self.value_places.find(step, resource, origin.write) or step.at

    def origin_of(self, resource: Resource, path: Path, counts: Callable[[Write], bool] = bool) -> Origin:
        """Return the last write to the field that is now at `path`, of those for which `counts` holds.

        A map or list is written by whoever last added to it or took from it. For a field that is absent it
        is the step that removed it, or else the one that created its nearest ancestor.
        """
        moments = self.recorder.history_of(resource)
        if found := next((each for each in self._writes(moments, path) if counts(each.write)), None):
            return found
        for length in reversed(range(len(path) + 1)):
            writes = self._writes(moments, path[:length])
            if found := next((each for each in writes if each.write.old is MISSING), None):
                return found
        raise AssertionError("the first moment creates the resource")

    def _writes(self, moments: list[Moment], path: Path) -> Iterable[Origin]:
        """Yield the writes to a field, newest first, back to the one that created it."""
        for number in reversed(range(len(moments))):
            moment = moments[number]
            old, new = moments[number - 1].body if number else MISSING, moment.body
            earlier_path: list[str | int] = []
            is_inserted = False
            for part in path:
                earlier = self._earlier_step(old, new, part)
                is_inserted |= earlier is None
                earlier_path.append(part if earlier is None else earlier)
                old, new = _child(old, earlier), _child(new, part)
            if _differs(old, new):
                yield Origin(moment, Write(moment.body, path, old, new))
                if old is MISSING:
                    return
            if is_inserted:  # before that, its index was another element's
                return
            path = tuple(earlier_path)

    def _earlier_step(self, old: Any, new: Any, part: str | int) -> str | int | None:
        """Return the key or index that a part of `new` had in `old`."""
        if old is new or not (type(old) is type(new) is list and isinstance(part, int) and part < len(new)):
            return part
        if (key := (id(old), id(new))) not in self._predecessors:
            self._predecessors[key] = predecessors(old, new, {})
        return self._predecessors[key][part]


def _manifest_place(resource: Resource) -> tuple[object, ...]:
    """Return the resource's place in its manifest, which is the same in every run."""
    at = resource.at
    return at.source and at.source.name, at.document, at.path, at.mark


def _child(node: Any, part: str | int | None) -> Any:
    if type(node) is list:
        return node[part] if isinstance(part, int) and 0 <= part < len(node) else MISSING
    if type(node) is not dict or part is None:
        return MISSING
    if part in node:
        return node[part]
    return next((value for key, value in node.items() if text_of(key) == part), MISSING)


def _differs(old: Any, new: Any) -> bool:
    """Say whether a field itself was written. A change deep within a map or list does not count."""
    if old is new:
        return False
    if old is MISSING or new is MISSING:
        return True
    if type(old) is type(new) is dict:
        return old.keys() != new.keys()
    return len(old) != len(new) if type(old) is type(new) is list else not same(old, new)
