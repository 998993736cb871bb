"""Look-ups over the items of a ResourceList. Each table is built when first needed, then kept up."""

from collections.abc import Callable, Collection, Iterable

from krm.model.items.journal import Journal
from krm.model.resources.patterns import PatternIndex
from krm.model.resources.resource import Resource
from krm.model.resources.selector import Selector

Groups = list[dict[Resource, None]]

_TEXTS: dict[str, Callable[[Resource], Iterable[str]]] = {
    "name": lambda resource: [name.name for name in resource.names],
    "kind": lambda resource: [name.kind for name in resource.names],
    "namespace": lambda resource: [
        resource.namespace,
        "default",
        *(name.namespace for name in resource.names),
    ],
    "labels": lambda resource: _keys_and_pairs(resource.labels),
    "annotations": lambda resource: _keys_and_pairs(resource.annotations),
}
# Below this a scan beats building a table.
_FEW = 16


class Index:
    """Tables of candidates for look-ups. Callers verify each, since old entries are never removed."""

    def __init__(self, order: dict[Resource, int], journal: Journal) -> None:
        self._order = order
        self._journal = journal
        self._tables: dict[str, PatternIndex[Resource]] = {}
        # What the running function has been handed, with the labels and annotations last filed for each.
        self._held: dict[Resource, object] = {}

    def file(self, resource: Resource) -> None:
        """Enter the resource under what it is now."""
        for field, table in self._tables.items():
            for text in _TEXTS[field](resource):
                table.add(text, resource)

    def start_step(self) -> None:
        """Index the labels and annotations that the last function may have edited without saying so."""
        if "labels" in self._tables or "annotations" in self._tables:
            edited = self._held.keys() | self._journal.take("metadata")
            if len(edited) >= len(self._order):
                self._tables.pop("labels", None)
                self._tables.pop("annotations", None)
            else:
                for resource in edited:
                    self.file(resource)
        self._held.clear()

    def catch_up(self) -> None:
        """Index the labels and annotations that the running function has edited so far."""
        if len(self._order) <= _FEW:
            return
        held = self._held
        for resource in self._journal.take("metadata"):
            held.setdefault(resource, None)
        if "labels" not in self._tables and "annotations" not in self._tables:
            return
        for resource, filed in held.items():
            metadata = resource.body.get("metadata")
            if type(metadata) is dict and (metadata.get("labels"), metadata.get("annotations")) != filed:
                self.file(resource)
                held[resource] = resource.labels or None, resource.annotations or None

    def exact(self, **fields: str) -> list[Resource]:
        """Return candidates that have had this `name`, `kind` or `namespace`. An empty value is any."""
        if len(self._order) <= _FEW:
            return self._all()
        return self._narrowest(
            [self._table(field).entries.get(text, {})] for field, text in fields.items() if text
        )

    def for_selector(self, selector: Selector) -> list[Resource]:
        """Return candidates for a selector. Edits within this step count after `file` or `catch_up`."""
        return self._narrowest(self._choices(selector))

    def _choices(self, selector: Selector) -> Iterable[Groups]:
        for field in ("name", "kind", "namespace"):
            if pattern := getattr(selector, field):
                yield self._table(field).matching(pattern)
        for field in ("labels", "annotations"):
            for texts in selector.required_pairs(field):
                yield [self._table(field).entries.get(text, {}) for text in texts]

    def _narrowest(self, choices: Iterable[Groups]) -> list[Resource]:
        if len(self._order) <= _FEW:
            return self._all()
        best: Collection[Collection[Resource]] = [self._order]
        for groups in choices:
            best = min(best, groups, key=_size)
            if _size(best) <= _FEW:
                break
        found = {resource for group in best for resource in group if resource in self._order}
        self._journal.note(found)
        return sorted(found, key=self._order.__getitem__)

    def _all(self) -> list[Resource]:
        self._journal.note_all()
        return list(self._order)

    def _table(self, field: str) -> PatternIndex[Resource]:
        if field not in self._tables:
            table = self._tables[field] = PatternIndex()
            for resource in self._order:
                for text in _TEXTS[field](resource):
                    table.add(text, resource)
        return self._tables[field]


def _keys_and_pairs(pairs: dict[str, str]) -> list[str]:
    return [*pairs, *(f"{key}={value}" for key, value in pairs.items())]


def _size(groups: Iterable[Collection[Resource]]) -> int:
    return sum(map(len, groups))
