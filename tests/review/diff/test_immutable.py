"""Each change that `krm diff` calls refused is refused by a real API server, and its neighbours are not."""

import itertools
import json
from typing import NamedTuple

import pytest
from ruamel.yaml import YAML

from krm.model.resources.resource import Resource
from krm.review.diff.immutable import IMMUTABLE_FIELDS, refused_changes
from tests.support.api_server import wait_for

CONTAINERS = "containers: [{name: a, image: 'a:1'}]"
WORKLOAD = (
    "{spec: {selector: {matchLabels: {a: a}}, "
    f"template: {{metadata: {{labels: {{a: a, b: b}}}}, spec: {{{CONTAINERS}}}}}}}}}"
)
CLAIM = "accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}"
ROLE = "{roleRef: {kind: ClusterRole, name: a}}"
DEVICES = "{devices: {requests: [{name: a, exactly: {deviceClassName: a}}]}}"
VERSION = "served: true, schema: {openAPIV3Schema: {type: object}}"
# By kind: the apiVersion, and an object that the server takes.
OBJECTS = {
    "CSIDriver": ("storage.k8s.io/v1", "{spec: {}}"),
    "ClusterRoleBinding": ("rbac.authorization.k8s.io/v1", ROLE),
    "ConfigMap": ("v1", "{data: {a: b}}"),
    "CustomResourceDefinition": (
        "apiextensions.k8s.io/v1",
        "{spec: {group: NAME.example.com, scope: Cluster, names: {kind: A, plural: as}, "
        f"versions: [{{name: v1, storage: true, {VERSION}}}]}}}}",
    ),
    "DaemonSet": ("apps/v1", WORKLOAD),
    "Deployment": ("apps/v1", WORKLOAD),
    "EndpointSlice": ("discovery.k8s.io/v1", "{addressType: IPv4, endpoints: []}"),
    "IngressClass": ("networking.k8s.io/v1", "{spec: {controller: a.io/a}}"),
    "Job": ("batch/v1", f"{{spec: {{template: {{spec: {{restartPolicy: Never, {CONTAINERS}}}}}}}}}"),
    "PersistentVolume": (
        "v1",
        "{spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: a, volumeHandle: a}}}",
    ),
    "PersistentVolumeClaim": ("v1", f"{{spec: {{{CLAIM}, storageClassName: growing, volumeName: a}}}}"),
    "Pod": ("v1", f"{{spec: {{{CONTAINERS}, automountServiceAccountToken: false}}}}"),
    "PriorityClass": ("scheduling.k8s.io/v1", "{value: 1}"),
    "ReplicaSet": ("apps/v1", WORKLOAD),
    "ResourceClaim": ("resource.k8s.io/v1", f"{{spec: {DEVICES}}}"),
    "ResourceClaimTemplate": ("resource.k8s.io/v1", f"{{spec: {{spec: {DEVICES}}}}}"),
    "ResourceQuota": ("v1", "{spec: {scopes: [Terminating]}}"),
    "RoleBinding": ("rbac.authorization.k8s.io/v1", ROLE),
    "RuntimeClass": ("node.k8s.io/v1", "{handler: a}"),
    "Secret": ("v1", "{data: {a: Yg==}}"),
    "Service": ("v1", "{spec: {ports: [{port: 80}]}}"),
    "StatefulSet": ("apps/v1", WORKLOAD),
    "StorageClass": ("storage.k8s.io/v1", "{provisioner: a}"),
    "VolumeAttributesClass": ("storage.k8s.io/v1", "{driverName: a, parameters: {a: a}}"),
}


class Case(NamedTuple):
    kind: str
    field: str
    value: str
    is_refused: bool = True
    before: str = "{}"
    """Fields that both sides have, by their paths."""
    blamed: str = ""
    """The field in the message, if it is not the one changed."""


def allowed(kind, field, value, before="{}"):
    return Case(kind, field, value, False, before)


