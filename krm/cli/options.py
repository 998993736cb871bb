"""Flags that several commands share. Each decorator hands the command one argument in their place."""

import functools
from collections.abc import Callable
from typing import Any

from krm.cli.live_output import print_function_stderr, show_progress
from krm.cli.reporting import Reporting
from krm.cli.syntax import Callback, option, parameters
from krm.orchestrator.options import BuildOptions

_RESTRICTORS = {
    "LoadRestrictionsRootOnly": True,
    "rootOnly": True,
    "LoadRestrictionsNone": False,
    "none": False,
}


def _flag(*names: str, help: str, hidden: bool = False) -> Callable[[Callback], Callback]:
    return option(*names, is_flag=True, help=help, hidden=hidden)


TYPE_FLAGS = parameters(
    option(
        "--crds", multiple=True, metavar="PATH", help="A file or folder of CRDs, for scope and merge keys."
    ),
    option(
        "--schemas", multiple=True, metavar="LOCATION", help="A catalog of schemas: folder, URL or template."
    ),
)
HELM_COMMAND = option("--helm-command", default="helm", metavar="PATH", help="The helm program.")
_BUILD_FLAGS = parameters(
    _flag("--compat", help="Print what kustomize prints even where that is wrong; refuse our extensions."),
    TYPE_FLAGS,
    option(
        "--load-restrictor",
        choices=list(_RESTRICTORS),
        default="LoadRestrictionsRootOnly",
        metavar="NAME",
        help="LoadRestrictionsNone lets a kustomization name files outside its folder.",
    ),
    _flag("--no-remote-bases", help="Refuse URLs and git repositories."),
    option(
        "--runtime",
        choices=["inprocess", "exec", "container"],
        default="inprocess",
        help="Where the functions run.",
    ),
    option("--catalog", default="", metavar="FILE", help="The catalog that names each function's image."),
    _flag("--enable-alpha-plugins", help="Run third-party functions."),
    _flag("--enable-exec", help="Also run those that are local programs."),
    option("-e", "--env", multiple=True, metavar="KEY[=VALUE]", help="A variable for third-party functions."),
    option("--mount", "mounts", multiple=True, metavar="SPEC", help="A mount for third-party containers."),
    _flag("--network", help="Give a network to third-party containers that ask for one."),
    option("--network-name", default="bridge", metavar="NAME", help="That network."),
    _flag("--as-current-user", help="Run third-party containers with your uid and gid."),
    _flag("--enable-helm", help="Render helmCharts."),
    HELM_COMMAND,
    option("--helm-api-versions", multiple=True, metavar="VERSION", help="For Capabilities.APIVersions."),
    option("--helm-kube-version", default="", metavar="VERSION", help="For Capabilities.KubeVersion."),
    _flag("--helm-debug", help="Pass --debug to helm."),
    # kustomize still takes these, but no longer lists them.
    option("--reorder", choices=["legacy", "none"], default="legacy", hidden=True),
    _flag("--enable-managedby-label", "managed_by_label", help="", hidden=True),
    _flag("--stack-trace", help="", hidden=True),
)
_REPORTING_FLAGS = parameters(
    _flag("--strict", help="Fail on any warning."),
    option("--silence", multiple=True, metavar="CODE", help="Do not report warnings with this code."),
    _flag("-v", "--verbose", help="Also show notes, such as kinds of unknown scope."),
)


def build_options(command: Callback) -> Callback:
    """Add the flags of `krm build`, which the command gets as `options: BuildOptions`."""

    @functools.wraps(command)
    def with_options(**arguments: Any) -> Any:
        arguments.pop("stack_trace")  # bad input has a message, never a trace
        options = BuildOptions(
            on_stderr=print_function_stderr,
            on_progress=show_progress,
            root_only=_RESTRICTORS[arguments.pop("load_restrictor")],
            remote_bases=not arguments.pop("no_remote_bases"),
            order="fifo" if arguments.pop("reorder") == "none" else "legacy",
        )
        named = take_fields(BuildOptions, arguments)
        return command(options=options.replace(**named), **arguments)

    return _BUILD_FLAGS(with_options)


def reporting_options(command: Callback) -> Callback:
    """Add `--strict`, `--silence` and `-v`, which the command gets as `reporting: Reporting`."""

    @functools.wraps(command)
    def with_reporting(strict: bool, silence: tuple[str, ...], verbose: bool, **arguments: Any) -> Any:
        codes = [code for listed in silence for code in listed.split(",")]
        return command(reporting=Reporting(strict, codes, verbose), **arguments)

    return _REPORTING_FLAGS(with_reporting)


def take_fields(options: type, arguments: dict[str, Any], leaving: str = "") -> dict[str, Any]:
    """Remove and return the arguments that are named like a field of the class of options."""
    names = options.__annotations__.keys() & arguments.keys() - {leaving}
    return {name: arguments.pop(name) for name in names}
