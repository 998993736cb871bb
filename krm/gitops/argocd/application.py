"""The renderer of an Application."""

import re
from collections.abc import Sequence, Set
from contextlib import suppress

from krm.base.codes import code_named
from krm.base.credentials import without_credentials
from krm.base.errors import InputError
from krm.gitops.argocd import tracking
from krm.gitops.argocd.installation.clusters import find_address
from krm.gitops.argocd.installation.settings import find_settings
from krm.gitops.argocd.omissions import forgotten_subfolders
from krm.gitops.argocd.sources.choosing import choose_tool, render_source
from krm.gitops.argocd.sources.helm import release_of, remote_chart
from krm.gitops.argocd.sources.job import ApplicationUnit, ClusterAddress, SourceJob
from krm.gitops.argocd.spec import IN_CLUSTER_NAME, IN_CLUSTER_SERVER, ApplicationSpec, Destination
from krm.gitops.argocd.stored_form import read_spec, with_own_field
from krm.gitops.argocd.unknowns import noting_failures, require_whole
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.units import Renderer, Request, Template, Unit
from krm.kyaml.nodes import dig
from krm.model.items.resource_list import ResourceList
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.model.schema.types import Schema
from krm.orchestrator.run.pipeline import Pipeline

_SKIP_RECONCILE = "argocd.argoproj.io/skip-reconcile"
# With a port, a server may be written so in its cluster's Secret too. With capitals, it is a placeholder.
_HOST_OR_NAME = re.compile(r"[a-z][-a-z0-9.]*")
_NO_URL = re.compile(r"<[^<>]*>|[-a-z0-9]+")


