"""`argocd build`, `check`, `list`, `diff` and `explain` on whole repositories, with no flags."""

import json

import pytest
from ruamel.yaml import YAML

from tests.gitops.argocd.repositories import (
    URL,
    application,
    application_set,
    as_yaml,
    commit,
    deployment,
    git,
    listed,
    manifest,
    write,
)
from tests.support.peers import require

FINALIZED = {"finalizers": ["resources-finalizer.argocd.argoproj.io"]}
PRUNING = {"syncPolicy": {"automated": {"prune": True}}}
IMAGE = "spec.template.spec.containers[0].image"
CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}


def claim(name, **annotations):
    return manifest("PersistentVolumeClaim", name, metadata={"annotations": annotations}, spec=CLAIM)


def service(name, *objects):
    return {
        f"apps/{name}/kustomization.yaml": {"resources": ["all.yaml"]},
        f"apps/{name}/all.yaml": (deployment(name), *objects),
    }


def shops(*names, **spec):
    elements = listed(*({"name": name, "tag": f"{name}-2"} for name in names))
    source = {"kustomize": {"images": ["{{name}}:{{tag}}"]}, "spec": PRUNING}
    return application_set([elements], source=source, **spec)


@pytest.fixture
def root(tmp_path):
    """An app-of-apps that leads to an ApplicationSet and an Application."""
    files = {
        "root.yaml": application("root", "argocd", spec=PRUNING),
        "argocd/shops.yaml": shops("web", "db"),
        "argocd/jobs.yaml": application("jobs", "apps/jobs", kustomize={"images": ["jobs:3"]}),
    }
    return commit(tmp_path, files | service("web") | service("db", claim("data")) | service("jobs"))


def printed(done):
    assert done.returncode == 0, done.stderr
    return [f"{each['kind']} {each['metadata']['name']}" for each in YAML(typ="safe").load_all(done.stdout)]


def fates(krm, *flags):
    """Return the action of each change since the last commit, by kind and name."""
    done = krm("diff", "--base", "HEAD", "--format", "json", *flags)
    assert done.stdout, done.stderr
    return {f"{each['kind']} {each['name']}": each["action"] for each in json.loads(done.stdout)["changes"]}


def line_with(path, text):
    (number,) = (n for n, line in enumerate(path.read_text().split("\n"), 1) if text in line)
    return f"{path.name}:{number}"


def test_build_prints_one_level_or_all(krm, root):
    assert printed(krm("argocd", "build", "root.yaml")) == ["Application jobs", "ApplicationSet set"]
    assert printed(krm("argocd", "build", "argocd/shops.yaml")) == ["Application web", "Application db"]
    everything = printed(krm("argocd", "build", "-r", "--strict", "root.yaml"))
    assert everything[-3:] == ["Deployment web", "PersistentVolumeClaim data", "Deployment db"]
    assert printed(krm("argocd", "build", "root.yaml", "--name", "web")) == ["Deployment web"]
    assert printed(krm("argocd", "build", "-", input=as_yaml(application("a", "apps/web")))) == [
        "Deployment web"
    ]


def test_build_writes_a_file_for_each_unit(krm, root):
    assert krm("argocd", "build", "-r", "argocd/shops.yaml", "-o", "out").returncode == 0
    files = sorted(each.name for each in (root / "out").iterdir())
    assert files == ["argocd_db.yaml", "argocd_set_set.yaml", "argocd_web.yaml"]


@pytest.mark.parametrize(
    ("changes", "arguments", "code"),
    [
        ({"apps/db/all.yaml": "a: ["}, ["-r", "root.yaml"], "yaml-syntax"),
        ({"a.yaml": application("a", "apps/web", plugin={})}, ["a.yaml"], "argocd-not-expanded"),
        ({}, ["root.yaml", "--name", "wbe"], "argocd-application-missing"),
        ({}, ["apps/web"], "argocd-application-missing"),
    ],
)
def test_build_prints_nothing_that_would_read_as_a_deletion(krm, root, changes, arguments, code):
    write(root, changes)
    done = krm("argocd", "build", *arguments)
    assert (done.returncode, done.stdout, f"error[{code}]" in done.stderr) == (1, "", True)


