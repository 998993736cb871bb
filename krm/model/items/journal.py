"""Which items may have been edited since a reader last looked, so that it need not look at all again.

Bodies are plain dicts, so edits cannot be seen. But a function can edit only what it was handed, and
the ResourceList notes here all that it hands out, gains and loses.
"""

from collections.abc import Collection, Hashable, Mapping

from krm.model.resources.resource import Resource


class Journal:
    def __init__(self, items: Mapping[Resource, object]) -> None:
        self._items = items
        self._noted: dict[Hashable, dict[Resource, None]] = {}
        self._up_to_date: set[Hashable] = set()  # readers that have missed nothing but what is noted

    def note(self, resources: Collection[Resource], by: Hashable = None) -> None:
        """Tell every reader that these may be edited, except `by`, which knows what it does to them."""
        for reader, noted in self._noted.items():
            if reader != by:
                noted.update(dict.fromkeys(resources))

    @property
    def items(self) -> Collection[Resource]:
        """Return the items for a look that edits nothing, and so is not noted."""
        return self._items

    def note_all(self) -> None:
        """Tell every reader that any item may be edited."""
        self._up_to_date.clear()

    def take(self, reader: Hashable) -> Collection[Resource]:
        """Return what was noted since the reader's last call, removed items too. The first call gives all."""
        noted = self._noted.get(reader, {})
        self._noted[reader] = {}
        if reader in self._up_to_date:
            return noted
        self._up_to_date.add(reader)
        return dict.fromkeys(self._items) | noted
