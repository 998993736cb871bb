"""A source that Helm renders: a chart in a folder, in a chart repository or in a registry."""

import os
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from krm.base.credentials import without_credentials
from krm.base.errors import InputError
from krm.base.source import Path
from krm.gitops.argocd.installation.repositories import find_repositories
from krm.gitops.argocd.outline import APPS_CHART, declares_by_chart, is_application
from krm.gitops.argocd.sources.chart_lock import require_current_lock
from krm.gitops.argocd.sources.directory import unpacked
from krm.gitops.argocd.sources.helm_values import ValueFiles, helm_values
from krm.gitops.argocd.sources.job import SourceJob
from krm.gitops.argocd.spec import ApplicationSource, HelmOptions
from krm.gitops.argocd.unknowns import NotExpanded, helm_disabled, note_unknown
from krm.gitops.charts.fetch.stand_in_folders import stand_in_for
from krm.gitops.charts.references import ChartUnavailable, RemoteChart
from krm.gitops.charts.versions import Range
from krm.gitops.core.out_of_reach import possible_inputs_of
from krm.gitops.core.units import OuterValues, UsedSource
from krm.kyaml.nodes import dig
from krm.model.items.results import Result
from krm.model.resources.resource import Resource

if TYPE_CHECKING:
    from krm.gitops.charts.release import Release
    from krm.gitops.charts.values import Values


def render_helm(job: SourceJob) -> list[Resource]:
    options = job.source.helm or HelmOptions()
    if options.values and options.values_object is not None:
        message = 'Argo CD discards "values", since "valuesObject" is given too'
        job.unit.results.append(Result("warning", "field-ignored", message, options.values.at, "keep one"))
    if job.folder:
        job.unit.inputs.add(f"{job.folder}/")
        require_current_lock(job)
    else:
        url = without_credentials(job.source.repo_url)
        job.unit.sources.append(
            UsedSource(url, url, job.context.repository.mapped_folder(remote_chart(job.source).url))
        )
        if not stand_in_for(chart := remote_chart(job.source), job.context.repository.mapped_folder):
            job.unit.charts.append((chart, job.source.at.child("targetRevision")))
    if not job.context.options.build.enable_helm:
        _check_without_chart(job, options)
        raise helm_disabled(job.source.at)
    from krm.gitops.charts.charts import charts_of
    from krm.gitops.charts.template_places import place_in_templates

    try:
        release = release_of(job)
        resources = charts_of(job.context.repository).render(release, job.unit.results)
    except ChartUnavailable as error:
        gap = NotExpanded(error.message, error.at, error.help, error.code, error.cause)
        resources, has_every_template = [], False
        if job.checkout and job.context.is_only_checked:
            from krm.gitops.charts.local_part import render_local_part

            release = release_of(job, in_part=True)
            resources, has_every_template = render_local_part(charts_of(job.context.repository), release)
        _check_without_chart(job, options, has_every_template=has_every_template)
        if not resources:
            raise gap from None
        note_unknown(job.unit, gap)
    if release.chart.facts.has_odd_api_version:
        message = f'Argo CD 3.5 and later refuse the chart "{release.chart.name}" for its apiVersion'
        help = 'write "apiVersion: v2" in its Chart.yaml'
        job.unit.results.append(Result("warning", "argocd-chart-api-version", message, release.at, help))
    resources = [item for resource in resources for item in unpacked(resource)]
    job.unit.releases |= dict.fromkeys(resources, release)
    if not (job.checkout and job.checkout.pinned):  # those templates lie in a temporary folder
        place_in_templates(filter(is_application, resources), release)
    if job.context.observer:
        job.context.observer.loaded(resources)
    return resources


def _check_without_chart(job: SourceJob, options: HelmOptions, *, has_every_template: bool = False) -> None:
    """Raise for values that no chart would take, and note the files by which a change may reach it."""
    if job.checkout:
        job.unit.inputs |= possible_inputs_of(job.folder, job.checkout.root)
    if job.source.chart == APPS_CHART or declares_by_chart(f"{job.folder}/Chart.yaml"):
        # Its Applications may deploy any folder.
        view = job.checkout or job.context.repository
        tops = (each.path for each in view.files.children(view.root) if each.is_directory)
        job.unit.inputs.update(f"{top}/" for top in tops if not os.path.basename(top).startswith("."))
    values = helm_values(job, options, ValueFiles(job, options, None))
    # The chart's own templates, unless they are rendered, may make whatever its values name.
    has_templates = job.checkout and os.path.isdir(f"{job.folder}/templates") and not has_every_template
    if (job.checkout or options.value_files or options.values) and not has_templates:
        _note_values(job, values)


