"""What check-admission reports, and what it leaves unknown. test_like_the_server.py checks the verdicts."""

import pytest

from tests.functions.cluster.objects import new, results, workload

LABEL = "pod-security.kubernetes.io/"
DEPLOYMENTS = {
    "apiGroups": ["apps"],
    "apiVersions": ["*"],
    "operations": ["CREATE"],
    "resources": ["deployments"],
}
REFUSED, UNKNOWN = [("error", "admission-refused")], [("info", "admission-unknown")]
ON_THE_HOST = workload(pod={"hostNetwork": True})


def found(*objects, **config):
    return [(each.severity, each.code) for each in results("check-admission", objects, **config)]


def namespace(**labels):
    return new(
        "Namespace", "shop", "", {LABEL + key.replace("_", "-"): value for key, value in labels.items()}
    )


def policy(expression, **spec):
    match = {"resourceRules": [DEPLOYMENTS]}
    validations = [{"expression": expression}]
    return new(
        "ValidatingAdmissionPolicy", "rule", "", matchConstraints=match, validations=validations, **spec
    )


def binding(action="Deny", **spec):
    return new(
        "ValidatingAdmissionPolicyBinding", "rule", "", policyName="rule", validationActions=[action], **spec
    )


def test_pod_security_follows_the_labels():
    assert found(namespace(enforce="baseline"), ON_THE_HOST) == [("error", "pod-security-refused")]
    assert found(namespace(warn="baseline"), ON_THE_HOST) == [("info", "pod-security-warned")]
    assert found(namespace(enforce="privileged"), ON_THE_HOST) == found(ON_THE_HOST) == []


def test_a_pinned_version_has_its_own_rules():
    tuned = workload(pod={"securityContext": {"sysctls": [{"name": "net.ipv4.tcp_rmem"}]}})
    assert found(namespace(enforce="baseline"), tuned) == []
    assert found(namespace(enforce="baseline", enforce_version="v1.31"), tuned) != []
    assert found(namespace(enforce="baseline"), tuned, kubeVersion="1.31") != []


def test_a_refusal_is_not_certain_if_it_hangs_on_an_unknown_version():
    objects = (
        namespace(enforce="baseline"),
        workload("a", {"securityContext": {"procMount": "Unmasked"}}, pod={"hostUsers": False}),
    )
    assert found(*objects) == [("warning", "pod-security-refused")]
    assert found(*objects, kubeVersion="1.34") == [("error", "pod-security-refused")]
    assert found(*objects, kubeVersion="1.35") == []


def test_a_refusal_is_not_certain_where_objects_are_mutated():
    objects = namespace(enforce="baseline"), ON_THE_HOST, new("MutatingAdmissionPolicy", "a", "")
    assert found(*objects) == [("warning", "pod-security-refused")]


@pytest.mark.parametrize(
    ("rule", "outcome"),
    [
        (policy("object.spec.replicas == 1"), []),
        (policy("object.spec.replicas > 1"), REFUSED),
        (policy("object.metadata.labels.team != ''"), REFUSED),
        (policy("object.metadata.labels.team != ''", failurePolicy="Ignore"), []),
        (policy("request.userInfo.username == 'admin'"), UNKNOWN),
        (policy("request.userInfo.username == 'admin' || request.name == 'web'"), []),
        (policy("request.userInfo.username == 'admin' && request.name != 'web'"), REFUSED),
        (policy("authorizer.group('').resource('pods').check('get').allowed()"), UNKNOWN),
        (policy("namespaceObject.metadata.name == 'shop'"), UNKNOWN),
        (policy("false", matchConditions=[{"expression": "object.metadata.name != 'web'"}]), []),
        (policy("false", matchConditions=[{"expression": "'ci' in request.userInfo.groups"}]), UNKNOWN),
        (
            policy(
                "variables.twice > 2",
                variables=[
                    {"name": "unused", "expression": "object.nothing"},
                    {"name": "count", "expression": "object.spec.replicas"},
                    {"name": "twice", "expression": "variables.count * 2"},
                ],
            ),
            REFUSED,
        ),
    ],
)
def test_expressions(rule, outcome):
    assert found(rule, binding(), workload()) == outcome


