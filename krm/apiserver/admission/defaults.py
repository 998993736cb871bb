"""An object as admission sees it: decoded, with the server's defaults, and encoded again."""

import base64
from collections.abc import Callable
from decimal import ROUND_UP, Decimal
from typing import Any

from krm.apiserver.formats import parse_quantity
from krm.apiserver.kubernetes.releases import builtin_kinds
from krm.apiserver.reading import Reader
from krm.apiserver.shapes import Shape, definitions_of
from krm.kyaml.nodes import Map, copy, dig, maps_at, to_json_data
from krm.model.cluster.pods import POD_TEMPLATES
from krm.model.resources.resource import Resource

# Go leaves these out when they are false or 0. Most other fields are pointers, which it keeps.
_OMITTED_IF_ZERO = {
    *("hostNetwork", "hostPID", "hostIPC", "readOnly", "stdin", "stdinOnce", "tty", "paused", "hostPort"),
    *("nodePort", "initialDelaySeconds", "minReadySeconds", "publishNotReadyAddresses", "targetPort"),
}
_KEPT_IF_EMPTY = ("storageClassName", "apiGroup")
_ROLLING = {"type": "RollingUpdate"}
_PROBE = {"timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3}
_CONTAINER = {
    "resources": {},
    "terminationMessagePath": "/dev/termination-log",
    "terminationMessagePolicy": "File",
}
_POD = {
    "dnsPolicy": "ClusterFirst",
    "restartPolicy": "Always",
    "schedulerName": "default-scheduler",
    "securityContext": {},
    "terminationGracePeriodSeconds": 30,
}
_SPECS: dict[str, Map] = {
    "Pod": {
        "enableServiceLinks": True,
        "serviceAccountName": "default",
        "preemptionPolicy": "PreemptLowerPriority",
    },
    "Deployment": {
        "replicas": 1,
        "revisionHistoryLimit": 10,
        "progressDeadlineSeconds": 600,
        "strategy": _ROLLING,
    },
    "StatefulSet": {
        "replicas": 1,
        "revisionHistoryLimit": 10,
        "podManagementPolicy": "OrderedReady",
        "updateStrategy": _ROLLING,
        "persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Retain", "whenScaled": "Retain"},
    },
    "DaemonSet": {"revisionHistoryLimit": 10, "updateStrategy": _ROLLING},
    "ReplicaSet": {"replicas": 1},
    "ReplicationController": {"replicas": 1},
    "Job": {"parallelism": 1, "backoffLimit": 6, "completionMode": "NonIndexed", "suspend": False},
    "CronJob": {
        "concurrencyPolicy": "Allow",
        "suspend": False,
        "successfulJobsHistoryLimit": 3,
        "failedJobsHistoryLimit": 1,
    },
    "Service": {"type": "ClusterIP", "sessionAffinity": "None"},
    "PersistentVolumeClaim": {"volumeMode": "Filesystem", "resources": {}},
    "PersistentVolume": {"volumeMode": "Filesystem", "persistentVolumeReclaimPolicy": "Retain"},
    "HorizontalPodAutoscaler": {"minReplicas": 1},
    "NetworkPolicy": {"podSelector": {}},
}
_TOKEN_PATH = "/var/run/secrets/kubernetes.io/serviceaccount"
_DECIMAL_SUFFIXES = ("n", "u", "m", "", "k", "M", "G", "T", "P", "E")
_BINARY_SUFFIXES = ("", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei")


def as_admitted(resource: Resource, release: str, crd: Resource | None = None) -> Map | None:
    """Return the object as JSON's data, or None if the server cannot even decode it."""
    if entry := builtin_kinds(release).get(f"{resource.api_version}/{resource.kind}"):
        shape, reader = definitions_of(release).named(entry.definition), Reader()
        body = {key: value for key, value in resource.body.items() if key != "sops"}
        data: Map = _encoded(reader.read(body, shape), shape)
        if any(problem.severity == "error" for problem in reader.problems):
            return None
        _add_defaults(data, resource)
        return data
    custom: Map = to_json_data(resource.body)
    for version in maps_at(crd.body, "spec", "versions") if crd else ():
        if version.get("name") == resource.version:
            _add_schema_defaults(custom, dig(version, "schema", "openAPIV3Schema"))
    return custom


def _encoded(value: Any, shape: Shape) -> Any:
    if shape.type == "quantity":
        return _canonical(value)
    if type(value) is list:
        return [_encoded(each, shape.element()) for each in value]
    if type(value) is not dict:
        return value
    data = {}
    for key, inner in value.items():
        field = shape.field(key)
        if field and key in shape.properties:
            is_empty = inner in ("", []) or (inner == {} and "additionalProperties" in field.schema)
            if (is_empty and key not in _KEPT_IF_EMPTY) or (not inner and key in _OMITTED_IF_ZERO):
                continue
        data[key] = _encoded(inner, field) if field else inner
    return data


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


def _add_defaults(data: Map, resource: Resource) -> None:
    if resource.kind in _SPECS:
        _fill(data.setdefault("spec", {}), _SPECS[resource.kind])
    if (path := POD_TEMPLATES.get((resource.group, resource.kind))) is not None:
        template = dig(data, *path)
        if type(dig(template, "spec")) is dict:
            template.setdefault("metadata", {})
            _pod_spec(template["spec"])
    if add := _BY_KIND.get(resource.kind):
        add(data)


def _fill(node: Any, defaults: Map) -> None:
    for key, default in defaults.items() if type(node) is dict else ():
        if key not in node:
            node[key] = copy(default)
        elif type(default) is dict:
            _fill(node[key], default)


def _containers(spec: Map) -> list[Map]:
    return maps_at(spec, "initContainers") + maps_at(spec, "containers")


def _pod_spec(spec: Map) -> None:
    _fill(spec, _POD)
    if account := spec.get("serviceAccountName") or spec.get("serviceAccount"):
        spec["serviceAccountName"] = spec["serviceAccount"] = account
    for container in _containers(spec):
        name, _, digest = container.get("image", "").rpartition("/")[2].partition("@")
        is_latest = name.endswith(":latest") or (":" not in name and not digest)
        _fill(container, _CONTAINER | {"imagePullPolicy": "Always" if is_latest else "IfNotPresent"})
        for port in maps_at(container, "ports"):
            port.setdefault("protocol", "TCP")
        for probe in ("livenessProbe", "readinessProbe", "startupProbe"):
            _fill(container.get(probe), _PROBE)
            _fill(dig(container, probe, "httpGet"), {"path": "/", "scheme": "HTTP"})
    for volume in maps_at(spec, "volumes"):
        if len(volume) == 1:
            volume["emptyDir"] = {}
        _fill(volume.get("hostPath"), {"type": ""})
        for source in ("secret", "configMap", "projected", "downwardAPI"):
            _fill(volume.get(source), {"defaultMode": 0o644})


def _pod(pod: Map) -> None:
    """Add what only a Pod gets, and its template does not, the token of its ServiceAccount included."""
    spec = pod["spec"]
    mount = {"name": "kube-api-access", "mountPath": _TOKEN_PATH, "readOnly": True}
    has_token = spec.get("automountServiceAccountToken") is not False
    for container in _containers(spec):
        if limits := container["resources"].get("limits"):
            _fill(container["resources"], {"requests": limits})
        for port in maps_at(container, "ports") if spec.get("hostNetwork") else ():
            port.setdefault("hostPort", port.get("containerPort"))
        if has_token:
            container.setdefault("volumeMounts", []).append(mount)
    if has_token:
        spec.setdefault("volumes", []).append({"name": mount["name"], "projected": {"sources": []}})


def _job(job: Map) -> None:
    metadata = dig(job, "spec", "template", "metadata") or {}
    name = job["metadata"].get("name", "")
    labels = metadata.setdefault("labels", {})
    if not job["spec"].get("manualSelector"):
        labels |= dict.fromkeys(("job-name", "batch.kubernetes.io/job-name"), name)
        labels |= dict.fromkeys(("controller-uid", "batch.kubernetes.io/controller-uid"), "")
    if labels:
        job["metadata"].setdefault("labels", labels)


def _service(service: Map) -> None:
    for port in maps_at(service, "spec", "ports"):
        _fill(port, {"protocol": "TCP", "targetPort": port.get("port")})


def _secret(secret: Map) -> None:
    secret.setdefault("type", "Opaque")
    for key, text in secret.pop("stringData", {}).items():
        secret.setdefault("data", {})[key] = base64.b64encode(text.encode()).decode()


def _namespace(namespace: Map) -> None:
    _fill(
        namespace,
        {"metadata": {"labels": {"kubernetes.io/metadata.name": dig(namespace, "metadata", "name")}}},
    )


def _binding(binding: Map) -> None:
    group = {"apiGroup": "rbac.authorization.k8s.io"}
    for each in (binding.get("roleRef"), *maps_at(binding, "subjects")):
        _fill(each, {} if dig(each, "kind") == "ServiceAccount" else group)


def _network_policy(policy: Map) -> None:
    policy["spec"].setdefault(
        "policyTypes", ["Ingress", "Egress"] if "egress" in policy["spec"] else ["Ingress"]
    )


_BY_KIND: dict[str, Callable[[Map], None]] = {
    "Pod": _pod,
    "Job": _job,
    "Service": _service,
    "Secret": _secret,
    "Namespace": _namespace,
    "RoleBinding": _binding,
    "ClusterRoleBinding": _binding,
    "NetworkPolicy": _network_policy,
}


def _add_schema_defaults(node: Any, schema: Any) -> None:
    if type(node) is list:
        for element in node:
            _add_schema_defaults(element, dig(schema, "items"))
    elif type(node) is dict and type(properties := dig(schema, "properties")) is dict:
        for key, field in properties.items():
            if node.get(key) is None and dig(field, "default") is not None:
                node[key] = to_json_data(field["default"])
            _add_schema_defaults(node.get(key), field)
