"""kustomize keeps name history in annotations. Copying that whole map copies the history too."""

from collections.abc import Iterator
from contextlib import contextmanager

from krm.kyaml.nodes import map_at
from krm.model.names.history import state_annotations, take_state
from krm.model.resources.annotation_names import KRM_PREFIX
from krm.sdk import Resource


@contextmanager
def state_in_body(resource: Resource, path: tuple[str, ...]) -> Iterator[None]:
    """Put kustomize's own annotations into the body while a path that covers all annotations is used."""
    if path not in (("metadata",), ("metadata", "annotations")):
        yield
        return
    state = state_annotations(resource, with_private=True)
    own_marks = {key: state.pop(key) for key in list(state) if key.startswith(KRM_PREFIX)}
    if state:
        resource.set_metadata("annotations", map_at(resource.body, "metadata", "annotations") | state)
    resource.forget_build_state()
    try:
        yield
    finally:
        take_state(resource)
        resource.marks = resource.marks | own_marks
