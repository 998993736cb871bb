"""The command `krm list`."""

import json
import os

from krm.cli.options import reporting_options
from krm.cli.reporting import Reporting, print_output
from krm.cli.review_options import rendering_options
from krm.cli.syntax import Command, argument, option
from krm.cli.terminal import paint_for_stdout, progress_bar
from krm.gitops.core.options import RepositoryOptions
from krm.model.typed.model import Text
from krm.orchestrator.load.paths import resolve


@Command
@argument("path", default=".", is_path=True)
@option("--format", "format_name", choices=["text", "json"], default="text")
@reporting_options
@rendering_options
def listing(path: str, format_name: str, options: RepositoryOptions, reporting: Reporting) -> int:
    """Show the clusters, sources, units and images, and what was left out and why."""
    from krm.gitops.discovery.roots import repository_around
    from krm.review.listing.formats import as_text
    from krm.review.listing.inventory import take_inventory

    resolve(os.getcwd(), Text(path))
    with repository_around(path, options) as repository, progress_bar() as progress:
        data, results = take_inventory(repository, path, progress)
    if not reporting.report(results):
        return 1
    print_output(
        json.dumps(data, indent=2) + "\n" if format_name == "json" else as_text(data, paint_for_stdout())
    )
    return 0
