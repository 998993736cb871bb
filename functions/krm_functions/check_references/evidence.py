"""The one rule that says whether an object that git lacks is a mistake, since a cluster has more than git.

A missing object is at most a note, unless one of these grounds holds:

1. It is `expected`, as is one that a change has just removed.
2. A near miss: another object differs only by a typo, a name hash, its kind or its namespace.
3. The items are a whole cluster, and nothing that is out of sight could make the object.
4. The items are a whole cluster, and many references of that kind resolve for each one that does not.

A cluster that is in use mostly works, so some of these are only a suspicion: any about an object that many
units miss, any but a typo for a kind that people make by hand, and the last two while anything is out of
sight, unless people write that kind themselves and no unit out of sight targets the object's namespace.
Who makes Secrets by hand may make ConfigMaps so too.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from krm.sdk import Resource
from krm.sdk.cluster import (
    MOST_UNITS_WITH_A_MISTAKE,
    Cluster,
    ClusterConfig,
    Key,
    Reference,
    Suggestion,
    Unit,
    dig,
)

from .inventory import Inventory
from .kinds import DECLARED, FLUX_KINDS, is_outside_git, is_system_namespace
from .near_misses import NearMisses
from .producers import Producers

# For ground 4. Operators and people make too many Secrets, and charts too many Services, for those to count.
_PRESENT_FOR_EACH_MISSING = dict.fromkeys((*DECLARED, "Namespace"), 4) | {"PersistentVolumeClaim": 8}
_EXTRA_OBJECTS = ("extraobjects", "extramanifests", "extradeploy", "rawresources")
RESOLVED_BEFORE = "before this change, the reference found its object"


class Verdict(NamedTuple):
    is_mistake: bool
    near_miss: str = ""
    """The help that names the object that was probably meant."""
    is_suspicion: bool = False

    @property
    def is_typo(self) -> bool:
        return isinstance(self.near_miss, Suggestion)


class Evidence:
    def __init__(
        self,
        cluster: Cluster,
        config: ClusterConfig,
        references: Sequence[Reference],
        expected: Sequence[str],
    ) -> None:
        self.cluster = cluster
        self._expected = set(expected)
        self.is_complete = config.complete
        self.inventory = Inventory(cluster, config.existing)
        self.producers = Producers(cluster)
        self.sees_all = not self.producers.all
        self._near_misses = NearMisses(cluster, self.inventory, self.producers, references)
        self._users: dict[Key, dict[Resource, None]] = {}
        for each in references:
            if not each.is_optional and not _may_be_its_own(each):
                self._users.setdefault(each.target, {})[each.owner] = None
        # The key that decrypts git cannot come from git, whatever copy of it is there.
        self._bootstrapped = {each.target for each in references if each.field[1:2] == ("decryption",)}
        self._verdicts: dict[Key, Verdict | None] = {}

    def verdict(self, key: Key) -> Verdict | None:
        """Return what speaks for a mistake, or None if the object exists or probably does."""
        if key not in self._verdicts:
            self._verdicts[key] = self._verdict(key)
        return self._verdicts[key]

    def is_in_sight(self, namespace: str, but: Collection[Resource] = ()) -> bool:
        """Return whether the items are all the workloads that a namespace has."""
        return self.is_complete and not (
            is_system_namespace(namespace) or self.producers.reach(namespace, but)
        )

    def is_expected(self, key: Key) -> bool:
        """Return whether the object must be among the items, and nothing out of sight has taken it over."""
        users, producers = self._users.get(key, ()), self.producers
        return str(key) in self._expected and not (
            producers.mention(key, users)
            or any(key.name.startswith(each.resource.name) for each in producers.named_like(key, users))
        )

    def is_named(self, key: Key) -> bool:
        """Return whether a reference names the object, as a route does a Service."""
        return key in self._users

    def is_exception(self, kind: str, present: int, missing: int) -> bool:
        ratio = _PRESENT_FOR_EACH_MISSING.get(kind)
        return self.is_complete and bool(ratio and present >= ratio * missing)

    def _verdict(self, key: Key) -> Verdict | None:
        if self.inventory.has(key) or not _is_literal(key):
            return None
        users = self._users.get(key, {})
        if help := self._near_misses.misspelling(key) or self._near_misses.other_ending(key, users):
            return Verdict(True, help)
        if key in self._bootstrapped:
            return None
        verdict = None if self._may_be_made(key) else self._verdict_at_rest(key, users)
        if self.is_expected(key):
            return Verdict(True, (verdict and verdict.near_miss) or RESOLVED_BEFORE)
        return verdict

    def _verdict_at_rest(self, key: Key, users: Collection[Resource]) -> Verdict | None:
        near = self._near_misses
        if help := near.unused_in_its_unit(key, users):
            return Verdict(True, help, is_suspicion=True)
        if not self.is_complete:
            return Verdict(True, help) if key.kind in FLUX_KINDS and (help := near.other_kind(key)) else None
        units = self._units_that_miss[key.kind, key.name]
        is_used_by_many = len(units) > MOST_UNITS_WITH_A_MISTAKE
        if help := near.other_kind(key):
            return Verdict(True, help, is_suspicion=is_used_by_many)
        if help := near.other_namespace(key, users) or near.other_affix(key):
            return Verdict(True, help, is_suspicion=is_used_by_many or is_outside_git(key.kind))
        present, missing = (self._counts[key.kind, is_missing] for is_missing in (False, True))
        # Of a unit that was built only in part, the rest may well have the object.
        is_partial = any(each and each.entry.out_of_sight for each in units)
        is_exception = not is_partial and self.is_exception(key.kind, present, max(missing, 1))
        is_by_hand = key.kind == "ConfigMap" and any(kind == "Secret" for kind, _ in self._units_that_miss)
        is_evident = (self.sees_all and not is_by_hand) or (is_exception and key.kind in DECLARED)
        beside = self.producers.in_namespace(key.namespace) if key.namespace else ()
        has_unseen_unit = any(each.is_unit for each in beside)
        is_suspicion = is_used_by_many or has_unseen_unit or not is_evident
        return Verdict(is_exception or self._would_be_seen(key), is_suspicion=is_suspicion)

    @cached_property
    def _units_that_miss(self) -> dict[tuple[str, str], set[Unit | None]]:
        """The units that miss an object of each kind and name, in whichever namespace."""
        units: dict[tuple[str, str], set[Unit | None]] = defaultdict(set)
        for key, users in self._users.items():
            if not self.inventory.has(key):
                units[key.kind, key.name].update(map(self.cluster.owners.get, users))
        return units

    @cached_property
    def _counts(self) -> Counter[tuple[str, bool]]:
        """How many references to each kind are accounted for, and how many are not."""
        counts: Counter[tuple[str, bool]] = Counter()
        for key, users in self._users.items():
            if key.kind in _PRESENT_FOR_EACH_MISSING and _is_literal(key):
                counts[key.kind, not (self.inventory.has(key) or self._may_be_made(key))] += len(users)
        return counts

    def _may_be_made(self, key: Key) -> bool:
        """Return whether something that is out of sight has to do with this very object."""
        users = self._users.get(key, ())
        if key.kind not in DECLARED:
            return any(self.producers.named_like(key, users)) or self.producers.mention(key, users)
        is_in_a_unit = any(each.is_unit for each in self.producers.named_like(key, users))
        return is_in_a_unit or self.producers.may_spell_out(key, users)

    def _would_be_seen(self, key: Key) -> bool:
        if is_outside_git(key.kind):
            return False
        if key.kind not in DECLARED:
            return self.is_in_sight(key.namespace, self._users.get(key, ()))
        may_be_in_a_chart = key.kind not in FLUX_KINDS and key.kind not in self.inventory.kinds
        return not self.producers.units and not (may_be_in_a_chart and self.producers.charts)


def _may_be_its_own(reference: Reference) -> bool:
    """Return whether the owner may make the target, as a chart does with a block for that kind."""
    if not reference.is_in_values:
        return "healthChecks" in reference.field
    start = reference.field.index("valuesObject") if "valuesObject" in reference.field else 1
    values = dig(reference.owner.body, *reference.field[: start + 1])
    kind = reference.target.kind.lower()
    return any(str(key).lower() in (kind, f"{kind}s", *_EXTRA_OBJECTS) for key in values)


def _is_literal(key: Key) -> bool:
    return {"$", "{", "*", "<"}.isdisjoint(key.name + key.namespace + key.kind)
