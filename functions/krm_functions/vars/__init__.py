"""Expand `$(NAME)` with values taken from resources. kustomize has deprecated this for replacements."""

import re
from collections.abc import Sequence
from typing import Any, Literal

from krm.kyaml.scalars import QuotedByPatch, fault_of, is_guessed, parse_plain, tag_of, text_of
from krm.model.entries import Var
from krm.model.resources.annotation_names import VAR_NAMES
from krm.model.resources.fieldpath import MISSING, lookup, split_path
from krm.model.resources.fieldspec import FieldSpec, find_fields
from krm.model.schema.default_fields import default_tables
from krm.sdk import Config, InputError, Resource, ResourceList, function
from krm.sdk.common.linked_pairs import follow_links

from .audit import report_unexpanded
from .copies import copied_values
from .expansion import Expansion


class VarTransformer(Config):
    """Expand variables."""

    vars: Sequence[Var] = ()
    phase: Literal["both", "bind", "expand"] = "both"
    """`krm build` binds each variable to its object in its own layer, and expands all at the end."""
    field_specs: Sequence[FieldSpec] | None = None
    """The fields to expand in. By default kustomize's `varReference` table."""


@function("vars", VarTransformer, copies=lambda items, config: copied_values(items, config.vars))
def run(items: ResourceList, config: VarTransformer) -> None:
    if config.phase != "expand":
        for var in config.vars:
            _bind(items, var)
    if config.phase == "bind" or not config.vars:
        return
    holders = {
        name: resource
        for resource in (*items.read_only, *items)
        if VAR_NAMES in resource.marks
        for name in resource.marks[VAR_NAMES].split(",")
    }
    expansion = Expansion({var.name: _value(var, holders.get(var.name)) for var in config.vars})
    specs = default_tables().var_reference if config.field_specs is None else config.field_specs
    for resource in items:
        for parent, key in find_fields(resource, specs):
            expansion.expand_field(resource, parent, key)
        follow_links(items, resource, config.at)
        items.changed(resource)
    report_unexpanded(items, config.vars, expansion)


def _bind(items: ResourceList, var: Var) -> None:
    ref = var.objref
    api_version = ref.api_version or f"{ref.group}/{ref.version}".removeprefix("/")
    found = [
        resource
        for resource in (*items.index.exact(name=ref.name, kind=ref.kind), *items.read_only)
        if resource.api_version == api_version
        and any(
            name[:2] == (ref.kind, ref.name) and ref.namespace in ("", name.namespace)
            for name in resource.names
        )
    ]
    if len(found) > 1:
        raise InputError(
            "target-ambiguous", f"$({var.name}) could come from {found[0]} or {found[1]}", var.at
        )
    for resource in found:
        names = [*filter(None, [resource.marks.get(VAR_NAMES)]), var.name]
        resource.marks = resource.marks | {VAR_NAMES: ",".join(names)}


def _value(var: Var, holder: Resource | None) -> Any:
    if holder is None:
        message = f"$({var.name}) has no object: there is no {var.objref.kind} {var.objref.name}"
        raise InputError(
            "target-missing", message, var.at, "objref needs the object's apiVersion, kind and name"
        )
    path = var.fieldref.field_path or "metadata.name"
    # Here an index may also be written as in `ports[0]`.
    parts = [piece for part in split_path(path) for piece in re.split(r"\[(\d+)\]$", part)]
    try:
        value = lookup(holder.body, tuple(parts))
    except InputError:
        value = MISSING
    if value is MISSING:
        raise InputError("field-path", f"{holder} has no value at {path}", var.at)
    if type(value) is QuotedByPatch and tag_of(parse_plain(str(value))) != "timestamp":
        value = parse_plain(str(value))
    if tag_of(value) == "float" and text_of(value)[-1] in "fFnN":
        raise InputError(
            "field-path", f"{path} of {holder} is not a finite number", var.at, "put it in quotes"
        )
    if (fault := fault_of(value)) and tag_of(value) in ("int", "float", "bool"):
        raise fault
    if is_guessed(value) or fault:
        return text_of(value)
    if tag_of(value) != "int":
        return value
    if not re.fullmatch(r"[-+]?[0-9]+", text_of(value)) or int(text_of(value)) >= 2**63:
        raise InputError(
            "field-path", f"{path} of {holder} is not a 64-bit decimal number", var.at, "put it in quotes"
        )
    return parse_plain(str(int(text_of(value))))  # kustomize reads 0755 as 755