FROZEN = "{immutable: true}"
INDEXED = "{spec.completionMode: Indexed, spec.completions: 2, spec.parallelism: 3}"
BALANCED = "{spec.type: LoadBalancer, spec.loadBalancerClass: a}"
AFFINITY = "{required: {nodeSelectorTerms: [{matchExpressions: [{key: %s, operator: Exists}]}]}}"
TEMPLATES = f"{{spec.volumeClaimTemplates: [{{metadata: {{name: a}}, spec: {{{CLAIM}}}}}]}}"
CASES = [
    *(
        Case(kind, "spec.selector", "{matchLabels: {b: b}}")
        for kind in ("DaemonSet", "Deployment", "ReplicaSet", "StatefulSet")
    ),
    allowed("Deployment", "spec.selector.matchExpressions", "[]"),
    allowed("Deployment", "spec.template.spec.containers", "[{name: b, image: b}]"),
    Case("StatefulSet", "spec.podManagementPolicy", "Parallel"),
    allowed("StatefulSet", "spec.podManagementPolicy", "OrderedReady"),
    Case("StatefulSet", "spec.serviceName", "b"),
    allowed("StatefulSet", "spec.revisionHistoryLimit", "3"),
    Case(
        "StatefulSet",
        "spec.volumeClaimTemplates",
        f"[{{metadata: {{name: a, labels: {{a: a}}}}, spec: {{{CLAIM}}}}}]",
        before=TEMPLATES,
    ),
    allowed(
        "StatefulSet",
        "spec.volumeClaimTemplates",
        "[{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, "
        f"spec: {{volumeMode: Filesystem, {CLAIM.replace('2Gi', '2048Mi')}}}}}]",
        TEMPLATES,
    ),
    Case("Job", "spec.backoffLimitPerIndex", "1", before=INDEXED),
    Case("Job", "spec.completionMode", "Indexed", before="{spec.completions: 1}"),
    Case("Job", "spec.completions", "2"),
    allowed("Job", "spec.completions", "1"),
    allowed("Job", "spec.completions", "3", INDEXED),
    Case("Job", "spec.completions", "4", before=INDEXED),
    Case("Job", "spec.completions", "null", before="{spec.completions: 2, spec.parallelism: 2}"),
    allowed("Job", "spec.parallelism", "2"),
    allowed("Job", "spec.parallelism", "2", "{spec.completions: 2}"),
    Case("Job", "spec.managedBy", "a.io/a"),
    Case("Job", "spec.podFailurePolicy", "{rules: [{action: Ignore, onPodConditions: [{type: A}]}]}"),
    Case(
        "Job",
        "spec.selector",
        "{matchLabels: {b: b}}",
        before="{spec.manualSelector: true, spec.selector: {matchLabels: {a: a}}, "
        "spec.template.metadata.labels: {a: a, b: b}}",
    ),
    Case("Job", "spec.successPolicy", "{rules: [{succeededCount: 1}]}", before=INDEXED),
    Case("Job", "spec.template.spec.nodeSelector", "{a: a}", blamed="spec.template"),
    allowed("Job", "spec.template.spec.nodeSelector", "{a: a}", "{spec.suspend: true}"),
    Case("Job", "spec.template.spec.hostname", "a", before="{spec.suspend: true}", blamed="spec.template"),
    allowed(
        "Job",
        "spec.template.spec.containers",
        "[{name: a, image: 'a:1', imagePullPolicy: IfNotPresent, terminationMessagePolicy: File, env: []}]",
    ),
    Case("Pod", "spec.containers", "[{name: a, image: 'a:1', args: [a]}]"),
    allowed("Pod", "spec.containers", "[{name: a, image: 'a:2'}]"),
    allowed("Pod", "spec.activeDeadlineSeconds", "5"),
    allowed("Pod", "spec.dnsPolicy", "ClusterFirst"),
    Case("Pod", "spec.nodeSelector", "{a: a}"),
    allowed("Pod", "spec.nodeSelector", "{a: a}", "{spec.schedulingGates: [{name: a}]}"),
    allowed("Pod", "spec.tolerations", "[{key: a}]"),
    Case("Pod", "spec.tolerations", "[{key: b}]", before="{spec.tolerations: [{key: a}]}"),
    Case("PersistentVolumeClaim", "spec.accessModes", "[ReadWriteMany]"),
    Case("PersistentVolumeClaim", "spec.dataSource", "{kind: PersistentVolumeClaim, name: b}"),
    Case("PersistentVolumeClaim", "spec.dataSourceRef", "{kind: PersistentVolumeClaim, name: b}"),
    Case("PersistentVolumeClaim", "spec.resources.limits", "{storage: 9Gi}"),
    Case("PersistentVolumeClaim", "spec.resources.requests.storage", "2G"),
    allowed("PersistentVolumeClaim", "spec.resources.requests.storage", "2048Mi"),
    allowed("PersistentVolumeClaim", "spec.resources.requests.storage", "10Gi"),
    Case("PersistentVolumeClaim", "spec.selector", "{matchLabels: {a: a}}"),
    Case("PersistentVolumeClaim", "spec.storageClassName", "b"),
    Case("PersistentVolumeClaim", "spec.storageClassName", "null"),
    Case("PersistentVolumeClaim", "spec.volumeMode", "Block"),
    allowed("PersistentVolumeClaim", "spec.volumeMode", "Filesystem"),
    Case("PersistentVolumeClaim", "spec.volumeName", "b"),
    Case("PersistentVolume", "spec.csi", "{driver: a, volumeHandle: b}"),
    allowed("PersistentVolume", "spec.csi.controllerExpandSecretRef", "{name: a, namespace: a}"),
    Case(
        "PersistentVolume",
        "spec.nfs",
        "{server: b, path: /}",
        before="{spec.csi: null, spec.nfs: {server: a, path: /}}",
    ),
    allowed("PersistentVolume", "spec.capacity.storage", "2Gi"),
    allowed("PersistentVolume", "spec.accessModes", "[ReadWriteMany]"),
    allowed("PersistentVolume", "spec.persistentVolumeReclaimPolicy", "Delete"),
    allowed("PersistentVolume", "spec.storageClassName", "b"),
    allowed("PersistentVolume", "spec.nodeAffinity", AFFINITY % "a"),
    Case(
        "PersistentVolume",
        "spec.nodeAffinity",
        AFFINITY % "b",
        before=f"{{spec.nodeAffinity: {AFFINITY % 'a'}}}",
    ),
    Case("PersistentVolume", "spec.volumeMode", "Block"),
    Case("Service", "spec.clusterIP", "None"),
    allowed("Service", "spec.clusterIP", "null", "{spec.clusterIP: None}"),
    Case("Service", "spec.clusterIP", "10.0.0.9", before="{spec.clusterIP: 10.0.0.8}"),
    Case("Service", "spec.loadBalancerClass", "b", before=BALANCED),
    Case("Service", "spec.loadBalancerClass", "null", before=BALANCED),
    Case(
        "Service",
        "spec.healthCheckNodePort",
        "30009",
        before="{spec.type: LoadBalancer, spec.externalTrafficPolicy: Local}",
    ),
    allowed("Service", "spec.type", "NodePort"),
    allowed("Service", "spec.selector", "{a: b}"),
    allowed("ConfigMap", "data", "{a: c}"),
    Case("ConfigMap", "data", "{a: c}", before=FROZEN),
    Case("ConfigMap", "data", "{a: b, type: Opaque}", before=FROZEN),
    Case("ConfigMap", "binaryData", "{b: Yg==}", before=FROZEN),
    Case("ConfigMap", "immutable", "false", before=FROZEN),
    allowed("ConfigMap", "immutable", "true"),
    allowed("Secret", "stringData", "{a: b}", FROZEN),
    Case("Secret", "stringData", "{a: c}", before=FROZEN, blamed="data"),
    Case("Secret", "type", "a.io/a"),
    allowed("Secret", "type", "Opaque"),
    Case("ResourceQuota", "spec.scopes", "[NotTerminating]"),
    Case("CustomResourceDefinition", "spec.names.kind", "B"),
    Case("CustomResourceDefinition", "spec.scope", "Namespaced"),
    Case("CustomResourceDefinition", "spec.versions", f"[{{name: v2, storage: true, {VERSION}}}]"),
    allowed(
        "CustomResourceDefinition",
        "spec.versions",
        f"[{{name: v1, storage: false, {VERSION}}}, {{name: v2, storage: true, {VERSION}}}]",
    ),
    Case("EndpointSlice", "addressType", "IPv6"),
    Case("IngressClass", "spec.controller", "a.io/b"),
    Case("RuntimeClass", "handler", "b"),
    Case("ClusterRoleBinding", "roleRef", "{kind: ClusterRole, name: b}"),
    Case("RoleBinding", "roleRef", "{kind: Role, name: a}"),
    allowed("RoleBinding", "roleRef.apiGroup", "rbac.authorization.k8s.io"),
    Case("ResourceClaim", "spec", DEVICES.replace("name: a", "name: b")),
    Case("ResourceClaimTemplate", "spec", f"{{spec: {DEVICES.replace('name: a', 'name: b')}}}"),
    Case("PriorityClass", "preemptionPolicy", "Never"),
    allowed("PriorityClass", "preemptionPolicy", "PreemptLowerPriority"),
    Case("PriorityClass", "value", "2"),
    Case("CSIDriver", "spec.attachRequired", "false"),
    allowed("CSIDriver", "spec.attachRequired", "true"),
    allowed("CSIDriver", "spec.podInfoOnMount", "true"),
    Case("CSIDriver", "spec.volumeLifecycleModes", "[Ephemeral]"),
    allowed("CSIDriver", "spec.volumeLifecycleModes", "[Persistent]"),
    Case("StorageClass", "parameters", "{a: a}"),
    Case("StorageClass", "provisioner", "b"),
    Case("StorageClass", "reclaimPolicy", "Retain"),
    allowed("StorageClass", "reclaimPolicy", "Delete"),
    Case("StorageClass", "volumeBindingMode", "WaitForFirstConsumer"),
    allowed("StorageClass", "allowVolumeExpansion", "true"),
    Case("VolumeAttributesClass", "driverName", "b"),
    Case("VolumeAttributesClass", "parameters", "{a: b}"),
]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.kind}-{case.field}")
numbers = itertools.count()
read = YAML(typ="safe").load


