"""A `Problem` is one reason for which the API server would refuse an object.

No message quotes the value at fault: a build may have copied it from a Secret, and the line shows it anyway.
"""

from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

from krm.base.source import Path

UNKNOWN_FIELD = "invalid-field"
WRONG_TYPE = "invalid-type"
MISSING = "invalid-missing"
BAD_VALUE = "invalid-value"
DUPLICATE = "invalid-duplicate"
CONFLICT = "invalid-conflict"
BROKEN_RULE = "invalid-rule"
NOT_SERVED = "invalid-api"
DEPRECATED = "invalid-deprecated"
UNCHECKED = "invalid-unchecked"
NO_SCHEMA = "invalid-no-schema"

EVERY_MINOR = range(1000)
# What of a field is at fault, where that is not simply its value. "container" wants a list or a map, and the
# server cannot even decode a built-in object with a problem of "encoding".
Aspect = Literal["", "absence", "key", "size", "container", "encoding"]


class Problem(NamedTuple):
    code: str
    path: Path
    message: str
    """What is wrong, as the rest of a sentence that begins with the field."""
    help: str = ""
    related: tuple[Path, ...] = ()
    """The other fields on which the verdict rests."""
    severity: Literal["error", "warning", "info"] = "error"
    reads: tuple[str, ...] | None = None
    """If the verdict rests on only some of the fields within `path` and `related`: their names."""
    aspect: Aspect = ""
    minors: range = EVERY_MINOR
    """The minor versions of Kubernetes that have this rule."""
    needs_gate: str = ""
    """The rule applies only where this feature gate is on."""
    lifted_by_gate: str = ""
    """The rule does not apply where this feature gate is on."""
    assumption: str = ""
    """Set if the refusal rests on an assumption about the cluster, which the message then names."""

    def assuming(self, assumption: str) -> "Problem":
        return self._replace(assumption=assumption)

    @property
    def is_about_key(self) -> bool:
        return self.code == UNKNOWN_FIELD or self.aspect == "key"

    @property
    def is_relation(self) -> bool:
        """Whether the verdict rests on other fields too, which not every rule names."""
        return self.code in (MISSING, CONFLICT, BROKEN_RULE)

    def under(self, *parents: str | int) -> "Problem":
        """Return the problem as seen from further up in the object."""
        related = tuple(parents + path for path in self.related)
        return self._replace(path=parents + self.path, related=related)


# Validates a value made of JSON's types. The paths of its problems start at that value.
Check = Callable[[Any], Iterable[Problem]]


def missing(*path: str | int, why: str = "") -> Problem:
    return Problem(MISSING, path, f"is required {why}".rstrip(), aspect="absence")


def bad_value(message: str, *path: str | int, help: str = "", aspect: Aspect = "") -> Problem:
    return Problem(BAD_VALUE, path, message, help, aspect=aspect)


def conflict(message: str, *path: str | int, related: Iterable[Path] = (), help: str = "") -> Problem:
    """Return the problem of a value that is wrong only in view of other fields."""
    return Problem(CONFLICT, path, message, help, tuple(related))


def unwanted(message: str, *path: str | int, related: Iterable[Path] = (), help: str = "") -> Problem:
    """Return the problem of a field that must not be there, whatever it holds."""
    return Problem(CONFLICT, path, message, help, tuple(related), reads=())


def duplicate(what: str, *path: str | int) -> Problem:
    return Problem(DUPLICATE, path, f"repeats {what}", "remove or change one of them")


def unchecked(reason: str, *path: str | int) -> Problem:
    return Problem(UNCHECKED, path, f"is not checked: {reason}", severity="info")


def under(problems: Iterable[Problem], *parents: str | int) -> list[Problem]:
    return [problem.under(*parents) for problem in problems]
