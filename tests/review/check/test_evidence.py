"""What is only suspected is a note in a plain check of a large repository, and a warning about a change."""

import json

import pytest

from tests.review.check.samples import URL, application, config_map, documents, release, source
from tests.review.repositories import flux_kustomization, git, manifest
from tests.support.peers import require


def web(secret="login", image="web:1.0.0", **more):
    container = {"name": "web", "image": image, "envFrom": [{"secretRef": {"name": secret}}], **more}
    template = {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [container]}}
    spec = {"selector": {"matchLabels": {"app": "web"}}, "template": template}
    return manifest("Deployment", "web", "apps/v1", "default", spec=spec)


def listing(*names, **fields):
    return json.dumps({"resources": names, **fields})


CLUSTER = {
    "clusters/prod/flux-system/gotk-sync.yaml": documents(
        source("flux-system", url=URL), flux_kustomization("flux-system", "./clusters/prod")
    ),
    "clusters/prod/apps.yaml": flux_kustomization("apps", "./apps"),
    "apps/kustomization.yaml": listing("web.yaml", "login.yaml", "cache.yaml"),
    "apps/web.yaml": web(),
    "apps/login.yaml": manifest("Secret", "login", namespace="default"),
    "apps/cache.yaml": documents(source("cache", "OCIRepository", "default"), release("cache")),
}
LARGE = {f"settings/{number}.yaml": "size: 1\n" for number in range(30)}
UNLISTED = {"apps/extra.yaml": config_map("extra")}
SUSPECTED = CLUSTER | LARGE | UNLISTED


@pytest.fixture
def commit(project, tmp_path):
    git(tmp_path, "init")
    git(tmp_path, "remote", "add", "origin", URL)

    def make(files):
        project(files)
        git(tmp_path, "add", ".")
        git(tmp_path, "commit", "--allow-empty", "-m", "state")

    return make


@pytest.fixture
def said(krm):
    def run(*arguments):
        found = json.loads(krm(*arguments, "--format", "json").stdout)["findings"]
        return [f"{each['severity']} {each['code']}" for each in found]

    return run


def test_a_suspicion_is_a_note_unless_it_is_asked_for(commit, said, project):
    commit(SUSPECTED)
    assert said("check") == []
    assert "info manifest-orphaned" in said("check", "-v")
    assert said("check", "--strict") == ["warning manifest-orphaned"]
    project({".krm.yaml": "apiVersion: krm/v1\nseverity: {manifest-orphaned: error}\n"})
    assert said("check") == ["error manifest-orphaned"]


@pytest.mark.parametrize(("count", "expected"), [(30, ["warning manifest-orphaned"]), (31, [])])
def test_a_suspicion_is_a_warning_in_a_small_repository(commit, said, count, expected):
    commit(dict([*SUSPECTED.items()][: count - 1]) | UNLISTED)
    assert said("check") == expected


def test_the_result_does_not_depend_on_history(commit, said, project, monkeypatch):
    project(SUSPECTED | {"apps/web.yaml": web("logni")})
    uncommitted = said("check")
    for year in (2020, 2021):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{year}-01-01T00:00:00Z")
        commit({})
        assert said("check") == uncommitted == ["warning reference-misspelt"]


def test_an_undeployed_app_is_a_suspicion(commit, said):
    files = {"apps/kustomization.yaml": listing("web.yaml", "login.yaml", "cache.yaml", "used")}
    for name in ("used", "retired-app"):
        files |= {
            f"apps/{name}/kustomization.yaml": listing("map.yaml"),
            f"apps/{name}/map.yaml": config_map(name),
        }
    commit(CLUSTER | LARGE | files)
    assert (said("check"), said("check", "--strict")) == ([], ["warning not-deployed"])


def commented_out(entry):
    return {"argo/kustomization.yaml": f"resources:\n- a.yaml\n# - {entry}\n"}


def deployed_but_for_one(folder="left"):
    return {"a/kustomization.yaml": listing("map.yaml"), f"{folder}/kustomization.yaml": listing("gone.yaml")}


def by_hand():
    return {"x/kustomization.yaml": listing("gone.yaml")}


@pytest.mark.parametrize(
    "more",
    [
        by_hand(),
        deployed_but_for_one("clusters/edge"),
        deployed_but_for_one("bootstrap"),
        deployed_but_for_one() | deployed_but_for_one("b"),
    ],
)
def test_what_may_be_applied_by_hand_is_not_retired(commit, said, more):
    live = {"argo/kustomization.yaml": listing("a.yaml"), "argo/a.yaml": application("a", "a")}
    commit(LARGE | live | {"a/map.yaml": config_map("a")} | more)
    assert set(said("check")) == {"error path-missing"}


def with_a_root(count):
    names = "abcd"[:count]
    files = {"root.yaml": application("root", "argo")}
    for name in names:
        files[f"argo/{name}.yaml"] = application(name, name)
        files |= {f"{name}/kustomization.yaml": listing("map.yaml"), f"{name}/map.yaml": config_map(name)}
    return files


def broken(folder, entry="gone.yaml"):
    return {f"{folder}/kustomization.yaml": listing(entry), f"{folder}/map.yaml": config_map("more")}


