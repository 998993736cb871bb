"""The command `version`."""

import json
from importlib import metadata

import click

from krm.cli.go_flags import GoFlagsCommand

KUSTOMIZE_VERSION = "v5.8.1"


@click.command(cls=GoFlagsCommand)
@click.argument("ignored", nargs=-1, metavar="", expose_value=False)
@click.option("--short", is_flag=True, help="Print it in braces, as kustomize does for Argo CD.")
@click.option("-o", "--output", type=click.Choice(["yaml", "json"]), help="Print it as fields.")
def version(short: bool, output: str | None) -> None:
    """Print the version of kustomize that krm follows, and then krm's own."""
    # Argo CD and many scripts take the first thing that looks like a version.
    own = metadata.version("krm")
    fields = {"version": KUSTOMIZE_VERSION, "krmVersion": own}
    if short and output:
        raise click.UsageError("--short and --output cannot go together")
    if output == "json":
        click.echo(json.dumps(fields, indent=2))
    elif output == "yaml":
        click.echo("\n".join(f"{name}: {value}" for name, value in fields.items()))
    else:
        click.echo(f"{{{KUSTOMIZE_VERSION}  krm {own}}}" if short else f"{KUSTOMIZE_VERSION} (krm {own})")
