"""The references in the values of an unrendered chart, wherever those are written."""

import json

import pytest

from tests.review.check.samples import URL, bootstrapped, config_map, documents, findings, release, source
from tests.review.check.test_evidence import CLUSTER, LARGE, commit, listing, said  # noqa: F401
from tests.review.repositories import flux_kustomization, manifest

LOGIN = manifest("Secret", "web-login", namespace="default", stringData={"user": "a"})
CHART = {"repoURL": "https://charts.invalid", "chart": "web", "targetRevision": "1.0.0"}
UMBRELLA = "apiVersion: v2\nname: web\nversion: 1.0.0\n"


def values(name, key="user"):
    return f"replicas: 1\nenv:\n  secretKeyRef:\n    name: {name}\n    key: {key}\n"


def application(*sources):
    destination = {"name": "in-cluster", "namespace": "default"}
    spec = {"project": "default", "destination": destination, "sources": [in_git("objects"), *sources]}
    return manifest("Application", "web", "argoproj.io/v1alpha1", "argocd", spec=spec)


def in_git(path):
    return {"repoURL": URL, "path": path, "ref": path}


def in_value_file(text):
    chart = CHART | {"helm": {"valueFiles": ["$objects/helm/values.yaml"]}}
    return {"app.yaml": application(chart), "helm/values.yaml": text}


def in_umbrella(text):
    return {"app.yaml": application(in_git("helm")), "helm/Chart.yaml": UMBRELLA, "helm/values.yaml": text}


def in_text(text):
    block = "".join(f"        {line}\n" for line in text.splitlines())
    return {
        "app.yaml": f"""\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {{name: web, namespace: argocd}}
spec:
  project: default
  destination: {{name: in-cluster, namespace: default}}
  sources:
  - {json.dumps(in_git("objects"))}
  - repoURL: https://charts.invalid
    chart: web
    targetRevision: 1.0.0
    helm:
      values: |
{block}"""
    }


def in_config_map(text, generator="configMapGenerator", **spec):
    entry = {"kind": "ConfigMap" if generator == "configMapGenerator" else "Secret", "name": "web-values"}
    return bootstrapped() | {
        "clusters/prod/apps.yaml": flux_kustomization("apps", "./objects"),
        "objects/kustomization.yaml": "resources: [login.yaml, web.yaml]\nnamespace: default\n"
        "generatorOptions: {disableNameSuffixHash: true}\n"
        f"{generator}: [{{name: web-values, files: [values.yaml]}}]",
        "objects/web.yaml": documents(
            source("web", "OCIRepository", "default"), release("web", valuesFrom=[entry], **spec)
        ),
        "objects/values.yaml": text,
    }


@pytest.fixture
def places(project):
    def run(files):
        found = findings(project({".git/HEAD": "", "objects/login.yaml": LOGIN} | files))
        return [(each.code, each.position.file, each.position.line) for each in found]

    return run


@pytest.mark.parametrize(
    ("written", "file", "start"),
    [
        (in_value_file, "helm/values.yaml", 0),
        (in_umbrella, "helm/values.yaml", 0),
        (in_text, "app.yaml", 13),
        (in_config_map, "objects/values.yaml", 0),
    ],
)
def test_a_finding_is_at_the_line_of_the_value(written, file, start, places):
    assert places(written(values("web-login"))) == []
    assert places(written(values("web-logni"))) == [("reference-misspelt", file, start + 4)]
    assert places(written(values("web-login", "name"))) == [("key-missing", file, start + 5)]


def test_inline_values_win(places):
    def inline(name):
        return {"values": {"env": {"secretKeyRef": {"name": name}}}}

    assert places(in_config_map(values("web-logni"), **inline("web-login"))) == []
    ((code, file, _),) = places(in_config_map(values("web-login"), **inline("web-logni")))
    assert (code, file) == ("reference-misspelt", "objects/web.yaml")


def test_the_values_in_a_secret_are_not_read(places):
    assert places(in_config_map(values("web-logni"), "secretGenerator")) == []


@pytest.mark.parametrize("other", [in_git("helm") | {"plugin": {}}, CHART | {"chart": "secrets"}])
def test_another_source_out_of_sight_may_make_what_the_values_name(other, places):
    chart = CHART | {"helm": {"valueFiles": ["$objects/helm/values.yaml"]}}
    files = in_value_file(values("web-logni")) | {"app.yaml": application(chart, other | {"ref": ""})}
    assert "reference-misspelt" not in [code for code, _, _ in places(files)]


def test_the_templates_of_a_chart_may_make_what_its_values_name(places):
    assert places(in_umbrella(values("web-logni")) | {"helm/templates/secret.yaml": ""}) == []


@pytest.mark.parametrize(("name", "is_mistake"), [("login", False), ("other", True), ("by-hand", True)])
def test_a_change_points_a_value_at_nothing(name, is_mistake, commit, said):  # noqa: F811
    def cache(text):
        chart = release("cache", valuesFrom=[{"kind": "ConfigMap", "name": "cache"}])
        objects = (
            source("cache", "OCIRepository", "default"),
            chart,
            config_map("cache", **{"values.yaml": text}),
        )
        return {"apps/cache.yaml": documents(*objects)}

    commit(CLUSTER | LARGE | cache("existingSecret: login"))
    commit(cache(f"existingSecret: {name}\nreplicas: 2"))
    assert (
        "warning reference-missing" in said("check", "--no-remote-bases", "--base", "HEAD^")
    ) == is_mistake


@pytest.mark.parametrize("written", [in_value_file, in_text, in_config_map])
@pytest.mark.parametrize(("again", "is_lost"), [("replicas: 2", True), ("replicas: 1", False)])
def test_a_repeated_key_loses_a_value(places, written, again, is_lost):
    found = places(written(f"{values('web-login')}{again}\n"))
    assert [code for code, *_ in found] == ["key-repeated"] * is_lost
