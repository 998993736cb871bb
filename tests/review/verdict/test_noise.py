"""One cause gives one finding, what nothing deploys is no danger, and neither hides a real one."""

import json

import pytest

from tests.review.diff.running import cluster
from tests.review.repositories import flux_kustomization, manifest
from tests.review.verdict.random_repositories import (
    REMOTE_BASE,
    URL,
    application,
    claim,
    config_map,
    kustomization,
    release,
)

SHOP = cluster("prod", shop={}) | {
    "apps/shop/namespace.yaml": manifest("Namespace", "shop"),
    "apps/shop/data.yaml": claim("data"),
}


def dangers(report):
    return [each["name"] for each in report["changes"] if each["dangers"]]


def codes(report):
    return [each["code"] for each in report["findings"]]


def moved(files, folder):
    inside = {name: text for name, text in files.items() if name.startswith(f"{folder}/")}
    renamed = {name.replace(folder, f"{folder}2", 1): text for name, text in inside.items()}
    return dict.fromkeys(inside) | renamed


@pytest.fixture
def tidy(tmp_path):
    """Remove the folders that a change has emptied, as git does."""

    def run():
        for each in sorted(tmp_path.glob("apps/**/"), reverse=True):
            if not any(each.iterdir()):
                each.rmdir()

    return run


# Tests, examples and archives


@pytest.mark.parametrize("folder", ["tests", "storage/tests", "docs/examples/db", "archive/db"])
@pytest.mark.parametrize("is_listed", [False, True])
def test_a_deletion_among_examples_is_listed_but_no_danger(change, review, folder, is_listed):
    old = {f"{folder}/data.yaml": claim("data"), f"{folder}/a.yaml": config_map("a")}
    new = {f"{folder}/data.yaml": None}
    if is_listed:
        old[f"{folder}/kustomization.yaml"] = kustomization(resources=["a.yaml", "data.yaml"])
        new[f"{folder}/kustomization.yaml"] = kustomization(resources=["a.yaml"])
    change(old, new)
    report = review()
    (deleted,) = report["changes"]
    assert (report["status"], deleted["action"], deleted["dangers"]) == (0, "deleted", [])
    assert "may delete the data" in deleted["notes"][-1]
    assert review("--fail-on", "delete")["failures"] == {"delete": 1}
    assert review(folder)["failures"] == {"danger": 1}


@pytest.mark.parametrize(
    ("folder", "others"),
    [
        ("apps/test", {}),
        ("overlays/tests", {}),
        ("namespaces/tests", {}),
        ("examples/db", {"root.yaml": application("db", "examples/db")}),
        (
            "examples/db",
            {
                "root.yaml": application("db", "live"),
                "live/kustomization.yaml": kustomization(resources=[REMOTE_BASE, "../examples/db"]),
                "examples/db/kustomization.yaml": kustomization(resources=["data.yaml"]),
            },
        ),
        (
            "base",
            {
                "base/kustomization.yaml": kustomization(resources=["data.yaml"]),
                "examples/db/kustomization.yaml": kustomization(resources=["../../base"]),
            },
        ),
    ],
)
def test_what_may_be_live_stays_a_danger(change, review, folder, others):
    change({f"{folder}/data.yaml": claim("data")} | others, {f"{folder}/data.yaml": claim("other")})
    assert dangers(review()) == ["data"]


# A folder that did not build before


@pytest.mark.parametrize("new", [{}, {"db/data2.yaml": claim("data")}])
def test_a_file_that_a_broken_kustomization_still_lists_is_no_danger(change, review, new):
    old = {"db/kustomization.yaml": kustomization(resources=["data.yaml", "secret.yaml"])}
    change(old | {"db/data.yaml": claim("data")}, {"db/data.yaml": None} | new)
    report = review()
    assert dangers(report) == []
    assert "unreviewed" in report["failures"]
    assert report["files"][0]["reason"].endswith('now for another reason: "data.yaml" does not exist')
    assert review("--fail-on", "delete")["status"] == 1


