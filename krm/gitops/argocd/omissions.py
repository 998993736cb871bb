"""Report the subfolders that no unit of a walk has rendered."""

import os
from collections.abc import Iterator, Sequence

from krm.gitops.argocd.sources.job import ApplicationUnit
from krm.gitops.core.units import Unit
from krm.model.items.results import Result
from krm.orchestrator.load.paths import display


def forgotten_subfolders(units: Sequence[Unit]) -> Iterator[Result]:
    """Yield a warning for manifests below a directory source without `recurse`, if no unit reads them."""
    if not all(unit.is_complete for unit in units):  # one that cannot be seen may deploy them
        return
    folders = {folder for unit in units for folder in unit.folders}
    read = {path for unit in units for path in unit.inputs}
    for unit in units:
        if not isinstance(unit, ApplicationUnit):
            continue
        for path, at in unit.in_subfolders.items():
            if path not in read and os.path.dirname(path) not in folders:
                message = f"Argo CD does not enter subfolders, so nothing deploys {display(path)}"
                help = "set directory.recurse: true, or name the wanted files in directory.include"
                yield Result("warning", "argocd-file-skipped", message, at, help, is_suspicion=True)
                break
