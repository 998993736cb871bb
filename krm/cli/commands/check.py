"""The command `krm check`."""

from krm.base.errors import InputError
from krm.cli.options import reporting_options
from krm.cli.reporting import Reporting, print_error, print_output
from krm.cli.review_options import rendering_options
from krm.cli.syntax import Command, argument, option
from krm.cli.terminal import paint_for_stdout, progress_bar
from krm.gitops.core.options import RepositoryOptions
from krm.model.items.results import Result


@Command
@argument("paths", metavar="[PATH]...", multiple=True, is_path=True)
@option(
    "--format",
    "format_name",
    choices=["text", "json", "sarif", "github"],
    default="text",
    help="github prints annotations for GitHub Actions.",
)
@option(
    "--profile",
    choices=["upstream", "recommended", "strict"],
    default="recommended",
    show_default=True,
    help="The rules for Flux Kustomizations. Those beyond upstream give warnings.",
)
@option("--base", metavar="REV", help="Report only what is new since this git revision.")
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
    from krm.review.check import formats as check_formats
    from krm.review.check.checking import check as run_check

    formats = {
        "text": lambda report: check_formats.as_text(report, paint_for_stdout()),
        "json": check_formats.as_json,
        "sarif": check_formats.as_sarif,
        "github": check_formats.as_github,
    }
    try:
        with progress_bar() as progress:
            options = options.replace(flux_profile=profile, base=base or "")
            report = run_check(paths or ["."], options, progress, with_notes=reporting.verbose)
        wanted = [each for each in report.findings if reporting.shown([Result(each.severity, each.code, "")])]
        report = report._replace(findings=wanted)
        print_output(formats[format_name](report))
    except InputError as error:
        return print_error(error)
    return int(bool(report.total("error") or (reporting.strict and report.total("warning"))))