APPS_CHART = {
    "argo/more.yaml": application("more", "chart"),
    "chart/Chart.yaml": "apiVersion: v2\nname: apps\nversion: 1.0.0\n",
    "chart/templates/apps.yaml": "kind: Application\nmetadata:\n  name: {{ .Values.name }}\n",
}


@pytest.mark.parametrize(
    ("files", "is_retired"),
    [
        (with_a_root(2) | broken("left"), True),
        (with_a_root(3) | broken("x", "../y") | broken("y"), True),
        (with_a_root(1) | broken("left"), False),
        (with_a_root(3) | broken("left", "mapp.yaml"), False),
        (with_a_root(3) | broken("clusters/edge/apps"), False),
        (with_a_root(3) | broken("left") | APPS_CHART, False),
        (with_a_root(3) | {"trial/app.yaml": application("trial", "gone")}, False),
        (with_a_root(3) | {"root.yaml": application("root", "agro")}, False),
    ],
)
def test_what_no_unit_leads_to_seems_retired(commit, said, files, is_retired):
    commit(LARGE | files)
    assert set(said("check")) == (set() if is_retired else {"error path-missing"})
    assert "error path-missing" in said("check", "--strict")


def test_archives_do_not_count_towards_what_is_deployed(commit, said):
    archived = {f"archive/{name}/kustomization.yaml": listing("../../a") for name in "xyz"}
    commit(LARGE | with_a_root(2) | archived | {"left/kustomization.yaml": listing("gone.yaml")})
    assert said("check") == []


@pytest.mark.parametrize(
    ("top", "expected"),
    [("namespace: default", []), ("namespace: other", ["error invalid-field"]), ("name: login", [])],
)
def test_a_dropped_field_loses_nothing_if_its_right_place_has_it(commit, said, top, expected):
    metadata = "metadata:\n  name: login\n  namespace: default"
    secret = f"apiVersion: v1\nkind: Secret\n{metadata}\n{top}\nstringData: {{a: b}}\n"
    commit(CLUSTER | LARGE | {"apps/login.yaml": secret})
    assert said("check") == expected


def test_a_dropped_field_of_another_map_is_a_warning(commit, said):
    commit(CLUSTER | LARGE | {"apps/web.yaml": web(securityContext={"fsGroup": 1})})
    assert said("check") == ["warning invalid-field"]


@pytest.mark.parametrize(("data", "expected"), [({}, []), ({"a": "b"}, ["warning argocd-object-repeated"])])
def test_equal_copies_in_one_application_are_a_suspicion(commit, said, data, expected):
    copies = {
        f"a/{name}.yaml": manifest("ConfigMap", "a", data=each) for name, each in (("x", {}), ("y", data))
    }
    commit(LARGE | copies | {"app.yaml": application("a", "a")})
    assert said("check") == expected
    assert said("check", "--strict") == ["warning argocd-object-repeated"]


def test_a_change_to_what_seems_retired_still_fails(commit, said, project):
    commit(LARGE | with_a_root(3))
    project(broken("left"))
    assert "error path-missing" in said("check", "--base", "HEAD")


@pytest.mark.parametrize(("entry", "expected"), [("# - off.yaml", []), ("- off.yaml", ["error yaml-alias"])])
def test_a_file_of_units_that_is_commented_out_need_not_parse(commit, said, entry, expected):
    broken = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: *app}\n"
    listed = f"resources:\n- web.yaml\n- login.yaml\n- cache.yaml\n{entry}\n"
    commit(CLUSTER | LARGE | {"apps/kustomization.yaml": listed, "apps/off.yaml": broken})
    assert said("check") == expected


def test_an_unlisted_root_does_not_excuse_the_unlisted_manifests_of_its_cluster(commit, said):
    commit(CLUSTER | UNLISTED | {"clusters/prod/kustomization.yaml": listing("apps.yaml")})
    assert "warning manifest-orphaned" in said("check")


def test_what_stands_beside_a_root_exists(commit, said):
    root = documents(source("own", url=URL), flux_kustomization("apps", "./apps", source="own"))
    commit({"flux/root.yaml": root, "apps/map.yaml": documents(config_map("a"), source("owm", url=URL))})
    assert said("check", "--strict") == []


@pytest.mark.parametrize(
    ("files", "code"),
    [
        (
            {"argo/old.yaml": application("old", "gone"), "root.yaml": application("root", "argo")},
            "path-missing",
        ),
        (commented_out("more/old.yaml") | {"argo/more/old.yaml": application("old", "gone")}, "path-missing"),
        (
            commented_out("a.yaml\n# - more/old.yaml") | {"argo/more/old.yaml": application("old", "gone")},
            "path-missing",
        ),
        (deployed_but_for_one(), "path-missing"),
        ({"off/kustomization.yaml": "kind: Kustomization\nresources:\n# - a.yaml\n"}, "kustomization-empty"),
    ],
)
def test_what_is_switched_off_is_a_suspicion(commit, said, files, code):
    live = {"argo/kustomization.yaml": listing("a.yaml"), "argo/a.yaml": application("a", "a")}
    commit(LARGE | live | {"a/map.yaml": config_map("a")} | files)
    assert said("check") == []
    assert f"error {code}" in said("check", "--strict")