def test_a_file_that_a_broken_kustomization_drops_is_a_danger(change, review):
    change(
        {"db/kustomization.yaml": kustomization(resources=["data.yaml", "x"]), "db/data.yaml": claim("data")},
        {"db/kustomization.yaml": kustomization(resources=["x"]), "db/data.yaml": None},
    )
    report = review()
    assert dangers(report) == ["data"]
    assert "fails on both sides" in report["files"][0]["reason"]


@pytest.mark.parametrize(("gone", "failure"), [([], "unreviewed"), (["db/data.yaml"], "danger")])
def test_manifests_that_outlast_their_kustomization_are_not_deleted(change, review, gone, failure):
    old = {"db/kustomization.yaml": kustomization(namespace="db", resources=["data.yaml"])}
    old |= {"db/data.yaml": claim("data"), "web/kustomization.yaml": kustomization(resources=[])}
    change(old, dict.fromkeys(["db/kustomization.yaml", *gone]))
    report = review()
    assert (report["failures"], len(report["changes"])) == ({failure: 1}, len(gone))
    assert not review("--fail-on", "delete")["passed"]


# A folder that is gone


@pytest.mark.parametrize("path", ["apps/web", "apps/web/manifests"])
@pytest.mark.parametrize("is_moved", [False, True])
def test_the_paths_in_a_folder_that_is_gone_are_one_finding(change, review, krm, tidy, path, is_moved):
    app = json.loads(application("web", path))
    chart = {"repoURL": "https://charts.example", "chart": "web", "targetRevision": "1.0.0"}
    chart["helm"] = {"valueFiles": ["$own/apps/web/values.yaml"]}
    app["spec"]["sources"] = [chart, {"repoURL": URL, "ref": "own"}, app["spec"].pop("source")]
    files = {"apps/web/values.yaml": "a: 1", f"{path}/a.yaml": config_map("a")}
    old = files | {"root.yaml": json.dumps(app, indent=1), "apps/README.md": ""}
    change(old, moved(files, "apps/web") if is_moved else dict.fromkeys(files))
    tidy()
    (finding,) = review()["findings"]
    assert (finding["code"], len(finding["also"])) == ("path-missing", 1)
    assert ("suggestion" in finding) == (is_moved and path == "apps/web")
    assert krm("diff", "--base", "HEAD", "--no-remote-bases").stderr.count("error[") == 1


def generated(**source):
    template = json.loads(application("{{path.basename}}", "{{path}}", **source))
    git = {"repoURL": URL, "revision": "HEAD", "directories": [{"path": "apps/*"}]}
    spec = {"generators": [{"git": git}], "template": {key: template[key] for key in ("metadata", "spec")}}
    body = manifest("ApplicationSet", "all", "argoproj.io/v1alpha1", "argocd", spec=spec)
    return {"set.yaml": json.dumps(json.loads(body), indent=1), "apps/web/a.yaml": config_map("a")}


@pytest.mark.parametrize(
    "old",
    [
        generated(helm={"releaseName": "a"}, kustomize={"namePrefix": "a"}),
        generated() | {"set.yaml": generated()["set.yaml"].replace('"{{path}}"', '"{{path}}/prod"')},
    ],
)
def test_an_old_error_stays_old_when_its_application_is_named_after_a_moved_folder(change, review, tidy, old):
    change(old, moved(old, "apps/web"))
    tidy()
    report = review()
    assert (codes(report), report["olderFindings"]) == ([], 1)


def test_an_old_error_stays_old_when_its_folder_is_moved_and_edited(change, review, tidy):
    old = generated() | {"set.yaml": generated()["set.yaml"].replace('"{{path}}"', '"{{path}}/prod"')}
    change(old, {"apps/web/a.yaml": None, "apps/site/a.yaml": config_map("a", "2")})
    tidy()
    assert codes(review()) == []


