"""Import ruamel's C extension without ruamel.yaml itself, which would be a quarter of a small build.

The extension imports its event, token and error classes from ruamel.yaml, and so all of that package.
krm brings its own events, so placeholders will do. Should anything else in the process import ruamel
later, the real classes are put in first. Only the command does this; `krm.api` and the SDK do not.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

_EXTENSION = "_ruamel_yaml"
_PACKAGE = "ruamel.yaml"
_PARTS = ("error", "reader", "scanner", "parser", "composer", "constructor", "emitter", "serializer")
_MODULES = [f"{_PACKAGE}.{part}" for part in (*_PARTS, "representer", "tokens", "events", "nodes")]

# The extension, if it was imported here, and the module that each of its placeholders should come from.
extension: ModuleType | None = None
_homes: dict[str, str] = {}


class _Error(Exception):
    """Stands for ruamel's `YAMLError`."""


class _MarkedError(_Error):
    def __init__(self, context: Any, context_mark: Any, problem: str, problem_mark: Any) -> None:
        self.context_mark, self.problem, self.problem_mark = context_mark, problem, problem_mark


class _ReaderError(_Error):
    def __init__(self, name: str, position: int, character: int, encoding: str, reason: str) -> None:
        self.position, self.character = position, character


_ERRORS = {"ScannerError": _MarkedError, "ParserError": _MarkedError, "ReaderError": _ReaderError}


class _Placeholders(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        _homes[name] = self.__name__
        return _ERRORS.get(name, _Error) if name.endswith("Error") else None


class _CompleteOnUse(ModuleType):
    """The extension as other importers see it: the first use replaces the placeholders by real classes."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or extension is None:
            raise AttributeError(name)
        sys.modules[_EXTENSION] = extension
        while _homes:
            placeholder, home = _homes.popitem()
            setattr(extension, placeholder, getattr(import_module(home), placeholder))
        return getattr(extension, name)


def import_extension_alone() -> None:
    """Import the extension in the lean way. Call it before any YAML is read, and before any thread starts."""
    global extension
    if _EXTENSION in sys.modules or "ruamel" in sys.modules:
        return
    names = ["ruamel", _PACKAGE, *_MODULES]
    sys.modules.update({name: _Placeholders(name) for name in names})
    try:
        extension = import_module(_EXTENSION)
    finally:
        for name in names:
            del sys.modules[name]
    sys.modules[_EXTENSION] = _CompleteOnUse(_EXTENSION)
