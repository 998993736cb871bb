"""Remote bases give kustomize's bytes, from one fetch each."""

import os

import pytest


def pod(name):
    return f"apiVersion: v1\nkind: Pod\nmetadata: {{name: {name}}}\n"


FILES = {
    "kustomization.yaml": "resources: [base]",
    "base/kustomization.yaml": "resources: [pod.yaml]\nconfigMapGenerator: [{name: c}]",
    "base/pod.yaml": pod("old"),
    "prod/kustomization.yaml": "resources: [../base]\nnamePrefix: prod-\nbuildMetadata: [originAnnotations]",
    "part/kustomization.yaml": "kind: Component\nnameSuffix: -part",
    "configs/kustomization.yaml": "resources: [config.yaml]",
    "configs/config.yaml": "apiVersion: builtin\nkind: SecretGenerator\nmetadata: {name: s}",
}


@pytest.fixture
def repository(commit, git):
    folder = commit(FILES)
    git(folder, "tag", "v1")
    git(folder, "branch", "release/1")
    return commit({"base/pod.yaml": pod("new")})


@pytest.mark.parametrize(
    ("entry", "name"),
    [
        ("{url}/org/repo", "new"),
        ("{url}/org/repo/base?ref=v1", "old"),
        ("git::{url}/org/repo//prod?version=release/1&timeout=90s", "prod-old"),
        ("{url}/org/repo//base/?ref={commit}&submodules=false", "old"),
        ("file://{path}", "new"),
        ("file://{path}//prod?ref=main", "prod-new"),
    ],
)
def test_a_base_and_its_origin(entry, name, repository, server, git, uses, same_as_kustomize):
    entry = entry.format(url=server.url, path=repository, commit=git(repository, "rev-parse", "v1"))
    uses(entry, more="buildMetadata: [originAnnotations, transformerAnnotations]")
    assert f"name: {name}\n" in same_as_kustomize().stdout


def test_the_top_folder(repository, server, same_as_kustomize):
    assert "path: ../base/pod.yaml" in same_as_kustomize(f"{server.url}/org/repo//prod?ref=v1").stdout


def test_one_fetch_serves_bases_components_and_configs(repository, server, uses, same_as_kustomize, krm):
    url = f"{server.url}/org/repo/"
    uses(f"{url}base", f"{url}prod", more=f"components: ['{url}part']\ngenerators: ['{url}configs']")
    assert same_as_kustomize().returncode == 0
    server.requests.clear()
    krm("build")
    assert sum("/info/refs" in path for path in server.requests) == 1


@pytest.mark.parametrize("query", ["", "?submodules=false"])
def test_submodules(query, repository, commit, server, git, uses, same_as_kustomize):
    outer = commit({"kustomization.yaml": "resources: [inner/base]"}, "org/outer")
    git(outer, "submodule", "add", f"{server.url}/org/repo", "inner")
    commit({".gitmodules": '[submodule "inner"]\npath = inner\nurl = ../repo\n'}, "org/outer")
    uses(f"{server.url}/org/outer{query}")
    assert ("name: new" in same_as_kustomize().stdout) == (not query)


def test_a_local_file_wins_over_a_repository(project, uses, same_as_kustomize):
    project({"me@localhost:a/b.yaml": pod("local"), "at:noon/kustomization.yaml": "resources: []"})
    uses("me@localhost:a/b.yaml", "at:noon")
    assert "name: local" in same_as_kustomize().stdout


def test_in_a_git_hook_the_users_repository_is_left_alone(repository, commit, git, uses, krm):
    own = commit({"mine": ""}, "own")
    uses(f"file://{repository}")
    variables = {"GIT_DIR": f"{own}/.git", "GIT_WORK_TREE": str(own), "GIT_INDEX_FILE": f"{own}/.git/index"}
    assert "name: new" in krm("build", env=os.environ | variables).stdout
    assert (git(own, "remote"), git(own, "status", "--short")) == ("", "")
