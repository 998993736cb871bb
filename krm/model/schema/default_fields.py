"""kustomize's default field tables. Its mistakes are kept, since they decide its output.

A type is written `Kind`, `group/Kind` or `group/version/Kind`; `*` is any type.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import Any, Literal

from krm.base.errors import ProgrammingError
from krm.model.resources.fieldspec import FieldSpec, TypeFilter
from krm.model.schema.field_tables import FieldTables, NameReference, sort_by_type

_PUBLIC_TABLES = {
    "commonAnnotations": "common_annotations",
    "commonLabels": "common_labels",
    "templateLabels": "template_labels",
    "images": "images",
    "replicas": "replicas",
}
_TEMPLATE = "spec/template"
_JOB = "spec/jobTemplate"
_POD_SPECS = {"Pod": "spec", "PodTemplate": "template/spec", "CronJob": f"{_JOB}/{_TEMPLATE}/spec"}
_WORKLOADS = "Deployment ReplicaSet DaemonSet StatefulSet Job CronJob"
_SCALABLE = "Deployment ReplicationController ReplicaSet StatefulSet"
_RBAC = "rbac.authorization.k8s.io"
_ADMISSION = "admissionregistration.k8s.io"
_NGINX = r"metadata/annotations/nginx.ingress.kubernetes.io\/"


def _type(name: str) -> tuple[str, str, str]:
    *group_version, kind = name.replace("*", "").rsplit("/", 2)
    group, version = [*group_version, "", ""][:2]
    return group, version, kind


def _specs(types: str, *paths: str, create: bool = False) -> list[FieldSpec]:
    return [
        FieldSpec(group=group, version=version, kind=kind, path=path, create=create)
        for group, version, kind in map(_type, types.split())
        for path in paths
    ]


def _in_pods(types: str, *paths: str) -> list[FieldSpec]:
    """Return specs for paths below the pod spec of each type."""
    specs = []
    for name in types.split():
        pod = _POD_SPECS.get(_type(name)[2], f"{_TEMPLATE}/spec")
        specs += _specs(name, *(f"{pod}/{path}" for path in paths))
    return specs


def _in_containers(*paths: str) -> list[str]:
    return [f"{containers}/{path}" for containers in ("containers", "initContainers") for path in paths]


def _in_templates(field: str, stateful_set: str) -> list[FieldSpec]:
    workloads = f"/v1/ReplicationController Deployment ReplicaSet DaemonSet {stateful_set} batch/Job"
    return [
        *_specs("*", f"metadata/{field}", create=True),
        *_specs(workloads, f"{_TEMPLATE}/metadata/{field}", create=True),
        *_specs(
            "batch/CronJob", f"{_JOB}/metadata/{field}", f"{_JOB}/{_TEMPLATE}/metadata/{field}", create=True
        ),
    ]


def _template_labels() -> list[FieldSpec]:
    claims = _specs("apps/StatefulSet", "spec/volumeClaimTemplates[]/metadata/labels", create=True)
    return _in_templates("labels", "apps/StatefulSet") + claims


def _selectors() -> list[FieldSpec]:
    terms = [
        f"affinity/{affinity}/{rule}"
        for affinity in ("podAffinity", "podAntiAffinity")
        for rule in (
            "preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm",
            "requiredDuringSchedulingIgnoredDuringExecution",
        )
    ]
    scheduling = [f"{term}/labelSelector/matchLabels" for term in (*terms, "topologySpreadConstraints")]
    peers = [f"spec/{peer}podSelector/matchLabels" for peer in ("", "ingress/from/", "egress/to/")]
    return [
        *_specs("/v1/Service /v1/ReplicationController", "spec/selector", create=True),
        *_specs("Deployment ReplicaSet DaemonSet apps/StatefulSet", "spec/selector/matchLabels", create=True),
        *_in_pods("apps/Deployment apps/StatefulSet", *scheduling),
        *_specs("batch/Job policy/PodDisruptionBudget", "spec/selector/matchLabels"),
        *_specs("batch/CronJob", f"{_JOB}/spec/selector/matchLabels"),
        *_specs("networking.k8s.io/NetworkPolicy", *peers),
    ]


def _referrers() -> Iterable[tuple[str, list[FieldSpec]]]:
    pods = f"/v1/Pod PodTemplate {_WORKLOADS}"
    some_pods = "Pod StatefulSet Deployment ReplicationController CronJob Job DaemonSet"
    roles = _specs("Role ClusterRole", "rules/resourceNames")
    bindings = f"{_RBAC}/RoleBinding {_RBAC}/ClusterRoleBinding"
    webhooks = f"{_ADMISSION}/ValidatingWebhookConfiguration {_ADMISSION}/MutatingWebhookConfiguration"
    for kind in ("Deployment", "ReplicationController", "ReplicaSet", "StatefulSet"):
        yield kind, _specs("HorizontalPodAutoscaler", "spec/scaleTargetRef/name")

    config_maps = _in_pods(pods, "volumes/configMap/name", "volumes/projected/sources/configMap/name")
    config_maps += _in_pods(
        pods, *_in_containers("env/valueFrom/configMapKeyRef/name", "envFrom/configMapRef/name")
    )
    config_maps += _specs("Node", "spec/configSource/configMap")
    config_maps += _specs("Ingress", f"{_NGINX}fastcgi-params-configmap")
    yield "/v1/ConfigMap", config_maps + roles

    secrets = _in_pods(pods, "volumes/secret/secretName", "volumes/projected/sources/secret/name")
    secrets += _in_pods(pods, *_in_containers("env/valueFrom/secretKeyRef/name", "envFrom/secretRef/name"))
    secrets += _in_pods(pods, "imagePullSecrets/name")
    secrets += _in_pods("serving.knative.dev/v1/Service", "containers/env/valueFrom/secretKeyRef/name")
    secrets += _specs("Ingress", "spec/tls/secretName", f"{_NGINX}auth-secret", f"{_NGINX}auth-tls-secret")
    secrets += _specs("Ingress", r"metadata/annotations/ingress.kubernetes.io\/auth-secret")
    secrets += _specs("ServiceAccount", "imagePullSecrets/name")
    secrets += _specs("StorageClass", "parameters/secretName", "parameters/secretRef")
    secrets += _specs("StorageClass", "parameters/adminSecretName", "parameters/userSecretName")
    secrets += _specs("PersistentVolume", "spec/azureFile/secretName")
    yield "/v1/Secret", secrets + roles

    services = _specs("apps/StatefulSet", "spec/serviceName")
    services += _specs("Ingress", "spec/rules/http/paths/backend/serviceName", "spec/backend/serviceName")
    services += _specs(
        "Ingress", "spec/rules/http/paths/backend/service/name", "spec/defaultBackend/service/name"
    )
    services += _specs("apiregistration.k8s.io/APIService", "spec/service/name")
    yield "/v1/Service", services + _specs(webhooks, "webhooks/clientConfig/service")

    yield f"{_RBAC}/Role", _specs(f"{_RBAC}/RoleBinding", "roleRef/name")
    yield f"{_RBAC}/ClusterRole", _specs(bindings, "roleRef/name")
    yield "/v1/ServiceAccount", _specs(bindings, "subjects") + _in_pods(some_pods, "serviceAccountName")
    yield "/v1/PersistentVolumeClaim", _in_pods(some_pods, "volumes/persistentVolumeClaim/claimName")
    volumes = _specs("PersistentVolumeClaim", "spec/volumeName") + _specs(
        "ClusterRole", "rules/resourceNames"
    )
    yield "/v1/PersistentVolume", volumes
    classes = _specs("PersistentVolume PersistentVolumeClaim", "spec/storageClassName")
    classes += _specs("StatefulSet", "spec/volumeClaimTemplates/spec/storageClassName")
    yield "storage.k8s.io/v1/StorageClass", classes
    yield "scheduling.k8s.io/v1/PriorityClass", _in_pods(some_pods, "priorityClassName")
    # No group is called "networking.k8s.io/v1", so this never matches.
    yield "networking.k8s.io/v1/v1/IngressClass", _specs("Ingress", "spec/ingressClassName")
    policies = _specs(f"{_ADMISSION}/ValidatingAdmissionPolicyBinding", "spec/policyName")
    yield f"{_ADMISSION}/ValidatingAdmissionPolicy", policies


def _name_references() -> Iterable[NameReference]:
    for name, specs in _referrers():
        group, version, kind = _type(name)
        yield NameReference(group=group, version=version, kind=kind, field_specs=tuple(specs))


def _var_references() -> list[FieldSpec]:
    return [
        *_in_pods(
            f"Pod {_WORKLOADS}", *_in_containers("args", "command", "env/value", "volumeMounts/mountPath")
        ),
        *_in_pods("Pod Deployment ReplicaSet DaemonSet Job", "volumes/nfs/server"),
        *_specs("CronJob", f"{_JOB}/{_TEMPLATE}/volumes/nfs/server"),
        *_specs("Deployment", f"{_TEMPLATE}/metadata/annotations"),
        *_specs("Ingress", "spec/rules/host", "spec/tls/hosts", "spec/tls/secretName"),
        *_specs("Service", "spec/ports/port", "spec/ports/targetPort"),
        *_specs("StatefulSet", "spec/volumeClaimTemplates/spec/nfs/server"),
        *_specs("PersistentVolume", "spec/nfs/server"),
        *_specs("*", "metadata/labels", "metadata/annotations"),
    ]


def default_field_specs(
    table: Literal["commonAnnotations", "commonLabels", "templateLabels", "images", "replicas"],
) -> Sequence[FieldSpec]:
    """Return one of kustomize's default tables, by its name in a `configurations:` file."""
    if table not in _PUBLIC_TABLES:
        help = f"there are {', '.join(_PUBLIC_TABLES)}"
        raise ProgrammingError(f'no default table is called "{table}"', help)
    specs: Sequence[FieldSpec] = getattr(default_tables(), _PUBLIC_TABLES[table])
    return specs


