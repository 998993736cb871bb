"""The command `help`."""

import click

from krm.base.codes import Code, all_codes
from krm.base.suggestion import did_you_mean
from krm.cli.go_flags import GoFlagsCommand
from krm.model.resources.annotation_names import SILENCE


@click.command(cls=GoFlagsCommand)
@click.argument("names", metavar="[COMMAND]... | CODE | codes", nargs=-1)
@click.pass_context
def help(ctx: click.Context, names: tuple[str, ...]) -> None:
    """Print the help of a command, the page of a diagnostic code, or the list of all codes.

    \b
    krm help edit set image
    krm help image-unmatched
    krm help codes
    """
    if names == ("codes",):
        for name, code in sorted(all_codes().items()):
            click.echo(f"{name:<30} {code.severity:<8} {code.summary}")
    elif len(names) == 1 and names[0] in all_codes():
        click.echo(_page_of(all_codes()[names[0]]))
    else:
        click.echo(_command_help(ctx, names))


def _page_of(code: Code) -> str:
    lines = [f"{code.severity}[{code.name}]", "", code.text, ""]
    if code.error_in_check:
        lines.append("krm check and krm review report it as an error.")
    if code.severity == "warning" or code.silenceable:
        lines.append(f'To silence it for one object, annotate that with "{SILENCE}: {code.name}".')
    return "\n".join([*lines, f"In the manual: {code.docs_section}"])


def _command_help(ctx: click.Context, names: tuple[str, ...]) -> str:
    context = ctx.find_root()
    for name in names:
        if not isinstance(context.command, click.Group):
            break
        command = context.command.get_command(context, name)
        if command is None:
            known = [*context.command.list_commands(context), *(() if context.parent else all_codes())]
            hint = did_you_mean(name, known, "`krm help codes` lists the diagnostic codes")
            raise click.UsageError(f"No such command or code {name!r}; {hint}", context)
        context = click.Context(command, context, name)
    return context.get_help()
