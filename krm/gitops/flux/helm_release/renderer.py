"""The renderer of HelmReleases. Without `--enable-helm` it only notes what each release depends on."""

from collections.abc import Sequence, Set
from contextlib import suppress
from typing import TYPE_CHECKING

from krm.base.errors import InputError
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.units import Renderer, Request, Template, Unit
from krm.gitops.flux.helm_release.locating import locate_chart, require_chart_path, require_valid_range
from krm.gitops.flux.helm_release.marks import HELM_OWNER_KEYS, OWNER_LABELS
from krm.gitops.flux.helm_release.spec import read_spec
from krm.gitops.flux.helm_release.unit import HelmReleaseUnit, new_unit
from krm.model.items.results import Result
from krm.model.resources.resource import Resource

if TYPE_CHECKING:
    from krm.gitops.flux.helm_release.expanding import Expander


class HelmReleaseRenderer(Renderer):
    noun = "HelmRelease"
    applier = "krm.gitops.flux.applying.helm_release:HelmReleaseApplier"
    is_slow = True
    owner_keys = (*OWNER_LABELS, *HELM_OWNER_KEYS)

    def render(self, declaration: Resource, parent: Unit | None, objects: ClusterObjects) -> Unit:
        return self.render_many([Request(declaration, parent, objects)])[0]

    def render_many(self, requests: Sequence[Request]) -> list[Unit]:
        if self.context.options.build.enable_helm:
            return list(self._expander.expand(self, requests))
        return [self._not_expanded(request) for request in requests]

    def fingerprint(self, request: Request) -> object:
        return self._expander.fingerprint(self, request) if self.context.options.build.enable_helm else None

    def template_of(self, unit: Unit, resource: Resource) -> Template | None:
        from krm.gitops.charts.origins import template_for

        if not (isinstance(unit, HelmReleaseUnit) and unit.release):
            return None
        return template_for(unit.release, resource)

    def check_walk(self, units: Sequence[Unit], objects: ClusterObjects, reported: Set[str]) -> list[Result]:
        """Return the warnings of the releases that lack an object, as notes if that has been reported."""
        lacking = ((unit, *unit.lacks) for unit in units if isinstance(unit, HelmReleaseUnit) and unit.lacks)
        return [
            result._replace(
                severity="info" if str(key) in reported else "warning",
                resource=unit.declaration,
                cause=str(key),
            )
            for unit, key, result in lacking
        ]

    @property
    def _expander(self) -> "Expander":
        from krm.gitops.flux.helm_release.expanding import Expander

        return self.context.shared(Expander)

    def _not_expanded(self, request: Request) -> Unit:
        """Return a unit that has asked for all its inputs, so that a diff sees when one of them changes."""
        unit = new_unit(self, request)
        unit.unknown = unit.remedy = "add --enable-helm"
        with suppress(InputError):  # validation reports a broken spec, and the cluster's checks a lost source
            spec = read_spec(request.declaration)
            if spec.values_from:
                from krm.gitops.flux.helm_release.values import read_without_chart

                read_without_chart(unit, spec, request.objects)
            location = locate_chart(spec, unit.key, request.objects, self.context)
            unit.depend_on(location, self.context.repository)
            with unit.noting_refusal():
                require_valid_range(location)
                require_chart_path(location)
        return unit