MISSPELT = {name: config_map(name).replace("\ndata:", "\ndta:") for name in "ab"}


@pytest.mark.parametrize(
    ("new", "expected"), [(MISSPELT["b"], []), (f"{config_map('a')}---\n{MISSPELT['b']}", ["invalid-field"])]
)
def test_an_old_error_stays_old_when_its_object_is_renamed(change, review, new, expected):
    change(SHOP | {"apps/shop/a.yaml": MISSPELT["a"]}, {"apps/shop/a.yaml": new})
    assert codes(review()) == expected


def test_an_error_that_passes_to_another_generated_application_is_new(change, review, tidy):
    old = {"set.yaml": generated()["set.yaml"].replace('"{{path}}"', '"{{path}}/prod"')}
    old |= {"apps/a/x.md": "", "apps/b/x.md": "", "apps/b/prod/a.yaml": config_map("b")}
    change(old, {"apps/b/prod/a.yaml": None, "apps/a/prod/a.yaml": config_map("a")})
    tidy()
    assert codes(review()) == ["path-missing"]


# Typos


@pytest.mark.parametrize(
    ("file", "right", "wrong"),
    [
        ("apps/shop/namespace.yaml", '"Namespace"', '"Namespacex"'),
        ("apps/shop/data.yaml", "VolumeClaim", "VolumeClam"),
        ("clusters/prod/shop.yaml", '"Kustomization"', '"Kustomisation"'),
        ("clusters/prod/shop.yaml", "kustomize.toolkit", "kustomise.toolkit"),
    ],
)
def test_a_misspelt_type_is_one_finding_and_fails_every_gate(change, review, krm, file, right, wrong):
    change(SHOP, {file: SHOP[file].replace(right, wrong)})
    report = review()
    assert (codes(report), dangers(report), report["failures"]) == (["invalid-api"], [], {"error": 1})
    assert "change-dangerous" not in krm("review", "--base", "HEAD", "--format", "github").stdout
    assert dangers(review("--fail-on", "danger"))
    for cause in ("danger", "delete"):
        assert cause in review("--fail-on", cause)["failures"]


@pytest.mark.parametrize("settings", [{"silence": ["invalid-api"]}, {"severity": {"invalid-api": "warning"}}])
def test_the_danger_of_a_misspelt_kind_stands_if_its_finding_passes(change, review, settings):
    old = SHOP | {".krm.yaml": json.dumps({"apiVersion": "krm/v1", **settings})}
    change(old, {"apps/shop/data.yaml": claim("data").replace("VolumeClaim", "VolumeClam")})
    assert review()["failures"] == {"danger": 1}


@pytest.mark.parametrize("typo", [("VolumeClaim", "VolumeClam"), ("1Gi", "1Gx")])
@pytest.mark.parametrize(("folder", "expected"), [("shop", []), ("db", ["more"])])
def test_an_error_holds_back_the_deletions_of_its_own_unit_only(change, review, typo, folder, expected):
    more = f"apps/{folder}/more.yaml"
    old = SHOP | cluster("prod", shop={}, db={}) | {"apps/db/a.yaml": config_map("a"), more: claim("more")}
    change(old, {"apps/shop/data.yaml": claim("data").replace(*typo), more: None})
    assert dangers(review()) == expected
    assert "more" in dangers(review("--fail-on", "danger"))


@pytest.mark.parametrize("kind", ["HelmRepository", "GitRepository"])
def test_a_reference_to_an_object_with_a_misspelt_kind_is_no_further_finding(change, review, kind):
    spec = {"interval": "1m", "url": "https://charts.example"}
    source = manifest(kind, "charts", "source.toolkit.fluxcd.io/v1", "flux-system", spec=spec)
    user = release("web") if kind == "HelmRepository" else flux_kustomization("theirs", "./", "charts")
    old = SHOP | {"apps/shop/source.yaml": source, "apps/shop/user.yaml": user}
    change(old, {"apps/shop/source.yaml": source.replace(kind, f"{kind}x")})
    assert [each["code"] for each in review()["findings"] if each["severity"] != "info"] == ["invalid-api"]


