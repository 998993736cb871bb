"""The one rule that says whether an object that git lacks is a mistake, since a cluster has more than git.

A missing object is at most a note, unless one of these grounds holds:

1. It is `expected`, as is one that a change has just removed.
2. A near miss: another object differs only by a typo, a name hash, its kind or its namespace.
3. The items are a whole cluster, and nothing that is out of sight could make the object.
4. The items are a whole cluster, and many references of that kind resolve for each one that does not.
5. The items are a whole cluster, a change has `added` the reference, and git has most objects of that kind.

A cluster that is in use mostly works, so some of these are only a suspicion: any about an object that many
units miss, any but a typo for a kind that people make by hand, and grounds 3 and 4 while anything is out of
sight, unless people write that kind themselves and no unit out of sight targets the object's namespace.
Who makes Secrets by hand may make ConfigMaps so too.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from krm.sdk import Resource
from krm.sdk.cluster import (
    MOST_UNITS_WITH_A_MISTAKE,
    Cluster,
    ClusterConfig,
    Key,
    Path,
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
# For ground 5. What has worked for long exists somehow, but a new reference has not been tried yet.
_PRESENT_FOR_EACH_OLD_MISSING = 4
_EXTRA_OBJECTS = ("extraobjects", "extramanifests", "extradeploy", "rawresources")
RESOLVED_BEFORE = "before this change, the reference found its object"
USUALLY_IN_GIT = "git has most others of that kind; add this one, or list it under `existing:` in .krm.yaml"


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
        added: Sequence[str],
    ) -> None:
        self.cluster = cluster
        self._expected, self._added = set(expected), set(added)
        self.is_complete = config.complete
        self.inventory = Inventory(cluster, config.existing)
        self.producers = Producers(cluster)
        self.sees_all = not self.producers.all
        self._near_misses = NearMisses(cluster, self.inventory, self.producers, references)
        self._keys_at = cache(_keys_at)
        self._users: dict[Key, dict[Resource, None]] = {}
        for each in references:
            if not each.is_optional and not _may_be_its_own(each, self._keys_at):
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

    def guessed_verdict(self, reference: Reference, is_surely_a_name: bool) -> Verdict | None:
        """Return what speaks for a mistake in a field that may be no reference."""
        key, users, near = reference.target, [reference.owner], self._near_misses
        if self.inventory.has(key) or not _is_literal(key) or _may_be_its_own(reference, self._keys_at):
            return None
        if help := near.misspelling(key) or near.other_ending(key, users):
            return Verdict(True, help, is_suspicion=True)
        if self.is_expected(key, users):
            return Verdict(True, RESOLVED_BEFORE, is_suspicion=True)
        # An operator often takes the name of a Secret that it is to make.
        is_input = is_surely_a_name and reference.is_in_values and not self._may_be_made(key, users)
        help = near.unused_in_its_unit(key, users) if is_input else ""
        return Verdict(True, help, is_suspicion=True) if help else None

    def is_expected(self, key: Key, users: Collection[Resource] = ()) -> bool:
        """Return whether the object must be among the items, and nothing out of sight has taken it over."""
        if str(key) not in self._expected:
            return False
        users, producers = users or self._users.get(key, ()), self.producers
        if key.kind in DECLARED:
            units = (each for each in producers.named_like(key, users) if each.may_apply_manifests)
            is_in_a_unit = any(key.name.startswith(each.resource.name) for each in units)
            return not (is_in_a_unit or producers.may_spell_out(key, users))
        return not (
            producers.mention(key, users)
            or any(key.name.startswith(each.resource.name) for each in producers.named_like(key, users))
        )

    def breaks_a_habit(self, key: Key, present: int, missing: int) -> bool:
        """Return whether a change newly needs an object, where git has most. `missing` includes this one."""
        is_habit = present >= max(1, _PRESENT_FOR_EACH_OLD_MISSING * (missing - 1))
        return self.is_complete and str(key) in self._added and is_habit

    def is_named(self, key: Key) -> bool:
        """Return whether a reference names the object, as a route does a Service."""
        return key in self._users

    def is_exception(self, kind: str, present: int, missing: int) -> bool:
        ratio = _PRESENT_FOR_EACH_MISSING.get(kind)
        return self.is_complete and bool(ratio and present >= ratio * missing)

    def _verdict(self, key: Key) -> Verdict | None:
        if self.inventory.has(key):
            return None
        if not _is_literal(key):
            help = self._near_misses.misspelling_beside_variables(key)
            return Verdict(True, help) if help else None
        users = self._users.get(key, {})
        if help := self._near_misses.misspelling(key) or self._near_misses.other_ending(key, users):
            return Verdict(True, help)
        if key in self._bootstrapped:
            return None
        verdict = None if self._may_be_made(key, users) else self._verdict_at_rest(key, users)
        if verdict and not verdict.is_mistake and (help := self._near_misses.beside_its_user(key, users)):
            verdict = Verdict(True, help, is_suspicion=True)
        if self.is_expected(key):
            return Verdict(True, (verdict and verdict.near_miss) or RESOLVED_BEFORE)
        return verdict

    def _verdict_at_rest(self, key: Key, users: Collection[Resource]) -> Verdict | None:
        near = self._near_misses
        if help := near.unused_in_its_unit(key, users):
            return Verdict(True, help, is_suspicion=True)
        if not self.is_complete:
            if key.kind in FLUX_KINDS and (help := near.other_kind(key)):
                return Verdict(True, help)
            return (
                Verdict(True, help, is_suspicion=True) if (help := near.beside_its_user(key, users)) else None
            )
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
        if is_exception or self._would_be_seen(key):
            return Verdict(True, is_suspicion=is_suspicion)
        present, missing = (self._object_counts[key.kind, is_missing] for is_missing in (False, True))
        if not (is_partial or has_unseen_unit) and self.breaks_a_habit(key, present, missing):
            return Verdict(True, USUALLY_IN_GIT, is_suspicion=True)
        return Verdict(False, is_suspicion=is_suspicion)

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
                counts[key.kind, not (self.inventory.has(key) or self._may_be_made(key, users))] += len(users)
        return counts

    @cached_property
    def _object_counts(self) -> Counter[tuple[str, bool]]:
        """How many of the named objects of each kind git has, and how many nothing accounts for."""
        counts: Counter[tuple[str, bool]] = Counter()
        kinds = {each.partition("/")[0] for each in self._added}
        for key, users in self._users.items():
            if key.kind in kinds and self.inventory.sources_of(key):
                counts[key.kind, False] += 1
            elif key.kind in kinds and _is_literal(key):
                counts[key.kind, True] += not (self.inventory.has(key) or self._may_be_made(key, users))
        return counts

    def _may_be_made(self, key: Key, users: Collection[Resource]) -> bool:
        """Return whether something that is out of sight has to do with this very object."""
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


def _may_be_its_own(reference: Reference, keys_at: Callable[[Resource, Path], set[str]]) -> bool:
    """Return whether the owner may make the target, as a chart does with a block for that kind."""
    if not reference.is_in_values:
        return "healthChecks" in reference.field
    start = reference.field.index("valuesObject") if "valuesObject" in reference.field else 1
    kind, keys = reference.target.kind.lower(), keys_at(reference.owner, reference.field[: start + 1])
    return not keys.isdisjoint((kind, f"{kind}s", *_EXTRA_OBJECTS))


def _keys_at(owner: Resource, field: Path) -> set[str]:
    return {str(key).lower() for key in dig(owner.body, *field)}


def _is_literal(key: Key) -> bool:
    return {"$", "{", "*", "<"}.isdisjoint(key.name + key.namespace + key.kind)
