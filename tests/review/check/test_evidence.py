"""What is only suspected is a note in a file that has long been in use, and a warning about a change."""

import json

import pytest

from tests.review.check.samples import URL, application, config_map, documents, release, source
from tests.review.repositories import flux_kustomization, git, manifest

LONG_AGO, YESTERDAY, TODAY = (f"2020-01-{day}T12:00:00Z" for day in ("01", "09", "10"))
JUST_NOW = "2090-01-01T00:00:00Z"  # no clock finds it a day old
MORNING = "2020-01-10T06:00:00Z"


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
UNLISTED = {"apps/extra.yaml": config_map("extra", image="tool:1.2.3")}


@pytest.fixture
def commit(project, tmp_path, monkeypatch):
    """Write files, and commit them at a time."""
    git(tmp_path, "init")
    git(tmp_path, "remote", "add", "origin", URL)

    def make(time, files):
        project(files)
        monkeypatch.setenv("GIT_COMMITTER_DATE", time)
        git(tmp_path, "add", ".")
        git(tmp_path, "commit", "--allow-empty", "-m", "state")

    return make


@pytest.fixture
def established(commit):
    def make(files):
        commit(LONG_AGO, files)
        commit(TODAY, {})

    return make


@pytest.fixture
def said(krm):
    def run(*arguments):
        found = json.loads(krm(*arguments, "--format", "json").stdout)["findings"]
        return [f"{each['severity']} {each['code']}" for each in found]

    return run


def test_a_suspicion_in_an_established_file_is_a_note_unless_it_is_asked_for(established, said, project):
    established(CLUSTER | UNLISTED)
    assert said("check") == []
    assert "info manifest-orphaned" in said("check", "-v")
    assert said("check", "--strict") == ["warning manifest-orphaned"]
    project({".krm.yaml": "apiVersion: krm/v1\nseverity: {manifest-orphaned: error}\n"})
    assert said("check") == ["error manifest-orphaned"]


@pytest.mark.parametrize(("time", "is_new"), [(YESTERDAY, False), (MORNING, True), (None, True)])
def test_a_file_is_new_for_a_day_of_commits(commit, said, project, time, is_new):
    commit(LONG_AGO, CLUSTER)
    commit(time or LONG_AGO, UNLISTED if time else {})
    commit(TODAY, {})
    project(UNLISTED)
    assert said("check") == ["warning manifest-orphaned"] * is_new


@pytest.mark.parametrize(("image", "is_new"), [("tool:1.3.0", False), ("other:1.2.3", True)])
def test_an_edit_makes_a_file_new_unless_it_raises_a_version(established, said, project, image, is_new):
    established(CLUSTER | UNLISTED)
    project({"apps/extra.yaml": config_map("extra", image=image)})
    assert said("check") == ["warning manifest-orphaned"] * is_new


def test_a_squashed_history_establishes_its_first_commit(commit, said):
    commit(TODAY, CLUSTER | UNLISTED)
    assert said("check") == []


def test_a_young_history_establishes_nothing_and_a_shallow_one_all(commit, said, tmp_path):
    commit(JUST_NOW, CLUSTER | UNLISTED)
    assert said("check") == ["warning manifest-orphaned"]
    (tmp_path / ".git/shallow").write_text(git(tmp_path, "rev-parse", "HEAD"))
    assert said("check") == []


def patched(name):
    patch = {
        "target": {"kind": "Deployment", "name": name},
        "patch": "- {op: add, path: /spec/paused, value: true}",
    }
    return {"apps/kustomization.yaml": listing("web.yaml", "login.yaml", "cache.yaml", patches=[patch])}


def second_owner(text):
    return {"clusters/prod/more.yaml": flux_kustomization("more", "./more"), "more/copy.yaml": text}


@pytest.mark.parametrize(
    ("code", "suspected", "evident"),
    [
        ("patch-unmatched", patched("wxyeb"), patched("webb")),
        ("flux-owned-twice", second_owner(CLUSTER["apps/login.yaml"]), second_owner(web())),
        ("reference-misspelt", {"apps/web.yaml": web("login-v2")}, {"apps/web.yaml": web("logni")}),
    ],
)
def test_evidence_keeps_the_warning(established, commit, said, code, suspected, evident):
    established(CLUSTER | suspected)
    assert (said("check"), said("check", "--strict")) == ([], [f"warning {code}"])
    commit(LONG_AGO, evident)
    commit(TODAY, {})
    assert said("check") == [f"warning {code}"]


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
def test_a_change_is_evidence(established, said, project, command, edit, expected):
    established(CLUSTER)
    project(edit)
    assert [each for each in said(command, "--base", "HEAD") if "change-" not in each] == expected


