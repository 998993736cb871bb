"""Kubernetes versions and feature gates."""

import pytest

from krm.apiserver.results import validate_resources
from krm.apiserver.validator import Validator
from tests.apiserver.test_validator import resource

EXTERNAL = "[{type: External, external: {metric: {name: jobs}, target: {type: Value, value: 1}}}]"


def autoscaler(metrics=EXTERNAL):
    target = "{apiVersion: apps/v1, kind: Deployment, name: a}"
    spec = f"{{scaleTargetRef: {target}, minReplicas: 0, maxReplicas: 2, metrics: {metrics}}}"
    return (
        f"{{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {{name: a}}, spec: {spec}}}"
    )


def pod(spec="", container=""):
    containers = f"containers: [{{name: a, image: a, {container}}}]"
    return f"{{apiVersion: v1, kind: Pod, metadata: {{name: a}}, spec: {{{containers}, {spec}}}}}"


def service(name):
    return f"{{apiVersion: v1, kind: Service, metadata: {{name: {name}}}, spec: {{ports: [{{port: 80}}]}}}}"


COMPARING = pod("tolerations: [{key: tier, operator: Gt, value: '2'}]")


@pytest.mark.parametrize(
    ("text", "version", "gates", "severity"),
    [
        (autoscaler(), "1.35", (), "warning"),
        (autoscaler(), "1.35", ["HPAScaleToZero"], ""),
        (autoscaler(), "1.35", {"HPAScaleToZero": False, "OfTheKubelet": True}, "error"),
        (autoscaler(), "1.37", (), ""),
        (autoscaler("[]"), "1.37", (), "error"),
        (service("3d"), "1.33", ["RelaxedServiceNameValidation"], "error"),
        (service("3d"), "1.36", (), ""),
        (service("a_b"), "1.34", (), "error"),
        (COMPARING, "1.34", (), "error"),
        (COMPARING, "1.35", {"TaintTolerationComparisonOperators": True}, ""),
        (COMPARING, "1.37", (), "warning"),
        (pod(container="restartPolicy: Sometimes"), "1.34", (), ""),
        (pod(container="restartPolicy: Sometimes"), "1.35", (), "error"),
        (pod("schedulingGroup: {podGroupName: a}"), "1.34", (), "error"),
        (pod("schedulingGroup: {podGroupName: a}"), "1.36", (), ""),
        (pod("dnsPolicy: Some"), "1.37", (), "error"),
    ],
)
def test_a_verdict_follows_the_version_and_its_gates(text, version, gates, severity):
    problems = Validator(version, feature_gates=gates).validate(resource(text)).problems
    assert [each.severity for each in problems] == ([severity] if severity else [])


def test_a_newer_version_gives_one_warning_and_no_error_for_a_field():
    objects = [resource(pod("novelty: 1")), resource(pod("hostname: A"))]
    results = validate_resources(objects, Validator("v1.99.2")).results
    assert [(each.severity, each.code) for each in results] == [
        ("warning", "kube-version-newer"),
        ("warning", "invalid-field"),
        ("error", "invalid-value"),
    ]
