"""Find the line that made an object invalid, which is not always the one that last wrote the field."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import islice

from krm.apiserver.problems import Problem
from krm.apiserver.validator import Validator
from krm.base.source import Path, Place, keys_in
from krm.kyaml.nodes import dig, leaves
from krm.model.items.results import Result
from krm.model.resources import fieldpath
from krm.model.resources.resource import Resource
from krm.orchestrator.run.pipeline import Observer
from krm.review.explain.origins import Origin, Tracer, trace_again
from krm.review.explain.value_places import Write

_NAME = ("metadata", "name")
_MOST_FIELDS_TRACED = 200
_HOLDERS_OF_PAIRS = ((), ("pairs",), ("labels",), ("annotations",))
_HOLDERS_OF_VARIABLES = (("substitute",), ("data",), ("stringData",), ("literals",))


def at_their_causes(
    results: list[Result],
    build_again: Callable[[Collection[Resource], Observer], object],
    validator: Validator | None,
) -> list[Result]:
    """Return the results, each at the line that caused it. Those of one typo get the same `cause`."""
    resources = dict.fromkeys(each.resource for each in results if each.resource)
    tracer, twins = trace_again(partial(build_again, resources), resources)
    histories = {resource: _History(twin, tracer, validator) for resource, twin in twins.items()}
    results, rewritten = list(results), []
    for index, result in enumerate(results):
        if history := result.resource and histories.get(result.resource):
            cause = history.cause_of(result)
            results[index] = result._replace(at=_at_its_pair(tracer.place_of(history.resource, cause), cause))
            if cause.moment.step and result.field != _NAME:
                rewritten.append(index)
    # A reference that the build has pointed at a wrong name is that name's fault.
    bad_names = {each.resource.name: each.at for each in results if each.resource and each.field == _NAME}
    for index in rewritten:
        result = results[index]
        value = result.resource and dig(result.resource.body, *result.field)
        if isinstance(value, str) and value in bad_names:
            results[index] = result._replace(at=bad_names[value])
    return [each if each.cause else each._replace(cause=_line_as_cause(each)) for each in results]


def _line_as_cause(result: Result) -> str:
    """Return a `cause` that the results of one line share, unless they are about different fields."""
    if not (result.at and (position := result.at.position())):
        return ""
    if result.field and [each[-1:] for each in result.related] == [result.field[-1:]] and result.resource:
        # The fields of one map that all belong in another are one block at the wrong depth.
        return f"{result.resource.at.position()} {result.field[:-1]} {result.related[0][:-1]}"
    last = str(result.field[-1]) if result.field else ""
    # An entry such as `namePrefix`, or a variable, is written into fields of many names. And one value,
    # such as a Service's `type`, may be at odds with several fields.
    is_present = result.resource is not None and dig(result.resource.body, *result.field) is not None
    is_name = is_present and last.lower().endswith(("name", "namespace"))
    is_shared = is_name or result.related or result.at.path[-2:-1] in _HOLDERS_OF_VARIABLES
    return f"{position} {'' if is_shared and is_present else last}"


def _at_its_pair(at: Place, cause: Origin) -> Place:
    """Return the line of one label or annotation, if `at` is the entry that sets several."""
    step, path = cause.moment.step, cause.write.path
    if step is None or at is not step.at or not path:
        return at
    pairs = (at.child(*holder, path[-1]) for holder in _HOLDERS_OF_PAIRS)
    return next((each for each in pairs if _is_written(each)), at)


def _is_written(at: Place) -> bool:
    """Return whether the text has the path. If not, its position is that of its nearest ancestor."""
    return at.position() != Place(at.source, at.document, at.path[:-1], at.mark).position()


class _History:
    """The states that one resource has passed through, and what the server would have said to each."""

    def __init__(self, resource: Resource, tracer: Tracer, validator: Validator | None) -> None:
        self.resource = resource
        self._tracer = tracer
        self._validator = validator
        self._moments = tracer.recorder.history_of(resource)
        self._numbers = {id(moment.body): number for number, moment in enumerate(self._moments)}
        self._problems: dict[int, list[Problem]] = {}

    def cause_of(self, result: Result) -> Origin:
        final = self._problems_at(len(self._moments) - 1)
        problem = next(
            (each for each in final if (each.code, each.path) == (result.code, result.field)), None
        )
        if problem is None:
            return self._origin_of(result.field)

        def is_at_fault(write: Write) -> bool:
            """Return False for a prefix or hash on a name that was wrong before, or a wrong key's value."""
            is_affix = isinstance(write.old, str) and isinstance(write.new, str) and write.old in write.new
            is_other_value = problem.is_about_key and write.old is not fieldpath.MISSING
            return not ((is_affix or is_other_value) and self._has(problem, self._number_of(write) - 1))

        own = self._tracer.origin_of(self.resource, problem.path, is_at_fault)
        own = max(own, self._origin_of_element(problem.path), key=lambda each: self._number_of(each.write))
        # The field may have been right until a later step changed another, as a patch lowers a limit.
        since = len(self._moments) - 1
        while since > self._number_of(own.write) and self._has(problem, since - 1):
            since -= 1
        if since == self._number_of(own.write):
            return own
        suspects = [self._fields_read(problem)]
        if not all(self._has(each, since) for each in self._problems_at(since - 1)):
            # The step has mended another problem, as by filling a variable, and may only reveal this one.
            body = self.resource.body
            suspects = [(each for each in problem.related if type(dig(body, *each)) not in (dict, list))]
        elif problem.is_relation:
            suspects.append(self._fields_around(problem.path))
        origins = (self._origin_of(path) for paths in suspects for path in islice(paths, _MOST_FIELDS_TRACED))
        return next((each for each in origins if self._number_of(each.write) == since), own)

    def _origin_of_element(self, path: Path) -> Origin:
        """Return the creation of the innermost list element on a path. Nothing in it is older than that."""
        while path and not (isinstance(path[-1], int) and dig(self.resource.body, *path) is not None):
            path = path[:-1]
        return self._tracer.origin_of(self.resource, path, lambda write: write.old is fieldpath.MISSING)

    def _fields_around(self, path: Path) -> Iterator[Path]:
        """Yield the neighbours of a field, then those of its parent and so on, and what they hold."""
        for end in reversed(range(len(path))):
            holder = dig(self.resource.body, *path[:end])
            keys = range(len(holder)) if type(holder) is list else holder if type(holder) is dict else ()
            neighbours = [(*path[:end], key) for key in keys if key != path[end]]
            yield from neighbours
            for each in neighbours:
                yield from ((*each, *inner) for inner, _ in leaves(dig(self.resource.body, *each)))

    def _fields_read(self, problem: Problem) -> Iterator[Path]:
        outer = (*problem.related, problem.path)
        yield from outer
        for path in outer:
            yield from ((*path, *inner) for inner, _ in leaves(dig(self.resource.body, *path)))

    def _origin_of(self, path: Path) -> Origin:
        return self._tracer.origin_of(self.resource, path)

    def _number_of(self, write: Write) -> int:
        return self._numbers[id(write.body)]

    def _has(self, problem: Problem, number: int) -> bool:
        return _identity(problem) in map(_identity, self._problems_at(number))

    def _problems_at(self, number: int) -> list[Problem]:
        if self._validator and number not in self._problems:
            self._problems[number] = self._validator.validate(Resource(self._moments[number].body)).problems
        return self._problems.get(number, [])


def _identity(problem: Problem) -> tuple[object, ...]:
    """Return a problem's identity across steps, in which list elements move and names grow."""
    keys = keys_in(problem.path)
    return problem.code, keys, re.sub("[0-9]+", "", problem.message)
