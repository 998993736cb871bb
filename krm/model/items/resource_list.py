"""The items that a function works on, and the results that it reports.

for resource in items.select(Selector(kind="Deployment")):
    items.rename(resource, name=f"{resource.name}-v2")
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from krm.base.errors import InputError, Severity
from krm.base.source import Place
from krm.base.suggestion import Suggestion, did_you_mean
from krm.kyaml.nodes import in_metadata
from krm.kyaml.scalars import string_over
from krm.model.items.index import Index
from krm.model.items.journal import Journal
from krm.model.items.results import Result
from krm.model.resources.annotation_names import UNRECORDED_NAME
from krm.model.resources.fieldspec import FieldSpec
from krm.model.resources.resource import FieldPath, Resource
from krm.model.resources.selector import Selector
from krm.model.schema.types import Schema

if TYPE_CHECKING:
    from krm.model.items.comments import LineComments

T = TypeVar("T")


class ResourceList:
    # Whether advice may name the fields of a kustomization and the flags of `krm build`.
    has_kustomization = True

    def __init__(
        self,
        resources: Iterable[Resource] = (),
        schema: Schema | None = None,
        results: list[Result] | None = None,
    ) -> None:
        self.schema = schema or Schema()
        self.results = [] if results is None else results
        # Items that the host wants left alone, such as kpt's local-config ones. They may be read.
        self.read_only: list[Resource] = []
        # The comments behind the items' values. None in a build, which drops them.
        self.comments: LineComments | None = None
        self._order: dict[Resource, int] = {}
        self._added = 0
        self._ids: dict[tuple[str, ...], Resource] | None = None
        self._function_cache: dict[object, Any] = {}
        self._last_function: object = None
        self._lasting_cache: dict[object, Any] = {}
        self.journal = Journal(self._order)
        self.index = Index(self._order, self.journal)
        for resource in resources:
            self._append(resource)

    def __iter__(self) -> Iterator[Resource]:
        self.journal.note_all()
        return iter(list(self._order))

    def __len__(self) -> int:
        return len(self._order)

    def __contains__(self, resource: object) -> bool:
        return resource in self._order

    def add(self, resource: Resource) -> None:
        """Append a resource. Its id must be new."""
        ids = self._unique_ids()
        resource.read_identity()  # a copy gets its own name before it is added
        self._append(resource)
        _claim_id(ids, resource)

    def take_over(self, resources: Collection[Resource]) -> None:
        """For the orchestrator: `add` many at once, whose identity is known to be up to date."""
        ids = self._unique_ids()
        self._function_cache.clear()
        self.journal.note(resources)
        for resource in resources:
            self._enter(resource)
            _claim_id(ids, resource)

    def remove(self, resource: Resource) -> None:
        del self._order[resource]
        self.journal.note((resource,))
        if self._ids:
            self._ids.pop(resource.id, None)

    def replace_all(self, resources: Iterable[Resource]) -> None:
        """Make these the items, in this order."""
        resources = list(resources)
        self._order.clear()
        self._ids = None
        self._function_cache.clear()
        self._lasting_cache.clear()
        self.journal = Journal(self._order)
        self.index = Index(self._order, self.journal)
        for resource in resources:
            self._append(resource)

    def select(self, selector: Selector) -> list[Resource]:
        """Return the items that a patch with this target would change."""
        if selector.label_selector or selector.annotation_selector:
            self.index.catch_up()
        return [resource for resource in self.index.for_selector(selector) if selector.matches(resource)]

    def find_by_name(self, name: str) -> list[Resource]:
        """Return the items that have exactly this name, or once had it."""
        candidates = self.index.exact(name=name)
        return [each for each in candidates if any(known.name == name for known in each.names)]

    def scale_field(self, resource: Resource) -> FieldSpec | None:
        """Return the field that holds a custom resource's replicas, if a listed CRD names one."""
        path = self.schema.scale_path(resource.group, resource.version, resource.kind)
        return FieldSpec(path=path, create=True) if path else None

    def find_by_id(self, wanted: Resource) -> list[Resource]:
        """Return the items that have the id of `wanted`, or once had it."""
        wanted.cluster_scoped = self.schema.is_cluster_scoped(wanted.group, wanted.version, wanted.kind)
        name = wanted.current
        return [
            resource
            for resource in self.index.exact(name=name.name, namespace=name.namespace)
            if (name in resource.previous or (resource.name == name.name and resource.current == name))
            and resource.api_version == wanted.api_version
        ]

    def help_for_missing(self, wanted: Resource) -> str:
        """Return a hint at what was meant when `find_by_id` finds nothing."""
        for resource in self.index.exact(name=wanted.name, kind=wanted.kind):
            if resource.kind == wanted.kind and wanted.name in (name.name for name in resource.names):
                text = f"there is {resource.api_version} {resource}; apiVersion and namespace must match too"
                pairs = (wanted.api_version, resource.api_version), (wanted.namespace, resource.namespace)
                return next((Suggestion(a, b, text) for a, b in pairs if a and b and a != b), text)
        same_kind = (each.name for each in self.index.exact(kind=wanted.kind) if each.kind == wanted.kind)
        return did_you_mean(wanted.name, same_kind)

    def rename(self, resource: Resource, *, name: str | None = None, namespace: str | None = None) -> None:
        """Rename or move an item, so that references to it follow."""
        resource.remember_name()
        for field, text in (("name", name), ("namespace", namespace)):
            if text is not None:
                resource.set_metadata(field, string_over(in_metadata(resource.body, field), text))
        self.changed(resource)

    def changed(self, resource: Resource) -> None:
        """Say that an item's type, name or namespace may have been edited in its body."""
        before, old_name = resource.id, resource.name
        resource.read_identity()
        if resource.name != old_name and not (resource.previous and resource.previous[-1].name == old_name):
            resource.marks = {UNRECORDED_NAME: old_name} | resource.marks
        resource.cluster_scoped = self.schema.is_cluster_scoped(
            resource.group, resource.version, resource.kind
        )
        if resource not in self._order:  # a copy that is not added yet must not take its original's place
            return
        if self._ids and (after := resource.id) != before:
            self._ids.pop(before, None)
            if self._ids.setdefault(after, resource) is not resource:
                self._ids = None  # a later step may part the two again
        self.index.file(resource)

    def require_unique_ids(self) -> None:
        """Raise InputError if two items have the same id."""
        self._unique_ids()

    def warn(
        self,
        code: str,
        message: str,
        *,
        at: Place | None = None,
        help: str = "",
        resource: Resource | None = None,
        field: FieldPath = (),
        severity: Severity = "warning",
        cause: str = "",
        is_suspicion: bool = False,
    ) -> None:
        """Report a result. `at` is the entry at fault; by default, the field of the resource.

        Results with the same code and `cause` are shown as one. A warning that `is_suspicion` is
        a note in a plain check of a large repository.
        """
        if isinstance(field, str):
            from krm.model.resources.accessors import resolve_path

            field = resolve_path(resource, field) if field else ()
        if resource is not None and (at is None or (at.source is None and not at.path)):
            at = resource.place_of(field)
        self.results.append(
            Result(severity, code, message, at, help, resource, field, cause=cause, is_suspicion=is_suspicion)
        )

    def start_step(self, function: object) -> None:
        """Drop what is stale before a function runs: what another function cached, and edited labels."""
        if function is not self._last_function:
            self._last_function = function
            self._function_cache.clear()
        self.index.start_step()

    def cached_for_function(self, key: object, compute: Callable[[], T]) -> T:
        """Return `compute()`, remembered until an item is added or another function runs."""
        return _stored(self._function_cache, key, compute)

    def cached_across_steps(self, key: object, create: Callable[[], T]) -> T:
        """Return `create()`, remembered across all steps. An index kept here must follow the journal."""
        return _stored(self._lasting_cache, key, create)

    def _append(self, resource: Resource) -> None:
        self._function_cache.clear()
        self.journal.note((resource,))
        self._enter(resource)

    def _enter(self, resource: Resource) -> None:
        resource.cluster_scoped = self.schema.is_cluster_scoped(
            resource.group, resource.version, resource.kind
        )
        self._order[resource] = self._added
        self._added += 1
        self.index.file(resource)

    def _unique_ids(self) -> dict[tuple[str, ...], Resource]:
        if self._ids is None:
            ids: dict[tuple[str, ...], Resource] = {}
            for resource in self._order:
                _claim_id(ids, resource)
            self._ids = ids
        return self._ids


def _stored(store: dict[object, Any], key: object, create: Callable[[], T]) -> T:
    if key not in store:
        store[key] = create()
    value: T = store[key]
    return value


def _claim_id(ids: dict[tuple[str, ...], Resource], resource: Resource) -> None:
    first = ids.setdefault(resource.id, resource)
    if first is not resource:
        position = first.at.position()
        if position and position == resource.at.position():
            help = "its file is included twice; include it once, or give each copy its own name or namespace"
        else:
            help = f"the first is at {position}; to change it, use a patch" if position else ""
        raise InputError("resource-duplicate", f"{resource} appears twice", resource.at, help)
