"""The suffix that kustomize gives to generated names."""

from typing import Any

from krm.base.hashing import sha256_hex
from krm.kyaml.nodes import go_json, to_json_data
from krm.kyaml.scalars import text_of
from krm.model.resources.resource import Resource

# No vowels and no digits that look like them, so that a hash spells no word.
_SAFE_CHARACTERS = str.maketrans("013ae", "ghkmt")
HASH_PATTERN = "[2456789bcdfghkmt]{10}"
_SECOND_MAP = {"ConfigMap": "binaryData", "Secret": "stringData"}


def content_hash(resource: Resource) -> str:
    return sha256_hex(go_json(_hashed_content(resource)))[:10].translate(_SAFE_CHARACTERS)


def _hashed_content(resource: Resource) -> Any:
    body = resource.body
    if resource.kind not in _SECOND_MAP:
        # kustomize hashes its parser's tree here, line numbers and all. See docs/differences.md.
        return to_json_data({key: value for key, value in body.items() if key != "metadata"})
    content = {"kind": resource.kind, "name": "", "data": _hashed_field(body.get("data", ""))}
    if resource.kind == "Secret":
        content["type"] = _hashed_field(body.get("type", ""))
    if type(second := body.get(_SECOND_MAP[resource.kind])) in (dict, list):
        content[_SECOND_MAP[resource.kind]] = _hashed_field(second)
    return to_json_data(content)


def _hashed_field(value: Any) -> Any:
    """Return what kustomize hashes of a field: a map, a scalar's text, and nothing of a list."""
    return value if type(value) is dict else None if type(value) is list else text_of(value)
