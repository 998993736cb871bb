"""The flags of the commands that work on a repository. Each decorator gives `options: RepositoryOptions`."""

import functools
import re
from typing import Any

from krm.cli.options import HELM_COMMAND, TYPE_FLAGS, build_options, take_fields
from krm.cli.syntax import Callback, UsageError, option, parameters
from krm.gitops.core.options import RepositoryOptions
from krm.orchestrator.options import BuildOptions

_SOURCE = (
    r"[A-Z]\w+/[^/=]+/[^/=]+|[a-z][a-z0-9+.-]*://[^=]+|[\w.-]+@[\w.-]+:[^=]+|[\w-]+(?:[.:][\w-]+)+/[^=]+"
)


def _parse_local_sources(values: tuple[str, ...]) -> dict[str, str]:
    pairs = [pair for value in values for pair in re.split(rf",(?=(?:{_SOURCE})=)", value)]
    if not all(re.fullmatch(rf"(?:{_SOURCE})=.+", pair) for pair in pairs):
        raise UsageError(
            "write URL=DIR, or Kind/namespace/name=DIR, as in GitRepository/flux-system/apps=../apps"
        )
    return {source: folder for source, _, folder in (pair.partition("=") for pair in pairs)}


_REPOSITORY_FLAGS = parameters(
    option("--source", default="", metavar="ROOT", help="The repository, if not the git root."),
    option(
        "--local-sources",
        multiple=True,
        metavar="SOURCE=DIR",
        convert=_parse_local_sources,
        help="The folder of another source, given by its URL or as KIND/NAMESPACE/NAME.",
    ),
    option(
        "--vars-from", multiple=True, metavar="FILE", help="ConfigMaps and Secrets that only the cluster has."
    ),
    option("--strict-substitute", is_flag=True, help="Fail on an unset variable that has no default."),
    option(
        "--kube-version",
        default="",
        metavar="VERSION",
        help="The version of Kubernetes. By default the newest known.",
    ),
)
clusters_option = option(
    "--clusters", "argocd_clusters", default="", metavar="FILE", help="Argo CD's cluster Secrets."
)
_REVIEW_FLAGS = parameters(
    option("--exclude", multiple=True, metavar="GLOB", help="Leave out these paths, as in .gitignore."),
    clusters_option,
)
_CONTROLLER_FLAGS = parameters(
    TYPE_FLAGS,
    option("--no-remote-bases", is_flag=True, help="Fetch nothing: no URL, git repository or chart."),
    option("--enable-helm", is_flag=True, help="Render charts, with the helm program."),
    HELM_COMMAND,
)
name_option = option("--name", default="", metavar="[NAMESPACE/]NAME", help="Only the unit of this name.")
check_images_option = option(
    "--check-images", is_flag=True, help="Ask the registries whether the images and chart versions exist."
)
recursive_option = option("-r", "--recursive", is_flag=True, help="Also render the units in the output.")


def rendering_options(command: Callback) -> Callback:
    """Add the flags of `check`, `diff`, `explain` and `list`, which include those of `krm build`."""

    @functools.wraps(command)
    def with_options(options: BuildOptions, **arguments: Any) -> Any:
        named = take_fields(RepositoryOptions, arguments, leaving="base")
        base = arguments.get("base") or ""
        return command(
            options=RepositoryOptions(build=options, base=base, keeps_unknown=True, **named), **arguments
        )

    return parameters(_REPOSITORY_FLAGS, _REVIEW_FLAGS, build_options)(with_options)


def controller_options(command: Callback) -> Callback:
    """Add the flags of `flux build` and `argocd build`. A command's own flags may set further options."""

    @functools.wraps(command)
    def with_options(no_remote_bases: bool, **arguments: Any) -> Any:
        build = BuildOptions(
            remote_bases=not no_remote_bases, **take_fields(BuildOptions, arguments, "kube_version")
        )
        return command(
            options=RepositoryOptions(build=build, **take_fields(RepositoryOptions, arguments)), **arguments
        )

    return parameters(_REPOSITORY_FLAGS, _CONTROLLER_FLAGS)(with_options)