def _namespaces() -> list[FieldSpec]:
    return [
        *_specs("Namespace", "metadata/name", create=True),
        *_specs("apiregistration.k8s.io/APIService", "spec/service/namespace", create=True),
        *_specs(
            "apiextensions.k8s.io/CustomResourceDefinition",
            "spec/conversion/webhook/clientConfig/service/namespace",
        ),
    ]


def _images() -> list[FieldSpec]:
    fields = ("containers[]/image", "initContainers[]/image", "volumes[]/image/reference")
    paths = [f"{pod}/{field}" for pod in ("spec", f"{_TEMPLATE}/spec") for field in fields]
    return _specs("*", *paths, create=True)


def _on_first_use(make_table: Callable[[], Iterable[TypeFilter]]) -> Any:
    return cached_property(lambda _: sort_by_type(make_table()))


class _DefaultTables(FieldTables):
    """The default tables, each made when first used. Most builds need two or three."""

    name_prefix = _on_first_use(lambda: _specs("*", "metadata/name"))
    name_suffix = _on_first_use(lambda: _specs("*", "metadata/name"))
    namespace = _on_first_use(_namespaces)
    common_labels = _on_first_use(lambda: _selectors() + _template_labels())
    template_labels = _on_first_use(_template_labels)
    common_annotations = _on_first_use(lambda: _in_templates("annotations", "StatefulSet"))
    name_reference = _on_first_use(_name_references)
    var_reference = _on_first_use(_var_references)
    images = _on_first_use(_images)
    replicas = _on_first_use(lambda: _specs(_SCALABLE, "spec/replicas", create=True))


@cache
def default_tables() -> FieldTables:
    return _DefaultTables()
