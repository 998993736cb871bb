"""Which repository and revision a source means, and what is learnt of Argo CD from the repository."""

import json

import pytest

from tests.gitops.argocd.repositories import (
    URL,
    application,
    application_set,
    as_yaml,
    cluster_secret,
    codes,
    commit,
    git,
    manifest,
    names,
    render,
    render_all,
    settings,
    write,
)

FILES = {
    "plain/a.yaml": manifest("ConfigMap", "a"),
    "reaching/kustomization.yaml": {"resources": ["../plain/a.yaml"]},
}
UNRESTRICTED = {"kustomize.buildOptions": "--load-restrictor LoadRestrictionsNone"}
OTHER = "https://git.invalid/other/repository"


@pytest.fixture
def root(tmp_path):
    return commit(tmp_path / "repository", FILES)


@pytest.mark.parametrize(
    "url",
    [
        "git@git.invalid:team/deploy.git",
        "ssh://git@git.invalid:2222/Team/deploy",
        "http://git.invalid/team/deploy/",
    ],
)
def test_any_spelling_of_a_remote(root, url):
    assert names(render(root, application("a", "plain", url=url))) == ["a"]


def test_another_repository_is_given_by_a_flag_or_the_config(root, tmp_path):
    app = application("a", "plain", url=OTHER, targetRevision="v1")
    assert codes(render(root, app).results) == ["argocd-source-unmapped"]
    other = write(tmp_path / "other", {"plain/b.yaml": manifest("ConfigMap", "b")})
    assert names(render(root, app, options={"local_sources": {f"{OTHER}.git": str(other)}})) == ["b"]
    write(root, {".krm.yaml": {"apiVersion": "krm/v1", "sources": {OTHER: "."}}})
    assert names(render(root, application("a", "plain", url=OTHER))) == ["a"]


def test_without_a_remote_the_paths_decide(root):
    git(root, "remote", "remove", "origin")
    assert names(render(root, application("a", "plain"))) == ["a"]
    assert codes(render(root, application("a", "plainn")).results) == ["path-missing"]
    assert codes(render(root, application("a", "guestbook")).results) == ["argocd-source-unmapped"]
    write(root, {"app.yaml": application("b", "plain")})
    assert codes(render(root, application("a", "guestbook")).results) == ["path-missing"]
    assert codes(render(root, application("a", "plainn", url=OTHER)).results) == ["argocd-source-unmapped"]


def test_the_work_tree_stands_for_its_branch_and_the_main_one(root):
    git(root, "branch", "stable")
    git(root, "switch", "--create", "feature")
    write(root, {"plain/new.yaml": manifest("ConfigMap", "new"), ".gitignore": "ignored.yaml"})
    write(root, {"plain/ignored.yaml": manifest("ConfigMap", "ignored")})
    for revision in ("HEAD", "main", "refs/heads/feature"):
        assert names(render(root, application("a", "plain", targetRevision=revision))) == ["a", "new"]
    pinned = render(root, application("a", "plain", targetRevision="stable"))
    assert (names(pinned), [each.code for each in pinned.results]) == (["a"], ["argocd-revision-pinned"])


@pytest.mark.parametrize(
    "files",
    [
        {"argocd/cm.yaml": settings(UNRESTRICTED)},
        {"argocd/values.yaml": {"configs": {"cm": UNRESTRICTED}}},
        {"argocd/values.yaml": {"argo-cd": {"configs": {"cm": UNRESTRICTED}}}},
        {
            "argocd/app.yaml": application(
                "argocd", helm={"values": as_yaml({"configs": {"cm": UNRESTRICTED}})}
            )
        },
        {
            "argocd/kustomization.yaml": {
                "configMapGenerator": [{"name": "argocd-cm", "literals": ["=".join(*UNRESTRICTED.items())]}]
            }
        },
        {
            "argocd/instance.yaml": manifest(
                "ArgoCD", "a", "argoproj.io/v1beta1", spec={"kustomizeBuildOptions": "--load-restrictor=none"}
            )
        },
    ],
)
def test_build_options_wherever_they_are_written(root, files):
    assert render(root, application("a", "reaching")).has_failed
    assert names(render(write(root, files), application("a", "reaching"))) == ["a"]


def test_build_options_read_nothing_outside_the_repository(root, tmp_path):
    write(tmp_path, {"outside.yaml": manifest("ConfigMap", "outside")})
    write(root, {"reaching/kustomization.yaml": {"resources": ["../../outside.yaml"]}})
    (root / "plain/link.yaml").symlink_to(tmp_path / "outside.yaml")
    for path in ("reaching", "plain"):
        unit = render(root, application("a", path), settings(UNRESTRICTED))
        assert (unit.resources, codes(unit.results)) == (None, ["path-forbidden"])