FOR_EACH_EDGE = '"template": {"spec": {"source": {"path": "edge/{{name}}"}}}, "generators"'
GENERATING = manifest(
    "ApplicationSet", "edge", "argoproj.io/v1alpha1", "argocd", spec={"generators": [{"clusters": {}}]}
)


@pytest.mark.parametrize(
    "files",
    [
        {"argo/root.yaml": application("root", "agro")},
        commented_out("root.yaml")
        | {"argo/root.yaml": application("root", "argo"), "a/kustomization.yaml": listing("gone.yaml")},
        {"argo/kustomization.yaml": "resources: [a.yaml]\n# - ../x: the live one\n"} | by_hand(),
        deployed_but_for_one() | {"sets/edge.yaml": GENERATING},
        deployed_but_for_one("edge/a")
        | {"sets/edge.yaml": GENERATING.replace('"generators"', FOR_EACH_EDGE)},
    ],
)
def test_what_may_be_live_keeps_its_error(commit, said, files):
    live = {"argo/kustomization.yaml": listing("a.yaml"), "argo/a.yaml": application("a", "a")}
    commit(LARGE | live | {"a/map.yaml": config_map("a")} | files)
    assert "error path-missing" in said("check")


def test_an_unlisted_root_is_not_switched_off(commit, said):
    root = application("root", "argo").replace('"project"', '"syncPolicy": {"automatd": {}}, "project"')
    live = {"argo/kustomization.yaml": listing("a.yaml"), "argo/a.yaml": application("a", "a")}
    commit(LARGE | live | {"a/map.yaml": config_map("a"), "argo/root.yaml": root})
    assert said("check") == ["warning field-ignored"]


def patched(**target):
    patch = {
        "target": target,
        "patch": "- {op: add, path: /spec/paused, value: true}",
    }
    return {"apps/kustomization.yaml": listing("web.yaml", "login.yaml", "cache.yaml", patches=[patch])}


def more_owners(text):
    units = documents(*(flux_kustomization(name, f"./{name}") for name in "ab"))
    return {"clusters/prod/more.yaml": units, "a/copy.yaml": text, "b/copy.yaml": text}


def with_script(text):
    unit = flux_kustomization("apps", "./apps", postBuild={"substitute": {"A": "a"}})
    login = documents(CLUSTER["apps/login.yaml"], config_map("script", run=text))
    return {"clusters/prod/apps.yaml": unit, "apps/login.yaml": login}


def beside_web(*texts):
    return {"apps/login.yaml": documents(CLUSTER["apps/login.yaml"], *texts)}


def calling(address, caller="settings"):
    cache = documents(source("cache", "OCIRepository", "kube-system"), release("cache", "kube-system"))
    return {"apps/cache.yaml": cache} | beside_web(config_map(caller, url=f"http://{address}.svc"))


def scripted(line):
    return calling("cache.kube-system") | beside_web(config_map("script", run=line))


def reading(key, replicas):
    variable = {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "login", "key": key}}}
    text = web(env=[variable]).replace('"selector"', f'"replicas": {replicas}, "selector"')
    login = manifest("Secret", "login", namespace="default", stringData={"password": "a"})
    return {"apps/web.yaml": text, "apps/login.yaml": login}


def lacking_settings(secret):
    text = web(envFrom=[{"secretRef": {"name": secret}}, {"configMapRef": {"name": "settings"}}])
    return {"apps/web.yaml": text, "apps/cache.yaml": config_map("other")}


def service(name, *ports):
    entries = [{"name": f"p{n}", "port": 80 + n, "targetPort": each} for n, each in enumerate(ports or [80])]
    return manifest("Service", name, namespace="default", spec={"selector": {"app": "web"}, "ports": entries})


def route(name, backend, *parents):
    rules = [{"backendRefs": [{"name": backend, "port": 80}]}]
    spec = {"hostnames": ["shop.invalid"], "parentRefs": [{"name": each} for each in parents], "rules": rules}
    return manifest("HTTPRoute", name, "gateway.networking.k8s.io/v1", "default", spec=spec)


def serving(*texts):
    spec = {"gatewayClassName": "any", "listeners": [{"name": "http", "port": 80, "protocol": "HTTP"}]}
    gateway = manifest("Gateway", "edge", "gateway.networking.k8s.io/v1", "default", spec=spec)
    named = web(ports=[{"name": "http", "containerPort": 80}])
    kind = manifest("GatewayClass", "any", "gateway.networking.k8s.io/v1", spec={"controllerName": "a.b/c"})
    return {"apps/web.yaml": named} | beside_web(gateway, kind, service("a"), *texts)


def with_image(name):
    images = [{"name": name, "newTag": "2"}]
    return {"apps/kustomization.yaml": listing("web.yaml", "login.yaml", "cache.yaml", images=images)}


def encrypted_twice(other):
    def copy(text):
        data = {"a": f"ENC[AES256_GCM,data:{text},iv:{text},type:str]"}
        return manifest("Secret", "s", namespace="default", stringData=data, sops={"mac": text})

    units = (flux_kustomization(name, f"./{name}", decryption={"provider": "sops"}) for name in "ab")
    return {"clusters/prod/more.yaml": documents(*units), "a/s.yaml": copy("abcd"), "b/s.yaml": copy(other)}


