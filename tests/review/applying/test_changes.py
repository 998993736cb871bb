"""What a diff shows as not applied, and what it marks as made anew."""

import json

import pytest

from krm.gitops.core.field_patterns import parse_jq_path, parse_pointer, with_old_values
from tests.gitops.argocd.repositories import application, application_set, listed, manifest, settings
from tests.gitops.argocd.sync_cases import SLICE, config, definition, job, marked, web
from tests.review.applying.clusters import (
    annotated,
    argocd,
    changes,
    flux,
    in_namespace,
    kustomization,
    release,
    source,
)
from tests.support.charts import below, chart_files

FLUX = "kustomize.toolkit.fluxcd.io"
CLAIM = json.dumps(manifest("PersistentVolumeClaim", "data"))


def chart(version="1.0.0", name="echo", text="1", crd="a"):
    files = {"crds/a.yaml": json.dumps(annotated(definition("toys.example"), {"a": crd}))}
    hook = annotated(config("hook", a=text), {"helm.sh/hook": "post-install"})
    return below(
        "chart", chart_files(name, version, files, a=json.dumps(config(a=text)), b=json.dumps(hook), c=CLAIM)
    )


@pytest.mark.parametrize(
    ("mark", "on_update", "on_creation"),
    [
        ("ssa: IfNotPresent", "skipped", "added"),
        ("ssa: ignore", "skipped", "skipped"),
        ("ssa: Merge", "changed", "added"),
    ],
)
def test_marks_that_make_flux_skip(mark, on_update, on_creation, tmp_path):
    marks = dict([f"{FLUX}/{mark}".split(": ")])
    old, new, fresh = (annotated(in_namespace(each), marks) for each in (job("a:1"), job("a:2"), config()))
    found = changes(tmp_path, flux(app=[old]), flux(app=[new, fresh]))
    assert (found["migrate"].action, found["settings"].action) == (on_update, on_creation)
    assert bool(found["migrate"].alerts) == (on_update == "changed")


def test_a_release_that_is_not_updated_holds_back_its_objects(tmp_path):
    old, new = (
        flux(app=[annotated(release(values={"a": each}), {f"{FLUX}/ssa": "IfNotPresent"})])
        | below("chart", chart_files())
        for each in (1, 2)
    )
    assert "IfNotPresent" in changes(tmp_path, old, new)["web"].notes[0]


def test_fields_that_a_kustomization_ignores(tmp_path):
    unit = kustomization("app", ignore=[{"paths": ["/spec/replicas"], "target": {"kind": "Deployment"}}])
    old, scaled, both = (
        flux(unit, app=[in_namespace(web(**each))])
        for each in ({"replicas": 1}, {"replicas": 2}, {"paused": True})
    )
    assert changes(tmp_path / "1", old, scaled)["web"].action == "skipped"
    change = changes(tmp_path / "2", old, both)["web"]
    assert change.action == "changed" and "spec.ignore" in change.notes[0]


@pytest.mark.parametrize(
    ("spec", "version", "action"),
    [
        ({}, "1.0.0", "skipped"),
        ({}, "1.0.1", "changed"),
        ({"reconcileStrategy": "Revision"}, "1.0.0", "changed"),
    ],
)
def test_a_chart_in_git_needs_a_new_version(spec, version, action, tmp_path):
    files = flux(app=[release(chart=spec)])
    found = changes(tmp_path, files | chart(), files | chart(version, text="2"))
    assert (found["settings"].action, found["hook"].action) == (action, "skipped")


def test_a_change_that_waits_for_a_version_keeps_its_dangers(tmp_path):
    old, new = (
        flux(app=[release()]) | below("chart", chart_files(a=json.dumps(job(image)), **more))
        for image, more in (("a:1", {"b": CLAIM}), ("a:2", {}))
    )
    found = changes(tmp_path, old, new)
    assert (found["migrate"].action, found["migrate"].alerts) == ("skipped", ("spec.template is immutable",))
    assert found["data"].action == "deleted" and found["data"].alerts and "not yet" in found["data"].notes[-1]


def test_new_values_are_applied_to_the_old_chart(tmp_path):
    found = changes(
        tmp_path, flux(app=[release()]) | chart(), flux(app=[release(values={"a": 1})]) | chart(text="2")
    )
    assert found["settings"].action == "changed" and "old chart" in found["settings"].notes[0]


@pytest.mark.parametrize(("policy", "action"), [("Create", "skipped"), ("CreateReplace", "changed")])
def test_crds_on_an_upgrade(policy, action, tmp_path):
    files = flux(app=[release(upgrade={"crds": policy})])
    assert (
        changes(tmp_path, files | chart(), files | chart("2.0.0", crd="b"))["widgets.toys.example"].action
        == action
    )


