"""Replace the namespaces of a package, as kpt's set-namespace does."""

from collections.abc import Mapping

from krm.base.errors import Severity
from krm.base.suggestion import nearest
from krm.kyaml.nodes import Map
from krm.kyaml.scalars import is_null, string_over, text_of
from krm.model.resources.fieldspec import Slot, fields_at, scalar_at
from krm.model.schema.builtin_scopes import NAMESPACED
from krm.sdk import InputError, Resource, ResourceList, function
from krm.sdk.common.package_configs import KptConfig, is_deployed
from krm_functions._shared.depends_on import update_depends_on

_SERVICE_NAMESPACES = {
    ("apiextensions.k8s.io", "CustomResourceDefinition"): (
        "spec/conversion/webhook/clientConfig/service/namespace"
    ),
    ("apiregistration.k8s.io", "APIService"): "spec/service/namespace",
}


class SetNamespace(KptConfig):
    """Replace namespaces."""

    skips_local_config = True

    namespace: str
    namespace_matcher: str = ""
    """Replace only this namespace."""

    def check(self) -> None:
        if not self.namespace:
            raise InputError("field-missing", "the namespace is empty", self.at.child("namespace"))

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> Map:
        # The ConfigMap may serve other functions too, so only a misspelling of our keys is refused.
        fields = {
            key: text for key, text in pairs.items() if nearest(key, ("namespace", "namespaceMatcher"), 0.85)
        }
        if "name" in pairs:  # kpt's package context names the package
            fields.setdefault("namespace", pairs["name"])
        return fields

    def replaces(self, namespace: str) -> bool:
        return namespace != self.namespace and self.namespace_matcher in ("", namespace or "default")


@function("set-namespace", SetNamespace, idempotent=True, copies=False)
def run(items: ResourceList, config: SetNamespace) -> None:
    old_names = {}
    for resource in items:
        for parent, key in _namespace_references(resource):
            old = scalar_at(resource, parent, key)
            if not is_null(old) and config.replaces(text_of(old)):
                parent[key] = string_over(old, config.namespace)
        if (resource.api_version, resource.kind) == ("v1", "Namespace"):
            if config.replaces(resource.name):
                items.rename(resource, name=config.namespace)
        elif not resource.namespace and resource.kind not in NAMESPACED.get(resource.group, "").split():
            _report_skipped(items, resource, config)
        elif not resource.cluster_scoped and config.replaces(resource.namespace):
            old_names[resource] = resource.current
            _move(items, resource, config.namespace)
    update_depends_on(items, old_names)


def _namespace_references(resource: Resource) -> list[Slot]:
    if resource.kind in ("RoleBinding", "ClusterRoleBinding"):
        subjects = fields_at(resource, "subjects/namespace")
        return [(subject, key) for subject, key in subjects if subject.get("kind") == "ServiceAccount"]
    path = _SERVICE_NAMESPACES.get((resource.group, resource.kind))
    return fields_at(resource, path) if path else []


def _move(items: ResourceList, resource: Resource, namespace: str) -> None:
    if resource.kind != "ServiceAccount":
        items.rename(resource, namespace=namespace)
        return
    # A recorded move would also write the namespace into the subjects that leave it out.
    resource.set_metadata("namespace", string_over(resource.body["metadata"].get("namespace"), namespace))
    items.changed(resource)


def _report_skipped(items: ResourceList, resource: Resource, config: SetNamespace) -> None:
    is_cluster_scoped = items.schema.known_scope(resource.group, resource.version, resource.kind)
    if is_cluster_scoped or config.namespace_matcher or not is_deployed(resource):
        return
    message = f"{resource} gets no namespace: a custom resource is moved only if it has one"
    help = "give it any metadata.namespace"
    if is_cluster_scoped is None:
        help = f"its scope is unknown; if it is namespaced, {help}"
    severity: Severity = "info" if is_cluster_scoped is None else "warning"
    items.warn("namespace-skipped", message, help=help, resource=resource, severity=severity)
