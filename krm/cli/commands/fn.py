"""The command `krm fn`."""

import os
from importlib.resources import files

import click

import krm_functions
from krm.cli.run_function import function_names, installed_function, name_problem, run_function


@click.command(add_help_option=False)
@click.argument("name", required=False)
@click.argument("pairs", metavar="[KEY=VALUE]...", nargs=-1)
@click.option("--config", metavar="FILE", help="Use this config instead of the incoming one.")
@click.option("--debug", is_flag=True, help="Show the traceback of a crash, as KRM_DEBUG=1 does.")
@click.option("-h", "--help", "wants_help", is_flag=True, help="Show this message, or the manual of NAME.")
def fn(name: str | None, pairs: tuple[str, ...], config: str | None, debug: bool, wants_help: bool) -> int:
    """Run one function from stdin to stdout.

    A ResourceList is answered with a ResourceList, and plain manifests with plain manifests. Without
    NAME, the kind of the config chooses the function.
    """
    if debug:
        from krm.sdk.declaration.crashes import DEBUG_VARIABLE

        os.environ[DEBUG_VARIABLE] = "1"
    if not wants_help:
        return run_function(name, config, pairs)
    if problem := name_problem(name):
        raise click.UsageError(problem)
    click.echo(_help_text(name))
    return 0


def _help_text(name: str | None) -> str:
    if name is None:
        context = click.get_current_context()
        functions = click.wrap_text(f"Functions: {', '.join(function_names())}.", 78, "  ", "  ")
        return f"{context.get_help()}\n\n{functions}"
    if name in krm_functions.NAMES:
        readme = files(krm_functions) / name.replace("-", "_") / "README.md"
        return readme.read_text("utf-8").removesuffix("\n")
    from krm.sdk.declaration.usage import format_usage

    return format_usage(installed_function(name))
