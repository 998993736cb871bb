"""A second finding for one cause goes under the first or becomes a note, and one for another cause stays."""

import json
import shutil

import pytest

from tests.review.diff.running import cluster
from tests.review.repositories import manifest
from tests.review.verdict.random_repositories import (
    REMOTE_BASE,
    URL,
    application,
    claim,
    config_map,
    kustomization,
)
from tests.review.verdict.test_consequences import USERS, alerts, pod, service
from tests.review.verdict.test_noise import SHOP, codes, dangers, generated


def listed(report):
    return [[each["code"], *(one["code"] for one in each.get("alike", ()))] for each in report["findings"]]


def ingress(name):
    backend = {"service": {"name": name, "port": {"number": 80}}}
    return manifest("Ingress", "door", "networking.k8s.io/v1", "shop", spec={"defaultBackend": backend})


def caller(name):
    env = [{"name": "URL", "value": f"http://{name}.shop.svc"}]
    return pod("caller", containers=[{"name": "a", "image": "a:1", "env": env}])


@pytest.mark.parametrize(
    ("routed", "called", "count"), [("cart", "cart", 1), ("api", "api", 1), ("cart", "api", 2)]
)
def test_findings_that_miss_one_object_are_one(change, review, routed, called, count):
    services = {
        "apps/shop/cart.yaml": service().replace('"name": "web"', '"name": "cart"'),
        "apps/shop/api.yaml": service().replace('"name": "web"', '"name": "api"'),
    }
    users = {"apps/shop/door.yaml": ingress(routed), "apps/shop/caller.yaml": caller(called)}
    change(USERS | services | users, dict.fromkeys(services))
    report = review("--strict")
    assert sorted(code for each in listed(report) for code in each) == [
        "reference-missing",
        "service-address-unknown",
    ]
    assert report["failures"] == {"warning": count}


APPS = {
    "root.yaml": application("root", "units"),
    "units/a.yaml": application("a", "a"),
    "a/a.yaml": config_map("a"),
}


@pytest.mark.parametrize("fields", [{}, {"spec": {"project": "default"}}])
def test_errors_at_one_place_are_one(change, review, krm, fields):
    change(APPS, {"units/a.yaml": manifest("Application", "a", "argoproj.io/v1alpha1", "argocd", **fields)})
    report = review()
    assert (listed(report), report["failures"]["error"]) == (
        [["argocd-destination-invalid", "field-missing"]],
        1,
    )
    for name in ("text", "github"):
        assert "error[field-missing]" in krm("review", "--base", "HEAD", "--format", name).stdout


def test_errors_at_two_places_of_an_object_are_two(change, review):
    change(USERS, {"apps/shop/pod.yaml": pod(restartPolicy="Often", colour="red")})
    assert sorted(codes(review())) == ["invalid-field", "invalid-value"]


@pytest.mark.parametrize(("name", "routes", "count"), [("httpsx", 6, 1), ("other", 4, 1), ("httpsx", 2, 2)])
def test_many_warnings_of_one_code_are_one(change, review, name, routes, count):
    version, old = "gateway.networking.k8s.io/v1", {}
    listeners = [{"name": f"https-{n}"} for n in range(routes)]
    gateway = manifest("Gateway", "door", version, "shop", spec={"listeners": listeners})
    for n in range(routes):
        spec = {"parentRefs": [{"name": "door", "sectionName": f"https-{n}"}]}
        old[f"apps/shop/r{n}.yaml"] = manifest("HTTPRoute", f"r{n}", version, "shop", spec=spec)
    edits = {"apps/shop/door.yaml": gateway.replace("https", name), "apps/shop/more.yaml": config_map("more")}
    change(SHOP | old | {"apps/shop/door.yaml": gateway}, edits)
    found = listed(review())
    assert (len(found), sum(map(len, found))) == (count, routes)


@pytest.mark.parametrize(("more", "count"), [({}, 1), ({"apps/shop/more.yaml": config_map("more")}, 2)])
def test_what_the_only_changed_file_causes_elsewhere_is_one_finding(change, review, more, count):
    names = "first", "other"
    container = {"name": "a", "image": "a:1", "envFrom": [{"configMapRef": {"name": n}} for n in names]}
    old = {
        "apps/shop/maps.yaml": "---\n".join(map(config_map, names)),
        "apps/shop/pod.yaml": manifest("Pod", "reader", namespace="shop", spec={"containers": [container]}),
    }
    change(SHOP | old, {"apps/shop/maps.yaml": None} | more)
    found = listed(review())
    assert (len(found), sum(map(len, found))) == (count, 2)