def test_build_options_run_no_program(root):
    function = {"annotations": {"config.kubernetes.io/function": "exec: {path: ./program}"}}
    files = {
        "runs/kustomization.yaml": {"generators": ["generator.yaml"]},
        "runs/generator.yaml": manifest("Generator", "a", "example.com/v1", function),
        "runs/program": f"#!/bin/sh\ntouch {root}/ran\n",
        "charted/kustomization.yaml": {"helmCharts": [{"name": "a"}]},
    }
    (write(root, files) / "runs/program").chmod(0o755)
    flags = f"--enable-alpha-plugins --enable-exec --enable-helm --helm-command {root}/runs/program"
    for path in ("runs", "charted"):
        unit = render(root, application("a", path), settings({"kustomize.buildOptions": flags}))
        assert unit.unknown and not unit.has_failed
    assert not (root / "ran").exists()


def test_an_application_outside_argocds_namespace(root):
    def mark(unit):
        return unit.resources[0].annotations["argocd.argoproj.io/tracking-id"].partition(":")[0]

    app = application("a", "plain", metadata={"namespace": "team"})
    assert (mark(render(root, app)), mark(render(root, app, settings({})))) == ("a", "team_a")
    write(root, {"teams/a.yaml": app})
    assert mark(render_all(root, application("root", "teams")).units[1]) == "team_a"


def plugin(**discover):
    return manifest("ConfigManagementPlugin", "own", "argoproj.io/v1alpha1", spec={"discover": discover})


@pytest.mark.parametrize(
    "definition",
    [
        plugin(fileName="./helmfile.*"),
        manifest(
            "ConfigMap", "cmp", data={"plugin.yaml": as_yaml(plugin(find={"glob": "**/helmfile.yaml"}))}
        ),
        {"configs": {"cmp": {"plugins": {"own": {"discover": {"fileName": "helmfile.yaml"}}}}}},
    ],
)
def test_a_plugin_that_discovers_a_folder(root, definition):
    write(root, {"argocd/plugin.yaml": definition, "releases/helmfile.yaml": {"releases": []}})
    assert render(root, application("a", "releases")).unknown == 'the plugin "own" discovers its files'
    assert render(root, application("a", "releases", directory={"recurse": True})).is_complete
    assert names(render(root, application("a", "plain"))) == ["a"]


def test_a_plugin_that_discovers_by_command_is_noted(root):
    write(root, {"argocd/plugin.yaml": plugin(find={"command": ["find", "."]})})
    unit = render(root, application("a", "plain"))
    assert (names(unit), [each.code for each in unit.results]) == (["a"], ["argocd-plugin-unknown"])


def test_clusters_from_the_repository_and_from_a_file(root, tmp_path):
    generated = application_set([{"clusters": {}}])
    write(root, {"clusters/eu.yaml": cluster_secret("eu", "https://eu.invalid")})
    unit = render(root, generated)
    assert (names(unit), unit.is_complete) == (["eu", "in-cluster"], True)
    write(root, {"clusters/us.yaml": cluster_secret("ENC[...]", "ENC[...]") | {"sops": {"mac": "ENC[...]"}}})
    unit = render(root, generated)
    assert (names(unit), unit.is_complete) == (["eu", "in-cluster"], False)
    (tmp_path / "clusters.json").write_text(json.dumps(cluster_secret("us", "https://us.invalid")))
    unit = render(root, generated, options={"argocd_clusters": str(tmp_path / "clusters.json")})
    assert (sorted(names(unit)), unit.is_complete) == (["eu", "in-cluster", "us"], True)


def test_a_login_in_a_url_is_not_shown(root):
    unit = render(root, application("a", "plain", url=URL.replace("git.invalid", "me:hunter2@other.invalid")))
    assert unit.unknown and "hunter2" not in str([*map(str, unit.results), unit.sources])


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ({"data": {"applicationsetcontroller.enable.new.git.file.globbing": "false"}}, ["a", "b"]),
        ({"data": {"applicationsetcontroller.enable.new.git.file.globbing": "true"}}, ["a"]),
        ({"spec": {"applicationSet": {"extraCommandArgs": ["--enable-new-git-file-globbing"]}}}, ["a"]),
    ],
)
def test_the_new_globbing_keeps_a_star_within_its_folder(root, setting, expected):
    files = {"sets/a.yaml": {"name": "a"}, "sets/deeper/b.yaml": {"name": "b"}}
    commit(root, files | {"install.yaml": manifest("Settings", "argocd", **setting)})
    generator = {"git": {"repoURL": URL, "revision": "HEAD", "files": [{"path": "sets/*.yaml"}]}}
    assert names(render(root, application_set([generator]))) == expected
