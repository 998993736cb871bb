"""Sort the files of an installed krm into the layers of the images. The Dockerfile runs this.

A part is a distribution, or one package folder of krm's own with its data files. The output folder gets:

    shared/         what the light functions need: those with no large part that others can do without
    NAME/large/     the large parts that this function needs, and some other too
    NAME/own/       whatever else it needs; for `krm`, the whole command, all the rest
    groups.json     for each image, the first one that has the same files

`shared/` and each `own/` that is not empty hold `import_all.py`, which proves that the image lacks no module.
"""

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

from function_imports import FUNCTION_COMMAND, Sources, UnknownImport

import krm_functions

PREFIX = Path(sys.prefix)
SITE = Path(sysconfig.get_path("purelib"))
OWN_PACKAGES = ("krm", "krm_functions")
WHOLE_COMMAND = "krm"
LARGE_BYTES = 2_000_000
HELM = PREFIX / "bin" / "helm"
IMPORTER = """\
import sys
from importlib import import_module

for name in {names}:
    parent, _, last = name.rpartition(".")
    if not hasattr(sys.modules.get(parent), last):  # "json.loads" is no module
        import_module(name)
"""


@cache
def loaded_at_start() -> set[str]:
    """Return the modules that `krm fn` loads before any function, also those that a C extension imports."""
    program = f"import sys, {FUNCTION_COMMAND}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-P", "-c", program], text=True).split())


def distributions_by_module() -> dict[str, set[str]]:
    """Return who provides each top-level module. Python 3.11's own table overlooks C extensions."""
    providers = defaultdict(set)
    for distribution in metadata.distributions(path=[str(SITE)]):
        for file in distribution.files or ():
            providers[file.parts[0].partition(".")[0]].add(distribution.name)
    return providers


def parts_for(function: str, modules: set[str], sources: Sources, providers: dict[str, set[str]]) -> set[str]:
    parts = set()
    for module in modules:
        if source := sources.file_of(module):
            parts.add(str(source.parent))
        else:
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


def write_importer(folder: Path, modules: Iterable[str]) -> None:
    """Write a program that imports these modules, and so also compiles those of the standard library."""
    (folder / "import_all.py").write_text(IMPORTER.format(names=sorted(modules)))


def main(output: Path) -> None:
    files = files_by_part()
    providers = distributions_by_module()
    sources = Sources({package: SITE / package for package in OWN_PACKAGES}, providers)
    modules = {function: sources.modules_for(function) for function in krm_functions.NAMES}
    needs = {
        function: parts_for(function, reached | loaded_at_start(), sources, providers)
        for function, reached in modules.items()
    }
    users = Counter(part for parts in needs.values() for part in parts)
    large = {part for part in users if sum(path.lstat().st_size for path in files[part]) > LARGE_BYTES}
    large -= set.intersection(*needs.values())
    light = [function for function, parts in needs.items() if parts.isdisjoint(large)]
    shared = {""}.union(*(needs[function] for function in light))
    write_layer(output / "shared", shared, files)
    write_importer(output / "shared", set().union(*(modules[function] for function in light)))

    first_with: dict[frozenset[str], str] = {}
    groups = {}
    for image, parts in (needs | {WHOLE_COMMAND: set(files)}).items():
        large_in_several = {part for part in parts & large if users[part] > 1}
        write_layer(output / image / "large", large_in_several, files)
        write_layer(output / image / "own", parts - shared - large_in_several, files)
        groups[image] = first_with.setdefault(frozenset(parts - shared), image)
        if image not in light:
            included = (modules[function] for function in needs if needs[function] <= parts)
            write_importer(output / image / "own", set().union(*included))
    (output / "groups.json").write_text(json.dumps(groups))


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]))
    except UnknownImport as error:
        sys.exit(str(error))
