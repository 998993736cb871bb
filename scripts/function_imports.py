"""Read from the source which modules a function can import, also from inside its Python functions.

An import that cannot be followed is an error, since an image would lack that module until someone needs it.
"""

import ast
import sys
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from pkgutil import iter_modules

REGISTRY = "krm_functions"
FUNCTION_COMMAND = "krm.cli.commands.fn"
DISPATCHERS = ("krm.cli.main", "krm.cli.root")
# A dispatcher imports this for a command that a function's image never runs.
BUILD_COMMAND = "krm.cli.run_build"
# These compute a module's name, and what they load is provided for: a command, a function, ruamel or a hash.
COMPUTING_NAMES = (*DISPATCHERS, REGISTRY, "krm.kyaml.lean_import", "krm.base.hashing")
# These look through all functions, which they do only where no function is named.
SEARCHING_THE_REGISTRY = (REGISTRY, "krm.cli.run_function")


class UnknownImport(Exception):
    pass


def package_of(function: str) -> str:
    return f"{REGISTRY}.{function.replace('-', '_')}"


class Sources:
    """krm's own modules. `packages` has the folder of each top-level package."""

    def __init__(self, packages: dict[str, Path], libraries: Container[str]) -> None:
        self.packages = packages
        self.libraries = libraries
        self._imports: dict[str, list[str]] = {}

    def file_of(self, module: str) -> Path | None:
        top, *rest = module.split(".")
        if top not in self.packages:
            return None
        path = self.packages[top].joinpath(*rest)
        return next(filter(Path.is_file, (path / "__init__.py", path.with_suffix(".py"))), None)

    def modules_for(self, function: str) -> set[str]:
        """Return the modules that `krm fn FUNCTION` can reach, up to the first that is not krm's.

        Of other people's, `from a import b` gives both "a" and "a.b", which may be no module.
        """
        seen, pending = set(), [*DISPATCHERS, FUNCTION_COMMAND, package_of(function)]
        while pending:
            if (module := pending.pop()) and module not in seen:
                seen.add(module)
                pending.append(module.rpartition(".")[0])
                pending += self._imports_of(module)
        return {each for each in seen if self.file_of(each) or each.partition(".")[0] not in self.packages}

    def _imports_of(self, module: str) -> list[str]:
        if module not in self._imports:
            file = self.file_of(module)
            self._imports[module] = list(self._read_imports(module, file)) if file else []
        return self._imports[module]

    def _read_imports(self, module: str, file: Path) -> Iterator[str]:
        package = module if file.name == "__init__.py" else module.rpartition(".")[0]
        for node in _executed(ast.parse(file.read_bytes())):
            try:
                for name in self._named_by(node, module, package, file.parent):
                    if module not in DISPATCHERS or not name.startswith(BUILD_COMMAND):
                        yield self._known(name)
            except UnknownImport as error:
                raise UnknownImport(f"{file}:{getattr(node, 'lineno', 1)}: {error}") from None

    def _named_by(self, node: ast.AST, module: str, package: str, folder: Path) -> Iterable[str]:
        match node:
            case ast.Import(names):
                return [alias.name for alias in names]
            case ast.ImportFrom(name, names, level):
                parents = [package.rsplit(".", level - 1)[0]] if level else []
                origin = ".".join([*parents, *filter(None, [name])])
                return [origin, *(f"{origin}.{alias.name}" for alias in names if alias.name != "*")]
            case ast.Constant(str(text)) if text.startswith("krm.") and self._is_own_module(text):
                return [text]  # as for `importlib.resources.files`
            case ast.Call(callee, [first, *_]):
                return _loaded_by_call(ast.unparse(callee), first, module, package, folder)
        return []

    def _is_own_module(self, text: str) -> bool:
        return all(map(str.isidentifier, text.split("."))) and self.file_of(text) is not None

    def _known(self, name: str) -> str:
        top = name.partition(".")[0]
        if top in self.packages or top in sys.stdlib_module_names or top in self.libraries:
            return name
        raise UnknownImport(f"no dependency in pyproject.toml provides {top}")


def _executed(node: ast.AST) -> Iterator[ast.AST]:
    """Yield all nodes of a tree but those that only a type checker reads."""
    yield node
    is_for_types = isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")
    for child in node.orelse if is_for_types else ast.iter_child_nodes(node):
        yield from _executed(child)


def _loaded_by_call(callee: str, argument: ast.expr, module: str, package: str, folder: Path) -> list[str]:
    """Return the modules that a call loads by name: a function as a step, or what `import_module` may get."""
    literal = str(argument.value) if isinstance(argument, ast.Constant) else ""
    called = callee.rpartition(".")[2]
    if called == "run_step" or callee == f"{REGISTRY}.load":
        if literal:
            return [package_of(literal)]
        if module not in SEARCHING_THE_REGISTRY:
            raise UnknownImport("an image cannot know which function this runs; write its name out")
    elif called in ("import_module", "__import__") and module not in COMPUTING_NAMES:
        if literal:
            return [literal]
        if module == package and "__name__" in ast.unparse(argument):
            return [f"{package}.{each.name}" for each in iter_modules([str(folder)])]
        raise UnknownImport("an image cannot know which module this imports; write its name out")
    return []