def test_build_finds_the_root_outside_git(krm, tmp_path):
    generator = {"git": {"repoURL": URL, "revision": "HEAD", "directories": [{"path": "apps/*"}]}}
    generated = application_set([generator], "{{path.basename}}", "{{path}}")
    write(tmp_path / "copy", {"sets/a.yaml": generated} | service("web"))
    assert printed(krm("argocd", "build", "copy/sets/a.yaml")) == ["Application web"]


def test_check_validates_what_an_override_makes(krm, root):
    assert krm("check", "--strict").returncode == 0
    patch = {"target": {"kind": "Deployment"}, "patch": "- {op: add, path: /spec/replcas, value: 1}"}
    write(
        root, {"argocd/jobs.yaml": application("jobs", "apps/jobs", kustomize={"patches": [patch]}, hlem={})}
    )
    done = krm("check", "--strict")
    lines = [
        line for line in (done.stdout + done.stderr).splitlines() if "warning[" in line or "error[" in line
    ]
    assert (done.returncode, len(lines)) == (1, 2), lines
    for word in ("replcas", "hlem"):
        assert any(line_with(root / "argocd/jobs.yaml", word) in line and word in line for line in lines), (
            lines
        )


def test_check_warns_of_a_revision_that_git_lacks(krm, root):
    write(root, {"argocd/jobs.yaml": application("jobs", "apps/jobs", targetRevision="v9")})
    assert "warning[argocd-revision-unknown]" in krm("check").stdout


def test_check_still_builds_the_kustomization_of_a_plugin(krm, root):
    write(
        root, {"argocd/jobs.yaml": application("jobs", "apps/jobs", plugin={}), "apps/jobs/all.yaml": "a: ["}
    )
    done = krm("check")
    assert (done.returncode, "apps/jobs/all.yaml" in done.stdout + done.stderr) == (1, True)


def test_the_roots_of_two_clusters_are_kept_apart(krm, tmp_path):
    files = service("web") | service("db")
    for stage in ("prod", "test"):
        files[f"bootstrap/{stage}.yaml"] = application(stage, f"{stage}-apps")
        for name in ("web", "db"):
            overrides = {"images": [f"{name}:{stage}"]}
            files[f"{stage}-apps/{name}.yaml"] = application(name, f"apps/{name}", kustomize=overrides)
    commit(tmp_path, files)
    assert krm("check", "--strict").returncode == 0
    assert {"web:prod", "web:test"} <= set(krm("list").stdout.split())


def test_what_a_git_generator_deploys_is_listed_once(krm, tmp_path):
    generator = {"git": {"repoURL": URL, "revision": "HEAD", "directories": [{"path": "teams/*"}]}}
    files = {
        "sets/teams.yaml": application_set([generator], "{{path.basename}}", "{{path}}"),
        "teams/a/web.yaml": application("web", "apps/web"),
    }
    commit(tmp_path, files | service("web"))
    assert krm("list").stdout.count("Application argocd/web:") == 1


def test_applications_from_a_chart_point_at_their_template(krm, tmp_path):
    require("helm")
    template = as_yaml(application("NAME", "apps/NAME")).replace("NAME", "{{ . }}")
    files = {
        "root.yaml": application("root", "chart"),
        "chart/Chart.yaml": {"apiVersion": "v2", "name": "chart", "version": "1.0.0"},
        "chart/values.yaml": {"apps": ["web", "wbe"]},
        "chart/templates/apps.yaml": f"{{{{ range .Values.apps }}}}\n---\n{template}{{{{ end }}}}\n",
    }
    commit(tmp_path, files | service("web"))
    done = krm("check", "--enable-helm")
    assert line_with(tmp_path / "chart/templates/apps.yaml", "path:") in done.stdout + done.stderr
    assert "3 Applications: 1 error, 0 warnings" in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("policy", "annotations", "action"),
    [
        ({"automated": {"prune": True}}, {}, "deleted"),
        (
            {"automated": {"prune": True}},
            {"argocd.argoproj.io/sync-options": "Validate=false, Prune=false"},
            "left",
        ),
        ({"automated": {"prune": True, "enabled": False}}, {}, "left"),
        ({"automated": {}}, {}, "left"),
    ],
)
def test_an_object_that_leaves_git(krm, tmp_path, policy, annotations, action):
    app = application("db", "apps/db", spec={"syncPolicy": policy})
    commit(tmp_path, {"db.yaml": app} | service("db", claim("data", **annotations)))
    write(tmp_path, service("db"))
    assert fates(krm) == {"PersistentVolumeClaim data": action}


