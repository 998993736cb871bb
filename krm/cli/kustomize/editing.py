"""What the commands that change a kustomization share."""

import functools
import os
from collections.abc import Callable
from typing import Any

import click

from krm.base.errors import InputError
from krm.cli.go_flags import GoFlagsGroup
from krm.cli.options import Command
from krm.cli.reporting import Reporting, print_error
from krm.edit.file.kustomization_file import KustomizationFile

NO_REMOTE_BASES = click.option("--no-remote-bases", is_flag=True, help="Refuse URLs and git repositories.")
# kustomize passes over stray arguments of a few commands, such as the empty one of an unset variable.
IGNORED_ARGUMENTS = click.argument("ignored", nargs=-1, metavar="", expose_value=False)


def _sole_name(ctx: click.Context, param: click.Parameter, names: tuple[str, ...]) -> str:
    if len(names) > 1:  # click would quote the others, which may be pieces of a secret
        raise click.BadParameter("give one name, and put quotes around a value with spaces")
    return names[0] if names else ""


GENERATOR_NAME = click.argument("name", metavar="NAME", nargs=-1, required=True, callback=_sole_name)


class EditGroup(GoFlagsGroup):
    """Without a command it prints its help and succeeds, as in kustomize."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args or ["--help"])


def edits(
    change: Callable[..., None], opened: Callable[[str], KustomizationFile] = KustomizationFile.in_folder
) -> Command:
    """Return a command that hands the working directory's kustomization to `change`, and saves it."""

    @functools.wraps(change)
    def command(**arguments: Any) -> int:
        file = None
        try:
            arguments = {name: _as_text(value) for name, value in arguments.items()}
            file = opened(".")
            change(file, **arguments)
            file.save()
        except InputError as error:
            Reporting().report(file.results if file else ())
            return print_error(error)
        except UnicodeError:
            return print_error(
                InputError("argument-invalid", "an argument or a file name is not valid UTF-8")
            )
        Reporting().report(file.results)
        return 0

    return command


def _as_text(value: Any) -> Any:
    """Return an argument as UTF-8 reads it, whatever the locale."""
    if isinstance(value, tuple):
        return tuple(map(_as_text, value))
    return os.fsencode(value).decode() if isinstance(value, str) else value


def patch_options(command: Command) -> Command:
    """Gives `entry`, the patch as the kustomization holds it."""

    @functools.wraps(command)
    def with_entry(file: KustomizationFile, path: str, patch: str, **target: str) -> None:
        from krm.edit.changes.patches import TARGET_FIELDS, patch_entry

        values = {name.replace("_", ""): value for name, value in target.items()}
        command(file, patch_entry(path, patch, {name: values[name.lower()] for name in TARGET_FIELDS}))

    decorated: Command = with_entry
    for name in ("annotation-selector", "label-selector", "namespace", "name", "kind", "version", "group"):
        decorated = click.option(f"--{name}", default="", help=f"The target's {name.replace('-', ' ')}.")(
            decorated
        )
    decorated = click.option("--patch", default="", help="The patch itself, instead of --path.")(decorated)
    return click.option("--path", default="", metavar="FILE", help="The file with the patch.")(decorated)