def test_bindings():
    rule, chosen = policy("false"), {"namespaceSelector": {"matchLabels": {f"{LABEL}audit": "baseline"}}}
    assert found(rule, workload()) == []
    assert found(rule, binding("Warn"), workload()) == [("warning", "admission-warned")]
    assert found(rule, binding(matchResources=chosen), workload()) == UNKNOWN
    assert found(rule, binding(matchResources=chosen), workload(), namespace()) == []
    assert found(rule, binding(matchResources=chosen), workload(), namespace(audit="baseline")) == REFUSED
    assert found(rule, binding(matchResources={"excludeResourceRules": [DEPLOYMENTS]}), workload()) == []


def test_parameters():
    rule = policy(
        "object.spec.replicas >= int(params.data.least)", paramKind={"apiVersion": "v1", "kind": "ConfigMap"}
    )
    limits, bound = (
        new("ConfigMap", "limits", fields={"data": {"least": "2"}}),
        binding(paramRef={"name": "limits"}),
    )
    assert found(rule, bound, limits, workload()) == found(workload(), policies=[rule, limits]) == REFUSED
    assert found(rule, bound, limits, workload(replicas=2)) == []
    assert found(rule, bound, workload()) == UNKNOWN
    assert (
        found(rule, binding(paramRef={"name": "limits", "parameterNotFoundAction": "Allow"}), workload())
        == []
    )


def test_a_message_never_quotes_a_secret():
    rule = policy("false")
    rule["spec"]["matchConstraints"]["resourceRules"] = [{field: ["*"] for field in DEPLOYMENTS}]
    rule["spec"]["validations"][0]["messageExpression"] = "'has ' + object.data.a"
    objects = [new(kind, "a", fields={"data": {"a": "c2VjcmV0"}}) for kind in ("ConfigMap", "Secret")]
    assert ["c2VjcmV0" in each.message for each in results("check-admission", objects, policies=[rule])] == [
        True,
        False,
    ]


def test_a_policy_sees_the_defaults_within_a_workload():
    worker = workload(container={"env": [{"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "a"}}}]})
    field = "object.spec.template.spec.containers[0].env[0].valueFrom.fieldRef"
    assert found(policy(f"{field}.apiVersion == 'v1'"), binding(), worker) == []
    assert (
        found(policy("object.spec.strategy.rollingUpdate.maxUnavailable == '25%'"), binding(), worker) == []
    )
    assert found(policy("!has(object.spec.strategy.rollingUpdate)"), binding(), worker) == REFUSED


def test_a_policy_sees_the_defaults_in_a_map_of_a_custom_kind():
    target = {"type": "object", "properties": {"days": {"type": "integer", "default": 7}}}
    spec = {"type": "object", "properties": {"targets": {"type": "object", "additionalProperties": target}}}
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
    crd = new(
        "CustomResourceDefinition",
        "backups.acme.example",
        "",
        fields={"apiVersion": "apiextensions.k8s.io/v1"},
        group="acme.example",
        scope="Namespaced",
        names={"kind": "Backup", "plural": "backups"},
        versions=[{"name": "v1", "served": True, "schema": schema}],
    )
    rule = policy("object.spec.targets.all(name, object.spec.targets[name].days >= 7)")
    rule["spec"]["matchConstraints"]["resourceRules"] = [
        DEPLOYMENTS | {"apiGroups": ["*"], "resources": ["backups"]}
    ]
    assert found(crd, rule, binding(), new("Backup", "a", targets={"disk": {}})) == []
    assert found(crd, rule, binding(), new("Backup", "a", targets={"disk": {"days": 1}})) == REFUSED
