"""Carry a resource's build state across a process boundary, in kustomize's own annotations."""

from krm.base.errors import InputError
from krm.kyaml.nodes import in_metadata
from krm.kyaml.scalars import text_of
from krm.model.resources.annotation_names import BEHAVIOR as BEHAVIOR
from krm.model.resources.annotation_names import (
    COPIED_VALUES,
    EARLIER_WRITES,
    LINKED_PAIRS,
    NEEDS_HASH,
    PREFIXES,
    PREVIOUS_KINDS,
    PREVIOUS_NAMES,
    PREVIOUS_NAMESPACES,
    RANDOM_VALUES,
    SET_IMAGES,
    SUFFIXES,
    UNRECORDED_NAME,
    VAR_NAMES,
)
from krm.model.resources.annotation_names import DECLARED_AT as DECLARED_AT
from krm.model.resources.annotation_names import HELM_GENERATED as HELM_GENERATED
from krm.model.resources.resource import Name, Resource

# These live in `Resource.marks`.
_MARKS = (BEHAVIOR, HELM_GENERATED, VAR_NAMES, LINKED_PAIRS, UNRECORDED_NAME)
# So do these, which hold users' values. They are sent to no function but krm's own.
_PRIVATE_MARKS = (EARLIER_WRITES, COPIED_VALUES, SET_IMAGES, RANDOM_VALUES)

_HISTORY = (PREVIOUS_KINDS, PREVIOUS_NAMES, PREVIOUS_NAMESPACES)
STATE_ANNOTATIONS = frozenset((*_HISTORY, PREFIXES, SUFFIXES, NEEDS_HASH, *_MARKS, *_PRIVATE_MARKS))


def state_annotations(resource: Resource, *, with_private: bool = False) -> dict[str, str]:
    """Return the build state as annotations. `with_private` is for one of krm's own functions."""
    lists = dict(zip(_HISTORY, zip(*resource.previous, strict=True), strict=False))
    lists |= {PREFIXES: resource.prefixes, SUFFIXES: resource.suffixes}
    annotations = {key: ",".join(values) for key, values in lists.items() if values}
    if resource.needs_hash:
        annotations[NEEDS_HASH] = "enabled"
    return annotations | {k: v for k, v in resource.marks.items() if with_private or k not in _PRIVATE_MARKS}


def take_state(resource: Resource) -> None:
    """Move the state annotations, if any, out of the body and into the resource's attributes."""
    annotations = in_metadata(resource.body, "annotations")
    if type(annotations) is not dict or STATE_ANNOTATIONS.isdisjoint(annotations):
        return
    state = {key: str(text_of(annotations.pop(key))) for key in STATE_ANNOTATIONS if key in annotations}
    resource.set_metadata("annotations", annotations)
    kinds, names, namespaces, prefixes, suffixes = (
        tuple(state[key].split(",")) if key in state else () for key in (*_HISTORY, PREFIXES, SUFFIXES)
    )
    if not len(kinds) == len(names) == len(namespaces):
        message = f"the previous kinds, names and namespaces of {resource} differ in number"
        raise InputError("resource-invalid", message, resource.at.child("metadata", "annotations"))
    resource.previous = tuple(map(Name, kinds, names, namespaces))
    resource.prefixes, resource.suffixes = prefixes, suffixes
    resource.needs_hash = state.get(NEEDS_HASH) == "enabled"
    resource.marks = {key: state[key] for key in (*_MARKS, *_PRIVATE_MARKS) if key in state}


def record_edited_name(resource: Resource, old: Name, history: tuple[Name, ...]) -> bool:
    """Add the old name to the history if a function edited it in the body, and return whether it did.

    `old` and `history` date from before the function ran. References then follow, as after `rename`.
    """
    added = resource.previous[len(history) :]
    if is_unrecorded := resource.current != old and old not in added:
        resource.previous = (*history, old, *added)
    return is_unrecorded
