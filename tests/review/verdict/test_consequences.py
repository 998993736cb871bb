"""What follows from a change is reported once and truly, and what does not follow from it stays."""

import json
import shutil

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
from tests.review.verdict.test_noise import SHOP, codes, dangers, generated


def alerts(report):
    return [alert for each in report["changes"] for alert in each["dangers"]]


# The Secret of a cluster


def registration(server="https://kubernetes.default.svc", name="hub"):
    body = json.loads(
        manifest("Secret", "hub", namespace="argocd", stringData={"name": name, "server": server})
    )
    body["metadata"]["labels"] = {"argocd.argoproj.io/secret-type": "cluster"}
    return json.dumps(body)


HUB = {
    "root.yaml": application("root", "units").replace("in-cluster", "hub"),
    "units/argocd.yaml": application("argocd", "argocd"),
    "argocd/kustomization.yaml": kustomization(resources=["hub.yaml"]),
    "argocd/hub.yaml": registration(),
}


@pytest.mark.parametrize("text", [None, "kind: ["])
def test_a_cluster_secret_that_a_failing_unit_loses_moves_nothing(change, review, text):
    change(HUB, {"argocd/hub.yaml": text})
    report = review()
    assert (report["changes"], set(report["failures"])) == ([], {"error", "unreviewed"})


def test_a_cluster_secret_that_comes_into_git_moves_nothing(change, review):
    old = {name: text for name, text in HUB.items() if name != "argocd/hub.yaml"}
    change(old | {"argocd/kustomization.yaml": kustomization(resources=[])}, HUB)
    assert [(each["action"], each["name"]) for each in review()["changes"]] == [("added", "hub")]


@pytest.mark.parametrize(
    ("new", "name"),
    [
        ({"argocd/hub.yaml": registration("https://other.example")}, "root"),
        ({"argocd/hub.yaml": registration(name="other")}, "root"),
        ({"argocd/hub.yaml": None, "argocd/kustomization.yaml": kustomization(resources=["a.yaml"])}, "hub"),
    ],
)
def test_a_cluster_secret_that_changes_or_is_pruned_is_a_danger(change, review, new, name):
    change(HUB | {"argocd/a.yaml": config_map("a")}, new)
    assert name in dangers(review())


@pytest.mark.parametrize(("server", "expected"), [("kubernetes.default.svc", []), ("other.example", ["hub"])])
def test_a_cluster_stays_if_another_secret_has_its_server(change, review, server, expected):
    renamed = registration(f"https://{server}").replace('"hub"', '"cluster-hub"', 1)
    change(HUB | {"root.yaml": application("root", "units")}, {"argocd/hub.yaml": renamed})
    assert dangers(review()) == expected


@pytest.mark.parametrize("name", ["hub", "cluster-hub"])
def test_a_cluster_secret_in_another_namespace_keeps_no_cluster(change, review, name):
    moved = registration().replace('"hub"', f'"{name}"', 1).replace('"argocd"', '"default"')
    change(HUB | {"root.yaml": application("root", "units")}, {"argocd/hub.yaml": moved})
    assert dangers(review()) == ["hub"]


@pytest.mark.parametrize("text", [None, registration() + "["])
def test_a_generator_whose_cluster_secret_cannot_be_read_deletes_nothing(change, review, text):
    template = json.loads(application("db-{{name}}", "db").replace("in-cluster", "{{name}}"))
    selector = {"matchLabels": {"argocd.argoproj.io/secret-type": "cluster"}}
    spec = {"generators": [{"clusters": {"selector": selector}}]}
    spec["template"] = {key: template[key] for key in ("metadata", "spec")}
    old = HUB | {
        "units/set.yaml": manifest("ApplicationSet", "db", "argoproj.io/v1alpha1", "argocd", spec=spec),
        "argocd/kustomization.yaml": kustomization(resources=["hub.yaml", "edge.yaml"]),
        "argocd/edge.yaml": registration("https://edge.example").replace("hub", "edge"),
        "db/data.yaml": claim("data"),
    }
    change(old, {"argocd/hub.yaml": text})
    report = review()
    assert (report["changes"], set(report["failures"])) == ([], {"error", "unreviewed"})


@pytest.mark.parametrize(("cluster_name", "expected"), [("in-cluster", 0), ("edge", 1)])
def test_an_old_error_that_reaches_another_destination_is_new(change, review, cluster_name, expected):
    old = {"root.yaml": application("root", "units"), "units/a.yaml": application("a", "web")}
    old["web/a.yaml"] = manifest("ConfigMap", "a", dta={"a": "b"})
    change(old, {"units/b.yaml": application("b", "web").replace("in-cluster", cluster_name)})
    assert review()["failures"].get("error", 0) == expected


