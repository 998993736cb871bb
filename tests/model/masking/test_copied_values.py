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
