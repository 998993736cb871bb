"""The command `krm catalog`."""

from krm.cli.reporting import print_output
from krm.cli.syntax import Command, option
from krm.orchestrator.catalog import DEFAULT_PREFIX, format_catalog


@Command
@option("--prefix", default=DEFAULT_PREFIX, show_default=True, help="Where the images are.")
@option("--tag", default="", help="Their tag. The default is the version of krm.")
def catalog(prefix: str, tag: str) -> int:
    """Print the catalog of functions, with their images and config schemas."""
    print_output(format_catalog(prefix, tag))
    return 0
