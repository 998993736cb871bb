"""Report the Applications and the subfolders that no unit of a walk has rendered."""

import os
from collections.abc import Iterator, Sequence

from krm.gitops.argocd.outline import is_application
from krm.gitops.argocd.sources.job import ApplicationUnit
from krm.gitops.core.units import Unit
from krm.model.cluster.keys import Key
from krm.model.items.results import Result
from krm.orchestrator.load.paths import display


def check_applications(applications: Sequence[Unit], units: Sequence[Unit]) -> list[Result]:
    results = list(_namesakes_elsewhere(units))
    if all(unit.is_complete for unit in units):  # else one that cannot be seen may deploy them
        results += _forgotten_subfolders(applications, units)
    return results


def _namesakes_elsewhere(units: Sequence[Unit]) -> Iterator[Result]:
    """Yield a warning for each declaration that is left out since another cluster has one of its name."""
    rendered = {unit.key: unit for unit in units}
    for unit in units:
        for each in filter(is_application, unit.resources or ()):
            first = rendered.get(Key.of(each))
            if first and first.parent and first.parent.destination != unit.destination:
                message = f"{each} is not expanded for every cluster: only the first of one name is rendered"
                help = f"to see another, render its parent alone, as with --name {unit.key.full_name} -r"
                yield Result(
                    "warning", "argocd-not-expanded", message, each.at.child("metadata", "name"), help, each
                )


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
