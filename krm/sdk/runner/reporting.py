"""Results for a host other than `krm build`: as entries of `results`, and as the same text for stderr."""

from krm.base.source import Path, Place
from krm.kyaml.nodes import Map
from krm.model.items.results import Result, printable
from krm.model.resources.resource import Resource
from krm.sdk.runner.pointers import path_of
from krm.sdk.runner.wire import Envelope
from krm.sdk.runner.wire_results import encode_result, file_of


def report(result: Result, envelope: Envelope | None, *, true_files: bool) -> tuple[Map, str]:
    """Return the entry and the text of a result. `true_files` is false where the host makes up paths."""
    at = result.at
    while at and at.source and at.source.inside:
        at = at.source.inside
    if at is None or at.source is None or envelope is None:
        return encode_result(result), str(result)
    if at.source is not envelope.at.source:
        return encode_result(result) | {"file": {"path": at.source.name}}, str(result)

    owner, field = _owner(envelope, at)
    if result.resource is None and owner is not None and owner.name:
        result = result._replace(resource=owner, field=field)
    entry = encode_result(result)
    if true_files and owner and (file := file_of(owner)):
        # A line of the host's own text would mean nothing to the user.
        return entry | {"file": file}, f"{printable(file['path'])}: {result._replace(at=None)}"
    entry.pop("file", None)
    return entry, str(result)


def _owner(envelope: Envelope, at: Place) -> tuple[Resource | None, Path]:
    """Return the item or the config that a place lies in, and the path within that."""
    path = path_of(at)
    if path[:1] == ("functionConfig",) and envelope.config is not None:
        return Resource(envelope.config), path[1:]
    if path[:1] == ("items",) and len(path) > 1 and isinstance(path[1], int):
        return envelope.items[path[1]], path[2:]
    return None, ()
