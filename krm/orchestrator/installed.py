"""The functions that installed packages add through the entry point group `krm.functions`.

Only a command that needs one imports this module, and no package's code runs until it is loaded.
"""

import re
import sys
from contextlib import redirect_stdout
from importlib.metadata import EntryPoint, entry_points
from itertools import combinations
from typing import NamedTuple

import krm_functions
from krm.base.errors import InputError, ProgrammingError
from krm.model.typed.decoding import require_supported
from krm.sdk import Function
from krm.sdk.declaration.crashes import describe_crash

GROUP = "krm.functions"
# The name goes into command lines and the names of images.
_NAME = "[a-z0-9]+(-[a-z0-9]+)*"


class Plugin(NamedTuple):
    entry: EntryPoint

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def package(self) -> str:
        return self.entry.dist.name if self.entry.dist else self.entry.module

    @property
    def version(self) -> str:
        return self.entry.dist.version if self.entry.dist else ""

    def __str__(self) -> str:
        return f'the function "{self.name}" of the package {self.package}'


def installed_plugins() -> list[Plugin]:
    """Return the installed plugins, sorted by name, without importing any."""
    return sorted(map(Plugin, entry_points(group=GROUP)), key=lambda plugin: (plugin.name, plugin.package))


def load_by_name(name: str) -> Function | None:
    """Return the installed function with this name, if there is one."""
    plugins = [plugin for plugin in installed_plugins() if plugin.name == name]
    if len(plugins) > 1:
        raise _clash(plugins[0], str(plugins[1]), "have the same name")
    return _load(plugins[0]) if plugins else None


def load_by_kind(kind: str) -> Function | None:
    """Return the installed function that takes this kind. A broken one matters only if no other does."""
    takers, failures = [], []
    for plugin in installed_plugins():
        try:
            function = _import(plugin)
        except InputError as error:
            failures.append(error)
            continue
        if kind in function.kinds:
            takers.append(plugin)
    if len(takers) > 1:
        raise _clash(takers[0], str(takers[1]), f"both take the kind {kind}")
    if failures and not takers:
        raise failures[0]
    return load_by_name(takers[0].name) if takers else None


def load_all() -> list[tuple[Plugin, Function]]:
    """Return every installed function, or raise InputError if any is broken or clashes."""
    loaded = [(plugin, _load(plugin)) for plugin in installed_plugins()]
    for (first, one), (second, other) in combinations(loaded, 2):
        if first.name == second.name:
            raise _clash(first, str(second), "have the same name")
        if shared := one.kinds.keys() & other.kinds.keys():
            raise _clash(first, str(second), f"both take the kind {min(shared)}")
    return loaded


def _load(plugin: Plugin) -> Function:
    if plugin.name in krm_functions.NAMES:
        raise _clash(plugin, "a built-in function", "have the same name")
    function = _import(plugin)
    for kind in function.kinds:
        if built_in := krm_functions.for_kind(kind):
            raise _clash(plugin, f'the built-in "{built_in.name}"', f"both take the kind {kind}")
    return function


def _import(plugin: Plugin) -> Function:
    try:
        with redirect_stdout(sys.stderr):  # stdout is for resources
            function = plugin.entry.load()
        if isinstance(function, Function):
            for kind in function.kinds.values():
                require_supported(kind)
    except ProgrammingError as error:
        raise _broken(plugin, error.message, error.help) from None
    except (Exception, SystemExit) as error:
        # It has seen no resources yet, so its text cannot quote a Secret.
        raise _broken(plugin, f"{type(error).__name__}: {error}", describe_crash(error)) from None
    if not isinstance(function, Function):
        raise _broken(plugin, f"{plugin.entry.value} is not a Function", "decorate it with @function(...)")
    if function.name != plugin.name:
        raise _broken(plugin, f'it calls itself "{function.name}"', "give the entry point the same name")
    if not re.fullmatch(_NAME, plugin.name):
        raise _broken(plugin, "its name is not valid", "use lower-case letters, digits and hyphens")
    return function


def _broken(plugin: Plugin, cause: str, help: str) -> InputError:
    return InputError("plugin-broken", f"cannot load {plugin}: {cause}", help=help)


def _clash(plugin: Plugin, other: str, what: str) -> InputError:
    help = f"rename it, or uninstall {plugin.package}"
    return InputError("plugin-clash", f"{plugin} and {other} {what}", help=help)
