"""One schema of a catalog, and the file in which `krm schemas pull` stores it."""

import hashlib
import json
from typing import Any

from krm.apiserver.catalogs.json_schema import as_structural
from krm.base.errors import InputError
from krm.kyaml.nodes import Map, dig, to_json_data
from krm.model.schema.crd import Crd

# Not `.json` or `.yaml`, which Flux and Argo CD would apply as manifests.
PULLED_SUFFIX = ".schema"
_PULLED_FORMAT = "krm/v1"
_VERSION_FIELDS = ("deprecated", "deprecationWarning", "subresources")


class CatalogEntry:
    """The structural schema of one type. `crd` holds what only a CRD knows, such as `scope`."""

    def __init__(
        self, schema: Map, origin: str, digest: str, crd: Map | None = None, *, only_in_charts: bool = False
    ) -> None:
        self.schema = schema
        self.origin = origin
        self.digest = digest
        self.crd = crd
        self.only_in_charts = only_in_charts

    @property
    def is_cluster_scoped(self) -> bool | None:
        return {"Cluster": True, "Namespaced": False}.get(str(dig(self.crd, "scope")))

    @classmethod
    def from_json_schema(cls, data: bytes, origin: str) -> "CatalogEntry":
        schema = _json_object(data, origin)
        if schema.keys().isdisjoint(("type", "properties", "$ref", "$schema", "allOf", "anyOf", "oneOf")):
            raise _unreadable(origin, "it has no type and no properties")
        return cls(as_structural(schema), origin, _digest(data))

    @classmethod
    def from_crd(cls, crd: Crd, version: str, origin: str) -> "CatalogEntry | None":
        """Return the entry for a version, or None if the CRD does not serve it with a schema."""
        served = to_json_data(crd.served_versions.get(version))
        if type(schema := dig(served, "schema", "openAPIV3Schema")) is not dict:
            return None
        facts = {name: served[name] for name in _VERSION_FIELDS if name in served}
        facts["scope"] = str(crd.spec.get("scope"))
        digest = _digest(json.dumps(schema, sort_keys=True).encode())
        return cls(as_structural(schema, is_from_crd=True), origin, digest, facts)

    @classmethod
    def from_pulled_file(cls, data: bytes, name: str) -> "CatalogEntry":
        stored = _json_object(data, name)
        if stored.get("apiVersion") != _PULLED_FORMAT or type(stored.get("schema")) is not dict:
            raise _unreadable(name, "`krm schemas pull` did not write it")
        origin, digest = str(stored.get("origin")), str(stored.get("digest"))
        crd = stored["crd"] if type(stored.get("crd")) is dict else None
        return cls(stored["schema"], origin, digest, crd, only_in_charts="onlyInCharts" in stored)

    def as_pulled_file(self, only_in_charts: bool) -> bytes:
        stored: Map = {"apiVersion": _PULLED_FORMAT, "origin": self.origin, "digest": self.digest}
        stored |= {"onlyInCharts": True} if only_in_charts else {}
        stored |= {"crd": self.crd} if self.crd else {}
        return f"{json.dumps(stored | {'schema': self.schema}, indent=1)}\n".encode()


def _digest(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def _json_object(data: bytes, name: str) -> Map:
    try:
        parsed: Any = json.loads(data)
    except (ValueError, RecursionError) as error:
        where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise _unreadable(name, f"it is not valid JSON{where}") from None
    if type(parsed) is not dict:
        raise _unreadable(name, "it is not a JSON object")
    return parsed


def _unreadable(name: str, reason: str) -> InputError:
    help = "run `krm schemas pull` again" if name.endswith(PULLED_SUFFIX) else ""
    return InputError("schema-unreadable", f"{name} is not a schema: {reason}", help=help)