def test_objects_that_move_to_one_unit_are_one_danger(change, review):
    old = APPS | {"a/a.yaml": "---\n".join(manifest("Widget", n, "toys.example/v1", "shop") for n in "ab")}
    renamed = application("b", "a")
    finalized = json.loads(application("a", "a"))
    finalized["metadata"]["finalizers"] = ["resources-finalizer.argocd.argoproj.io"]
    change(old | {"units/a.yaml": json.dumps(finalized)}, {"units/a.yaml": renamed})
    moved = [each for each in review()["changes"] if each["action"] == "moved"]
    assert [bool(each["dangers"]) for each in moved] == [True, True]
    assert len({each["dangerGroup"] for each in moved}) == 1


LISTED = SHOP | {
    "apps/shop/kustomization.yaml": kustomization(resources=["namespace.yaml", "data.yaml", "web"]),
    "apps/shop/web/kustomization.yaml": kustomization(resources=["a.yaml"]),
    "apps/shop/web/a.yaml": config_map("a"),
}


@pytest.mark.parametrize(("old", "new"), [("data.yaml", "volume.yaml"), ("web", "frontend")])
def test_what_has_only_moved_is_one_error(change, review, tmp_path, old, new):
    change(LISTED, {})
    shutil.move(tmp_path / "apps/shop" / old, tmp_path / "apps/shop" / new)
    (finding,) = review()["findings"]
    assert finding["help"].startswith(f"this change moves apps/shop/{old} to apps/shop/{new};")


def test_another_file_beside_a_missing_one_is_orphaned(change, review):
    change(LISTED, {"apps/shop/data.yaml": None, "apps/shop/volume.yaml": claim("other")})
    assert sorted(codes(review())) == ["manifest-orphaned", "path-missing"]


@pytest.mark.parametrize(("missed", "count"), [("map", 1), ("other", 2)])
def test_an_unlisted_file_and_the_reference_to_its_object_are_one(change, review, missed, count):
    reader = pod("reader", volumes=[{"name": "a", "configMap": {"name": missed}}])
    files = {"map.yaml": config_map("map"), "other.yaml": config_map("other"), "reader.yaml": reader}
    old = SHOP | {f"apps/shop/{name}": text for name, text in files.items()}
    kept = ["namespace.yaml", "data.yaml", "reader.yaml"]
    old["apps/shop/kustomization.yaml"] = kustomization(resources=[*kept, "map.yaml", "other.yaml"])
    change(old, {"apps/shop/kustomization.yaml": kustomization(resources=kept), "apps/shop/other.yaml": None})
    found = listed(review())
    assert (len(found), sorted(code for each in found for code in each)) == (
        count,
        ["manifest-orphaned", "reference-missing"],
    )


def test_a_renamed_object_and_the_reference_to_it_are_one(change, review):
    def sealed(name):
        spec = {"encryptedData": {"a": "AgB"}, "template": {"metadata": {"name": "key", "namespace": "shop"}}}
        return manifest("SealedSecret", name, "bitnami.com/v1alpha1", "shop", spec=spec)

    reader = pod("reader", volumes=[{"name": "a", "secret": {"secretName": "key"}}])
    old = SHOP | {"apps/shop/key.yaml": sealed("key"), "apps/shop/reader.yaml": reader}
    listing = kustomization(namespace="shop", resources=["namespace.yaml", "key.yaml", "reader.yaml"])
    change(old | {"apps/shop/kustomization.yaml": listing}, {"apps/shop/key.yaml": sealed("keyx")})
    assert list(map(sorted, listed(review()))) == [["reference-misspelt", "rename-overreach"]]


def test_a_deleted_namespace_is_missed_only_if_its_danger_passes(change, review):
    change(SHOP, {"apps/shop/namespace.yaml": None})
    assert (codes(review()), codes(review("--allow", "*/shop"))) == ([], ["namespace-missing"])


ROLE = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "view"}


def binding(**fields):
    return manifest("ClusterRoleBinding", "viewers", "rbac.authorization.k8s.io/v1", **fields)