# A root that scans the whole repository


@pytest.mark.parametrize(
    ("path", "include", "url"),
    [(".", "units/*", URL), ("./", "{units/a.yaml,x}", URL), (".", "x/*", URL), (".", "*", f"{URL}2")],
)
def test_what_a_root_picks_from_the_whole_repository_is_listed_once(change, review, path, include, url):
    old = {
        "root.yaml": application("root", path, url, directory={"recurse": True, "include": include}),
        "units/a.yaml": application("a", "a"),
        "a/map.yaml": config_map("a"),
    }
    change(old, {"a/map.yaml": config_map("a", "2")})
    assert [each["name"] for each in review()["changes"]] == ["a"]


# One loss, one danger

CHARTS = manifest(
    "HelmRepository",
    "charts",
    "source.toolkit.fluxcd.io/v1",
    "flux-system",
    spec={"interval": "1m", "url": "https://charts.example"},
)


@pytest.mark.parametrize(
    ("files", "names"),
    [
        ({"apps/shop/a.yaml": release("web")}, ["web"]),
        ({"apps/shop/a.yaml": claim("data"), "apps/shop/b.yaml": release("web")}, ["data", "web"]),
        ({"apps/shop/a.yaml": flux_kustomization("db", "./db"), "db/a.yaml": claim("data")}, ["data"]),
        ({"apps/shop/a.yaml": claim("data"), "apps/shop/b.yaml": config_map("b")}, ["data", "shop"]),
        ({"apps/shop/a.yaml": flux_kustomization("db", "./db"), "db/a.yaml": config_map("a")}, ["db"]),
        ({"apps/shop/a.yaml": release("web"), "apps/shop/b.yaml": CHARTS}, ["web"]),
        ({"apps/shop/a.yaml": CHARTS}, ["shop"]),
    ],
)
def test_a_unit_is_a_danger_for_what_has_none_of_its_own(change, review, files, names):
    change(cluster("prod", shop={}) | files, {"clusters/prod/shop.yaml": None})
    assert sorted(dangers(review())) == names


@pytest.mark.parametrize("fields", ['"targetNamespace": "a"', '"releaseName": "a", "storageNamespace": "a"'])
def test_a_release_is_reinstalled_once(change, review, fields):
    edited = release("web").replace('"interval"', f'{fields}, "interval"')
    change(SHOP | {"apps/shop/web.yaml": release("web")}, {"apps/shop/web.yaml": edited})
    (alert,) = alerts(review())
    assert alert.startswith("a new release name and ")


# A reference that is itself invalid

RELEASE = SHOP | {"apps/shop/charts.yaml": CHARTS, "apps/shop/web.yaml": release("web")}


@pytest.mark.parametrize(
    ("right", "wrong", "found"),
    [
        ('"HelmRepository"', '"HelmRepositoryx"', ["invalid-value"]),
        ('"namespace": "flux', '"namespce": "flux', ["invalid-field"]),
        ('"charts"', '"other", "colour": "red"', ["flux-reference-missing", "invalid-field"]),
    ],
)
def test_an_invalid_reference_is_not_missing_too(change, review, krm, right, wrong, found):
    change(RELEASE, {"apps/shop/web.yaml": release("web").replace(right, wrong)})
    assert sorted(codes(review())) == found
    assert sorted(codes(json.loads(krm("check", "--format", "json").stdout))) == found


# Objects that seem to be missing


def pod(name="web", **spec):
    body = json.loads(
        manifest("Pod", name, namespace="shop", spec={"containers": [{"name": "a", "image": "a:1"}], **spec})
    )
    body["metadata"]["labels"] = {"app": name}
    return json.dumps(body)


def service(app="web"):
    return manifest(
        "Service", "web", namespace="shop", spec={"selector": {"app": app}, "ports": [{"port": 80}]}
    )


def mounting(name, volume):
    return pod(name, volumes=[{"name": "a", **volume}])


DATA = {"persistentVolumeClaim": {"claimName": "data"}}
USERS = RELEASE | {
    "apps/shop/pod.yaml": pod(),
    "apps/shop/service.yaml": service(),
    "apps/shop/db.yaml": mounting("db", DATA),
    "apps/shop/map.yaml": config_map("map"),
    "apps/shop/reader.yaml": mounting("reader", {"configMap": {"name": "map"}}),
}


