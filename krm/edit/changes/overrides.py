"""Set entries of `images` and `replicas`.

kustomize sorts both lists by name. They keep their order here, unless it could change the build.
"""

import re
from collections.abc import Iterable
from itertools import combinations

from krm.base.errors import InputError
from krm.edit.file.fields import Fields
from krm.edit.file.kustomization_file import KustomizationFile
from krm.model.items.results import Result

_IMAGE = re.compile(r"((?:[^/]+/)?[^:@]*)(?::([^@]*))?(?:@(.*))?", re.DOTALL)
_IMAGE_FIELDS = ("newName", "newTag", "digest")
_KEEP = "*"
# The name of an entry is a regular expression.
_has_operator = re.compile(r"[^\w./:-]").search


def set_images(file: KustomizationFile, arguments: Iterable[str]) -> None:
    changes = dict(map(_parse_image, arguments))
    file.move("imageTags", "images")
    entries = _each_name_once(file, "images")
    for name, values in changes.items():
        entry = _entry_called(entries, name, file)
        for field, value in zip(_IMAGE_FIELDS, values, strict=True):
            if value != _KEEP:
                entry.put(field, value)
        entry.put("tagSuffix", "")
    for entry in entries:
        for field in _IMAGE_FIELDS:
            if entry.text(field) == _KEEP:
                entry.remove(field)
    file.put("images", sorted(entries, key=_name) if _images_need_sorting(entries) else entries)


def set_replicas(file: KustomizationFile, arguments: Iterable[str]) -> None:
    counts = dict(map(_parse_replicas, arguments))
    entries = _each_name_once(file, "replicas")
    for name, count in counts.items():
        _entry_called(entries, name, file).put("count", count)
    file.put("replicas", sorted(entries, key=_name) if _replicas_need_sorting(entries) else entries)


def _parse_image(argument: str) -> tuple[str, tuple[str, str, str]]:
    """Return the image's name, with its new name, tag and digest."""
    old, equals, new = argument.partition("=")
    name, tag, digest = _split_image(new if equals else old)
    if not equals and name == argument:
        help = "write NAME:TAG, NAME@DIGEST, or NAME=NEW_NAME with or without a tag or digest"
        raise InputError("argument-invalid", f'"{argument}" gives the image nothing new', help=help)
    return (old, (name, tag, digest)) if old and equals else (name, ("", tag, digest))


def _split_image(image: str) -> tuple[str, str, str]:
    match = _IMAGE.fullmatch(image)
    assert match, "the pattern matches any text"
    name, tag, digest = match.groups("")
    return name, tag, digest


def _parse_replicas(argument: str) -> tuple[str, int]:
    name, _, count = argument.partition("=")
    if not re.fullmatch(r"[-+]?[0-9]{1,64}", count) or not -(2**63) <= int(count) < 2**63:
        raise InputError(
            "argument-invalid", f'"{argument}" has no count', help="write NAME=COUNT, as in web=3"
        )
    return name, int(count)


def _name(entry: Fields) -> str:
    return entry.text("name")


def _each_name_once(file: KustomizationFile, field: str) -> list[Fields]:
    entries: dict[str, Fields] = {}
    for entry in file.children(field):
        if entries.setdefault(_name(entry), entry) is not entry:
            message = f'the second entry of {field} for "{_name(entry)}" is removed, as by kustomize'
            file.results.append(Result("warning", "edit-dropped", message, entry.at))
    return list(entries.values())


def _entry_called(entries: list[Fields], name: str, file: KustomizationFile) -> Fields:
    """Return the entry with this name. A new one goes last, or into its place in a sorted list."""
    names = list(map(_name, entries))
    if name in names:
        return entries[names.index(name)]
    entry = Fields({"name": name}, file.at)
    is_sorted = len(names) > 1 and names == sorted(names)
    entries.insert(sum(each < name for each in names) if is_sorted else len(names), entry)
    return entry


def _images_need_sorting(entries: list[Fields]) -> bool:
    """Return whether two entries are out of order, and one may match what the other matches or makes."""
    names = list(map(_name, entries))
    images = [[_split_image(entry.text(field))[0] for field in ("name", "newName")] for entry in entries]
    return any(
        _may_match(images[one][0], image)
        for first, second in combinations(range(len(entries)), 2)
        if names[first] > names[second]
        for one, other in ((first, second), (second, first))
        for image in images[other]
    )


def _may_match(pattern: str, image: str) -> bool:
    if _has_operator(pattern):
        return True
    return len(pattern) == len(image) and all(a in (".", b) for a, b in zip(pattern, image, strict=True))


def _replicas_need_sorting(entries: list[Fields]) -> bool:
    """Return whether two entries are out of order, and may name one workload before and after a prefix."""
    counts = [(_name(entry), entry.get("count")) for entry in entries]
    return any(a > b and (a in b or b in a) and m != n for (a, m), (b, n) in combinations(counts, 2))
