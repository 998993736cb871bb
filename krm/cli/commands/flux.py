"""The group `krm flux`, and `krm flux build`."""

from krm.cli.commands.flux_validate import validate
from krm.cli.options import reporting_options
from krm.cli.reporting import Reporting, print_output
from krm.cli.review_options import controller_options
from krm.cli.syntax import Group, argument, option
from krm.gitops.core.options import RepositoryOptions

flux = Group("Build and validate Flux Kustomizations, with no cluster.", validate=validate)


@flux.command
@argument("file", is_path=True, required=True)
@option("--name", default="", metavar="[NAMESPACE/]NAME", help="Build only this Kustomization.")
@option("-r", "--recursive", is_flag=True, help="Also build the Flux Kustomizations in the output.")
@option("--compat", is_flag=True, help="Print what the flux CLI prints; refuse our extensions.")
@option("--keep-encrypted", is_flag=True, help="Print what SOPS encrypted as it is, instead of a mask.")
@option("--show-secrets", is_flag=True, help="Do not mask what a release takes from a Secret.")
@option("-o", "--output", metavar="DIR", help="Write one file for each Kustomization into this folder.")
@reporting_options
@controller_options
def build(
    file: str,
    output: str | None,
    keep_encrypted: bool,
    show_secrets: bool,
    reporting: Reporting,
    options: RepositoryOptions,
) -> int:
    """Print what Flux would apply.

    FILE has one or more Flux Kustomizations ("-" is standard input), or is the folder of a cluster.
    """
    from krm.gitops.flux.printing import Masks, format_units, mask_warnings, unit_files
    from krm.gitops.flux.rendering import render
    from krm.orchestrator.emit.output import write_files

    units, results = render(file, options)
    masks = Masks(ciphertext=not keep_encrypted, secrets=not show_secrets)
    if not reporting.report([*results, *mask_warnings(units, masks)]):
        return 1
    if output:
        write_files(unit_files(units, output, masks))
    else:
        print_output(format_units(units, masks))
    return 0
