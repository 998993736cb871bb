"""`krm build` of a package: the objects that `kpt live apply` would apply after a render."""

from krm.base.errors import InputError
from krm.model.items.results import Result
from krm.orchestrator.load.kustomization import Kustomization
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.load.paths import Directory
from krm.orchestrator.operations import Plan
from krm.orchestrator.packages.kptfile import FILE_NAME
from krm.orchestrator.packages.pipeline import Render, run_package
from krm.orchestrator.packages.planning import plan_package
from krm.orchestrator.packages.reading import is_kustomization
from krm.orchestrator.plan.final_steps import finishing_steps
from krm.orchestrator.plan.steps import StepMaker
from krm.orchestrator.run.pipeline import Observer
from krm.orchestrator.run.running import run_plan
from krm.sdk import ResourceList
from krm.sdk.common.package_configs import is_deployed


def plan_package_build(loader: Loader, directory: Directory, exec_folder: str) -> Plan:
    plan = plan_package(loader, directory, exec_folder)
    return plan._replace(finishing=finishing_steps(StepMaker(loader, directory, FILE_NAME), Kustomization()))


def build_package(plan: Plan, loader: Loader, observer: Observer | None = None) -> ResourceList:
    return applied_resources(plan, run_package(plan, loader, observer), loader, observer)


def applied_resources(plan: Plan, render: Render, loader: Loader, observer: Observer | None) -> ResourceList:
    """Return the objects to apply, or raise the error of a failed render. The render is used up."""
    if render.failed:
        raise _failure(plan.results)
    applied = []
    for item in render.items:
        if is_deployed(item) and not is_kustomization(item, render.locations.of[item].path):
            item.body = render.locations.bare_body(item)
            applied.append(item)
    plan.schema.add_crds(applied)
    items = ResourceList(applied, plan.schema, plan.results)
    _drop_overwritten(items)
    options = loader.options.replace(runtime="inprocess")  # only the sorting is left
    return run_plan(plan, options, observer, items)


def _drop_overwritten(items: ResourceList) -> None:
    """Keep the last of the objects that share an id. kpt applies them all, so that one wins."""
    last = {resource.id: resource for resource in items}
    for resource in items:
        if (winner := last[resource.id]) is not resource:
            help = f"the one at {winner.at.position()} overwrites it; remove one, or mark it as local config"
            items.warn("resource-duplicate", f"{resource} appears twice", resource=resource, help=help)
            items.remove(resource)


def _failure(results: list[Result]) -> InputError:
    """Take the errors out of the results, and return the first with the others as its help."""
    first, *others = (result for result in results if result.severity == "error")
    results[:] = [result for result in results if result.severity != "error"]
    first = first.masked()
    more = "".join(f"\n{each}" for each in others)
    help = first.help + more if first.help else more.removeprefix("\n")
    return InputError(first.code, first.message, first.at, help)
