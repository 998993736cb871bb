"""Warn of values that printing changes, and of numbers or booleans where Kubernetes wants a string."""

import re
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Path, format_path, last_key
from krm.kyaml.folded import refolded
from krm.kyaml.nodes import in_metadata
from krm.kyaml.scalars import (
    YAML11_BOOLEANS,
    Ambiguous,
    Folded,
    Quoted,
    QuotedByPatch,
    Unquoted,
    Untyped,
    Verbatim,
    describe_type,
    fault_of,
    format_number,
    is_finite,
    is_guessed,
    is_null,
    text_of,
    value_of,
)
from krm.model.items.resource_list import ResourceList
from krm.model.resources.annotation_names import LOCAL_CONFIG, PLUGIN_BEHAVIOR, PLUGIN_NEEDS_HASH
from krm.model.resources.resource import Resource

# The ends of paths, with `*` for any one key or index, where built-in kinds take only strings.
_IN_CONTAINERS = ("args", "command", "env.name", "env.value", "image", "name")
_STRING_FIELDS = (
    *(".metadata.labels.*", ".metadata.annotations.*", ".matchLabels.*", ".nodeSelector.*"),
    *(f"{containers}.{field}" for containers in ("containers", "Containers") for field in _IN_CONTAINERS),
    *(".exec.command", ".httpHeaders.value", ".tolerations.value", ".matchExpressions.values"),
)
_OWN_STRING_FIELDS = {
    "ConfigMap": ("data",),
    "Secret": ("data", "stringData"),
    "StorageClass": ("parameters",),
}
_STRING_MAPS = ("labels", "annotations", "matchLabels", "nodeSelector")
# A leading zero, a commit id such as 1234e56, or more digits than a number can hold.
_MEANT_AS_TEXT = r"0\d+|\d{2,}e\d+|\d+e\d{3,}|\d{21,}"
# File modes are meant to be octal.
_OCTAL_KEYS = ("mode", "defaultMode")
# Plain numbers under these keys are fine; skipping them early keeps the walk cheap.
_NUMERIC_KEYS = frozenset(("port", "targetPort", "containerPort", "replicas"))
_EXPRESSION_KEYS = (
    *("expression", "expressions", "expr", "exprs", "rule", "cel", "filter", "condition", "conditions"),
    *("query", "selector", "description"),
)
# Calls that tell CEL from a script, under any key.
_CEL_CALL = (
    r"(?<![\w.])has\(\w|\.(all|exists|exists_one)\(\w+,"
    r"|\b(self|object|body)\.[\w.]+(\.(matches|startsWith)\(| [=!]= )"
)
_QUOTE_THE_OLD = (
    "kustomize drops the quotes of what it writes over an unquoted value; quote the old value here"
)
_SURE_STRINGS = {str, Quoted, QuotedByPatch, Unquoted, Untyped}
_NO = ("false", "no", "off", "0")
_FIXES: dict[type, str] = {Ambiguous: "write true or false, or quote it", Folded: 'write it as a "|" block'}


def report_suspect_scalars(items: ResourceList, *, printed: bool) -> None:
    """Warn of suspect scalars. Unless the items are to be `printed`, only those of replacements count."""
    for resource in items:
        if resource.kind == "CustomResourceDefinition":
            continue
        for path, value in _non_strings(resource.body, ""):
            if fault := fault_of(value):
                raise fault
            if printed and type(value) is Verbatim and value.at is None and value.tag == "float":
                _require_finite(resource, path, value)
            if not printed and not is_guessed(value):
                continue
            wants_string = is_string_field(resource, path)
            if printed and (change := _change(value, path, wants_string)):
                # A value with no place of its own was copied here, perhaps from a Secret.
                is_copy = type(value) is Verbatim and value.at is None
                shown = "" if resource.kind == "Secret" or is_copy else f": {change}"
                message = f"{format_path(path)} of {resource} changes its meaning{shown}"
                help = (
                    _QUOTE_THE_OLD
                    if _is_rewritten(resource, path, value)
                    else _FIXES.get(type(value), "put it in quotes")
                )
                items.warn(
                    "value-changed",
                    message,
                    at=getattr(value, "at", None),
                    help=help,
                    resource=resource,
                    field=path,
                    is_suspicion=last_key(path).lower() not in ("tag", "version"),
                )
            elif wants_string and not isinstance(value_of(value), str):
                message = f"{format_path(path)} of {resource} must be a string, not {describe_type(value)}"
                help = (
                    "give the field a string before the replacement"
                    if is_guessed(value)
                    else "put it in quotes"
                )
                help = _QUOTE_THE_OLD if _is_rewritten(resource, path, value) else help
                at = getattr(value, "at", None)
                items.warn("value-not-string", message, at=at, help=help, resource=resource, field=path)


def _require_finite(resource: Resource, path: Path, value: Verbatim) -> None:
    """Refuse infinity and NaN. Printing would too, but could not say where a step wrote them."""
    if not is_finite(value.value):
        message = f"{format_path(path)} of {resource} becomes a number that Kubernetes cannot store"
        help = "give the field a quoted string before the step that writes it"
        raise InputError("value-invalid", message, resource.place_of(path), help)


