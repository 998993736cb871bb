"""Note which values a function is about to copy, so that a Secret's stays masked where it lands."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Path, last_key
from krm.kyaml.nodes import dig, text_at
from krm.model.items.resource_list import ResourceList
from krm.model.masking.notes import Copy, current_notes, note_texts
from krm.model.resources.resource import Resource

# What a function declares: False if it copies no value, True if it may copy any, or else which it does.
Copies = bool | Callable[[ResourceList, Any], Iterable[Copy]]


def note_copies(copies: Copies, items: ResourceList, config: Any) -> None:
    """Note what a function will copy out of or into a Secret. Call this before it runs."""
    if copies is False:
        return
    notes = current_notes()
    if copies is True and notes.is_empty:
        return
    count = len(notes.copies)
    with suppress(InputError):  # the function will report it
        for each in _every_secret(items) if copies is True else copies(items, config):
            # A piece of a value counts too, since an earlier step may have put a Secret's value there.
            is_piece = each.original is not None and each.value is not each.original
            if each.from_secret or each.into_secret or (is_piece and (notes.copies or notes.known)):
                notes.copies.append(each)
    if len(notes.copies) > count:
        note_texts(items.journal.items)


def is_secret_field(resource: Resource, parts: Sequence[str]) -> bool:
    """Return whether a path may lead to the values of a Secret: the resource itself, or one in it."""
    first, *rest = [part for part in parts if part] or [""]
    if resource.kind == "Secret":
        return first in ("data", "stringData")
    return "stringData" in rest or ("data" in rest and "'kind': 'Secret'" in repr(resource.body))


def receiver(resource: Resource, path: Path, holder: Any = None) -> str:
    """Return the key of a field that gets a value, or for a container's variable its name.

    `holder` is the map that has the field, if `path` does not lead to it. A chart may rename a variable.
    """
    is_variable = resource.group in ("", "apps", "batch") and path[-3::2] == ("env", "value")
    name = text_at(holder or dig(resource.body, *path[:-1]), "name") if is_variable else ""
    return name if name.isidentifier() else last_key(path)


def _every_secret(items: ResourceList) -> Iterable[Copy]:
    for secret in (*items.index.exact(kind="Secret"), *items.read_only):
        for field in ("data", "stringData"):
            if secret.kind == "Secret" and type(values := secret.body.get(field)) is dict:
                yield Copy(list(values.values()), from_secret=True)