@pytest.mark.parametrize(
    ("mode", "size", "failures"),
    [
        ("ReadWriteOnse", "1Gi", {"error": 1}),
        ("readwriteonce", "1Gi", {"error": 1}),
        ("ReadWriteMany", "1Gi", {"danger": 1}),
        ("ReadWriteMany", "1Gx", {"error": 1, "danger": 1}),
    ],
)
def test_an_invalid_value_in_an_immutable_field_is_one_finding(change, review, mode, size, failures):
    change(SHOP, {"apps/shop/data.yaml": claim("data").replace("ReadWriteOnce", mode).replace("1Gi", size)})
    assert review()["failures"] == failures
    assert review("--fail-on", "danger")["failures"] == {"danger": 1}


@pytest.mark.parametrize("field", ["kind", "apiVersion"])
def test_a_root_that_loses_its_type_is_an_error(change, review, field):
    body = json.loads(application("db", "db"))
    old = {"units/db.yaml": json.dumps(body), "units/web.yaml": application("web", "web")}
    del body[field]
    change(
        old | {"db/a.yaml": claim("a"), "web/b.yaml": config_map("b")}, {"units/db.yaml": json.dumps(body)}
    )
    assert review()["failures"]["error"] == 1


@pytest.mark.parametrize(
    ("text", "failures"),
    [
        (claim("${APP}"), {"error": 1}),
        (manifest("Role", "${APP}", "rbac.authorization.k8s.io/v1", "shop"), {}),
        (manifest("ClusterRole", "a", "rbac.authorization.k8s.io/v1", "${APP}"), {}),
    ],
)
def test_a_name_that_is_no_longer_substituted_is_an_error(change, review, text, failures):
    old = (
        SHOP
        | cluster("prod", shop={"postBuild": {"substitute": {"APP": "web"}}})
        | {"apps/shop/a.yaml": text}
    )
    change(old, cluster("prod", shop={}))
    report = review()
    assert (codes(report), report["failures"]) == (["flux-substitution-off"], failures)


@pytest.mark.parametrize(("kind", "failures"), [("GitRepository", {"error": 1}), ("OCIRepository", {})])
def test_a_name_in_an_artifact_may_be_substituted_before_it_is_pushed(change, review, kind, failures):
    file = "clusters/prod/shop.yaml"
    change(SHOP | {file: SHOP[file].replace("GitRepository", kind)}, {"apps/shop/a.yaml": claim("${APP}")})
    report = review()
    assert (codes(report), report["failures"]) == (["flux-substitution-off"], failures)


def custom(group, **kinds):
    return {
        f"apps/shop/{name}.yaml": manifest(kind, name, f"{group}/v1", "shop") for name, kind in kinds.items()
    }


@pytest.mark.parametrize(
    ("group", "old", "new", "meant"),
    [
        ("gateway.networking.k8s.io", {"a": "HTTPRoute"}, {"a": "HTTPRoutee"}, "HTTPRoute"),
        ("shop.example", {"a": "Widget", "b": "Widget"}, {"a": "Wigdet"}, "Widget"),
        ("shop.example", {"a": "Widget", "b": "Widget"}, {"c": "widget"}, "Widget"),
        # The typo is corrected, or there is too little to go by.
        ("gateway.networking.k8s.io", {"a": "HTTPRoutee", "b": "HTTPRoutee"}, {"a": "HTTPRoute"}, None),
        ("shop.example", {"a": "Wigdet"}, {"a": "Widget"}, None),
        ("shop.example", {"a": "Wigdet", "b": "Widget"}, {"a": "Widget"}, None),
        ("shop.example", {"a": "Widget"}, {"b": "Midget"}, None),
        # Real kinds that are one letter apart.
        ("metrics.example", {"a": "VMAgent", "b": "VMAgent"}, {"a": "VLAgent"}, None),
        ("shop.example", {"a": "Database", "b": "Database"}, {"c": "XDatabase"}, None),
        ("shop.example", {"a": "Role", "b": "Role"}, {"c": "Roles"}, None),
    ],
)
def test_a_misspelt_kind_without_a_schema(change, review, group, old, new, meant):
    change(SHOP | custom(group, **old), custom(group, **new))
    found = [(each["severity"], each["suggestion"]["meant"]) for each in review()["findings"]]
    assert found == ([("warning", meant)] if meant else [])


