"""A source that kustomize builds."""

from typing import NamedTuple

from krm.base.errors import FunctionDisabled, HelmDisabled, InputError
from krm.gitops.argocd.installation.settings import lifts_load_restrictor, parse_flags
from krm.gitops.argocd.sources.checkouts import Checkout
from krm.gitops.argocd.sources.job import SourceJob
from krm.gitops.argocd.sources.kustomize_edits import KustomizeEdits
from krm.gitops.argocd.spec import KustomizeOptions
from krm.gitops.argocd.unknowns import NotExpanded, helm_disabled, note_unknown
from krm.gitops.charts.helm_chart_entries import values_of_helm_charts
from krm.gitops.charts.steadiness import with_steady_charts
from krm.gitops.core.out_of_reach import (
    about_the_local_part,
    holds_for_the_whole,
    local_part_options,
    possible_inputs_of,
    why_out_of_reach,
)
from krm.kyaml.nodes import to_json_data
from krm.model.items.results import Result, with_twins
from krm.model.resources.resource import Resource
from krm.model.schema.types import Schema
from krm.model.typed.model import given_fields
from krm.orchestrator.building import build
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.load.paths import Directory
from krm.orchestrator.operations import Plan
from krm.orchestrator.options import BuildOptions
from krm.orchestrator.plan.planner import TopKustomization

# For each refusal of a build: the flag with which Argo CD would not refuse.
_NEEDED_FLAGS: dict[type[InputError], str] = {
    HelmDisabled: "--enable-helm",
    FunctionDisabled: "--enable-alpha-plugins",
}


class _Built(NamedTuple):
    resources: list[Resource]
    results: list[Result]
    inputs: set[str]
    error: InputError | None = None
    schema: Schema | None = None
    is_planned: bool = False
    """Whether the files had been read when the error came, so that it is about objects."""


def render_kustomize(job: SourceJob, checkout: Checkout) -> list[Resource]:
    overrides = job.source.kustomize or KustomizeOptions()
    flags = _build_flags(job, overrides)
    loader = checkout.loader(_build_options(job, overrides, flags))
    built = _build_once(job, checkout, loader)
    job.unit.results += built.results
    job.unit.inputs |= built.inputs
    job.unit.schema = job.unit.schema or built.schema
    if built.error:
        error = _explained(built.error, job, flags)
        if isinstance(error, NotExpanded):
            job.unit.inputs |= possible_inputs_of(job.folder, checkout.root, overrides.components)
            attempts = local_part_options(loader.options, why_out_of_reach(built.error))
            if job.context.is_only_checked and (resources := _local_part(job, checkout, attempts)):
                note_unknown(job.unit, error)
                return resources
        raise error
    return built.resources


def _local_part(job: SourceJob, checkout: Checkout, attempts: list[BuildOptions]) -> list[Resource]:
    """Return the objects that need neither a server nor helm, if they build without the others."""
    for local in attempts:
        built = _build_once(job, checkout, loader := checkout.loader(local))
        if not (built.error and why_out_of_reach(built.error)):
            break
    if built.error:
        if holds_for_the_whole(built.error, built.is_planned):
            job.unit.results.append(Result.from_error(built.error))
        return []
    job.unit.results += about_the_local_part(built.results)
    job.unit.schema = job.unit.schema or built.schema
    if not (local.enable_helm or given_fields(job.source.kustomize or KustomizeOptions())):
        job.unit.outer_values += values_of_helm_charts(loader, job.folder, job.spec.destination.namespace)
    return built.resources


def _build_once(job: SourceJob, checkout: Checkout, loader: Loader) -> _Built:
    """An ApplicationSet often sends one folder to many clusters."""
    if job.source.kustomize or job.context.observer:
        return _build(job, checkout, loader)
    built = job.context.repository.shared((_Built, loader, job.folder), lambda: _build(job, checkout, loader))
    resources, results = with_twins(built.resources, built.results)
    return built._replace(resources=resources, results=results)


