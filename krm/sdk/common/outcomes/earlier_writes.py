"""Remember what an entry wrote, to warn when a later entry of the same kustomization undoes it.

earlier = standing_writes(resource, config, key="replicas")
...  # edit the resource
report_undone(items, resource, earlier, config.at, "remove one of the two")
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from krm.base.source import Path, Place, format_path
from krm.kyaml.nodes import dig
from krm.kyaml.scalars import text_of
from krm.model.items.resource_list import ResourceList
from krm.model.resources.annotation_names import DECLARED_AT, EARLIER_WRITES
from krm.model.resources.named_paths import NamedPath, format_named_path, texts_at, values_at
from krm.model.resources.resource import Resource
from krm.sdk.declaration.config import Config

# For one resource only this many are kept, the latest, so that a long row of patches stays linear.
MOST_WRITES = 48
_MOST_NAMED = 3


class Write(NamedTuple):
    path: NamedPath
    text: str | None  # None if the entry removed the field
    text_before: str | None
    entry: str  # such as "patches[0]"
    is_specific: bool  # whether the entry is for this resource alone
    selector: str = ""  # of a patch that is not

    def holds_in(self, resource: Resource) -> bool:
        found = texts_at(resource.body, self.path)
        return not found if self.text is None else self.text in found


def declared_at(config: Config) -> tuple[str, str]:
    """Return the file that holds the config, and the entry in it, such as "patches[0]" or ""."""
    if config.metadata and (sent := dig(dict(config.metadata), "annotations", DECLARED_AT)):
        file, _, entry = text_of(sent).rpartition("#")
        return file, entry
    at = config.at
    entry = (
        f"{at.path[0]}[{at.path[1]}]"
        if len(at.path) == 2 and type(at.path[1]) is int
        else format_path(at.path)
    )
    return at.source.name if at.source else "", entry


def remember_writes(resource: Resource, config: Config, writes: Iterable[Write]) -> None:
    """Add to what the config's file has written. What other files wrote is forgotten."""
    if lines := [_encoded(write) for write in writes]:
        file = declared_at(config)[0]
        kept = (_lines(resource, file) + lines)[-MOST_WRITES:]
        resource.marks = resource.marks | {EARLIER_WRITES: "\n".join([file, *kept])}


def remembered_writes(resource: Resource, config: Config) -> list[Write]:
    """Return what earlier entries of the config's file wrote."""
    if EARLIER_WRITES not in resource.marks:
        return []
    return [_decoded(line) for line in _lines(resource, declared_at(config)[0])]


def others_list_writes(resource: Resource, config: Config) -> list[Write]:
    """Return the writes of another file into lists whose elements have no names."""
    file, *lines = resource.marks.get(EARLIER_WRITES, "").split("\n")
    return [_decoded(line) for line in lines if "[]" in line] if file != declared_at(config)[0] else []


def standing_writes(resource: Resource, config: Config, key: str) -> list[Write]:
    """Return the remembered writes to a field called `key` that still hold."""
    if f'"{key}"]' not in resource.marks.get(EARLIER_WRITES, ""):
        return []
    return [
        each
        for each in remembered_writes(resource, config)
        if each.path[-1] == key and each.holds_in(resource)
    ]


def report_undone(
    items: ResourceList, resource: Resource, earlier: Sequence[Write], at: Place, help: str
) -> list[Write]:
    """Warn of the earlier writes that no longer hold, and return them."""
    undone = [write for write in earlier if not write.holds_in(resource)]
    for entry in dict.fromkeys(write.entry for write in undone):
        paths = list(dict.fromkeys(write.path for write in undone if write.entry == entry))
        message = f"this undoes what {entry or 'an earlier entry'} did to {list_paths(paths)} of {resource}"
        field = locate(resource, paths[0])
        items.warn("entry-undone", message, at=at, help=help, resource=resource, field=field)
    return undone


def list_paths(paths: Sequence[NamedPath]) -> str:
    """Return the first few paths as text, with the number of the rest."""
    more = f" and {len(paths) - _MOST_NAMED} more" if len(paths) > _MOST_NAMED else ""
    return ", ".join(map(format_named_path, paths[:_MOST_NAMED])) + more


def locate(resource: Resource, path: NamedPath) -> Path:
    """Return where the field is or, if it is gone, the first key or the list that lacks it."""
    location: Path = ()
    for length, step in enumerate(path, 1):
        found = values_at(resource.body, path[:length])
        if not found:
            return (*location, step) if isinstance(step, str) else location
        location = found[0][0]
    return location


def _lines(resource: Resource, file: str) -> list[str]:
    mark = resource.marks.get(EARLIER_WRITES, "")
    return mark[len(file) + 1 :].split("\n") if mark.startswith(file + "\n") else []


# The layers of a large build repeat the same patches.
@lru_cache(maxsize=1024)
def _encoded(write: Write) -> str:
    import json

    return json.dumps(write)


@lru_cache(maxsize=1024)
def _decoded(line: str) -> Write:
    import json

    path, *rest = json.loads(line)
    return Write(tuple(step if isinstance(step, str) else tuple(step) for step in path), *rest)
