"""How a controller applies a unit: what it permits, in which order, by which method, and what it skips.

    applier = applier_of(unit)

Reviews read this interface and know no controller. `Applier` itself describes a folder that a person or a
pipeline applies, of which little can be said.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, cached_property
from importlib import import_module
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

from krm.gitops.core.field_patterns import FieldPattern
from krm.gitops.core.kinds import unit_kind, unit_kinds
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.units import Unit
from krm.kyaml.nodes import leaves
from krm.model.cluster.keys import Key
from krm.model.items.results import Result
from krm.model.resources.resource import Resource

T = TypeVar("T")
# "client-side" is `kubectl apply`, which keeps a copy of the object in an annotation.
Method = Literal["client-side", "server-side", "other"]


class Fate(NamedTuple):
    """What a controller does with an object that it no longer finds in git."""

    is_deleted: bool
    reason: str
    """A few words for a reviewer, such as "pruned", "uninstalled" or "prune is false"."""


class Stage(NamedTuple):
    """Objects that are applied together, once the stage before has succeeded."""

    name: str
    resources: Sequence[Resource]
    awaited: Sequence[Resource] = ()
    """The objects that must become ready for the stage to succeed."""
    is_atomic: bool = False
    """Whether a dry run of all objects comes first, so that one refusal keeps out all."""
    looked_up: Sequence[Resource] = ()
    """The objects, also of later stages, whose kinds the server must know before the stage starts."""


class IgnoredField(NamedTuple):
    """Fields whose change in git does not make the controller update an object."""

    pattern: FieldPattern
    reason: str
    is_kept: bool = True
    """False if the change is applied all the same whenever another change makes the unit sync."""
    doubt: str = ""
    """The condition under which the fields are ignored, if only the cluster can tell."""


class StaleSource(NamedTuple):
    """The controller goes on using an old copy of a unit's files."""

    reason: str
    is_whole_change: bool
    """False if other inputs changed too, so that a part of the difference is applied."""


class AppliedCluster:
    """The units of one walk, with the indexes that their appliers share."""

    def __init__(self, units: Sequence[Unit], objects: ClusterObjects, before: Sequence[Unit] = ()) -> None:
        """`before` has the units of the base, in a review."""
        self.units = units
        self.objects = objects
        self._before = before
        self._shared: dict[object, Any] = {}

    def of_kind(self, kind: str, destination: str) -> Sequence[Resource]:
        """Return the rendered objects of a kind in one of the clusters that the units apply to."""
        return self._by_kind.get((kind, destination), ())

    def had(self, kind: str, name: str) -> bool:
        """Return whether the base rendered an object, so that its absence is the change's doing."""
        return any(
            (each.kind, each.name) == (kind, name) for one in self._before for each in one.resources or ()
        )

    def shared(self, create: Callable[["AppliedCluster"], T]) -> T:
        if create not in self._shared:
            self._shared[create] = create(self)
        instance: T = self._shared[create]
        return instance

    @cached_property
    def _by_kind(self) -> dict[tuple[str, str], list[Resource]]:
        index: dict[tuple[str, str], list[Resource]] = {}
        for unit in self.units:
            for resource in unit.resources or ():
                index.setdefault((resource.kind, unit.destination), []).append(resource)
        return index


