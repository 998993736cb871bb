"""Declare which values a JSON patch's `copy` and `move` take out of a Secret, for their masking."""

from collections.abc import Iterator, Sequence

from krm.base.source import Path, split_pointer
from krm.kyaml.nodes import copy, dig, maps_at, text_at
from krm.model.masking.notes import Copy
from krm.sdk import ResourceList
from krm.sdk.declaration.copies import is_secret_field, receiver

from .config import PatchConfig
from .reading import read_patch


def copied_values(items: ResourceList, config: PatchConfig) -> Iterator[Copy]:
    """Yield the values that `copy` and `move` operations will take out of a Secret's data."""
    for request in config.requests():
        if request.target is None or b"from" not in request.source.data:
            continue
        for document, _ in read_patch(request.source):
            for operation in maps_at(document):
                source, destination = (split_pointer(text_at(operation, key)) for key in ("from", "path"))
                if not source:
                    continue
                for resource in items.select(request.target):
                    if is_secret_field(resource, source) and not is_secret_field(resource, destination):
                        value, key = (
                            dig(resource.body, *_path(source)),
                            receiver(resource, _path(destination)),
                        )
                        yield Copy(copy(value), from_secret=True, keys=[key])


def _path(pointer: Sequence[str]) -> Path:
    return tuple(int(part) if part.isdecimal() and len(part) < 10 else part for part in pointer)