def with_fields(body, fields):
    """Return a copy with values set by their dotted paths. None removes a field."""
    body = json.loads(json.dumps(body))
    for path, value in fields.items():
        *parents, name = path.split(".")
        node = body
        for parent in parents:
            node = node.setdefault(parent, {})
        node[name] = value
        if value is None:
            del node[name]
    return body


def both_sides(case):
    name = f"case-{next(numbers)}"
    api_version, text = OBJECTS[case.kind]
    body = read(text.replace("NAME", name))
    if case.kind == "CustomResourceDefinition":
        name = f"as.{body['spec']['group']}"
    body |= {"apiVersion": api_version, "kind": case.kind, "metadata": {"name": name}}
    old = with_fields(body, read(case.before))
    return old, with_fields(old, {case.field: read(case.value)})


@each_case
def test_the_verdict(case):
    refusals = refused_changes(*map(Resource, both_sides(case)))
    assert [text.split()[0] for text in refusals] == ([case.blamed or case.field] if case.is_refused else [])


def test_every_field_of_the_table_has_a_case():
    listed = {(kind, field) for (_, kind), fields in IMMUTABLE_FIELDS.items() for field in fields.split()}
    assert listed - {(case.kind, case.field) for case in CASES if case.is_refused} == set()


@pytest.fixture(scope="module")
def server(api_server):
    """No controller runs, so what one would make is made here."""
    growing = {"metadata": {"name": "growing"}, "provisioner": "a", "allowVolumeExpansion": True}
    api_server.create("/apis/storage.k8s.io/v1/storageclasses", growing)
    api_server.create("/api/v1/namespaces", {"metadata": {"name": "immutable"}})
    api_server.create("/api/v1/namespaces/immutable/serviceaccounts", {"metadata": {"name": "default"}})
    yield api_server
    api_server.request("DELETE", "/apis/storage.k8s.io/v1/storageclasses/growing")


