"""The command `version`."""

from krm import __version__
from krm.cli.syntax import Command, UsageError, argument, option

KUSTOMIZE_VERSION = "v5.8.1"


@Command
@argument("ignored", multiple=True, metavar="", is_ignored=True)
@option("--short", is_flag=True, help="Print it in braces, as kustomize does for Argo CD.")
@option("-o", "--output", choices=["yaml", "json"], help="Print it as fields.")
def version(short: bool, output: str | None) -> None:
    """Print the version of kustomize that krm follows, and then krm's own."""
    # Argo CD and many scripts take the first thing that looks like a version.
    fields = {"version": KUSTOMIZE_VERSION, "krmVersion": __version__}
    if short and output:
        raise UsageError("--short and --output cannot go together")
    if output == "json":
        import json

        print(json.dumps(fields, indent=2))
    elif output == "yaml":
        print("\n".join(f"{name}: {value}" for name, value in fields.items()))
    else:
        print(
            f"{{{KUSTOMIZE_VERSION}  krm {__version__}}}"
            if short
            else f"{KUSTOMIZE_VERSION} (krm {__version__})"
        )
