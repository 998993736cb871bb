"""`krm flux validate`."""

import click

from krm.cli.reporting import print_diagnostics, print_output


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option(
    "--profile",
    type=click.Choice(["upstream", "recommended", "strict"]),
    default="recommended",
    show_default=True,
    help="upstream: what Flux's CRD enforces. recommended: also low-risk rules. strict: also rules that "
    "could reject working objects.",
)
def validate(paths: tuple[str, ...], profile: str) -> None:
    """Check the Flux Kustomizations in files and folders.

    A file may be a dump from `kubectl get -o yaml`; "-" is standard input.
    """
    from krm.gitops.flux.validation import validate_paths

    count, results = validate_paths(paths, profile)
    print_diagnostics(results)
    if any(result.severity == "error" for result in results):
        raise click.exceptions.Exit(1)
    if count:
        print_output(f"{count} Flux Kustomization{'s' * (count > 1)} passed the {profile} profile\n")
