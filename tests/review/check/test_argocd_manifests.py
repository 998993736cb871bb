"""Mistakes that Argo CD applies, or passes over, without a word."""

import json

import pytest

from tests.review.repositories import manifest

MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {}}}\n"


def application(name, namespace="argocd"):
    source = {"repoURL": "https://git.invalid/fleet", "path": "app"}
    destination = {"server": "https://kubernetes.default.svc", "namespace": name}
    spec = {"project": "default", "source": source, "destination": destination}
    return manifest("Application", name, "argoproj.io/v1alpha1", namespace, spec=spec)


@pytest.fixture
def check(project, krm, monkeypatch):
    def run(files):
        monkeypatch.chdir(project({"app/map.yaml": MAP.format("a")} | files))
        return json.loads(krm("check", "--format", "json").stdout)["findings"]

    return run


@pytest.mark.parametrize(
    ("text", "help"),
    [
        (MAP.format("a") + MAP.format("b"), 'put "---" between two objects'),
        (MAP.format("a") + "data: {a: b, a: c}", "remove one of them"),
        (MAP.format("a") + "data: {a: b, a: b}", None),
    ],
)
def test_a_repeated_key_loses_a_value(check, text, help):
    found = check({"apps/a.yaml": application("a"), "app/map.yaml": text})
    expected = [("warning", "key-repeated", help)] * bool(help)
    assert [(each["severity"], each["code"], each["help"]) for each in found] == expected


@pytest.mark.parametrize(
    ("namespaces", "is_odd"),
    [
        (["argocd"] * 4 + ["default"], True),
        (["argocd"] * 2 + ["default"], False),
        (["argocd"] * 4 + ["team"] * 2, False),
        (["argocd"] * 4 + ["team-gitops"], False),
    ],
)
def test_one_application_outside_the_namespace_of_all_others(check, namespaces, is_odd):
    found = check({f"apps/{n}/app.yaml": application(f"a{n}", each) for n, each in enumerate(namespaces)})
    assert [each["code"] for each in found] == ["argocd-namespace-unwatched"] * is_odd
