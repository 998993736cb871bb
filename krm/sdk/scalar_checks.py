"""Warn of values that printing changes, and of numbers or booleans where Kubernetes wants a string."""

import re
from typing import Any

from krm.kyaml.folded import refolded
from krm.kyaml.resource import Resource
from krm.kyaml.scalars import (
    YAML11_BOOLEANS,
    Ambiguous,
    Folded,
    Quoted,
    Verbatim,
    describe_type,
    format_number,
    is_guessed,
    is_null,
)
from krm.kyaml.source import Path, format_path
from krm.sdk.resource_list import ResourceList

# The ends of paths, with `*` for any one key or index, where built-in kinds take only strings.
_STRING_FIELDS = (
    r"(^|\.)metadata\.(labels|annotations)\.\*|\.(matchLabels|nodeSelector)\.\*"
    r"|[cC]ontainers\.(args|command|env\.value|image|name|env\.name)"
)
_OWN_STRING_FIELDS = {"ConfigMap": ("data",), "Secret": ("data", "stringData")}
_STRING_MAPS = ("labels", "annotations", "matchLabels", "nodeSelector")
# File modes are meant to be octal.
_OCTAL_KEYS = ("mode", "defaultMode")
# Plain numbers under these keys are fine; skipping them early keeps the walk cheap.
NUMERIC_KEYS = frozenset(("port", "targetPort", "containerPort", "replicas"))
_FIXES: dict[type, str] = {Ambiguous: "write true or false, or quote it", Folded: 'write it as a "|" block'}


def report_suspect_scalars(items: ResourceList, *, printed: bool) -> None:
    """Unless the items are to be `printed` as kustomize does, only what a replacement created is judged."""
    for resource in items:
        if resource.kind == "CustomResourceDefinition":
            continue
        for path, value in _non_strings(resource.body, ""):
            if not printed and not is_guessed(value):
                continue
            wants_string = is_string_field(resource, path)
            if printed and (change := _change(value, path, wants_string)):
                shown = "" if resource.kind == "Secret" else f": {change}"
                message = f"{format_path(path)} of {resource} changes its meaning{shown}"
                help = _FIXES.get(type(value), "put it in quotes")
                items.warn(
                    "value-changed",
                    message,
                    at=getattr(value, "at", None),
                    help=help,
                    resource=resource,
                    field=path,
                )
            elif wants_string and not isinstance(value, str) and describe_type(value) != "a date":
                message = f"{format_path(path)} of {resource} must be a string, not {describe_type(value)}"
                help = "put the value in quotes; a replacement keeps the type of the value that it overwrites"
                at = getattr(value, "at", None)
                items.warn("value-not-string", message, at=at, help=help, resource=resource, field=path)


def _non_strings(node: Any, field: Any) -> list[tuple[Path, Any]]:
    found: list[tuple[Path, Any]] = []
    for key, value in node.items() if type(node) is dict else enumerate(node):
        kind = type(value)
        if kind is str or kind is Quoted:
            continue
        if kind is dict or kind is list:
            for path, leaf in _non_strings(value, key):
                found.append(((key, *path), leaf))
        elif kind is int and key in NUMERIC_KEYS and field not in _STRING_MAPS and field != "data":
            continue
        elif not is_null(value):
            found.append(((key,), value))
    return found


def is_string_field(resource: Resource, path: Path) -> bool:
    if path[:2] == ("metadata", "labels") or path in (("metadata", "name"), ("metadata", "namespace")):
        return True
    if "." in resource.group and not resource.group.endswith(".k8s.io"):
        return False
    if path[0] in _OWN_STRING_FIELDS.get(resource.kind, ()):
        return True
    if resource.kind == "Service" and path[:2] == ("spec", "selector"):
        return True
    names = [str(part) for part in path if not isinstance(part, int)]
    if len(names) > 1 and names[-2] in _STRING_MAPS:
        names[-1] = "*"
    return re.search(f"({_STRING_FIELDS})$", ".".join(names)) is not None


def _change(value: Any, path: Path, wants_string: bool) -> str:
    """How the printed value departs from the written one, if in a way that can matter."""
    if type(value) is Ambiguous:
        is_text = (
            wants_string or len(value) == 1 or path[-1] in ("name", "value") or value not in YAML11_BOOLEANS
        )
        return "" if is_text else f'{value} is a boolean to kubectl, but is printed as the string "{value}"'
    if type(value) is Folded:
        return "" if refolded(value) == value else 'kustomize alters the line breaks of this ">" block'
    if type(value) is not Verbatim or value.tag == "bool" or (path[-1] in _OCTAL_KEYS and not wants_string):
        return ""
    if value.tag == "timestamp":
        return "" if "T" in value.text else f'{value.text} becomes "{value.value}"'
    printed = format_number(value.value)
    is_version = str(path[-1]).lower().endswith(("version", "tag")) and printed != value.text
    return f"{value.text} becomes {printed}" if is_version or re.fullmatch(r"0\d+", value.text) else ""
