"""Find krm's own modules with one system call each. Python's general search is a tenth of a small build."""

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader


class OwnModuleFinder:
    """Knows that krm's modules are source files. What it does not find, Python looks for as usual."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not path or not name.startswith(("krm.", "krm_functions.")):
            return None
        stem = f"{path[0]}/{name.rpartition('.')[2]}"
        for file, package_path in ((f"{stem}.py", None), (f"{stem}/__init__.py", [stem])):
            if os.access(file, os.F_OK):
                spec = ModuleSpec(name, SourceFileLoader(name, file), origin=file)
                spec.submodule_search_locations = package_path
                spec.has_location = True
                return spec
        return None


def install_module_finder() -> None:
    """Put the finder before Python's own. Only the command does this; `krm.api` and the SDK do not."""
    sys.meta_path.insert(0, OwnModuleFinder)
