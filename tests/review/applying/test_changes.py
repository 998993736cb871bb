"""What a diff shows as not applied, and what it marks as made anew."""

import json

import pytest

from krm.gitops.core.field_patterns import parse_jq_path, parse_pointer, with_old_values
from tests.gitops.argocd.repositories import (
    application,
    application_set,
    commit,
    listed,
    manifest,
    settings,
    write,
)
from tests.gitops.argocd.sync_cases import SLICE, config, definition, job, marked, project, web
from tests.review.applying.clusters import (
    annotated,
    argocd,
    changes,
    codes,
    flux,
    in_namespace,
    kustomization,
    release,
    source,
)
from tests.support.charts import ECHO, below, chart_files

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


@pytest.mark.parametrize(("version", "action"), [("1.0.0", "skipped"), ("1.0.1", "changed")])
def test_a_release_that_is_not_updated_holds_back_its_objects(version, action, tmp_path):
    old, new = (
        flux(app=[annotated(release(values={"a": each}), {f"{FLUX}/ssa": "IfNotPresent"})])
        | below("chart", chart_files(version=each, echo=ECHO.replace("{{ .Release.Name }}", "echo")))
        for each in ("1.0.0", version)
    )
    new["app/objects.yaml"][0]["spec"]["values"]["b"] = 1
    change = changes(tmp_path, old, new)["echo"]
    assert change.action == action and "IfNotPresent" in change.notes[0]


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


@pytest.mark.parametrize("is_automated", [True, False])
def test_the_summary_says_that_an_image_may_wait(tmp_path, krm, is_automated):
    policy = {"automated": {}} if is_automated else {}
    commit(
        tmp_path, {"app.yaml": application("a", "a", spec={"syncPolicy": policy}), "a/job.yaml": job("a:1")}
    )
    write(tmp_path, {"a/job.yaml": job("a:2")})
    lines = krm("diff", "--base", "HEAD", "--summary").stdout.splitlines()
    assert ["perhaps not yet applied" in each for each in lines if "a:1 -> a:2" in each] == [not is_automated]


def test_a_change_that_waits_for_a_version_keeps_its_dangers(tmp_path):
    old, new = (
        flux(app=[release()]) | below("chart", chart_files(a=json.dumps(job(image)), **more))
        for image, more in (("a:1", {"b": CLAIM}), ("a:2", {}))
    )
    found = changes(tmp_path, old, new)
    assert (found["migrate"].action, found["migrate"].alerts) == ("skipped", ("spec.template is immutable",))
    assert found["data"].action == "deleted" and found["data"].alerts and "not yet" in found["data"].notes[-1]


@pytest.mark.parametrize(
    ("annotations", "action"), [({}, "deleted"), ({"helm.sh/resource-policy": "keep"}, "skipped")]
)
def test_an_object_that_becomes_a_hook_leaves_its_release(annotations, action, tmp_path):
    old, new = (
        flux(app=[release(chart={"reconcileStrategy": "Revision"})])
        | below("chart", chart_files(a=json.dumps(annotated(json.loads(CLAIM), annotations | more))))
        for more in ({}, {"helm.sh/hook": "pre-install"})
    )
    change = changes(tmp_path, old, new)["data"]
    assert (change.action, bool(change.alerts)) == (action, action == "deleted")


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


@pytest.mark.parametrize(
    ("annotations", "is_lost"),
    [
        ({"argocd.argoproj.io/hook": "PreSync"}, True),
        ({"helm.sh/hook": "pre-install", "helm.sh/hook-delete-policy": "hook-failed"}, False),
        ({"argocd.argoproj.io/hook": "PostDelete"}, False),
        ({"argocd.argoproj.io/sync-options": "Force=true,Replace=true"}, True),
        ({"argocd.argoproj.io/sync-options": "Replace=true"}, False),
    ],
)
def test_a_claim_that_each_sync_makes_anew(annotations, is_lost, tmp_path):
    plain = json.loads(CLAIM)
    claim = annotated(plain, annotations)
    first, second, third = (
        argocd(app=[one, config(a=a)]) for one, a in zip((plain, claim, claim), "112", strict=True)
    )
    for folder, sides in (("marked", (first, second)), ("untouched", (second, third))):
        change = changes(tmp_path / folder, *sides).get("data")
        assert len(change.alerts if change else ()) == is_lost


def test_an_application_that_goes_to_another_cluster(tmp_path):
    far = application("app", "app", spec={"destination": {"name": "far", "namespace": "shop"}})
    found = changes(tmp_path, argocd(app=[config()]), argocd(far, app=[config()]))
    assert "another cluster" in found["app"].alerts[0]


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


