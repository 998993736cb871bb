"""How kustomize-controller applies a Kustomization."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from krm.apiserver.flux.kind import GROUP
from krm.base.errors import InputError
from krm.gitops.core.applier import AppliedCluster, Fate, IgnoredField, Stage
from krm.gitops.core.field_patterns import parse_pointer
from krm.gitops.core.units import Unit
from krm.gitops.flux.applying.common import ServerSideApplier
from krm.gitops.flux.applying.marks import ignored_marks
from krm.gitops.flux.applying.stages import server_side_stages
from krm.gitops.flux.kustomization.switches import is_marked, is_set
from krm.kyaml.nodes import dig, in_metadata, maps_at, to_json_data
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.model.resources.selector import Selector
from krm.model.typed.decoding import decode
from krm.model.typed.model import Model

_NEVER_APPLIED = (("reconcile", "disabled"), ("ssa", "Ignore"))


class IgnoreRule(Model):
    paths: Sequence[str] = ()
    target: Selector | None = None


class KustomizationApplier(ServerSideApplier):
    ordering_help = "move it to a Kustomization of its own, and order the two with dependsOn"

    def faults(self, cluster: AppliedCluster) -> Iterator[Result]:
        yield from super().faults(cluster)
        yield from (each for resource in self.resources for each in ignored_marks(resource))

    def stages(self) -> Sequence[Stage]:
        applied = [each for each in self.resources if not self.why_never_applied(each)]
        checked = [
            (each.get("kind"), each.get("name"))
            for each in maps_at(self.declaration.body, "spec", "healthChecks")
        ]
        waits = is_set(self.declaration, "wait")
        return server_side_stages(
            applied, [each for each in applied if waits or (each.kind, each.name) in checked]
        )

    def recreates(self, resource: Resource) -> bool:
        return is_set(self.declaration, "force") or is_marked(resource, "force", "enabled")

    def why_never_applied(self, resource: Resource) -> str:
        return _mark_among(resource, *_NEVER_APPLIED)

    def why_not_updated(self, resource: Resource) -> str:
        return _mark_among(resource, *_NEVER_APPLIED, ("ssa", "IfNotPresent"))

    def ignored_fields(self, resource: Resource) -> Sequence[IgnoredField]:
        rules = [each for each in self._ignore_rules if not each.target or each.target.matches(resource)]
        patterns = (parse_pointer(path) for rule in rules for path in rule.paths)
        return [IgnoredField(each, "spec.ignore of its Kustomization") for each in patterns if each]

    def fate_on_removal(self, resource: Resource) -> Fate:
        if not is_set(self.declaration, "prune"):
            return Fate(False, "prune is false")
        return _unless_protected(resource, "pruned")

    def fate_on_deletion(self, resource: Resource) -> Fate:
        policy = dig(self.declaration.body, "spec", "deletionPolicy")
        if is_set(self.declaration, "suspend"):
            return Fate(False, "its Kustomization was suspended")
        if policy == "Orphan":
            return Fate(False, "deletionPolicy is Orphan")
        if policy in ("Delete", "WaitForTermination"):
            return _unless_protected(resource, f"deletionPolicy is {policy}")
        return self.fate_on_removal(resource)

    def dangers(self, old: Unit) -> list[str]:
        before, after = (
            to_json_data(dig(each.declaration.body, "spec", "kubeConfig")) for each in (old, self.unit)
        )
        return (
            ["it now applies to another cluster, and leaves its objects in the old one"]
            if before != after
            else []
        )

    @cached_property
    def _ignore_rules(self) -> list[IgnoreRule]:
        try:
            return list(self._read_ignore_rules())
        except InputError:  # validation reports the spec
            return []

    def _read_ignore_rules(self) -> Iterator[IgnoreRule]:
        for index, rule in enumerate(maps_at(self.declaration.body, "spec", "ignore")):
            yield decode(IgnoreRule, rule, self.declaration.at.child("spec", "ignore", index), ignored=[])


def _mark_among(resource: Resource, *marks: tuple[str, str]) -> str:
    """Return a reason that quotes the first of these labels or annotations that the object has."""
    holders = [
        each for field in ("labels", "annotations") if type(each := in_metadata(resource.body, field)) is dict
    ]
    if not any(f"{GROUP}/{name}" in each for each in holders for name, _ in marks):
        return ""
    found = (
        f"it has {GROUP}/{name}: {value}" for name, value in marks if is_marked(resource, name, value.lower())
    )
    return next(found, "")


def _unless_protected(resource: Resource, reason: str) -> Fate:
    protection = _mark_among(resource, ("prune", "disabled"), *_NEVER_APPLIED)
    return Fate(not protection, protection or reason)
