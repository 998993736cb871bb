"""The one entry point for a build: load, plan and run a kustomization, or a kpt package.

items = build("overlays/prod", BuildOptions(compat=True))
print(format_resources(items))
"""

import os
from collections.abc import Callable, Iterable

from krm.kyaml.write.writer import format_canonical
from krm.model.items.resource_list import ResourceList
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.orchestrator.load.loader import Loader, kustomization_names
from krm.orchestrator.load.paths import Directory
from krm.orchestrator.operations import Layer, Plan
from krm.orchestrator.options import BuildOptions
from krm.orchestrator.plan.planner import TopKustomization, plan_build
from krm.orchestrator.run.pipeline import Observer
from krm.orchestrator.run.running import run_plan


def build(
    directory: str | Directory,
    options_or_loader: BuildOptions | Loader,
    *,
    observer: Observer | None = None,
    results: list[Result] | None = None,
    top: TopKustomization | None = None,
    check_plan: Callable[[Plan], None] | None = None,
) -> ResourceList:
    """Return the resources of a kustomization, ready to print, or raise InputError.

    Options get a loader for this build alone. A loader brings its own options, and its owner closes it.
    Warnings go to `results` if it is given, which keeps them when the build fails, and are the returned
    list's `results` either way. `top` stands in for the folder's kustomization file. `check_plan` may
    refuse the plan before any of it runs.
    """
    if isinstance(options_or_loader, BuildOptions):
        with Loader(options_or_loader) as own_loader:
            return build(
                directory, own_loader, observer=observer, results=results, top=top, check_plan=check_plan
            )
    loader = options_or_loader
    if isinstance(directory, str):
        directory = loader.top_directory(directory)
    plan = plan_folder(loader, directory, top)
    if check_plan:
        check_plan(plan)
    if results is not None:
        results += plan.results
        plan = plan._replace(results=results)
    if type(plan.top) is Layer:
        return run_plan(plan, loader.options, observer, kept=loader.kept_bases if loader.reusable else None)
    from krm.orchestrator.packages.building import build_package

    return build_package(plan, loader, observer)


def plan_folder(loader: Loader, directory: Directory, top: TopKustomization | None = None) -> Plan:
    """Return the plan of the folder's kustomization or, if it has only a Kptfile, that of the package."""
    has_kptfile = top is None and not loader.options.compat and os.path.isfile(f"{directory.path}/Kptfile")
    if not has_kptfile or kustomization_names(directory.path):
        return plan_build(loader, directory, top)
    from krm.orchestrator.packages.building import plan_package_build

    return plan_package_build(loader, directory, os.getcwd())


def format_resources(resources: Iterable[Resource]) -> str:
    """Return the text that `kustomize build` prints for these resources."""
    return format_canonical(resource.body for resource in resources)