def test_an_error_that_passes_from_a_removed_folder_to_an_unrelated_one_is_new(change, review, tidy):
    old = generated() | {"set.yaml": generated()["set.yaml"].replace('"{{path}}"', '"{{path}}/prod"')}
    change(old, {"apps/web/a.yaml": None, "apps/pay/a.yaml": claim("b")})
    tidy()
    assert codes(review()) == ["path-missing"]


def overlay(name, *, is_mended=False, is_namespaced=True):
    mend = [{"target": {"kind": "ConfigMap"}, "patch": "- {op: remove, path: /dta}"}] * is_mended
    namespace = {"namespace": name} if is_namespaced else {}
    return {
        f"apps/{name}/kustomization.yaml": kustomization(resources=["../../base"], patches=mend, **namespace)
    }


BROKEN_BASE = {
    "base/kustomization.yaml": kustomization(resources=["a.yaml"]),
    "base/a.yaml": manifest("ConfigMap", "a", dta={"a": "b"}),
}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (overlay("dev") | overlay("prod", is_mended=True), overlay("dev", is_mended=True) | overlay("prod")),
        (overlay("dev"), overlay("prod")),
        (overlay("dev", is_namespaced=False), overlay("prod", is_namespaced=False)),
        (cluster("one", dev={}, prod={}) | overlay("dev") | overlay("prod", is_mended=True), overlay("prod")),
    ],
)
def test_an_old_error_that_reaches_a_further_build_is_new(change, review, old, new):
    change(BROKEN_BASE | old, new)
    assert "invalid-field" in codes(review())


def test_an_old_error_stays_old_when_its_overlay_moves(change, review, tidy):
    old = BROKEN_BASE | overlay("dev")
    change(old, moved(old, "apps/dev"))
    tidy()
    assert codes(review()) == []


def test_a_danger_is_not_put_down_to_the_error_of_a_namesake(change, review):
    other = claim("data").replace('"shop"', '"default"')
    new = {"apps/shop/data.yaml": claim("data").replace("ReadWriteOnce", "ReadWriteMany")}
    change(
        SHOP | {"apps/shop/other.yaml": other}, new | {"apps/shop/other.yaml": other.replace("1Gi", "1Gx")}
    )
    assert review()["failures"] == {"error": 1, "danger": 1}


def test_an_example_that_lists_a_removed_file_excuses_no_danger(change, review):
    old = {
        "app.yaml": application("db", "db"),
        "db/kustomization.yaml": kustomization(resources=["data.yaml", REMOTE_BASE]),
        "db/data.yaml": claim("data"),
        "examples/kustomization.yaml": kustomization(resources=["../db/data.yaml"]),
    }
    change(old, {"db/kustomization.yaml": kustomization(resources=[REMOTE_BASE]), "db/data.yaml": None})
    assert dangers(review()) == ["data"]


