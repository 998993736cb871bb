"""The command `krm check`."""

from krm.cli.options import reporting_options
from krm.cli.reporting import Reporting, print_output
from krm.cli.review_options import check_images_option, rendering_options
from krm.cli.syntax import Command, argument, option
from krm.cli.terminal import paint_for_stdout, progress_bar
from krm.gitops.core.options import RepositoryOptions


@Command
@argument("paths", metavar="[PATH]...", multiple=True, is_path=True)
@option(
    "--format",
    "format_name",
    choices=["text", "markdown", "json", "sarif", "github", "gitlab"],
    default="text",
    help="github prints annotations for GitHub Actions, and gitlab a Code Quality report.",
)
@option(
    "--profile",
    choices=["upstream", "recommended", "strict"],
    default="recommended",
    show_default=True,
    help="The rules for Flux Kustomizations. Those beyond upstream give warnings.",
)
@option("--base", metavar="REV", help="Report only what is new since this git revision.")
@check_images_option
@reporting_options
@rendering_options
def check(
    paths: tuple[str, ...],
    format_name: str,
    profile: str,
    base: str | None,
    options: RepositoryOptions,
    reporting: Reporting,
) -> int:
    """Render every cluster and kustomization, and report what is wrong.

    The default PATH is the working directory.
    """
    from krm.review.check.checking import check as run_check
    from krm.review.formats import serialise

    if base:
        from krm.review.verdict.since_base import check_since_base as check_one
    else:
        from krm.review.check.one_repository import check_repository as check_one

    with progress_bar() as progress:
        options = options.replace(flux_profile=profile, base=base or "")
        report = run_check(paths or ["."], options, progress, reporting.policy(), check_one)
    summary, data = report.summary(), report.data()
    print_output(
        serialise(report.findings, format_name, summary=summary, data=data, paint=paint_for_stdout())
    )
    return int(not reporting.passes(report.findings))
