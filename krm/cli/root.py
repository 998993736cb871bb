"""The `krm` command. A subcommand's module is imported only when it is asked for."""

from importlib import import_module

import click

from krm.cli.go_flags import GoFlagsGroup

# Command: the module in this package that defines it, under the command's name or else the module's.
_COMMANDS = {
    "build": "commands.build",
    "plan": "commands.build",
    "list": "commands.listing",
    "check": "commands.check",
    "explain": "commands.explain",
    "diff": "commands.diff",
    "fn": "commands.fn",
    "flux": "commands.flux",
    "argocd": "commands.argocd",
    "catalog": "commands.catalog",
    "edit": "kustomize.edit",
    "create": "kustomize.create",
    "localize": "kustomize.localize",
    "version": "kustomize.version",
    "completion": "kustomize.completion",
    "help": "kustomize.help",
}


_ALIASES = {"init": "create"}


class _LazyGroup(GoFlagsGroup):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        cmd_name = _ALIASES.get(cmd_name, cmd_name)
        if cmd_name not in _COMMANDS:
            return None
        names = vars(import_module(f"krm.cli.{_COMMANDS[cmd_name]}"))
        command: click.Command = names.get(cmd_name) or names[_COMMANDS[cmd_name].rpartition(".")[2]]
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="krm")
def krm() -> None:
    """kustomize taken apart into KRM functions."""


def run_command(arguments: list[str]) -> int:
    """Run a command line and return its exit status, which is what the command returns."""
    try:
        status = krm.main(arguments, prog_name="krm", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        raise KeyboardInterrupt from None
    except SystemExit as stop:  # shell completion, and click's own handling of a closed pipe
        return int(stop.code or 0)
    return status if isinstance(status, int) else 0