@pytest.mark.parametrize("edited", ["a", "b"])
def test_an_application_that_two_others_share_is_an_old_finding(change, review, edited):
    old = {"root.yaml": application("root", "argo"), "shared/app.yaml": application("web", "web")}
    for name in "ab":
        old[f"argo/{name}.yaml"] = application(name, name)
        old[f"{name}/kustomization.yaml"] = kustomization(resources=["../shared", "map.yaml"])
        old[f"{name}/map.yaml"] = config_map(name)
    old |= {
        "shared/kustomization.yaml": kustomization(resources=["app.yaml"]),
        "web/a.yaml": config_map("web"),
    }
    change(old, {f"{edited}/map.yaml": config_map("other")})
    report = review()
    assert (codes(report), report["olderFindings"]) == ([], 1)


@pytest.mark.parametrize(
    ("namespace", "expected"), [("flux-system", []), ("shop", ["flux-variables-missing"])]
)
def test_a_bootstrap_makes_the_secret_of_variables_only_beside_the_root(change, review, namespace, expected):
    unit = json.loads(
        flux_kustomization(
            "more", "./more", postBuild={"substituteFrom": [{"kind": "Secret", "name": "vars"}]}
        )
    )
    unit["metadata"]["namespace"], unit["spec"]["sourceRef"]["namespace"] = namespace, "flux-system"
    old = SHOP | {
        "bootstrap.sh": "kubectl create secret generic vars",
        "clusters/prod/more.yaml": json.dumps(unit),
        "clusters/prod/vars.yaml": manifest("ExternalSecret", "vars", "external-secrets.io/v1", namespace),
        "more/a.yaml": config_map("a"),
    }
    change(old, {"clusters/prod/vars.yaml": None})
    assert codes(review()) == expected


def test_a_warning_in_a_folder_that_has_moved_away_from_its_unit_is_a_note(change, review, tidy):
    lines = "resources:\n- a.yaml\n- b.yaml\n"
    files = {f"apps/web/{name}.yaml": config_map(name) for name in "ab"}
    files |= {"argocd/web.yaml": application("web", "apps/web"), "apps/web/kustomization.yaml": lines}
    edited = {"apps/web2/kustomization.yaml": f"{lines}images: [{{name: absent, newTag: v2}}]\n"}
    change(files, moved(files, "apps/web") | edited)
    tidy()
    assert codes(review()) == ["path-missing"]


def test_a_patch_that_misses_a_misspelt_version_is_a_note(change, review):
    target = {"group": "toys.example", "version": "v2", "kind": "Widget", "name": "a"}
    patch = {"target": target, "patch": "- {op: add, path: /spec, value: {}}"}
    old, new = ({"app/a.yaml": manifest("Widget", "a", f"toys.example/{each}")} for each in ("v2", "v1x"))
    change({"app/kustomization.yaml": kustomization(resources=["a.yaml"], patches=[patch])} | old, new)
    assert codes(review()) == ["invalid-api"]


def test_a_misspelt_entry_and_its_unlisted_file_are_one_finding(change, review):
    files = {
        "kustomization.yaml": kustomization(resources=[REMOTE_BASE, "app"], patches=[{"path": "gone.yaml"}]),
        "app/kustomization.yaml": "resources: [map.yaml]",
        "app/map.yaml": config_map("a"),
    }
    change(files, {"app/kustomization.yaml": "resources: [map.yamlx]"})
    about_files = [each for each in review()["findings"] if each.get("file", "").startswith("app/")]
    assert len(about_files) == 1


def test_an_old_error_that_spreads_is_new_although_its_object_is_renamed(change, review):
    text = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s, namespace: shop}\ndta: {}\n"
    old = {
        "base/kustomization.yaml": kustomization(resources=["a.yaml"]),
        "base/a.yaml": text % "a",
        "dev/kustomization.yaml": kustomization(resources=["../base"]),
        "prod/kustomization.yaml": kustomization(resources=["b.yaml"]),
        "prod/b.yaml": config_map("b"),
    }
    listing = kustomization(resources=["b.yaml", "../base"])
    change(old, {"base/a.yaml": text % "c", "prod/kustomization.yaml": listing})
    assert review()["failures"] == {"error": 1}


