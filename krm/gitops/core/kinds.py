"""The kinds of unit. Each deployer's package lists its own as `KINDS`, and a renderer is imported late."""

from functools import cache
from importlib import import_module
from typing import NamedTuple

from krm.model.resources.resource import Resource

DEPLOYERS = ["krm.gitops.flux", "krm.gitops.argocd", "krm.gitops.plain", "krm.gitops.kpt"]
"""The package of each tool that applies manifests. Where two recognise one folder, the earlier wins."""


class UnitKind(NamedTuple):
    group: str
    kind: str
    renderer: str
    """The subclass of `Renderer`, as `module:Class`."""
    expands_in_place: bool = False
    """The object stands for its output, so it is rendered with its parent even without `--recursive`."""
    generates_units: bool = False
    """The object fills a template once for each of its inputs."""
    chart_values: tuple[str, ...] = ()
    """For a kind that only installs a chart: the field with the values."""
    variable_sources: tuple[str, ...] = ()
    """The field that names the objects whose variables are substituted into the unit's own."""
    merge_annotation: tuple[str, str] | None = None
    """The key and the value that have the controller add a manifest's fields to an existing object."""
    settings_label: str = ""
    """The label of the Secrets that set up the kind's controller."""


@cache
def unit_kinds() -> dict[tuple[str, str], UnitKind]:
    return {(each.group, each.kind): each for name in DEPLOYERS for each in import_module(name).KINDS}


def unit_kind(resource: Resource) -> UnitKind | None:
    return unit_kinds().get((resource.group, resource.kind))


def declares_release(declaration: Resource) -> bool:
    """Return whether an object declares a unit that installs a chart."""
    kind = unit_kind(declaration)
    return bool(kind and kind.chart_values)


def generates_units(declaration: Resource) -> bool:
    kind = unit_kind(declaration)
    return bool(kind and kind.generates_units)
