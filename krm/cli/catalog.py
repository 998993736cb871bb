"""The command `krm catalog`."""

import click

from krm.cli.reporting import print_output
from krm.orchestrator.catalog import DEFAULT_PREFIX, format_catalog


@click.command()
@click.option("--prefix", default=DEFAULT_PREFIX, show_default=True, help="Where the images are.")
@click.option("--tag", default="", help="Their tag. The default is the version of krm.")
def catalog(prefix: str, tag: str) -> None:
    """Print the catalog of functions, with their images and config schemas."""
    print_output(format_catalog(prefix, tag))