def depending(**spec):
    unit = flux_kustomization("apps", "./apps", dependsOn=[{"name": "db"}], **spec)
    return {"clusters/prod/apps.yaml": unit, "apps/cache.yaml": config_map("other")}


def with_strategy(field):
    return {"apps/web.yaml": web().replace('"selector"', f'"strategy": {{"{field}": "replace"}}, "selector"')}


@pytest.mark.parametrize(
    ("code", "suspected", "evident"),
    [
        ("patch-unmatched", patched(kind="CronJob"), patched(kind="Deploymnet")),
        ("patch-unmatched", patched(kind="Deployment", name="shop"), patched(kind="Deployment", name="webb")),
        ("flux-owned-twice", more_owners(CLUSTER["apps/login.yaml"]), more_owners(web())),
        ("reference-misspelt", {"apps/web.yaml": web("login-v2")}, {"apps/web.yaml": web("login-secret")}),
        ("flux-owned-twice", encrypted_twice("wxyz"), encrypted_twice("longer")),
        ("flux-dependency-missing", depending(suspend=True), depending()),
        ("invalid-field", with_strategy("$patch"), with_strategy("hurry")),
        ("flux-variable-unset", with_script("# uses ${HOME}\nls\n"), with_script("# list\nls ${HOME}\n")),
        ("service-address-unknown", calling("ledger.finance"), calling("cache-main.finance")),
        ("service-address-unknown", calling("cache.default", "cache"), calling("cache.default")),
        ("port-missing", serving(service("b", "http", "admin")), serving(service("b", "admin"))),
        ("port-missing", serving(service("metrics", "admin")), serving(service("metrics", "htttp"))),
        (
            "port-missing",
            serving(service("b", "admin", "http")),
            serving(service("b", "admin", "http"), route("r", "b", "edge")),
        ),
        (
            "route-taken-twice",
            serving(route("r", "a", "edge"), route("s", "a", "edge")),
            serving(route("r", "a", "edge"), route("s", "b", "edge"), service("b")),
        ),
        (
            "service-address-unknown",
            scripted("backup --as cache.default.svc"),
            scripted("backup --to cache.default.svc:80"),
        ),
        ("key-missing", reading("token", 0), reading("token", 1)),
        ("key-missing", reading("token", 0), reading("pasword", 0)),
        ("reference-missing", lacking_settings("by-hand"), lacking_settings("login")),
        ("image-unmatched", with_image("database"), with_image("wbe")),
    ],
)
def test_evidence_keeps_the_warning(commit, said, code, suspected, evident):
    commit(CLUSTER | LARGE | suspected)
    assert (said("check"), set(said("check", "--strict"))) == ([], {f"warning {code}"})
    commit(evident)
    assert said("check") == [f"warning {code}"]


def test_a_route_works_with_one_of_its_gateways(commit, said):
    others = [route(f"r{n}", "a", "edge").replace("shop.", f"shop{n}.") for n in range(4)]
    commit(CLUSTER | LARGE | serving(route("r", "a", "edge", "office"), *others))
    assert (said("check"), said("check", "--strict")) == ([], ["warning reference-missing"])
    commit(serving(route("r", "a", "office"), *others))
    assert said("check") == ["warning reference-missing"]


@pytest.mark.parametrize(
    ("path", "text", "installs"),
    [
        ("bootstrap/start.nu", "$charts | each { ^helm ...$in }", True),
        ("scripts/install.py", "run(['kubectl', *arguments])", True),
        ("Makefile", "up:\n\thelm upgrade -i $(NAME) $(CHART)", True),
        ("bootstrap/crds/kustomization.yaml", "resources:\n- https://r.invalid/all.yaml", True),
        ("ansible/site.yaml", "- kubernetes.core.helm: {name: a}", True),
        ("bootstrap/start.nu", "# after helm\nprint done", False),
        ("Makefile", "lint:\n\thelm lint chart", False),
        ("bootstrap/kustomization.yaml", "resources:\n- https://r.invalid/fluxcd/install.yaml", False),
    ],
)
def test_a_bootstrap_that_is_not_understood_may_end_a_deadlock(commit, said, path, text, installs):
    first = flux_kustomization("a", "./a")
    later = flux_kustomization("b", "./b", dependsOn=[{"name": "a"}])
    files = {"clusters/prod/more.yaml": documents(first, later), "b/all.yaml": manifest("Namespace", "shop")}
    commit(CLUSTER | LARGE | files | {"a/all.yaml": manifest("Secret", "a", namespace="shop"), path: text})
    assert ("warning apply-deadlock" in said("check", "--no-remote-bases")) != installs
    assert "warning apply-deadlock" in said("check", "--no-remote-bases", "--strict")


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("ZZ_Archived", []),
        ("apps-disabled", []),
        ("old", []),
        ("gold", ["error path-missing"]),
        ("operator/tests", []),
        ("teams/tests", ["error path-missing"]),
    ],
)
def test_a_build_may_fail_in_a_retired_folder(commit, said, folder, expected):
    files = {"web/kustomization.yaml": listing("map.yaml"), "web/map.yaml": config_map("web")}
    commit(files | {f"{folder}/shop/kustomization.yaml": listing("gone.yaml")})
    assert said("check") == expected


