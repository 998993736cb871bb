"""Declare which values the vars copy, for the masking of Secrets."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from krm.kyaml.nodes import texts_with
from krm.model.entries import Var
from krm.model.masking.notes import Copy
from krm.model.resources.fieldpath import MISSING, lookup, split_path
from krm.sdk import InputError, ResourceList
from krm.sdk.declaration.copies import is_secret_field, receiver


def copied_values(items: ResourceList, variables: Iterable[Var]) -> Iterator[Copy]:
    """Yield the value of each var that reads a Secret."""
    for var in variables:
        if var.objref.kind != "Secret":
            continue
        field = split_path(var.fieldref.field_path)
        keys = [receiver(each, path) for each in items for path, _ in texts_with(f"$({var.name})", each.body)]
        for holder in (*items.index.exact(name=var.objref.name, kind="Secret"), *items.read_only):
            with suppress(InputError):
                if is_secret_field(holder, field) and (value := lookup(holder.body, field)) is not MISSING:
                    yield Copy(value, from_secret=True, keys=keys)