@pytest.mark.parametrize(
    ("name", "namespace"), [("charts", "flux-system"), ("data", "shop"), ("service", "shop"), ("pod", "shop")]
)
def test_a_misspelt_namespace_is_one_finding(change, review, name, namespace):
    file = f"apps/shop/{name}.yaml"
    change(USERS, {file: USERS[file].replace(f'"{namespace}"', f'"{namespace}x"')})
    report = review()
    assert (codes(report), dangers(report)) == (["namespace-missing"], ["data"] * (name == "data"))


@pytest.mark.parametrize(
    ("new", "found"),
    [
        ({"apps/shop/map.yaml": None}, "reference-missing"),
        ({"apps/shop/service.yaml": service("wbe")}, "selector-unmatched"),
    ],
)
def test_a_mistake_beside_a_misspelt_namespace_stays(change, review, new, found):
    change(USERS, new | {"apps/shop/db.yaml": USERS["apps/shop/db.yaml"].replace('"shop"', '"shopx"')})
    assert sorted(codes(review())) == ["namespace-missing", found]


def test_a_move_to_a_namespace_that_exists_explains_nothing(change, review):
    change(USERS, {"apps/shop/data.yaml": claim("data").replace('"shop"', '"flux-system"')})
    assert codes(review()) == ["reference-missing"]


@pytest.mark.parametrize(
    ("kind", "version", "name", "spec"),
    [
        ("OnePasswordItem", "onepassword.com/v1", "key", {}),
        ("Certificate", "cert-manager.io/v1", "web", {"secretName": "key"}),
    ],
)
def test_a_secret_whose_maker_has_a_misspelt_kind_is_no_further_finding(
    change, review, kind, version, name, spec
):
    maker = manifest(kind, name, version, "shop", spec=spec)
    old = SHOP | {
        "apps/shop/maker.yaml": maker,
        "apps/shop/other.yaml": manifest(kind, "other", version, "shop"),
        "apps/shop/user.yaml": mounting("user", {"secret": {"secretName": "key"}}),
    }
    change(old, {"apps/shop/maker.yaml": maker.replace(kind, f"{kind}x")})
    assert codes(review()) == ["invalid-api"]


PARTED = {
    "db/data.yaml": claim("data"),
    "apps/shop/namespace.yaml": manifest("Namespace", "shop"),
    **{name: USERS[name] for name in ("apps/shop/db.yaml", "apps/shop/map.yaml", "apps/shop/reader.yaml")},
}
MOVES = [
    (
        cluster("prod", shop={}) | {"clusters/prod/db.yaml": flux_kustomization("db", "./db")},
        {
            "clusters/prod/db.yaml": flux_kustomization(
                "db", "./db", kubeConfig={"secretRef": {"name": "far"}}
            )
        },
    ),
    (
        {
            "root.yaml": application("root", "units"),
            "units/shop.yaml": application("shop", "apps/shop"),
            "units/db.yaml": application("db", "db"),
        },
        {"units/db.yaml": application("db", "db").replace("in-cluster", "far")},
    ),
]


@pytest.mark.parametrize(("old", "new"), MOVES)
def test_what_a_unit_leaves_behind_is_missed_only_if_its_danger_passes(change, review, old, new):
    change(PARTED | old, new)
    report = review()
    assert (dangers(report), "reference-missing" in codes(report)) == (["db"], False)
    for flags in (["--fail-on", "warning"], ["--allow", "*/db"]):
        assert "reference-missing" in codes(review(*flags))


@pytest.mark.parametrize(("old", "new"), MOVES)
def test_an_object_that_is_deleted_beside_a_move_is_missed(change, review, old, new):
    change(PARTED | old, new | {"apps/shop/map.yaml": None})
    assert codes(review()).count("reference-missing") == 1


def test_a_chart_that_changes_out_of_sight_leaves_no_object_missing(change, review, tmp_path):
    old = {
        "root.yaml": application("root", "units"),
        "units/chart.yaml": application("chart", "chart", helm={"valueFiles": ["prod.yaml"]}),
        "chart/prod.yaml": "url: http://db.data.svc:5432",
        "chart/Chart.yaml": "apiVersion: v2\nname: chart\nversion: 1.0.0\n",
        "chart/templates/a.yaml": "apiVersion: v1\nkind: Service\nmetadata: {name: {{ .Values.name }} }\n",
    }
    change(old, {})
    shutil.rmtree(tmp_path / "chart/templates")
    assert (codes(review()), review()["failures"]) == ([], {"unreviewed": 1})
    assert codes(review("--fail-on", "warning")) == ["service-address-unknown"]


# A folder that no unit in sight deploys


