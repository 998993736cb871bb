"""Bundle a chart's `values.schema.json` with what it refers to, so that helm fetches nothing for it.

A URL is looked up among the chart's own files. What is not there is taken to allow anything.
"""

import json
import re
from typing import Any
from urllib.parse import urldefrag, urljoin

from krm.gitops.charts.files import ChartFiles

_SCHEMA_FILE = re.compile(r"(charts/[^/]+/)*values\.schema\.json")
_KNOWN_DIALECT = re.compile(
    r"https?://json-schema\.org/(schema|draft-0[467]/schema|draft/20(19-09|20-12)/schema)#?"
)
_REFERS_OUTSIDE = re.compile(rb'"\$(?:ref|dynamicRef|recursiveRef)"\s*:\s*"[^#]|\\u00(?:24|[4-7])')
_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
_MAPS_OF_SCHEMAS = (
    "properties",
    "patternProperties",
    "definitions",
    "$defs",
    "dependentSchemas",
    "dependencies",
)
_BUNDLED = "krm-bundled"


def with_bundled_schemas(files: ChartFiles) -> tuple[ChartFiles, list[str]]:
    """Return the chart, and the URLs that it does not hold."""
    bundled, missing = {}, set()
    for path, data in files.items():
        if not _SCHEMA_FILE.fullmatch(path) or type(schema := _parsed(data)) is not dict:
            continue
        if _REFERS_OUTSIDE.search(data) or not _has_known_dialect(schema) or data.count(b'"$schema"') > 1:
            bundle = _Bundle(files, path)
            bundled[path] = json.dumps(bundle.whole(schema)).encode()
            missing |= bundle.missing
    return files | bundled, sorted(missing)


class _Bundle:
    def __init__(self, files: ChartFiles, path: str) -> None:
        self.files = files
        self.path = path
        self.missing: set[str] = set()
        self._pointers: dict[str, str] = {}  # by URL
        self._pending: list[tuple[str, Any]] = []

    def whole(self, root: dict[str, Any]) -> dict[str, Any]:
        base = urldefrag(str(root.get("$id", f"file:///{self.path}"))).url
        self._pointers[base] = "#"
        result = self._rewritten(root, base)
        parts = {}
        for number, (url, schema) in enumerate(self._pending):  # it grows on the way
            parts[str(number)] = self._rewritten(schema, url)
        for schema in (root, *(schema for _, schema in self._pending)):
            if type(schema) is dict and "$schema" in schema and _has_known_dialect(schema):
                result.setdefault("$schema", schema["$schema"])
        return {**result, _BUNDLED: parts}

    def _rewritten(self, node: Any, base: str) -> Any:
        if type(node) is list:
            return [self._rewritten(each, base) for each in node]
        if type(node) is not dict:
            return node
        result: dict[str, Any] = {}
        for key, value in node.items():
            if key in _REFERENCES and type(value) is str:
                if pointer := self._pointer(value, base):
                    result[key] = pointer
            elif key in _MAPS_OF_SCHEMAS and type(value) is dict:
                result[key] = {name: self._rewritten(each, base) for name, each in value.items()}
            elif key not in ("$id", "$schema"):
                result[key] = self._rewritten(value, base)
        return result

    def _pointer(self, reference: str, base: str) -> str:
        try:
            url, fragment = urldefrag(urljoin(base, reference))
        except ValueError:
            url, fragment = reference, ""
        url = base if reference.startswith("#") else url
        if url not in self._pointers and url not in self.missing and (schema := self._find(url)) is not None:
            self._pointers[url] = f"#/{_BUNDLED}/{len(self._pending)}"
            self._pending.append((url, schema))
        if url not in self._pointers or fragment[:1] not in ("", "/"):
            self.missing.add(url)
            return ""
        return self._pointers[url] + fragment

    def _find(self, url: str) -> Any:
        """Return the schema with that `$id`, or else the file that lies where the URL says."""
        name = url.rpartition("/")[2]
        schemas = {
            path: _parsed(data) for path, data in self.files.items() if f"/{path}".endswith(f"/{name}")
        }
        for schema in schemas.values():
            if type(schema) is dict and str(schema.get("$id")).rstrip("#") == url:
                return schema
        for path, schema in schemas.items():
            if url == f"file:///{path}" or any(
                url == urljoin(each, _within_chart(path)) for each in self._pointers
            ):
                return schema
        return None


def _within_chart(path: str) -> str:
    return re.sub(r"^(charts/[^/]+/)+", "", path)


def _has_known_dialect(schema: dict[str, Any]) -> bool:
    return "$schema" not in schema or bool(_KNOWN_DIALECT.fullmatch(str(schema["$schema"])))


def _parsed(data: bytes) -> Any:
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return None
