"""Build a plugin's folder without the plugin, for `check`. Most plugins only fill in placeholders."""

import os
import re
from collections.abc import Callable
from copy import copy

from krm.base.codes import code_named
from krm.base.errors import InputError
from krm.gitops.argocd.sources.helm import release_of
from krm.gitops.argocd.sources.job import ApplicationUnit, SourceJob
from krm.gitops.argocd.spec import DirectoryOptions, PluginOptions
from krm.gitops.argocd.unknowns import NotExpanded
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.model.typed.model import Text
from krm.orchestrator.load.kustomization import FILE_NAMES
from krm.sdk.common.helm_host import HelmFailed

# A parameter with such a name changes what is built, and not only the placeholders in it.
_STEERING = re.compile(r"(?i)helm|kustomiz|values|args|patch|merge|path|dir|overlay|file|release")
_BESIDE_MANIFESTS = re.compile(r"(?i)\..*|.*\.(md|txt)|(?!helmfile|.*values).*\.(ya?ml|json)")


def render_without_plugin(
    job: SourceJob, render: Callable[[SourceJob, str], list[Resource]]
) -> list[Resource]:
    """Return the objects that the folder's own tool gives, or none, and record their inputs on the unit."""
    unit, plugin = job.unit, job.source.plugin or PluginOptions()
    assert job.checkout
    files = {
        os.path.basename(each.path)
        for each in job.checkout.files.children(job.folder)
        if not each.is_directory
    }
    given = {each.name: each.value for each in plugin.env} | {
        each.name: each.string for each in plugin.parameters
    }
    tool = _tool_for(files)
    chosen = [value for value in given.values() if value in files and tool == "directory"]
    if not tool or any(_STEERING.search(name) and value not in chosen[:1] for name, value in given.items()):
        return []
    source = job.source.replace(directory=DirectoryOptions(include=Text(chosen[0]))) if chosen else job.source
    # The build options of argocd-cm are not the plugin's.
    settings = unit.settings._replace(is_known=False)
    scratch = ApplicationUnit(
        renderer=unit.renderer, declaration=unit.declaration, parent=unit.parent, settings=settings
    )
    own_job = copy(job)
    own_job.unit, own_job.source = scratch, source
    resources: list[Resource] = []
    try:
        resources = render(own_job, tool)
    except NotExpanded:
        pass
    except InputError as error:
        # A kustomization is then built as a plain one, which reports the error.
        if fault := None if tool == "kustomize" else _fault(error, own_job):
            unit.results.append(fault._replace(severity="warning", is_suspicion=fault.severity != "error"))
        return []
    unit.is_approximate = True
    unit.outer_values += scratch.outer_values
    if resources:
        # Helm loads all below a chart, also the kustomizations of the apps that it declares.
        unit.inputs.update(each for each in scratch.inputs if tool != "helm" or not each.endswith(FILE_NAMES))
        unit.releases |= scratch.releases
        unit.schema = unit.schema or scratch.schema
        own = (each for each in scratch.results if tool != "directory" and each.severity != "error")
        unit.results += (each for each in own if not code_named(each.code).out_of_sight)
    return resources


def _fault(error: InputError, job: SourceJob) -> Result | None:
    if not isinstance(error, HelmFailed):
        return Result.from_error(error, "warning")
    from krm.gitops.charts.render.template_faults import template_fault

    try:
        return template_fault(error, release_of(job, in_part=True))
    except InputError:
        return None


def _tool_for(files: set[str]) -> str:
    has_kustomization, has_chart = not files.isdisjoint(FILE_NAMES), "Chart.yaml" in files
    if has_kustomization or has_chart:  # with both, the plugin feeds one to the other
        return "" if has_kustomization and has_chart else "helm" if has_chart else "kustomize"
    return "directory" if all(map(_BESIDE_MANIFESTS.fullmatch, files)) else ""