def test_a_path_in_another_repository_does_not_make_a_folder_a_cluster(commit, krm):
    foreign = application("other", "root").replace(URL, "https://git.invalid/other")
    files = {"site/root/units.yaml": flux_kustomization("apps", "./site/apps")}
    for name in "abc":
        files[f"site/apps/{name}.yaml"] = flux_kustomization(name, f"./site/{name}")
        files[f"site/{name}/unit.yaml"] = flux_kustomization(f"{name}-more", "./web")
    files |= {"site/a/other.yaml": foreign, "site/root/kustomization.yaml": listing("units.yaml")}
    files |= {"site/apps/kustomization.yaml": listing("a.yaml", "b.yaml", "c.yaml")}
    commit(files | {"web/map.yaml": config_map("web")})
    lines = krm("list").stdout.splitlines()
    assert [each.split()[1] for each in lines if each.startswith("Cluster ")] == ["site/root"]


def test_a_root_that_flux_takes_over_has_one_owner(commit, said):
    root = documents(source("flux-system", url=URL), flux_kustomization("root", "./flux"))
    commit({"flux/config/root.yaml": root, "flux/config/kustomization.yaml": listing("root.yaml")})
    assert "warning owned-twice" not in said("check", "flux/config")


@pytest.mark.parametrize(
    ("pointer", "expected"), [("/spec/replicas", []), ("/spec/paused", ["warning replicas-autoscaled"])]
)
def test_argo_cd_may_overlook_replicas_everywhere(commit, said, pointer, expected):
    rule = {"resource.customizations.ignoreDifferences.apps_Deployment": f"jsonPointers: [{pointer}]"}
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
    spec = {"scaleTargetRef": target, "maxReplicas": 5}
    scaler = manifest("HorizontalPodAutoscaler", "web", "autoscaling/v2", "default", spec=spec)
    settings = manifest("ConfigMap", "argocd-cm", namespace="argocd", data=rule)
    scaled = web().replace('"selector"', '"replicas": 2, "selector"')
    files = {"argocd/web.yaml": application("web", "apps"), "apps/web.yaml": scaled}
    commit(files | beside_web(scaler, settings))
    assert said("check") == expected


def test_a_cluster_secret_with_only_labels_names_no_cluster(commit, said):
    unit = json.loads(passing_on("").replace("{{metadata.name}}", "web-{{name}}"))
    unit["spec"]["generators"] = [{"clusters": {"selector": {"matchLabels": {"os": "linux"}}}}]
    secret = json.loads(manifest("Secret", "home", namespace="argocd"))
    secret["metadata"]["labels"] = {"argocd.argoproj.io/secret-type": "cluster", "os": "linux"}
    commit({"all.yaml": json.dumps(unit), "labels.yaml": json.dumps(secret)})
    assert said("check") == ["warning argocd-clusters-unknown"]


def test_what_a_failed_build_would_have_patched_is_no_warning(commit, said):
    draft = web(image="web", comand=["sh"]).replace('"name": "web", "image"', '"name": "NAME", "image"')
    commit(
        CLUSTER
        | LARGE
        | {
            "apps/kustomization.yaml": listing("web.yaml", "login.yaml", "cache.yaml", "gone.yaml"),
            "apps/web.yaml": draft,
        }
    )
    assert sorted(said("check")) == ["error path-missing", "warning invalid-field"]
    assert "warning invalid-value" in said("check", "--strict")


@pytest.mark.parametrize("command", ["check", "review"])
@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (UNLISTED, ["warning manifest-orphaned"]),
        ({"apps/login.yaml": config_map("other")}, ["warning reference-missing"]),
        ({"apps/login.yaml": manifest("Secret", "x", namespace="default")}, ["warning reference-missing"]),
        ({"apps/web.yaml": web("elsewhere")}, ["warning reference-missing"]),
    ],
    ids=["unlisted", "removed", "renamed", "edited"],
)
def test_a_change_is_evidence(commit, said, project, command, edit, expected):
    commit(CLUSTER | LARGE)
    project(edit)
    assert [each for each in said(command, "--base", "HEAD") if "change-" not in each] == expected


@pytest.mark.parametrize("command", ["check", "review"])
def test_a_reference_that_never_resolved_is_no_mistake_of_a_change(commit, said, project, command):
    commit(CLUSTER | {"apps/web.yaml": web("by-hand"), "apps/login.yaml": config_map("other")})
    project({"apps/web.yaml": web("also-manual")})
    assert said(command, "--base", "HEAD") == []


def test_an_old_version_of_a_flux_kustomization_is_an_error_only_in_a_change(commit, said, project):
    old = flux_kustomization("apps", "./apps").replace('fluxcd.io/v1"', 'fluxcd.io/v1beta2"')
    commit(CLUSTER)
    project({"clusters/prod/apps.yaml": old})
    assert said("check") == ["warning invalid-deprecated"]
    assert "error field-value" in said("check", "--base", "HEAD")


def test_sops_takes_its_field_off_a_flux_kustomization(commit, said):
    unit = json.loads(flux_kustomization("apps", "./apps")) | {"sops": {"mac": "ENC[x]"}}
    commit(CLUSTER | {"clusters/prod/apps.yaml": json.dumps(unit)})
    assert said("check") == []


