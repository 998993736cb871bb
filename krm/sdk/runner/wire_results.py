"""A `Result` as an entry of a ResourceList's `results`. What the protocol has no field for is in `tags`."""

from krm.base.errors import Severity
from krm.base.source import format_path
from krm.kyaml.nodes import Map, dig, text_at
from krm.model.items.results import Result
from krm.model.resources.annotation_names import INTERNAL_PREFIX, LEGACY_PREFIX
from krm.model.resources.resource import Resource

_SEVERITIES: dict[str, Severity] = {"warning": "warning", "info": "info"}

Reference = tuple[str, str, str, str]


def encode_result(result: Result) -> Map:
    result = result.masked()
    entry: Map = {"message": result.message, "severity": result.severity}
    if resource := result.resource:
        values = zip(("apiVersion", "kind", "name", "namespace"), reference_to(resource), strict=True)
        entry["resourceRef"] = {key: value for key, value in values if value}
        if result.field:
            entry["field"] = {"path": format_path(result.field)}
        if file := file_of(resource):
            entry["file"] = file
    entry["tags"] = {"code": result.code} | ({"help": result.help} if result.help else {})
    return entry


def decode_result(entry: Map, resources: dict[Reference, Resource]) -> Result:
    """Return any function's result, pointing at the resource that it names if `resources` has that."""
    named = entry.get("resourceRef")
    metadata = dig(named, "metadata") or named  # before v1, the name stood under `metadata`
    reference = (
        text_at(named, "apiVersion"),
        text_at(named, "kind"),
        text_at(metadata, "name"),
        text_at(metadata, "namespace"),
    )
    resource = resources.get(reference)
    field = text_at(entry, "field", "path")
    return Result(
        _SEVERITIES.get(text_at(entry, "severity"), "error"),
        text_at(entry, "tags", "code") or "function-result",
        text_at(entry, "message"),
        resource.at.child(*_steps(field)) if resource else None,
        text_at(entry, "tags", "help"),
        resource,
        _steps(field),
    )


def reference_to(resource: Resource) -> Reference:
    return resource.api_version, resource.kind, resource.name, resource.namespace


def file_of(resource: Resource) -> Map | None:
    """Return the file that the host says an item came from."""
    annotations = resource.annotations
    for prefix in (INTERNAL_PREFIX, LEGACY_PREFIX):
        if path := annotations.get(prefix + "path"):
            index = annotations.get(prefix + "index", "")
            return {"path": path, "index": int(index) if index.isdecimal() and len(index) < 10 else 0}
    return None


def file_path_of(resource: Resource) -> str:
    """Return the path of the file that the host says an item came from, or an empty text."""
    return str(file["path"]) if (file := file_of(resource)) else ""


def _steps(field: str) -> tuple[str | int, ...]:
    parts = field.replace("[", ".").replace("]", "").split(".")
    return tuple(int(part) if part.isdecimal() and len(part) < 10 else part for part in parts if part)
