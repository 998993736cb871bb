"""One folder with four faults gives the same findings, whatever deploys it."""

import json

import pytest

from tests.functions.cluster.objects import new, service, workload
from tests.review.check.samples import bootstrapped, findings
from tests.review.repositories import flux_kustomization

TARGET = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
OBJECTS = [
    new("Namespace", "shop", ""),
    new("ConfigMap", "settings"),
    workload(container={"envFrom": [{"configMapRef": {"name": "setings"}}]}, replicas=1),
    new("HorizontalPodAutoscaler", "web", scaleTargetRef=TARGET, maxReplicas=4),
    service(selector={"app": "wbe"}),
    new("Ingress", "web", defaultBackend={"service": {"name": "web", "port": {"number": 8080}}}),
]
FAULTS = ["port-missing", "reference-misspelt", "replicas-autoscaled", "selector-unmatched"]
TEXT = "\n---\n".join(map(json.dumps, OBJECTS))
APPLICATION = new(
    "Application",
    "shop",
    "argocd",
    project="default",
    source={"repoURL": "https://git.example/acme/deploy", "path": "apps"},
    destination={"name": "in-cluster", "namespace": "shop"},
)
DEPLOYERS = {
    "flux": bootstrapped() | {"clusters/prod/apps.yaml": flux_kustomization("apps", "./apps")},
    "argocd": {"application.yaml": json.dumps(APPLICATION)},
    "kubectl": {},
}
FOLDER = {"apps/all.yaml": TEXT, "apps/kustomization.yaml": "resources: [all.yaml]"}


@pytest.mark.parametrize("deployer", DEPLOYERS)
def test_under_a_deployer(deployer, project):
    assert sorted(each.code for each in findings(project(FOLDER | DEPLOYERS[deployer]))) == FAULTS


@pytest.mark.parametrize("deployer", ["flux", "argocd"])
def test_a_controller_shows_the_whole_cluster(deployer, project):
    files = FOLDER | DEPLOYERS[deployer] | {"apps/all.yaml": TEXT.replace("setings", "elsewhere")}
    assert "reference-missing" in [each.code for each in findings(project(files))]


def test_in_a_pipe(krm):
    first = krm("fn", "check-references", input=TEXT)
    second = krm("fn", "check-ownership", input=first.stdout)
    assert all(f"warning[{code}]" in first.stderr + second.stderr for code in FAULTS)
