"""The command `render`."""

import os
import sys

from krm.base.errors import InputError
from krm.cli.options import build_options, reporting_options
from krm.cli.reporting import Reporting, print_error, print_output
from krm.cli.run_build import kept_until_exit
from krm.cli.syntax import Command, UsageError, argument, option
from krm.model.items.results import printable
from krm.orchestrator.emit.transaction import change_files
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.load.paths import Directory, display
from krm.orchestrator.options import BuildOptions
from krm.orchestrator.packages import saving
from krm.orchestrator.packages.pipeline import Render, run_package
from krm.orchestrator.packages.planning import plan_package

_STREAMS = {"stdout": saving.format_resource_list, "unwrap": saving.format_unwrapped}


@Command
@argument("directory", metavar="[DIR]", default=".", is_path=True)
@option(
    "-o",
    "--output",
    metavar="stdout|unwrap|DIR",
    is_path=True,
    help="Leave the package alone, and print a ResourceList, print manifests, or write a new folder.",
)
@option("--results-dir", metavar="DIR", is_path=True, help="Write each step's results to results.yaml there.")
@option("--check", is_flag=True, help="Write nothing, and fail if a render would change a file.")
@reporting_options
@build_options
def render(
    directory: str,
    output: str | None,
    results_dir: str | None,
    check: bool,
    options: BuildOptions,
    reporting: Reporting,
) -> int:
    """Run the pipeline of a kpt package, and save the result in its files.

    DIR is a folder with a Kptfile. The default is the working directory.
    """
    if check and output:
        raise UsageError("--check compares the package's own files, so it takes no --output.")
    with Loader(options) as loader:
        package = _local_folder(directory)
        if output and output not in _STREAMS and os.path.lexists(output):
            raise InputError("output-failed", f"{output} exists already", help="name a new folder")
        rendered = run_package(plan_package(loader, package, os.getcwd()), loader)
    kept_until_exit.append((loader, rendered))
    if results_dir:
        change_files({os.path.join(results_dir, "results.yaml"): saving.format_results(rendered).encode()})
    if check:
        stale = [] if rendered.failed else saving.stale_files(rendered, "error")
        return int(not _passes(rendered._replace(results=rendered.results + stale), reporting))
    return _export(rendered, output, reporting) if output else _save(rendered, reporting)


def _local_folder(directory: str) -> Directory:
    if not os.path.isdir(directory):
        help = "name the folder that holds the Kptfile"
        raise InputError("kptfile-missing", f'"{directory}" is not a folder', help=help)
    return Directory(os.path.realpath(directory))


def _passes(rendered: Render, reporting: Reporting) -> bool:
    """Report the results. A step that failed has ended the pipeline, even if its errors are silenced."""
    if not reporting.report(rendered.results):
        return False
    if rendered.failed:
        step = rendered.runs[-1].step
        print_error(InputError("function-failed", f"{step.function.name} failed", step.at, "-v shows why"))
    return not rendered.failed


def _save(rendered: Render, reporting: Reporting) -> int:
    saves_a_failure = rendered.failed and rendered.root.kptfile.saves_on_failure
    changes = saving.changed_files(rendered) if saves_a_failure or not rendered.failed else {}
    if changes and not rendered.failed and rendered.keeps_kptfile:
        rendered.results.extend(rendered.try_again())
    if (passes := _passes(rendered, reporting)) or saves_a_failure:
        change_files(changes)
        for path, content in changes.items():
            print(printable(f"{'deleted' if content is None else 'wrote'} {display(path)}"), file=sys.stderr)
    return int(not passes)


def _export(rendered: Render, output: str, reporting: Reporting) -> int:
    if not _passes(rendered, reporting):
        return 1
    if output in _STREAMS:
        print_output(_STREAMS[output](rendered))
    else:
        change_files(saving.folder_files(rendered, output))
    return 0