@pytest.mark.parametrize("fields", [{}, {"roleRef": {"apiGroup": ROLE["apiGroup"], "kind": "ClusterRole"}}])
def test_a_removed_required_field_is_no_danger_too(change, review, fields):
    change(SHOP | {"apps/shop/a.yaml": binding(roleRef=ROLE)}, {"apps/shop/a.yaml": binding(**fields)})
    assert set(review()["failures"]) == {"error"}
    assert review("--fail-on", "danger")["failures"] == {"danger": 1}


def test_an_immutable_field_that_goes_beside_a_required_one_is_a_danger(change, review):
    body = json.loads(claim("data"))
    old = json.dumps(body | {"spec": body["spec"] | {"selector": {"matchLabels": {"a": "b"}}}})
    del body["spec"]["resources"]
    change(SHOP | {"apps/shop/data.yaml": old}, {"apps/shop/data.yaml": json.dumps(body)})
    assert set(review()["failures"]) == {"error", "danger"}


def team(name):
    return {
        f"apps/shop/{name}/kustomization.yaml": kustomization(
            namespace=name, resources=["ns.yaml", "a.yaml"]
        ),
        f"apps/shop/{name}/ns.yaml": manifest("Namespace", "_"),
        f"apps/shop/{name}/a.yaml": config_map("a"),
    }


TEAMS = SHOP | team("red") | team("blue")


@pytest.mark.parametrize(("kind", "version"), [("Namespace", "v1x"), ("Namespacex", "v1")])
def test_a_mistyped_namespace_that_the_build_names_is_one_finding(change, review, kind, version):
    change(TEAMS, {"apps/shop/red/ns.yaml": manifest(kind, "_", version)})
    report = review()
    assert (listed(report), dangers(report)) == ([["invalid-api"]], [])


def test_a_namespace_that_goes_beside_a_mistyped_one_of_another_unit_stays_a_danger(change, review):
    old = SHOP | cluster("prod", shop={}, blue={}) | team("red")
    old |= {name.replace("shop/", ""): text for name, text in team("blue").items()}
    without = {"apps/blue/kustomization.yaml": kustomization(namespace="blue", resources=["a.yaml"])}
    change(old, without | {"apps/shop/red/ns.yaml": manifest("Namespace", "_", "v1x")})
    report = review()
    assert (dangers(report), "namespace-missing" in codes(review("--allow", "*/blue"))) == (["blue"], True)


@pytest.mark.parametrize(
    ("right", "wrong", "found"),
    [
        ("AppProject", "AppProjectx", "invalid-api"),
        ("AppProject", "AppProjet", "invalid-api"),
        ('"prod"', '"prodx"', "argocd-project-missing"),
    ],
)
def test_a_mistyped_project_is_not_missing_too(change, review, right, wrong, found):
    spec = {"sourceRepos": ["*"], "destinations": [{"name": "*", "server": "*", "namespace": "*"}]}
    project = manifest("AppProject", "prod", "argoproj.io/v1alpha1", "argocd", spec=spec)
    user = json.loads(APPS["units/a.yaml"])
    user["spec"]["project"] = "prod"
    old = APPS | {"units/a.yaml": json.dumps(user), "units/project.yaml": project}
    change(old, {"units/project.yaml": project.replace(right, wrong)})
    assert listed(review()) == [[found]]


FINALIZERS = {"finalizers": ["resources-finalizer.argocd.argoproj.io"]}


@pytest.mark.parametrize(
    ("is_preserved", "metadata", "more", "is_danger"),
    [
        (True, {}, {}, False),
        (True, {}, {"generators": [{"scmProvider": {"github": {"organization": "a"}}}]}, False),
        (False, {}, {}, True),
        (True, FINALIZERS, {}, True),
        (True, {}, {"templatePatch": json.dumps({"metadata": FINALIZERS})}, True),
    ],
)
def test_a_set_that_preserves_its_resources_deletes_none(
    change, review, is_preserved, metadata, more, is_danger
):
    body = json.loads(generated()["set.yaml"].replace("apps/*", "far/*").replace(URL, f"{URL}2"))
    body["spec"] |= more | {"syncPolicy": {"preserveResourcesOnDeletion": is_preserved}}
    body["spec"]["template"]["metadata"] = {"name": "{{path.basename}}"} | metadata
    change(APPS | {"units/set.yaml": json.dumps(body)}, {"units/set.yaml": None})
    assert alerts(review()) == ["may delete everything that it applied"] * is_danger


