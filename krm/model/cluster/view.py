"""A cluster as a validator function sees it: the items, and what the config says about their units.

@function("check-owners", OwnersValidator, idempotent=True, copies=False)
def run(items: ResourceList, config: OwnersValidator) -> None:
    cluster = Cluster(items, config.units)
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

from krm.base.errors import InputError
from krm.model.cluster.keys import Key
from krm.model.cluster.pods import PodTemplate, pod_template
from krm.model.resources.resource import Resource
from krm.model.typed.model import Model

MOST_UNITS_WITH_A_MISTAKE = 3
"""An object that more units rely on exists, although git lacks it, or the cluster would not work."""
# The labels by which controllers mark what they apply, the innermost owner first.
_OWNER_LABELS = {
    "helm.toolkit.fluxcd.io": "HelmRelease",
    "resourceset.fluxcd.controlplane.io": "ResourceSet",
    "kustomize.toolkit.fluxcd.io": "Kustomization",
}
_TRACKING_ID = "argocd.argoproj.io/tracking-id"


class UnitEntry(Model):
    """What a controller reconciles as one, such as a Flux Kustomization or an Application."""

    title: str
    """What messages call the unit."""
    kind: str = ""
    """The kind of the declaration, if that is not among the items."""
    declaration: int | None = None
    """The index of the item that declares the unit."""
    items: Sequence[int] = ()
    """The indexes of the items that the unit applies."""
    out_of_sight: bool = False
    """Whether the unit applies more than `items`, or failed."""
    variables: Sequence[str] = ()
    """The names of the Flux variables that the unit takes from ConfigMaps and Secrets."""
    unknown_variables: Sequence[str] = ()
    """The variables without a default that were left as `${NAME}`, since only the cluster has them."""


class Unit:
    """A `UnitEntry` with its items in place of their indexes."""

    def __init__(self, entry: UnitEntry, declaration: Resource | None, resources: list[Resource]) -> None:
        self.entry = entry
        self.declaration = declaration
        self.resources = resources
        self.kind = declaration.kind if declaration else entry.kind

    def __str__(self) -> str:
        return self.entry.title


class Cluster:
    """The items of one cluster. Without `units`, each item's owner is read from its controller's marks."""

    def __init__(self, items: Iterable[Resource], units: Sequence[UnitEntry] = ()) -> None:
        self.resources = list(items)
        self._by_kind: dict[str, list[Resource]] = {}
        for resource in self.resources:
            self._by_kind.setdefault(resource.kind, []).append(resource)
        self.units = [self._resolve(entry) for entry in units] or self._marked_units()

    def of_kind(self, *kinds: str) -> list[Resource]:
        return [resource for kind in kinds for resource in self._by_kind.get(kind, ())]

    @cached_property
    def owners(self) -> dict[Resource, Unit]:
        """The unit that applies each item. What is applied by hand, such as a first Application, has none."""
        return {resource: unit for unit in self.units for resource in unit.resources}

    @cached_property
    def pods(self) -> list[PodTemplate]:
        return list(filter(None, map(pod_template, self.resources)))

    def _resolve(self, entry: UnitEntry) -> Unit:
        try:
            declaration = None if entry.declaration is None else self.resources[entry.declaration]
            return Unit(entry, declaration, [self.resources[index] for index in entry.items])
        except IndexError:
            message = f"{entry.title} names an item that does not exist; there are {len(self.resources)}"
            raise InputError("field-value", message, entry.at) from None

    def _marked_units(self) -> list[Unit]:
        by_owner: dict[Key | None, list[Resource]] = {}
        for resource in self.resources:
            by_owner.setdefault(_marked_owner(resource), []).append(resource)
        declarations = {Key.of(each): each for each in self.of_kind(*_OWNER_LABELS.values(), "Application")}
        return [
            Unit(
                UnitEntry(title=f"{key.kind} {key.full_name}", kind=key.kind),
                declarations.get(key),
                resources,
            )
            if key
            else Unit(UnitEntry(title="the input"), None, resources)
            for key, resources in by_owner.items()
        ]


def _marked_owner(resource: Resource) -> Key | None:
    labels = resource.labels
    for group, kind in _OWNER_LABELS.items():
        if name := labels.get(f"{group}/name"):
            return Key(kind, labels.get(f"{group}/namespace", ""), name)
    if application := resource.annotations.get(_TRACKING_ID, "").partition(":")[0]:
        namespace, _, name = application.rpartition("_")
        return Key("Application", namespace or "argocd", name)
    return None
