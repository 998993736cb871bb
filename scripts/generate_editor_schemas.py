"""Write the JSON Schemas of kustomization.yaml and .krm.yaml, for editors, into the folder that is given."""

import json
import sys
from pathlib import Path
from typing import Any

from krm.gitops.core.config import RepositoryConfig
from krm.model.typed.json_schema import schema_of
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


def kustomization_schema() -> dict[str, Any]:
    schema = schema_of(Kustomization)
    # A build reads any order in a base, as kustomize does, but only these are worth suggesting.
    schema["properties"]["sortOptions"]["properties"]["order"]["enum"] = ["legacy", "fifo"]
    return schema


if __name__ == "__main__":
    for name, title, fields in (
        ("kustomization", "kustomization.yaml", kustomization_schema()),
        ("krm", ".krm.yaml", schema_of(RepositoryConfig)),
    ):
        header = {"$schema": "http://json-schema.org/draft-07/schema#", "title": title}
        schema = json.dumps(header | for_editors(fields), indent=2)
        Path(sys.argv[1], f"{name}.json").write_text(f"{schema}\n")
