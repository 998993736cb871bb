"""Run one script with kpt's `ctx`, within limits on steps and memory."""

import traceback
from typing import Any

import starlark
from starlark.eval.builtins import with_mutability, with_thread
from starlark.eval.evaluator import eval_file
from starlark.syntax import ast
from starlark.values import str_starlark

from krm.sdk import Config, InputError

from . import dialect, libraries
from .values import charge, to_data

Body = dict[str, Any]

_STEPS, _STEPS_PER_ITEM = 5_000_000, 20_000
_BYTES = 512 * 1024 * 1024
_DEPTH = 1_000
_PRINTED_LINES = 1_000
_LIMITS: dict[type, str] = {starlark.StepLimitExceeded: "steps", starlark.AllocLimitExceeded: "memory"}


class _NoActiveFunctions(set[int]):
    """Takes the place of the set by which the library refuses recursion, which kpt allows."""

    def __contains__(self, function: object) -> bool:
        return False


class Script:
    def __init__(self, source: str, config: Config) -> None:
        self.source = source
        self.at = config.at.child("source")
        self.printed: list[str] = []

    def run(self, items: list[Body], config: Body) -> list[tuple[int | None, Body]]:
        """Return the items that the script leaves, each with its index in `items` unless it is new."""
        module = starlark.Module("script")
        head = {"apiVersion": "config.kubernetes.io/v1", "kind": "ResourceList"}
        data = head | {"items": items, "functionConfig": config}
        resource_list = starlark.to_value(data, mutability=module.mutability)
        given = list(resource_list["items"])
        try:
            file, thread = self._prepare(module, resource_list, _STEPS + _STEPS_PER_ITEM * len(items))
            with with_mutability(module.mutability), with_thread(thread):
                eval_file(file, thread)
                return _output(resource_list, given)
        except starlark.StarlarkSyntaxException as error:
            first = error.errors[0]
            at = self.at.in_text(self.source, first.position.line, first.position.column)
            raise InputError("script-failed", f"the script is not valid: {first.message}", at) from None
        except libraries.Unsupported as error:
            raise self._error("script-unsupported", error.message, error) from None
        except (starlark.ResourceLimitExceeded, RecursionError) as error:
            message = f"the script exceeds its limit on {_LIMITS.get(type(error), 'recursion')}"
            raise self._error("limit-exceeded", message, error) from None
        except starlark.EvalError as error:
            raise self._error("script-failed", f"the script failed: {error.message}", error) from None

    def _prepare(
        self, module: starlark.Module, resource_list: Any, steps: int
    ) -> tuple[Any, starlark.Thread]:
        fields = {"resource_list": resource_list, "environment": starlark.to_value({})}
        context = starlark.namespace("ctx", fields | {"open_api": libraries.unsupported("ctx.open_api")})
        predeclared = {"ctx": context, dialect.FOREVER: starlark.Range(0, steps, 1)}
        universal = starlark.make_universal() | {"print": starlark.BuiltinFunction("print", self._print)}
        file, lines = dialect.parse(self.source)
        starlark.resolve(file, lines, predeclared=frozenset(predeclared), universal=frozenset(universal))
        if file.errors:
            raise starlark.StarlarkSyntaxException(file.errors)
        thread = starlark.Thread(
            module, predeclared, universal, lines, libraries.load, _DEPTH, max_steps=steps, max_allocs=_BYTES
        )
        thread.active = _NoActiveFunctions()
        return file, thread

    def _print(self, *values: Any, sep: str = " ") -> None:
        if len(self.printed) < _PRINTED_LINES:
            self.printed.append(sep.join(map(str_starlark, values)))
            charge(len(self.printed[-1]))

    def _error(self, code: str, message: str, error: BaseException) -> InputError:
        """Return an error at the statement that was running. The library keeps positions only for calls."""
        running = (frame.f_locals.get("stmt") for frame, _ in traceback.walk_tb(error.__traceback__))
        if not (starts := [each.start for each in running if isinstance(each, ast.Statement)]):
            return InputError(code, message, self.at)
        before = self.source[: starts[-1]]
        line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
        return InputError(code, message, self.at.in_text(self.source, line, column))


def _output(resource_list: Any, given: list[Any]) -> list[tuple[int | None, Body]]:
    left = resource_list.get("items")
    if not isinstance(left, (starlark.StarlarkList, tuple)) or any(
        type(e) is not starlark.Dict for e in left
    ):
        raise starlark.EvalError('ctx.resource_list["items"] must be a list of dicts')
    indexes = {id(item): index for index, item in enumerate(given)}
    return [(indexes.pop(id(item), None), to_data(item)) for item in left]
