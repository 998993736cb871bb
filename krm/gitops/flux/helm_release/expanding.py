"""Expand HelmReleases in stages, so that all their charts are fetched at once and rendered at once."""

import json
import re
from collections.abc import Callable, Sequence

from krm.apiserver.kubernetes.releases import DEFAULT_RELEASE, served_apis
from krm.base.codes import code_named
from krm.base.errors import InputError
from krm.gitops.charts.charts import charts_of
from krm.gitops.charts.references import ChartUnavailable, RemoteChart
from krm.gitops.charts.release import Release
from krm.gitops.charts.values import Values, names_unit_api
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.stand_ins import GIVE_A_COPY, note_stand_in
from krm.gitops.core.units import Context, Renderer, Request, Unit
from krm.gitops.flux.helm_release.capabilities import ClusterTypes
from krm.gitops.flux.helm_release.chart import UNKNOWN_COMMIT, BuiltChart, build_chart
from krm.gitops.flux.helm_release.installing import install
from krm.gitops.flux.helm_release.locating import (
    Location,
    RemoteGit,
    SourceMissing,
    locate_chart,
    require_valid_range,
)
from krm.gitops.flux.helm_release.marks import CREATED_FOR
from krm.gitops.flux.helm_release.patched_values import at_its_patch
from krm.gitops.flux.helm_release.spec import GROUP, Spec, read_spec
from krm.gitops.flux.helm_release.unit import HelmReleaseUnit, new_unit
from krm.gitops.flux.helm_release.values import ValuesUnknown, compose_values, read_without_chart
from krm.kyaml.nodes import in_metadata, to_yaml11_data
from krm.model.cluster.keys import Key
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.model.resources.resource import Resource
from krm.sdk.common.helm_host import HelmFailed

_FAILURES_WHATEVER_THE_VALUES = ("chart requires kubeVersion", "parse error at", "library charts")
# The fields that are either part of the release's own fingerprint, or change none of its objects.
_NOT_FOR_INSTALLING = (
    "chart",
    "chartRef",
    "values",
    "valuesFrom",
    "interval",
    "timeout",
    "dependsOn",
    "suspend",
)


class _Job:
    """One release on its way through the stages. Each stage sets what the next one reads."""

    spec: Spec
    location: Location
    release: Release

    def __init__(self, unit: HelmReleaseUnit, objects: ClusterObjects) -> None:
        self.unit = unit
        self.objects = objects


