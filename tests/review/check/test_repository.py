"""`krm check` on a whole repository: what is deployed nowhere, orphans, parts of it, and `--base`."""

import json

import pytest

from tests.review.check.samples import (
    bootstrapped,
    config_map,
    documents,
    findings,
    problems,
    release,
    report,
    source,
)
from tests.review.repositories import commit_all, flux_kustomization, manifest

DEFAULTS = {"interval": "10m", "prune": True, "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}


def bare(name, **spec):
    return manifest("Kustomization", name, "kustomize.toolkit.fluxcd.io/v1", "flux-system", spec=spec)


PARENT_PATCHES = bootstrapped() | {
    "clusters/prod/apps.yaml": flux_kustomization(
        "apps", "./apps", patches=[{"target": {"kind": "Kustomization"}, "patch": bare("any", **DEFAULTS)}]
    ),
    "apps/kustomization.yaml": "resources: [mill/sync.yaml]",
    **{f"apps/{name}/sync.yaml": bare(name, path=f"./apps/{name}/app") for name in ("mill", "dairy")},
    **{f"apps/{name}/app/kustomization.yaml": "resources: [../map.yaml]" for name in ("mill", "dairy")},
    **{f"apps/{name}/map.yaml": config_map(name) for name in ("mill", "dairy")},
}
PLAIN_APPS = bootstrapped() | {
    "clusters/prod/apps.yaml": flux_kustomization("apps", "./apps"),
    "apps/kustomization.yaml": "resources:\n- mill\n",
    **{f"apps/{name}/kustomization.yaml": "resources: [map.yaml]" for name in ("mill", "dairy")},
    **{f"apps/{name}/map.yaml": config_map(name) for name in ("mill", "dairy")},
}


def test_an_app_that_no_cluster_deploys_gets_one_warning_and_no_error(project):
    assert problems(project(PARENT_PATCHES)) == [("not-deployed", "apps/dairy/sync.yaml")]


def test_a_part_of_a_cluster_is_checked_as_the_cluster_renders_it(project):
    root = project(PARENT_PATCHES | {"clusters/prod/broken.yaml": flux_kustomization("broken", "./gone")})
    assert problems(root, "apps/mill") == []
    project({"apps/mill/map.yaml": config_map("mill", None)})
    assert problems(root, "apps/mill") == [("flux-namespace-missing", "apps/mill/map.yaml")]


def test_what_a_failed_build_would_deploy_is_not_called_undeployed(project):
    root = project(PARENT_PATCHES | {"apps/kustomization.yaml": "resources: [gone.yaml, mill/sync.yaml]"})
    assert problems(root) == [("path-missing", "apps/kustomization.yaml")]


def test_a_plain_folder_that_was_forgotten(project):
    root = project(PLAIN_APPS)
    assert problems(root) == [("not-deployed", "apps/dairy/kustomization.yaml")]
    assert problems(project({"apps/kustomization.yaml": "resources:\n- mill\n# - ./dairy\n"})) == []
    (found,) = findings(project(PLAIN_APPS | {"apps/dairy/kustomization.yaml": "resources: [gone.yaml]"}))
    assert (found.severity, found.code) == ("warning", "not-deployed") and "gone.yaml" in found.message


def test_errors_outside_the_clusters_source_stay_errors(project):
    example = {
        f"example/{path}": text
        for path, text in PLAIN_APPS.items()
        if "dairy" not in path and ".git" not in path
    }
    root = project(example | {".git/HEAD": "", "deploy/kustomization.yaml": "resources: [gone.yaml]"})
    assert [(each.severity, each.code) for each in findings(root)] == [("error", "path-missing")]


@pytest.mark.parametrize("rules", [{".sourceignore": "/cellar/"}, bootstrapped(ignore="/*\n!/clusters")])
def test_what_flux_ignores_is_not_checked(rules, project):
    cellar = {
        "cellar/a.yaml": flux_kustomization("a", "./gone"),
        "cellar/b/kustomization.yaml": "resources: [gone]",
    }
    assert len(problems(project(bootstrapped() | cellar))) == 2
    assert problems(project(rules)) == []


def test_a_flux_file_that_cannot_be_decoded_is_named(project):
    text = b"# caf\xe9\n" + flux_kustomization("a", "./app").encode()
    assert problems(project({"a.yaml": text})) == [("file-encoding", "a.yaml")]


WEBHOOK = "kustomize-mutator"
ADDS_VARIABLES = {"rules": [{"mutate": {"patchStrategicMerge": {"spec": {"postBuild": {}}}}}]}


@pytest.mark.parametrize(
    ("other", "is_unset"),
    [
        (manifest("ClusterPolicy", "variables", "kyverno.io/v1", spec=ADDS_VARIABLES), False),
        (manifest("ClusterPolicy", "labels", "kyverno.io/v1", spec={"rules": [{"mutate": {}}]}), True),
        (documents(source(WEBHOOK, "OCIRepository", "default"), release(WEBHOOK)), False),
    ],
)
def test_variables_that_admission_adds_are_unknown(other, is_unset, project):
    units = documents(
        flux_kustomization("a", "./a", postBuild={"substitute": {"APP": "a"}}),
        flux_kustomization("b", "./b"),
        flux_kustomization("policies", "./policies"),
    )
    files = {f"{name}/map.yaml": config_map(name + "-${TOWN}x") for name in "ab"}
    root = project(bootstrapped() | files | {"clusters/prod/a.yaml": units, "policies/all.yaml": other})
    expected = {"flux-variable-unset", "flux-substitution-off"} if is_unset else set()
    assert {code for code, _ in problems(root)} == expected


def test_the_kustomization_of_the_bootstrap_source_exists(project):
    def receiver(name):
        resources = [{"kind": "Kustomization", "name": name}]
        spec = {"type": "generic", "secretRef": {"name": "hook"}, "resources": resources}
        return manifest("Receiver", name, "notification.toolkit.fluxcd.io/v1", "flux-system", spec=spec)

    files = {f"apps/{name}.yaml": flux_kustomization(name, f"./{name}", "fleet") for name in "ab"}
    files |= {"a/hook.yaml": receiver("fleet"), "b/hook.yaml": receiver("elsewhere")}
    root = project(files | {".git/HEAD": "", "root.yaml": flux_kustomization("apps", "./apps", "fleet")})
    assert problems(root) == [("flux-reference-missing", "b/hook.yaml")]


def unit_with(files, **spec):
    return bootstrapped() | {"clusters/prod/a.yaml": flux_kustomization("mill", "./mill", **spec)} | files


@pytest.mark.parametrize(("name", "codes"), [("mill-login", []), ("overrides", ["flux-variable-unset"])])
def test_an_optional_secret_of_one_unit_probably_exists(name, codes, project):
    sources = [{"kind": "Secret", "name": name, "optional": True}]
    post_build = {"substitute": {"A": "a"}, "substituteFrom": sources}
    files = unit_with({"mill/map.yaml": config_map("a", id="x${CLIENT}")}, postBuild=post_build)
    assert [code for code, _ in problems(project(files))] == codes


def test_an_object_whose_name_is_unknown_has_its_default_name(project):
    def unit(name):
        post_build = {"substitute": {"APP": name}, "substituteFrom": [{"kind": "Secret", "name": "site"}]}
        return flux_kustomization(name, "./app", postBuild=post_build)

    pod = {"containers": [{"name": "a", "image": "a:1", "envFrom": [{"configMapRef": {"name": "${APP}"}}]}]}
    app = documents(config_map("${MAP:-${APP}}"), manifest("Pod", "${APP}", namespace="default", spec=pod))
    files = {"clusters/prod/a.yaml": documents(unit("mill"), unit("dairy")), "app/all.yaml": app}
    assert problems(project(bootstrapped() | files), is_strict=True) == [
        ("flux-variables-missing", "clusters/prod/a.yaml")
    ]


def test_a_patch_that_a_parent_appends_need_not_match(project):
    spare = {"target": {"kind": "Job"}, "patch": "- {op: remove, path: /spec}"}
    append = json.dumps([{"op": "add", "path": "/spec/patches/-", "value": spare}])
    patches = [{"target": {"kind": "Kustomization"}, "patch": append}]
    files = {
        "clusters/prod/apps.yaml": flux_kustomization("apps", "./apps", patches=patches),
        "apps/mill.yaml": flux_kustomization("mill", "./mill", patches=[]),
        "mill/map.yaml": config_map("a"),
    }
    assert problems(project(bootstrapped() | files)) == []


@pytest.mark.parametrize(("more", "codes"), [("", []), ("reclaimPolicy: Retain", ["invalid-missing"])])
def test_a_class_with_only_annotations_changes_an_existing_one(more, codes, project):
    text = "apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {name: a, annotations: {b: c}}\n"
    assert [code for code, _ in problems(project(unit_with({"mill/a.yaml": text + more})))] == codes


@pytest.mark.parametrize(("folder", "count"), [("docs/guide", 0), ("crd/patches", 0), ("apps/docs", 1)])
def test_loose_manifests_in_a_manual_or_among_patches_are_not_judged(folder, count, project):
    files = {".git/HEAD": "", f"{folder}/a.yaml": manifest("ConfigMap", "a", dta={})}
    assert len(problems(project(files))) == count


def test_a_bootstrap_folder_is_undeployed_on_purpose(project):
    files = {"bootstrap/keys/kustomization.yaml": "resources: [rendered-by-a-script.yaml]"}
    assert (
        problems(project(PLAIN_APPS | {"apps/kustomization.yaml": "resources: [mill, dairy]"} | files)) == []
    )


def test_a_habit_is_one_finding_where_a_namespace_begins_with_the_name(project):
    names = ("mill", "dairy", "forge")
    files = {"clusters/prod/apps.yaml": flux_kustomization("apps", "./apps")}
    files[".krm.yaml"] = "apiVersion: krm/v1\nseverity: {flux-duration: warning}"
    for name in names:
        spec = DEFAULTS | {"path": f"./{name}", "retryInterval": "30s"}
        spec["sourceRef"] = DEFAULTS["sourceRef"] | {"namespace": "flux-system"}
        files[f"apps/{name}/kustomization.yaml"] = f"namespace: {name}-system\nresources: [sync.yaml]"
        files[f"apps/{name}/sync.yaml"] = bare(name, **spec)
        files[f"{name}/map.yaml"] = config_map(name)
    assert [code for code, _ in problems(project(bootstrapped() | files))].count("flux-duration") == 1


def test_one_missing_object_of_variables_is_one_warning(project):
    post_build = {"substitute": {"A": "a"}, "substituteFrom": [{"kind": "ConfigMap", "name": "site"}]}
    apps = documents(*(flux_kustomization(name, f"./{name}", postBuild=post_build) for name in "abc"))
    files = {f"{name}/map.yaml": config_map(name + "-${TOWN}", town="${TOWN}") for name in "abc"}
    assert problems(project(bootstrapped() | files | {"clusters/prod/a.yaml": apps})) == [
        ("flux-variables-missing", "clusters/prod/a.yaml")
    ]


@pytest.mark.parametrize(
    "files",
    [
        {"app/widget_editor_role.yaml": config_map("b")},
        {"app/ingress.example.yaml": config_map("b")},
        {"app/variant.yaml": config_map("a")},
        {"app/move-data.yaml": manifest("Job", "move-data", "batch/v1")},
        {
            "app/kustomization.yaml": "resources: [setup/b.yaml, a.yaml]",
            "app/setup/b.yaml": config_map("b"),
            "app/b.yaml": config_map("b"),
        },
        {"app/job.yaml": config_map("b"), "app/README.md": "Run `kubectl apply -f job.yaml` once."},
        {f"app/{name}.yaml": config_map(name) for name in "xyz"},
    ],
)
def test_an_orphan_that_is_probably_meant_is_a_note(files, project):
    root = project({"app/kustomization.yaml": "resources: [a.yaml]", "app/a.yaml": config_map("a")} | files)
    assert {(each.severity, each.code) for each in report(root, with_notes=True).findings} == {
        ("info", "manifest-orphaned")
    }


def test_only_what_is_new_since_a_revision(project, krm):
    unmatched = "resources: [a.yaml]\nimages:\n- {name: old, newTag: v1}\n"
    files = {
        "app/kustomization.yaml": unmatched,
        "app/a.yaml": config_map("a"),
        "bad/kustomization.yaml": "resources: [gone]",
    }
    commit_all(project(files))
    project({"app/kustomization.yaml": f"# This moves every line.\n{unmatched}"})
    done = krm("check", "--strict", "--base", "HEAD")
    assert done.returncode == 0 and "0 errors, 0 warnings since HEAD (2 older)" in done.stdout
    project(
        {
            "app/kustomization.yaml": unmatched + "- {name: new, newTag: v1}\n",
            "more/kustomization.yaml": "resources: [gone]",
        }
    )
    done = krm("check", "--base", "HEAD")
    assert done.returncode == 1 and '"new"' in done.stdout and '"old"' not in done.stdout
    assert "more/kustomization.yaml" in done.stdout and "bad/" not in done.stdout
    assert "more/" in krm("check", "--base", "HEAD", "more").stdout
    assert "revision-unknown" in krm("check", "--base", "nowhere").stderr


def test_strict_substitution(project, krm):
    app = flux_kustomization("a", "./app", postBuild={"substitute": {"A": "a"}})
    project(bootstrapped() | {"clusters/prod/a.yaml": app, "app/a.yaml": config_map("a", b="x${B}")})
    assert (krm("check").returncode, krm("check", "--strict-substitute").returncode) == (0, 1)


BROKEN = "resources: [gone.yaml]"
LIVE = {".git/HEAD": "", "live/kustomization.yaml": "resources: [map.yaml]", "live/map.yaml": config_map("a")}


@pytest.mark.parametrize(
    ("folder", "is_reported"),
    [
        ("docs/guide", False),
        ("apps/examples/a", False),
        ("shop.old/base", False),
        ("shop.orig", False),
        ("overlays/test", True),
        ("clusters/deprecated", True),
        ("clusters/prod.old", True),
        ("envs/old/shop", True),
        ("clusters/archived/prod", False),
        ("envs/prod/old", False),
    ],
)
def test_a_broken_example_is_reported_only_when_named(folder, is_reported, project):
    root = project(LIVE | {f"{folder}/kustomization.yaml": BROKEN})
    expected = [("path-missing", f"{folder}/kustomization.yaml")]
    assert problems(root) == (expected if is_reported else [])
    assert problems(root, folder) == expected


def test_examples_count_where_they_are_used_or_are_all_there_is(project):
    expected = [("path-missing", "examples/a/kustomization.yaml")]
    assert problems(project({".git/HEAD": "", "examples/a/kustomization.yaml": BROKEN})) == expected
    assert (
        problems(project(LIVE | {"live/kustomization.yaml": "resources: [map.yaml, ../examples/a]"}))
        == expected
    )


@pytest.mark.parametrize("command", ["check", "review"])
def test_a_change_that_breaks_an_example_is_reported(command, project, krm):
    root = project({"live/kustomization.yaml": "resources: [map.yaml]", "live/map.yaml": config_map("a")})
    project({"examples/a/kustomization.yaml": "resources: [../../live]"})
    project({"prod/kustomization.yaml": "resources: [../live]"})
    commit_all(root)
    project({"examples/a/kustomization.yaml": BROKEN})
    assert "error[path-missing]" in krm(command, "--base", "HEAD", cwd=root).stdout


@pytest.mark.parametrize(
    ("label", "codes"), [("velero.io/exclude-from-backup", []), ("app", ["invalid-missing"])]
)
def test_a_claim_with_only_a_mark_for_backups_changes_an_existing_one(label, codes, project):
    text = "apiVersion: v1\nkind: PersistentVolumeClaim\n"
    text += f"metadata: {{name: a, namespace: default, labels: {{{label}: b}}}}"
    assert [code for code, _ in problems(project(unit_with({"mill/a.yaml": text})))] == codes


def test_the_folder_of_a_unit_that_is_commented_out_is_undeployed_on_purpose(project):
    assert problems(project(PLAIN_APPS)) == [("not-deployed", "apps/dairy/kustomization.yaml")]
    units = PLAIN_APPS["clusters/prod/apps.yaml"] + "\n# spec:\n#   path: ./apps/dairy\n"
    assert problems(project({"clusters/prod/apps.yaml": units})) == []


def test_a_missing_file_below_a_root_that_is_out_of_reach_is_reported(project):
    root = {"root/kustomization.yaml": "resources: [https://git.invalid/a.yaml, ../app]"}
    found = problems(project(LIVE | root | {"app/kustomization.yaml": BROKEN}))
    assert ("path-missing", "app/kustomization.yaml") in found


def test_a_chart_that_was_not_rendered_is_counted(project, krm):
    project(LIVE | {"shop/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n"})
    assert "1 chart (1 not expanded, see --enable-helm)" in krm("check").stdout


def test_argo_cds_settings_are_found_in_a_hidden_folder_of_its_own(project):
    values = "configs: {cm: {kustomize.buildOptions: --load-restrictor LoadRestrictionsNone}}"
    root = project(LIVE | {"app/kustomization.yaml": "resources: [../live/map.yaml]"})
    assert problems(root) == [("path-forbidden", "app/kustomization.yaml")]
    assert problems(project({".argocd/values.yaml": values})) == []


def test_a_template_of_ytt_is_no_mistake(project):
    text = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: #@ data.values.name\n"
    assert problems(project({".git/HEAD": "", "config/a.yaml": text, "live/map.yaml": config_map("a")})) == []
