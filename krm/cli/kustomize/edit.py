"""The group `krm edit`, and `krm edit fix`."""

from krm.cli.kustomize.edit_add import add
from krm.cli.kustomize.edit_remove import remove
from krm.cli.kustomize.edit_set import set_group
from krm.cli.kustomize.editing import IGNORED_ARGUMENTS
from krm.cli.options import build_options
from krm.cli.reporting import Reporting, print_output
from krm.cli.syntax import Group, option
from krm.edit.file.kustomization_file import KustomizationFile
from krm.orchestrator.options import BuildOptions

edit = Group(
    "Change the kustomization in the working directory, touching only the lines that change.",
    helps_by_default=True,
    add=add,
    set=set_group,
    remove=remove,
)


@edit.command
@IGNORED_ARGUMENTS
@option("--vars", "with_vars", is_flag=True, help="Also turn vars into replacements, in other files too.")
@build_options
def fix(with_vars: bool, options: BuildOptions) -> int:
    """Give deprecated fields their new spelling, or fail if that would change the build.

    The flags of build apply to the two builds that are compared.
    """
    from krm.edit import fix

    file = KustomizationFile.in_folder(".")
    changes = fix.fix(file, options, with_vars=with_vars)
    lines = ["Fixed fields:", *(f"  {change}" for change in changes)] if changes else []
    if file.has("vars"):
        lines.append("To turn vars into replacements, run: krm edit fix --vars")
    print_output("".join(f"{line}\n" for line in lines or ["No field is deprecated."]))
    Reporting().report(file.results)
    return 0


@edit.command
@IGNORED_ARGUMENTS
def alpha_list_builtin_plugin() -> None:
    """List the kinds that generators and transformers take with "apiVersion: builtin"."""
    from krm.orchestrator.plan.plugin_steps import BUILTIN_KINDS

    print_output("Builtin plugins:\n\n" + "".join(f" * {kind}\n" for kind in BUILTIN_KINDS))
