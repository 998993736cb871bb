"""The command `completion`."""

import os
import sys

import click
from click.shell_completion import get_completion_class

from krm.cli.go_flags import GoFlagsCommand


@click.command(cls=GoFlagsCommand)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish", "powershell"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the script that completes krm's commands and flags in a shell.

    Through a link called kustomize, the script completes that name.
    """
    script = get_completion_class(shell)
    if script is None:
        raise click.ClickException(f"completion for {shell} needs a newer version of the click package")
    name = "kustomize" if os.path.basename(sys.argv[0]) == "kustomize" else "krm"
    click.echo(script(ctx.find_root().command, {}, name, "_KRM_COMPLETE").source())
