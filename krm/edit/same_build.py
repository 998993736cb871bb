"""Tell whether two builds print the same, and if not, where they differ. No value is quoted."""

from typing import NamedTuple

from krm.base.errors import InputError
from krm.base.source import format_path
from krm.kyaml.nodes import leaves, to_json_data
from krm.model.resources.resource import Resource
from krm.orchestrator.building import build, format_resources
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.load.paths import Directory

_MOST_SHOWN = 5


class Built(NamedTuple):
    text: str
    resources: dict[tuple[str, ...], Resource]  # by id


def try_build(directory: str | Directory, loader: Loader) -> Built | InputError:
    try:
        resources = list(build(directory, loader))
        return Built(format_resources(resources), {resource.id: resource for resource in resources})
    except InputError as error:
        loader.censor(error)
        return error


def describe_differences(old: Built, new: Built) -> str:
    """Return a line for each of the first few objects that differ."""
    lines = [f"{resource} is gone" for id, resource in old.resources.items() if id not in new.resources]
    for id, resource in new.resources.items():
        if id not in old.resources:
            lines.append(f"{resource} is new")
            continue
        before, after = (dict(leaves(to_json_data(each.body))) for each in (old.resources[id], resource))
        for path in before | after:
            if repr(before.get(path, ())) != repr(after.get(path, ())):
                lines.append(f"{resource} differs at {format_path(path)}")
                break
    if len(lines) > _MOST_SHOWN:
        lines[_MOST_SHOWN:] = [f"and {len(lines) - _MOST_SHOWN} more"]
    return "\n".join(lines) or "only the order or empty fields differ"
