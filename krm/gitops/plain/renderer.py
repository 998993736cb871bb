"""The renderers of a plain kustomization, which no object declares and `kubectl apply -k` deploys."""

import os
from abc import abstractmethod
from collections.abc import Callable

from krm.base.errors import InputError, PathForbidden
from krm.gitops.charts.helm_chart_entries import values_of_helm_charts
from krm.gitops.charts.steadiness import with_steady_charts
from krm.gitops.core.out_of_reach import (
    about_the_local_part,
    holds_for_the_whole,
    local_part_options,
    why_out_of_reach,
)
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.units import Renderer, Unit
from krm.gitops.discovery.deployers import deployers
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.orchestrator.building import build
from krm.orchestrator.load.loader import may_be_remote
from krm.orchestrator.load.paths import Directory, display
from krm.orchestrator.operations import Plan
from krm.orchestrator.options import BuildOptions


def _as_given(name: str, folder: str) -> str:
    return name if may_be_remote(name) else display(folder)


class FolderRenderer(Renderer):
    """Renders a folder for which there is no declaration."""

    is_controller = False
    unit_type = Unit

    def render(self, declaration: Resource, parent: Unit | None, objects: ClusterObjects) -> Unit:
        if parent:  # only the user can ask for one
            return Unit(renderer=self, declaration=declaration, parent=parent, resources=[])
        folder = os.path.normpath(os.path.join(self.context.repository.root, declaration.name))
        unit = self.unit_type(renderer=self, declaration=declaration, folders=[folder])
        try:
            self.build(unit, folder)
        except InputError as error:
            unit.unknown = why_out_of_reach(error)
            unit.results.append(Result.from_error(error, "warning" if unit.unknown else "error"))
            if unit.unknown:
                unit.inputs |= unit.outlined_inputs()
                if self.context.is_only_checked:
                    self.build_local_part(unit, folder)
        return unit

    def build_local_part(self, unit: Unit, folder: str) -> None:
        """Give a unit that has stopped at a server or at helm its other objects, if they build alone."""

    @abstractmethod
    def build(self, unit: Unit, folder: str) -> None:
        """Give the unit its inputs and resources, or raise InputError."""


class PlainRenderer(FolderRenderer):
    noun = "kustomization"

    def build(self, unit: Unit, folder: str) -> None:
        repository = self.context.repository
        if self.context.skip_if_unreached(unit, folder):
            return
        options = repository.build_options(folder)
        try:
            self._kustomize(unit, folder, options)
        except PathForbidden:
            # A unit that is out of sight may deploy the folder with those settings.
            if not (
                options.root_only
                and any(each.lifts_load_restrictor(repository, folder) for each in deployers())
            ):
                raise
            self._kustomize(unit, folder, options.replace(root_only=False, confine_to=repository.root))

    def build_local_part(self, unit: Unit, folder: str) -> None:
        known, repository = unit.results, self.context.repository
        for options in local_part_options(repository.build_options(folder), unit.unknown):
            unit.results, plans = [], list[Plan]()
            try:
                self._kustomize(unit, folder, options, plans.append)
            except InputError as error:
                if why_out_of_reach(error):
                    continue
                # A unit that is out of sight may lift the load restrictor.
                if holds_for_the_whole(error, bool(plans)) and not isinstance(error, PathForbidden):
                    known.append(Result.from_error(error))
                break
            known += about_the_local_part(unit.results)
            if not options.enable_helm:
                unit.outer_values += values_of_helm_charts(repository.loader(options), folder, "")
            break
        unit.results = known

    def _kustomize(
        self, unit: Unit, folder: str, options: BuildOptions, check_plan: Callable[[Plan], None] | None = None
    ) -> None:
        context, name = self.context, unit.declaration.name
        loader = context.repository.loader(with_steady_charts(options, context))
        try:
            with loader.recording(unit.inputs):
                items = build(
                    Directory(folder) if os.path.isdir(folder) else _as_given(name, folder),
                    loader,
                    observer=context.observer,
                    results=unit.results,
                    check_plan=check_plan,
                )
        except InputError as error:
            loader.censor(error)
            raise
        unit.resources, unit.schema = list(items), items.schema


class BaseRenderer(PlainRenderer):
    """Builds a kustomization below a unit that was not rendered, as leniently as any deployer would."""

    def build(self, unit: Unit, folder: str) -> None:
        repository = self.context.repository
        options = repository.build_options(folder)
        # The unit above has already waited for any server that does not answer.
        self._kustomize(
            unit, folder, options.replace(root_only=False, confine_to=repository.root, remote_bases=False)
        )

    def build_local_part(self, unit: Unit, folder: str) -> None:
        """The unit above has tried that, and has said what is out of reach."""
