"""Warn of a repeated key in a file whose reader takes the last one, as Argo CD and Helm do."""

from typing import Any

from krm.kyaml.nodes import bad_key_error, overwritten_keys
from krm.model.items.results import Result


def lost_values(document: Any) -> list[Result]:
    results = (Result.from_error(bad_key_error(key), "warning") for key in overwritten_keys(document))
    return [each._replace(message=f"{each.message}, so its first value is lost") for each in results]
