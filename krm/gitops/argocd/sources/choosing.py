"""Find a source's folder, choose the tool that renders it, and run that."""

import os

from krm.base.errors import InputError
from krm.base.source import Place
from krm.gitops.argocd.installation.plugins import find_discoveries
from krm.gitops.argocd.places import PlaceWithOrigins
from krm.gitops.argocd.sources.checkouts import Checkout, checkouts_of
from krm.gitops.argocd.sources.directory import render_directory
from krm.gitops.argocd.sources.helm import note_values_without_chart, render_helm, require_version
from krm.gitops.argocd.sources.job import SourceJob
from krm.gitops.argocd.sources.kustomize import render_kustomize
from krm.gitops.argocd.sources.plugin import render_without_plugin
from krm.gitops.argocd.sources.source_files import with_source_files
from krm.gitops.argocd.spec import IN_CLUSTER_NAME, ApplicationSource
from krm.gitops.argocd.unknowns import NotExpanded, note_unknown
from krm.gitops.core.out_of_reach import paths_upwards, possible_inputs_of
from krm.gitops.core.units import Unit
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.model.typed.model import Text, given_fields
from krm.orchestrator.load.files import Files
from krm.orchestrator.load.kustomization import FILE_NAMES

_TOOLS = ("kustomize", "helm", "directory", "plugin")
_BY_PLUGIN = "a config management plugin renders it"


class _LeftToPlugin(NotExpanded):
    """A plugin renders a folder that is in sight."""


def render_source(job: SourceJob) -> list[Resource]:
    """Return the objects of one source, before Argo CD marks them, or raise InputError or NotExpanded."""
    try:
        tool = choose_tool(job)
    except _LeftToPlugin as gap:
        if not job.context.is_only_checked:
            raise
        note_unknown(job.unit, gap)
        return render_without_plugin(job, _render_with)
    except NotExpanded:
        if job.source.helm and not (job.checkout or job.source.plugin):  # a chart in another git repository
            note_values_without_chart(job, job.source.helm)
        raise
    return _render_with(job, tool)


def _render_with(job: SourceJob, tool: str) -> list[Resource]:
    if tool == "helm":
        return render_helm(job)
    if not tool or job.checkout is None:
        return []
    return render_kustomize(job, job.checkout) if tool == "kustomize" else render_directory(job, job.checkout)


def choose_tool(job: SourceJob) -> str:
    """Give the job its checkout, its folder and the changes of `.argocd-source`, and return its tool.

    There is none for a source that gives no objects, such as a mere `ref`. A plugin raises NotExpanded.
    """
    source = job.source
    if source.chart:
        require_version(source)
        if source.plugin:
            raise NotExpanded(_BY_PLUGIN, source.plugin.at)
        return "helm"
    if not source.path:
        if source.ref and job.spec.sources:
            return ""
        raise InputError(
            "field-missing", 'a source needs "path", "chart" or "ref"', source.at, 'the root is "path: ."'
        )
    if (
        source.repo_url.startswith("oci://")
        and source.helm
        and not job.context.repository.mapped_folder(source.repo_url)
    ):
        return "helm"  # the artifact is the chart
    checkouts = checkouts_of(job.context.repository)
    job.checkout = checkouts.open(
        source.repo_url, source.target_revision, [source.path], job.unit, source.tag_prefix
    )
    job.folder = _find_folder(source, job.checkout, job.unit)
    name = job.unit.settings.instance_name(job.unit.declaration)
    job.source = with_source_files(source, job.checkout, job.folder, name, job.unit)
    tool = _named_tool(job.source)
    if tool == "plugin":
        raise _left_to_plugin(job, _BY_PLUGIN, job.source.at.child("plugin"))
    if not tool:
        _require_no_plugin(job, job.checkout)
    if tool in ("", "directory") and os.path.islink(os.path.normpath(f"{job.checkout.root}/{source.path}")):
        message = f'"{source.path}" is a link, in which Argo CD finds no files'
        help = "name the folder that it leads to"
        job.unit.results.append(Result("warning", "argocd-file-skipped", message, source.path.at, help))
        return ""
    if tool == "directory":
        _warn_of_hidden_chart(job, job.checkout)
    return tool or _discovered_tool(job.checkout.files, job.folder, source.path)


