"""`krm build` and `krm plan`, once their arguments are parsed."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from krm.cli.reporting import Reporting, print_output
from krm.model.items.resource_list import ResourceList
from krm.orchestrator.building import build, format_resources, plan_folder
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.options import BuildOptions

if TYPE_CHECKING:
    from krm.model.items.findings import Trace

_DEFAULT_OPTIONS = BuildOptions()
_DEFAULT_REPORTING = Reporting()
# The process ends after the build, which frees it at once. Python would do so value by value.
kept_until_exit: list[object] = []


def run_build(
    directory: str = ".",
    options: BuildOptions = _DEFAULT_OPTIONS,
    reporting: Reporting = _DEFAULT_REPORTING,
    output: str | None = None,
    after_build: "Callable[[ResourceList], Trace] | None" = None,
) -> int:
    """Build, print and return the exit status. `after_build` may add results, and returns their tracer."""
    with Loader(options) as loader:
        items = build(directory, loader)
    kept_until_exit.append((loader, items))
    trace = after_build(items) if after_build else list
    if output:
        from krm.orchestrator.emit.output import output_files, write_files

        files = output_files(items, output)
        if not reporting.report(items.results, trace):
            return 1
        write_files(files)
    else:
        text = format_resources(items)
        if not reporting.report(items.results, trace):
            return 1
        print_output(text)
    return 0


def run_describe(directory: str, options: BuildOptions) -> int:
    """Print the plan of a build, and return the exit status."""
    from krm.orchestrator.plan.describe import describe_plan

    with Loader(options) as loader:
        plan = plan_folder(loader, loader.top_directory(directory))
        print_output(loader.censored(describe_plan(plan)))
    return 0