def reader(*names):
    containers = [{"name": "a", "image": "a:1", "envFrom": [{"configMapRef": {"name": n}} for n in names]}]
    return manifest("Pod", "reader", namespace="shop", spec={"containers": containers})


TWO_APPS = {
    "root.yaml": application("root", "units"),
    "units/web.yaml": application("web", "web"),
    "units/maps.yaml": application("maps", "maps"),
    "web/reader.yaml": reader("first", "other"),
    "maps/first.yaml": config_map("first"),
    "maps/other.yaml": config_map("other"),
}


def test_what_went_with_one_unit_is_missed_in_one_finding(change, review):
    change(TWO_APPS, dict.fromkeys(["units/maps.yaml", "maps/first.yaml", "maps/other.yaml"]))
    (finding,) = review()["findings"]
    assert (finding["code"], len(finding["alike"])) == ("reference-missing", 1)


@pytest.mark.parametrize(("field", "code"), [("dta", "invalid-field"), ("data", "reference-missing")])
def test_a_missing_object_waits_until_the_error_beside_it_is_fixed(change, review, field, code):
    more = manifest("ConfigMap", "more", namespace="shop", **{field: {}})
    change(TWO_APPS, {"maps/first.yaml": None, "web/more.yaml": more})
    assert codes(review()) == [code]


def test_a_folder_of_bases_that_loses_its_kustomization_deletes_nothing(change, review):
    files = {
        "kustomization.yaml": kustomization(resources=[REMOTE_BASE, "shop"]),
        "shop/kustomization.yaml": kustomization(resources=["db"]),
        "shop/db/kustomization.yaml": kustomization(resources=["data.yaml"]),
        "shop/db/data.yaml": claim("data"),
    }
    change(files, {"shop/kustomization.yaml": None})
    report = review()
    assert (dangers(report), report["passed"]) == ([], False)


@pytest.mark.parametrize("is_still_named", [True, False])
def test_a_removed_folder_that_a_unit_out_of_sight_still_names_is_no_danger(
    change, review, tidy, is_still_named
):
    files = {
        "argocd/kustomization.yaml": kustomization(resources=[REMOTE_BASE, "db.yaml"]),
        "argocd/db.yaml": application("db", "apps/db"),
        "apps/db/kustomization.yaml": kustomization(resources=["data.yaml"]),
        "apps/db/data.yaml": claim("data"),
    }
    elsewhere = {} if is_still_named else {"argocd/db.yaml": application("db", "apps/other")}
    change(files, dict.fromkeys(["apps/db/kustomization.yaml", "apps/db/data.yaml"]) | elsewhere)
    tidy()
    report = review()
    assert (dangers(report), report["passed"]) == ([] if is_still_named else ["data"], False)


def test_a_misspelt_kind_in_what_is_built_alone_is_an_error_and_no_danger(change, review):
    files = {
        "kustomization.yaml": kustomization(resources=[REMOTE_BASE, "shop"]),
        "shop/kustomization.yaml": kustomization(resources=["namespace.yaml"]),
        "shop/namespace.yaml": manifest("Namespace", "shop"),
    }
    change(files, {"shop/namespace.yaml": manifest("Namespacex", "shop")})
    assert review()["failures"] == {"error": 1, "unreviewed": 1}


def test_nothing_moves_to_an_application_that_is_refused(change, review):
    old = json.loads(application("web", "web"))
    old["metadata"]["finalizers"] = ["resources-finalizer.argocd.argoproj.io"]
    new = old | {"metadata": {"namespace": "argocd"}}
    files = {
        "root.yaml": application("root", "units"),
        "web/a.yaml": manifest("Widget", "a", "toys.example/v1"),
    }
    change(files | {"units/web.yaml": json.dumps(old)}, {"units/web.yaml": json.dumps(new)})
    report = review()
    assert ("moved" in [each["action"] for each in report["changes"]], report["failures"]) == (
        True,
        {"error": 1},
    )
