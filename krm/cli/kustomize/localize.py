"""The command `localize`."""

import click

from krm.base.errors import InputError
from krm.cli.go_flags import GoFlagsCommand
from krm.cli.options import build_options
from krm.cli.reporting import print_error
from krm.orchestrator.options import BuildOptions


@click.command(cls=GoFlagsCommand)
@click.argument("target", default=".")
@click.argument("destination", default="")
@click.option(
    "--scope", default="", metavar="DIR", help="The folder that holds TARGET and all its local bases."
)
@click.option("--no-verify", is_flag=True, help="Do not check that the copy builds the same.")
@build_options
def localize(target: str, destination: str, scope: str, no_verify: bool, options: BuildOptions) -> int:
    """Copy a kustomization and all that it fetches into a new folder.

    TARGET is a folder, by default the working directory, or a git URL with a ref. DESTINATION is
    localized-NAME by default. The flags of build apply to fetching, and to the builds that are compared.
    """
    from krm.edit.localize.destination import localize

    try:
        copy = localize(target, destination, scope, options, verify=not no_verify)
    except InputError as error:
        return print_error(error)
    click.echo(f"Localized into {copy}" + ("." if no_verify else ", which builds the same."), err=True)
    return 0
