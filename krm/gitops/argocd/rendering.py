"""`krm argocd build`: render the Applications and ApplicationSets of a file or a folder.

A unit that fails has an error among the results, and the others carry on. InputError is raised only if there
is nothing to start from, or the walk does not end.
"""

import os
from collections.abc import Sequence

from krm.base.codes import code_named
from krm.base.errors import InputError
from krm.gitops.argocd.outline import is_application
from krm.gitops.core.options import RepositoryOptions
from krm.gitops.core.references.objects import Catalog, read_objects
from krm.gitops.core.repository import Repository
from krm.gitops.core.units import Context, Unit
from krm.gitops.core.walk import Walk
from krm.gitops.discovery.declarations import declarations_in
from krm.gitops.discovery.entry_points import named
from krm.gitops.discovery.manifests import EXTENSIONS
from krm.gitops.discovery.roots import repository_around
from krm.model.cluster.keys import Key
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.model.resources.resource import Resource
from krm.orchestrator.building import build
from krm.orchestrator.load.files import WORK_TREE, read_file
from krm.orchestrator.load.loader import kustomization_names
from krm.orchestrator.load.paths import display

_MISSING = "argocd-application-missing"


def render(path: str, options: RepositoryOptions) -> tuple[list[Unit], list[Result]]:
    """Return the units to print, each parent before its children, and all that was found."""
    with repository_around(path, options) as repository:
        results = list(repository.results)
        objects = _objects_at(path, repository, results)
        roots = list(filter(is_application, objects))
        if not roots:
            help = "name a file or a kustomization that has one; for other kustomizations, use krm build"
            raise InputError(_MISSING, f"{path} has no Application or ApplicationSet", help=help)
        context = Context(repository, os.path.realpath(path))
        around = [Catalog(objects)]
        if options.name:
            roots = [_named(options.name, roots, context, around, path)]
        walk = Walk(
            context,
            roots,
            lambda child: options.recursive and is_application(child),
            lambda key: iter(around),
        )
        cluster = walk.run()
        results += cluster.unit_results + cluster.check_together()
    is_empty = all(unit.resources is None for unit in cluster.units)
    return cluster.units, repository.apply_silence([_for_printing(each, is_empty) for each in results])


def _for_printing(result: Result, is_empty: bool) -> Result:
    """Return a result as severe as it is for output that may be applied, where a gap reads as a deletion."""
    if not code_named(result.code).out_of_sight:
        return result
    return adjust_severity(result, "nothing-rendered" if is_empty else "controller-differs")


def _objects_at(path: str, repository: Repository, results: list[Result]) -> list[Resource]:
    """Return the objects of a file or a kustomization, or of a folder's files that declare Applications."""
    if not os.path.isdir(path):
        return read_objects(path)
    real = os.path.realpath(path)
    if kustomization_names(real):
        return list(build(path, repository.loader(repository.build_options(real)), results=results))
    return [
        each
        for file in _loose_files(real)
        if declarations_in(read_file(file))
        for each in read_objects(display(file))
    ]


def _loose_files(folder: str) -> list[str]:
    """Return the manifests below a folder, outside hidden folders, kustomizations and charts."""
    files = []
    for path, is_directory in WORK_TREE.children(folder):
        if os.path.basename(path).startswith("."):
            continue
        if not is_directory:
            files += [path] if path.endswith(EXTENSIONS) else []
        elif not (kustomization_names(path) or os.path.exists(f"{path}/Chart.yaml")):
            files += _loose_files(path)
    return files


def _named(
    name: str, roots: Sequence[Resource], context: Context, around: list[Catalog], path: str
) -> Resource:
    """Return the declaration called NAME or NAMESPACE/NAME: a root, or else one that the roots lead to."""
    units = []
    if not any(name in (each.name, Key.of(each).full_name) for each in roots):
        cluster = Walk(context, roots, is_application, lambda key: iter(around)).run()
        units = cluster.units
        around.append(cluster.catalog())
    try:
        return named([*roots, *(unit.declaration for unit in units)], name, path)
    except InputError as error:
        if hidden := next((unit for unit in units if not unit.is_complete), None):
            error.help += (
                f"\nit may come from {hidden}, which {'is not expanded' if hidden.unknown else 'fails'}"
            )
        raise InputError(_MISSING, error.message, help=error.help) from None