def _warn_of_hidden_chart(job: SourceJob, checkout: Checkout) -> None:
    options = job.source.directory
    if options and not options.include and checkout.files.has_file(f"{job.folder}/Chart.yaml"):
        message = (
            f'"directory" switches Helm off, so Argo CD does not render the chart in "{job.source.path}"'
        )
        help = 'remove "directory" with its "recurse"'
        job.unit.results.append(Result("warning", "argocd-chart-ignored", message, options.at, help))


def _require_no_plugin(job: SourceJob, checkout: Checkout) -> None:
    """Raise NotExpanded if a plugin that the repository defines claims the folder."""
    for rule in find_discoveries(job.context.repository):
        job.unit.inputs |= {rule.file, f"{job.folder}/"}
        if rule.claims([path[len(job.folder) + 1 :] for path in checkout.files.files_below(job.folder)]):
            raise _left_to_plugin(job, f'the plugin "{rule.plugin}" discovers its files', job.source.path.at)
        if not (rule.file_name or rule.glob):
            message = f'the plugin "{rule.plugin}" finds its sources with a command, which krm does not run'
            job.unit.results.append(Result("info", "argocd-plugin-unknown", message, rule.at))


def _left_to_plugin(job: SourceJob, reason: str, at: Place) -> NotExpanded:
    """Return the gap. A kustomization that the plugin wraps is left to be built as a plain one."""
    job.unit.folders.remove(job.folder)
    job.unit.inputs -= {job.folder, *(f"{job.folder}/{name}" for name in FILE_NAMES)}
    root = job.checkout.root if job.checkout else job.folder
    job.unit.inputs |= possible_inputs_of(job.folder, root, paths_upwards(repr(job.unit.declaration.body)))
    return _LeftToPlugin(reason, at)


def _find_folder(source: ApplicationSource, checkout: Checkout, unit: Unit) -> str:
    path = source.path
    if path.startswith("/"):
        help = "write it from the repository's root, without the slash"
        raise InputError("path-forbidden", f'Argo CD refuses the absolute path "{path}"', path.at, help)
    written = os.path.normpath(f"{checkout.root}/{path}")
    unit.inputs.add(written)
    try:
        found = checkout.find(checkout.root, path)
    except InputError as error:
        unit.inputs.add(f"{written}/")
        if unit.parent and unit.parent.unknown and IN_CLUSTER_NAME in path:
            reason = f'a Secret out of sight may give the cluster "{IN_CLUSTER_NAME}" another name'
            raise NotExpanded(reason, path.at, unit.parent.remedy, "argocd-clusters-unknown") from None
        error.message = f"the path {error.message}"
        # The error points at a generator's parameter, which may be only a part of the path.
        if isinstance(source.at, PlaceWithOrigins) and ("path",) in source.at.origins and not error.help:
            template = source.at.base.child("path").position()
            error.help = f"for {unit}, this value fills the template's path at {template}"
        raise
    if not found.is_directory:
        help = "name its folder, and pick the file with directory.include"
        raise InputError("path-missing", f'"{path}" is a file, not a folder', path.at, help)
    unit.inputs.update(f"{found.path}/{name}" for name in ("Chart.yaml", *FILE_NAMES))
    unit.folders.append(found.path)
    return found.path


def _named_tool(source: ApplicationSource) -> str:
    """Return the tool whose options are set. The controller removes an empty block, but not `plugin: {}`."""
    blocks = {name: block for name in _TOOLS if (block := getattr(source, name))}
    named = [name for name, block in blocks.items() if name == "plugin" or given_fields(block)]
    if len(named) > 1:
        message = f"the source has options for both {named[0]} and {named[1]}, so Argo CD fails"
        raise InputError("field-value", message, source.at.child(named[1]), "keep those of one tool")
    return named[0] if named else ""


def _discovered_tool(files: Files, folder: str, path: Text) -> str:
    if any(files.has_file(f"{folder}/{name}") for name in FILE_NAMES):
        return "kustomize"
    if files.has_file(f"{folder}/Chart.yaml"):
        return "helm"
    for child in files.children(folder):
        if child.path.endswith("Chart.yaml") and not child.is_directory:
            message = f'Argo CD takes "{os.path.basename(child.path)}" for the mark of a chart, and fails'
            raise InputError("chart-invalid", message, path.at, "rename the file")
    return "directory"
