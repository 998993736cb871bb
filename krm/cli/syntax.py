"""Declare commands in click's terms without importing click, which takes as long as a small build.

`Command.parse` reads a well-formed command line. Help, completion, mistakes and rare spellings go to click,
through `click_commands.py`, from the same declarations.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, TypeVar

Callback = Callable[..., Any]
F = TypeVar("F", bound=Callback)


class UsageError(Exception):
    """A mistake in the command line. Raise it before any work, since click then runs the command again."""


class Parameter:
    """A decorator that gives a command an argument (`"path"`) or an option (`"-o", "--output"`)."""

    def __init__(
        self,
        *names: str,
        default: str | None = None,
        is_flag: bool = False,
        multiple: bool = False,
        required: bool = False,
        choices: Sequence[str] = (),
        convert: Callable[[Any], Any] | None = None,
        is_ignored: bool = False,
        is_path: bool = False,
        **shown: Any,
    ) -> None:
        """`convert` may raise UsageError. `shown` holds click's `help`, `metavar`, `hidden` and the like."""
        self.names = names
        self.spellings = [name for name in names if name.startswith("-")]
        self.name = names[-1].lstrip("-").replace("-", "_").lower()
        self.default = False if is_flag else () if multiple else default
        self.is_flag, self.multiple, self.required = is_flag, multiple, required
        self.choices, self.convert, self.is_ignored, self.is_path = choices, convert, is_ignored, is_path
        self.shown = shown

    def __call__(self, callback: F) -> F:
        vars(callback)["parameters"] = (self, *getattr(callback, "parameters", ()))
        return callback


argument = option = Parameter


def parameters(*declared: Callable[[Callback], Callback]) -> Callable[[Callback], Callback]:
    """Return one decorator that gives a command all these parameters, in this order."""
    return lambda command: reduce(lambda callback, each: each(callback), reversed(declared), command)


class Command:
    """A decorator for the function that runs a command. The function returns the exit status."""

    def __init__(self, callback: Callback) -> None:
        self.callback = callback
        self.parameters: Sequence[Parameter] = getattr(callback, "parameters", ())

    def parse(self, words: Sequence[str]) -> dict[str, Any]:
        """Return the callback's arguments, or raise UsageError for a command line that click must read."""
        options = {spelling: each for each in self.parameters for spelling in each.spellings}
        values: dict[Parameter, Any] = {each: each.default for each in self.parameters}
        operands, rest = [], iter(words)
        for word in rest:
            if not word.startswith("-"):
                operands.append(word)
                continue
            spelling, equals, attached = word.partition("=")
            if (found := options.get(spelling)) is None or (found.is_flag and equals):
                raise UsageError
            value = found.is_flag or (attached if equals else next(rest, None))
            if value is None or (found.choices and value not in found.choices):
                raise UsageError
            values[found] = (*values[found], value) if found.multiple else value
        for each in self.parameters:
            if not each.spellings and operands:
                values[each] = tuple(operands) if each.multiple else operands[0]
                del operands[: None if each.multiple else 1]
            elif each.required and values[each] in (None, ()):
                raise UsageError
        if operands:
            raise UsageError
        used = (each for each in self.parameters if not each.is_ignored)
        return {each.name: each.convert(values[each]) if each.convert else values[each] for each in used}


class Group:
    def __init__(self, help: str, *, helps_by_default: bool = False, **commands: "Command | Group") -> None:
        """With `helps_by_default`, naming no command prints the help and succeeds, as in kustomize."""
        self.help, self.helps_by_default, self.commands = help, helps_by_default, commands

    def command(self, callback: Callback) -> Command:
        """Add a command, under the name of its function."""
        added = self.commands[callback.__name__.replace("_", "-")] = Command(callback)
        return added
