"""No check crashes on an object in which one field has the wrong type."""

import copy
import random

import pytest

from krm.kyaml.nodes import dig, leaves
from tests.functions.cluster import test_check_admission as admission
from tests.functions.cluster import test_check_ownership as ownership
from tests.functions.cluster import test_check_references as references
from tests.functions.cluster import test_settings as settings
from tests.functions.cluster.objects import new, results, service, workload

WRONG = [None, "", "text", 7, True, [], ["a"], [None], [["a"]], [{"name": 1}], {}, {"name": ["a"]}]
CONTEXT = {"capabilities": {"add": ["CHOWN"], "drop": ["ALL"]}, "seccompProfile": {"type": "Localhost"}}
CONTAINER = {
    "securityContext": CONTEXT,
    "ports": [{"name": "a"}],
    "livenessProbe": {"httpGet": {"port": "a"}},
}
VALUES = {"service": {"annotations": ownership.ADDRESS}, "existingClaim": "data", "url": "a.shop.svc:80"}
OBJECTS = [
    admission.namespace(enforce="restricted"),
    admission.policy(
        "variables.a", variables=[{"name": "a", "expression": "true"}], paramKind={"kind": "ConfigMap"}
    ),
    admission.binding(
        paramRef={"name": "settings"}, matchResources={"objectSelector": {"matchExpressions": [{}]}}
    ),
    ownership.ingress("a"),
    ownership.route("a"),
    ownership.mounts("a"),
    ownership.balancer("a", ownership.ADDRESS),
    references.GATEWAY,
    references.SETTINGS,
    references.external(data=[{"secretKey": "a"}], target={"template": {"data": {"a": "b"}}}),
    references.reads("secretKeyRef", "db"),
    references.route({"name": "web", "port": 80}, sectionName="https"),
    settings.app(),
    settings.fetches("user", template='{"a": {{ .user }}}'),
    settings.ingress({settings.MIDDLEWARES: "shop-a@kubernetescrd", "cert-manager.io/issuer": "a"}),
    new("Backup", "a", volumes=[{"secret": {"name": "a"}}], token={"name": "db", "key": "a"}),
    workload("probed", CONTAINER, replicas=2),
    service(selector={"app": "web"}),
    new("PersistentVolumeClaim", "data", accessModes=["ReadWriteOnce"]),
    new("HorizontalPodAutoscaler", "a", scaleTargetRef={"kind": "Deployment", "name": "probed"}),
    new(
        "ServiceMonitor", "web", selector={"matchLabels": {"a": "b"}}, namespaceSelector={"matchNames": ["a"]}
    ),
    new("HelmRelease", "a", values=VALUES, dependsOn=[{"name": "a"}], chartRef={"name": "a"}),
    new("Application", "a", sources=[{"helm": {"valuesObject": VALUES}}], syncPolicy={"syncOptions": ["a"]}),
    new("Kustomization", "a", healthChecks=[{"kind": "Service", "name": "a"}]),
]


@pytest.mark.parametrize("name", ["check-references", "check-ownership", "check-admission"])
def test_a_field_of_the_wrong_type(name):
    rng = random.Random(name)
    for _ in range(150):
        objects = copy.deepcopy(OBJECTS)
        for body in objects:
            path = rng.choice(
                [path for path, _ in leaves(body) if path[0] in ("spec", "data")] or [("spec",)]
            )
            path = path[: rng.randint(1, len(path))]
            if rng.random() < 0.5:
                dig(body, *path[:-1])[path[-1]] = rng.choice(WRONG)
        assert all(each.message for each in results(name, objects, complete=True))
