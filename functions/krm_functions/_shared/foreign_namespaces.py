"""Warn when setting a namespace overwrites one that was meant to stay another.

foreign = ForeignNamespaces(items, moving, "prod", config.at)
foreign.before_overwrite(resource, resource.body["metadata"])
"""

from collections.abc import Collection
from functools import cached_property

from krm.base.source import Path, Place, format_path
from krm.kyaml.nodes import Map, dig, maps_at, text_at
from krm.kyaml.scalars import text_of
from krm.model.items.resource_list import ResourceList
from krm.model.resources.annotation_names import BEHAVIOR
from krm.model.resources.resource import Resource

_SYSTEM_NAMESPACES = ("kube-system", "kube-public", "kube-node-lease")
# Where controllers that many applications share look for their objects.
_CONTROLLERS_NAMESPACES = (
    "argocd",
    "cert-manager",
    "istio-system",
    "monitoring",
    "openshift-config",
    "openshift-gitops",
    "openshift-monitoring",
)
_SHARED_NAMESPACES = frozenset((*_SYSTEM_NAMESPACES, *_CONTROLLERS_NAMESPACES))
# What people write where `namespace:` is to fill in the real one. "system" is kubebuilder's.
STAND_INS = ("_", "changeme", "namespace", "not-used", "placeholder", "replaceme", "unused")
_PLACEHOLDERS = (*STAND_INS, "system")
_SERVICE_FIELDS = {
    "APIService": ("spec", "service"),
    "CustomResourceDefinition": ("spec", "conversion", "webhook", "clientConfig", "service"),
}
# Kubernetes makes this Role, in kube-system alone.
_AUTHENTICATION_READER = "extension-apiserver-authentication-reader"
_KEEP_IT_OUT = "keep it out of the layer that sets the namespace, or set it back under patchesJson6902:"
_MATCH_OTHERS = "move only one namespace with namespaceMatcher, or set it back with a later patch"


