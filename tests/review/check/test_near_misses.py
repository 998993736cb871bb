"""Slips in variables, health checks and a pod's references, and the healthy cases that look like them."""

import pytest

from tests.review.check.samples import bootstrapped, config_map, documents, findings, release, source
from tests.review.repositories import flux_kustomization, manifest

FROM_THE_CLUSTER = {"substituteFrom": [{"kind": "Secret", "name": "vars"}]}
MAKER = manifest("ExternalSecret", "vars", "external-secrets.io/v1", "flux-system")
EXISTING = "under `existing:` in .krm.yaml"
OFTEN = config_map("often", a="${DOMAIN}", b="a.${DOMAIN}", c="b.${DOMAIN}")


def said(project, *texts, options=None, **spec):
    """What is wrong with an app, beside another whose variables come from a Secret that an operator makes."""
    cluster = documents(
        MAKER,
        flux_kustomization("other", "./other", postBuild=FROM_THE_CLUSTER),
        flux_kustomization("app", "./app", **spec),
    )
    files = {"clusters/prod/all.yaml": cluster, "other/a.yaml": OFTEN, "app/a.yaml": documents(*texts)}
    return [(each.code, each.help) for each in findings(project(bootstrapped() | files), **options or {})]


def widget(**spec):
    return manifest("Widget", "w", "acme.example/v1", "default", spec=spec)


def pod(**source):
    container = {"name": "a", "image": "a", "envFrom": [source]}
    return manifest("Pod", "p", namespace="default", spec={"containers": [container]})


@pytest.mark.parametrize("strict", [False, True])
def test_variables_that_an_operator_provides_are_no_finding(strict, project):
    texts = widget(host="${HOST}", **{"${KEY}": "a"})
    assert said(project, texts, options={"strict_substitute": strict}, postBuild=FROM_THE_CLUSTER) == []


@pytest.mark.parametrize(
    ("text", "help"),
    [
        ("${DOMIAN}", 'did you mean "DOMAIN"?'),
        ("n=$(date)\necho ${n}", "its script sets it too late; write $${n}"),
        ("for f in *; do cat ${f}; done", "its script sets it too late; write $${f}"),
        ("$${DOMIAN}", None),
        ("${DOMAINS:=none}", None),
        ("${DOMAIN2}", None),
        ("HOST=${HOST}\necho ${HOST}", None),
    ],
)
def test_a_variable_that_only_the_cluster_could_have(text, help, project):
    found = said(project, widget(text=text), postBuild=FROM_THE_CLUSTER)
    assert found == ([("flux-variable-unset", help)] if help else [])


@pytest.mark.parametrize(
    ("text", "is_mistake"),
    [
        (widget(host="a.${DOMAIN}"), True),
        (widget(host="a.${UNRELATED}"), False),
        (widget(target={"data": {"url": "a.${DOMAIN}"}}), True),
        (widget(command=["echo ${DOMAIN}"]), False),
        (config_map("dashboard", json="${DOMAIN}"), False),
    ],
)
def test_a_variable_without_post_build(text, is_mistake, project):
    assert [code for code, _ in said(project, text)] == ["flux-substitution-off"] * is_mistake


@pytest.mark.parametrize(
    ("watched", "spec", "help"),
    [
        (("ConfigMap", "default", "setings"), {}, 'did you mean "settings"?'),
        (("ConfigMap", "other", "settings"), {}, 'there is one in the namespace "default"'),
        (("ConfigMap", "default", "setings"), {"wait": True}, None),
        (
            ("Deployment", "default", "gone"),
            {},
            f"if the cluster has it, list Deployment/default/gone {EXISTING}",
        ),
    ],
)
def test_health_checks(watched, spec, help, project):
    entry = dict(zip(("kind", "namespace", "name"), watched, strict=True)) | {"apiVersion": "v1"}
    found = said(project, config_map("settings"), healthChecks=[entry], **spec)
    assert [text for code, text in found if code == "flux-reference-missing"] == ([help] if help else [])


@pytest.mark.parametrize(
    ("texts", "meant"),
    [
        ([config_map("settings"), pod(configMapRef={"name": "setings"})], "settings"),
        ([MAKER.replace("flux-system", "default"), pod(secretRef={"name": "varz"})], "vars"),
        ([config_map("settings"), pod(configMapRef={"name": "setings", "optional": True})], None),
        ([config_map("settings"), pod(secretRef={"name": "setings"})], None),
        ([config_map("settings"), pod(secretRef={"name": "by-hand"})], None),
        (
            [
                config_map("settings"),
                pod(configMapRef={"name": "setting"}),
                source("oven", "OCIRepository", "default"),
                release("oven", values={"existingConfigMap": "settings"}),
            ],
            None,
        ),
    ],
)
def test_what_a_pod_names(texts, meant, project):
    assert said(project, *texts) == ([("reference-misspelt", f'did you mean "{meant}"?')] if meant else [])


def test_a_path_with_a_variable_that_only_the_cluster_has_is_out_of_sight(project):
    child = flux_kustomization("child", "./apps/${STAGE}/web")
    assert [code for code, _ in said(project, child, postBuild=FROM_THE_CLUSTER)] == ["flux-path-unknown"]


def test_an_app_that_was_moved_away_gets_one_warning(project):
    files = {
        "parked/shop/ks.yaml": flux_kustomization("shop", "./apps/shop/app"),
        "parked/shop/app/kustomization.yaml": "resources: [../../gone]",
    }
    assert [each.position.file for each in findings(project(bootstrapped() | files))] == [
        "parked/shop/ks.yaml"
    ]


def test_what_kustomize_would_lose_is_a_warning_only_under_a_controller(project):
    secret = manifest("Secret", "s", namespace="default", stringData={"a": "b"})
    merging = "{resources: [s.yaml], secretGenerator: [{name: s, behavior: merge, literals: [c=d]}]}"
    root = project({"app/s.yaml": secret, "app/kustomization.yaml": merging})
    assert findings(root) == []
    project(bootstrapped() | {"clusters/prod/app.yaml": flux_kustomization("app", "./app")})
    assert [each.code for each in findings(root)] == ["kustomize-loses-data"]


def test_a_misspelt_field_is_one_finding_although_it_leaves_a_reference_behind(project):
    kustomization = "{resources: [pod.yaml], configMapGenerator: [{name: s, namespace: default}]}"
    misspelt = pod(configMapRef={"name": "s"}).replace("envFrom", "envFrm")
    root = project({"kustomization.yaml": kustomization, "pod.yaml": misspelt})
    assert [each.code for each in findings(root)] == ["invalid-field"]


def test_what_lies_below_a_path_with_an_unknown_variable_may_be_deployed(project):
    files = {f"{top}/prod/shop/kustomization.yaml": "resources: [gone.yaml]" for top in ("teams", "other")}
    files |= {
        "clusters/prod/units.yaml": flux_kustomization("units", "./units", postBuild=FROM_THE_CLUSTER),
        "units/shop.yaml": flux_kustomization("shop", "./teams/${CLUSTER}/shop"),
    }
    found = findings(project(bootstrapped() | files))
    undeployed = [each.position.file for each in found if each.code == "not-deployed"]
    assert undeployed == ["other/prod/shop/kustomization.yaml"]
