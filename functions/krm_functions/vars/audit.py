"""Warn of each place where `$(NAME)` of a declared var is still there after the expansion."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from krm.base.source import Path, format_path
from krm.kyaml.nodes import dig
from krm.model.entries import Var
from krm.model.resources.named_paths import element_name
from krm.sdk import Resource, ResourceList
from krm.sdk.common.flux_templates import Template, templates_in
from krm_functions._shared.unmatched import field_spec_help

from .expansion import Expansion


def report_unexpanded(items: ResourceList, variables: Sequence[Var], expansion: Expansion) -> None:
    """Warn of each `$(VAR)` that is left as it is, and note each var that nothing mentions.

    A base may declare a var for its overlays, so an unused one is no warning.
    """
    declared = {var.name: var for var in variables}
    mentioned = set(expansion.used)
    for resource in items:
        for path, text, is_key in _texts(resource):
            for name in dict.fromkeys(re.findall(r"\$\(([^()]*)\)", text)):
                if name not in declared or text in expansion.unescaped:
                    continue
                mentioned.add(name)
                if not (resource.is_local_config or _is_for_the_kubelet(resource.body, path, name)):
                    message = f"$({name}) is left as it is in {format_path(path)} of {resource}"
                    help = _help(items, resource, path, expansion.values[name], is_key=is_key)
                    items.warn(
                        "var-unused", message, at=declared[name].at, help=help, resource=resource, field=path
                    )
    for var in variables:
        if var.name not in mentioned:
            items.warn("var-unused", f"$({var.name}) is never used", at=var.at, severity="info")


def _help(items: ResourceList, resource: Resource, path: Path, value: Any, *, is_key: bool) -> str:
    if is_key:
        return "a var is never expanded in a key; write the key out"
    if type(value) in (dict, list):
        return "a var cannot hold a map or a list; use a replacement"
    if resource.kind == "Secret" and path[0] == "data":
        return "a var is not expanded in base64; use stringData, and add that to varReference"
    if items.has_kustomization:
        return field_spec_help("add to a file under configurations:\n  varReference:", resource, path)
    return field_spec_help("list each field to expand in the config:\n  fieldSpecs:", resource, path)


def _texts(resource: Resource) -> Iterator[Template]:
    """Yield the keys and values that may hold a reference, with a Secret's `data` decoded."""
    yield from templates_in(resource.body)
    if resource.kind == "Secret":
        from krm.sdk.common.flux_variables import decoded_data

        yield from (Template(("data", key), text) for key, text in decoded_data(resource).items() if text)


def _is_for_the_kubelet(node: Any, path: Path, name: str) -> bool:
    """Return whether the path is in a container that has an environment variable of that name."""
    for part in path[:-1]:
        node = dig(node, part)
        env = node.get("env") if type(node) is dict else None
        if type(env) is list and "env" not in path and name in map(element_name, env):
            return True
    return False
