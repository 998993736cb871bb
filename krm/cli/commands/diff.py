"""The command `krm diff`."""

from krm.base.errors import InputError
from krm.cli.options import reporting_options
from krm.cli.reporting import Reporting, print_diagnostics, print_error, print_output
from krm.cli.review_options import name_option, recursive_option, rendering_options
from krm.cli.syntax import Command, UsageError, argument, option
from krm.cli.terminal import paint_for_stdout, progress_bar
from krm.gitops.core.options import RepositoryOptions

_SAME, _DIFFERENT, _FAILED, _DELETES = range(4)


@Command
@argument("paths", metavar="OLD NEW | --base REV [DIR]", multiple=True, is_path=True)
@option("--base", metavar="REV", help="Compare DIR at this git revision with the work tree.")
@option("--format", "format_name", choices=["text", "markdown", "json"], default="text")
@option("--summary", is_flag=True, help="Stop after the counts, dangers and images.")
@option(
    "--fail-on-delete", is_flag=True, help="Exit with 3 if an object is deleted, or that cannot be ruled out."
)
@name_option
@recursive_option
@reporting_options
@rendering_options
def diff(
    paths: tuple[str, ...],
    base: str | None,
    format_name: str,
    summary: bool,
    fail_on_delete: bool,
    options: RepositoryOptions,
    reporting: Reporting,
) -> int:
    """Show what a change does to the clusters.

    Each side is a repository, a cluster, a folder with a kustomization, or a file with Flux Kustomizations
    or Argo CD Applications. Exit status: 0 same, 1 different, 2 failed.
    """
    from krm.review.diff.comparing import NothingCompared, compare_trees
    from krm.review.diff.reporting import formats
    from krm.review.diff.trees import since_revision, two_paths

    if len(paths) not in ((2,) if base is None else (0, 1)):
        raise UsageError("give OLD and NEW, or --base REV and at most one folder")
    path = paths[0] if paths else "."
    options = options.replace(base=base or "")
    opening = two_paths(path, paths[1], options) if base is None else since_revision(base, path, options)
    try:
        with opening as trees, progress_bar() as progress:
            report = compare_trees(trees, progress, reporting.policy())
        print_diagnostics(report.findings)
        if format_name == "json":
            text = formats.as_json(report, is_summary=summary)
        elif format_name == "markdown":
            text = formats.as_markdown(report, is_summary=summary, is_whole=reporting.verbose)
        else:
            text = formats.as_text(report, paint_for_stdout(), is_summary=summary, is_whole=reporting.verbose)
        print_output(text)
    except NothingCompared as failure:
        print_diagnostics(reporting.settled(failure.results))
        return _FAILED
    except InputError as error:
        print_error(error)
        return _FAILED
    if not reporting.passes(report.findings):
        return _FAILED
    if fail_on_delete and (
        report.may_hide_a_deletion or any(each.action == "deleted" for each in report.changes)
    ):
        return _DELETES
    is_unsure = report.is_incomplete or any(each.has_new_inputs for each in report.not_compared)
    return _DIFFERENT if report.changes or report.hidden_by_settings or is_unsure else _SAME
