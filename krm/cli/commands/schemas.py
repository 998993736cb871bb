"""The group `krm schemas`, and `krm schemas pull`."""

import os

from krm.cli.options import reporting_options
from krm.cli.reporting import Reporting, print_output
from krm.cli.review_options import rendering_options
from krm.cli.syntax import Group, UsageError, argument, option
from krm.gitops.core.options import RepositoryOptions
from krm.model.typed.model import Text
from krm.orchestrator.load.paths import resolve

schemas = Group("Keep the schemas of custom kinds in the repository.")


@schemas.command
@argument("path", default=".", is_path=True)
@option(
    "--from",
    "locations",
    multiple=True,
    metavar="LOCATION",
    help='A catalog (folder, URL or template), or CRDs (file, folder, URL or "-").',
)
@reporting_options
@rendering_options
def pull(path: str, locations: tuple[str, ...], options: RepositoryOptions, reporting: Reporting) -> int:
    """Store the schemas of the kinds that the repository renders in .krm/schemas.

    PATH is any folder of the repository. Without --from, schemas come from the CRDs that it renders, from
    its "# yaml-language-server: $schema=" comments, and from the catalog datreeio/CRDs-catalog.
    """
    from krm.review.schemas.pulling import plan_pull
    from krm.review.schemas.report import describe_pull

    if options.build.schemas:
        raise UsageError("to pull from a catalog, name it with --from")
    resolve(os.getcwd(), Text(path))
    planned = plan_pull(path, locations, options)
    if not reporting.report(planned.results):
        return 1
    planned.apply()
    print_output(describe_pull(planned))
    return 0
