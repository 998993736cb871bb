"""The `apiVersion` of a Chart.yaml, of which only the program of Helm 4 refuses an odd one."""

import json

import pytest

from tests.review.check.samples import application, bootstrapped, release
from tests.support.charts import below, chart_files
from tests.support.peers import require


def files_with(api_version):
    return chart_files(more={"Chart.yaml": f"apiVersion: {api_version}\nname: echo\nversion: 1.0.0\n"})


@pytest.mark.parametrize("api_version", ["1", "v3", "helm.sh/v2", "v1", '""'])
def test_a_chart_of_any_api_version_is_rendered(render, api_version):
    assert [each["data"]["chart"] for each in render(files_with(api_version))] == ["1.0.0"]


def flux():
    source = {"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"}
    declaration = json.loads(release("echo", chart={"spec": {"chart": "./echo", "sourceRef": source}}))
    del declaration["spec"]["chartRef"]
    return bootstrapped() | {"clusters/prod/echo.yaml": json.dumps(declaration)}


def argocd():
    return {"argocd/echo.yaml": application("echo", "echo")}


@pytest.mark.parametrize(
    ("deployer", "api_version", "expected"),
    [
        (flux, "1", []),
        (argocd, "1", ["warning argocd-chart-api-version"]),
        (argocd, "v1", []),
        (argocd, "[v2]", ["error helm-failed"]),
    ],
)
def test_only_argo_cd_may_refuse_an_odd_one(project, krm, deployer, api_version, expected):
    require("helm")
    project(deployer() | below("echo", files_with(api_version)))
    found = json.loads(krm("check", "--enable-helm", "--format", "json").stdout)["findings"]
    assert [f"{each['severity']} {each['code']}" for each in found] == expected
