"""Sort the files of an installed krm into the layers of the images. The Dockerfile runs this.

What a function needs is read from the imports in its source, also those inside functions. A part is a
distribution, or one package folder of krm's own. The output folder gets:

    shared/         what the light functions need: those with no large part that others can do without
    NAME/large/     the large parts that this function needs, and some other too
    NAME/own/       whatever else it needs; for `krm`, the whole command, all the rest
    groups.json     for each image, the first one that has the same files
"""

import ast
import json
import os
import re
import subprocess
import sys
import sysconfig
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from pkgutil import iter_modules

import krm_functions

PREFIX = Path(sys.prefix)
SITE = Path(sysconfig.get_path("purelib"))
OWN_PACKAGES = ("krm", "krm_functions")
WHOLE_COMMAND = "krm"
LARGE_BYTES = 2_000_000
# These choose a command, so what they import inside their functions is not for `krm fn`.
DISPATCHERS = ("krm.cli.main", "krm.cli.root")
FUNCTION_COMMAND = "krm.cli.fn"
HELM = PREFIX / "bin" / "helm"


def source_of(module: str) -> Path | None:
    """Return the file of one of krm's own modules."""
    if module.partition(".")[0] not in OWN_PACKAGES:
        return None
    path = SITE.joinpath(*module.split("."))
    return next(filter(Path.is_file, (path / "__init__.py", path.with_suffix(".py"))), None)


def package_of(function: str) -> str:
    return f"krm_functions.{function.replace('-', '_')}"


@cache
def imports_in(source: Path, *, with_lazy: bool) -> list[str]:
    """Return the names that a file imports, and the functions that it runs as steps."""
    tree = ast.parse(source.read_bytes())
    found = []
    for node in ast.walk(tree) if with_lazy else tree.body:
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parents = source.parents[node.level - 1].relative_to(SITE).parts if node.level else ()
            module = ".".join([*parents, *filter(None, [node.module])])
            found += [module, *(f"{module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("run_step"):
            found.append(package_of(ast.literal_eval(node.args[0])))
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("import_module"):
            found += imported_by_call(node.args[0], source)
    return found


def imported_by_call(argument: ast.expr, source: Path) -> list[str]:
    """Return the module that `import_module` is given by name, or all that a package may load of its own."""
    if isinstance(argument, ast.Constant):
        return [str(argument.value)]
    package = ".".join(source.parent.relative_to(SITE).parts)
    if "__name__" in ast.unparse(argument) and package != krm_functions.__name__:
        return [f"{package}.{module.name}" for module in iter_modules([str(source.parent)])]
    return []


def reachable(modules: Iterable[str], *, with_lazy: bool) -> set[str]:
    """Return these modules and all that they import, up to the first that is not krm's."""
    seen, pending = set(), list(modules)
    while pending:
        if (module := pending.pop()) and module not in seen:
            seen.add(module)
            pending.append(module.rpartition(".")[0])
            if source := source_of(module):
                pending += imports_in(source, with_lazy=with_lazy)
    return seen


@cache
def loaded_at_start() -> set[str]:
    """Return the modules that `krm fn` loads before any function, also those that a C extension imports."""
    program = f"import sys, {FUNCTION_COMMAND}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-P", "-c", program], text=True).split())


@cache
def modules_for(function: str) -> set[str]:
    dispatching = loaded_at_start() | reachable(DISPATCHERS, with_lazy=False)
    return dispatching | reachable([FUNCTION_COMMAND, package_of(function)], with_lazy=True)


def distributions_by_module() -> dict[str, set[str]]:
    """Return who provides each top-level module. Python 3.11's own table overlooks C extensions."""
    providers = defaultdict(set)
    for distribution in metadata.distributions(path=[str(SITE)]):
        for file in distribution.files or ():
            providers[file.parts[0].partition(".")[0]].add(distribution.name)
    return providers


def parts_for(function: str, providers: dict[str, set[str]]) -> set[str]:
    parts = set()
    for module in modules_for(function):
        if source := source_of(module):
            parts.add(str(source.parent))
        elif module not in OWN_PACKAGES:
            parts.update(*map(with_requirements, providers.get(module, ())))
    # A function that is not pure runs helm.
    return parts if krm_functions.load(function).pure else parts | {str(HELM)}


@cache
def with_requirements(name: str) -> set[str]:
    """Return a distribution and those that it requires, if they are installed."""
    with suppress(metadata.PackageNotFoundError):
        distribution = metadata.distribution(name)
        required = (each for each in distribution.requires or () if "extra" not in each.partition(";")[2])
        names = (re.split(r"[^\w.-]", each)[0] for each in required)
        return {distribution.name}.union(*map(with_requirements, names))
    return set()


def files_by_part() -> dict[str, list[Path]]:
    """Return the files of each part. Those of none, such as the interpreter's links, are under ""."""
    owners = {HELM: str(HELM)}
    for distribution in metadata.distributions(path=[str(SITE)]):
        if (name := distribution.name) != "krm":
            owners |= {Path(os.path.normpath(file.locate())): name for file in distribution.files or ()}
    parts = defaultdict(list)
    for path in files_below(PREFIX):
        is_own = any(path.is_relative_to(SITE / package) for package in OWN_PACKAGES)
        packages = (str(folder) for folder in path.parents if (folder / "__init__.py").is_file())
        parts[next(packages) if is_own else owners.get(path, "")].append(path)
    return parts


def files_below(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.is_dir() and not path.is_symlink():
            yield from files_below(path)
        else:
            yield path


def write_layer(folder: Path, parts: Iterable[str], files: dict[str, list[Path]]) -> None:
    folder.mkdir(parents=True)
    for path in (path for part in parts for path in files[part]):
        target = folder / path.relative_to(PREFIX)
        target.parent.mkdir(parents=True, exist_ok=True)
        os.link(path, target, follow_symlinks=False)


def write_importer(path: Path, functions: Iterable[str]) -> None:
    """Write a program that imports what the functions use of the standard library, and so compiles it."""
    used = set().union(*map(modules_for, functions))
    # Of "json.loads" it takes a try to know that it is no module.
    standard = sorted(name for name in used if name.partition(".")[0] in sys.stdlib_module_names)
    lines = [f"with suppress(ImportError): import {name}\n" for name in standard]
    path.write_text("from contextlib import suppress\nimport krm.cli.fn\n" + "".join(lines))


def main(output: Path) -> None:
    files = files_by_part()
    providers = distributions_by_module()
    needs = {function: parts_for(function, providers) for function in krm_functions.NAMES}
    users = Counter(part for parts in needs.values() for part in parts)
    large = {part for part in users if sum(path.lstat().st_size for path in files[part]) > LARGE_BYTES}
    large -= set.intersection(*needs.values())
    light = [function for function, parts in needs.items() if parts.isdisjoint(large)]
    shared = {""}.union(*(needs[function] for function in light))
    write_layer(output / "shared", shared, files)
    write_importer(output / "shared" / "import_standard_library.py", light)

    first_with: dict[frozenset[str], str] = {}
    groups = {}
    for image, parts in (needs | {WHOLE_COMMAND: set(files)}).items():
        large_in_several = {part for part in parts & large if users[part] > 1}
        write_layer(output / image / "large", large_in_several, files)
        write_layer(output / image / "own", parts - shared - large_in_several, files)
        groups[image] = first_with.setdefault(frozenset(parts - shared), image)
    (output / "groups.json").write_text(json.dumps(groups))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