@pytest.mark.parametrize("command", ["check", "review"])
def test_a_reference_that_never_resolved_is_no_mistake_of_a_change(established, said, project, command):
    established(CLUSTER | {"apps/web.yaml": web("by-hand"), "apps/login.yaml": config_map("other")})
    project({"apps/web.yaml": web("also-manual")})
    assert said(command, "--base", "HEAD") == []


def test_an_old_version_of_a_flux_kustomization_is_served_where_it_has_been_in_use(
    established, said, project
):
    old = flux_kustomization("apps", "./apps").replace('fluxcd.io/v1"', 'fluxcd.io/v1beta2"')
    established(CLUSTER | {"clusters/prod/apps.yaml": old})
    assert (said("check"), said("check", "--strict")) == ([], ["warning invalid-deprecated"])
    project({"clusters/prod/apps.yaml": old.replace("10m", "20m")})
    assert said("check") == ["error field-value"]


ROLE = manifest("Role", "reader", "rbac.authorization.k8s.io/v1", "default", colour="blue")


@pytest.mark.parametrize(
    ("text", "severity"), [(web(colour="blue"), "warning"), (web(comand=["sh"]), "error"), (ROLE, "error")]
)
def test_flux_drops_a_field_that_stands_for_no_real_one(commit, said, text, severity):
    commit(JUST_NOW, CLUSTER | {"apps/web.yaml": text})
    assert said("check") == [f"{severity} invalid-field"]


def test_argo_cd_refuses_that_field(commit, said):
    commit(JUST_NOW, {"argocd/web.yaml": application("web", "apps"), "apps/web.yaml": web(colour="blue")})
    assert said("check") == ["error invalid-field"]


@pytest.mark.parametrize(
    ("spec", "expected"), [({}, []), ({"sourceRepos": []}, ["error argocd-project-refuses"])]
)
def test_the_default_project_keeps_the_lists_that_its_manifest_omits(commit, said, spec, expected):
    project = manifest("AppProject", "default", "argoproj.io/v1alpha1", "argocd", spec=spec)
    commit(
        JUST_NOW,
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
    commit(JUST_NOW, files)
    assert said("check") == []


def passing_on(pattern):
    spec = json.loads(application("{{metadata.name}}", "{{spec.source.path}}"))["spec"]
    generator = {"git": {"repoURL": URL, "revision": "HEAD", "files": [{"path": pattern}]}}
    template = {"metadata": {"name": "{{metadata.name}}"}, "spec": spec}
    spec = {"generators": [generator], "template": template}
    return manifest("ApplicationSet", "all", "argoproj.io/v1alpha1", "argocd", spec=spec)


def test_an_application_that_a_generator_passes_on_is_one_application(commit, said):
    files = {"all.yaml": passing_on("argocd/*.yaml"), "argocd/web.yaml": application("web", "apps")}
    commit(JUST_NOW, files | {"apps/web.yaml": web()})
    assert said("check") == []


def test_a_file_that_has_just_been_unlisted_is_new(established, said, project):
    established(CLUSTER)
    project({"apps/kustomization.yaml": listing("web.yaml", "login.yaml")})
    assert said("check") == said("check", "apps/cache.yaml") == ["warning manifest-orphaned"]


def test_the_summary_counts_the_suspicions(established, krm):
    established(CLUSTER | UNLISTED)
    for paths in ([], ["apps/extra.yaml"]):
        assert "0 warnings (1 suspicion in old files, see --strict)" in krm("check", *paths).stdout
    assert "suspicion" not in krm("check", "apps/web.yaml").stdout


def test_a_quote_that_a_default_puts_in_stays_one_beside_unknown_variables(commit, said):
    variables = {
        "substitute": {"LIST": "[{a: b}]"},
        "substituteFrom": [{"kind": "Secret", "name": "by-hand"}],
    }
    text = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: default}\ndata:\n"
    unit = flux_kustomization("apps", "./apps", postBuild=variables)
    files = {"clusters/prod/apps.yaml": unit, "apps/web.yaml": text + "  list: ${q:='}${LIST}${q:='}\n"}
    commit(JUST_NOW, CLUSTER | files)
    assert said("check") == ["warning flux-variables-missing"]


