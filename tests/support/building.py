"""Build in this process, which is many times quicker than starting the command."""

from typing import NamedTuple

from krm.base.errors import InputError
from krm.kyaml.nodes import to_json_data
from krm.kyaml.write.writer import format_canonical
from krm.model.items.findings import unsilenced
from krm.model.items.results import Result
from krm.orchestrator import building
from krm.orchestrator.options import BuildOptions


class Built(NamedTuple):
    text: str | None  # None if the build failed
    objects: list
    results: list

    def get(self, kind, name=""):
        """The one object of this kind whose name starts so."""
        (found,) = (o for o in self.objects if o["kind"] == kind and o["metadata"]["name"].startswith(name))
        return found

    @property
    def warnings(self):
        return [result for result in unsilenced(self.results) if result.severity == "warning"]

    @property
    def error(self):
        (error,) = (result for result in self.results if result.severity == "error")
        return error


def build(directory, **flags):
    options = BuildOptions(**flags)
    try:
        items = building.build(str(directory), options)
        bodies = [resource.body for resource in items]
        return Built(format_canonical(bodies), to_json_data(bodies), items.results)
    except InputError as error:
        return Built(None, [], [Result.from_error(error)])


def where(result):
    """A result's code, file name and line."""
    position = result.at.position()
    return result.code, position.file.rpartition("/")[2], position.line
