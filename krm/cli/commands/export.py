"""The command `krm export`."""

from krm.base.errors import InputError
from krm.cli.options import reporting_options
from krm.cli.reporting import Reporting, print_diagnostics, print_error, print_output
from krm.cli.review_options import rendering_options
from krm.cli.syntax import Command, argument, option
from krm.cli.terminal import progress_bar
from krm.gitops.core.options import RepositoryOptions

_WHOLE, _FAILED, _REFUSED, _OUT_OF_SIGHT = range(4)


@Command
@argument("paths", metavar="[PATH]...", multiple=True, is_path=True)
@option("-o", "--output", metavar="DIR", required=True, is_path=True, help="The folder to bring up to date.")
@reporting_options
@rendering_options
def export(paths: tuple[str, ...], output: str, options: RepositoryOptions, reporting: Reporting) -> int:
    """Write what every cluster would get, or each named kustomization's build, to files.

    The default PATH is the working directory. A unit that fails or is out of sight keeps its old files.
    Exit status: 0 all written, 1 a unit failed, 2 nothing could be written, 3 a unit is out of sight.
    """
    from krm.review.export.exporting import export as run_export

    options, policy = options.replace(keeps_unknown=False), reporting.policy()
    try:
        with progress_bar() as progress:
            report = run_export(paths or ["."], output, options, policy, progress, is_strict=reporting.strict)
    except InputError as error:
        print_error(error)
        return _REFUSED
    print_diagnostics(report.findings)
    print_output(report.summary())
    if report.has_failed or not reporting.passes(report.findings):
        return _FAILED
    return _OUT_OF_SIGHT if report.kept else _WHOLE
