"""A slip in a Flux repository gets one finding, with help that names its cause."""

import pytest

from tests.review.check.samples import bootstrapped, config_map, documents, findings, problems
from tests.review.repositories import flux_kustomization, manifest

APP = {"apps/shop/app/map.yaml": config_map("shop")}


def said(project, *texts):
    root = project(bootstrapped() | APP | {"clusters/prod/all.yaml": documents(*texts)})
    return [(each.code, each.help) for each in findings(root)]


def shop(path="./apps/shop/app", **spec):
    return flux_kustomization("shop", path, **spec)


def test_a_typo_in_the_middle_of_a_path(project):
    assert said(project, shop("./apps/shpo/app")) == [("path-missing", 'did you mean "apps/shop"?')]


@pytest.mark.parametrize(
    ("kind", "namespace", "help"),
    [
        ("Secret", "flux-system", "there is a ConfigMap of that name; did you mean that kind?"),
        (
            "ConfigMap",
            "default",
            'there is one in the namespace "default", but Flux looks only in "flux-system"',
        ),
    ],
)
def test_variables_of_another_kind_or_namespace(kind, namespace, help, project):
    user = shop(postBuild={"substituteFrom": [{"kind": kind, "name": "site"}]})
    assert said(project, user, config_map("site", namespace)) == [("flux-variables-missing", help)]


@pytest.mark.parametrize(("name", "is_typo"), [("tenant", False), ("teannt", True), ("by-terraform", False)])
def test_the_account_of_a_tenant(name, is_typo, project):
    account = manifest("ServiceAccount", "tenant", namespace="flux-system")
    expected = [("flux-reference-missing", 'did you mean "tenant"?')] * is_typo
    assert said(project, shop(serviceAccountName=name), account) == expected


def test_a_flux_kustomization_with_the_api_version_of_kustomize(project):
    wrong = shop().replace("kustomize.toolkit.fluxcd.io/v1", "kustomize.config.k8s.io/v1beta1")
    assert said(project, wrong) == [("flux-dropped", "write kustomize.toolkit.fluxcd.io/v1")]


def test_a_copied_cluster_that_still_syncs_the_original(project):
    original = bootstrapped() | {"clusters/prod/shop.yaml": shop()}
    copy = {path.replace("prod", "test"): text for path, text in original.items()}
    (found,) = findings(project(original | copy | APP))
    assert (found.code, found.position.file) == ("not-deployed", "clusters/test/flux-system/gotk-sync.yaml")
    assert found.message.endswith('syncs "./clusters/prod"')


def test_an_excluded_folder_that_a_cluster_uses_gives_errors_but_no_warnings(project):
    homeless = {"apps/shop/app/map.yaml": config_map("shop", None)}
    root = project(bootstrapped() | {"clusters/prod/shop.yaml": shop()} | homeless)
    assert problems(root) == [("flux-namespace-missing", "apps/shop/app/map.yaml")]
    assert problems(root, exclude=["/apps/shop/"]) == []
    project({"apps/shop/app/map.yaml": "a: ["})
    assert problems(root, exclude=["/apps/shop/"]) == [("yaml-syntax", "apps/shop/app/map.yaml")]
