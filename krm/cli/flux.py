"""The group `krm flux`, and `krm flux build`."""

import os
import re
from contextlib import suppress
from typing import Any

import click

from krm.cli.flux_validate import validate
from krm.cli.options import GoFlagsCommand, reporting_options
from krm.cli.reporting import Reporting, print_error, print_output
from krm.gitops.flux.options import FluxOptions
from krm.kyaml.model.errors import InputError


@click.group()
def flux() -> None:
    """Build and validate Flux Kustomizations, with no cluster."""


def parse_local_sources(
    context: click.Context, _: click.Parameter, values: tuple[str, ...]
) -> dict[str, str]:
    pairs = [pair for value in values for pair in re.split(r",(?=\w+/[^,=]*=)", value)]
    if not all(re.fullmatch(r"[A-Z]\w+/[^/=]+/[^/=]+=.+", pair) for pair in pairs):
        raise click.BadParameter(
            "write Kind/namespace/name=DIR, as in GitRepository/flux-system/apps=../apps"
        )
    return {source: folder for source, _, folder in (pair.partition("=") for pair in pairs)}


@flux.command(cls=GoFlagsCommand)
@click.argument("file", type=click.Path(readable=False))
@click.option("--name", default="", metavar="[NAMESPACE/]NAME", help="Build only this Kustomization.")
@click.option(
    "--source", default="", metavar="ROOT", help="The repository. By default the git root, else this folder."
)
@click.option("-r", "--recursive", is_flag=True, help="Also build the Flux Kustomizations in the output.")
@click.option(
    "--local-sources",
    multiple=True,
    metavar="KIND/NAMESPACE/NAME=DIR",
    callback=parse_local_sources,
    help="The folder of another source.",
)
@click.option("--vars-from", multiple=True, metavar="FILE", help="ConfigMaps and Secrets for substituteFrom.")
@click.option("--strict-substitute", is_flag=True, help="Fail on an unset variable that has no default.")
@click.option("--compat", is_flag=True, help="Print what the flux CLI prints; refuse our extensions.")
@click.option(
    "--crds", multiple=True, metavar="PATH", help="A file or folder of CRDs, for scope and merge keys."
)
@click.option("--no-remote-bases", is_flag=True, help="Refuse URLs and git repositories.")
@click.option("--keep-encrypted", is_flag=True, help="Print what SOPS encrypted as it is, instead of a mask.")
@click.option("-o", "--output", metavar="DIR", help="Write one file for each Kustomization into this folder.")
@reporting_options
def build(
    file: str,
    output: str | None,
    keep_encrypted: bool,
    no_remote_bases: bool,
    reporting: Reporting,
    **flags: Any,
) -> int:
    """Print what Flux would apply.

    FILE has one or more Flux Kustomizations ("-" is standard input), or is the folder of a cluster.
    """
    from krm.gitops.flux.printing import format_renderings, rendering_files
    from krm.gitops.flux.render import render
    from krm.orchestrator.emit.output import write_files

    try:
        renderings, results = render(file, FluxOptions(remote_bases=not no_remote_bases, **flags))
        if not reporting.report(results):
            return 1
        if output:
            files = rendering_files(renderings, output, mask=not keep_encrypted)
            with suppress(OSError):  # writing reports it
                os.makedirs(output)
            write_files(files)
        else:
            print_output(format_renderings(renderings, mask=not keep_encrypted))
    except InputError as error:
        return print_error(error)
    return 0


flux.add_command(validate)