class ApplicationRenderer(Renderer):
    noun = "Application"
    applier = "krm.gitops.argocd.applying.application:ApplicationApplier"
    is_slow = True
    owner_keys = (tracking.TRACKING_ID,)

    def render(self, declaration: Resource, parent: Unit | None, objects: ClusterObjects) -> Unit:
        unit = ApplicationUnit(renderer=self, declaration=declaration, parent=parent)
        unit.is_suspended = declaration.annotations.get(_SKIP_RECONCILE, "").lower() in ("1", "t", "true")
        with noting_failures(unit):
            require_whole(unit)
            spec = self._read(unit, objects)
            unit.cluster = self._cluster(spec.destination, unit)
            unit.destination = _destination(unit)
            resources = self._render_sources(unit, self._jobs(unit, spec, objects))
            if resources is not None:
                unit.resources = self._finish(unit, resources, spec.destination, objects)
        unit.results = [with_own_field(each, declaration) for each in unit.results]
        return unit

    def render_many(self, requests: Sequence[Request]) -> list[Unit]:
        if self.context.options.build.enable_helm and len(requests) > 1:
            self._render_charts_ahead(requests)
        return super().render_many(requests)

    def template_of(self, unit: Unit, resource: Resource) -> Template | None:
        if not isinstance(unit, ApplicationUnit) or resource not in unit.releases:
            return None
        from krm.gitops.charts.origins import template_for

        return template_for(unit.releases[resource], resource)

    def check_walk(self, units: Sequence[Unit], objects: ClusterObjects, reported: Set[str]) -> list[Result]:
        return list(forgotten_subfolders(units))

    def _read(self, unit: ApplicationUnit, objects: ClusterObjects) -> ApplicationSpec:
        unit.spec = read_spec(ApplicationSpec, unit.declaration, unit.results)
        unit.settings = find_settings(unit, self.context.repository, objects)
        return unit.spec

    def _jobs(self, unit: ApplicationUnit, spec: ApplicationSpec, objects: ClusterObjects) -> list[SourceJob]:
        if not spec.all_sources:
            raise InputError("field-missing", 'an Application needs "source" or "sources"', spec.at)
        if spec.source and spec.sources:
            message = 'Argo CD ignores "source", since "sources" is given too'
            unit.results.append(
                Result("warning", "field-ignored", message, spec.source.at, is_suspicion=True)
            )
        for source in spec.all_sources:
            if _NO_URL.fullmatch(source.repo_url) and not source.chart:  # a registry has no scheme
                message, at = f"the repoURL of {unit} is no URL", source.at.child("repoURL")
                unit.results.append(Result("warning", "setting-misspelt", message, at, is_suspicion=True))
        return [SourceJob(unit=unit, objects=objects, spec=spec, source=each) for each in spec.all_sources]

    def _render_sources(self, unit: ApplicationUnit, jobs: list[SourceJob]) -> list[Resource] | None:
        """Return the objects of the sources that can be seen, or None if one fails or none gives any."""
        resources: list[Resource] = []
        has_blind_source = False
        for job in jobs:
            results, values = len(unit.results), len(unit.outer_values)
            with noting_failures(unit, unit.declaration):
                resources += render_source(job)
            has_gap = any(map(_is_gap, unit.results[results:]))
            has_blind_source |= has_gap and len(unit.outer_values) == values
        if has_blind_source:  # it may make what the values of another source name
            unit.outer_values = []
        return None if unit.has_failed or (unit.unknown and not resources) else resources

    def _finish(
        self,
        unit: ApplicationUnit,
        resources: list[Resource],
        destination: Destination,
        objects: ClusterObjects,
    ) -> list[Resource]:
        schema = unit.scopes = self._schema(resources, objects)
        items = ResourceList(resources, schema, unit.results)
        pipeline = Pipeline(schema, unit.results, observer=self.context.observer)
        for step in tracking.finishing_steps(unit.declaration, unit.settings, destination.namespace):
            pipeline.run_step(step, items)
        applied = list(filter(tracking.is_applied, resources))
        unit.results += tracking.report_unusable(applied, destination.at, schema)
        return tracking.without_repeats(
            resources if self.context.options.build.compat else applied, unit.results
        )

    def _schema(self, resources: list[Resource], objects: ClusterObjects) -> Schema:
        """Return the true scopes, as the controller learns them from the cluster."""
        schema = Schema()
        schema.add_crds(resources)
        unknown = {r.kind for r in resources if schema.known_scope(r.group, r.version, r.kind) is None}
        if unknown:
            schema = Schema(given=self.context.repository.given_schemas)
            crds = objects.of_kind("CustomResourceDefinition")
            wanted = [crd for crd in crds if str(dig(crd.body, "spec", "names", "kind")) in unknown]
            schema.add_crds([*resources, *wanted])
        return schema

    def _cluster(self, destination: Destination, unit: Unit) -> ClusterAddress:
        """Return the cluster's URL and name, whichever of them the destination gives."""
        if bool(destination.name) == bool(destination.server):
            message = 'the destination needs either "name" or "server", or Argo CD does not sync'
            unit.results.append(Result("warning", "argocd-destination-invalid", message, destination.at))
        name, server = destination.name, destination.server.rstrip("/")
        if name not in ("", IN_CLUSTER_NAME) or server not in ("", IN_CLUSTER_SERVER):
            if known := find_address(name or server, self.context.repository, unit.inputs):
                name, server = known
            elif _HOST_OR_NAME.fullmatch(server):
                message = f'the server "{server}" is no URL, so Argo CD finds no such cluster'
                help = f'write "{IN_CLUSTER_SERVER}" or another URL, or give a cluster\'s name as "name"'
                at = destination.at.child("server")
                unit.results.append(Result("warning", "argocd-destination-invalid", message, at, help))
        return ClusterAddress(IN_CLUSTER_SERVER if name == IN_CLUSTER_NAME and not server else server, name)

    def _render_charts_ahead(self, requests: Sequence[Request]) -> None:
        """Pull and render all charts in parallel. What fails here fails again, and is reported, later."""
        from krm.gitops.charts.charts import charts_of

        jobs, releases = [], []
        for declaration, parent, objects in requests:
            unit = ApplicationUnit(renderer=self, declaration=declaration, parent=parent)
            objects = objects.unrecorded()
            with suppress(InputError):
                own = self._jobs(unit, self._read(unit, objects), objects)
                jobs += [job for job in own if choose_tool(job) == "helm"]
        charts = charts_of(self.context.repository)
        charts.fetch_ahead(remote_chart(job.source) for job in jobs if not job.checkout)
        for job in jobs:
            with suppress(InputError):
                releases.append(release_of(job))
        charts.render_ahead(releases)


def _is_gap(result: Result) -> bool:
    return result.severity == "error" or code_named(result.code).out_of_sight


def _destination(unit: ApplicationUnit) -> str:
    server, name = unit.cluster
    if server != IN_CLUSTER_SERVER and (server or name):
        return name or without_credentials(server)
    return unit.parent.destination if unit.parent else ""
