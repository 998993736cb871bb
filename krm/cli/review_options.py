"""The flags with which `check`, `explain` and `diff` reach into Flux."""

import functools
from typing import Any

import click

from krm.cli.flux import parse_local_sources
from krm.cli.options import Command, build_options
from krm.gitops.flux.options import FluxOptions
from krm.orchestrator.options import BuildOptions

_REPOSITORY_FLAGS = (
    click.option("--source", default="", metavar="ROOT", help="Flux: the repository, if not the git root."),
    click.option(
        "--local-sources",
        multiple=True,
        metavar="KIND/NAMESPACE/NAME=DIR",
        callback=parse_local_sources,
        help="Flux: the folder of another source.",
    ),
    click.option("--vars-from", multiple=True, metavar="FILE", help="Flux: objects for substituteFrom."),
)
name_option = click.option(
    "--name", default="", metavar="[NAMESPACE/]NAME", help="Flux: only this Kustomization."
)
recursive_option = click.option(
    "-r", "--recursive", is_flag=True, help="Flux: also build the Kustomizations in the output."
)


def rendering_options(command: Command) -> Command:
    """Gives `options: BuildOptions` and `flux_options: FluxOptions`."""

    @functools.wraps(command)
    def with_flux_options(options: BuildOptions, **arguments: Any) -> Any:
        named = {name: arguments.pop(name) for name in FluxOptions.__annotations__.keys() & arguments.keys()}
        named |= {"compat": options.compat, "crds": options.crds, "remote_bases": options.remote_bases}
        return command(options=options, flux_options=FluxOptions(**named), **arguments)

    decorated = build_options(with_flux_options)
    for flag in reversed(_REPOSITORY_FLAGS):
        decorated = flag(decorated)
    return decorated
