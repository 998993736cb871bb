"""The `krm` command. A subcommand's module is imported only when it is asked for."""

import os
import sys
from importlib import import_module
from typing import Any

from krm.cli.syntax import Command, Group, UsageError

# Each command's module in this package, which defines it under the command's name or else the module's.
_COMMANDS = {
    "build": ("commands.build", "Print the resources of a kustomization."),
    "plan": ("commands.build", "Print the chain of functions that build would run."),
    "render": ("commands.render", "Run the pipeline of a kpt package, and save the result."),
    "fn": ("commands.fn", "Run one function from stdin to stdout."),
    "catalog": ("commands.catalog", "Print the catalog of functions."),
    "list": ("commands.listing", "Show the clusters, sources, units and images."),
    "check": ("commands.check", "Render everything, and report what is wrong."),
    "diff": ("commands.diff", "Show what a change does to the clusters."),
    "review": ("commands.review", "Check and compare a change, and give one verdict."),
    "comment": ("commands.comment", "Post a report on the pull or merge request of a CI job."),
    "explain": ("commands.explain", "Show where a value began, and each step that changed it."),
    "export": ("commands.export", "Write what every cluster would get to files."),
    "lsp": ("commands.lsp", "Serve an editor, with findings while you type."),
    "flux": ("commands.flux", "Build and validate Flux Kustomizations."),
    "argocd": ("commands.argocd", "Render Argo CD Applications and ApplicationSets."),
    "schemas": ("commands.schemas", "Pull the schemas of custom kinds into the repository."),
    "edit": ("kustomize.edit", "Change the kustomization in the working directory."),
    "create": ("kustomize.create", "Start a kustomization.yaml in the working directory."),
    "localize": ("kustomize.localize", "Copy a kustomization and all that it fetches."),
    "version": ("kustomize.version", "Print the versions of kustomize and of krm."),
    "completion": ("kustomize.completion", "Print the script that completes krm in a shell."),
    "help": ("kustomize.help", "Print the help of a command or of a diagnostic code."),
}
_ALIASES = {"init": "create"}
_HELP = """\
Usage: krm [OPTIONS] COMMAND [ARGS]...

  kustomize taken apart into KRM functions.

Options:
  --version   Show the version and exit.
  -h, --help  Show this message and exit.

Commands:
""" + "\n".join(f"  {name:<12}{summary}" for name, (_, summary) in _COMMANDS.items())


def run_command(arguments: list[str]) -> int:
    """Run a command line and return its exit status. An InputError is left to `run_guarded`, in `main`."""
    if arguments in (["--help"], ["-h"], ["help"]):
        sys.stdout.write(f"{_HELP}\n")
        return 0
    words = list(arguments)
    declared = _load(words.pop(0)) if words and "_KRM_COMPLETE" not in os.environ else None
    while isinstance(declared, Group) and words:
        declared = declared.commands.get(words.pop(0))
    if isinstance(declared, Command):
        try:
            return int(declared.callback(**declared.parse(words)) or 0)
        except UsageError:
            pass  # click words it, with the command's usage
    from krm.cli.click_commands import run_in_click

    return run_in_click(arguments, _COMMANDS, _load, _HELP)


def _load(name: str) -> Any:
    if (name := _ALIASES.get(name, name)) not in _COMMANDS:
        return None
    module = _COMMANDS[name][0]
    names = vars(import_module(f"krm.cli.{module}"))
    return names.get(name) or names[module.rpartition(".")[2]]
