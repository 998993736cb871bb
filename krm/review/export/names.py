"""Name the folders and files of an export. A name depends on nothing but what it names."""

import hashlib
import re

from krm.gitops.core.units import Unit
from krm.model.resources.resource import Resource

_LONGEST = 200
# Capitals too, since many file systems ignore case. "_" separates the parts of a name.
_UNSAFE = re.compile(r"[^a-z0-9.-]|^\.")


def unit_name(unit: Unit) -> str:
    """Return `KIND_NAMESPACE_NAME`, or "" for a folder that no object declares."""
    kind, namespace, name = unit.key
    is_declared = unit.parent or unit.renderer.is_controller
    return _joined(kind.lower(), namespace, name) if is_declared else ""


def unit_folder(unit: Unit) -> list[str]:
    """Return the folders from the entry point's to the unit's. A remote cluster gets one of its own."""
    destination = re.sub("^https?://", "", unit.destination)
    return [each for each in (destination and _joined(destination), unit_name(unit)) if each]


def file_name(resource: Resource) -> str:
    """Return `KIND.GROUP_NAMESPACE_NAME.yaml`."""
    kind = ".".join(filter(None, (resource.kind.lower(), resource.group)))
    return f"{_joined(kind, resource.namespace, resource.name or '-')}.yaml"


def _joined(*parts: str) -> str:
    name = "_".join(_UNSAFE.sub(_escaped, part) for part in parts if part)
    if len(name) <= _LONGEST:
        return name
    return f"{name[: _LONGEST - 17]}_{hashlib.sha256(name.encode()).hexdigest()[:16]}"


def _escaped(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode(errors="surrogatepass"))