@pytest.mark.parametrize(("strategy", "count"), [("Reinstall", 2), ("InPlaceUpdate", 0)])
def test_a_chart_of_another_name_is_uninstalled_first(strategy, count, tmp_path):
    files = flux(app=[release(upgrade={"chartNameChangeStrategy": strategy})])
    found = changes(tmp_path, files | chart(), files | chart(name="other"))
    assert [alert for each in found.values() for alert in each.alerts] == [
        "a new chart name uninstalls the release, and then installs it again",
        "the uninstall deletes 1 PersistentVolumeClaim",
    ][:count]


@pytest.mark.parametrize(
    ("url", "is_danger"), [("oci://mirror.invalid/web", False), ("oci://r.invalid/store", True)]
)
def test_the_name_of_a_chart_in_a_registry(url, is_danger, tmp_path):
    own = release(chartRef={"kind": "OCIRepository", "name": "charts"})
    old, new = (flux(app=[own, source("OCIRepository", url=each)]) for each in ("oci://r.invalid/web", url))
    assert any(each.alerts for each in changes(tmp_path, old, new).values()) == is_danger


@pytest.mark.parametrize("prunes", [True, False])
def test_a_renamed_kustomization_makes_its_workloads_anew(prunes, tmp_path):
    objects = [in_namespace(web()), in_namespace(config())]
    old, new = (flux(kustomization(name, path="./app", prune=prunes), app=objects) for name in "ab")
    found = changes(tmp_path, old, new)
    assert (found["web"].action, bool(found["web"].alerts), found["settings"].alerts) == ("moved", prunes, ())


def test_a_forced_resource_set_recreates(tmp_path):
    def files(image):
        body = manifest(
            "ResourceSet", "set", "fluxcd.controlplane.io/v1", spec={"resources": [in_namespace(job(image))]}
        )
        return flux(app=[annotated(in_namespace(body), {"fluxcd.controlplane.io/force": "enabled"})])

    change = changes(tmp_path, files("a:1"), files("a:2"))["migrate"]
    assert not change.alerts and "made again" in change.notes[0]


def test_an_excluded_kind_is_neither_created_nor_pruned(tmp_path):
    own = application("app", "app", spec={"syncPolicy": {"automated": {"prune": True}}})
    without, with_slice = argocd(own, app=[config()]), argocd(own, app=[config(), SLICE])
    assert changes(tmp_path / "1", without, with_slice)["db"].action == "skipped"
    assert changes(tmp_path / "2", with_slice, without)["db"].action == "left"


def test_a_misspelt_hook_is_never_applied(tmp_path):
    found = changes(tmp_path, argocd(app=[config()]), argocd(app=[config(), marked(job(), hook="presync")]))
    assert found["migrate"].action == "skipped"


def test_differences_that_the_settings_ignore(tmp_path):
    entries = settings(
        {"resource.customizations.ignoreDifferences.ConfigMap": "jqPathExpressions: ['.data[\"a\"]']"}
    )
    old, new = (argocd(application("app", "app"), entries, app=[config(a=each)]) for each in "12")
    assert changes(tmp_path, old, new)["settings"].action == "skipped"


def test_an_application_set_that_only_creates(tmp_path):
    policy = {"applicationsSync": "create-only"}
    old, new = (
        argocd(
            application_set([listed({"name": "app"})], path=path, syncPolicy=policy),
            a=[config()],
            b=[config()],
        )
        for path in "ab"
    )
    assert changes(tmp_path, old, new)["app"].action == "skipped"


OLD = {"a": {"x/y": 1}, "list": [{"name": "p", "v": 1}, {"name": "q", "v": 1}]}
NEW = {"b": {"c": 2}, "list": [{"name": "q", "v": 2}, {"name": "p", "v": 3}]}


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (parse_pointer("/a/x~1y"), NEW | {"a": {"x/y": 1}}),
        (parse_pointer("/b/c"), {"list": NEW["list"]}),
        (parse_pointer("/absent/c"), NEW),
        (parse_pointer("/list/1/v"), NEW | {"list": [{"name": "q", "v": 2}, {"name": "p", "v": 1}]}),
        (parse_jq_path(".list[]?.v"), NEW | {"list": [{"name": "q", "v": 1}, {"name": "p", "v": 1}]}),
        (
            parse_jq_path('.list[] | select(.name == "q") | .v'),
            NEW | {"list": [{"name": "q", "v": 1}, NEW["list"][1]]},
        ),
    ],
)
def test_field_patterns(pattern, expected):
    assert with_old_values(OLD, NEW, pattern) == expected


@pytest.mark.parametrize("expression", ["", ".a | keys", ".a, .b", "select(.a > 1)"])
def test_other_jq_is_not_guessed(expression):
    assert parse_jq_path(expression) is None