def parameters(**data):
    data = {f"applicationsetcontroller.{key.replace('_', '.')}": value for key, value in data.items()}
    return manifest("ConfigMap", "argocd-cmd-params-cm", data=data)


def argocd_chart(version):
    return application("argocd", url="https://charts.invalid", chart="argo-cd", targetRevision=version)


@pytest.mark.parametrize(
    ("own", "installation", "is_applied"),
    [
        ("create-only", parameters(policy=""), False),
        ("create-only", parameters(policy="sync"), True),
        ("create-only", parameters(policy="sync", enable_policy_override="true"), False),
        ("create-only", argocd_chart("7.8.2"), True),
        ("create-only", argocd_chart("9.1.0"), False),
        ("", parameters(policy="create-only"), False),
        ("", parameters(), True),
    ],
)
def test_an_application_set_that_only_creates(own, installation, is_applied, tmp_path):
    spec = {"syncPolicy": {"applicationsSync": own}} if own else {}
    source = {"spec": {"syncPolicy": {"automated": {"prune": True}}}}
    old, new = (
        argocd(
            application_set([listed({"name": "app"})], path=path, source=source, **spec),
            a=[config(), config("gone")],
            b=[config(a="2"), config("new")],
        )
        | {"install.yaml": installation}
        for path in "ab"
    )
    found = changes(tmp_path, old, new)
    expected = "changed changed deleted added" if is_applied else "skipped skipped left skipped"
    assert [found[name].action for name in ("app", "settings", "gone", "new")] == expected.split()
    assert codes(tmp_path / "c", new) == ["argocd-option-ignored"] * bool(own and is_applied)


@pytest.mark.parametrize(
    ("rule", "field", "is_in_doubt"),
    [
        ({"managedFieldsManagers": ["kube-controller-manager"]}, "replicas", True),
        ({"managedFieldsManagers": ["kube-controller-manager"]}, "minReadySeconds", False),
        ({"managedFieldsManagers": ["an-operator"]}, "minReadySeconds", True),
        ({"jqPathExpressions": [".spec.replicas | select(. > 1)"]}, "replicas", True),
        ({"jqPathExpressions": [".spec.replicas | select(. > 1)"]}, "minReadySeconds", False),
    ],
)
def test_fields_that_only_the_cluster_knows_to_be_ignored(rule, field, is_in_doubt, tmp_path):
    own = application("app", "app", spec={"ignoreDifferences": [{"group": "apps", "kind": "*", **rule}]})
    change = changes(tmp_path, *(argocd(own, app=[web(**{field: each})]) for each in (1, 2)))["web"]
    assert (change.action, "ignoreDifferences" in "".join(change.notes)) == ("changed", is_in_doubt)


def in_project(name="app", spec=(), **fields):
    return application(name, "app", spec={"project": "team", **dict(spec)}, **fields)


def team(**spec):
    return manifest(
        "AppProject", "team", "argoproj.io/v1alpha1", {"namespace": "argocd"}, spec=project(**spec)
    )


UNWATCHED = {"namespace": "kube-system"}
SILENCED = {"annotations": {"krm/silence": "argocd-namespace-unwatched"}}
CREATES_NAMESPACE = {"syncPolicy": {"syncOptions": ["CreateNamespace=true"]}}


@pytest.mark.parametrize(
    ("declared", "words"),
    [
        ((in_project(), team()), ""),
        ((in_project(spec=CREATES_NAMESPACE), team()), ""),
        ((in_project(), team(sourceRepos=[])), "does not permit the repository"),
        (
            (in_project(), team(namespaceResourceBlacklist=[{"group": "batch", "kind": "Job"}])),
            "the kind Job",
        ),
        ((in_project(spec={"project": "teams"}), team()), "nothing creates the project"),
        ((application("app", "app", metadata=UNWATCHED), settings({})), "watches only"),
        ((application("app", "app", metadata=UNWATCHED | SILENCED), settings({})), ""),
    ],
)
def test_nothing_of_a_refused_application_is_applied(declared, words, tmp_path):
    old = argocd(*declared, app=[job("a:1"), config(a="1")])
    found = changes(tmp_path, old, argocd(*declared, app=[job("a:2"), config(a="2"), web()]))
    actions = [found[name].action for name in ("migrate", "settings", "web")]
    assert actions == (["skipped"] * 3 if words else ["changed", "changed", "added"])
    assert words in "".join(found["web"].notes) and found["migrate"].alerts