def url_of(server, body):
    root = f"/apis/{body['apiVersion']}" if "/" in body["apiVersion"] else "/api/v1"
    resource = next(each for each in server.get(root)["resources"] if each["kind"] == body["kind"])
    namespace = "/namespaces/immutable" if resource["namespaced"] else ""
    return f"{root}{namespace}/{resource['name']}/{body['metadata']['name']}"


def apply(server, url, body, query=""):
    """Apply on the server's side, as Flux does."""
    url = f"{url}?fieldManager=test&force=true{query}"
    return server.request("PATCH", url, body, content_type="application/apply-patch+yaml")


@each_case
def test_the_server_agrees(server, case):
    old, new = both_sides(case)
    url = url_of(server, old)
    created = apply(server, url, old)
    assert created.ok, created.body
    try:
        if case.kind == "PersistentVolumeClaim":
            bound = {"phase": "Bound", "capacity": old["spec"]["resources"]["requests"]}
            assert server.request("PUT", f"{url}/status", created.body | {"status": bound}).ok
            wait_for(
                lambda: apply(server, url, new, "&dryRun=All").status != 403, "admission to see the class"
            )
        if case.kind == "CustomResourceDefinition":
            wait_for(lambda: "InitialNamesAccepted" in str(server.get(url)), "the definition to be served")
        answer = apply(server, url, new, "&dryRun=All")
        assert answer.status == (422 if case.is_refused else 200), answer.body
    finally:
        server.request("DELETE", url)
    # The server must object to the change, and not to the new object as such.
    renamed = json.loads(json.dumps(new).replace("case-", "fresh-"))
    fresh = apply(server, url_of(server, renamed), renamed, "&dryRun=All")
    assert fresh.ok, fresh.body
