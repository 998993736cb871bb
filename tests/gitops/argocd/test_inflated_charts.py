"""The `helmCharts` of a kustomization get stand-ins for random values in a review, and none in a build."""

import pytest

from tests.gitops.argocd.repositories import application, commit, manifest, write
from tests.support.peers import require

SECRET = """apiVersion: v1
kind: Secret
metadata: {name: login, namespace: {{ .Release.Namespace }}}
stringData: {user: shop, password: {{ randAlphaNum 16 }}}
"""
KUSTOMIZATION = {"helmCharts": [{"name": "shop", "releaseName": "shop"}], "resources": ["map.yaml"]}
FILES = {
    "app.yaml": application("shop", "shop"),
    "shop/kustomization.yaml": KUSTOMIZATION,
    "shop/map.yaml": manifest("ConfigMap", "a"),
    "shop/charts/shop/Chart.yaml": {"apiVersion": "v2", "name": "shop", "version": "1.0.0"},
    "shop/charts/shop/values.yaml": {},
    "shop/charts/shop/templates/secret.yaml": SECRET,
}


@pytest.fixture(autouse=True)
def _helm():
    require("helm")


@pytest.mark.parametrize("is_deployed", [True, False])
def test_a_random_value_is_no_change(krm, tmp_path, is_deployed):
    commit(tmp_path, {name: each for name, each in FILES.items() if is_deployed or name != "app.yaml"})
    write(tmp_path, {"shop/map.yaml": manifest("ConfigMap", "b")})
    report = krm("diff", "--base", "HEAD", "--enable-helm").stdout
    assert "+ added ConfigMap" in report
    assert ("! changed Secret" in report) == is_deployed
    assert "password:" not in report


@pytest.mark.parametrize("is_fixed", [True, False])
def test_argo_cd_draws_it_again_unless_a_patch_fixes_it(krm, tmp_path, is_fixed):
    patch = {"target": {"kind": "Secret"}, "patch": "- {op: replace, path: /stringData/password, value: a}"}
    commit(tmp_path, FILES | {"shop/kustomization.yaml": KUSTOMIZATION | {"patches": [patch] * is_fixed}})
    report = krm("check", "--enable-helm").stdout
    assert ("the chart fills password of Secret" in report) != is_fixed
    assert "0 errors" in report


def test_a_build_has_real_values(krm, tmp_path):
    commit(tmp_path, FILES)
    for command in ("build", "shop"), ("argocd", "build", "app.yaml"):
        first, second = (krm(*command, "--enable-helm").stdout for _ in range(2))
        assert "password" in first and first != second and "random-values" not in first


def test_a_stand_in_hides_no_wrong_argument(krm, tmp_path):
    template = '{{ $cert := genSelfSignedCert "shop" (list "10.0.0.1/32") nil 1 }}'
    commit(tmp_path, FILES | {"shop/charts/shop/templates/tls.yaml": template})
    assert "error[helm-failed]" in krm("check", "--enable-helm").stdout
