"""Add, change and remove entries of `configMapGenerator` and `secretGenerator`. No message quotes a value."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from krm.base.errors import InputError
from krm.base.suggestion import did_you_mean
from krm.edit.changes.paths import matched_or_skipped
from krm.edit.file.fields import Fields, without_empty
from krm.edit.file.kustomization_file import KustomizationFile
from krm.model.entries import Generator
from krm.model.items.results import Result
from krm.model.typed.model import Text
from krm.orchestrator.load.paths import Directory
from krm.orchestrator.options import BuildOptions


class Addition(NamedTuple):
    """The flags of `add configmap` and `add secret`."""

    name: str
    namespace: str
    literals: Sequence[str]
    files: Sequence[str]
    env_file: str
    without_hash: bool
    behavior: str = ""
    type: str = ""
    emit_string_data: bool = False


def add_generator(file: KustomizationFile, field: str, new: Addition) -> None:
    """Add the values to the entry with this name and namespace, or to a new one."""
    files = list(_expanded_files(file, new.files))
    if not (new.literals or files or new.env_file):
        raise InputError(
            "argument-invalid",
            "there is nothing to add",
            help="give --from-literal, --from-file or --from-env-file",
        )
    if new.env_file and (new.literals or files):
        raise InputError("argument-invalid", "--from-env-file cannot go with --from-literal or --from-file")
    if new.behavior not in ("", "create", "merge", "replace"):
        raise InputError("argument-invalid", "--behavior must be create, merge or replace")
    entry = _find(file, field, new.name, new.namespace)
    if entry is None:
        identity = without_empty({"name": new.name, "namespace": new.namespace, "type": new.type})
        entry = Fields(identity, file.place(field))
        file.put(field, [*file.elements(field), entry])
    elif new.type not in ("", "Opaque", entry.text("type")):
        file.unchanged("--type is ignored, since the entry is there already", entry.at)
    if new.behavior:
        entry.put("behavior", new.behavior)
    entry.extend("literals", new.literals)
    entry.extend("files", files)
    entry.extend("envs", [new.env_file] if new.env_file else [])
    if new.without_hash:
        _disable_hash(file, entry)
    if new.emit_string_data:
        entry.put("emitStringData", True)
    _require_values(file, entry)


def set_generator(
    file: KustomizationFile,
    field: str,
    name: str,
    namespace: str,
    literals: Sequence[str],
    new_namespace: str,
) -> None:
    if not (literals or new_namespace):
        raise InputError(
            "argument-invalid", "there is nothing to set", help="give --from-literal or --new-namespace"
        )
    entry = _find(file, field, name, namespace)
    if entry is None:
        raise _missing(file, field, [name], namespace)
    if literals:
        _set_literals(entry, literals)
    if new_namespace:
        entry.put("namespace", new_namespace)
    _require_values(file, entry)


def remove_generators(file: KustomizationFile, field: str, names: Sequence[str], namespace: str) -> None:
    missing = [name for name in names if _find(file, field, name, namespace) is None]
    if len(missing) == len(names):
        raise _missing(file, field, names, namespace)
    if missing:
        error = _missing(file, field, missing, namespace)
        file.unchanged(error.message, error.at, error.help)
    entries = file.children(field)
    file.put(
        field, [each for each in entries if not any(_is_called(each, name, namespace) for name in names)]
    )


def _is_called(entry: Fields, name: str, namespace: str) -> bool:
    return entry.text("name") == name and (entry.text("namespace") or "default") == (namespace or "default")


def _find(file: KustomizationFile, field: str, name: str, namespace: str) -> Fields | None:
    return next((entry for entry in file.children(field) if _is_called(entry, name, namespace)), None)


def _missing(file: KustomizationFile, field: str, names: Sequence[str], namespace: str) -> InputError:
    namespaces = {str(each.text("name")): each.text("namespace") for each in file.children(field)}
    help = did_you_mean(names[0], namespaces)
    if names[0] in namespaces:
        help = f"give --namespace {namespaces[names[0]] or 'default'}"
    message = f'{field} has no entry "{",".join(names)}" in the namespace {namespace or "default"}'
    return InputError("edit-missing", message, file.place(field), help)


def _expanded_files(file: KustomizationFile, arguments: Sequence[str]) -> Iterator[str]:
    for argument in arguments:
        parts = argument.split("=")
        key, pattern = parts if len(parts) == 2 else ("", parts[0])
        paths = list(matched_or_skipped(file, [pattern]))
        if key and len(paths) != 1:
            raise InputError(
                "argument-invalid", f'a key takes one file, but "{pattern}" matches {len(paths)}'
            )
        yield from [f"{key}={paths[0]}"] if key else paths


def _disable_hash(file: KustomizationFile, entry: Fields) -> None:
    options = entry.child("options")
    lost = [name for name in ("labels", "annotations") if options.get(name)]
    lost += ["immutable"] if options.flag("immutable") else []
    for name in lost:
        message = f"--disableNameSuffixHash removes the entry's options.{name}, as in kustomize"
        file.results.append(Result("warning", "edit-dropped", message, options.at, "write it again"))
        options.remove(name)
    options.put("disableNameSuffixHash", True)
    entry.put("options", options.data)


def _set_literals(entry: Fields, literals: Sequence[str]) -> None:
    by_key = dict(zip(map(_key_of, entry.texts("literals")), entry.elements("literals"), strict=True))
    for literal in literals:
        key = _key_of(Text(literal))
        if key not in by_key:
            help = did_you_mean(key, by_key, "a new key is added with: krm edit add")
            raise InputError("edit-missing", f'the entry has no literal "{key}"', entry.at, help)
        by_key[key] = literal
    entry.put("literals", list(by_key.values()))


def _key_of(literal: Text) -> str:
    if literal.count("=") != 1:
        help = 'as in kustomize, set refuses an entry with a "=" in any value; edit the file'
        message = "a literal must have the form key=value"
        raise InputError("argument-invalid", message, literal.at, help if "=" in literal else "")
    return literal.partition("=")[0]


def _require_values(file: KustomizationFile, entry: Fields) -> None:
    """Raise InputError if a build could not make the entry's keys and values."""
    from krm.orchestrator.load.loader import Loader
    from krm.sdk import ResourceList
    from krm.sdk.common.key_values import read_values

    if not entry.text("name"):
        raise InputError("argument-invalid", "the name is empty")
    generator = Generator(
        literals=entry.texts("literals"),
        files=entry.texts("files"),
        envs=entry.texts("envs"),
        env=entry.text("env"),
    )
    with Loader(BuildOptions()) as loader:
        read_values(ResourceList(), generator, lambda path: loader.file(Directory(file.folder), path))
