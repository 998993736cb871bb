"""check-admission against a real API server: the Pod Security fixtures, and seeded objects.

KRM_ADMISSION_SEED and KRM_ADMISSION_OBJECTS choose another or a larger sample.
"""

import os
import random

import pytest

from krm.apiserver.admission.matching import plural_of
from krm.gitops.core.references.objects import read_objects
from tests.functions.cluster.objects import new, results
from tests.support.api_server import wait_for
from tests.support.peers import shared

ADMISSION = "/apis/admissionregistration.k8s.io/v1"
SEED, OBJECTS = (
    int(os.environ.get("KRM_ADMISSION_SEED", "1")),
    int(os.environ.get("KRM_ADMISSION_OBJECTS", "12")),
)
# The values that a field takes; None leaves it out.
CONTEXT = {
    "runAsUser": [None, 0, 1000],
    "runAsGroup": [None, 0, 1000],
    "runAsNonRoot": [None, True, False],
    "seccompProfile": [None, {"type": "RuntimeDefault"}, {"type": "Unconfined"}],
    "seLinuxOptions": [None, None, None, {"level": "s0"}, {"type": "spc_t"}],
}
OWN_CONTEXT = CONTEXT | {
    "privileged": [None, None, False, True],
    "allowPrivilegeEscalation": [None, None, False, True],
    "readOnlyRootFilesystem": [None, True, False],
    "capabilities": [None, {}, {"drop": ["ALL"]}, {"add": ["NET_RAW"]}, {"add": [], "drop": ["NET_RAW"]}],
}
AMOUNTS = [{"cpu": 0.5, "memory": "128Mi"}, {"cpu": "6"}, {"memory": "0.5Gi"}, {"cpu": 1, "memory": 3e8}, {}]
CONTAINER = {
    "image": ["web", "web:latest", "gcr.io/acme/web:1", "quay.io/web:1.2", "host:5000/web"],
    "imagePullPolicy": [None, None, "Always", "IfNotPresent"],
    "ports": [None, [], [{"containerPort": 22}], [{"containerPort": 80, "hostPort": 80}]],
    "env": [None, [{"name": "PASSWORD", "value": "a"}], [{"name": "TOKEN", "value": ""}], [{"name": "A"}]],
    "envFrom": [None, None, [{"secretRef": {"name": "a"}}]],
    "command": [None, ["/bin/sh"], ["serve"]],
    "livenessProbe": [None, {"tcpSocket": {"port": 80}}],
    "resources": [None, *({field: each} for each in AMOUNTS for field in ("limits", "requests"))],
}
POD = {
    "hostNetwork": [None, None, False, True],
    "hostPID": [None, None, False, True],
    "hostIPC": [None, None, False, True],
    "automountServiceAccountToken": [None, True, False],
    "volumes": [
        None,
        [{"name": "v"}],
        *([{"name": "v", "hostPath": {"path": p}}] for p in ("/", "/run/docker.sock")),
    ],
}
LABELS = [{}, {"app": "a"}, {"app.kubernetes.io/name": "a"}]


def pick(rng, table):
    chosen = {field: rng.choice(values) for field, values in table.items()}
    return {field: value for field, value in chosen.items() if value is not None}


def container(rng, name, has_volume):
    mounts = [None, [{"name": "v", "mountPath": "/v"} | pick(rng, {"readOnly": [None, True, False]})]]
    more = {
        "securityContext": [None, pick(rng, OWN_CONTEXT)],
        "volumeMounts": mounts if has_volume else [None],
    }
    return {"name": name} | pick(rng, CONTAINER | more)


