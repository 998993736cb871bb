"""The renderer of a plain kustomization, which no object declares and `kubectl apply -k` deploys."""

import os

from krm.base.errors import InputError, PathForbidden
from krm.gitops.core.out_of_reach import REASONS, possible_inputs_of, why_out_of_reach
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.units import Renderer, Unit
from krm.gitops.discovery.deployers import deployers
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.orchestrator.building import build
from krm.orchestrator.load.loader import Directory, may_be_remote
from krm.orchestrator.load.paths import display
from krm.orchestrator.options import BuildOptions


def _as_given(name: str, folder: str) -> str:
    return name if may_be_remote(name) else display(folder)


class PlainRenderer(Renderer):
    noun = "kustomization"
    is_controller = False
    out_of_sight_codes = tuple(REASONS)

    def render(self, declaration: Resource, parent: Unit | None, objects: ClusterObjects) -> Unit:
        if parent:  # only the user can ask for one
            return Unit(renderer=self, declaration=declaration, parent=parent, resources=[])
        repository = self.context.repository
        folder = os.path.normpath(os.path.join(repository.root, declaration.name))
        return self._built(declaration, folder, repository.build_options(folder))

    def _built(self, declaration: Resource, folder: str, options: BuildOptions) -> Unit:
        repository = self.context.repository
        unit = Unit(renderer=self, declaration=declaration, folders=[folder])
        loader = repository.loader(options)
        try:
            with loader.recording(unit.inputs):
                directory = (
                    Directory(folder) if os.path.isdir(folder) else _as_given(declaration.name, folder)
                )
                items = build(directory, loader, observer=self.context.observer, results=unit.results)
            unit.resources, unit.schema = list(items), items.schema
        except InputError as error:
            is_confined = options.root_only and isinstance(error, PathForbidden)
            # A unit that is out of sight may deploy the folder with those settings.
            if is_confined and any(each.lifts_load_restrictor(repository) for each in deployers()):
                lifted = options.replace(root_only=False, confine_to=repository.root)
                return self._built(declaration, folder, lifted)
            loader.censor(error)
            unit.unknown = why_out_of_reach(error)
            unit.results.append(Result.from_error(error, "warning" if unit.unknown else "error"))
            if unit.unknown:
                unit.inputs |= possible_inputs_of(folder, repository.root)
        return unit
