"""The command `help`."""

import click

from krm.cli.go_flags import GoFlagsCommand


@click.command(cls=GoFlagsCommand)
@click.argument("names", metavar="[COMMAND]...", nargs=-1)
@click.pass_context
def help(ctx: click.Context, names: tuple[str, ...]) -> None:
    """Print the help of a command, as in: krm help edit set image"""
    context = ctx.find_root()
    for name in names:
        if not isinstance(context.command, click.Group):
            break
        command = context.command.get_command(context, name)
        if command is None:
            raise click.UsageError(f"No such command {name!r}.", context)
        context = click.Context(command, context, name)
    click.echo(context.get_help())