@pytest.mark.parametrize(("options", "suffix"), [([], ""), (["Delete=confirm"], " (once someone confirms)")])
def test_a_deleted_application_does_not_go_with_itself(change, review, options, suffix):
    body = json.loads(application("far", "far", f"{URL}2"))
    body["metadata"] |= FINALIZERS
    body["spec"]["syncPolicy"] = {"syncOptions": options}
    change(APPS | {"units/far.yaml": json.dumps(body)}, {"units/far.yaml": None})
    assert alerts(review()) == [f"may delete everything that it applied{suffix}"]


@pytest.mark.parametrize(
    "fields",
    [{"resources": [REMOTE_BASE]}, {"helmCharts": [{"name": "web", "repo": "https://charts.example"}]}],
)
def test_a_build_out_of_sight_is_unreviewed_and_no_warning_too(change, review, fields):
    change(
        {"a/kustomization.yaml": kustomization(resources=[])},
        {"b/kustomization.yaml": kustomization(**fields)},
    )
    report = review()
    assert (codes(report), report["failures"]) == ([], {"unreviewed": 1})
    assert review("--fail-on", "warning")["failures"] == {"warning": 1}


@pytest.mark.parametrize(
    ("old", "new", "is_typo"),
    [
        ("v1", "v1x", True),
        ("v1alpha1", "v1alpah1", True),
        ("v1alpha1", "v2beta3", False),
        ("v1", "v1api20210601preview", False),
        ("v1x", "v1", False),
        ("stable", "next", False),
    ],
)
@pytest.mark.parametrize("others", [0, 12])
def test_a_version_that_becomes_unconventional_is_a_warning(change, review, old, new, is_typo, others):
    before, after = (manifest("Widget", "a", f"shop.example/{each}", "shop") for each in (old, new))
    files = cluster("prod", shop={}, **{f"u{n}": {} for n in range(others)})
    files |= {f"apps/u{n}/a.yaml": manifest("ConfigMap", f"u{n}", namespace="default") for n in range(others)}
    change(SHOP | files | {"apps/shop/a.yaml": before}, {"apps/shop/a.yaml": after})
    found = [(each["code"], each["suggestion"]["meant"]) for each in review()["findings"]]
    assert found == [("invalid-api", f"shop.example/{old}")] * is_typo


@pytest.mark.parametrize(
    ("bases", "count"), [(["base", "base"], 1), (["base", "base/b"], 1), (["base", "other"], 2)]
)
def test_a_removed_folder_is_one_error_for_all_applications(change, review, tmp_path, bases, count):
    old = {f"{each}/kustomization.yaml": kustomization(resources=[]) for each in bases}
    for name, base in zip(("prod", "uat"), bases, strict=True):
        old[f"{name}.yaml"] = application(name, name)
        old[f"{name}/kustomization.yaml"] = kustomization(resources=[f"../{base}"])
    change(old, {})
    for each in bases:
        shutil.rmtree(tmp_path / each, ignore_errors=True)
    assert codes(review()) == ["path-missing"] * count


@pytest.mark.parametrize("name", ["kustomization-moved.yaml", "Kustomize.yml", None])
def test_the_help_names_a_renamed_kustomization(change, review, name):
    text = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: [a.yaml]\n"
    new = {"a/kustomization.yaml": None} | ({f"a/{name}": text} if name else {})
    change(APPS | {"a/kustomization.yaml": text, "a/settings.json": '{"a": 1}'}, new)
    (error,) = (each for each in review()["findings"] if each["severity"] == "error")
    assert (f'"{name}"' if name else "directory.exclude") in error["help"]


@pytest.mark.parametrize(
    ("file", "reason"),
    [
        ("extra.yml", "no unit in sight reads it, but Application argocd/chart may"),
        ("a.yaml", "no unit in sight reads it, but Application argocd/chart may"),
        ("chart/values.yaml", "not compared in Application argocd/chart:"),
    ],
)
def test_the_reason_tells_a_reader_from_a_guess(change, review, file, reason):
    chart = {
        "units/chart.yaml": application("chart", "chart"),
        "chart/Chart.yaml": "apiVersion: v2\nname: chart\nversion: 1.0.0\n",
        "chart/templates/app.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\n",
    }
    change(APPS | chart, {file: config_map("b")})
    assert review()["files"][0]["reason"].startswith(reason)