class Applier:
    """Describes how one unit is applied. Each `Renderer` names the subclass for its kind."""

    server_side_help: ClassVar[str] = ""
    """How to switch from client-side apply to server-side apply."""
    ordering_help: ClassVar[str] = ""
    """How to have one object applied before another."""
    is_beside_its_controller: ClassVar[bool] = False
    """Whether a declaration lies in the controller's own namespace, which so exists before any unit."""
    restricting_words: ClassVar[Sequence[str]] = ()
    """Whatever makes `is_restricted` true for other units has one of these in its files."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.declaration = unit.declaration
        self.resources: Sequence[Resource] = unit.resources or ()

    # What it permits

    def faults(self, cluster: AppliedCluster) -> Iterable[Result]:
        """Return what the controller refuses or ignores in the unit, although it renders."""
        return ()

    def is_restricted(self, cluster: AppliedCluster) -> bool:
        """Return whether `faults` may depend on objects anywhere in the cluster, such as roles."""
        return True

    def blockers(self, cluster: AppliedCluster) -> Iterable[Result]:
        """Return the faults that keep the controller from applying anything of the unit."""
        return ()

    def delay(self, cluster: AppliedCluster) -> str:
        """Return a few words on when the controller applies a change, if that is not at once."""
        return ""

    def drops_unknown_fields(self, resource: Resource) -> bool:
        """Return whether the controller removes the fields that the object's kind lacks."""
        return False

    def is_partial(self, resource: Resource) -> bool:
        """Return whether a manifest only adds fields to an object that the cluster has already."""
        # Any controller may apply a plain folder.
        kinds = [unit_kind(self.declaration)] if self.unit.renderer.is_controller else unit_kinds().values()
        marks = (kind.merge_annotation for kind in kinds if kind and kind.merge_annotation)
        return any(resource.annotations.get(key, "").lower() == value for key, value in marks)

    # In which order

    def stages(self) -> Sequence[Stage]:
        """Return the stages of the first apply to a new cluster. Empty if the order is unknown."""
        return ()

    def dependencies(self) -> Iterable[Key]:
        """Return the units that must be ready before the first stage."""
        return ()

    def awaits(self, child: Unit) -> bool:
        """Return whether an awaited declaration is ready only when the unit that it declares is."""
        return True

    def created_namespaces(self) -> Collection[str]:
        """Return the namespaces that the controller brings or creates by itself, before the first stage."""
        return ()

    def expected_groups(self) -> Collection[str]:
        """Return the API groups that a unit which was not expanded is known to define."""
        return ()

    def is_conditional(self, resource: Resource) -> bool:
        """Return whether the object may be rendered only once the cluster knows its kind."""
        return False

    # By which method

    def method(self, resource: Resource) -> Method:
        return "other"

    def recreates(self, resource: Resource) -> bool:
        """Return whether the controller deletes and creates an object when the server refuses an update."""
        return False

    def why_always_recreated(self, resource: Resource) -> str:
        """Return why each sync deletes and creates the object, even if it has not changed."""
        return ""

    # What it skips. A reason is a few words for a reviewer, and empty if nothing is skipped.

    def why_never_applied(self, resource: Resource) -> str:
        return ""

    def why_not_added(self, resource: Resource) -> str:
        """Return why a unit that is already installed does not create a new object."""
        return self.why_never_applied(resource)

    def why_not_updated(self, resource: Resource) -> str:
        return self.why_never_applied(resource)

    def ignored_fields(self, resource: Resource) -> Sequence[IgnoredField]:
        return ()

    def stale_source(self, old: Unit) -> StaleSource | None:
        """Return why a change to the unit's files since `old` does not reach the controller."""
        return None

    # What it deletes and does again

    def fate_on_removal(self, resource: Resource) -> Fate:
        """Return what happens to an object that the unit used to render."""
        return Fate(True, "")

    def fate_on_deletion(self, resource: Resource) -> Fate:
        """Return what happens to one of the unit's objects when its declaration is deleted."""
        return self.fate_on_removal(resource)

    def fate_of_unseen(self) -> Fate:
        """Return what deleting its declaration may do to the objects of a unit that is not rendered."""
        return self.fate_on_deletion(self.declaration)

    def is_source(self, resource: Resource) -> bool:
        """Return whether an object only tells units where their files are."""
        return False

    @classmethod
    def loss_of_settings(cls, secret: Resource, remaining: Iterable[Resource]) -> str:
        """Return what the controller loses with a Secret of its `settings_label`, whoever applies it."""
        return ""

    def why_dropped(self, old: Resource, new: Resource) -> str:
        """Return why a change to an object that is still rendered makes the controller delete it."""
        return ""

    def reinstalls(self, old: Unit) -> list[str]:
        """Return a sentence for each change since `old` that deletes the unit's objects and creates them."""
        return []

    def regenerated(self) -> Sequence[Resource]:
        """Return the objects that get new random values whenever the controller renders the unit."""
        return ()

    def dangers(self, old: Unit) -> list[str]:
        """Return what else a reviewer must know of the changes to the declaration since `old`."""
        return []


def is_deleted_as_hook(hook: Resource, *more_keys: str) -> bool:
    """Return whether a hook is deleted before or after each run, as Helm and Argo CD do by default."""
    texts = (hook.annotations.get(key, "") for key in ("helm.sh/hook-delete-policy", *more_keys))
    policies = set(",".join(texts).replace(",", " ").split())
    return not policies or not policies <= {"HookFailed", "hook-failed"}


def applier_of(unit: Unit) -> Applier:
    return _applier_named(unit.renderer.applier)(unit)


def appliers_set_up_by(secret: Resource) -> list[type[Applier]]:
    """Return the appliers whose `settings_label` a Secret, or the template of one, has."""
    labels = {path[-1] for path, _ in leaves(secret.body) if path[-2:-1] == ("labels",)}
    kinds = (each for each in unit_kinds().values() if each.settings_label in labels)
    return [_applier_named(_class_named(each.renderer).applier) for each in kinds]


@cache
def _applier_named(path: str) -> type[Applier]:
    found: type[Applier] = _class_named(path)
    return found


def _class_named(path: str) -> Any:
    module, _, name = path.partition(":")
    return getattr(import_module(module), name)
