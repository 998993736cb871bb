"""The vocabulary in which the rules are written. Each function returns a `Check`.

PORT = fields(name=PORT_NAME, port=between(1, 65535), required="port")
SPEC = fields(when("type", "NodePort", required("ports")), ports=each(PORT))
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from krm.apiserver.keywords import repeats
from krm.apiserver.problems import (
    EVERY_MINOR,
    MISSING,
    Aspect,
    Check,
    Problem,
    bad_value,
    missing,
    under,
    unwanted,
)
from krm.apiserver.rules.texts import DNS_SUBDOMAIN
from krm.apiserver.wording import listed, not_among
from krm.base.source import Path
from krm.kyaml.nodes import Map
from krm.model.schema.one_of_groups import ONE_OF_GROUPS, UNIONS

# Go cannot tell these from a field that is not there.
_UNSET: tuple[Any, ...] = (None, "", [])


class KindRules(NamedTuple):
    check: Check = lambda data: ()
    name: Check = DNS_SUBDOMAIN
    standard_finalizers: bool = True
    """Whether a finalizer without a domain must be one of Kubernetes' own."""
    ignored: Callable[[Map, int], Iterable[Path]] = lambda data, minor: ()
    """Returns the parts of an object that the server decodes, but does not validate."""


def is_set(data: Map, name: str) -> bool:
    return data.get(name) not in _UNSET


def fields(
    *parts: Check | dict[str, Check], required: str = "", not_empty: str = "", **table: Check
) -> Check:
    """Check a map: each field of `table` that is set, and then the whole map by the checks among `parts`.

    A dict among `parts` adds to the table those fields whose names are no Python names.
    An empty string counts as not set, except in the fields of `not_empty`, which refuse it.
    """
    required_names, not_empty_names = required.split(), not_empty.split()
    whole = [part for part in parts if not isinstance(part, dict)]
    table |= {name: rule for part in parts if isinstance(part, dict) for name, rule in part.items()}

    def check(data: Map) -> list[Problem]:
        problems = []
        for name, value in data.items():
            if value == "":
                if name in not_empty_names:
                    problems.append(
                        bad_value("must not be empty", name, help="give it a value, or remove it")
                    )
            elif name in table and (found := table[name](value)):
                problems += under(found, name)
        for name in required_names:
            if data.get(name) in _UNSET:
                problems.append(missing(name))
        for rule in whole:
            problems += rule(data)
        return problems

    return check


def each(*checks: Check) -> Check:
    """Check every element of a list."""

    def check(elements: list[Any]) -> list[Problem]:
        problems = []
        for index, element in enumerate(elements):
            for rule in checks:
                if found := rule(element):
                    problems += under(found, index)
        return problems

    return check


def entries(key: Check, value: Check | None = None) -> Check:
    """Check every key of a map, and every value."""

    def check(data: Map) -> list[Problem]:
        problems = []
        for name, content in data.items():
            for problem in key(name):
                problems.append(
                    problem._replace(message=f"is a key that {problem.message}", aspect="key").under(name)
                )
            if value and (found := value(content)):
                problems += under(found, name)
        return problems

    return check


def all_of(*checks: Check) -> Check:
    return lambda value: [problem for check in checks for problem in check(value)]


def test(is_good: Callable[[Any], object], message: str, aspect: Aspect = "") -> Check:
    problems = (bad_value(message, aspect=aspect),)
    return lambda value: () if is_good(value) else problems


def between(least: int, most: int) -> Check:
    return test(lambda number: least <= number <= most, f"must be between {least} and {most}")


def at_least(least: int) -> Check:
    return test(
        lambda number: number >= least, f"must be at least {least}" if least else "must not be negative"
    )


def zero_or(check: Check) -> Check:
    """Check a number whose zero the server takes for "not set"."""
    return lambda number: check(number) if number else ()


def among(words: str) -> Check:
    allowed = words.split()
    return lambda value: () if value in allowed else [not_among(value, allowed)]


def not_one_of(words: str) -> Check:
    refused = words.split()
    return test(lambda value: value not in refused, f"must not be {listed(refused)}")


def at_most(count: int, unit: str = "elements") -> Check:
    return test(lambda value: len(value) <= count, f"must have at most {count} {unit}", "size")


