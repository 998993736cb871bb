"""Change labels, annotations and `buildMetadata`."""

import re
from collections.abc import Iterable, Mapping, Sequence

from krm.base.errors import InputError
from krm.base.suggestion import did_you_mean
from krm.edit.file.fields import Fields
from krm.edit.file.kustomization_file import KustomizationFile
from krm.kyaml.scalars import text_of
from krm.orchestrator.load.kustomization import BUILD_METADATA

_PREFIX = r"[a-zA-Z](?:[-a-zA-Z0-9.]{0,251}[a-zA-Z0-9])?"
_NAME = r"[a-zA-Z0-9](?:[-a-zA-Z0-9_.]{0,61}[a-zA-Z0-9])?"


def parse_pairs(arguments: Iterable[str]) -> dict[str, str]:
    """Return the pairs of `key:value` arguments. Double quotes around a whole value are dropped."""
    pairs = {}
    for argument in arguments:
        key, colon, value = argument.partition(":")
        if colon and not key:
            raise InputError("argument-invalid", f'"{argument}" has no key', help="write key:value")
        pairs[key] = value[1:-1] if len(value) > 1 and value[0] == value[-1] == '"' else value
    return pairs


def require_annotation_keys(keys: Iterable[str]) -> None:
    for key in keys:
        if not re.fullmatch(f"(?:{_PREFIX}/)?{_NAME}", key):
            help = "write key:value, with a key such as owner or example.com/owner"
            raise InputError("argument-invalid", f'"{key}" is not a valid annotation key', help=help)


def put_pairs(holder: Fields, field: str, pairs: Mapping[str, str], *, overwrite: bool) -> None:
    data = dict(holder.child(field).data)
    written = {text_of(key): key for key in data}
    for key, value in pairs.items():
        if key in written and not overwrite:
            at = holder.place(field).child(key)
            raise InputError("edit-conflict", f'"{key}" is set already', at, "overwrite it with --force")
        data[written.get(key, key)] = value
    holder.put(field, data)


def add_labels_without_selector(
    file: KustomizationFile, pairs: Mapping[str, str], *, in_templates: bool, overwrite: bool
) -> None:
    """Add the pairs to the first entry of `labels` that reaches the same fields, or to a new one."""
    for entry in file.children("labels"):
        if (
            entry.data
            and not entry.flag("includeSelectors")
            and entry.flag("includeTemplates") == in_templates
        ):
            put_pairs(entry, "pairs", pairs, overwrite=overwrite)
            return
    file.extend("labels", [{"pairs": dict(pairs), **({"includeTemplates": True} if in_templates else {})}])


def remove_keys(file: KustomizationFile, field: str, keys: Sequence[str], *, must_exist: bool) -> None:
    data = file.child(field).data
    for key in keys:
        if not key:
            raise InputError("argument-invalid", "one of the keys is empty", help="write key,key")
        names = [text_of(each) for each in data]
        if must_exist and key not in names:
            help = did_you_mean(key, names, "--ignore-non-existence lets that pass")
            raise InputError("edit-missing", f'{field} has no key "{key}"', file.place(field), help)
        data = {each: value for each, value in data.items() if text_of(each) != key}
    file.put(field, data)


def parse_build_metadata(argument: str) -> list[str]:
    options = argument.split(",")
    for option in options:
        if option not in BUILD_METADATA:
            message = f'"{option}" is not one of {", ".join(BUILD_METADATA)}'
            raise InputError("argument-invalid", message, help=did_you_mean(option, BUILD_METADATA))
    return options


def add_build_metadata(file: KustomizationFile, options: Iterable[str]) -> None:
    for option in options:
        if option in file.texts("buildMetadata"):
            raise InputError(
                "edit-conflict", f"buildMetadata has {option} already", file.place("buildMetadata")
            )
        file.extend("buildMetadata", [option])


def remove_build_metadata(file: KustomizationFile, options: Sequence[str]) -> None:
    file.put("buildMetadata", [each for each in file.elements("buildMetadata") if each not in options])
