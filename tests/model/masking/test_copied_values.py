"""A value that a build copies out of a Secret is masked where it lands."""

import pytest

from tests.review.repositories import DEPLOYMENT, flux_kustomization, manifest

VALUE = "spec.template.spec.containers.0.env.0.value"
TARGET = f"{{select: {{kind: Deployment}}, fieldPaths: [{VALUE}]}}"
SOURCE = "kind: Secret, name: s, fieldPath: stringData.KEY"
FROM_SECRET = {"substituteFrom": [{"kind": "Secret", "name": "s"}]}


def kustomization(entry, value="one", **files):
    text = f"resources: [secret.yaml, web.yaml]\n{entry}"
    return {"kustomization.yaml": text, "web.yaml": DEPLOYMENT.replace("one", value), **files}


def under_flux(value):
    return {
        "app/web.yaml": DEPLOYMENT.replace("one", value),
        "sync.yaml": flux_kustomization("a", "./app", postBuild=FROM_SECRET),
    }


WAYS = {
    "replacement": kustomization(f"replacements: [{{source: {{{SOURCE}}}, targets: [{TARGET}]}}]"),
    "piece": kustomization(
        "replacements: [{path: r}]",
        r=f"{{source: {{{SOURCE}, options: {{delimiter: ':', index: 1}}}}, targets: [{TARGET}]}}",
    ),
    "var": kustomization(
        "vars: [{name: V, objref: {apiVersion: v1, kind: Secret, name: s}, "
        "fieldref: {fieldPath: stringData.KEY}}]",
        "url-$(V)",
    ),
    "substitution": under_flux("url-${KEY}"),
    "operator": under_flux("${KEY:5:7}"),
    "key": under_flux("one\n          ${KEY}: x"),
}


@pytest.mark.parametrize("way", WAYS)
def test_copies_are_masked(project, krm, way):
    is_flux = "sync.yaml" in WAYS[way]
    for side in ("old", "new"):
        secret = manifest("Secret", "s", namespace="flux-system", stringData={"KEY": f"user:hunter{side}"})
        files = WAYS[way] | {"secret.yaml": secret}
        if is_flux:
            files["sync.yaml"] += "---\n" + files.pop("secret.yaml")
        project({f"{side}/{name}": text for name, text in files.items()})
    old, new = (f"{side}/sync.yaml" if is_flux else side for side in ("old", "new"))
    runs = (
        krm("explain", new, "Deployment/web"),
        krm("diff", old, new),
        krm("diff", old, new, "--format", "markdown"),
    )
    for done in runs:
        assert "Deployment web" in done.stdout, done.stderr
        assert "<secret " in done.stdout
        assert "hunter" not in done.stdout + done.stderr


def test_a_credential_out_of_a_config_map_is_followed_too(project, krm):
    unit = flux_kustomization(
        "a", "./app", postBuild={"substituteFrom": [{"kind": "ConfigMap", "name": "s"}]}
    )
    for side in ("old", "new"):
        variables = manifest("ConfigMap", "s", namespace="flux-system", data={"PASSWORD": f"hunter{side}"})
        web = DEPLOYMENT.replace("one", "app/${PASSWORD}")
        project({f"{side}/sync.yaml": f"{unit}---\n{variables}", f"{side}/app/web.yaml": web})
    report = krm("diff", "old/sync.yaml", "new/sync.yaml").stdout
    assert "app/<secret 1>" in report and "hunter" not in report


def test_a_plain_word_is_masked_only_in_the_variable_that_received_it(project, krm):
    secret = manifest("Secret", "s", namespace="flux-system", stringData={"KEY": "web"})
    files = under_flux("${KEY}\n        - {name: TOPIC, value: web}")
    project(files | {"sync.yaml": f"{files['sync.yaml']}---\n{secret}"})
    first, second = (
        krm("explain", "sync.yaml", "Deployment/web", VALUE.replace("env.0", f"env.{n}")) for n in "01"
    )
    assert "<secret 1>" in first.stdout
    assert '"web"' in second.stdout and "<secret" not in second.stdout


@pytest.mark.parametrize(
    ("entry", "value"),
    [
        (WAYS["replacement"]["kustomization.yaml"], "one"),
        (WAYS["replacement"]["kustomization.yaml"].replace("env.0", "env.*"), "one"),
        (WAYS["var"]["kustomization.yaml"], "$(V)"),
    ],
)
def test_a_plain_word_that_kustomize_copies_is_masked_only_where_it_lands(project, krm, entry, value):
    files = kustomization("", f"{value}\n        - {{name: TOPIC, value: web}}") | {
        "kustomization.yaml": entry
    }
    project(files | {"secret.yaml": manifest("Secret", "s", stringData={"KEY": "web"})})
    first, second = (krm("explain", ".", "Deployment/web", VALUE.replace("env.0", f"env.{n}")) for n in "01")
    assert "<secret 1>" in first.stdout
    assert ("<secret 1>" if "*" in entry else '"web"') in second.stdout


def test_a_pin_stays_masked_if_an_overlay_renames_its_variable(project, krm):
    base = WAYS["replacement"] | {"secret.yaml": manifest("Secret", "s", stringData={"KEY": "4711"})}
    patch = "- {op: replace, path: /spec/template/spec/containers/0/env/0/name, value: DOOR}"
    overlay = f"resources: [../base]\npatches: [{{target: {{kind: Deployment}}, patch: '{patch}'}}]"
    project({f"base/{name}": text for name, text in base.items()} | {"top/kustomization.yaml": overlay})
    report = krm("explain", "top", "Deployment/web").stdout
    assert "<secret 1>" in report and "4711" not in report


def test_a_plain_word_stays_masked_where_a_chart_may_rename_its_variable(project, krm):
    secret = manifest("Secret", "s", namespace="flux-system", stringData={"KEY": "4711"})
    env = [{"name": "door", "value": "${KEY}"}, {"name": "APP_DOOR", "value": "4711"}]
    files = {"app/web.yaml": manifest("Release", "web", "charts.example/v1", "shop", spec={"env": env})}
    project(files | {"sync.yaml": f"{under_flux('')['sync.yaml']}---\n{secret}"})
    report = krm("explain", "sync.yaml", "Release/web", "spec.env.1.value").stdout
    assert "<secret 1>" in report and "4711" not in report


def test_a_value_that_merely_equals_a_secret_is_shown(project, krm):
    project(kustomization("") | {"secret.yaml": manifest("Secret", "s", stringData={"KEY": "one"})})
    assert '"one"' in krm("explain", ".", "Deployment/web", VALUE).stdout


@pytest.mark.parametrize(
    "patch",
    [
        {"patch": manifest("Secret", "s", stringData={"KEY": "swordfish"})},
        {"patch": "- {op: add, path: /stringData/KEY, value: swordfish}", "target": {"kind": "Secret"}},
    ],
)
def test_a_flux_patch_that_sets_a_secret_is_masked(project, krm, patch):
    other = {"patch": "- {op: add, path: /data/mode, value: public}", "target": {"kind": "ConfigMap"}}
    project(
        {
            "app/secret.yaml": manifest("Secret", "s", stringData={"KEY": "x"}),
            "old/sync.yaml": flux_kustomization("a", "./app"),
            "new/sync.yaml": flux_kustomization("a", "./app", patches=[patch, other]),
        }
    )
    for done in (krm("diff", "old", "new"), krm("explain", "new", "Kustomization/a", "spec.patches")):
        assert "public" in done.stdout
        assert "swordfish" not in done.stdout
