"""`krm diff --base`."""

import shutil

import pytest

from tests.review.repositories import DEPLOYMENT, commit_all, flux_kustomization, git, manifest


@pytest.fixture
def repository(project):
    root = project(
        {
            "base/kustomization.yaml": "resources: [web.yaml]",
            "base/web.yaml": DEPLOYMENT,
            "prod/kustomization.yaml": "resources: [../base]",
            ".gitattributes": "base export-ignore",
        }
    )
    commit_all(root)
    return root


def snapshot(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_a_base_outside_the_folder_counts_and_nothing_is_touched(repository, project, krm):
    assert krm("diff", "--base", "HEAD", "prod").returncode == 0
    project({"base/web.yaml": DEPLOYMENT.replace("app:1", "app:2")})
    git(repository, "add", "base")
    before = snapshot(repository)
    done = krm("diff", "--base", "HEAD", cwd=repository / "prod")
    assert done.returncode == 1
    assert "-        image: app:1\n    +        image: app:2" in done.stdout
    assert snapshot(repository) == before


def test_a_folder_on_one_side_only(repository, project, krm):
    project({"new/kustomization.yaml": "resources: [../base]"})
    assert krm("diff", "--base", "HEAD", "new").stdout.endswith("0 deleted, 0 changed, 1 added\n")
    shutil.rmtree(repository / "prod")
    assert krm("diff", "--base", "HEAD", "prod", "--fail-on-delete").returncode == 3
    assert krm("diff", "--base", "HEAD", "typo").returncode == 2


@pytest.mark.parametrize("revision", ["nope", "--help", "--output=made", "", "HEAD..--help", "^HEAD"])
def test_a_revision_is_only_ever_a_revision(repository, krm, revision):
    before = snapshot(repository)
    done = krm("diff", f"--base={revision}", "prod")
    assert (done.returncode, done.stdout) == (2, "")
    assert "revision-unknown" in done.stderr
    assert snapshot(repository) == before


def test_an_error_in_the_past_names_the_revision(repository, project, krm):
    project({"prod/kustomization.yaml": "resources:\n- gone.yaml"})
    commit_all(repository)
    project({"prod/kustomization.yaml": "resources: []"})
    assert krm("diff", "--base", "HEAD", "prod").stderr.startswith("HEAD:prod/kustomization.yaml:2:3: error")


def test_a_submodule_is_taken_at_its_recorded_commit(project, krm):
    root = project({"lib/kustomization.yaml": "resources: [web.yaml]", "lib/web.yaml": DEPLOYMENT})
    commit_all(root / "lib")
    project({"kustomization.yaml": "resources: [lib]"})
    commit_all(root)
    project({"lib/web.yaml": DEPLOYMENT.replace("app:1", "app:2")})
    commit_all(root / "lib")
    assert krm("diff", "--base", "HEAD").stdout.endswith("0 deleted, 1 changed, 0 added\n")


@pytest.mark.parametrize("path", ["clusters/prod", "clusters/prod/apps.yaml"])
@pytest.mark.parametrize("source", ["flux-system", "platform"])
def test_a_flux_cluster_is_followed(project, krm, path, source):
    project(
        {"clusters/prod/apps.yaml": flux_kustomization("apps", "./apps", source), "apps/web.yaml": DEPLOYMENT}
    )
    root = project({"apps/space.yaml": manifest("Namespace", "shop")})
    commit_all(root)
    (root / "apps/space.yaml").unlink()
    done = krm("diff", "--base", "HEAD", path, "--fail-on-delete")
    assert done.returncode == 3
    assert "- deleted Namespace shop (pruned)\n!" in done.stdout


def test_a_link_that_now_leads_elsewhere_is_a_change(repository, project, krm):
    project({"next/kustomization.yaml": "{resources: [../base], namePrefix: next-}"})
    (repository / "live").symlink_to("prod")
    commit_all(repository)
    (repository / "live").unlink()
    (repository / "live").symlink_to("next")
    assert "- deleted Deployment web" in krm("diff", "--base", "HEAD", "live").stdout


def test_a_named_flux_kustomization_on_one_side_only(repository, project, krm):
    project({"clusters/a/sync.yaml": flux_kustomization("old", "./prod")})
    commit_all(repository)
    project({"clusters/a/sync.yaml": flux_kustomization("new", "./prod")})
    old, new, neither = (
        krm("diff", "--base", "HEAD", "clusters/a", "--name", n) for n in ("old", "new", "x")
    )
    assert "- deleted Deployment web" in old.stdout
    assert "+ added Deployment web" in new.stdout
    assert neither.returncode == 2
    assert ": clusters/a has no Flux Kustomization" in neither.stderr


def test_a_cluster_with_a_kustomization_is_followed(repository, project, krm):
    sync = flux_kustomization("apps", "./prod")
    project({"clusters/a/kustomization.yaml": "resources: [sync.yaml]", "clusters/a/sync.yaml": sync})
    commit_all(repository)
    project({"base/web.yaml": DEPLOYMENT.replace("app:1", "app:2")})
    assert "~ changed Deployment web" in krm("diff", "--base", "HEAD", "clusters/a").stdout
    shutil.rmtree(repository / "clusters")
    left = "left in the cluster: Deployment web (the cluster's folder is gone, so its sync fails)"
    assert left in krm("diff", "--base", "HEAD", "clusters/a").stdout
