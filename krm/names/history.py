"""Carry a resource's build state across a process boundary, in kustomize's own annotations."""

from krm.kyaml.model.errors import InputError
from krm.kyaml.model.nodes import in_metadata
from krm.kyaml.model.scalars import text_of
from krm.resources.resource import Name, Resource

_INTERNAL = "internal.config.kubernetes.io/"
PREVIOUS_KINDS = _INTERNAL + "previousKinds"
PREVIOUS_NAMES = _INTERNAL + "previousNames"
PREVIOUS_NAMESPACES = _INTERNAL + "previousNamespaces"
PREFIXES = _INTERNAL + "prefixes"
SUFFIXES = _INTERNAL + "suffixes"
NEEDS_HASH = _INTERNAL + "needsHashSuffix"

# These live in `Resource.marks`.
BEHAVIOR = _INTERNAL + "generatorBehavior"
HELM_GENERATED = _INTERNAL + "helm-generated"
# kustomize keeps these in memory, so it has no annotation for them.
VAR_NAMES = "krm/var-names"
LINKS = "krm/linked-pairs"
# These serve to warn of references left behind: a rename that kustomize does not record, and copies of
# names that were not hashed yet.
UNRECORDED_NAME = "krm/unrecorded-name"
COPIED_NAMES = "krm/copied-names"
_MARKS = (BEHAVIOR, HELM_GENERATED, VAR_NAMES, LINKS, UNRECORDED_NAME, COPIED_NAMES)

_HISTORY = (PREVIOUS_KINDS, PREVIOUS_NAMES, PREVIOUS_NAMESPACES)
STATE_ANNOTATIONS = frozenset((*_HISTORY, PREFIXES, SUFFIXES, NEEDS_HASH, *_MARKS))


def state_annotations(resource: Resource) -> dict[str, str]:
    lists = dict(zip(_HISTORY, zip(*resource.previous, strict=True), strict=False))
    lists |= {PREFIXES: resource.prefixes, SUFFIXES: resource.suffixes}
    annotations = {key: ",".join(values) for key, values in lists.items() if values}
    if resource.needs_hash:
        annotations[NEEDS_HASH] = "enabled"
    return annotations | resource.marks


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
    resource.marks = {key: state[key] for key in _MARKS if key in state}