def note_values_without_chart(job: SourceJob, options: HelmOptions) -> None:
    if "{{" in job.source.repo_url:  # a generator lacked its keys, and the values may lack theirs
        return
    with suppress(NotExpanded):  # the values are out of sight too
        _check_without_chart(job, options)


def _note_values(job: SourceJob, values: "Values") -> None:
    """Keep the values for the checks across objects, with the values.yaml of an umbrella chart below them."""
    from krm.gitops.charts.values import Values, merged

    defaults, unit = Values(), job.unit
    if job.checkout and job.checkout.files.has_file(path := f"{job.folder}/values.yaml"):
        with suppress(InputError):  # rendering the chart reports it
            defaults.merge_file(job.checkout.read(path, job.source.at))
    fields: list[Path] = [("spec", "sources", index) for index in range(len(job.spec.sources))]
    for field, source in zip(fields or [("spec", "source")], job.spec.all_sources, strict=False):
        if source is job.source and dig(unit.declaration.body, *field):
            unit.outer_values.append(
                OuterValues(
                    (*field, "helm", "valuesObject"),
                    merged(defaults.data, values.data),
                    lambda path: values.place_of(path) or defaults.place_of(path),
                )
            )


def remote_chart(source: ApplicationSource) -> RemoteChart:
    url = source.repo_url if "://" in source.repo_url else f"oci://{source.repo_url}"
    is_whole = source.repo_url.startswith("oci://")  # with the scheme, the URL names the artifact itself
    chart, revision = RemoteChart(url, "" if is_whole else source.chart), source.target_revision
    if revision.startswith("sha256:"):
        return chart._replace(digest=revision)
    return (
        chart._replace(tag=revision)
        if is_whole and not _is_range(revision)
        else chart._replace(version=revision)
    )


def require_version(source: ApplicationSource) -> None:
    revision, help = source.target_revision, 'give a version, or "*" for the latest'
    if not revision:
        raise InputError("field-missing", 'Argo CD refuses a chart without "targetRevision"', source.at, help)
    if source.repo_url.startswith(("http://", "https://")) and revision.isalpha() and not _is_range(revision):
        raise InputError("field-value", f'a chart repository has no version "{revision}"', revision.at, help)


def _is_range(revision: str) -> bool:
    try:
        Range(revision)
    except InputError:
        return False
    return True


def _url_of_alias(job: SourceJob, name: str) -> str:
    urls = (each.url for each in find_repositories(job.context.repository, job.objects) if each.name == name)
    url = next(urls, "")
    return f"oci://{url}" if url and "://" not in url else url


def release_of(job: SourceJob, *, in_part: bool = False) -> "Release":
    from krm.apiserver.kubernetes.releases import DEFAULT_RELEASE, served_apis
    from krm.gitops.charts.charts import charts_of
    from krm.gitops.charts.facts import apis_of_crd
    from krm.gitops.charts.files import Tree
    from krm.gitops.charts.own_inputs import without_unused_files
    from krm.gitops.charts.release import Release

    source, unit, charts = job.source, job.unit, charts_of(job.context.repository)
    options = source.helm or HelmOptions()
    at = source.at.child("chart" if source.chart else "path")
    if job.checkout and in_part:
        chart = charts.read_in_part(Tree(job.checkout.files, job.checkout.root), job.folder)
    elif job.checkout:
        chart = charts.read(
            Tree(job.checkout.files, job.checkout.root),
            job.folder,
            at,
            unit.results,
            partial(_url_of_alias, job),
        )
    else:
        chart = charts.fetch(remote_chart(source), at, unit.results)
    if job.checkout and unit.parent and unit.parent.rests_on_a_guess:  # it may really get other valueFiles
        unit.inputs |= without_unused_files(chart.inputs, chart)
    else:
        unit.inputs.update(chart.inputs)
    reads_chart = not job.checkout and (options.value_files or options.file_parameters)
    kube_version = job.context.settings.kube_version or DEFAULT_RELEASE
    asks_cluster = not options.api_versions and (chart.facts.asked_groups or chart.facts.asks_by_values)
    crds = (
        [*job.context.repository.given_schemas.all_crds, *job.objects.of_kind("CustomResourceDefinition")]
        if asks_cluster
        else []
    )
    return Release(
        chart,
        options.release_name or unit.declaration.name,
        options.namespace or job.spec.destination.namespace,
        helm_values(job, options, ValueFiles(job, options, chart.files if reads_chart else None)),
        at,
        kube_version=options.kube_version or kube_version,
        api_versions=options.api_versions or served_apis(kube_version),
        custom_api_versions=[api for crd in crds for api in apis_of_crd(crd.body)],
        include_crds=not options.skip_crds,
        skip_tests=options.skip_tests,
        check_schema=not options.skip_schema_validation,
        built_for="" if job.context.options.keeps_unknown else str(unit.key),
    )
