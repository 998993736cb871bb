"""The group `krm flux`, and `krm flux build`."""

import os
from contextlib import suppress

import click

from krm.base.errors import InputError
from krm.cli.commands.flux_validate import validate
from krm.cli.options import GoFlagsCommand, reporting_options
from krm.cli.reporting import Reporting, print_error, print_output
from krm.cli.review_options import controller_options
from krm.gitops.core.options import RepositoryOptions


@click.group()
def flux() -> None:
    """Build and validate Flux Kustomizations, with no cluster."""


@flux.command(cls=GoFlagsCommand)
@click.argument("file", type=click.Path(readable=False))
@click.option("--name", default="", metavar="[NAMESPACE/]NAME", help="Build only this Kustomization.")
@click.option("-r", "--recursive", is_flag=True, help="Also build the Flux Kustomizations in the output.")
@click.option("--compat", is_flag=True, help="Print what the flux CLI prints; refuse our extensions.")
@click.option("--keep-encrypted", is_flag=True, help="Print what SOPS encrypted as it is, instead of a mask.")
@click.option("-o", "--output", metavar="DIR", help="Write one file for each Kustomization into this folder.")
@reporting_options
@controller_options
def build(
    file: str, output: str | None, keep_encrypted: bool, reporting: Reporting, options: RepositoryOptions
) -> int:
    """Print what Flux would apply.

    FILE has one or more Flux Kustomizations ("-" is standard input), or is the folder of a cluster.
    """
    from krm.gitops.flux.printing import format_units, unit_files
    from krm.gitops.flux.rendering import render
    from krm.orchestrator.emit.output import write_files

    try:
        units, results = render(file, options)
        if not reporting.report(results):
            return 1
        if output:
            files = unit_files(units, output, mask=not keep_encrypted)
            with suppress(OSError):  # writing reports it
                os.makedirs(output)
            write_files(files)
        else:
            print_output(format_units(units, mask=not keep_encrypted))
    except InputError as error:
        return print_error(error)
    return 0


flux.add_command(validate)
