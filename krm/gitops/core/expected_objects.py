"""Find the objects that a change removes or newly refers to. A reference to one must resolve in git."""

from collections.abc import Iterator, Sequence

from krm.gitops.core.outer_values import owners_of_values
from krm.gitops.core.units import Unit
from krm.model.cluster.guessed_references import guessed_references
from krm.model.cluster.keys import Key
from krm.model.cluster.made_objects import made_secrets
from krm.model.cluster.reference_fields import ReferenceField
from krm.model.cluster.references import Reference, is_cluster_scoped, references_of, target_namespace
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
            expected.update(_new_targets(_references(earlier, fields), _references(resource, fields), had))
    return expected


def added_targets(
    before: Sequence[Unit], after: Sequence[Unit], fields: Sequence[ReferenceField]
) -> set[Key]:
    """Return the objects and namespaces that only the change refers to."""
    unseen = {unit.key for unit in before if not unit.is_complete}
    if not before or any(unit.key in unseen and unit.is_complete for unit in after):
        return set()  # what has come into sight is not new
    old = _by_key(before)
    edited = (each for key, each in _by_key(after).items() if key not in old or old[key].body != each.body)
    added = {key for each in edited for key in _needs(each, fields)}
    known = {(key.kind, key.name) for each in old.values() if added for key in _needs(each, fields)}
    return {key for key in added if (key.kind, key.name) not in known}


def _references(resource: Resource, fields: Sequence[ReferenceField]) -> list[Reference]:
    return [*references_of(resource, fields), *guessed_references(resource)]


def _needs(resource: Resource, fields: Sequence[ReferenceField]) -> Iterator[Key]:
    yield from (each.target for each in references_of(resource, fields))
    yield from (
        Key("Namespace", "", name) for name in (resource.namespace, target_namespace(resource)) if name
    )


def _new_targets(old: Sequence[Reference], new: Sequence[Reference], had: set[Key]) -> Iterator[Key]:
    """Yield each target that has taken the place of one that git had."""
    old_targets, new_targets = {each.target for each in old}, {each.target for each in new}
    # The entries of a list shift, so there the old target must be gone from the object.
    replaced = (each for each in old if each.target not in new_targets or each.field == _keys_of(each))
    edited = {_keys_of(each) for each in replaced if each.target in had}
    return (each.target for each in new if _keys_of(each) in edited and each.target not in old_targets)


def _keys_of(reference: Reference) -> tuple[str, ...]:
    return tuple(step for step in reference.field if isinstance(step, str))


def _by_key(units: Sequence[Unit]) -> dict[Key, Resource]:
    """Return the objects by the keys that references have for them."""
    resources = [each for unit in units for each in unit.resources or ()]
    resources += (each for unit in units if unit.outer_values for each in owners_of_values(unit))
    return {
        Key(each.kind, "", each.name) if is_cluster_scoped(each.kind, each.group) else Key.of(each): each
        for each in resources
    }