def test_a_placeholder_of_the_vault_plugin_need_not_be_base64(commit, said):
    secret = manifest("Secret", "login", namespace="default", data={"key": "< key | base64encode >"})
    commit({"argocd/web.yaml": application("web", "apps"), "apps/login.yaml": secret})
    assert said("check") == []


ROLE = manifest("Role", "reader", "rbac.authorization.k8s.io/v1", "default", colour="blue")


@pytest.mark.parametrize(
    ("text", "severity"), [(web(colour="blue"), "warning"), (web(comand=["sh"]), "error"), (ROLE, "error")]
)
def test_flux_drops_a_field_that_stands_for_no_real_one(commit, said, text, severity):
    commit(CLUSTER | {"apps/web.yaml": text})
    assert said("check") == [f"{severity} invalid-field"]


def test_argo_cd_refuses_that_field(commit, said):
    commit({"argocd/web.yaml": application("web", "apps"), "apps/web.yaml": web(colour="blue")})
    assert said("check") == ["error invalid-field"]


@pytest.mark.parametrize(
    ("spec", "expected"), [({}, []), ({"sourceRepos": []}, ["error argocd-project-refuses"])]
)
def test_the_default_project_keeps_the_lists_that_its_manifest_omits(commit, said, spec, expected):
    project = manifest("AppProject", "default", "argoproj.io/v1alpha1", "argocd", spec=spec)
    commit(
        {
            "root.yaml": application("root", "argocd"),
            "argocd/project.yaml": project,
            "argocd/web.yaml": application("web", "apps"),
            "apps/web.yaml": web(),
        },
    )
    assert sorted(set(said("check"))) == expected


def test_a_kustomization_beside_others_is_no_whole_cluster(commit, said):
    files = {f"apps/{name}/kustomization.yaml": listing("release.yaml") for name in ("db", "web")}
    for name, spec in {"db": {}, "web": {"dependsOn": [{"name": "db"}]}}.items():
        files[f"apps/{name}/release.yaml"] = documents(
            source(name, "OCIRepository", "default"), release(name, **spec)
        )
    commit(files)
    assert said("check") == []


def passing_on(pattern):
    spec = json.loads(application("{{metadata.name}}", "{{spec.source.path}}"))["spec"]
    generator = {"git": {"repoURL": URL, "revision": "HEAD", "files": [{"path": pattern}]}}
    template = {"metadata": {"name": "{{metadata.name}}"}, "spec": spec}
    spec = {"generators": [generator], "template": template}
    return manifest("ApplicationSet", "all", "argoproj.io/v1alpha1", "argocd", spec=spec)


def test_an_application_that_a_generator_passes_on_is_one_application(commit, said):
    files = {"all.yaml": passing_on("argocd/*.yaml"), "argocd/web.yaml": application("web", "apps")}
    commit(files | {"apps/web.yaml": web()})
    assert said("check") == []


def test_the_summary_counts_the_suspicions(commit, krm):
    commit(SUSPECTED)
    for paths in ([], ["apps/extra.yaml"]):
        assert "0 warnings (1 suspicion, see --strict)" in krm("check", *paths).stdout
    assert "suspicion" not in krm("check", "apps/web.yaml").stdout


def test_a_quote_that_a_default_puts_in_stays_one_beside_unknown_variables(commit, said):
    variables = {
        "substitute": {"LIST": "[{a: b}]"},
        "substituteFrom": [{"kind": "Secret", "name": "by-hand"}],
    }
    text = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: default}\ndata:\n"
    unit = flux_kustomization("apps", "./apps", postBuild=variables)
    files = {"clusters/prod/apps.yaml": unit, "apps/web.yaml": text + "  list: ${q:='}${LIST}${q:='}\n"}
    commit(CLUSTER | files)
    assert said("check", "--strict") == ["warning flux-variables-missing"]


def test_the_paths_of_a_cluster_may_start_in_a_folder_although_a_base_has_placeholders(commit, said):
    patch = {"target": {"name": "apps"}, "patch": "- {op: replace, path: /spec/path, value: apps/prod}"}
    files = {
        "k8s/clusters/base/apps.yaml": flux_kustomization("apps", "apps/STAGE"),
        "k8s/clusters/base/kustomization.yaml": listing("apps.yaml"),
        "k8s/clusters/prod/kustomization.yaml": listing("../base", patches=[patch]),
        "k8s/apps/prod/web.yaml": web(comand=["sh"]),
    }
    commit(files)
    assert said("check") == ["error invalid-field"]


def test_a_root_that_git_lacks_may_substitute_variables(commit, said):
    unit = flux_kustomization("apps", "./apps").replace(
        '"namespace": "flux-system"', '"namespace": "${HOME_OF_FLUX}"'
    )
    commit({"clusters/prod/apps.yaml": unit, "apps/web.yaml": web()})
    assert "error flux-name" not in said("check")
    commit({name: text for name, text in CLUSTER.items() if "gotk" in name})
    assert "error flux-name" in said("check")


@pytest.mark.parametrize("file", ["root.yaml", "gotk-sync.yaml"])
def test_a_folder_flux_system_that_syncs_itself_is_the_cluster(commit, said, file):
    root = documents(source("flux-system", url=URL), flux_kustomization("root", "./cluster/flux-system"))
    files = {f"cluster/flux-system/{file}": root, "cluster/values.yaml": "replicas: 1\n"}
    files |= {"cluster/flux-system/apps.yaml": flux_kustomization("apps", "./apps"), "apps/web.yaml": web()}
    commit(files)
    assert said("check") == []


