"""What `check` and `diff` know of custom kinds beyond one object and its schema."""

import json

import pytest

from tests.apiserver.catalogs import catalog, queue, queue_crd
from tests.review.diff.running import cluster
from tests.review.repositories import commit_all, manifest
from tests.review.validation.samples import findings


@pytest.mark.parametrize(
    ("files", "flags", "origin"),
    [
        ({"apps/shop/crd.yaml": json.dumps(queue_crd())}, [], ""),
        (catalog(), ["--schemas", "catalog"], " (according to catalog/queues.example/queue_v1.json)"),
    ],
)
def test_diff_marks_what_a_transition_rule_refuses(project, krm, files, flags, origin):
    commit_all(project(cluster("prod", shop={}) | files | {"apps/shop/queue.yaml": queue("{region: north}")}))
    project({"apps/shop/queue.yaml": queue("{region: south}")})
    lines = krm("diff", "--base", "HEAD", *flags).stdout.splitlines()
    assert f"! spec.region breaks a rule of its CRD: is fixed{origin}" in lines


def custom(name, kind="Queue", namespace=None):
    return manifest(kind, name, "queues.example/v1", namespace)


@pytest.mark.parametrize(
    ("kind", "other", "spec", "said"),
    [
        ("Queue", custom("b", namespace="default"), {}, "warning flux-namespace-expected"),
        ("Queue", json.dumps(queue_crd()), {}, "error flux-namespace-missing"),
        ("Queue", custom("b"), {"targetNamespace": "default"}, ""),
        ("Queue", f"{custom('b', namespace='default')}---\n{json.dumps(queue_crd('Cluster'))}", {}, ""),
        ("ClusterQueue", custom("b", "ClusterQueue", "default"), {}, ""),
    ],
    ids=["a sibling", "a CRD", "a sibling that is given one", "a CRD against a sibling", "a telling name"],
)
def test_another_unit_shows_that_a_kind_needs_a_namespace(project, krm, kind, other, spec, said):
    project(cluster("prod", a={}, b=spec) | {"apps/a/a.yaml": custom("a", kind), "apps/b/b.yaml": other})
    found = [each for each in findings(krm("check").stdout) if "flux-namespace" in each]
    assert found == ([f"apps/a/a.yaml:1 {said}"] if said else [])


def test_what_the_flux_operator_copies_is_not_missing(project, krm):
    secret = json.loads(manifest("Secret", "tls", namespace="default", type="kubernetes.io/tls"))
    secret["metadata"]["annotations"] = {"fluxcd.controlplane.io/copyFrom": "flux-system/tls"}
    spec = {"resources": [secret]}
    resource_set = manifest("ResourceSet", "a", "fluxcd.controlplane.io/v1", "flux-system", spec=spec)
    project(cluster("prod") | {"clusters/prod/set.yaml": resource_set})
    assert krm("check", "--strict").returncode == 0


def test_gates_are_set_for_the_repository_or_for_one_cluster(project, krm):
    service = manifest("Service", "3d", namespace="default", spec={"ports": [{"port": 80}]})
    config = {"apiVersion": "krm/v1", "kubeVersion": "1.35", "featureGates": ["RelaxedServiceNameValidation"]}
    config["clusters"] = [{"path": "clusters/old", "featureGates": {"RelaxedServiceNameValidation": False}}]
    files = {f"clusters/{name}/service.yaml": service for name in ("old", "new")}
    project(cluster("old") | cluster("new") | files | {".krm.yaml": json.dumps(config)})
    assert findings(krm("check").stdout) == ["clusters/old/service.yaml:1 error invalid-value"]
