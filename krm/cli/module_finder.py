"""Find and load krm's own modules directly. Python's general way is about a fifth of a small build."""

import builtins
import marshal
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType
from typing import Any, cast

from krm.base.forks import is_only_thread

_PACKAGES = ("krm.", "krm_functions.")
_HEADER_SIZE = 16
_LARGEST = 1 << 16  # bytes; one read takes all of a smaller file
_SUFFIX = f"{sys.implementation.cache_tag}.pyc"
_usual_import = builtins.__import__
_loaded: dict[str, ModuleType] = {}


class OwnModuleFinder:
    """A finder of krm's own source files. Python looks for all other modules as usual."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not path or not name.startswith(_PACKAGES):
            return None
        stem = name.rpartition(".")[2]
        folder, file = path[0], f"{path[0]}/{stem}.py"
        if is_package := not os.access(file, os.F_OK):
            folder, stem, file = f"{folder}/{stem}", "__init__", f"{folder}/{stem}/__init__.py"
        try:
            loader = _BytecodeLoader(name, file, f"{folder}/__pycache__/{stem}.{_SUFFIX}")
        except OSError:
            return None
        spec = ModuleSpec(name, loader, origin=file)
        spec.submodule_search_locations = [folder] if is_package else None
        spec.has_location, spec.cached = True, loader.cached
        return spec


class _BytecodeLoader(SourceFileLoader):
    """A loader that runs the cached bytecode directly if its header fits the source (PEP 552)."""

    def __init__(self, name: str, path: str, cached: str) -> None:
        self.name, self.path, self.cached = name, path, cached
        source = os.stat(path)
        self._stamp = (int(source.st_mtime) & 0xFFFFFFFF | source.st_size << 32).to_bytes(8, "little")

    def exec_module(self, module: ModuleType) -> None:
        try:
            descriptor = os.open(self.cached, os.O_RDONLY)
        except OSError:
            return super().exec_module(module)
        data = os.read(descriptor, _LARGEST)
        os.close(descriptor)
        # The first four bytes are Python's version, which the file's name has told already.
        if len(data) < _LARGEST and data[4:_HEADER_SIZE] == bytes(4) + self._stamp:
            code = marshal.loads(data[_HEADER_SIZE:])
            if code.co_filename == self.path:  # else the usual way renames it
                return exec(code, vars(module))
        return super().exec_module(module)


def _import(
    name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] | None = (), level: int = 0
) -> ModuleType:
    """Do what `__import__` does. With only one thread, krm's modules need none of its locks."""
    if level == 1 and name and (package := (globals or {}).get("__package__")):
        name, level = f"{package}.{name}", 0
    if fromlist and not level and name.startswith(_PACKAGES):
        if name not in sys.modules and is_only_thread():
            _load(name)
        if name in _loaded:
            return _loaded[name]
    return _usual_import(name, globals, locals, fromlist, level)


def _load(name: str) -> None:
    parent, _, stem = name.rpartition(".")
    package = sys.modules.get(parent) or _import(parent, fromlist=["__name__"])
    if name in sys.modules or not (spec := OwnModuleFinder.find_spec(name, vars(package).get("__path__"))):
        return
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(__spec__=spec, __loader__=spec.loader, __file__=spec.origin, __package__=spec.parent)
    if folders := spec.submodule_search_locations:
        module.__path__ = folders
    try:
        cast(_BytecodeLoader, spec.loader).exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    setattr(package, stem, module)
    if not folders:  # what is imported from a package may be a module that is still to be loaded
        _loaded[name] = module


def install_module_finder() -> None:
    """Put the shortcuts before Python's way. Only the command does this; `krm.api` and the SDK do not."""
    sys.meta_path.insert(0, OwnModuleFinder)
    if not ("importtime" in sys._xoptions or os.environ.get("PYTHONPROFILEIMPORTTIME")):  # it would miss them
        builtins.__import__ = _import