def _build(job: SourceJob, checkout: Checkout, loader: Loader) -> _Built:
    built = _Built([], [], set())
    directory, plans = Directory(job.folder), []
    try:
        with loader.recording(built.inputs):
            own, file_name = loader.kustomization(directory, job.source.path.at)
            overrides = job.source.kustomize or KustomizeOptions()
            edits = KustomizeEdits(job, checkout, overrides)

            def check_plan(plan: Plan) -> None:
                plans.append(plan)
                edits.credit_steps(plan, own)

            items = build(
                directory,
                loader,
                observer=job.context.observer,
                results=built.results,
                top=TopKustomization(edits.applied_to(own), file_name, bool(overrides.namespace)),
                check_plan=check_plan,
            )
        for resource in items:
            resource.body = to_json_data(resource.body)  # as Argo CD reads what kustomize prints
            built.resources.append(resource)
    except InputError as error:
        loader.censor(error)
        return built._replace(error=error, is_planned=bool(plans))
    return built._replace(schema=items.schema)


def _build_flags(job: SourceJob, overrides: KustomizeOptions) -> dict[str, str]:
    """Return the flags of `kustomize.buildOptions` with their values."""
    entries, version = job.unit.settings.entries, overrides.version
    if (
        version
        and job.unit.settings.is_known
        and not {f"kustomize.{kind}.{version}" for kind in ("path", "version")} & entries.keys()
    ):
        message = f'argocd-cm has no "kustomize.path.{version}", so Argo CD fails'
        raise InputError("field-value", message, version.at)
    return parse_flags(entries.get(f"kustomize.buildOptions.{version}".removesuffix("."), ""))


def _build_options(job: SourceJob, overrides: KustomizeOptions, flags: dict[str, str]) -> BuildOptions:
    """Return the user's options, changed by those flags that run no program. Loaders stay in the checkout."""
    options = job.context.repository.build_options(job.folder)
    if lifts_load_restrictor(flags):
        options = options.replace(root_only=False)
    if flags.get("--reorder") == "none":
        options = options.replace(order="fifo")
    if "--enable-managedby-label" in flags:
        options = options.replace(managed_by_label=True)
    if job.unit.settings.is_known:
        options = options.replace(
            enable_helm=options.enable_helm and "--enable-helm" in flags,
            enable_alpha_plugins=options.enable_alpha_plugins and "--enable-alpha-plugins" in flags,
        )
    if options.enable_helm:  # Argo CD tells charts of the cluster
        from krm.apiserver.kubernetes.releases import DEFAULT_RELEASE, served_apis

        version = job.context.settings.kube_version or options.helm_kube_version or DEFAULT_RELEASE
        options = options.replace(
            helm_kube_version=overrides.kube_version or version,
            helm_api_versions=tuple(
                overrides.api_versions or options.helm_api_versions or served_apis(version)
            ),
        )
    return with_steady_charts(options, job.context)


def _explained(error: InputError, job: SourceJob, flags: dict[str, str]) -> InputError:
    """Return a refusal as Argo CD's own, or as a part that Argo CD can build and krm may not."""
    reason = why_out_of_reach(error)
    if not (flag := _NEEDED_FLAGS.get(type(error))):
        if reason:
            return NotExpanded(reason, error.at, code=error.code)
        if (advice := "build with --load-restrictor") in (help := error.help):
            help = help.replace(advice, "set kustomize.buildOptions to --load-restrictor")
        return InputError(error.code, error.message, error.at, help, error.cause)
    if job.unit.settings.is_known and flag not in flags:
        help = f"add {flag} to kustomize.buildOptions in argocd-cm"
        refusal = InputError(error.code, error.message, error.at, help)
        refusal.cause = flag
        return refusal
    if isinstance(error, HelmDisabled):
        return helm_disabled(error.at)
    return NotExpanded(reason, error.at)
