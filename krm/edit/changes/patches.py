"""Add and remove entries of `patches`."""

from collections.abc import Mapping
from typing import Any

from krm.base.errors import InputError
from krm.edit.file.fields import Fields, without_empty
from krm.edit.file.kustomization_file import KustomizationFile

TARGET_FIELDS = ("group", "version", "kind", "name", "namespace", "labelSelector", "annotationSelector")


def patch_entry(path: str, patch: str, target: Mapping[str, str]) -> dict[str, Any]:
    if path and patch:
        raise InputError("argument-invalid", "--path and --patch cannot go together")
    return without_empty({"path": path, "patch": patch, "target": without_empty(target)})


def add_patch(file: KustomizationFile, entry: dict[str, Any]) -> None:
    if "path" not in entry and "patch" not in entry:
        raise InputError("argument-invalid", "a patch needs --path or --patch")
    for each in file.children("patches"):
        if _is_same(each, entry):
            file.unchanged("this patch is in patches already", each.at)
            return
    file.extend("patches", [entry])


def remove_patch(file: KustomizationFile, entry: dict[str, Any]) -> None:
    entries = file.children("patches")
    kept = [each for each in entries if not _is_same(each, entry)]
    if len(kept) == len(entries):
        help = "give the entry's path or text and its whole target; an entry with options never matches"
        file.unchanged("patches has no such entry", file.place("patches"), help)
    else:
        file.put("patches", kept)


def _is_same(written: Fields, entry: dict[str, Any]) -> bool:
    target = written.child("target")
    return (
        all(written.text(name) == entry.get(name, "") for name in ("path", "patch"))
        and written.get("options") is None
        and (written.get("target") is None) == ("target" not in entry)
        and all(target.text(name) == entry.get("target", {}).get(name, "") for name in TARGET_FIELDS)
    )
