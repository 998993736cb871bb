"""Run one script with kpt's `ctx`, within limits on steps, memory and time."""

import traceback
from functools import partial
from typing import Any, NamedTuple

import starlark
from starlark.eval.builtins import with_mutability, with_thread
from starlark.eval.evaluator import eval_file
from starlark.syntax import ast
from starlark.values import str_starlark

from . import dialect, libraries
from .confinement import LimitExceeded, confined
from .values import charge, to_data

Body = dict[str, Any]

_STEPS, _STEPS_PER_ITEM = 5_000_000, 20_000
_BYTES = 512 * 1024 * 1024
# Well above what the steps take, so that the verdict on an ordinary script does not depend on the machine.
_STEPS_PER_SECOND = 200_000
_DEPTH = 1_000
_PRINTED_LINES = 1_000
_LIMITS: dict[type, str] = {starlark.StepLimitExceeded: "steps", starlark.AllocLimitExceeded: "memory"}


class ScriptResult(NamedTuple):
    items: list[tuple[int | None, Body]]
    """The items that the script leaves, each with its index among those given unless it is new."""
    printed: list[str]
    error_code: str = ""
    error: str = ""
    line_and_column: tuple[int, int] | None = None


def run_script(source: str, items: list[Body], config: Body) -> ScriptResult:
    steps = _STEPS + _STEPS_PER_ITEM * len(items)
    work = partial(_Run(source, steps).execute, items, config)
    seconds = 1 + steps // _STEPS_PER_SECOND
    try:
        return ScriptResult(*confined(lambda: tuple(work()), more_bytes=2 * _BYTES, seconds=seconds))
    except LimitExceeded as error:
        return ScriptResult([], [], "limit-exceeded", f"the script exceeds its limit on {error}")


class _NoActiveFunctions(set[int]):
    """Takes the place of the set by which the library refuses recursion, which kpt allows."""

    def __contains__(self, function: object) -> bool:
        return False


class _Run:
    def __init__(self, source: str, steps: int) -> None:
        self.source = source
        self.steps = steps
        self.printed: list[str] = []

    def execute(self, items: list[Body], config: Body) -> ScriptResult:
        module = starlark.Module("script")
        head = {"apiVersion": "config.kubernetes.io/v1", "kind": "ResourceList"}
        data = head | {"items": items, "functionConfig": config}
        resource_list = starlark.to_value(data, mutability=module.mutability)
        given = list(resource_list["items"])
        try:
            file, thread = self._prepare(module, resource_list)
            with with_mutability(module.mutability), with_thread(thread):
                eval_file(file, thread)
                return ScriptResult(_output(resource_list, given), self.printed)
        except starlark.StarlarkSyntaxException as error:
            at, message = error.errors[0].position, f"the script is not valid: {error.errors[0].message}"
            return ScriptResult([], [], "script-failed", message, (at.line, at.column))
        except libraries.Unsupported as error:
            return self._failure("script-unsupported", error.message, error)
        except (starlark.ResourceLimitExceeded, RecursionError) as error:
            message = f"the script exceeds its limit on {_LIMITS.get(type(error), 'recursion')}"
            return self._failure("limit-exceeded", message, error)
        except (starlark.EvalError, ArithmeticError, TypeError, ValueError) as error:
            message = f"the script failed: {getattr(error, 'message', error)}"
            return self._failure("script-failed", message, error)

    def _prepare(self, module: starlark.Module, resource_list: Any) -> tuple[Any, starlark.Thread]:
        members = {"resource_list": resource_list, "environment": starlark.to_value({})}
        context = libraries.incomplete_namespace("ctx", members)
        predeclared = {"ctx": context, dialect.FOREVER: starlark.Range(0, self.steps, 1)}
        universal = starlark.make_universal() | {"print": starlark.BuiltinFunction("print", self._print)}
        file, lines = dialect.parse(self.source)
        starlark.resolve(file, lines, predeclared=frozenset(predeclared), universal=frozenset(universal))
        if file.errors:
            raise starlark.StarlarkSyntaxException(file.errors)
        thread = starlark.Thread(module, predeclared, universal, lines, libraries.load)
        thread.max_depth, thread.max_steps, thread.max_allocs = _DEPTH, self.steps, _BYTES
        thread.active = _NoActiveFunctions()
        return file, thread

    def _print(self, *values: Any, sep: str = " ") -> None:
        if len(self.printed) < _PRINTED_LINES:
            self.printed.append(sep.join(map(str_starlark, values)))
            charge(len(self.printed[-1]))

    def _failure(self, code: str, message: str, error: BaseException) -> ScriptResult:
        """Return a failure at the statement that was running. The library keeps positions only for calls."""
        running = (frame.f_locals.get("stmt") for frame, _ in traceback.walk_tb(error.__traceback__))
        starts = [each.start for each in running if isinstance(each, ast.Statement)]
        before = self.source[: starts[-1]] if starts else None
        position = None if before is None else (before.count("\n") + 1, len(before) - before.rfind("\n"))
        return ScriptResult([], self.printed, code, message, position)


def _output(resource_list: Any, given: list[Any]) -> list[tuple[int | None, Body]]:
    left = resource_list.get("items")
    is_list = isinstance(left, (starlark.StarlarkList, tuple))
    if not is_list or any(type(item) is not starlark.Dict for item in left):
        raise starlark.EvalError('ctx.resource_list["items"] must be a list of dicts')
    indexes = {id(item): index for index, item in enumerate(given)}
    return [(indexes.pop(id(item), None), to_data(item)) for item in left]