def report_suspect_annotations(items: ResourceList) -> None:
    """Warn of annotations that change their meaning. Call it before they are turned into text."""
    for resource in items:
        annotations = in_metadata(resource.body, "annotations")
        if type(annotations) is not dict:
            continue
        for key, value in annotations.items():
            if key in (PLUGIN_BEHAVIOR, PLUGIN_NEEDS_HASH):
                message = f"{key} on {resource} has no effect: it counts only in the output of a plugin"
                help = "use configMapGenerator or secretGenerator, or else a patch"
                field = ("metadata", "annotations", text_of(key))
                items.warn(
                    "field-ignored", message, help=help, resource=resource, field=field, is_suspicion=True
                )
            if type(value) is str and key != LOCAL_CONFIG:
                continue
            if key == LOCAL_CONFIG and text_of(value) != "false" and text_of(value).lower() in _NO:
                problem, help = "drops the resource from the output", 'only exactly "false" keeps it'
            elif type(value) in (dict, list) or (is_null(value) and text_of(value)):
                problem, help = f'is {describe_type(value)}, and becomes "{text_of(value)}"', "write a string"
            else:
                continue
            path = ("metadata", "annotations", text_of(key))
            message = f"{format_path(path)} of {resource} {problem}"
            items.warn("value-changed", message, help=help, resource=resource, field=path)


def _non_strings(node: Any, field: Any) -> list[tuple[Path, Any]]:
    found: list[tuple[Path, Any]] = []
    for key, value in node.items() if type(node) is dict else enumerate(node):
        if (kind := type(value)) in _SURE_STRINGS:
            continue
        if kind is dict or kind is list:
            for path, leaf in _non_strings(value, key):
                found.append(((key, *path), leaf))
        elif kind is int and key in _NUMERIC_KEYS and field not in _STRING_MAPS and field != "data":
            continue
        elif not is_null(value) or fault_of(value):
            found.append(((key,), value))
    return found


def is_string_field(resource: Resource, path: Path) -> bool:
    if path[:2] == ("metadata", "labels") or path in (("metadata", "name"), ("metadata", "namespace")):
        return True
    if path[0] == "subjects" and path[-1] in ("name", "namespace") and resource.kind.endswith("RoleBinding"):
        return True
    if "." in resource.group and not resource.group.endswith(".k8s.io") and path[:2] != ("spec", "template"):
        return False  # in a custom kind, only a pod template is known ground
    if path[0] in _OWN_STRING_FIELDS.get(resource.kind, ()):
        return True
    if resource.kind == "Service" and path[:2] == ("spec", "selector"):
        return True
    names = [str(part) for part in path if not isinstance(part, int)]
    if len(names) > 1 and names[-2] in _STRING_MAPS:
        names[-1] = "*"
    return f".{'.'.join(names)}".endswith(_STRING_FIELDS)


def _is_rewritten(resource: Resource, path: Path, value: Any) -> bool:
    """Return whether the value is a namespace that the build wrote, which the user may well have quoted."""
    return path[-1] == "namespace" and bool(resource.previous) and getattr(value, "at", None) is None


def _is_expression(text: str, path: Path) -> bool:
    """Return whether the text is prose, or in a language such as CEL, where blank lines mean nothing."""
    key = last_key(path).lower()
    is_named_so = key.endswith(_EXPRESSION_KEYS) or "healthCheckExprs" in path or "cel" in path
    return bool(is_named_so or re.search(_CEL_CALL, text)) and '"""' not in text and "'''" not in text


def _change(value: Any, path: Path, wants_string: bool) -> str:
    """Return how the printed value departs from the written one, or "" if that cannot matter."""
    if type(value) is Ambiguous:
        is_text = (
            wants_string or len(value) == 1 or path[-1] in ("name", "value") or value not in YAML11_BOOLEANS
        )
        is_text = is_text or (value in ("Yes", "No") and len(path) == 2)  # as a kind spells an enumeration
        is_text = is_text or path[-2:-1] in (("env",), ("environment",))  # a chart's map of variables
        return "" if is_text else f'{value} is a boolean to kubectl, but is printed as the string "{value}"'
    if type(value) is Folded:
        is_json = value.strip()[:1] + value.strip()[-1:] in ("{}", "[]")
        # A shell minds a blank line only after a backslash, or in a here-document.
        is_script = last_key(path) in ("command", "args") and re.fullmatch(r"(?s)(?!.*(\\\n|<<)).*;.*", value)
        is_harmless = refolded(value) == value or is_json or is_script or _is_expression(value, path)
        return "" if is_harmless else 'kustomize alters the line breaks of this ">" block'
    if (
        type(value) is not Verbatim
        or value.tag in ("bool", "binary")
        or (path[-1] in _OCTAL_KEYS and not wants_string)
    ):
        return ""
    if value.tag == "timestamp":
        return "" if "T" in value.text else f'{value.text} becomes "{value.value}"'
    printed = format_number(value.value)
    is_version = str(path[-1]).lower().endswith(("version", "tag")) and printed != value.text
    return f"{value.text} becomes {printed}" if is_version or re.fullmatch(_MEANT_AS_TEXT, value.text) else ""
