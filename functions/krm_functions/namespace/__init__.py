"""Move resources to a namespace, leaving alone those that cannot have one."""

from collections.abc import Sequence

from krm.kyaml.scalars import is_null, string_over, text_of
from krm.model.resources.annotation_names import EARLIER_WRITES, HELM_GENERATED
from krm.model.resources.fieldspec import FieldSpec, Slot, fields_at, scalar_at, specs_for, wrong_type
from krm.model.schema.default_fields import default_tables
from krm.model.schema.kustomize_types import SCOPES
from krm.sdk import InputError, Resource, ResourceList, function
from krm.sdk.common.outcomes.earlier_writes import report_undone, standing_writes
from krm_functions._shared.foreign_namespaces import STAND_INS, ForeignNamespaces

from .config import NamespaceTransformer

_BINDINGS = ("RoleBinding", "ClusterRoleBinding")
_SHARED_NAMESPACES = ("default", "flux-system", "kube-node-lease", "kube-public", "kube-system")


@function("namespace", NamespaceTransformer, idempotent=True, copies=False)
def run(items: ResourceList, config: NamespaceTransformer) -> None:
    namespace = config.namespace or config.metadata_text("namespace")
    if not namespace and config.like_kustomize:
        return
    if not namespace:
        raise InputError("field-missing", "no namespace is given", help="set namespace, as in namespace=prod")
    specs = default_tables().namespace if config.field_specs is None else config.field_specs
    # Helm was told the namespace instead.
    moving = [resource for resource in items if HELM_GENERATED not in resource.marks]
    foreign = ForeignNamespaces(items, moving, namespace, config.at)
    with_subjects = config.set_role_binding_subjects != "allServiceAccounts"
    for resource in moving:
        earlier = standing_writes(resource, config, "namespace") if EARLIER_WRITES in resource.marks else []
        resource.remember_name()
        for parent, key in _fields(resource, specs, config):
            old = scalar_at(resource, parent, key)
            text = "" if old is None or is_null(old) else text_of(old)
            if (config.unset_only and text) or config.namespace_matcher not in ("", text or "default"):
                continue
            is_judged = text or resource.kind == "APIService"
            if is_judged and key == "namespace" and not (earlier or config.namespace_matcher):
                foreign.before_overwrite(resource, parent, with_subjects=with_subjects)
            # kustomize creates the field without quotes, so a later step can turn "123" into a number.
            parent[key] = namespace if old is None else string_over(old, namespace)
        items.changed(resource)
        if earlier:
            help = "namespace: runs after patches:; list the patch under patchesJson6902:, which runs later"
            report_undone(items, resource, earlier, config.at, help)
        _report(items, resource, config)
    try:
        items.require_unique_ids()
    except InputError as error:
        error.help = f'"namespace: {namespace}" gives both one id; keep one out of this layer, or rename it'
        raise
    if config.update_depends_on:
        from krm_functions._shared.depends_on import update_depends_on

        moved = (each for each in items if each.previous and not each.cluster_scoped)
        update_depends_on(items, {each: each.previous[-1] for each in moved})


def _fields(resource: Resource, specs: Sequence[FieldSpec], config: NamespaceTransformer) -> list[Slot]:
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


def _report(items: ResourceList, resource: Resource, config: NamespaceTransformer) -> None:
    before = resource.previous[-1]
    if resource.cluster_scoped:
        is_renamed = resource.kind == "Namespace" and before.name != resource.name
        is_renamed = is_renamed and before.name not in STAND_INS
        if is_renamed and (config.report_rename or resource.name in _SHARED_NAMESPACES):
            message = (
                f'the Namespace "{before.name}" is renamed "{resource.name}"; pruning it deletes all in it'
            )
            help = "keep the Namespace object out of what this moves, or give it its final name"
            items.warn("namespace-renamed", message, at=config.at, help=help, resource=resource)
        if (
            not SCOPES.get((resource.group, resource.version, resource.kind))
            and not items.schema.kustomize_scopes
        ):
            message = f"{resource} is cluster-scoped and gets no namespace; kustomize would give it one"
            help = "--compat prints what kustomize does"
            items.warn(
                "kustomize-differs", message, at=config.at, help=help, resource=resource, severity="info"
            )
        return
    scope = items.schema.known_scope(resource.group, resource.version, resource.kind)
    if scope:
        message = f"{resource.kind} {resource.name} is cluster-scoped, but gets a namespace as in kustomize"
        items.warn("scope-wrong", message, at=config.at, help="build without --compat", resource=resource)
    elif scope is None:
        message = f"the scope of {resource.api_version} {resource.kind} is unknown; it counts as namespaced"
        help = "give its CRD among the resources, under crds: or with --crds"
        items.warn("scope-unknown", message, at=config.at, help=help, resource=resource, severity="info")