class ForeignNamespaces:
    """The check for overwritten namespaces. Create it before any of the `moving` resources has moved."""

    def __init__(self, items: ResourceList, moving: Collection[Resource], namespace: str, at: Place) -> None:
        self.items = items
        self.namespace = namespace
        self.at = at
        self._homes = {resource: resource.namespace for resource in moving}

    def before_overwrite(self, resource: Resource, holder: Map, *, with_subjects: bool = True) -> None:
        """Check the `namespace` in `holder`, which is the resource's metadata or a reference in it."""
        is_own = holder is resource.body["metadata"]
        may_be_apart = resource.kind in ("ReferenceGrant", "RoleBinding") or BEHAVIOR in resource.marks
        if is_own and not may_be_apart and resource.namespace not in _SHARED_NAMESPACES:
            return
        old = text_at(holder, "namespace")
        if resource.kind == "APIService" and "name" not in holder:
            problem = "is added, so the API is no longer served by the API server itself"
            self._warn(resource, ("spec", "service"), problem)
            return
        if old in ("", self.namespace) or old.lower() in _PLACEHOLDERS or "$" in old:
            return
        if is_own:
            self._check_own(resource, old)
        elif resource.kind in _SERVICE_FIELDS:
            self._check_service(resource, holder, old)
        elif with_subjects or self._is_shared_account(holder, old):
            self._check_subject(resource, holder, old)

    @cached_property
    def _names(self) -> set[tuple[str, str]]:
        return {(name.kind, name.name) for resource in self._homes for name in resource.names}

    @cached_property
    def _occupied(self) -> set[str]:
        """Return the namespaces that the resources are in, or have been in."""
        found = {name.namespace for resource in self._homes for name in resource.previous}
        found |= {home or "default" for each, home in self._homes.items() if not each.cluster_scoped}
        return found | {name for kind, name in self._names if kind == "Namespace"}

    @cached_property
    def _workload_homes(self) -> set[str]:
        """Return the namespaces of what is neither RBAC nor cluster-scoped."""
        return {
            home
            for each, home in self._homes.items()
            if not each.cluster_scoped and each.kind not in ("Role", "RoleBinding")
        }

    def _check_own(self, resource: Resource, old: str) -> None:
        if resource.kind == "RoleBinding" and dig(resource.body, "roleRef", "name") == _AUTHENTICATION_READER:
            outcome = "so it binds a Role that exists only there"
        elif resource.kind == "RoleBinding" and self._grants_across(resource, old):
            outcome = "so its subjects lose their rights there"
        elif self._is_exception(resource, old):
            outcome = "although it was set apart from the other resources"
        elif resource.kind == "ReferenceGrant" and self._grants_to_new_home(resource):
            outcome = "so it no longer lets anything refer into that namespace"
        elif self._is_generated_for(resource, old):
            outcome = "although its generator gives that namespace"
        else:
            return
        self._warn(resource, ("metadata", "namespace"), f'leaves "{old}" for "{self.namespace}", {outcome}')

    def _grants_to_new_home(self, grant: Resource) -> bool:
        sources = [text_of(each.get("namespace")) for each in maps_at(grant.body, "spec", "from")]
        return self.namespace in sources and self._homes[grant] not in self._written_homes

    def _is_generated_for(self, resource: Resource, old: str) -> bool:
        """Return whether the same file generates it, in a namespace where no manifest is."""
        # Across a process boundary, all has been read from one text.
        is_entry = resource.at.path[:1] in (("configMapGenerator",), ("secretGenerator",))
        is_own = is_entry and self.at.source and resource.at.source is self.at.source
        return bool(is_own) and old != "default" and old not in self._written_homes

    @cached_property
    def _written_homes(self) -> set[str]:
        """Return the namespaces that the application's own manifests are in, or have been in."""
        own = [each for each in self._homes if BEHAVIOR not in each.marks and each.kind != "ReferenceGrant"]
        return {self._homes[each] for each in own} | {
            name.namespace for each in own for name in each.previous
        }

    def _is_exception(self, resource: Resource, old: str) -> bool:
        """Return whether something looks for the resource in that namespace, and its app lives elsewhere."""
        is_system = old in _SYSTEM_NAMESPACES and "." not in resource.group.removesuffix(".k8s.io")
        if not is_system and not (old in _CONTROLLERS_NAMESPACES and self._pod_homes):
            return False
        if any(each.kind == "HelmRelease" and home == old for each, home in self._homes.items()):
            return False
        return len(self._workload_homes) > (old in self._workload_homes) and old not in self._pod_homes

    @cached_property
    def _pod_homes(self) -> set[str]:
        return {home for each, home in self._homes.items() if each.kind in ("Deployment", "StatefulSet")}

    def _grants_across(self, binding: Resource, old: str) -> bool:
        """Return whether the binding gives the application's accounts rights in another namespace."""
        if old in self._workload_homes or old == "default":
            return False
        return any(
            subject.get("kind") == "ServiceAccount"
            and ("ServiceAccount", text_of(subject.get("name"))) in self._names
            and text_of(subject.get("namespace") or old) != old
            for subject in maps_at(binding.body, "subjects")
        )

    def _check_subject(self, binding: Resource, subject: Map, old: str) -> None:
        if subject.get("kind") != "ServiceAccount" or (
            old in self._occupied and old not in self._granted_apart(binding)
        ):
            return
        if old == "default" and binding.cluster_scoped:
            return  # a ClusterRoleBinding must give a namespace, and this is the usual placeholder
        for index, each in enumerate(binding.body.get("subjects") or ()):
            if each is subject:
                problem = (
                    f'changes from "{old}" to "{self.namespace}", '
                    f"so the rights go to another account called {text_of(subject.get('name'))}"
                )
                help = (
                    'use a NamespaceTransformer with "setRoleBindingSubjects: none", or an account of its own'
                )
                self._warn(binding, ("subjects", index, "namespace"), problem, help)

    def _is_shared_account(self, subject: Map, old: str) -> bool:
        """Return whether the account is a shared controller's, and so not meant to move with the rest."""
        return (
            old in _SHARED_NAMESPACES and ("ServiceAccount", text_of(subject.get("name"))) not in self._names
        )

    def _granted_apart(self, binding: Resource) -> set[str]:
        """Return the namespaces without pods, if the binding is for `default` in several namespaces."""
        subjects = maps_at(binding.body, "subjects")
        named = {text_of(each.get("namespace")) for each in subjects if each.get("name") == "default"}
        return named - self._pod_homes if len(named) > 1 and self._pod_homes else set()

    @cached_property
    def _has_services(self) -> bool:
        return any(resource.kind == "Service" for resource in self._homes)

    def _check_service(self, resource: Resource, service: Map, old: str) -> None:
        name = text_of(service.get("name"))
        path = _SERVICE_FIELDS[resource.kind]
        is_shared = old in _SHARED_NAMESPACES
        is_own = ("Service", name) in self._names if is_shared else self._has_services
        is_moving = is_own or old in self._occupied
        if service is dig(resource.body, *path) and not is_moving:
            problem = f'changes from "{old}" to "{self.namespace}", but the Service {name} does not move'
            self._warn(resource, (*path, "namespace"), problem)

    def _warn(self, resource: Resource, path: Path, problem: str, help: str = "") -> None:
        help = help or (_KEEP_IT_OUT if self.items.has_kustomization else _MATCH_OTHERS)
        subject = f"{resource.kind} {resource.name}"
        message = (
            f"{subject} {problem}" if path[0] == "metadata" else f"{format_path(path)} of {subject} {problem}"
        )
        self.items.warn("namespace-overreach", message, at=self.at, help=help, resource=resource, field=path)
