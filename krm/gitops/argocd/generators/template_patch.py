"""The two ways in which an ApplicationSet's template is changed: by a generator's own, and by a patch."""

from typing import Any

from krm.base.errors import InputError
from krm.base.source import Path, Place
from krm.kyaml.nodes import Map


def with_defaults(own: Any, common: Any) -> Any:
    """Return a generator's template, with the common one's value wherever it has none or an empty one."""
    if type(own) is not dict or type(common) is not dict:
        return own or common
    merged = common | own
    for key in own.keys() & common.keys() - {"valuesObject"}:
        merged[key] = with_defaults(own[key], common[key])
    return merged


def patched(target: Map, patch: Map, at: Place, path: Path = ()) -> Map:
    """Return `target` after a strategic merge patch. Of an Application's lists only finalizers merge."""
    if patch.get("$patch") == "delete":
        return {}
    result = {} if patch.get("$patch") == "replace" else dict(target)
    for key, value in patch.items():
        old = result.get(key)
        if key == "$patch":
            continue
        if value is None:
            result.pop(key, None)
        elif path[-1:] == ("valuesObject",) and type(value) is type(old) and type(old) in (dict, list):
            message = f'Argo CD cannot patch "{key}" of valuesObject, since the template has it too'
            help = "move it from the template into the patch"
            raise InputError("template-invalid", message, at.child(*path, key), help)
        elif type(value) is dict:
            result[key] = patched(old if type(old) is dict else {}, value, at, (*path, key))
        elif (*path, key) == ("metadata", "finalizers") and type(value) is list:
            result[key] = value + [each for each in old or [] if each not in value]
        else:
            result[key] = value
    return result
