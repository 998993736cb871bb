"""A generator's keys and values, from env files, literals and files. No message here quotes a value."""

import posixpath
import re
from collections.abc import Callable, Iterator

from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.model.entries import Generator
from krm.model.items.resource_list import ResourceList
from krm.model.typed.model import Text

_VALID_KEY = re.compile(r"[-._a-zA-Z0-9]{1,253}").fullmatch
_LONGEST_LINE = 64 * 1024
Pair = tuple[str, bytes, Place]


def files_of(generator: Generator) -> list[Text]:
    return [*_env_files(generator), *(_split_file_entry(entry)[1] for entry in generator.files)]


def read_values(
    items: ResourceList, generator: Generator, read: Callable[[Text], Source]
) -> dict[str, bytes]:
    pairs = [pair for path in _env_files(generator) for pair in _env_pairs(items, read(path))]
    pairs += map(_literal_pair, generator.literals)
    for entry in generator.files:
        key, path = _split_file_entry(entry)
        pairs.append((key, read(path).data, entry.at))
    values: dict[str, bytes] = {}
    for key, value, at in pairs:
        if key in values:
            raise InputError("key-repeated", "this key is given twice", at, "remove one of them")
        if not _VALID_KEY(key) and "${" not in key:  # a later tool fills that in
            help = 'a key has only letters, digits, "-", "_" and "."'
            help = 'remove "export "' if key.startswith("export ") else help
            items.warn("key-invalid", "Kubernetes will reject this key", at=at, help=help)
        values[key] = value
    return dict(sorted(values.items()))


def _env_files(generator: Generator) -> list[Text]:
    return [*generator.envs, generator.env] if generator.env else list(generator.envs)


def _env_pairs(items: ResourceList, source: Source) -> Iterator[Pair]:
    for number, line in enumerate(source.text.split("\n"), 1):
        line = line.removesuffix("\r").lstrip()
        key, equals, value = line.partition("=")
        if not key or line.startswith("#"):
            continue
        at = Place(source, mark=(number, 1))
        if len(line.encode()) >= _LONGEST_LINE:
            message = "kustomize drops a line of 64 KiB or more, and all that follow it; krm keeps them"
            items.warn("env-file-quirk", message, at=at, help="give this value under files:")
        elif line.startswith(("<<<<<<< ", ">>>>>>> ")):
            items.warn(
                "env-file-quirk", "a merge conflict marker becomes a key", at=at, help="finish the merge"
            )
        elif surprise := _difference_from_shell(bool(equals), value):
            items.warn("env-file-quirk", surprise[0], at=at, help=surprise[1])
        yield key, value.encode(), at


def _difference_from_shell(has_equals: bool, value: str) -> tuple[str, str] | None:
    """Return a message and a fix if a line means something else to a shell than to kustomize."""
    if not has_equals:
        return 'a line without "=" gives an empty value', "write KEY=value; the environment is not read"
    if "\r" in value:
        return "a lone carriage return ends no line, and becomes part of the value", "save it with LF or CRLF"
    if re.search(r"\s#(\s|$)", value):
        return 'the "# comment" becomes part of the value', "move the comment to a line of its own"
    if _is_quoted(value.rstrip()) and value[0] not in value.rstrip()[1:-1]:
        return "the quotes become part of the value", "remove them; an env file needs none"
    if value != value.rstrip():
        return "the blanks at the end of the line become part of the value", "remove them"
    return None


def _is_quoted(value: str) -> bool:
    return len(value) >= 2 and value[0] == value[-1] and value[0] in "\"'"


def _literal_pair(literal: Text) -> Pair:
    key, equals, value = literal.partition("=")
    if not key or not equals:
        raise InputError("field-value", "a literal must have the form key=value", literal.at)
    return key, (value[1:-1] if _is_quoted(value) else value).encode(), literal.at


def _split_file_entry(entry: Text) -> tuple[str, Text]:
    key, equals, path = entry.partition("=")
    if not equals:
        return posixpath.basename(entry.rstrip("/")), entry
    if not key or not path or "=" in path:
        help = "a dash that is indented too far joins two entries" if " - " in entry else ""
        raise InputError(
            "field-value", 'a file must be given as path or key=path, with one "="', entry.at, help
        )
    return key, Text.written(path, entry.at)
