"""One cluster as one side of a diff renders it, with its objects indexed by what identifies them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from krm.gitops.core.applier import AppliedCluster, applier_of
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.units import Unit
from krm.kyaml.edit.comparing import same
from krm.kyaml.nodes import dig
from krm.model.cluster.keys import Key
from krm.model.items.findings import Policy, settle
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.review.diff.reporting.report import Identity

if TYPE_CHECKING:
    from krm.apiserver.validator import Validator

# Kinds that left the group `extensions` and are the same objects in their new one.
_MOVED_KINDS = {
    **dict.fromkeys(("DaemonSet", "Deployment", "ReplicaSet"), "apps"),
    **dict.fromkeys(("Ingress", "NetworkPolicy"), "networking.k8s.io"),
    "PodSecurityPolicy": "policy",
}
# The two sides' plain kustomizations are paired whatever their folders are called.
_PLAIN = Key("", "", "")


class Address(NamedTuple):
    identity: Identity
    destination: str

    @classmethod
    def of(cls, resource: Resource, unit: Unit) -> "Address":
        namespace = "" if resource.cluster_scoped or resource.namespace == "default" else resource.namespace
        group = _MOVED_KINDS.get(resource.kind, "") if resource.group == "extensions" else ""
        # Argo CD's hooks may leave their name to the server.
        name = resource.name or str(dig(resource.body, "metadata", "generateName") or "")
        return cls(Identity(resource.kind, namespace, name, group or resource.group), unit.destination)


class Owned(NamedTuple):
    resource: Resource
    unit: Unit


class Side:
    def __init__(self, units: Sequence[Unit], objects: ClusterObjects | None = None) -> None:
        self._applied = AppliedCluster(units, objects) if objects is not None else None
        self._refusals: dict[Unit, str] = {}
        self._as_before: dict[Unit, bool] = {}
        self.units = {pairing_key(unit): unit for unit in units}
        self.objects: dict[Address, list[Owned]] = {}
        """One object can be rendered twice: in two versions, or by two units."""
        self._children: dict[Unit | None, list[Unit]] = defaultdict(list)
        for unit in units:
            self._children[unit.parent].append(unit)
            for resource in unit.resources or ():
                self.objects.setdefault(Address.of(resource, unit), []).append(Owned(resource, unit))

    @cached_property
    def validator(self) -> "Validator":
        from krm.review.validation.clusters import validator_of

        return validator_of(list(self.units.values()))

    def why_refused(self, unit: Unit) -> str:
        """Return why the controller applies nothing of a unit."""
        if self._applied and unit not in self._refusals:
            self._refusals[unit] = first_reported(applier_of(unit).blockers(self._applied), unit)
        return self._refusals.get(unit, "")

    def delay_of(self, unit: Unit) -> str:
        return applier_of(unit).delay(self._applied) if self._applied else ""

    def renders_as_before(self, former: Unit, unit: Unit) -> bool:
        """Return whether a unit's former declaration gives its former objects from this side's files too."""
        if self._applied and former.is_complete and unit not in self._as_before:
            again = unit.renderer.render(former.declaration, unit.parent, self._applied.objects.unrecorded())
            before, after = ([each.body for each in one.resources or ()] for one in (former, again))
            self._as_before[unit] = again.is_complete and same(before, after)
        return self._as_before.get(unit, False)

    def counterpart(self, unit: Unit) -> Unit | None:
        """Return this side's form of a unit of the other side."""
        return self.units.get(pairing_key(unit))

    def renders(self, resource: Resource, unit: Unit) -> bool:
        """Return whether any unit here renders what a unit of the other side does."""
        return Address.of(resource, unit) in self.objects

    def is_blind_to(self, unit: Unit) -> bool:
        """Return whether this side might have the objects of a unit of the other side, unseen."""
        if counterpart := self.counterpart(unit):
            return counterpart.resources is None
        return unit.parent is not None and self.is_blind_to(unit.parent)

    def unit_and_descendants(self, unit: Unit) -> Iterator[Unit]:
        yield unit
        for child in self._children[unit]:
            yield from self.unit_and_descendants(child)


def pairing_key(unit: Unit) -> Key:
    return _PLAIN if not (unit.renderer.is_controller or unit.parent) else unit.key


def label_of(unit: Unit) -> str:
    """Return a unit's name for a report. A plain kustomization has none but that of its folder."""
    return "" if pairing_key(unit) == _PLAIN else str(unit)


def is_known(unit: Unit) -> bool:
    """Return whether the unit's objects are all that its controller would apply."""
    return unit.is_complete and not unit.has_failed


def first_reported(results: Iterable[Result], unit: Unit) -> str:
    """Return the message of the first result that `check` shows, so never a note or a silenced one."""
    if not (found := [each.silenced_by(unit.declaration.annotations) for each in results]):
        return ""
    findings = settle(found, unit.renderer.context.repository.policy(Policy(is_check=True, is_strict=True)))
    return findings[0].message if findings else ""