def seeded_workload(rng, kind):
    pod = pick(rng, POD | {"securityContext": [None, pick(rng, CONTEXT)]})
    pod["containers"] = [container(rng, "main", "volumes" in pod)]
    if rng.random() < 0.3:
        pod["initContainers"] = [container(rng, "first", "volumes" in pod)]
    if kind == "Pod":
        return pod
    labels = rng.choice(LABELS[1:])
    if kind in ("Deployment", "StatefulSet"):
        return {
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": pod},
        }
    job = {
        "template": pick(rng, {"metadata": [None, {"labels": labels}]})
        | {"spec": pod | {"restartPolicy": "Never"}}
    }
    return job if kind == "Job" else {"schedule": "@daily", "jobTemplate": {"spec": job}}


def seeded_object(rng, kind):
    namespace, rbac = rng.choice(["default", "seeded"]), {"apiVersion": "rbac.authorization.k8s.io/v1"}
    fields = {
        "Service": lambda: {
            "spec": {"ports": [{"port": rng.choice([22, 80])}]} | pick(rng, {"type": [None, "NodePort"]})
        },
        "ServiceAccount": lambda: pick(rng, {"automountServiceAccountToken": [None, True, False]}),
        "Ingress": lambda: {
            "spec": {"rules": [{"host": "a.example"}]} | pick(rng, {"tls": [None, [], [{}]]})
        },
        "Role": lambda: (
            rbac
            | {
                "rules": [
                    {"apiGroups": [""]}
                    | pick(rng, {"resources": [["*"], ["pods"]], "verbs": [["*"], ["get"]]})
                ]
            }
        ),
        "RoleBinding": lambda: (
            rbac
            | {
                "roleRef": {"kind": "ClusterRole", "name": rng.choice(["view", "cluster-admin"])},
                "subjects": [
                    {
                        "kind": "Group",
                        "name": rng.choice(["system:authenticated", "system:unauthenticated", "team"]),
                    }
                ],
            }
        ),
    }.get(kind, lambda: {"spec": seeded_workload(rng, kind)})()
    return new(kind, "sample", namespace, dict(rng.choice(LABELS)), fields=fields)


def url_of(body):
    prefix = "/api/v1" if body["apiVersion"] == "v1" else f"/apis/{body['apiVersion']}"
    return f"{prefix}/namespaces/{body['metadata']['namespace']}/{plural_of(body['kind'])}"


def read(path):
    return [each.to_dict() for each in read_objects(str(path))]


def is_refused(objects):
    return any(each.severity == "error" for each in results("check-admission", objects, kubeVersion="1.34"))


def namespace_of(level, name):
    return new("Namespace", name, "", {"pod-security.kubernetes.io/enforce": level})


@pytest.mark.parametrize("level", ["baseline", "restricted"])
def test_the_fixtures_of_pod_security(level):
    paths = sorted(shared(f"admission/pod-security/{level}").rglob("*.yaml"))
    assert len(paths) > 40
    for path in paths:
        (pod,) = read(path)
        pod["metadata"]["namespace"] = "shop"
        assert is_refused([namespace_of(level, "shop"), pod]) == (path.parent.name == "fail"), path


