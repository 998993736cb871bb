"""`krm flux validate`."""

from krm.cli.reporting import Reporting, print_output
from krm.cli.syntax import Command, argument, option


@Command
@argument("paths", metavar="PATH...", multiple=True, required=True)
@option(
    "--profile",
    choices=["upstream", "recommended", "strict"],
    default="recommended",
    show_default=True,
    help="upstream: what Flux's CRD enforces. recommended: also low-risk rules. strict: also rules that "
    "could reject working objects.",
)
def validate(paths: tuple[str, ...], profile: str) -> int:
    """Check the Flux Kustomizations in files and folders.

    A file may be a dump from `kubectl get -o yaml`; "-" is standard input.
    """
    from krm.gitops.flux.validation import validate_paths
    from krm.model.items.findings import unsilenced

    count, results = validate_paths(paths, profile)
    if not Reporting(verbose=True).report(unsilenced(results)):
        return 1
    if count:
        print_output(f"{count} Flux Kustomization{'s' * (count > 1)} passed the {profile} profile\n")
    return 0
