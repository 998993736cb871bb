"""The command `localize`."""

import sys

from krm.cli.options import build_options
from krm.cli.syntax import Command, argument, option
from krm.orchestrator.options import BuildOptions


@Command
@argument("target", default=".")
@argument("destination", default="")
@option("--scope", default="", metavar="DIR", help="The folder that holds TARGET and all its local bases.")
@option("--no-verify", is_flag=True, help="Do not check that the copy builds the same.")
@build_options
def localize(target: str, destination: str, scope: str, no_verify: bool, options: BuildOptions) -> int:
    """Copy a kustomization and all that it fetches into a new folder.

    TARGET is a folder, by default the working directory, or a git URL with a ref. DESTINATION is
    localized-NAME by default. The flags of build apply to fetching, and to the builds that are compared.
    """
    from krm.edit.localize.destination import localize

    copy = localize(target, destination, scope, options, verify=not no_verify)
    print(f"Localized into {copy}" + ("." if no_verify else ", which builds the same."), file=sys.stderr)
    return 0
