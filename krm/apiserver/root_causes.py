"""Reduce the problems of an object to one for each mistake, and excuse those that rest on a placeholder."""

import re
from collections.abc import Iterable
from typing import Any

from krm.apiserver.problems import (
    BAD_VALUE,
    BROKEN_RULE,
    CONFLICT,
    DUPLICATE,
    MISSING,
    UNCHECKED,
    UNKNOWN_FIELD,
    WRONG_TYPE,
    Problem,
    unchecked,
)
from krm.apiserver.wording import listed
from krm.base.source import Path
from krm.kyaml.nodes import Map, dig, leaves

# The variables of Flux, envsubst, kustomize and make, Argo CD plugins' `<path:...>`, and SOPS's ciphertext.
_PLACEHOLDER = (
    r"\$\{[^{}]+\}|\$\([\w.-]+\)|\AENC\[[A-Z0-9_]+,data:[^]]*\]"
    r"|<[a-z]+:[^<>\s]+(?: *\|[^<>]*)?>|< *[\w.-]+ *\|[^<>]*>"
)
# Comparing each problem with each other is quadratic, and nobody reads more for one object.
MOST_PROBLEMS = 200


def root_causes(problems: list[Problem], body: Map) -> list[Problem]:
    """Return the problems that follow from no other. One that concerns a placeholder becomes a note."""
    problems = sorted(problems, key=lambda each: (each.severity == "info", each.is_relation))
    problems = _one_per_split_element(problems[:MOST_PROBLEMS], body)
    causes = [
        each
        for each in problems
        if each.code == WRONG_TYPE or (each.severity == "error" and each.code not in (CONFLICT, BROKEN_RULE))
    ]
    kept: dict[tuple[Path, str], Problem] = {}
    for problem in problems:
        if any(cause is not problem and _explains(cause, problem) for cause in causes):
            continue
        if problem.code != UNCHECKED and _holds_placeholder(problem, body):
            problem = unchecked(
                "it holds a placeholder or ciphertext that a later tool replaces", *problem.path
            )
        is_own = problem.code == BROKEN_RULE or problem.severity != "error"
        kept.setdefault((problem.path, problem.message if is_own else ""), problem)
    return [with_assumption(each) for each in _one_per_incomplete_map(kept.values())]


def with_assumption(problem: Problem) -> Problem:
    """Return a refusal that is not certain as a warning."""
    if not problem.assumption:
        return problem
    severity = "warning" if problem.severity == "error" else problem.severity
    return problem._replace(message=f"{problem.message} ({problem.assumption})", severity=severity)


def _one_per_split_element(problems: list[Problem], body: Map) -> list[Problem]:
    """Return one problem for a list's element that a stray "- " has cut in two."""
    for problem in problems:
        if problem.code == MISSING and _is_in_other_half(problem.path, body):
            *holder, index, _ = problem.path
            halves = (*holder, int(index) - 1), (*holder, index)
            help = 'if this belongs to the element above, remove the "- " before it'
            return [problem._replace(help=help)] + [
                each
                for each in problems
                if not each.is_relation or not any(_within(each.path, half) for half in halves)
            ]
    return problems


def _is_in_other_half(absent: Path, body: Map) -> bool:
    if len(absent) < 2 or type(index := absent[-2]) is not int or index == 0:
        return False
    first, second = dig(body, *absent[:-2], index - 1), dig(body, *absent[:-1])
    if not (type(first) is type(second) is dict and second):
        return False
    return absent[-1] in first and first.keys().isdisjoint(second)


def _one_per_incomplete_map(problems: Iterable[Problem]) -> list[Problem]:
    """Return one problem for all the fields that one map lacks for one reason."""
    groups: dict[object, list[Problem]] = {}
    for problem in problems:
        is_absence = problem.aspect == "absence"
        groups.setdefault((problem.path[:-1], problem.message) if is_absence else problem, []).append(problem)
    joined = []
    for first, *others in groups.values():
        if names := [str(each.path[-1]) for each in others]:
            verb = "are" if len(names) > 1 else "is"
            first = first._replace(message=f"{first.message}, and so {verb} {listed(names, 'and')}")
        joined.append(first)
    return joined


