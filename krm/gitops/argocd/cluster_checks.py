"""Faults that only show when a cluster's Applications are seen together."""

import os
from collections.abc import Iterator, Sequence

from krm.base.source import Place
from krm.gitops.argocd.outline import is_application
from krm.gitops.argocd.sources.job import ApplicationUnit
from krm.gitops.argocd.tracking import Identity, hook_names, identity
from krm.gitops.core.references.keys import Key
from krm.gitops.core.units import Context, Unit
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.orchestrator.load.paths import display


def check_applications(applications: Sequence[Unit], units: Sequence[Unit], context: Context) -> list[Result]:
    results = [*_repeated_names("Application", units, context), *_shared_objects(applications)]
    results += _namesakes_elsewhere(units)
    if all(unit.is_complete for unit in units):  # else one that cannot be seen may deploy them
        results += _forgotten_subfolders(applications, units)
    return results


def check_application_sets(sets: Sequence[Unit], units: Sequence[Unit], context: Context) -> list[Result]:
    return list(_repeated_names("ApplicationSet", units, context))


def _repeated_names(kind: str, units: Sequence[Unit], context: Context) -> Iterator[Result]:
    """Yield a warning for each name that two declarations have in one cluster."""
    rendered = [(unit, each) for unit in units for each in unit.resources or () if is_application(each)]
    # A root that is applied by hand, and then deployed by another Application or itself, is still one.
    managed = {Key.of(each) for unit, each in rendered if unit.declaration.kind != "ApplicationSet"}
    declarations = [
        ("", root) for root in context.roots if is_application(root) and Key.of(root) not in managed
    ]
    declarations += ((unit.destination, each) for unit, each in rendered)
    first: dict[tuple[str, Key], Resource] = {}
    for destination, declaration in declarations:
        earlier = first.setdefault((destination, Key.of(declaration)), declaration)
        if earlier is not declaration and declaration.kind == kind:
            message = f'two {kind}s are named "{declaration.name}", so one overwrites the other'
            help = f"only one of them is rendered; the other is at {_name_of(earlier).position()}"
            yield Result("warning", "argocd-name-repeated", message, _name_of(declaration), help)


def _namesakes_elsewhere(units: Sequence[Unit]) -> Iterator[Result]:
    """Yield a warning for each declaration that is left out since another cluster has one of its name."""
    rendered = {unit.key: unit for unit in units}
    for unit in units:
        for each in filter(is_application, unit.resources or ()):
            first = rendered.get(Key.of(each))
            if first and first.parent and first.parent.destination != unit.destination:
                message = f"{each} is not expanded for every cluster: only the first of one name is rendered"
                help = f"to see another, render its parent alone, as with --name {unit.key.full_name} -r"
                yield Result("warning", "argocd-not-expanded", message, _name_of(each), help, each)


def _name_of(declaration: Resource) -> Place:
    return declaration.at.child("metadata", "name")


def _shared_objects(applications: Sequence[Unit]) -> Iterator[Result]:
    """Yield one warning for each two Applications that apply the same objects to one cluster."""
    owners: dict[tuple[str, Identity], Unit] = {}
    shared: dict[tuple[Unit, Unit], list[Resource]] = {}
    for unit in applications:
        for resource in unit.resources or ():
            if is_application(resource) or not resource.name or hook_names(resource):
                continue
            owner = owners.setdefault((unit.destination, identity(resource)), unit)
            if owner is not unit:
                shared.setdefault((owner, unit), []).append(resource)
    for (owner, unit), resources in shared.items():
        more = f" and {len(resources) - 1} more objects" if len(resources) > 1 else ""
        message = f"{owner} and {unit} both own {resources[0]}{more}, and take turns overwriting it"
        help = "keep each object in one Application; either's pruning would delete it"
        yield Result("warning", "argocd-object-shared", message, resources[0].at, help, resources[0])


def _forgotten_subfolders(applications: Sequence[Unit], units: Sequence[Unit]) -> Iterator[Result]:
    """Yield a warning for manifests below a directory source without `recurse`, if no unit reads them."""
    folders = {folder for unit in units for folder in unit.folders}
    read = {path for unit in units for path in unit.inputs}
    for unit in applications:
        if not isinstance(unit, ApplicationUnit):
            continue
        for path, at in unit.unentered.items():
            if path not in read and os.path.dirname(path) not in folders:
                message = f"Argo CD does not enter subfolders, so nothing deploys {display(path)}"
                help = "set directory.recurse: true, or name the wanted files in directory.include"
                yield Result("warning", "argocd-file-skipped", message, at, help)
                break
