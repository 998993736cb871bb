"""The commands that review see a repository as git and the controllers do."""

import json

import pytest

from tests.review.repositories import commit_all, flux_kustomization, git, manifest

URL = "https://git.example/acme/fleet"
CI_VARIABLES = ("GITHUB_BASE_REF", "GITHUB_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "CI_COMMIT_BRANCH")


@pytest.fixture(autouse=True)
def outside_ci(monkeypatch):
    for name in CI_VARIABLES:
        monkeypatch.delenv(name, raising=False)


def settings(name, value="one"):
    return manifest("ConfigMap", name, namespace="default", data={"key": value})


def changes(done):
    assert done.returncode in (0, 1), done.stderr
    return sorted(f"{each['action']} {each['name']}" for each in json.loads(done.stdout)["changes"])


@pytest.fixture
def diverged(project):
    """`topic` edits a and is checked out. `main` has since added b."""
    root = project(
        {"clusters/prod/apps.yaml": flux_kustomization("apps", "./apps"), "apps/a.yaml": settings("a")}
    )
    git(root, "init", "-b", "main")
    commit_all(root)
    git(root, "branch", "topic")
    project({"apps/b.yaml": settings("b")})
    commit_all(root)
    git(root, "checkout", "topic")
    project({"apps/a.yaml": settings("a", "two")})
    commit_all(root)
    return root


@pytest.mark.parametrize(
    ("base", "expected"),
    [
        ("main", ["changed a"]),
        ("main...HEAD", ["changed a"]),
        ("main..", ["changed a", "deleted b"]),
        ("topic...main", ["added b"]),
        ("topic..main", ["added b", "changed a"]),
    ],
)
def test_a_range_means_what_it_does_to_git(diverged, krm, base, expected):
    assert changes(krm("diff", "--base", base, "--format", "json")) == expected


def test_an_unfinished_merge_holds_both_parents(diverged, krm):
    git(diverged, "merge", "--no-commit", "main")
    assert changes(krm("diff", "--base", "main", "--format", "json")) == ["changed a"]


def test_a_shallow_clone_says_that_it_lacks_the_merge_base(diverged, krm, tmp_path_factory):
    clone = tmp_path_factory.mktemp("clone")
    git(clone, "clone", "--depth=1", "--no-single-branch", f"file://{diverged}", ".")
    assert "warning[revision-unrelated]" in krm("diff", "--base", "origin/main", cwd=clone).stderr
    assert "error[revision-unknown]" in krm("diff", "--base", "origin/main...", cwd=clone).stderr
    assert "write origin/main" in krm("diff", "--base", "main", cwd=clone).stderr


def flux_tracking(branch):
    spec = {"interval": "1m", "url": URL, "ref": branch if type(branch) is dict else {"branch": branch}}
    source = manifest("GitRepository", "team", "source.toolkit.fluxcd.io/v1", "flux-system", spec=spec)
    return {"clusters/prod/team.yaml": f"{source}---\n{flux_kustomization('team', './apps', 'team')}"}


def argocd_tracking(branch):
    spec = {
        "project": "default",
        "source": {"repoURL": URL, "path": "apps", "targetRevision": branch},
        "destination": {"server": "https://kubernetes.default.svc"},
    }
    return {"argocd/team.yaml": manifest("Application", "team", "argoproj.io/v1alpha1", "argocd", spec=spec)}


def committed_on(branch, root):
    git(root, "init", "-b", branch)
    git(root, "remote", "add", "origin", URL)
    commit_all(root)
    return root


@pytest.mark.parametrize(
    ("tracking", "variable", "value"),
    [
        (flux_tracking, "GITHUB_BASE_REF", "develop"),
        (argocd_tracking, "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "develop"),
        (argocd_tracking, "GITHUB_REF", "refs/heads/gh-readonly-queue/develop/pr-7-0123abc"),
        (flux_tracking, "", ""),
    ],
)
def test_the_branch_that_a_merge_lands_on_is_the_work_tree(
    project, krm, monkeypatch, tracking, variable, value
):
    root = committed_on("develop", project(tracking("develop") | {"apps/a.yaml": settings("a")}))
    git(root, "checkout", "-b", "topic")
    project({"apps/a.yaml": settings("a", "two")})
    commit_all(root)
    git(root, "checkout", "--detach", "develop")
    git(root, "merge", "--no-ff", "topic", "-m", "merge")
    if variable:
        git(root, "branch", "-D", "develop")
        monkeypatch.setenv(variable, value)
    assert changes(krm("diff", "--base", "HEAD^1", "--format", "json")) == ["changed a"]


@pytest.mark.parametrize("ref", [{"branch": "team"}, {"tag": "v1.2.0"}, {"semver": "1.x"}])
def test_another_revision_of_a_flux_source_is_read_from_git(project, krm, ref):
    root = committed_on("team", project({"apps/a.yaml": settings("a", "stored")}))
    git(root, "tag", "v1.2.0")
    git(root, "checkout", "-b", "main")
    project(flux_tracking(ref) | {"apps/a.yaml": settings("a", "edited")})
    assert "key: stored" in krm("flux", "build", "clusters/prod", "-r").stdout


def test_a_fault_on_another_branch_is_named_as_git_would(project, krm):
    root = committed_on("team", project({"apps/a.yaml": "kind: [\n"}))
    git(root, "checkout", "-b", "main")
    project(flux_tracking("team") | {"apps/a.yaml": settings("a")})
    assert "team:apps/a.yaml:" in krm("flux", "build", "clusters/prod", "-r").stderr


def test_a_branch_that_git_lacks_is_unknown(project, krm):
    committed_on("main", project(flux_tracking("team") | {"apps/a.yaml": settings("a")}))
    done = krm("flux", "build", "clusters/prod", "-r")
    assert 'git does not know the revision "team"' in done.stderr
    assert "ConfigMap" not in done.stdout


GENERATOR = "configMapGenerator: [{name: page, namespace: default, files: [page.txt]}]"


@pytest.mark.parametrize("deployer", [flux_tracking("main"), argocd_tracking("main"), {}])
def test_a_build_that_needs_an_ignored_file_is_told_so(project, krm, deployer):
    files = {".gitignore": "*.txt", "apps/kustomization.yaml": GENERATOR, "apps/page.txt": "a\n"}
    root = committed_on("main", project(deployer | files))
    done = krm("check")
    assert done.returncode == 1
    assert 'error[path-ignored]: git ignores "page.txt"' in done.stdout + done.stderr
    assert krm("build", "apps").returncode == 0
    git(root, "add", "--force", "apps/page.txt")
    assert krm("check").returncode == 0


def test_an_optional_component_that_git_ignores_is_missing(project, krm):
    apps = flux_kustomization("apps", "./apps", components=["../local"], ignoreMissingComponents=True)
    files = {".gitignore": "/local", "clusters/prod/apps.yaml": apps, "apps/a.yaml": settings("a")}
    committed_on("main", project(files | {"local/kustomization.yaml": "{kind: Component, namePrefix: my-}"}))
    assert "  name: a\n" in krm("flux", "build", "clusters/prod", "-r").stdout


def test_an_ignored_file_does_not_choose_argo_cds_tool(project, krm):
    ignored = {"apps/kustomization.yaml": "resources: []", "apps/.argocd-source.yaml": "path: [broken]"}
    files = {".gitignore": "\n".join(ignored), "apps/a.yaml": settings("a")}
    committed_on("main", project(argocd_tracking("main") | files | ignored))
    assert "kind: ConfigMap" in krm("argocd", "build", "argocd/team.yaml").stdout


def test_what_git_ignores_is_absent_unless_it_is_named(project, krm):
    files = {".gitignore": "local*", "apps/a.yaml": settings("a"), "apps/local.yaml": settings("mine")}
    committed_on("main", project(flux_tracking("main") | files | {"local/kustomization.yaml": "typo: 1"}))
    assert changes(krm("diff", "--base", "HEAD", "--format", "json")) == []
    assert "mine" not in krm("flux", "build", "clusters/prod", "-r").stdout
    assert (krm("check", "--strict").returncode, krm("check", "--strict", "local").returncode) == (0, 1)


def test_a_generator_reads_the_line_ends_that_git_stores(project, krm):
    files = {".gitattributes": "*.txt eol=crlf", "apps/kustomization.yaml": GENERATOR}
    committed_on("main", project(flux_tracking("main") | files | {"apps/page.txt": b"a\r\nb\r\n"}))
    assert "page.txt: |\n    a\n    b\n" in krm("flux", "build", "clusters/prod", "-r").stdout