def _within(path: Path, outer: Path) -> bool:
    return path[: len(outer)] == outer


def _overlap(first: Path, second: Path) -> bool:
    return _within(first, second) or _within(second, first)


def _explains(cause: Problem, problem: Problem) -> bool:
    """Return whether `problem` may well go away once `cause` is put right."""
    if cause.code == WRONG_TYPE and _within(problem.path, cause.path):
        return problem.code != WRONG_TYPE
    if cause.code == problem.code == DUPLICATE and cause.path[:-1] == problem.path[:-1]:
        # A whole element is there twice, which repeats each of its keys.
        return type(cause.path[-1]) is str and type(cause.path[-2:][0]) is int and cause.path < problem.path
    if not problem.is_relation:
        return problem.code == DUPLICATE and cause.code == BAD_VALUE and cause.path == problem.path
    if cause.code == WRONG_TYPE and _is_indented_too_far(cause.path, problem):
        return True
    if cause.code == UNKNOWN_FIELD:
        return _was_meant_for(cause, problem)
    if _within(problem.path, cause.path) and problem.path != cause.path:
        return True
    if cause.code in (WRONG_TYPE, BAD_VALUE) and _is_named_beside(cause.path, problem):
        return True
    if problem.code == MISSING and cause.code in (MISSING, DUPLICATE) and not problem.related:
        return False
    return _within(cause.path, problem.path) or any(_overlap(cause.path, each) for each in problem.related)


def _is_indented_too_far(field: Path, problem: Problem) -> bool:
    """Return whether what is missing is indented into a map beside it that takes any key."""
    is_in_map = len(field) > 1 and type(field[-1]) is type(field[-2]) is str
    return problem.code == MISSING and is_in_map and _within(problem.path, (*field[:-2], field[-1]))


def _was_meant_for(unknown: Problem, problem: Problem) -> bool:
    """Return whether a misspelt or misplaced field may be what `problem` finds wanting."""
    paths = problem.path, *problem.related
    if any(unknown.path[-1] in path or _within(unknown.path, path) for path in paths):
        return True
    return any(
        any(_overlap(meant, path) for path in paths) or _is_named_beside(meant, problem)
        for meant in unknown.related
    )


def _is_named_beside(field: Path, problem: Problem) -> bool:
    """Return whether a problem of the same map, or of one within it, speaks of the field."""
    return _within(problem.path, field[:-1]) and field[-1] in re.findall(r"[\w-]+", problem.message)


def _holds_placeholder(problem: Problem, body: Map) -> bool:
    value = dig(body, *problem.path)
    if problem.is_about_key:
        return has_placeholder(problem.path[-1])
    if type(value) in (dict, list) and problem.aspect == "size":
        return False
    if problem.code == WRONG_TYPE:
        # Only a variable alone can become a list or a map.
        is_container = problem.aspect == "container"
        return isinstance(value, str) and bool(
            (re.fullmatch if is_container else re.search)(_PLACEHOLDER, value)
        )
    involved = problem.related if problem.code == MISSING else (problem.path, *problem.related)
    return any(
        has_placeholder(part)
        for path in involved
        for inner, leaf in leaves(dig(body, *path))
        if _is_read(inner, problem)
        for part in (*path[-1:], *inner, leaf)
    )


def _is_read(inner: Path, problem: Problem) -> bool:
    first_field = next((part for part in inner if isinstance(part, str)), None)
    return problem.reads is None or first_field is None or first_field in problem.reads


def has_placeholder(value: Any) -> bool:
    return isinstance(value, str) and re.search(_PLACEHOLDER, value) is not None
