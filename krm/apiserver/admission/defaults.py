"""An object as admission sees it: decoded, with the server's defaults, and encoded again."""

import base64
from collections.abc import Callable
from decimal import ROUND_UP, Decimal
from functools import partial
from typing import Any

from krm.apiserver.admission.matching import NAME_LABEL
from krm.apiserver.custom_kinds import kind_from_crd
from krm.apiserver.formats import parse_quantity
from krm.apiserver.kubernetes.releases import builtin_kinds
from krm.apiserver.problems import WRONG_TYPE
from krm.apiserver.reading import Reader
from krm.apiserver.shapes import Shape, definitions_of
from krm.kyaml.nodes import Map, copy, dig, map_at, maps_at, to_json_data
from krm.model.resources.resource import Resource
from krm.model.schema.crd import Crd

# Go leaves these out when they are false or 0. Most other fields are pointers, which it keeps.
_OMITTED_IF_ZERO = {
    *("hostNetwork", "hostPID", "hostIPC", "readOnly", "stdin", "stdinOnce", "tty", "paused", "hostPort"),
    *("nodePort", "initialDelaySeconds", "minReadySeconds", "publishNotReadyAddresses", "targetPort"),
}
_KEPT_IF_EMPTY = ("storageClassName", "apiGroup")
_WEBHOOK = {
    "failurePolicy": "Fail",
    "matchPolicy": "Equivalent",
    "namespaceSelector": {},
    "objectSelector": {},
    "timeoutSeconds": 10,
}
# By the definition of a type, as in the server: the fields that it gets wherever it occurs.
_DEFAULTS: dict[str, Map] = {
    "admissionregistration.v1.MutatingWebhook": _WEBHOOK | {"reinvocationPolicy": "Never"},
    "admissionregistration.v1.RuleWithOperations": {"scope": "*"},
    "admissionregistration.v1.ServiceReference": {"port": 443},
    "admissionregistration.v1.ValidatingWebhook": _WEBHOOK,
    "apps.v1.DaemonSetSpec": {"revisionHistoryLimit": 10, "updateStrategy": {}},
    "apps.v1.DeploymentSpec": {
        "replicas": 1,
        "revisionHistoryLimit": 10,
        "progressDeadlineSeconds": 600,
        "strategy": {},
    },
    "apps.v1.ReplicaSetSpec": {"replicas": 1},
    "apps.v1.RollingUpdateStatefulSetStrategy": {"partition": 0},
    "apps.v1.StatefulSetPersistentVolumeClaimRetentionPolicy": {
        "whenDeleted": "Retain",
        "whenScaled": "Retain",
    },
    "apps.v1.StatefulSetSpec": {
        "replicas": 1,
        "revisionHistoryLimit": 10,
        "serviceName": "",
        "podManagementPolicy": "OrderedReady",
        "updateStrategy": {"type": "RollingUpdate", "rollingUpdate": {}},
        "persistentVolumeClaimRetentionPolicy": {},
    },
    "apps.v1.StatefulSetUpdateStrategy": {"type": "RollingUpdate"},
    "autoscaling.v1.HorizontalPodAutoscalerSpec": {"minReplicas": 1},
    "autoscaling.v2.HorizontalPodAutoscalerSpec": {"minReplicas": 1},
    "batch.v1.CronJobSpec": {
        "concurrencyPolicy": "Allow",
        "suspend": False,
        "successfulJobsHistoryLimit": 3,
        "failedJobsHistoryLimit": 1,
    },
    "batch.v1.JobTemplateSpec": {"metadata": {}},
    "core.v1.ConfigMapVolumeSource": {"defaultMode": 0o644},
    "core.v1.Container": {
        "resources": {},
        "terminationMessagePath": "/dev/termination-log",
        "terminationMessagePolicy": "File",
    },
    "core.v1.ContainerPort": {"protocol": "TCP"},
    "core.v1.DownwardAPIVolumeSource": {"defaultMode": 0o644},
    "core.v1.EndpointPort": {"protocol": "TCP"},
    "core.v1.GRPCAction": {"service": ""},
    "core.v1.HostPathVolumeSource": {"type": ""},
    "core.v1.HTTPGetAction": {"path": "/", "scheme": "HTTP"},
    "core.v1.NamespaceSpec": {"finalizers": ["kubernetes"]},
    "core.v1.ObjectFieldSelector": {"apiVersion": "v1"},
    "core.v1.PersistentVolumeClaimSpec": {"volumeMode": "Filesystem", "resources": {}},
    "core.v1.PersistentVolumeClaimTemplate": {"metadata": {}},
    "core.v1.PersistentVolumeSpec": {"volumeMode": "Filesystem", "persistentVolumeReclaimPolicy": "Retain"},
    "core.v1.PodSpec": {
        "dnsPolicy": "ClusterFirst",
        "restartPolicy": "Always",
        "schedulerName": "default-scheduler",
        "securityContext": {},
        "terminationGracePeriodSeconds": 30,
    },
    "core.v1.PodTemplateSpec": {"metadata": {}},
    "core.v1.Probe": {"timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3},
    "core.v1.ProjectedVolumeSource": {"defaultMode": 0o644},
    "core.v1.ReplicationControllerSpec": {"replicas": 1},
    "core.v1.Secret": {"type": "Opaque"},
    "core.v1.SecretVolumeSource": {"defaultMode": 0o644},
    "core.v1.ServicePort": {"protocol": "TCP"},
    "core.v1.ServiceSpec": {"type": "ClusterIP", "sessionAffinity": "None"},
    "networking.v1.NetworkPolicyPort": {"protocol": "TCP"},
    "networking.v1.NetworkPolicySpec": {"podSelector": {}},
    "rbac.v1.RoleRef": {"apiGroup": "rbac.authorization.k8s.io"},
    "storage.v1.StorageClass": {"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"},
}
# Stand-ins for what the server allocates. A policy may well ask whether it is there.
_CLUSTER_IP, _NODE_PORT = "10.96.0.2", 30000
_TOKEN_PATH = "/var/run/secrets/kubernetes.io/serviceaccount"
_DECIMAL_SUFFIXES = ("n", "u", "m", "", "k", "M", "G", "T", "P", "E")
_BINARY_SUFFIXES = ("", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei")


def as_admitted(resource: Resource, release: str, crd: Crd | None = None) -> Map | None:
    """Return the object as JSON's data, or None if the server cannot even decode it."""
    reader, definitions = Reader(), definitions_of(release)
    if entry := builtin_kinds(release).get(f"{resource.api_version}/{resource.kind}"):
        shape = definitions.named(entry.definition)
        data = reader.read({key: value for key, value in resource.body.items() if key != "sops"}, shape)
        if any(problem.severity == "error" for problem in reader.problems):
            return None
        return _encoded_map({"spec": {}} | data if "spec" in shape.properties else data, shape)
    kind = kind_from_crd(crd, resource.version, definitions) if crd else None
    custom: Map = reader.read(resource.body, kind.shape) if kind else to_json_data(resource.body)
    return None if any(problem.code == WRONG_TYPE for problem in reader.problems) else custom


def _encoded(value: Any, shape: Shape) -> Any:
    """Return a value without its empty fields, with its defaults, and with quantities in canonical form."""
    if shape.type == "quantity":
        return _canonical(value)
    if type(value) is list:
        return [_encoded(each, shape.element()) for each in value]
    return _encoded_map(value, shape) if type(value) is dict else value


def _encoded_map(value: Map, shape: Shape) -> Map:
    given = {key: inner for key, inner in value.items() if not _is_omitted(key, inner, shape)}
    data: Map = copy(_DEFAULTS.get(shape.name, {})) | given
    data = {
        key: _encoded(inner, field) if (field := shape.field(key)) else inner for key, inner in data.items()
    }
    if add_defaults := _DEPENDENT_DEFAULTS.get(shape.name):
        add_defaults(data)
    return data


def _is_omitted(key: str, value: Any, shape: Shape) -> bool:
    if key not in shape.properties or (field := shape.field(key)) is None:
        return False
    is_empty = value in ("", []) or (value == {} and "additionalProperties" in field.schema)
    return (is_empty and key not in _KEPT_IF_EMPTY) or (not value and key in _OMITTED_IF_ZERO)


def _canonical(quantity: Any) -> Any:
    """Return a quantity as the server prints it: 0.5 is "500m", and "2048Mi" is "2Gi"."""
    if (amount := parse_quantity(quantity)) is None:
        return quantity
    is_binary = str(quantity).endswith("i") and amount == amount.to_integral_value()
    suffixes, base = (_BINARY_SUFFIXES, 1024) if is_binary else (_DECIMAL_SUFFIXES, 1000)
    number, step = int((amount * Decimal(1 if is_binary else 10**9)).to_integral_value(ROUND_UP)), 0
    while number and number % base == 0 and step + 1 < len(suffixes):
        number, step = number // base, step + 1
    return f"{number}{suffixes[step]}" if number else "0"


def _fill(node: Map, /, **defaults: Any) -> None:
    node |= defaults | node


def _container(container: Map) -> None:
    name, _, digest = container.get("image", "").rpartition("/")[2].partition("@")
    is_latest = name.endswith(":latest") or (":" not in name and not digest)
    _fill(container, imagePullPolicy="Always" if is_latest else "IfNotPresent")


def _volume(volume: Map) -> None:
    if len(volume) == 1:
        volume["emptyDir"] = {}


def _pod_spec(spec: Map) -> None:
    if account := spec.get("serviceAccountName") or spec.get("serviceAccount"):
        spec["serviceAccountName"] = spec["serviceAccount"] = account


def _pod(pod: Map) -> None:
    """Add what only a Pod gets, and its template does not, the token of its ServiceAccount included."""
    spec = pod["spec"]
    _fill(spec, serviceAccountName="default", serviceAccount="default")
    _fill(spec, enableServiceLinks=True, preemptionPolicy="PreemptLowerPriority")
    for taint in ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"):
        if not any(each.get("key") in (taint, None) for each in spec.setdefault("tolerations", [])):
            toleration = {"key": taint, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}
            spec["tolerations"].append(toleration)
    mount = {"name": "kube-api-access", "mountPath": _TOKEN_PATH, "readOnly": True}
    has_token = spec.get("automountServiceAccountToken") is not False
    for container in maps_at(spec, "initContainers") + maps_at(spec, "containers"):
        if limits := container["resources"].get("limits"):
            _fill(container["resources"].setdefault("requests", {}), **limits)
        for port in maps_at(container, "ports") if spec.get("hostNetwork") else ():
            _fill(port, hostPort=port.get("containerPort"))
        if has_token:
            container.setdefault("volumeMounts", []).append(mount)
    if has_token:
        spec.setdefault("volumes", []).append({"name": mount["name"], "projected": {"sources": []}})


def _rolling_update(strategy: Map, **defaults: Any) -> None:
    if strategy.setdefault("type", "RollingUpdate") == "RollingUpdate":
        _fill(strategy.setdefault("rollingUpdate", {}), **defaults)


def _job(job: Map) -> None:
    """Add what only a Job gets, and the template in a CronJob does not."""
    spec, metadata = job["spec"], job.setdefault("metadata", {})
    if "parallelism" not in spec:
        _fill(spec, parallelism=1, completions=1)
    _fill(spec, backoffLimit=2**31 - 1 if "backoffLimitPerIndex" in spec else 6)
    _fill(spec, podReplacementPolicy="Failed" if "podFailurePolicy" in spec else "TerminatingOrFailed")
    _fill(spec, completionMode="NonIndexed", suspend=False, manualSelector=False)
    labels = map_at(spec, "template", "metadata").setdefault("labels", {})
    if not spec["manualSelector"]:
        labels |= dict.fromkeys(("job-name", "batch.kubernetes.io/job-name"), metadata.get("name", ""))
        labels |= dict.fromkeys(("controller-uid", "batch.kubernetes.io/controller-uid"), "")
        _fill(spec, selector={"matchLabels": {"batch.kubernetes.io/controller-uid": ""}})
    if labels:
        _fill(metadata, labels=labels)


def _service_spec(spec: Map) -> None:
    if spec["type"] != "ExternalName":
        _fill(spec, clusterIP=dig(spec, "clusterIPs", 0) or _CLUSTER_IP, internalTrafficPolicy="Cluster")
        _fill(spec, clusterIPs=[spec["clusterIP"]], ipFamilies=["IPv4"], ipFamilyPolicy="SingleStack")
    if spec["type"] == "LoadBalancer":
        _fill(spec, allocateLoadBalancerNodePorts=True)
    if spec["type"] in ("NodePort", "LoadBalancer") or "externalIPs" in spec:
        _fill(spec, externalTrafficPolicy="Cluster")
    for port in maps_at(spec, "ports"):
        _fill(port, targetPort=port.get("port"))
        if spec["type"] == "NodePort" or spec.get("allocateLoadBalancerNodePorts"):
            _fill(port, nodePort=_NODE_PORT)


def _secret(secret: Map) -> None:
    for key, text in secret.pop("stringData", {}).items():
        secret.setdefault("data", {})[key] = base64.b64encode(text.encode()).decode()


def _namespace(namespace: Map) -> None:
    metadata = namespace.setdefault("metadata", {})
    metadata.setdefault("labels", {}).setdefault(NAME_LABEL, metadata.get("name"))


def _subject(subject: Map) -> None:
    if subject.get("kind") != "ServiceAccount":
        _fill(subject, apiGroup="rbac.authorization.k8s.io")


def _network_policy_spec(spec: Map) -> None:
    _fill(spec, policyTypes=["Ingress", "Egress"] if "egress" in spec else ["Ingress"])


# The defaults that depend on other fields. Each is added once those within the value are there.
_DEPENDENT_DEFAULTS: dict[str, Callable[[Map], None]] = {
    "apps.v1.DaemonSetUpdateStrategy": partial(_rolling_update, maxUnavailable=1, maxSurge=0),
    "apps.v1.DeploymentStrategy": partial(_rolling_update, maxUnavailable="25%", maxSurge="25%"),
    "batch.v1.Job": _job,
    "core.v1.Container": _container,
    "core.v1.Namespace": _namespace,
    "core.v1.Pod": _pod,
    "core.v1.PodSpec": _pod_spec,
    "core.v1.Secret": _secret,
    "core.v1.ServiceSpec": _service_spec,
    "core.v1.Volume": _volume,
    "networking.v1.NetworkPolicySpec": _network_policy_spec,
    "rbac.v1.Subject": _subject,
}