@pytest.mark.parametrize(("metadata", "action"), [(FINALIZED, "deleted"), ({}, "left")])
def test_an_application_that_leaves_git(krm, root, metadata, action):
    kept = claim("kept", **{"argocd.argoproj.io/sync-options": "Delete=false"})
    commit(
        root,
        {"argocd/jobs.yaml": application("jobs", "apps/jobs", metadata=metadata)} | service("jobs", kept),
    )
    write(root, {"argocd/jobs.yaml": None})
    expected = {
        "Application jobs": "deleted",
        "Deployment jobs": action,
        "PersistentVolumeClaim kept": "left",
    }
    assert fates(krm) == expected


def test_an_element_that_takes_data_with_it_stands_out(krm, root):
    write(root, {"argocd/shops.yaml": shops("web")})
    done = krm("diff", "--base", "HEAD", "--summary", "--fail-on-delete")
    assert done.returncode == 3
    assert "Application argocd/db" in done.stdout and "PersistentVolumeClaim shop/data" in done.stdout


@pytest.mark.parametrize(
    ("policy", "of_application"),
    [({"preserveResourcesOnDeletion": True}, "deleted"), ({"applicationsSync": "create-update"}, "left")],
)
def test_an_application_set_that_preserves(krm, root, policy, of_application):
    commit(root, {"argocd/shops.yaml": shops("web", "db", syncPolicy=policy)})
    write(root, {"argocd/shops.yaml": shops("web", syncPolicy=policy)})
    found = fates(krm)
    assert (found["Application db"], found["PersistentVolumeClaim data"]) == (of_application, "left")


def test_a_new_destination_leaves_the_objects_behind(krm, root):
    commit(root, {"argocd/jobs.yaml": application("jobs", "apps/jobs", spec=PRUNING)})
    elsewhere = PRUNING | {"destination": {"name": "far", "namespace": "shop"}}
    write(root, {"argocd/jobs.yaml": application("jobs", "apps/jobs", spec=elsewhere)})
    changes = json.loads(krm("diff", "--base", "HEAD", "--format", "json").stdout)["changes"]
    assert sorted(each["action"] for each in changes if each["kind"] == "Deployment") == ["added", "left"]


@pytest.mark.parametrize(
    "changes",
    [
        {"argocd/shops.yaml": application_set([listed({"name": "web"}), {"pullRequest": {}}])},
        {"argocd/jobs.yaml": application("jobs", "apps/jobs", spec=PRUNING, plugin={})},
        {"argocd/jobs.yaml": application("jobs", "apps/jobs", spec=PRUNING, targetRevision="v9")},
        {"argocd/jobs.yaml": None, "argocd/jobs.jsonnet": "{}"},
    ],
)
def test_what_is_not_expanded_is_no_deletion(krm, root, changes):
    write(root, changes)
    done = krm("diff", "--base", "HEAD", "--fail-on-delete")
    assert (done.returncode, "Not compared" in done.stdout) == (3, True), done.stdout
    assert "- deleted" not in done.stdout


def test_a_pinned_application_changes_only_with_its_revision(krm, root):
    git(root, "tag", "v1")
    commit(root, {"argocd/jobs.yaml": application("jobs", "apps/jobs", targetRevision="v1")})
    commit(root, service("jobs", claim("new")))
    git(root, "tag", "v2")
    write(root, {"argocd/jobs.yaml": application("jobs", "apps/jobs", targetRevision="v2")})
    assert fates(krm) == {"Application jobs": "changed", "PersistentVolumeClaim new": "added"}


def test_the_diff_of_one_generated_application(krm, root):
    write(root, service("web", claim("of-web")) | service("jobs", claim("of-jobs")))
    assert fates(krm, "--name", "web") == {"PersistentVolumeClaim of-web": "added"}


def test_explain_reaches_the_override_the_element_and_the_source_file(krm, root):
    assert (
        line_with(root / "argocd/jobs.yaml", "jobs:3") in krm("explain", ".", "Deployment/jobs", IMAGE).stdout
    )
    assert line_with(root / "argocd/shops.yaml", "db-2") in krm("explain", ".", "Deployment/db", IMAGE).stdout
    write(root, {"apps/web/.argocd-source-web.yaml": "kustomize:\n  images:\n  - web:9\n"})
    assert ".argocd-source-web.yaml:3" in krm("explain", ".", "Deployment/web", IMAGE).stdout