@pytest.mark.parametrize(
    ("others", "expected"), [({}, [["a"], ["b"], ["c"], ["d"]]), (LARGE, [list("abcd")])]
)
def test_errors_of_one_code_are_one_finding_in_a_large_repository(commit, krm, others, expected):
    commit(others | {f"{name}/kustomization.yaml": listing(f"{name}.yaml") for name in "abcd"})
    done = krm("check", "--format", "json")
    found = [
        [one["file"][0] for one in (each, *each.get("alike", ()))]
        for each in json.loads(done.stdout)["findings"]
    ]
    assert (found, done.returncode) == (expected, 1)


@pytest.mark.parametrize(("text", "expected"), [(release("cache"), []), (web(), ["error path-forbidden"])])
def test_a_folder_for_flux_may_name_a_file_outside(commit, said, text, expected):
    files = {"a/kustomization.yaml": listing("own.yaml", "../source.yaml"), "a/own.yaml": text}
    commit(files | {"source.yaml": source("cache", "OCIRepository", "default")})
    assert said("check") == expected


def test_a_folder_flux_system_that_is_applied_by_hand_is_the_cluster(commit, said):
    units = documents(flux_kustomization("apps", "./clusters/home/apps"), source("flux-system", url=URL))
    commit({"clusters/home/flux-system/units.yaml": units, "clusters/home/apps/web.yaml": web()})
    assert "warning flux-owned-twice" not in said("check", "clusters/home/flux-system")


def test_an_application_without_a_namespace_is_applied_where_argo_cd_is(commit, said):
    settings = manifest("ConfigMap", "argocd-cm", namespace="delivery", data={"url": "https://cd.invalid"})
    project = manifest("AppProject", "default", "argoproj.io/v1alpha1", spec={})
    unit = application("web", "apps").replace(', "namespace": "argocd"', "")
    files = {"argocd/kustomization.yaml": listing("all.yaml"), "argocd/all.yaml": documents(project, unit)}
    commit(files | {"install/settings.yaml": settings, "apps/web.yaml": web()})
    assert said("check") == []


def test_variables_are_no_invalid_key_and_no_common_host(commit, said):
    def route(name):
        spec = {"hostnames": ["${HOST}"], "parentRefs": [{"name": "edge"}], "rules": [{}]}
        return manifest("HTTPRoute", name, "gateway.networking.k8s.io/v1", "default", spec=spec)

    generator = {"name": "rules", "namespace": "default", "literals": ["${APP}.yaml=text"]}
    files = {name: text for name, text in CLUSTER.items() if "gotk" in name}
    for name in ("a", "b"):
        variables = {"substitute": {"APP": name}, "substituteFrom": [{"kind": "Secret", "name": "by-hand"}]}
        files[f"clusters/prod/{name}.yaml"] = flux_kustomization(name, f"./{name}", postBuild=variables)
        files[f"{name}/route.yaml"] = route(name)
    commit(files | {"a/kustomization.yaml": listing("route.yaml", configMapGenerator=[generator])})
    assert {"warning key-invalid", "warning route-taken-twice"}.isdisjoint(said("check"))


def test_a_root_that_is_applied_by_hand_may_get_its_variables_from_the_cluster(commit, said):
    variables = {"substituteFrom": [{"kind": "ConfigMap", "name": "settings"}]}
    root = flux_kustomization("sources", "./sources", postBuild=variables)
    commit(LARGE | {"entry.yaml": root, "sources/map.yaml": config_map("a")})
    assert said("check") == []
    assert said("check", "--strict") == ["warning flux-variables-missing"]


def test_a_root_that_brings_its_own_source_of_another_url_is_out_of_sight(commit, krm):
    root = flux_kustomization("sources", "./sources", sourceRef={"kind": "GitRepository", "name": "home"})
    commit({"entry.yaml": root, "sources/home.yaml": source("home", url="https://git.invalid/mirrored")})
    result = krm("check")
    assert "1 Flux Kustomization (1 not built, see --local-sources): 0 errors" in result.stdout


@pytest.mark.parametrize(
    ("marks", "is_copied"),
    [
        ({}, False),
        ({"a/reflection-auto-enabled": "true"}, True),
        ({"a/reflection-auto-enabled": "false"}, False),
        ({"a/reflection-auto-enabled": "true", "a/reflection-auto-namespaces": "media"}, False),
        ({"a/replicate-to": "media, flux-.*"}, True),
        ({"a/replicate-to": "media"}, False),
    ],
)
def test_variables_may_be_copied_from_another_namespace(commit, said, marks, is_copied):
    original = json.loads(manifest("Secret", "settings", namespace="default"))
    original["metadata"]["annotations"] = marks
    variables = {"substituteFrom": [{"kind": "Secret", "name": "settings"}]}
    unit = flux_kustomization("apps", "./apps", postBuild=variables)
    commit(CLUSTER | {"clusters/prod/apps.yaml": documents(unit, json.dumps(original))})
    assert ("warning flux-variables-missing" in said("check")) != is_copied