@pytest.mark.parametrize("level", ["baseline", "restricted"])
def test_seeded_pods_under_pod_security(level, api_server):
    rng, namespace = random.Random(SEED), namespace_of(level, f"pods-{level}")
    api_server.create("/api/v1/namespaces", namespace)
    api_server.create(
        f"/api/v1/namespaces/pods-{level}/serviceaccounts", new("ServiceAccount", "default", "")
    )
    strict = {"runAsNonRoot": True, "allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
    verdicts = set()
    for _ in range(OBJECTS * 10):
        # One or two changes to a pod that passes, so that both verdicts are common.
        own = pick(rng, dict(rng.sample(sorted(OWN_CONTEXT.items()), 1)))
        spec = pick(rng, dict(rng.sample(sorted(POD.items()), 1)))
        spec["securityContext"] = {"seccompProfile": {"type": "RuntimeDefault"}}
        spec["containers"] = [{"name": "main", "image": "web", "securityContext": strict | own}]
        pod = new("Pod", "sample", f"pods-{level}", **spec)
        if (response := api_server.dry_run(url_of(pod), pod)).status != 422:
            assert is_refused([namespace, pod]) == (not response.ok), (pod, response.body)
            verdicts.add(response.ok)
    assert verdicts == {True, False}


def bound(policy):
    """A binding for the objects that carry the policy's label, which spares the server's other users."""
    name = policy["metadata"]["name"]
    spec = {"policyName": name, "validationActions": ["Deny"]}
    spec["matchResources"] = {
        "objectSelector": {"matchLabels": {"judge": policy["metadata"]["labels"]["controlId"]}}
    }
    if "paramKind" in policy["spec"]:
        spec["paramRef"] = {"name": "basic-control-configuration", "parameterNotFoundAction": "Deny"}
    return new("ValidatingAdmissionPolicyBinding", name, "", **spec)


def install(api_server, policy):
    api_server.create(f"{ADMISSION}/validatingadmissionpolicies", policy)
    api_server.create(f"{ADMISSION}/validatingadmissionpolicybindings", bound(policy))


def wait_for_policies(api_server, name):
    """Install one more policy and wait until it holds. The server takes them in late, but in order."""
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}
    spec = {
        "paramKind": {"apiVersion": "kubescape.io/v1", "kind": "ControlConfiguration"},
        "matchConstraints": {"resourceRules": [rule]},
        "validations": [{"expression": "!has(params.settings)", "message": "now in force"}],
    }
    install(api_server, new("ValidatingAdmissionPolicy", name, "", {"controlId": name}, **spec))
    probe = new("ConfigMap", "sample", "seeded", {"judge": name})
    wait_for(
        lambda: "now in force" in str(api_server.dry_run(url_of(probe), probe).body), "the policies", 0.5
    )


def test_seeded_objects_under_real_policies(api_server):
    folder, rng = shared("admission/policies"), random.Random(SEED)
    (crd,), (parameters,) = (
        read(folder / f"{name}.yaml")
        for name in ("policy-configuration-definition", "basic-control-configuration")
    )
    policies = [each for path in sorted(folder.glob("C-*.yaml")) for each in read(path)]
    api_server.create("/api/v1/namespaces", new("Namespace", "seeded", ""))
    for namespace in ("default", "seeded"):
        api_server.request(
            "POST", f"/api/v1/namespaces/{namespace}/serviceaccounts", new("ServiceAccount", "default", "")
        )
    kinds = [
        "Pod",
        "Deployment",
        "StatefulSet",
        "Job",
        "CronJob",
        "Service",
        "ServiceAccount",
        "Ingress",
        "Role",
        "RoleBinding",
    ]
    agreed, refused, disagreements = 0, 0, []
    with api_server.serving(crd):
        api_server.create("/apis/kubescape.io/v1/controlconfigurations", parameters)
        wait_for_policies(api_server, "before")  # until the server knows the kind of the parameters
        for policy in policies:
            install(api_server, policy)
        wait_for_policies(api_server, "after")
        for policy in policies:
            named = {
                each
                for rule in policy["spec"]["matchConstraints"]["resourceRules"]
                for each in rule["resources"]
            }
            for _ in range(OBJECTS):
                body = seeded_object(rng, rng.choice([kind for kind in kinds if plural_of(kind) in named]))
                body["metadata"].setdefault("labels", {})["judge"] = policy["metadata"]["labels"]["controlId"]
                response = api_server.dry_run(url_of(body), body)
                if not response.ok and "ValidatingAdmissionPolicy" not in response.body["message"]:
                    continue  # the object is invalid
                refused += not response.ok
                if is_refused([crd, parameters, policy, bound(policy), body]) == response.ok:
                    disagreements.append((body, response.body.get("message")))
                else:
                    agreed += 1
    print(f"{agreed} of {agreed + len(disagreements)} verdicts agree; the server refused {refused}")
    assert disagreements == []
    assert agreed / 5 < refused < agreed * 4 / 5
