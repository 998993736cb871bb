"""The commands `build` and `plan`."""

from krm.cli.options import build_options, reporting_options
from krm.cli.reporting import Reporting
from krm.cli.run_build import run_build, run_describe
from krm.cli.syntax import Command, UsageError, argument, option
from krm.orchestrator.options import BuildOptions

_DIRECTORY = argument("directory", metavar="[DIR]", default=".", is_path=True)


@Command
@_DIRECTORY
@option("-o", "--output", is_path=True, help="Write to this file, or into this folder.")
@option("--validate", is_flag=True, help="Fail on what the API server would refuse.")
@option(
    "--kube-version",
    default="",
    metavar="VERSION",
    help="The version of Kubernetes for --validate. By default the newest known.",
)
@reporting_options
@build_options
def build(
    directory: str,
    output: str | None,
    validate: bool,
    kube_version: str,
    options: BuildOptions,
    reporting: Reporting,
) -> int:
    """Print the resources of a kustomization.

    DIR is a folder with a kustomization.yaml or a Kptfile, or a git URL. The default is the working
    directory.
    """
    if validate:
        from krm.cli.validated_build import run_validated_build

        return run_validated_build(directory, options, reporting, output, kube_version)
    if kube_version:
        raise UsageError("--kube-version needs --validate. For charts, use --helm-kube-version.")
    return run_build(directory, options, reporting, output)


@Command
@_DIRECTORY
@build_options
def plan(directory: str, options: BuildOptions) -> int:
    """Print the chain of functions that build would run."""
    return run_describe(directory, options)
