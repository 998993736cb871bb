"""What the commands that change a kustomization share."""

import functools
import os
from collections.abc import Callable
from typing import Any

from krm.base.errors import InputError
from krm.cli.reporting import Reporting, print_error
from krm.cli.syntax import Callback, UsageError, argument, option, parameters
from krm.edit.file.kustomization_file import KustomizationFile

PATTERNS = argument("patterns", metavar="PATH...", multiple=True, required=True)
PAIRS = argument("pairs", metavar="KEY:VALUE...", multiple=True, required=True)
NO_REMOTE_BASES = option("--no-remote-bases", is_flag=True, help="Refuse URLs and git repositories.")
# kustomize passes over stray arguments of a few commands, such as the empty one of an unset variable.
IGNORED_ARGUMENTS = argument("ignored", multiple=True, metavar="", is_ignored=True)


def _sole_name(names: tuple[str, ...]) -> str:
    if len(names) > 1:  # click would quote the others, which may be pieces of a secret
        raise UsageError("give one name, and put quotes around a value with spaces")
    return names[0] if names else ""


GENERATOR_NAME = argument("name", metavar="NAME", multiple=True, required=True, convert=_sole_name)


def edits(
    change: Callable[..., None], opened: Callable[[str], KustomizationFile] = KustomizationFile.in_folder
) -> Callback:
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


def patch_options(command: Callback) -> Callback:
    """Add the flags of a patch, which the command gets as `entry`, in the form of a kustomization."""

    @functools.wraps(command)
    def with_entry(file: KustomizationFile, path: str, patch: str, **target: str) -> None:
        from krm.edit.changes.patches import TARGET_FIELDS, patch_entry

        values = {name.replace("_", ""): value for name, value in target.items()}
        command(file, patch_entry(path, patch, {name: values[name.lower()] for name in TARGET_FIELDS}))

    target_flags = ("group", "version", "kind", "name", "namespace", "label-selector", "annotation-selector")
    return parameters(
        option("--path", default="", metavar="FILE", help="The file with the patch."),
        option("--patch", default="", help="The patch itself, instead of --path."),
        *(option(f"--{n}", default="", help=f"The target's {n.replace('-', ' ')}.") for n in target_flags),
    )(with_entry)
