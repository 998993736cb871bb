"""Substitute into one object as Flux does: print it, replace in the text, and read that as YAML 1.1."""

from collections.abc import Mapping, Sequence
from typing import Any

from krm.base.source import Path, Source, format_path
from krm.kyaml.nodes import Map, to_json_data, to_yaml11_data
from krm.kyaml.read.reader import read_document
from krm.kyaml.write.writer import format_canonical
from krm.sdk import InputError, Resource

from .expansion import Expansion
from .syntax import Reference, SubstitutionError, VariableNameError
from .templates import Template

_ESCAPE_HELP = (
    'write "$${" for a literal "${", or annotate the object kustomize.toolkit.fluxcd.io/substitute: disabled'
)
_NAME_HELP = f'use "_" in names, and ":-" before a default; or {_ESCAPE_HELP}'
_QUOTE_HELP = "the value is pasted into YAML as text; put quotes inside the value, as in '\"a: b\"'"


def substituted(
    resource: Resource, templates: Sequence[Template], values: Mapping[str, str]
) -> tuple[Map, list[Reference]]:
    """Return the new body, and the references to unset variables."""
    printed = format_canonical([resource.body])
    try:
        return _reread(printed, values)
    except (SubstitutionError, InputError) as error:
        path = next((each.path for each in templates if _fails_alone(each, values)), ())
        subject, at = f"{format_path(path)} of {resource}" if path else resource, resource.at.child(*path)
        if isinstance(error, SubstitutionError):
            help = _NAME_HELP if isinstance(error, VariableNameError) else _ESCAPE_HELP
            raise InputError("flux-substitute-syntax", f"{subject}: {error}", at, help) from None
        # The reader's own message could quote a Secret's value.
        message = f"{subject} is not valid YAML after substitution"
        raise InputError("flux-substitute-yaml", message, at, _QUOTE_HELP) from None


def _reread(printed: str, values: Mapping[str, str]) -> tuple[Map, list[Reference]]:
    expansion = Expansion(printed, values)
    document, _ = read_document(Source("", expansion.text.encode(errors="surrogateescape")))
    if type(document) is not dict:
        raise InputError("resource-invalid", "not an object")
    return to_yaml11_data(document), expansion.unset


def _fails_alone(template: Template, values: Mapping[str, str]) -> bool:
    entry = {template.text: ""} if template.is_key else {"key": template.text}
    try:
        _reread(format_canonical([entry]), values)
    except (SubstitutionError, InputError):
        return True
    return False


def updated(old: Any, new: Any, rekeyed: list[Path], path: Path = ()) -> Any:
    """Return `new` with the key order and unchanged scalars of `old`. Maps that gain keys go in `rekeyed`."""
    if type(old) is dict and type(new) is dict:
        kept = {key: updated(old[key], new[key], rekeyed, (*path, key)) for key in old if key in new}
        if len(kept) < len(new):
            rekeyed.append(path)
        return kept | {key: value for key, value in new.items() if key not in kept}
    if type(old) is list and type(new) is list and len(old) == len(new):
        return [updated(each, new[index], rekeyed, (*path, index)) for index, each in enumerate(old)]
    before = to_json_data(old)
    return old if type(before) is type(new) and before == new else new
