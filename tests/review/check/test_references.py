"""References that name nothing are warnings only where the evidence is strong."""

import pytest

from krm.base.suggestion import typo_of
from tests.review.check.samples import bootstrapped, config_map, documents, findings, release, source
from tests.review.repositories import flux_kustomization, manifest

CHART = source("oven", "OCIRepository", "default")
OUT_OF_SIGHT = documents(source("theirs"), flux_kustomization("theirs", "./far/away", "theirs"))


def said(project, *texts):
    root = project(bootstrapped() | {"clusters/prod/all.yaml": documents(*texts)})
    return [(each.code, each.help.partition(",")[0]) for each in findings(root)]


def values_from(kind, name, **more):
    return release("oven", valuesFrom=[{"kind": kind, "name": name, **more}])


@pytest.mark.parametrize(
    ("texts", "help"),
    [
        ([CHART, release("ovne")], 'did you mean "oven"?'),
        ([source("oven", "OCIRepository"), release("oven")], 'there is one in the namespace "flux-system"'),
        (
            [source("oven", namespace="default"), release("oven")],
            "there is a GitRepository of that name; did you mean that kind?",
        ),
        (
            [CHART, config_map("values"), values_from("Secret", "values")],
            "there is a ConfigMap of that name; did you mean that kind?",
        ),
        (
            [
                CHART,
                manifest("ExternalSecret", "token", "external-secrets.io/v1", "default"),
                values_from("Secret", "tokn"),
            ],
            'did you mean "token"?',
        ),
    ],
)
def test_a_near_miss_is_a_warning_even_if_much_is_out_of_sight(texts, help, project):
    assert said(project, OUT_OF_SIGHT, *texts) == [("flux-reference-missing", help)]


@pytest.mark.parametrize(
    ("texts", "code"),
    [
        (
            [release("oven"), release("second", chartRef={"kind": "OCIRepository", "name": "oven"})],
            "flux-reference-missing",
        ),
        ([CHART, values_from("ConfigMap", "nowhere")], "flux-reference-missing"),
        ([CHART, release("oven", dependsOn=[{"name": "nobody"}])], "flux-dependency-missing"),
    ],
)
def test_without_one_it_takes_a_cluster_that_is_all_visible(texts, code, project):
    assert said(project, *texts) == [(code, "if the cluster has it")]
    assert said(project, OUT_OF_SIGHT, *texts) == []


@pytest.mark.parametrize(
    "text",
    [
        values_from("Secret", "by-hand"),
        values_from("ConfigMap", "maybe", optional=True),
        values_from("ConfigMap", "${NAME}"),
    ],
)
def test_what_may_well_exist(text, project):
    assert said(project, CHART, text) == []


def test_the_one_missing_source_among_many(project):
    pairs = [
        each for n in range(4) for each in (source(f"app{n}", "OCIRepository", "default"), release(f"app{n}"))
    ]
    assert said(project, OUT_OF_SIGHT, *pairs, release("forgotten")) == [
        ("flux-reference-missing", "if the cluster has it")
    ]


def test_a_failure_is_reported_without_its_consequences(project):
    assert [code for code, _ in said(project, flux_kustomization("sources", "./gone"), release("oven"))] == [
        "path-missing"
    ]


def test_releases_that_wait_for_each_other(project):
    charts = [source(name, "OCIRepository", "default") for name in "ab"]
    releases = [release(name, dependsOn=[{"name": other}]) for name, other in ("ab", "ba")]
    assert [code for code, _ in said(project, *charts, *releases)] == ["flux-dependency-cycle"]


def test_namespaces(project):
    made = [manifest("Namespace", name) for name in ("bakery", "team-a", "dairy", "mill")]
    assert said(project, *made, config_map("a", "bakry")) == [("namespace-missing", 'did you mean "bakery"?')]
    assert said(project, *made, config_map("a", "team-b")) == []
    app = [source("oven", "OCIRepository", "kitchen"), release("oven", "kitchen")]
    assert said(project, *made, *app) == [("namespace-missing", "add a Namespace")]
    assert said(project, *app) == []
    assert (
        said(
            project,
            *made,
            CHART,
            release("oven", targetNamespace="kitchen", install={"createNamespace": True}),
        )
        == []
    )


@pytest.mark.parametrize(
    ("name", "meant", "is_typo"),
    [
        *((name, "security", True) for name in ("secuirty", "securty", "securityy", "sekurity", "Security")),
        ("cert_manager", "cert-manager", True),
        ("team-a", "team-b", False),
        ("worker1", "worker2", False),
        ("app-dev", "app-prod", False),
        ("db", "dc", False),
    ],
)
def test_typos(name, meant, is_typo):
    assert (typo_of(name, [meant]) == meant) == is_typo
