"""How the application controller syncs, prunes and deletes."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from krm.gitops.argocd.applying import differences, generated, options
from krm.gitops.argocd.applying.projects import Projects
from krm.gitops.argocd.applying.waves import phase_and_wave, sync_stages
from krm.gitops.argocd.generators.clusters import SECRET_TYPE
from krm.gitops.argocd.installation.exclusions import why_excluded
from krm.gitops.argocd.installation.parameters import POLICY, sync_policy
from krm.gitops.argocd.sources.job import ApplicationUnit
from krm.gitops.argocd.spec import RESOURCES_FINALIZER
from krm.gitops.argocd.tracking import hook_names
from krm.gitops.core.applier import (
    AppliedCluster,
    Applier,
    Fate,
    IgnoredField,
    Method,
    Stage,
    is_deleted_as_hook,
)
from krm.gitops.core.units import Unit
from krm.kyaml.nodes import dig, leaves, text_at, texts_at, to_yaml11_data
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.model.schema.crd import is_crd

_POLICY_FIELD = ("spec", "syncPolicy", "applicationsSync")


class ApplicationApplier(Applier):
    server_side_help = "add ServerSideApply=true to syncPolicy.syncOptions, or to the object's sync-options"
    ordering_help = "give what it needs an earlier hook or sync-wave"
    is_beside_its_controller = True
    restricting_words = ("AppProject",)

    def __init__(self, unit: Unit) -> None:
        super().__init__(unit)
        # A diff also asks about declarations that it has not rendered.
        self._unit = (
            unit
            if isinstance(unit, ApplicationUnit)
            else ApplicationUnit(renderer=unit.renderer, declaration=unit.declaration)
        )
        self._options = options.SyncOptions(unit.declaration)

    def faults(self, cluster: AppliedCluster) -> Iterator[Result]:
        if not self._unit.spec:
            return
        yield from cluster.shared(Projects).refusals(self._unit, self._applied, self.created_namespaces())
        yield from options.ignored_in_application(self.declaration)
        for resource in self.resources:
            yield from options.ignored_in_annotations(resource)
            if reason := self._why_excluded(resource):
                message = f"Argo CD never applies {resource}: {reason}"
                help = "set resource.exclusions in argocd-cm without this kind, or remove the object"
                yield Result(
                    "warning", "argocd-kind-excluded", message, resource.at, help, resource, cause=reason
                )
            elif reason := self._why_failing(resource):
                field = ("metadata", "annotations", f"{options.PREFIX}sync-options")
                message = f"Argo CD cannot apply {resource}: {reason}"
                help = "add Replace=true or ServerSideApply=false, or remove Force=true"
                yield Result.about(resource, field, "argocd-object-invalid", message, help)
        yield from map(generated.warning_for, self._regenerated)

    def blockers(self, cluster: AppliedCluster) -> Iterator[Result]:
        if self._unit.spec:  # a running cluster may have the namespace already
            yield from cluster.shared(Projects).refusals(self._unit, self._applied, created=())

    def delay(self, cluster: AppliedCluster) -> str:
        delays = [] if _is_automated(self.declaration) else ["its Application is synced by hand"]
        if (spec := self._unit.spec) and cluster.shared(Projects).has_closing_window(self._unit, spec):
            delays.append(f'the sync windows of the project "{spec.project}" allow it')
        return f"only when {' and '.join(delays)}" if delays else ""

    def is_partial(self, resource: Resource) -> bool:
        return self.method(resource) == "server-side" and self._options.has("Validate=false", resource)

    def stages(self) -> Sequence[Stage]:
        return sync_stages(self._applied, self._options)

    def awaits(self, child: Unit) -> bool:
        """Return whether a sync waits for a child unit.

        An Application has no health of its own, unless `argocd-cm` gives it one.
        """
        return child.key.kind == "Application" and any(
            "argoproj.io_Application" in key and ".health" in key for key in self._unit.settings.entries
        )

    def created_namespaces(self) -> Collection[str]:
        namespace = dig(self.declaration.body, "spec", "destination", "namespace")
        return [str(namespace)] if namespace and self._options.has("CreateNamespace=true") else []

    def is_conditional(self, resource: Resource) -> bool:
        release = self._unit.releases.get(resource)
        return release is not None and release.may_ask_for(resource.group)

    def method(self, resource: Resource) -> Method:
        if self._options.has("Replace=true", resource):
            return "other"
        is_server_side = self._options.has("ServerSideApply=true", resource)
        is_exempt = "ServerSideApply=false" in options.own_options(resource)
        return "server-side" if is_server_side and not is_exempt else "client-side"

    def recreates(self, resource: Resource) -> bool:
        return _is_forced(resource) and self.method(resource) != "server-side"

    def why_always_recreated(self, resource: Resource) -> str:
        if _is_forced(resource) and self._options.has("Replace=true", resource):
            return "it has Force=true and Replace=true"
        is_hook = hook_names(resource) and phase_and_wave(resource)
        is_deleted = is_hook and is_deleted_as_hook(resource, f"{options.PREFIX}hook-delete-policy")
        return "it is a hook" if is_deleted else ""

    def why_not_added(self, resource: Resource) -> str:
        return self._why_failing(resource) or self.why_never_applied(resource)

    why_not_updated = why_not_added

    def _why_failing(self, resource: Resource) -> str:
        is_failing = _is_forced(resource) and self.method(resource) == "server-side"
        return "Force=true fails under server-side apply" if is_failing else ""

    def why_never_applied(self, resource: Resource) -> str:
        return (
            "Argo CD does not know its hook"
            if options.has_unknown_hook(resource)
            else self._why_excluded(resource)
        )

    def _why_excluded(self, resource: Resource) -> str:
        return why_excluded(self._unit.settings, resource.group, resource.kind, self._unit.cluster.server)

    def ignored_fields(self, resource: Resource) -> Sequence[IgnoredField]:
        if hook_names(resource):
            return []
        is_kept = self._options.has("RespectIgnoreDifferences=true")
        return list(
            differences.ignored_fields(self.declaration, self._unit.settings.entries, resource, is_kept)
        )

    def fate_on_removal(self, resource: Resource) -> Fate:
        prune = self._options.value("Prune", resource)
        if reason := self.why_never_applied(resource):
            return Fate(False, reason)
        if hook_names(resource):
            return Fate(False, "a hook is never pruned")
        if prune == "false":
            return Fate(False, "Prune=false")
        if not _prunes(self.declaration):
            return Fate(False, "until someone syncs with pruning")
        if self.unit.resources == [] and not _automated(self.declaration, "allowEmpty"):
            return Fate(False, "an automatic sync does not prune everything without allowEmpty")
        return Fate(True, "pruned once someone confirms" if prune == "confirm" else "pruned")

    def fate_on_deletion(self, resource: Resource) -> Fate:
        delete = self._options.value("Delete", resource)
        if not _has_resources_finalizer(self.declaration):
            return Fate(False, "the Application has no resources finalizer")
        if reason := self.why_never_applied(resource):
            return Fate(False, reason)
        if is_crd(resource):
            return Fate(False, "a CRD outlives its Application")
        if delete == "false":
            return Fate(False, "Delete=false")
        if resource.annotations.get("helm.sh/resource-policy") == "keep":
            return Fate(False, "helm.sh/resource-policy: keep")
        return Fate(True, "with its Application" + ", once someone confirms" * (delete == "confirm"))

    def fate_of_unseen(self) -> Fate:
        waits = self._options.value("Delete", self.declaration) == "confirm"
        return Fate(super().fate_of_unseen().is_deleted, "once someone confirms" * waits)

    @classmethod
    def loss_of_settings(cls, secret: Resource, remaining: Iterable[Resource]) -> str:
        if not _registers_cluster(secret):
            return ""
        beside = (
            each for each in remaining if each.namespace == secret.namespace and _registers_cluster(each)
        )
        is_kept = any(_names_of_cluster(secret) & _names_of_cluster(each) for each in beside)
        return "" if is_kept else "removes the cluster from Argo CD, so its Applications stop syncing"

    def regenerated(self) -> Sequence[Resource]:
        return [each.secret for each in self._regenerated if not each.is_certificate]

    def dangers(self, old: Unit) -> list[str]:
        dangers = []
        if _has_resources_finalizer(self.declaration) and not _has_resources_finalizer(old.declaration):
            dangers.append("from now on, deleting the Application deletes its objects")
        if _prunes(self.declaration) and not _prunes(old.declaration):
            dangers.append("pruning starts, and deletes whatever left git earlier")
        are_read = self._unit.spec and isinstance(old, ApplicationUnit) and old.spec
        if are_read and old.destination != self.unit.destination:
            dangers.append("it now applies to another cluster, and leaves its objects in the old one")
        return dangers

    @cached_property
    def _applied(self) -> list[Resource]:
        return [each for each in self.resources if not self.why_never_applied(each)]

    @cached_property
    def _regenerated(self) -> list[generated.RandomSecret]:
        return list(generated.random_secrets(self._unit, self.ignored_fields))


class ApplicationSetApplier(Applier):
    def faults(self, cluster: AppliedCluster) -> Iterator[Result]:
        if self._own_policy and self._policy != self._own_policy:
            help = (
                f'the controller\'s own policy, "{self._policy}", beats it; set {POLICY} to "", '
                "which the chart argo-cd does only since 9.0"
            )
            yield options.ignored(
                f"applicationsSync: {self._own_policy}", help, self.declaration, _POLICY_FIELD
            )

    def stages(self) -> Sequence[Stage]:
        return [Stage("", self.resources)]

    def why_not_updated(self, resource: Resource) -> str:
        return self._policy_among("create-only", "create-delete")

    def ignored_fields(self, resource: Resource) -> Sequence[IgnoredField]:
        return list(differences.ignored_in_application(self.declaration, resource))

    def fate_on_removal(self, resource: Resource) -> Fate:
        policy = self._policy_among("create-only", "create-update")
        return Fate(not policy, policy or "no longer generated")

    def fate_on_deletion(self, resource: Resource) -> Fate:
        return Fate(True, "with its ApplicationSet")

    def fate_of_unseen(self) -> Fate:
        spec = to_yaml11_data(self.declaration.body.get("spec"))
        is_preserved = dig(spec, "syncPolicy", "preserveResourcesOnDeletion") is True
        # The policy only omits the default finalizer. Any template, or the patch, may still set one.
        return Fate(not is_preserved or "finalizers" in repr(spec), "")

    def _policy_among(self, *policies: str) -> str:
        origin = "applicationsSync" if self._policy == self._own_policy else POLICY
        return f"{origin}: {self._policy}" if self._policy in policies else ""

    @property
    def _own_policy(self) -> str:
        return str(dig(self.declaration.body, *_POLICY_FIELD) or "")

    @property
    def _policy(self) -> str:
        return sync_policy(self.unit.renderer.context.repository, self._own_policy)


def _registers_cluster(resource: Resource) -> bool:
    """Return whether an object is the Secret of a cluster, or the template of one."""
    fields = leaves(resource.body) if resource.kind.endswith("Secret") else ()
    return any(path[-2:] == ("labels", SECRET_TYPE) and value == "cluster" for path, value in fields)


def _names_of_cluster(secret: Resource) -> set[str]:
    """Return the server, and the object's name, which a sealed or external Secret keeps."""
    servers = (text_at(secret.body, field, "server") for field in ("stringData", "data"))
    return {secret.name, *filter(None, servers)}


def _is_forced(resource: Resource) -> bool:
    return "Force=true" in options.own_options(resource)


def _has_resources_finalizer(application: Resource) -> bool:
    finalizers = texts_at(application.body, "metadata", "finalizers")
    return any(each.partition("/")[0] == RESOURCES_FINALIZER for each in finalizers)


def _is_automated(application: Resource) -> bool:
    return _automated(application) is not None and _automated(application, "enabled") is not False


def _prunes(application: Resource) -> bool:
    return _is_automated(application) and bool(_automated(application, "prune"))


def _automated(application: Resource, *field: str) -> object:
    return to_yaml11_data(dig(application.body, "spec", "syncPolicy", "automated", *field))
