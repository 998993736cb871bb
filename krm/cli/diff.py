"""The command `krm diff`."""

import click

from krm.cli.options import GoFlagsCommand, reporting_options
from krm.cli.reporting import Reporting, print_error, print_output
from krm.cli.review_options import name_option, recursive_option, rendering_options
from krm.cli.terminal import paint_for_stdout
from krm.gitops.flux.options import FluxOptions
from krm.kyaml.model.errors import InputError
from krm.orchestrator.options import BuildOptions

_SAME, _DIFFERENT, _FAILED, _DELETES = range(4)


@click.command(cls=GoFlagsCommand)
@click.argument("paths", metavar="OLD NEW | --base REV [DIR]", nargs=-1, type=click.Path(readable=False))
@click.option("--base", metavar="REV", help="Compare DIR at this git revision with the work tree.")
@click.option("--format", "format_name", type=click.Choice(["text", "markdown"]), default="text")
@click.option("--fail-on-delete", is_flag=True, help="Exit with 3 if a resource is deleted.")
@name_option
@recursive_option
@reporting_options
@rendering_options
def diff(
    paths: tuple[str, ...],
    base: str | None,
    format_name: str,
    fail_on_delete: bool,
    options: BuildOptions,
    flux_options: FluxOptions,
    reporting: Reporting,
) -> int:
    """Compare rendered output, resource by resource.

    Each side is a folder with a kustomization, a Flux cluster, or a file with Flux Kustomizations.
    Exit status: 0 same, 1 different, 2 failed.
    """
    from krm.review.diff.comparing import diff_since, diff_targets
    from krm.review.diff.formats import as_markdown, as_text
    from krm.review.rendering import Target

    if len(paths) not in ((2,) if base is None else (0, 1)):
        raise click.UsageError("give OLD and NEW, or --base REV and at most one folder")
    targets = [Target(path, options, flux_options) for path in paths or ["."]]
    try:
        changes, secrets, results = diff_targets(*targets) if base is None else diff_since(base, *targets)
        if not reporting.report(results):
            return _FAILED
        is_markdown = format_name == "markdown"
        print_output(
            as_markdown(changes, secrets) if is_markdown else as_text(changes, secrets, paint_for_stdout())
        )
    except InputError as error:
        print_error(error)
        return _FAILED
    if fail_on_delete and any(change.action == "deleted" for change in changes):
        return _DELETES
    return _DIFFERENT if changes else _SAME
