"""Find the objects that a change removes or newly refers to. A reference to one must resolve in git."""

from collections.abc import Iterator, Sequence

from krm.gitops.core.units import Unit
from krm.model.cluster.keys import Key
from krm.model.cluster.made_objects import made_secrets
from krm.model.cluster.reference_fields import ReferenceField
from krm.model.cluster.references import Reference, is_cluster_scoped, references_of
from krm.model.resources.resource import Resource


def expected_objects(
    before: Sequence[Unit], after: Sequence[Unit], fields: Sequence[ReferenceField]
) -> set[Key]:
    """Return what the change removes, and the new targets of the references that resolved before it."""
    seen = {unit.key for unit in before if unit.is_complete}
    if not seen or any(unit.key in seen and not unit.is_complete for unit in after):
        return set()  # what has gone out of sight is not removed
    old, new = _by_key(before), _by_key(after)
    had = {*old, *made_secrets(old.values())}
    expected = had - {*new, *made_secrets(new.values())}
    for key, resource in new.items():
        if (earlier := old.get(key, resource)) is not resource and earlier.body != resource.body:
            expected.update(
                _new_targets(references_of(earlier, fields), references_of(resource, fields), had)
            )
    return expected


def _new_targets(old: Sequence[Reference], new: Sequence[Reference], had: set[Key]) -> Iterator[Key]:
    """Yield each target that has taken the place of one that git had."""
    old_targets, new_targets = {each.target for each in old}, {each.target for each in new}
    edited = {_keys_of(each) for each in old if each.target in had and each.target not in new_targets}
    return (each.target for each in new if _keys_of(each) in edited and each.target not in old_targets)


def _keys_of(reference: Reference) -> tuple[str, ...]:
    return tuple(step for step in reference.field if isinstance(step, str))


def _by_key(units: Sequence[Unit]) -> dict[Key, Resource]:
    """Return the objects by the keys that references have for them."""
    return {
        Key(each.kind, "", each.name) if is_cluster_scoped(each.kind, each.group) else Key.of(each): each
        for unit in units
        for each in unit.resources or ()
    }
