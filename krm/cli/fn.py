"""The command `krm fn`."""

from importlib.resources import files

import click

import krm_functions
from krm.cli.run_function import name_problem, run_function


@click.command(add_help_option=False, epilog=f"Functions: {', '.join(krm_functions.NAMES)}.")
@click.argument("name", required=False)
@click.argument("pairs", metavar="[KEY=VALUE]...", nargs=-1)
@click.option("--config", metavar="FILE", help="Use this config instead of the incoming one.")
@click.option("-h", "--help", "wants_help", is_flag=True, help="Show this message, or the README of NAME.")
@click.pass_context
def fn(
    context: click.Context, name: str | None, pairs: tuple[str, ...], config: str | None, wants_help: bool
) -> None:
    """Run one function from stdin to stdout.

    A ResourceList is answered with a ResourceList, and plain manifests with plain manifests. Without
    NAME, the kind of the config chooses the function.
    """
    if not wants_help:
        context.exit(run_function(name, config, pairs))
    if problem := name_problem(name):
        raise click.UsageError(problem)
    if name is None:
        click.echo(context.get_help())
    else:
        click.echo((files(krm_functions) / name.replace("-", "_") / "README.md").read_bytes(), nl=False)