@pytest.mark.parametrize(
    ("target", "expected"), [("flux-system", []), ("shop", ["warning flux-dependency-missing"])]
)
def test_a_unit_out_of_sight_may_fill_its_target_namespace(commit, said, target, expected):
    elsewhere = {"kind": "GitRepository", "name": "other"}
    units = [flux_kustomization(name, "./empty", dependsOn=[{"name": "apps"}]) for name in "abcd"]
    units += [
        source("other", url="https://git.invalid/other"),
        flux_kustomization("base", "./base", sourceRef=elsewhere, targetNamespace=target),
        flux_kustomization("late", "./empty", dependsOn=[{"name": "vault"}]),
    ]
    commit(
        CLUSTER
        | LARGE
        | {"clusters/prod/more.yaml": documents(*units), "empty/kustomization.yaml": listing()}
    )
    assert said("check") == expected


def test_a_folder_flux_system_that_its_parent_leaves_out_is_the_root(commit, krm):
    patch = {"target": {"kind": "Kustomization"}, "patch": "- {op: add, path: /spec/path, value: ./web}"}
    units = {f"{name}.yaml": flux_kustomization(name, "./unset") for name in ("shop", "a", "b", "c")}
    files = {f"apps/{name}": text for name, text in units.items()} | {"web/map.yaml": config_map("web")}
    files["apps/flux-system/apps.yaml"] = flux_kustomization("apps", "./apps", patches=[patch])
    files["apps/flux-system/kustomization.yaml"] = listing("apps.yaml")
    commit(files | {"apps/kustomization.yaml": f"# flux-system is applied by hand\n{listing(*units)}"})
    assert "0 errors" in krm("check").stdout
    assert "flux-system/shop: 1 object" in krm("list").stdout


@pytest.mark.parametrize(("name", "is_meant"), [("main-apps", True), ("old-shop-apps", False)])
def test_the_last_of_three_words_is_no_near_miss(commit, krm, name, is_meant):
    unit = flux_kustomization("late", "./empty", dependsOn=[{"name": name}])
    commit(CLUSTER | {"clusters/prod/late.yaml": unit, "empty/kustomization.yaml": listing()})
    report = krm("check").stdout
    assert "flux-dependency-missing" in report and ('did you mean "apps"' in report) == is_meant


def test_a_copied_namesake_does_not_end_the_search_for_variables(commit, krm):
    namesake = json.loads(manifest("ConfigMap", "settings", namespace="default"))
    namesake["metadata"]["annotations"] = {"a/replicate-to": "*"}
    variables = {"substituteFrom": [{"kind": "ConfigMap", "name": "settings"}]}
    files = {
        "clusters/prod/apps.yaml": flux_kustomization("apps", "./apps", postBuild=variables),
        "clusters/prod/more.yaml": documents(flux_kustomization("config", "./config"), json.dumps(namesake)),
        "config/map.yaml": manifest("ConfigMap", "settings", namespace="flux-system", data={"TAG": "7"}),
    }
    commit(CLUSTER | files | {"apps/web.yaml": web(image="web:${TAG}")})
    assert "image: web:7" in krm("flux", "build", "clusters/prod/apps.yaml").stdout


def by_hand(line):
    """Return a chart of Applications that nothing in sight installs."""
    require("helm")
    return {
        "root/Chart.yaml": "apiVersion: v2\nname: root\nversion: 1.0.0\n",
        "root/values.yaml": "team: {name: shop}\n",
        "root/templates/app.yaml": f"# {line}\n{application('shop', 'root')}",
    }


@pytest.mark.parametrize(
    ("line", "of_the_change", "in_plain_check"),
    [
        ("{{ .Values.my-team.name }}", ["error"], ["warning"]),
        ("{{ if .Values.team }}", ["error"], ["warning"]),
        ("{{ toYml .Values.team }}", ["warning"], []),
        ("{{ .Values.taem.name }}", ["warning"], []),
        ('{{ include "gone" . }}', ["warning"], []),
        ('{{ required "give a host" .Values.host }}', [], []),
        ("{{ .Values.team.name }}", [], []),
    ],
)
def test_a_template_of_a_chart_that_is_built_alone(
    commit, said, project, line, of_the_change, in_plain_check
):
    def severities(*arguments):
        found = said(*arguments, "--enable-helm")
        return [each.split()[0] for each in found if each.endswith("chart-template-invalid")]

    commit(by_hand("healthy") | LARGE)
    project(by_hand(line))
    assert severities("check", "--base", "HEAD") == severities("review", "--base", "HEAD") == of_the_change
    assert severities("check") == in_plain_check
    commit({})
    project({"root/values.yaml": "team: {name: blog}\n"})
    assert severities("check", "--base", "HEAD") == []


def test_the_applications_of_a_chart_that_is_built_alone_are_validated(commit, said, project):
    commit(files := by_hand("healthy"))
    project({path: text.replace("destination", "destinaton") for path, text in files.items()})
    assert "warning invalid-field" in said("check", "--enable-helm", "--base", "HEAD")


def test_a_broken_chart_that_an_application_installs_is_reported_once(commit, said):
    commit(by_hand("{{ if }}") | {"root.yaml": application("root", "root")})
    assert said("check", "--enable-helm") == ["error helm-failed"]
