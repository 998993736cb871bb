"""Name the folders and files of an export. A name depends only on what it names, and shows no Secret."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable

from krm.gitops.core.units import Unit
from krm.model.cluster.keys import Key
from krm.model.resources.resource import Resource

_LONGEST = 200
# Capitals too, since many file systems ignore case. "_" separates the parts of a name.
_UNSAFE = re.compile(r"[^a-z0-9.-]|^\.")
Mask = Callable[[str], str]


def unit_names(units: Iterable[Unit], mask: Mask) -> dict[Unit, str]:
    """Return `KIND_NAMESPACE_NAME` for each unit, or "" for a folder that no object declares."""
    names, counts = {}, Counter[str]()
    for unit in sorted(units, key=lambda each: each.key):
        kind, namespace, name = unit.key
        is_declared = unit.parent or unit.renderer.is_controller
        joined = _joined(kind.lower(), mask(namespace), mask(name)) if is_declared else ""
        if unit.parent and unit.key != Key.of(unit.declaration):  # declared in another cluster
            joined += f"_{cluster_folder(unit.parent, mask)}"[: _LONGEST // 4]
        counts[joined] += 1  # names that differ only in a masked part
        names[unit] = joined if counts[joined] == 1 else f"{joined}_{counts[joined]}"
    return names


def cluster_folder(unit: Unit, mask: Mask) -> str:
    """Return the folder of the remote cluster that a unit deploys to, or "" for the controller's own."""
    return _joined(re.sub("^https?://", "", mask(unit.destination)))


def file_name(resource: Resource, mask: Mask) -> str:
    """Return `KIND.GROUP_NAMESPACE_NAME.yaml`."""
    kind = ".".join(filter(None, (resource.kind.lower(), resource.group)))
    return f"{_joined(kind, mask(resource.namespace), mask(resource.name) or '-')}.yaml"


def _joined(*parts: str) -> str:
    name = "_".join(_UNSAFE.sub(_escaped, part) for part in parts if part)
    if len(name) <= _LONGEST:
        return name
    return f"{name[: _LONGEST - 17]}_{hashlib.sha256(name.encode()).hexdigest()[:16]}"


def _escaped(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode(errors="surrogatepass"))
