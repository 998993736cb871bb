"""The fields of a resource that hold a namespace."""

from krm.model.resources.field_errors import wrong_type
from krm.model.resources.fieldspec import FieldSpec, Slot, fields_at, scalar_at, specs_for
from krm.model.schema.default_fields import default_tables
from krm.sdk import Resource

from .config import NamespaceTransformer

_BINDINGS = ("RoleBinding", "ClusterRoleBinding")


def namespace_fields(resource: Resource, config: NamespaceTransformer) -> list[Slot]:
    """Return the parent map and the key of each field to set."""
    fields = [] if resource.cluster_scoped else fields_at(resource, "metadata/namespace", create=True)
    if resource.kind in _BINDINGS and config.set_role_binding_subjects != "none":
        if type(written := resource.body.get("subjects")) is dict and written:
            raise wrong_type(resource, ["subjects"], written, "a list")
        all_accounts = config.set_role_binding_subjects == "allServiceAccounts"
        key, wanted = ("kind", "ServiceAccount") if all_accounts else ("name", "default")
        subjects = (subject for subject, _ in fields_at(resource, f"subjects/{key}"))
        fields += [
            (subject, "namespace") for subject in subjects if scalar_at(resource, subject, key) == wanted
        ]
    specs = default_tables().namespace if config.field_specs is None else config.field_specs
    for spec in specs_for(resource, specs):
        if not _is_built_in(spec, resource):
            fields += fields_at(resource, spec.path, create=spec.create)
    return fields


def _is_built_in(spec: FieldSpec, resource: Resource) -> bool:
    """Return whether the spec names a field that scope or `setRoleBindingSubjects` decides instead."""
    if spec.path == "metadata/name":
        return resource.api_version != "v1"
    is_subject = spec.kind in _BINDINGS and spec.path == "subjects/namespace"
    return is_subject or spec.path == "metadata/namespace"
