"""Hand the declarations of `syntax.py` to click, for help, completion and the messages about mistakes."""

from collections.abc import Callable, Mapping
from typing import Any

import click

from krm import __version__
from krm.cli.go_flags import GoFlagsCommand, GoFlagsGroup
from krm.cli.syntax import Command, Group, Parameter, UsageError


class _HelpingGroup(GoFlagsGroup):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args or ["--help"])


def run_in_click(
    arguments: list[str], commands: Mapping[str, object], load: Callable[[str], Any], help: str
) -> int:
    """Run a command line and return its exit status. `load` imports the command of a name, or gives None."""

    class Root(GoFlagsGroup):
        def list_commands(self, ctx: click.Context) -> list[str]:
            return list(commands)

        def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
            return (declared := load(cmd_name)) and _command(cmd_name, declared)

        def get_help(self, ctx: click.Context) -> str:
            return help

    root = Root("krm", context_settings={"help_option_names": ["-h", "--help"]})
    click.version_option(__version__)(root)
    try:
        status = root.main(arguments, prog_name="krm", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        raise KeyboardInterrupt from None
    except SystemExit as stop:  # shell completion, and click's own handling of a closed pipe
        return int(stop.code or 0)
    return status if isinstance(status, int) else 0


def _command(name: str, declared: Command | Group | click.Command) -> click.Command:
    if isinstance(declared, click.Command):
        return declared
    if isinstance(declared, Group):
        commands = [_command(*each) for each in declared.commands.items()]
        return (_HelpingGroup if declared.helps_by_default else click.Group)(
            name, commands, help=declared.help
        )

    def run(**arguments: Any) -> Any:
        try:
            return declared.callback(**arguments)
        except UsageError as error:
            raise click.UsageError(str(error)) from None

    parameters = list(map(_parameter, declared.parameters))
    return GoFlagsCommand(name, callback=run, params=parameters, help=declared.callback.__doc__)


def _parameter(declared: Parameter) -> click.Parameter:
    def convert(context: click.Context, _: click.Parameter, value: Any) -> Any:
        try:
            return declared.convert(value) if declared.convert and not context.resilient_parsing else value
        except UsageError as error:
            raise click.BadParameter(str(error)) from None

    settings: dict[str, Any] = declared.shown | {"callback": convert, "expose_value": not declared.is_ignored}
    settings["required"] = declared.required
    if isinstance(declared.default, str):
        settings["default"] = declared.default
    if declared.choices or declared.is_path:
        settings["type"] = click.Choice(declared.choices) if declared.choices else click.Path(readable=False)
    if not declared.spellings:
        return click.Argument(declared.names, nargs=-1 if declared.multiple else 1, **settings)
    return click.Option(
        declared.names, is_flag=declared.is_flag or None, multiple=declared.multiple, **settings
    )
