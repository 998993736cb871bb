"""The group `krm argocd`, and `krm argocd build`."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from krm.base.forks import ahead
from krm.cli.options import reporting_options
from krm.cli.reporting import Reporting, print_output
from krm.cli.review_options import clusters_option, controller_options
from krm.cli.syntax import Group, argument, option
from krm.gitops.core.options import RepositoryOptions

if TYPE_CHECKING:
    from krm.gitops.core.units import Unit


argocd = Group("Render Argo CD Applications and ApplicationSets, with no cluster.")


@argocd.command
@argument("path", is_path=True, required=True)
@option("--name", default="", metavar="[NAMESPACE/]NAME", help="Build only this one, also a generated one.")
@option("-r", "--recursive", is_flag=True, help="Also build the Applications in the output.")
@clusters_option
@option("--compat", is_flag=True, help="Print exactly the objects that Argo CD renders.")
# As in `flux build`. Argo CD decrypts nothing, so ciphertext is what it applies, and is never masked.
@option("--keep-encrypted", is_flag=True, hidden=True, is_ignored=True)
@option("-o", "--output", metavar="DIR", help="Write one file for each Application into this folder.")
@reporting_options
@controller_options
def build(path: str, output: str | None, reporting: Reporting, options: RepositoryOptions) -> int:
    """Print what Argo CD would apply for an Application, or generate for an ApplicationSet.

    PATH is a file ("-" is standard input), a kustomization, or a folder of such files.
    """
    from krm.gitops.argocd.rendering import render
    from krm.orchestrator.building import format_resources

    units, results = render(path, options)
    printed = [] if output else [each for unit in units for each in unit.resources or ()]
    with ahead(lambda: format_resources(printed), len(printed) if results else 0) as text:
        if not reporting.report(results):
            return 1
        print_output(text())
    if output:
        _write_units(units, output)
    return 0


def _write_units(units: "Sequence[Unit]", folder: str) -> None:
    """Write `NAMESPACE_NAME.yaml` for each Application, and `NAMESPACE_NAME_set.yaml` for each set."""
    from krm.orchestrator.building import format_resources
    from krm.orchestrator.emit.output import unused_path, write_files

    files = {os.path.join(folder, ""): ""}  # for `write_files` to create
    for unit in units:
        kind, namespace, name = unit.key
        file_name = f"{namespace}_{name}{'_set' if kind == 'ApplicationSet' else ''}.yaml"
        path = unused_path(files, folder, file_name, unit.declaration)
        if unit.resources is not None:
            files[path] = format_resources(unit.resources)
    write_files(files)