@pytest.mark.parametrize("bases", [[], [REMOTE_BASE], ["https://vendor.example/install.yaml"]])
def test_a_danger_behind_a_remote_base_says_why_it_counts(change, review, bases):
    old = SHOP | {
        "apps/shop/kustomization.yaml": kustomization(resources=["data.yaml", "namespace.yaml", *bases]),
        "apps/idle/kustomization.yaml": kustomization(resources=["data.yaml"]),
        "apps/idle/data.yaml": claim("idle"),
    }
    change(old, {"apps/idle/data.yaml": claim("other")})
    assert ["no unit in sight deploys" in each for each in alerts(review())] == [True] * len(bases)


@pytest.mark.parametrize("text", [None, claim("sample").replace('"v1"', '"v1x"')])
@pytest.mark.parametrize(("exclude", "is_left_out"), [("*.example.yaml", True), ("prod/*", False)])
def test_a_file_that_an_application_excludes_is_not_deployed(change, review, text, exclude, is_left_out):
    old = {
        "root.yaml": application("db", "db", directory={"recurse": True, "exclude": exclude}),
        "db/prod/data.yaml": claim("data"),
        "db/prod/data.example.yaml": claim("sample"),
    }
    change(old, {"db/prod/data.example.yaml": text})
    report = review()
    assert (report["files"][0]["state"] == "not deployed", report["status"] == 0) == (is_left_out,) * 2


# Help


@pytest.mark.parametrize("text", ["kind: Kustomization", "apiVersion: kustomize.config.k8s.io/v1beta1"])
def test_the_help_for_an_emptied_kustomization_warns_of_pruning(change, review, text):
    file = "apps/shop/kustomization.yaml"
    change({"app.yaml": application("shop", "apps/shop"), file: kustomization(resources=[])}, {file: text})
    (error,) = (each for each in review()["findings"] if each["severity"] == "error")
    assert "prunes everything" in error["help"]


@pytest.mark.parametrize("folder", ["apps/shop", "apps"])
def test_the_help_names_the_folder_that_the_change_removes(change, review, krm, tmp_path, folder):
    change(SHOP, {})
    shutil.rmtree(tmp_path / folder)
    assert review()["findings"][0]["help"].startswith(f"this change removes the folder {folder};")
    assert "--source" in krm("check", "--format", "json").stdout


@pytest.mark.parametrize("path", ["{{app}}/extras", "{{app}}"])
def test_a_missing_path_of_a_generator_leads_to_its_template(change, review, path):
    body = json.loads(generated()["set.yaml"].replace("{{path.basename}}", "web").replace("{{path}}", path))
    body["spec"]["generators"] = [{"list": {"elements": [{"app": "web"}]}}]
    text = json.dumps(body, indent=1)
    change(
        {"set.yaml": text, "web/extras/a.yaml": config_map("a")},
        {"set.yaml": text.replace('"app": "web"', '"app": "other"')},
    )
    report = review()
    line = text[: text.index(f'"{path}"')].count("\n") + 1
    assert f"the template's path at set.yaml:{line}:" in report["findings"][0]["help"]
    assert [each["reason"].count("Application argocd/web") for each in report["files"]] == [1]


@pytest.mark.parametrize(
    ("folder", "before", "has_place"),
    [("idle", "a.yaml", True), ("shop", "x", True), ("shop", "a.yaml", False)],
)
def test_the_remedy_places_an_error_that_is_not_listed(change, review, folder, before, has_place):
    file = f"apps/{folder}/kustomization.yaml"
    old = cluster("prod", shop={}, far={}) | {
        "apps/far/kustomization.yaml": kustomization(resources=[REMOTE_BASE]),
        "apps/shop/a.yaml": config_map("a"),
        "apps/idle/a.yaml": config_map("b"),
        file: kustomization(resources=[before]),
    }
    change(old, {file: kustomization(resources=["x", "a.yaml"])})
    assert review()["files"][0]["remedy"].startswith(f"fix the error at {file}:") == has_place


@pytest.mark.parametrize("source", [{"chart": "web"}, {"chart": "db", "helm": {"releaseName": "a"}}])
def test_a_remedy_does_not_repeat_its_reason(change, krm, source):
    old, new = (
        application("web", "", "https://charts.example", targetRevision=each, **source)
        for each in ("1.0.0", "2.0.0")
    )
    change({"web.yaml": old}, {"web.yaml": new})
    (line,) = (each for each in krm("review", "--base", "HEAD").stdout.splitlines() if "? web.yaml" in each)
    assert line.count("--enable-helm") == 1
