"""Find and load krm's own modules directly. Python's general way is over a tenth of a small build."""

import marshal
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType

_HEADER_SIZE = 16


class OwnModuleFinder:
    """Knows that krm's modules are source files. What it does not find, Python looks for as usual."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not path or not name.startswith(("krm.", "krm_functions.")):
            return None
        stem = f"{path[0]}/{name.rpartition('.')[2]}"
        for file, package_path in ((f"{stem}.py", None), (f"{stem}/__init__.py", [stem])):
            if os.access(file, os.F_OK):
                spec = ModuleSpec(name, _BytecodeLoader(name, file), origin=file)
                spec.submodule_search_locations = package_path
                spec.has_location = True
                spec.cached = _bytecode_path(file)
                return spec
        return None


class _BytecodeLoader(SourceFileLoader):
    """Takes the bytecode beside a file if its header fits the source (PEP 552), and else does as usual."""

    def get_code(self, fullname: str) -> CodeType | None:
        try:
            source = os.stat(self.path)
            with open(_bytecode_path(self.path), "rb", buffering=0) as file:
                data = file.read()
        except OSError:
            return super().get_code(fullname)
        stamp = int(source.st_mtime) & 0xFFFFFFFF | source.st_size << 32
        # The first four bytes are Python's version, which the file's name has told already.
        if data[4:_HEADER_SIZE] != bytes(4) + stamp.to_bytes(8, "little"):
            return super().get_code(fullname)
        code: CodeType = marshal.loads(memoryview(data)[_HEADER_SIZE:])
        return code if code.co_filename == self.path else super().get_code(fullname)  # that renames it


def _bytecode_path(source: str) -> str:
    folder, _, name = source.rpartition("/")
    return f"{folder}/__pycache__/{name.removesuffix('py')}{sys.implementation.cache_tag}.pyc"


def install_module_finder() -> None:
    """Put the finder before Python's own. Only the command does this; `krm.api` and the SDK do not."""
    sys.meta_path.insert(0, OwnModuleFinder)
