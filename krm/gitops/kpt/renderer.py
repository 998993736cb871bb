"""The renderer of a kpt package with its subpackages."""

import os

from krm.base.codes import code_named
from krm.base.errors import InputError
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.units import Renderer, Unit
from krm.gitops.kpt import FILE_NAME
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.orchestrator.load.kustomization import FILE_NAMES
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.load.paths import Directory
from krm.orchestrator.packages.building import applied_resources, plan_package_build
from krm.orchestrator.packages.pipeline import Render, run_package
from krm.orchestrator.packages.saving import stale_files
from krm.sdk.common.package_configs import is_deployed


class PackageRenderer(Renderer):
    noun = "package"
    applier = "krm.gitops.kpt.applier:PackageApplier"
    is_controller = False

    def render(self, declaration: Resource, parent: Unit | None, objects: ClusterObjects) -> Unit:
        if parent:  # only a folder declares one
            return Unit(renderer=self, declaration=declaration, parent=parent, resources=[])
        repository = self.context.repository
        path = os.path.normpath(os.path.join(repository.root, declaration.name))
        folder = path if os.path.isdir(path) else path.removesuffix(f"/{FILE_NAME}")
        unit = Unit(renderer=self, declaration=declaration, folders=[folder])
        loader = repository.loader(repository.options.build.replace(confine_to=repository.root))
        try:
            with loader.recording(unit.inputs):
                self._run_pipeline(unit, folder, loader, is_applied=folder == path)
        except InputError as error:
            if code_named(error.code).out_of_sight:
                unit.unknown = "a step of its pipeline cannot run"
            unit.results.append(Result.from_error(error, "warning" if unit.unknown else "error"))
        return unit

    def _run_pipeline(self, unit: Unit, folder: str, loader: Loader, *, is_applied: bool) -> None:
        """Run a package's pipeline for the unit.

        Without `is_applied`, another unit deploys the files, and only the pipeline is checked.
        """
        plan = plan_package_build(loader, Directory(folder), folder)
        unit.results = plan.results
        rendered = run_package(plan, loader, self.context.observer)
        if not rendered.failed and rendered.runs and rendered.keeps_kptfile:
            unit.results += stale_files(rendered, "warning")
        applied = _without_kustomized(rendered) if is_applied else []
        # Whether these are deployed is for the other units to say. The package's folder stays an input.
        unit.inputs -= _only_passed_through(rendered, set(applied))
        items = applied_resources(plan, rendered._replace(items=applied), loader, self.context.observer)
        unit.resources, unit.schema = list(items), items.schema


def _without_kustomized(rendered: Render) -> list[Resource]:
    """Leave out the items in and below the folder of a kustomization, which says what becomes of them."""
    files = {item: rendered.locations.of[item].file for item in rendered.items}
    parts = map(os.path.split, files.values())
    folders = tuple(f"{folder}/" for folder, name in parts if name in FILE_NAMES)
    return [item for item, file in files.items() if not file.startswith(folders)]


def _only_passed_through(rendered: Render, applied: set[Resource]) -> set[str]:
    """Return the files of manifests that the pipeline reads, but that the package does not apply."""
    left = (
        set(filter(is_deployed, rendered.items)) - applied - {run.step.config_item for run in rendered.runs}
    )
    return {
        f"{package.directory.path}/{file.path}"
        for package in rendered.root.with_descendants()
        for file in package.files
        if left.issuperset(file.resources)
    }
