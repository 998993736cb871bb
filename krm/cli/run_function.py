"""`krm fn` without click, so that a host that passes no options does not wait for that import."""

import sys
from collections.abc import Sequence

import krm_functions
from krm.base.errors import InputError
from krm.base.source import Place
from krm.base.suggestion import did_you_mean
from krm.model.items.results import printable
from krm.sdk import Function
from krm.sdk.runner.configuring import Arguments
from krm.sdk.runner.serving import serve

_BAD_USAGE = 2


def run_function(name: str | None, config_path: str | None, pairs: Sequence[str]) -> int:
    """Run a function from stdin to stdout. Without `name`, the kind of its config chooses it."""
    arguments = Arguments(config_path, pairs)
    if problem := name_problem(name) or arguments.problem() or _stdin_problem():
        print(f"krm fn: {printable(problem)}", file=sys.stderr)
        return _BAD_USAGE
    if name is None:
        return serve(_by_kind, arguments)
    if name not in krm_functions.NAMES:
        return serve(lambda kind, at: installed_function(name), arguments)
    return serve(lambda kind, at: krm_functions.for_name_and_kind(name, kind), arguments)


def function_names() -> list[str]:
    """Return the names of the built-in functions, and then those that installed packages add."""
    from krm.orchestrator.installed import installed_plugins

    return list(dict.fromkeys([*krm_functions.NAMES, *(plugin.name for plugin in installed_plugins())]))


def installed_function(name: str) -> Function:
    """Return the function of an installed package. Its name must be one of `function_names()`."""
    from krm.orchestrator.installed import load_by_name

    function = load_by_name(name)
    assert function is not None
    return function


def name_problem(name: str | None) -> str:
    """Return what is wrong with the name of a function, if anything."""
    if name is None or name in krm_functions.NAMES:
        return ""
    if "=" in name:
        return "the name of the function must come before KEY=VALUE"
    if name in (names := function_names()):
        return ""
    listed = f"the functions are {', '.join(names)}"
    return f'no function is called "{name}"; {did_you_mean(name, names, listed)}'


def _stdin_problem() -> str:
    return "pipe in a ResourceList or manifests" if sys.stdin is None or sys.stdin.isatty() else ""


def _by_kind(kind: str, at: Place) -> Function:
    if kind in ("", "ConfigMap"):
        message = "no function was named, and there is no config whose kind would choose one"
        raise InputError("config-kind", message, at, 'name it, as in "krm fn namespace"')
    if function := krm_functions.for_kind(kind):
        return function
    from krm.orchestrator.installed import load_by_kind

    if function := load_by_kind(kind):
        return function
    message = f'no function takes a config of kind "{kind}"'
    raise InputError("config-kind", message, at.child("kind"), did_you_mean(kind, krm_functions.all_kinds()))
