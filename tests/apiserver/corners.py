"""Objects that reach rules which one random slip seldom does, since they need several fields at once.

Each line of corners.txt names a healthy object or a kind, and then gives the fields to merge into it.
"""

from tests.apiserver.samples import HERE, objects_in

CONTAINER = {"name": "c", "image": "i"}
TEMPLATE = {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [CONTAINER]}}
WORKLOAD = {"selector": {"matchLabels": {"a": "b"}}, "template": TEMPLATE}
JOB = {"template": TEMPLATE | {"spec": {"containers": [CONTAINER], "restartPolicy": "Never"}}}
STORAGE = {"storage": "1Gi"}
TARGET = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "a"}

# The kind, its spec, and where the fields of a line go.
HEALTHY = {
    "pod": ("v1/Pod", {"containers": [CONTAINER]}, "spec: {%s}"),
    "container": (
        "v1/Pod",
        {"containers": [CONTAINER], "volumes": [{"name": "v", "emptyDir": {}}]},
        "spec: {containers: [{%s}]}",
    ),
    "volume": ("v1/Pod", {"containers": [CONTAINER]}, "spec: {volumes: [{name: v, %s}]}"),
    "template": ("apps/v1/Deployment", WORKLOAD, "spec: {template: {spec: {%s}}}"),
    "deployment": ("apps/v1/Deployment", WORKLOAD, "%s"),
    "stateful-set": ("apps/v1/StatefulSet", WORKLOAD, "%s"),
    "daemon-set": ("apps/v1/DaemonSet", WORKLOAD, "%s"),
    "job": ("batch/v1/Job", JOB, "%s"),
    "cron-job": ("batch/v1/CronJob", {"schedule": "@daily", "jobTemplate": {"spec": JOB}}, "%s"),
    "service": ("v1/Service", {"ports": [{"port": 80}]}, "spec: {%s}"),
    "persistent-volume": (
        "v1/PersistentVolume",
        {"accessModes": ["ReadWriteOnce"], "capacity": STORAGE},
        "spec: {%s}",
    ),
    "claim": (
        "v1/PersistentVolumeClaim",
        {"accessModes": ["ReadWriteOnce"], "resources": {"requests": STORAGE}},
        "spec: {%s}",
    ),
    "autoscaler": (
        "autoscaling/v2/HorizontalPodAutoscaler",
        {"maxReplicas": 3, "scaleTargetRef": TARGET},
        "spec: {%s}",
    ),
}
# The schema of a custom kind's spec, and specs to hold against it.
CUSTOM = {
    "a: {type: string, format: email}": ("a: ' a@b.c '", "a: a@b (c)", "a: A <a@b>", "a: a@b.", "a: 'a,b@c'"),
    "a: {type: string, nullable: true, enum: [x, null]}, b: {type: string, nullable: true}": (
        "a: x", "a: null", "b: null",
    ),
    "a: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}}": ("a: [{b: 1}]",),
    "a: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k, protocol], items: {type: "
    "object, required: [k], properties: {k: {type: integer}, protocol: {type: string, default: ''}}}}": (
        "a: [{k: 0}, {k: 0}]", "a: [{k: 1}, {k: 1, protocol: TCP}]",
    ),
    "a: {type: array, maxItems: 2, x-kubernetes-list-type: set, items: {type: integer}, "
    "x-kubernetes-validations: [{rule: 'self == [1, 2]'}]}": ("a: [2, 1]",),
}  # fmt: skip


def merged(old, new):
    if type(old) is not dict or type(new) is not dict:
        return new
    return old | {key: merged(old.get(key), value) for key, value in new.items()}


def fields(text):
    (holder,) = objects_in(f"fields: {{{text}}}".encode())
    return holder["fields"]


def object_of(kind, more):
    api_version, _, name = kind.rpartition("/")
    return merged({"apiVersion": api_version, "kind": name, "metadata": {"name": "x"}}, more)


def crd_of(kind, spec_schema):
    plural = f"{kind.lower()}s"
    schema = {"type": "object", "properties": {"spec": spec_schema}}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    names = {"plural": plural, "kind": kind}
    spec = {"group": "corners.example.com", "scope": "Namespaced", "names": names, "versions": [version]}
    metadata = {"name": f"{plural}.corners.example.com"}
    return object_of("apiextensions.k8s.io/v1/CustomResourceDefinition", {"metadata": metadata, "spec": spec})


def builtin_corners():
    """Yield each line with its object."""
    for line in (HERE / "corners.txt").read_text().splitlines():
        name, _, text = line.partition(" ")
        if name == "schema":
            yield line, crd_of("Sample", fields(text))
        elif name in HEALTHY:
            kind, spec, place = HEALTHY[name]
            body = merged({"spec": spec}, fields(place % text))
            if name == "container":
                body["spec"]["containers"][0] = CONTAINER | body["spec"]["containers"][0]
            yield line, object_of(kind, body)
        else:
            yield line, object_of(name, fields(text))


def custom_corners():
    """Return the CRDs, and each spec with its object."""
    crds, objects = [], []
    for number, (properties, specs) in enumerate(CUSTOM.items()):
        crds.append(crd_of(f"Corner{number}", {"type": "object", "properties": fields(properties)}))
        kind = f"corners.example.com/v1/Corner{number}"
        objects += [(spec, object_of(kind, {"spec": fields(spec)})) for spec in specs]
    return crds, objects
