"""Find the line of a kpt step's config that gave a field its value."""

from krm.base.source import Path, Place, format_path
from krm.kyaml.nodes import leaves
from krm.kyaml.scalars import text_of
from krm.model.items.comments import LineComments
from krm.model.resources.resource import Resource

_IDENTITY = ("apiVersion", "kind", "metadata")


def place_in_config(config: Resource, resource: Resource, path: Path, old: object, new: object) -> Place:
    """Return the setter, the value or the field path that explains a write, or else the config's start."""
    entries = {at: text_of(value) for at, value in leaves(config.body) if at[0] not in _IDENTITY}
    comments = LineComments().of(resource)
    comment = comments.get(path) or comments.get(path[:-1], "")  # a list's setter stands above its elements
    setters = {at: text for at, text in entries.items() if f"${{{at[-1]}}}" in comment}
    was, now = text_of(old), text_of(new)
    candidates = (
        (at for at, text in setters.items() if text not in was),
        setters,
        (at for at, text in entries.items() if text == now and at[-1:] == path[-1:]),
        (at for at, text in entries.items() if text == format_path(path)),
        (at for at, text in entries.items() if text and text == now),
        (at for at, text in entries.items() if text in now and text not in was),
    )
    return config.at.child(*next((at for each in candidates for at in each), next(iter(entries), ())[:1]))
