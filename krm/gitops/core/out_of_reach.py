"""Builds that stop at what krm may not fetch or run, or cannot reach. That is no fault of theirs."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from krm.base.codes import code_named
from krm.base.errors import (
    FunctionDisabled,
    HelmDisabled,
    InputError,
    RemoteDisabled,
    ResourceDuplicate,
    ServerFault,
)
from krm.model.items.results import Result
from krm.orchestrator.load.files import WORK_TREE, read_file
from krm.orchestrator.load.kustomization import FILE_NAMES
from krm.orchestrator.load.paths import is_inside
from krm.orchestrator.options import BuildOptions

REASONS = {
    "remote-disabled": "it has a remote base, and --no-remote-bases is given",
    "remote-failed": "the server of a remote base cannot be reached",
    "helm-disabled": "a chart needs --enable-helm",
    "helm-failed": "the repository of a chart cannot be reached",
    "function-disabled": "it runs a function that is not enabled",
}
LEADING_FURTHER = (*FILE_NAMES, "Chart.yaml", "requirements.yaml", "helmfile.yaml", ".jsonnet", ".libsonnet")
_PATH_UPWARDS = re.compile(r"""\.\./[^\s"',\]}\0]*""")


def why_out_of_reach(error: InputError) -> str:
    """Return a few words for `Unit.unknown`, or nothing if the error is the repository's."""
    is_out_of_reach = isinstance(error, ServerFault | RemoteDisabled | HelmDisabled | FunctionDisabled)
    return REASONS.get(error.code, "") if is_out_of_reach else ""


def local_part_options(options: BuildOptions, reason: str) -> list[BuildOptions]:
    """Return the options to try in turn for what needs no server: with the charts, and then without.

    `reason` has stopped the whole build. A chart's repository that has just failed is not asked again.
    """
    has_charts = options.enable_helm and reason != REASONS["helm-failed"]
    local = options.replace(remote_bases=False, local_part=True, enable_helm=has_charts)
    return [local, local.replace(enable_helm=False)] if local.enable_helm else [local]


def holds_for_the_whole(error: InputError, is_planned: bool) -> bool:
    """Return whether an error of a build with `local_part` is certain. A step may miss what was left out."""
    return not why_out_of_reach(error) and (not is_planned or isinstance(error, ResourceDuplicate))


def about_the_local_part(results: Iterable[Result]) -> list[Result]:
    """Return the results of a build with `local_part`. What matched nothing may be meant for the rest."""
    return [each for each in results if not code_named(each.code).unmatched]


def possible_inputs_of(folder: str, root: str, entries: Iterable[str] = ()) -> set[str]:
    """Return all below `root` that rendering a folder and some `entries` might read, as `Unit.inputs`."""
    found: set[str] = set()
    pending = [
        folder,
        *(os.path.realpath(os.path.join(folder, entry)) for entry in entries if "\0" not in entry),
    ]
    while pending:
        path = pending.pop()
        is_folder = os.path.isdir(path)
        if (name := f"{path}/" if is_folder else path) in found or not is_inside(path, root):
            continue
        found.add(name)
        with suppress(InputError):
            for file in WORK_TREE.files_below(path) if is_folder else [path]:
                if file.endswith(LEADING_FURTHER):
                    above = paths_upwards(_with_function_configs(file))
                    pending += [os.path.realpath(f"{os.path.dirname(file)}/{entry}") for entry in above]
    return found


def _with_function_configs(file: str) -> str:
    """Return a file's text and, for a kustomization with functions, that of the YAML files that it names."""
    text = read_file(file).text
    names = re.findall(r"[\w./-]+\.ya?ml", text) if re.search(r"(generato|transforme)rs\W?:", text) else ()
    paths = filter(os.path.isfile, (f"{os.path.dirname(file)}/{name}" for name in names if ".." not in name))
    return "\n".join([text, *(read_file(path).text for path in paths)])


def paths_upwards(text: str) -> list[str]:
    """Return the paths with `../` in a text. It is not parsed, since it may be the broken file."""
    return _PATH_UPWARDS.findall(text)