def unique(*keys: str) -> Check:
    """Refuse two elements of a list with the same `keys`, or with no keys the same value."""
    return lambda elements: list(repeats(elements, list(keys))) if len(elements) > 1 else ()


def alone(wildcard: str) -> Check:
    """Refuse a list that has the wildcard and anything else."""
    return test(lambda values: wildcard not in values or len(values) == 1, f'must have "{wildcard}" alone')


def required(names: str) -> Check:
    return fields(required=names)


def forbidden(names: str, why: str = "") -> Check:
    """Refuse these fields of a map."""
    message = f"must not be set {why}".rstrip()
    refused = names.split()
    return lambda data: [unwanted(message, name, help="remove it") for name in refused if is_set(data, name)]


def when(name: str, values: str, *checks: Check, default: str = "") -> Check:
    """Check a map if its field `name` has one of the `values`."""
    wanted = values.split()

    def check(data: Map) -> Iterable[Problem]:
        value = data.get(name) or default
        if value not in wanted:
            return ()
        return [_because(problem, name, value) for rule in checks for problem in rule(data)]

    return check


def _because(problem: Problem, name: str, value: str) -> Problem:
    return problem._replace(
        message=f"{problem.message} when {name} is {value}", related=(*problem.related, (name,))
    )


def before(minor: int, check: Check) -> Check:
    """Apply a rule that Kubernetes 1.`minor` dropped."""
    return _in_minors(range(minor), check)


def since(minor: int, check: Check) -> Check:
    """Apply a rule that Kubernetes 1.`minor` brought."""
    return _in_minors(range(minor, EVERY_MINOR.stop), check)


def with_gate(gate: str, check: Check) -> Check:
    """Apply a rule only where a feature gate is on."""
    return lambda value: [problem._replace(needs_gate=gate) for problem in check(value)]


def unless_gate(gate: str, check: Check) -> Check:
    """Apply a rule that a feature gate lifts."""
    return lambda value: [problem._replace(lifted_by_gate=gate) for problem in check(value)]


def relaxed_by(gate: str, strict: Check, relaxed: Check) -> Check:
    """Apply a rule that a feature gate replaces with a milder one. What fails both needs no gate."""
    gated = unless_gate(gate, strict)
    return lambda value: list(relaxed(value)) or gated(value)


def _in_minors(minors: range, check: Check) -> Check:
    def narrowed(problem: Problem) -> Problem:
        own = problem.minors
        return problem._replace(minors=range(max(own.start, minors.start), min(own.stop, minors.stop)))

    return lambda value: [narrowed(problem) for problem in check(value)]


def only_one(names: Iterable[str], *, needed: bool = False) -> Check:
    """Refuse a map with two of these fields and, if one is `needed`, a map with none."""
    group = tuple(names)
    members = frozenset(group)

    def check(data: Map) -> Iterable[Problem]:
        present = [name for name in data if name in members and data[name] not in _UNSET]
        if len(present) > 1:
            message = f"must not be set beside {present[0]}"
            help = 'remove one of them; a patch does so with "null"'
            return [unwanted(message, present[1], related=[(present[0],)], help=help)]
        return [Problem(MISSING, (), f"needs one of {listed(group)}")] if needed and not present else ()

    return check


def exclusive(definition: str) -> Check:
    """Apply the rows that krm/model/schema/one_of_groups.py has for a type."""
    checks = [
        only_one(row.fields, needed=row.required) for row in ONE_OF_GROUPS if row.definition == definition
    ]
    checks += (
        _allowed_with(name, row.discriminator, values, row.default)
        for row in UNIONS
        if row.definition == definition
        for name, values in row.allowed_with.items()
    )
    if not checks:
        raise KeyError(definition)
    return checks[0] if len(checks) == 1 else all_of(*checks)


def _allowed_with(name: str, discriminator: str, values: tuple[str, ...], default: str) -> Check:
    def check(data: Map) -> Iterator[Problem]:
        if is_set(data, name) and (data.get(discriminator) or default) not in values:
            message = f"must not be set unless {discriminator} is {listed(values)}"
            yield unwanted(
                message, name, related=[(discriminator,)], help='remove it; a patch does so with "null"'
            )

    return check
