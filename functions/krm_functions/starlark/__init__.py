"""Run a Starlark script on the items, as kpt's starlark does."""

from collections.abc import Mapping
from typing import Any

from krm.sdk import InputError, KptConfig, Resource, ResourceList, function

from .edits import take_over


class StarlarkRun(KptConfig):
    """Run a script that reads and edits `ctx.resource_list`."""

    source: str
    """The script."""
    params: Any = None
    """Any data, which the script finds in `ctx.resource_list["functionConfig"]["params"]`."""
    data: Mapping[str, Any] | None = None
    """The pairs of a ConfigMap, which the script finds under `data`."""

    def check(self) -> None:
        if not self.source:
            raise InputError("field-missing", "the source is empty", self.at.child("source"))

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> dict[str, Any]:
        script = {"source": pairs["source"]} if "source" in pairs else {}
        return {"apiVersion": "v1", "kind": "ConfigMap", "data": dict(pairs), **script}

    def as_written(self) -> dict[str, Any]:
        body = {"apiVersion": self.api_version, "kind": self.kind, "metadata": self.metadata}
        given = {"source": self.source, "params": self.params, "data": self.data}
        return Resource(body | {key: value for key, value in given.items() if value is not None}).to_dict()


@function("starlark", StarlarkRun)
def run(items: ResourceList, config: StarlarkRun) -> None:
    # Imported here, since looking up any other function's kind loads this module too.
    from .interpreter import run_script

    given = {resource: resource.to_dict() for resource in (*items, *items.read_only)}
    result = run_script(str(config.source), list(given.values()), config.as_written())
    for line in result.printed:
        items.warn("step-report", line, at=config.at, severity="info")
    if result.error:
        at = config.at.child("source")
        at = at.in_text(config.source, *result.line_and_column) if result.line_and_column else at
        raise InputError(result.error_code, result.error, at)
    take_over(items, given, result.items, config)