class Expander:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.charts = charts_of(context.repository)
        self._types = ClusterTypes(context)
        # The last objects of each release, by what they were made from. Handing out the same ones again
        # lets the walk see at a glance that a large CRD has not changed.
        self._installed: dict[Key, tuple[object, list[Resource], list[Result]]] = {}
        self._asked_groups: dict[str, set[str]] | None = None

    def expand(self, renderer: Renderer, requests: Sequence[Request]) -> list[HelmReleaseUnit]:
        all_jobs = [_Job(new_unit(renderer, request), request.objects) for request in requests]
        jobs = self._prepared(all_jobs)
        for job in all_jobs:
            if job.unit.unknown:
                read_without_chart(job.unit, job.spec, job.objects)
        self.charts.render_ahead(job.release for job in jobs)
        _run_stage(self._render, jobs)
        for job in jobs:
            job.unit.results = [at_its_patch(result, job.unit) for result in job.unit.results]
        return [job.unit for job in all_jobs]

    def fingerprint(self, renderer: Renderer, request: Request) -> object:
        """Return None if the release cannot be prepared, or if other units may depend on its objects."""
        asked_groups = self._groups_that_charts_ask_for(renderer, request.objects.unrecorded())
        job = _Job(new_unit(renderer, request), request.objects.unrecorded())
        if not self._prepared([job]):
            return None
        chart = job.release.chart
        askers = set().union(*(asked_groups.get(group, ()) for group in chart.facts.crd_groups))
        may_declare_units = chart.facts.may_declare_units or names_unit_api(str(job.release.values.data))
        if may_declare_units or askers - {chart.key}:
            return None
        return self._inputs(job), job.unit.destination, self._created_namespace(job) is None

    def _prepared(self, jobs: list[_Job]) -> list[_Job]:
        """Return the jobs that are ready for helm."""
        jobs = _run_stage(self._locate, jobs)
        sources = (job.location.source for job in jobs)
        self.charts.fetch_ahead(
            each for each in sources if isinstance(each, RemoteChart) and "${" not in str(each)
        )
        return _run_stage(self._compose, jobs)

    def _locate(self, job: _Job) -> None:
        job.spec = read_spec(job.unit.declaration)
        for reference in job.spec.values_from:  # a diff names a release that failed if one of these changed
            job.objects.get(reference.key(job.unit.key.namespace))
        job.location = locate_chart(job.spec, job.unit.key, job.objects, self.context)
        job.unit.depend_on(job.location, self.context.repository)

    def _compose(self, job: _Job) -> None:
        unit, spec, settings = job.unit, job.spec, self.context.settings
        built = self._build_chart(job.location, unit.results)
        unit.inputs |= built.inputs
        unit.chart_name = built.chart.name
        composed = compose_values(unit.declaration, spec, job.objects, settings, unit.results)
        facts, version = built.chart.facts, settings.kube_version or DEFAULT_RELEASE
        asks = facts.asks_by_values or any("." in group for group in facts.asked_groups)
        job.release = unit.release = Release(
            built.chart,
            spec.name_for(unit.key),
            spec.namespace_for(unit.key),
            composed.values,
            job.location.at,
            kube_version=f"{version}.0" if version.count(".") == 1 else version,
            api_versions=served_apis(version),
            custom_api_versions=self._types.custom_apis(unit.key, job.objects) if asks else (),
            only_these_apis=True,
            chart_version=built.version,
            skip_tests=True,
            check_schema=not (
                spec.install.disable_schema_validation or spec.upgrade.disable_schema_validation
            ),
            has_secrets=composed.has_secrets or bool(unit.parent and unit.parent.holds_secrets),
            has_unknown_values=composed.has_placeholders or self._lacks_variables(unit, composed.values),
            built_for="" if self.context.options.keeps_unknown else f"{unit.key} {id(self.context)}",
        )
        if composed.has_placeholders:
            note_stand_in(unit, "placeholders for values", spec.at.child("valuesFrom"), GIVE_A_COPY)
        unit.holds_secrets = job.release.has_secrets

    def _build_chart(self, location: Location, results: list[Result]) -> BuiltChart:
        require_valid_range(location)
        if not isinstance(location.source, RemoteGit):
            return build_chart(location, self.charts, results)
        from krm.gitops.flux.helm_release.git_charts import GitCharts

        may_fetch = self.context.options.build.remote_bases
        git_charts = self.context.repository.shared(GitCharts, lambda: GitCharts(self.charts, may_fetch))
        return git_charts.build(location.source, location, results)

    def _lacks_variables(self, unit: Unit, values: Values) -> bool:
        if self.context.options.keeps_unknown and "${" not in str(values.data):
            return False
        return any(
            code_named(each.code).hides_values for each in (unit.parent.results if unit.parent else ())
        )

    def _render(self, job: _Job) -> None:
        unit = job.unit
        try:
            printed = self.charts.render(job.release, unit.results)
        except InputError as error:
            if not (doubt := self._reason_to_doubt(error, job.release)):
                raise
            unit.unknown = doubt
            error.message += f", but {doubt}"
            unit.results.append(adjust_severity(Result.from_error(error), "uncertain"))
            return
        if UNKNOWN_COMMIT in job.release.chart_version and any(
            UNKNOWN_COMMIT in str(r.body) for r in printed
        ):
            note_stand_in(unit, "zeros for the commit or digest in its chart's version", job.location.at)
        for hook in (
            each for each in printed if each.name == f"{in_metadata(each.body, 'generateName')}xxxxx"
        ):
            note_stand_in(unit, f"a stand-in for the generated name of {hook}", job.location.at)
        schema = self._types.schema_for(printed, job.objects)
        scopes = [schema.is_cluster_scoped(each.group, each.version, each.kind) for each in printed]
        inputs = self._inputs(job), scopes, unit.declaration.at
        if unit.key not in self._installed or self._installed[unit.key][0] != inputs:
            reported = len(unit.results)
            resources = install(printed, unit, job.spec, schema, self.context.observer)
            self._installed[unit.key] = inputs, resources, unit.results[reported:]
        else:
            unit.results += self._installed[unit.key][2]
        namespace = self._created_namespace(job)
        if namespace and self.context.observer:
            self.context.observer.loaded([namespace])
        unit.resources = [*filter(None, [namespace]), *self._installed[unit.key][1]]

    def _inputs(self, job: _Job) -> tuple[str, str]:
        spec = to_yaml11_data(job.unit.declaration.body["spec"])
        rest = {field: value for field, value in spec.items() if field not in _NOT_FOR_INSTALLING}
        return self.charts.fingerprint(job.release), json.dumps(rest, sort_keys=True)

    def _reason_to_doubt(self, error: InputError, release: Release) -> str:
        """Return what krm cannot see that may be the cause of helm's failure, or nothing."""
        if not isinstance(error, HelmFailed) or error.reason.startswith(_FAILURES_WHATEVER_THE_VALUES):
            return ""
        if release.has_unknown_values:
            return "some of its values are not known"
        served = {each.partition("/")[0] for each in (*release.api_versions, *release.custom_api_versions)}
        if any(
            "." in group and group in error.reason for group in set(release.chart.facts.asked_groups) - served
        ):
            return "it needs a CRD that only the cluster may have"
        trace = re.findall(r"/([^\s/():]+):\d+:\d+", error.said)
        in_doubt = any(template in release.chart.facts.looking_up for template in trace)
        return "the template looks up objects in the cluster" if in_doubt else ""

    def _created_namespace(self, job: _Job) -> Resource | None:
        """Return the Namespace that the install creates, unless something else in the cluster does."""
        name, key = job.spec.target_namespace, str(job.unit.key)
        if not (name and job.spec.install.create_namespace):
            return None
        existing = None if job.unit.destination else job.objects.get(Key("Namespace", "", name))
        if existing and existing.marks.get(CREATED_FOR) != key:
            return None
        body = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": {"name": name}}}
        namespace = Resource(body, job.spec.install.at.child("createNamespace"))
        namespace.cluster_scoped, namespace.marks = True, {CREATED_FOR: key}
        return namespace

    def _groups_that_charts_ask_for(self, renderer: Renderer, objects: ClusterObjects) -> dict[str, set[str]]:
        """Return the keys of the cluster's charts by the API groups that they look for."""
        if self._asked_groups is None:
            self._asked_groups = {}
            declarations = (each for each in objects.of_kind("HelmRelease") if each.group == GROUP)
            for job in self._prepared(
                [_Job(new_unit(renderer, Request(each, None, objects)), objects) for each in declarations]
            ):
                for group in job.release.chart.facts.asked_groups:
                    self._asked_groups.setdefault(group, set()).add(job.release.chart.key)
        return self._asked_groups


def _leave_to_the_cluster(unit: HelmReleaseUnit, missing: Key) -> None:
    """Keep a warning for the cluster's checks, which report a missing object once for all its users."""
    if unit.renderer.context.is_whole_cluster:
        unit.lacks, unit.results = (missing, unit.results[0]), []


def _run_stage(stage: Callable[[_Job], None], jobs: list[_Job]) -> list[_Job]:
    """Return the jobs that got through. What stopped the others is among their results."""
    passed = []
    for job in jobs:
        try:
            stage(job)
            passed.append(job)
        except (ChartUnavailable, ValuesUnknown) as error:
            is_chart = isinstance(error, ChartUnavailable)
            job.unit.unknown = "its chart is not available" if is_chart else "its values cannot be seen"
            error.message = f"{job.unit} is not expanded: {error.message}"
            job.unit.results = [Result.from_error(error, "warning")]
            if isinstance(error, SourceMissing | ValuesUnknown) and not job.objects.get(error.key):
                _leave_to_the_cluster(job.unit, error.key)
        except InputError as error:
            job.unit.results.append(Result.from_error(error))
    return passed
