"""Print the JSON Schema of a kustomization.yaml, for editors. `make schema` keeps it in schemas/."""

import json
from typing import Any

from krm.kyaml.model.json_schema import schema_of
from krm.orchestrator.load.kustomization import Kustomization


def for_editors(schema: dict[str, Any]) -> dict[str, Any]:
    """An empty field, such as `resources:` with every entry commented out, counts as left out."""
    result = {key: value for key, value in schema.items() if not key.startswith("x-")}
    if "type" in result:
        result["type"] = [result["type"], "null"]
    if "enum" in result:
        result["enum"] = [*result["enum"], None]
    if "properties" in result:
        result["properties"] = {key: for_editors(value) for key, value in result["properties"].items()}
        # Names ignore case, and `fieldpath` is common. As patterns they pass without being suggested.
        if lowered := [key.lower() for key in result["properties"] if not key.islower()]:
            result["patternProperties"] = {f"^({'|'.join(lowered)})$": True}
    for key in ("items", "additionalProperties"):
        if isinstance(result.get(key), dict):
            result[key] = for_editors(result[key])
    return result


if __name__ == "__main__":
    header = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "kustomization.yaml"}
    print(json.dumps(header | for_editors(schema_of(Kustomization)), indent=2))
