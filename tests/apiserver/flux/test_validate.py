import pytest

from krm.sdk import ResourceList
from tests.apiserver.flux.running import HEAD, VALID, items_of, run, validate

HASTY = HEAD + "  interval: 30s\n  prune: true\n"
TEMPLATE = HEAD + "  interval: ${EVERY:=10m}\n  prune: ${PRUNE}\n  targetNamespace: team-${TEAM}\n"


def verdicts(document, **config):
    return [(result.severity, result.code) for result in validate(document, **config)]


def test_every_violation_is_reported_with_file_line_and_field():
    text = HEAD + "  interval: 30s\n  dependsOn:\n  - name: ok\n  - name: Bad\n  timout: 1m\n"
    assert [str(result) for result in validate(text)] == [
        "apps.yaml:5:1: error[field-missing]: Kustomization apps: spec.prune is required",
        "apps.yaml:7:3: error[flux-duration]: Kustomization apps: spec.interval must be at least 60s",
        "apps.yaml:10:5: error[flux-name]: Kustomization apps: spec.dependsOn[1].name must be a DNS-1123 "
        'subdomain\n  help: use 1 to 253 lower-case letters, digits and "-" or ".", with a letter or digit '
        "at each end",
        "apps.yaml:11:3: error[field-unknown]: Kustomization apps: spec.timout is not a known field\n"
        '  help: did you mean "timeout"?',
    ]


def test_a_value_that_upstream_rejects_is_reported_once():
    assert verdicts(VALID + "  retryInterval: soon\n") == [("error", "field-value")]


def test_a_cel_error_says_where_in_the_expression():
    [result] = validate(VALID + "  dependsOn: [{name: a, readyExpr: 'dep.ready = true'}]\n")
    assert result.message.endswith("readyExpr is not valid CEL: see line 1, column 11 of the expression")


def test_advisory_warns_about_rules_beyond_upstream_only():
    found = verdicts(HASTY + "  wait: 1\n", advisory=True)
    assert found == [("warning", "flux-duration"), ("error", "field-type")]


def test_a_warning_can_be_silenced_but_an_error_cannot():
    text = HASTY.replace("  name: apps\n", "  name: apps\n  annotations: {krm/silence: flux-duration}\n")
    assert verdicts(text, advisory=True) == []
    assert verdicts(text) == [("error", "flux-duration")]


@pytest.mark.parametrize("profile", ["upstream", "recommended", "strict"])
def test_resources_is_reported_as_an_extension_without_failing(profile):
    text = VALID + "  resources: [web.yaml]\n"
    assert verdicts(text, profile=profile) == [("warning", "flux-extension")]
    assert verdicts(text, profile=profile, advisory=True) == [("info", "flux-extension")]


def test_a_value_with_a_variable_only_gets_a_note():
    assert verdicts(TEMPLATE + "  path: ./${CLUSTER}\n") == [("info", "flux-value-unchecked")] * 3


@pytest.mark.parametrize(
    ("metadata", "config"),
    [
        ("", {"rendered": True}),
        ("  uid: 0c1d\n", {}),
        ("  labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}\n", {}),
        ("  annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}\n", {}),
    ],
)
def test_a_variable_that_nothing_will_substitute_is_judged_as_text(metadata, config):
    found = verdicts(TEMPLATE.replace("metadata:\n", f"metadata:\n{metadata}"), **config)
    assert found == [("error", "field-value"), ("error", "field-type"), ("error", "flux-name")]


def test_messages_hold_no_values():
    text = VALID + (
        "  serviceAccountName: hunter2!\n  timeout: hunter2\n  deletionPolicy: hunter2\n  wait: hunter2\n"
        "  dependsOn: [{name: a, readyExpr: a hunter2}]\n"
        f"  postBuild: {{substitute: {{KEY: {'hunter2' * 10000}}}}}\n"
    )
    results = validate(text)
    assert len(results) == 6
    assert "hunter2" not in "".join(map(str, results))


def test_read_only_items_are_checked_too():
    items = ResourceList()
    items.read_only += items_of(HASTY)
    assert [result.code for result in run("flux-validate", items).results] == ["flux-duration"]


def test_kustomizes_own_kind_is_left_alone():
    assert validate("apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: []\n") == []
