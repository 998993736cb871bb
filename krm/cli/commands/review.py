"""The command `krm review`."""

from functools import partial

from krm.base.errors import InputError
from krm.cli.options import reporting_options
from krm.cli.reporting import Reporting, print_error, print_output
from krm.cli.review_options import check_images_option, rendering_options
from krm.cli.syntax import Command, UsageError, argument, option
from krm.cli.terminal import paint_for_stdout, progress_bar
from krm.gitops.core.config import FILE_NAME
from krm.gitops.core.options import RepositoryOptions
from krm.review.verdict.gate import CAUSES, Gate

_PASSED, _FAILED, _COULD_NOT_RUN = range(3)
_FORMATS = ("text", "markdown", "json", "github", "gitlab", "sarif")
_USUAL_CAUSES = "error,danger,unreviewed"


def _parse_causes(values: tuple[str, ...]) -> list[str]:
    causes = [word for listed in values or [_USUAL_CAUSES] for word in listed.replace(",", " ").split()]
    if not causes or not set(causes) <= {*CAUSES, "none"}:
        raise UsageError(f"choose from {', '.join(CAUSES)}, or none")
    return causes


def _parse_allowed(values: tuple[str, ...]) -> list[str]:
    patterns = [word for listed in values for word in listed.replace(",", " ").split()]
    if not all(each.count("/") in (1, 2) or each in (FILE_NAME, "*") for each in patterns):
        raise UsageError(f"write KIND/NAMESPACE/NAME or KIND/NAME, with * for any, or {FILE_NAME}")
    return patterns


def _parse_reports(values: tuple[str, ...]) -> list[tuple[str, str]]:
    pairs = [value.partition("=")[::2] for value in values]
    if not all(name in _FORMATS and file for name, file in pairs):
        raise UsageError(f"write FORMAT=FILE, with one of {', '.join(_FORMATS)}")
    return pairs


@Command
@argument("paths", metavar="[PATH]...", multiple=True, is_path=True)
@option("--base", metavar="REV", required=True, help="The branch or commit that the change will land on.")
@option(
    "--fail-on",
    multiple=True,
    metavar="CAUSES",
    convert=_parse_causes,
    help=f"Some of {','.join(CAUSES)}. The default is {_USUAL_CAUSES}.",
)
@option(
    "--allow",
    multiple=True,
    metavar="KIND/NAMESPACE/NAME",
    convert=_parse_allowed,
    help="Accept the dangers and the deletion of an object. * stands for any text.",
)
@option("--format", "format_name", choices=_FORMATS, default="text")
@option(
    "--report",
    "reports",
    multiple=True,
    metavar="FORMAT=FILE",
    convert=_parse_reports,
    help="Also write the review to a file, in another format.",
)
@option("--summary", is_flag=True, help="Leave out the lines that change.")
@check_images_option
@reporting_options
@rendering_options
def review(
    paths: tuple[str, ...],
    base: str,
    fail_on: list[str],
    allow: list[str],
    format_name: str,
    reports: list[tuple[str, str]],
    summary: bool,
    options: RepositoryOptions,
    reporting: Reporting,
) -> int:
    """Report a change's new findings, dangers and changes, and account for each of its files.

    Without a PATH, the whole repository is reviewed. Exit status: 0 passed, 1 failed, 2 could not run.
    """
    from krm.review.verdict.formats import format_review
    from krm.review.verdict.reviewing import review_change

    gate = Gate([*fail_on, *["warning"] * reporting.strict], allow)
    try:
        with progress_bar() as progress:
            report, root = review_change(paths, options, progress, reporting.policy(), gate)
        written = partial(format_review, report, gate, root, is_summary=summary, is_whole=reporting.verbose)
        for name, file in reports:
            _write(file, written(name))
        print_output(written(format_name, paint=paint_for_stdout()))
    except InputError as error:
        print_error(error)
        return _COULD_NOT_RUN
    return _FAILED if gate.failures(report) else _PASSED


def _write(file: str, text: str) -> None:
    try:
        with open(file, "wb") as stream:
            stream.write(text.encode(errors="replace"))
    except OSError as error:
        raise InputError("output-failed", f"cannot write {file}: {error.strerror}") from None
