"""Find each Application's AppProject, and report what the project or the installation refuses."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from krm.base.credentials import without_credentials
from krm.base.errors import Severity
from krm.base.suggestion import Suggestion, did_you_mean, typo_of
from krm.gitops.argocd.applying.permissions import LISTS, Permissions, has_closing_window, is_among
from krm.gitops.argocd.applying.refusals import Refusal, in_declaration, in_sync
from krm.gitops.argocd.installation.clusters import find_clusters
from krm.gitops.argocd.installation.parameters import watched_namespaces
from krm.gitops.argocd.installation.projects import KIND, WrittenProjects, written_projects
from krm.gitops.argocd.installation.repositories import find_repositories
from krm.gitops.argocd.installation.scan import scan_of
from krm.gitops.argocd.installation.settings import parsed_entry
from krm.gitops.argocd.sources.job import ApplicationUnit
from krm.gitops.argocd.spec import IN_CLUSTER_SERVER, ApplicationSpec
from krm.gitops.core.applier import AppliedCluster
from krm.kyaml.nodes import Map, dig, maps_at
from krm.model.cluster.keys import Key
from krm.model.cluster.pods import matches_labels
from krm.model.items.results import Result
from krm.model.resources.resource import Resource

_ENOUGH_FOR_A_HABIT = 4
_FOR_ARGO_CD = re.compile("argo|gitops")
_ONLY_SCOPED = "permitOnlyProjectScopedClusters"
# Argo CD creates the project "default" with this, and applying a manifest leaves the lists that it omits.
_DEFAULT_SPEC: Map = {
    "sourceRepos": ["*"],
    "destinations": [{"server": "*", "namespace": "*"}],
    "clusterResourceWhitelist": [{"group": "*", "kind": "*"}],
}


class Projects:
    def __init__(self, cluster: AppliedCluster) -> None:
        self._cluster = cluster
        self._context = cluster.units[0].renderer.context
        self._permissions: dict[Resource, Permissions | None] = {}

    def refusals(
        self, unit: ApplicationUnit, applied: Sequence[Resource], created: Collection[str]
    ) -> Iterator[Result]:
        """`created` has the namespace that `CreateNamespace=true` asks for."""
        spec, home = unit.spec, unit.settings.namespace
        assert spec
        if unit.declaration.namespace not in ("", home) and (unwatched := self._unwatched(unit, home)):
            yield unwatched
            return
        usual = "" if _FOR_ARGO_CD.search(home) else self._usual_namespace
        if usual and usual != home and (unwatched := self._unwatched(unit, usual)):
            yield unwatched._replace(is_suspicion=True)
        found = self._rendered(unit).get(spec.project or "default", [])
        severity: Severity = "error"
        # A project that nothing renders may be patched on its way, or be another cluster's.
        if not found and spec.project in self._written.by_name:
            found = self._written.by_name[spec.project]
            severity = "warning" if self._written.are_most else "info"
        found = [each for each in found if each.namespace in ("", home)] or found
        if not found:
            yield from self._missing(unit, spec.project)
        verdicts = [self._refused_by(each, unit, spec, applied, created) for each in found]
        for what, resource, field, rule, is_certain in verdicts[0] if verdicts and all(verdicts) else ():
            message = f'the project "{spec.project}" of {unit} does not permit {what}'
            help, cause = f"see {rule} at {found[0].at.child('spec').position()}", f"{spec.project} {what}"
            result = Result.about(resource, field, "argocd-project-refuses", message, help, cause)
            result = result._replace(is_suspicion=severity != "error")
            yield result._replace(severity=severity) if is_certain or severity == "info" else result

    def has_closing_window(self, unit: ApplicationUnit, spec: ApplicationSpec) -> bool:
        specs = (each.body.get("spec") for each in self._named(unit, spec.project))
        return any(has_closing_window(each, unit.key.name, spec.destination) for each in specs)

    def _named(self, unit: ApplicationUnit, name: str) -> list[Resource]:
        return self._rendered(unit).get(name) or self._written.by_name.get(name, [])

    def _refused_by(
        self,
        project: Resource,
        unit: ApplicationUnit,
        spec: ApplicationSpec,
        applied: Sequence[Resource],
        created: Collection[str],
    ) -> list[Refusal]:
        if project not in self._permissions:
            merged = self._merged_spec(project, unit)
            self._permissions[project] = None if merged is None else Permissions(merged)
        if not (permissions := self._permissions[project]):
            return []
        new = [each for each in created if not self._may_exist(unit, each)]
        refusals = [*in_declaration(permissions, unit, spec), *self._unscoped_cluster(project, unit)]
        return refusals or in_sync(permissions, unit, applied, new)

    def _unscoped_cluster(self, project: Resource, unit: ApplicationUnit) -> Iterator[Refusal]:
        if dig(project.body, "spec", _ONLY_SCOPED) is not True:
            return
        clusters = find_clusters("", self._context.repository, self._cluster.objects)
        known = clusters.by_address.get(address := unit.cluster.server or unit.cluster.name)
        # Without a Secret in git, the cluster may have one that was added by hand.
        if known.project != project.name if known else address == IN_CLUSTER_SERVER:
            what = f"the cluster {without_credentials(address)}, which is not scoped to it"
            yield Refusal(what, unit.declaration, ("spec", "destination"), _ONLY_SCOPED, bool(known))

    def _may_exist(self, unit: ApplicationUnit, namespace: str) -> bool:
        """Return whether the namespace may exist without the Application's creating it."""
        return (
            (unit.destination, namespace) in self._namespaces
            or namespace in ("default", "kube-system", unit.key.namespace)
            or self._context.settings.exists(Key("Namespace", "", namespace))
            or not unit.parent
            or self._may_hide_namespaces
        )

    @cached_property
    def _may_hide_namespaces(self) -> bool:
        return any(unit.unknown for unit in self._cluster.units)

    @cached_property
    def _namespaces(self) -> set[tuple[str, str]]:
        owned = ((unit, each) for unit in self._cluster.units for each in unit.resources or ())
        return {(unit.destination, each.name) for unit, each in owned if each.kind == "Namespace"}

    def _merged_spec(self, project: Resource, unit: ApplicationUnit) -> Map | None:
        """Return the spec with what global projects and scoped Secrets add, or None if that is unknown."""
        own = project.body.get("spec")
        parts = [_DEFAULT_SPEC | own if project.name == "default" and type(own) is dict else own]
        for entry in maps_at(parsed_entry(unit.settings.entries.get("globalProjects", ""))):
            name = str(entry.get("projectName"))
            if name != project.name and matches_labels(entry.get("labelSelector"), project.labels):
                if not (found := self._named(unit, name)):
                    return None
                parts.append(found[0].body.get("spec"))
        if type(parts[0]) is not dict or any(mark in str(parts) for mark in ("${", "{{")):
            return None
        repository, objects = self._context.repository, self._cluster.objects
        scoped = [
            each for each in find_repositories(repository, objects) if each.project in (project.name, "*")
        ]
        clusters = find_clusters("", repository, objects).known
        servers = [each.server for each in clusters if each.project == project.name]
        parts.append({"sourceRepos": [each.url or "*" for each in scoped] or None})
        parts.append({"destinations": [{"server": each, "namespace": "*"} for each in servers] or None})
        merged: Map = dict(parts[0])
        for name in LISTS:
            lists = [found for each in parts if type(found := dig(each, name)) is list]
            merged[name] = [entry for each in lists for entry in each] if lists else None
        return merged

    def _rendered(self, unit: ApplicationUnit) -> dict[str, list[Resource]]:
        """Return, by name, the projects in the cluster that holds the Application."""
        return self._by_destination.get(unit.parent.destination if unit.parent else "", {})

    @cached_property
    def _by_destination(self) -> dict[str, dict[str, list[Resource]]]:
        projects: dict[str, dict[str, list[Resource]]] = {}
        for destination in {"", *(unit.destination for unit in self._cluster.units)}:
            cluster = self._cluster
            for each in cluster.of_kind(KIND, destination) if destination else cluster.objects.of_kind(KIND):
                projects.setdefault(destination, {}).setdefault(each.name, []).append(each)
        return projects

    @property
    def _written(self) -> WrittenProjects:
        return written_projects(self._context.repository)

    def _missing(self, unit: ApplicationUnit, name: str) -> Iterator[Result]:
        is_listed = self._context.settings.exists(Key(KIND, unit.settings.namespace, name))
        if name in ("", "default") or "$" in name or is_listed:
            return
        known = [*self._rendered(unit), *self._written.by_name]
        is_typo = bool(typo_of(name, [*known, "default"]))
        is_deleted = self._cluster.had(KIND, name)
        is_odd = is_deleted or (known and self._written.are_most and not self._may_hide_projects)
        otherwise = f"add the AppProject, or list {KIND}/{name} under `existing:` in .krm.yaml"
        message = f'nothing creates the project "{name}" of {unit}, so Argo CD does not sync it'
        help, field = did_you_mean(name, [*known, "default"], otherwise), ("spec", "project")
        cause = str(Key(KIND, "", name))
        yield Result.about(unit.declaration, field, "argocd-project-missing", message, help, cause)._replace(
            severity="warning" if is_typo or is_odd else "info", is_suspicion=not is_typo
        )

    @cached_property
    def _may_hide_projects(self) -> bool:
        """Whether a unit out of sight, other than Argo CD's chart, deploys into Argo CD's namespace."""
        return any(
            not isinstance(unit, ApplicationUnit)
            or not unit.spec
            or (
                unit.spec.destination.namespace in ("", unit.key.namespace)
                and all(each.chart != "argo-cd" for each in unit.spec.all_sources)
            )
            for unit in self._cluster.units
            if not unit.is_complete and (unit.key.kind == "Application" or "argo" in unit.key.name)
        )

    @cached_property
    def _usual_namespace(self) -> str:
        """The namespace of all Applications but one, which shows where Argo CD runs when git does not."""
        written = scan_of(self._context.repository).declarations("argoproj.io")
        declared = *(each.resource for each in written), *(each.declaration for each in self._cluster.units)
        by_name = {each.name: each.namespace for each in declared if each.kind == "Application"}
        counts = Counter(filter(None, by_name.values()))
        ((namespace, count),) = counts.most_common(1) or [("", 0)]
        return namespace if count >= _ENOUGH_FOR_A_HABIT and counts.total() == count + 1 else ""

    def _unwatched(self, unit: ApplicationUnit, home: str) -> Result | None:
        namespace, field = unit.key.namespace, ("metadata", "namespace")
        if is_among(namespace, watched_namespaces(self._context.repository, self._cluster)):
            return None
        message = f'Argo CD ignores {unit}, since it watches only the namespace "{home}"'
        text = f'put it into "{home}", or add its namespace to application.namespaces'
        help = Suggestion(namespace, home, text)
        return Result.about(unit.declaration, field, "argocd-namespace-unwatched", message, help, namespace)