def test_the_paths_of_a_cluster_may_start_in_a_folder_although_a_base_has_placeholders(commit, said):
    patch = {"target": {"name": "apps"}, "patch": "- {op: replace, path: /spec/path, value: apps/prod}"}
    files = {
        "k8s/clusters/base/apps.yaml": flux_kustomization("apps", "apps/STAGE"),
        "k8s/clusters/base/kustomization.yaml": listing("apps.yaml"),
        "k8s/clusters/prod/kustomization.yaml": listing("../base", patches=[patch]),
        "k8s/apps/prod/web.yaml": web(comand=["sh"]),
    }
    commit(JUST_NOW, files)
    assert said("check") == ["error invalid-field"]


def test_a_root_that_git_lacks_may_substitute_variables(commit, said):
    unit = flux_kustomization("apps", "./apps").replace(
        '"namespace": "flux-system"', '"namespace": "${HOME_OF_FLUX}"'
    )
    commit(JUST_NOW, {"clusters/prod/apps.yaml": unit, "apps/web.yaml": web()})
    assert "error flux-name" not in said("check")
    commit(JUST_NOW, {name: text for name, text in CLUSTER.items() if "gotk" in name})
    assert "error flux-name" in said("check")


@pytest.mark.parametrize("file", ["root.yaml", "gotk-sync.yaml"])
def test_a_folder_flux_system_that_syncs_itself_is_the_cluster(commit, said, file):
    root = documents(source("flux-system", url=URL), flux_kustomization("root", "./cluster/flux-system"))
    files = {f"cluster/flux-system/{file}": root, "cluster/values.yaml": "replicas: 1\n"}
    files |= {"cluster/flux-system/apps.yaml": flux_kustomization("apps", "./apps"), "apps/web.yaml": web()}
    commit(JUST_NOW, files)
    assert said("check") == []


def test_old_errors_of_one_code_are_one_finding_that_names_each(established, krm, project):
    established({f"{name}/kustomization.yaml": listing(f"{name}.yaml") for name in ("a", "b")})
    project({"c/kustomization.yaml": listing("c.yaml")})
    done = krm("check", "--format", "json")
    found = [
        [one["file"][0] for one in (each, *each.get("alike", ()))]
        for each in json.loads(done.stdout)["findings"]
    ]
    assert (found, done.returncode) == ([["a", "b"], ["c"]], 1)


@pytest.mark.parametrize(("text", "expected"), [(release("cache"), []), (web(), ["error path-forbidden"])])
def test_a_folder_for_flux_may_name_a_file_outside(commit, said, text, expected):
    files = {"a/kustomization.yaml": listing("own.yaml", "../source.yaml"), "a/own.yaml": text}
    commit(JUST_NOW, files | {"source.yaml": source("cache", "OCIRepository", "default")})
    assert said("check") == expected


def test_a_folder_flux_system_that_is_applied_by_hand_is_the_cluster(commit, said):
    units = documents(flux_kustomization("apps", "./clusters/home/apps"), source("flux-system", url=URL))
    commit(JUST_NOW, {"clusters/home/flux-system/units.yaml": units, "clusters/home/apps/web.yaml": web()})
    assert "warning flux-owned-twice" not in said("check", "clusters/home/flux-system")


def test_an_application_without_a_namespace_is_applied_where_argo_cd_is(commit, said):
    settings = manifest("ConfigMap", "argocd-cm", namespace="delivery", data={"url": "https://cd.invalid"})
    project = manifest("AppProject", "default", "argoproj.io/v1alpha1", spec={})
    unit = application("web", "apps").replace(', "namespace": "argocd"', "")
    files = {"argocd/kustomization.yaml": listing("all.yaml"), "argocd/all.yaml": documents(project, unit)}
    commit(JUST_NOW, files | {"install/settings.yaml": settings, "apps/web.yaml": web()})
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
    commit(JUST_NOW, files | {"a/kustomization.yaml": listing("route.yaml", configMapGenerator=[generator])})
    assert {"warning key-invalid", "warning route-taken-twice"}.isdisjoint(said("check"))