@pytest.mark.parametrize(
    ("window", "waits"),
    [
        ({"kind": "allow", "schedule": "* * * * *", "applications": ["*"]}, False),
        ({"kind": "allow", "schedule": "0 9 * * *", "applications": ["a*"]}, True),
        ({"kind": "deny", "schedule": "0 9 * * *", "applications": ["b*"], "namespaces": ["shop"]}, True),
        ({"kind": "deny", "applications": ["b*"], "namespaces": ["shop"], "andOperator": True}, False),
    ],
)
def test_a_change_waits_for_a_sync_window(window, waits, tmp_path):
    old, new = (argocd(in_project(), team(syncWindows=[window]), app=[config(a=each)]) for each in "12")
    assert ("sync windows" in "".join(changes(tmp_path, old, new)["settings"].notes)) == waits


@pytest.mark.parametrize(("automated", "waits"), [(None, True), ({}, False), ({"enabled": False}, True)])
def test_a_change_waits_for_a_manual_sync(automated, waits, tmp_path):
    app = application("app", "app", spec={"syncPolicy": {"automated": automated}})
    old, new = (argocd(app, app=[config(a=each)]) for each in "12")
    assert ("synced by hand" in "".join(changes(tmp_path, old, new)["settings"].notes)) == waits


def test_a_refused_parent_creates_no_application_and_stops_none(tmp_path):
    def files(text, *more):
        inner = {"app": [application("old", "old"), *more], "old": [config(a=text)], "new": [web()]}
        return argocd(in_project(namespace="argocd"), team(sourceRepos=[]), **inner)

    found = changes(tmp_path, files("1"), files("2", application("new", "new")))
    assert [found[name].action for name in ("new", "web", "settings")] == ["skipped", "skipped", "changed"]


def test_an_application_that_moves_out_of_sight_of_argocd_loses_its_objects(tmp_path):
    kept = {"finalizers": ["resources-finalizer.argocd.argoproj.io"]}
    root = application(
        "root", "argocd", namespace="argocd", spec={"syncPolicy": {"automated": {"prune": True}}}
    )
    old, new = (
        argocd(application("app", "app", metadata=each), settings({}), app=[config()]) | {"root.yaml": root}
        for each in (kept, kept | UNWATCHED)
    )
    change = changes(tmp_path, old, new)["settings"]
    assert change.action == "skipped" and "former owner deletes it" in change.alerts[0]


def test_nothing_of_a_kustomization_that_the_lockdown_denies_is_applied(tmp_path):
    instance = manifest(
        "FluxInstance", "flux", "fluxcd.controlplane.io/v1", spec={"cluster": {"multitenant": True}}
    )
    old, new = (
        flux(platform=[in_namespace(instance, "flux-system"), kustomization("tenant", "shop")])
        | {"tenant/a.yaml": in_namespace(config(a=each))}
        for each in "12"
    )
    change = changes(tmp_path, old, new)["settings"]
    assert change.action == "skipped" and "lockdown" in change.notes[0]


@pytest.mark.parametrize(("namespace", "action"), [("shop", "changed"), ("bank", "skipped")])
def test_an_update_beyond_a_tenants_roles(namespace, action, tmp_path):
    subjects = [{"kind": "ServiceAccount", "name": "deployer"}]
    binding = manifest("RoleBinding", "rights", "rbac.authorization.k8s.io/v1", subjects=subjects)
    old, new = (
        flux(platform=[in_namespace(binding), kustomization("tenant", "shop", serviceAccountName="deployer")])
        | {"tenant/a.yaml": in_namespace(config(a=each), namespace)}
        for each in "12"
    )
    assert changes(tmp_path, old, new)["settings"].action == action


def test_a_new_unit_that_is_never_applied_adds_nothing(tmp_path):
    own = annotated(kustomization("app"), {f"{FLUX}/reconcile": "disabled"})
    old = flux(other=[in_namespace(web())])
    found = changes(tmp_path, old, old | flux(kustomization("other"), own, app=[in_namespace(config())]))
    assert (found["app"].action, found["settings"].action) == ("skipped", "skipped")


@pytest.mark.parametrize(("value", "waits"), [("true", True), ("1", True), ("yes", False)])
def test_an_application_that_skips_reconciling_is_suspended(value, waits, tmp_path):
    own = annotated(application("app", "app"), {"argocd.argoproj.io/skip-reconcile": value})
    old, new = (argocd(own, app=[config(a=each)]) for each in "12")
    assert ("resumed" in "".join(changes(tmp_path, old, new)["settings"].notes)) == waits


@pytest.mark.parametrize(("options", "action"), [([], "skipped"), (["ServerSideApply=true"], "changed")])
def test_an_object_that_grows_too_large_is_not_updated(options, action, tmp_path):
    own = application("app", "app", spec={"syncPolicy": {"syncOptions": options}})
    old, new = (argocd(own, app=[config(a="x" * size)]) for size in (1, 300_000))
    assert changes(tmp_path, old, new)["settings"].action == action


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
