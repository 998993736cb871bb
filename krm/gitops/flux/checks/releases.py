"""Report the objects for want of which HelmReleases are not expanded, each once."""

from collections.abc import Collection, Sequence

from krm.gitops.core.references.keys import Key
from krm.gitops.core.units import Unit
from krm.gitops.flux.helm_release.unit import HelmReleaseUnit
from krm.model.items.resource_list import ResourceList
from krm.model.items.results import Result


def report_lacking_objects(units: Sequence[Unit], explained: Collection[Key], report: ResourceList) -> None:
    """`explained` has the objects whose absence another warning reports, with more to go by."""
    users: dict[Key, list[tuple[Unit, Result]]] = {}
    for unit in units:
        if isinstance(unit, HelmReleaseUnit) and unit.lacks:
            users.setdefault(unit.lacks[0], []).append((unit, unit.lacks[1]))
    for key, ((first, result), *others) in users.items():
        report.warn(
            result.code,
            result.message + (f" (the same goes for {len(others)} more)" if others else ""),
            at=result.at,
            help=result.help,
            resource=first.declaration,
            severity="info" if key in explained else "warning",
        )
