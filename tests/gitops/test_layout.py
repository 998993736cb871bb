"""The layouts that people use, and which clusters, roots and sources are found in them."""

import json

import pytest

from krm.gitops.core.files.urls import canonical_url
from krm.gitops.core.options import RepositoryOptions
from krm.gitops.discovery.layout import render_all
from krm.gitops.discovery.roots import repository_around
from tests.review.check.samples import bootstrapped, config_map, documents, problems, release, source
from tests.review.repositories import flux_kustomization, git, manifest

APP = {"apps/shop/map.yaml": config_map("shop")}
GIT = {".git/HEAD": ""}


def rendered(root, path=".", **options):
    """For each start: its role, and the names of the ConfigMaps that it leads to."""
    with repository_around(str(root / path), RepositoryOptions(**options)) as repository:
        return {
            start.name: (
                start.role,
                sorted(each.name for each in cluster.resources if each.kind == "ConfigMap"),
            )
            for start, cluster in render_all(repository, str(root / path))
        }


def instance(path, **sync):
    spec = {"distribution": {"version": "2.x", "registry": "registry.invalid/flux"}}
    spec["sync"] = {
        "kind": "GitRepository",
        "url": "https://git.invalid/a",
        "ref": "refs/heads/main",
        "path": path,
    } | sync
    return manifest("FluxInstance", "flux", "fluxcd.controlplane.io/v1", "flux-system", spec=spec)


def from_artifact(name, path):
    return flux_kustomization(name, path, sourceRef={"kind": "OCIRepository", "name": "flux-system"})


LAYOUTS = {
    "bootstrapped": (
        "envs/prod",
        bootstrapped("envs/prod") | APP | {"envs/prod/a.yaml": flux_kustomization("a", "./apps")},
    ),
    "not bootstrapped, with a source of any name": (
        "clusters/prod",
        APP | {"clusters/prod/a.yaml": flux_kustomization("a", "./apps", "fleet")},
    ),
    "in a region, with a kustomization that lists other folders": (
        "clusters/eu/prod",
        APP
        | {
            "clusters/eu/prod/kustomization.yaml": "resources: [../../../sync/a.yaml]",
            "sync/a.yaml": flux_kustomization("a", "./apps"),
        },
    ),
    "one that syncs itself": (
        "live",
        APP
        | {
            "live/all.yaml": documents(
                flux_kustomization("root", "./live", "home"), flux_kustomization("a", "./apps", "home")
            )
        },
    ),
    "a FluxInstance elsewhere": (
        "live",
        APP
        | {
            "bootstrap/flux.yaml": instance("live", name="fleet"),
            "live/a.yaml": flux_kustomization("a", "./apps", "fleet"),
        },
    ),
    "a FluxInstance as the values of a chart": (
        "live",
        {
            "live/a.yaml": flux_kustomization("a", "./apps"),
            "apps/flux.yaml": documents(
                source("flux-instance", "OCIRepository"),
                release(
                    "flux-instance", "flux-system", values={"instance": json.loads(instance("live"))["spec"]}
                ),
            ),
        }
        | APP,
    ),
    "an artifact that is pushed from a subfolder": (
        "kubernetes/clusters/prod",
        {
            "kubernetes/clusters/prod/a.yaml": from_artifact("a", "./apps"),
            "kubernetes/apps/a.yaml": config_map("shop"),
        },
    ),
    "a loose Kustomization that deploys all the others": (
        "setup",
        APP
        | {
            "setup/all.yaml": flux_kustomization("all", "./sync"),
            "sync/a.yaml": flux_kustomization("a", "./apps"),
            "sync/b.yaml": flux_kustomization("b", "./more"),
            "more/empty.yaml": "",
        },
    ),
    "a folder in clusters/ that another one deploys": (
        "clusters/prod",
        APP
        | {
            "clusters/prod/extras.yaml": flux_kustomization("extras", "./clusters/extras"),
            "clusters/extras/a.yaml": flux_kustomization("a", "./apps"),
        },
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_command_finds_the_one_cluster(name, project, krm):
    cluster, files = LAYOUTS[name]
    root = project(GIT | files)
    assert rendered(root) == {cluster: ("cluster", ["shop"])}
    assert [names for _, names in rendered(root, cluster).values()] == [["shop"]]
    assert problems(root) == []
    assert "name: shop\n" in krm("flux", "build", cluster, "-r").stdout


def test_the_root_is_found_outside_git_from_any_working_directory(project):
    root = project(
        {
            f"copy/{path}": text
            for path, text in LAYOUTS["not bootstrapped, with a source of any name"][1].items()
        }
    )
    assert rendered(root, "copy/clusters/prod") == {"clusters/prod": ("cluster", ["shop"])}


def test_a_tenants_path_is_not_taken_for_a_clusters_folder(project):
    files = {"clusters/staging/tenant.yaml": flux_kustomization("tenant", "./staging", "theirs")}
    files |= {
        "clusters/staging/map.yaml": config_map("once"),
        "clusters/staging/a.yaml": flux_kustomization("a", "./apps"),
    }
    assert rendered(project(GIT | APP | files)) == {"clusters/staging": ("cluster", ["once", "shop"])}


@pytest.mark.parametrize(
    ("spec", "names"),
    [
        ({"url": "ssh://git@git.invalid:22/acme/flux-system.git"}, ["shop"]),
        ({"url": "https://git.invalid/acme/flux-system", "ref": {"tag": "v1"}}, []),
        ({"url": "https://git.invalid/acme/another"}, []),
    ],
)
def test_a_source_is_this_repository_only_at_the_same_url_and_ref(spec, names, project):
    app = documents(source("second", **spec), flux_kustomization("a", "./apps", "second"))
    assert (
        rendered(project(bootstrapped() | APP | {"clusters/prod/a.yaml": app}))["clusters/prod"][1] == names
    )


def test_a_git_remote_or_a_url_names_a_source(project):
    app = documents(source("other", ref={"branch": "main"}), flux_kustomization("a", "./", "other"))
    root = project({"repo/clusters/prod/a.yaml": app, "other/map.yaml": config_map("far")})
    git(root / "repo", "init")
    assert rendered(root, "repo")["clusters/prod"][1] == []
    mapped = {"git@git.invalid:acme/other.git": str(root / "other")}
    assert rendered(root, "repo", local_sources=mapped)["clusters/prod"][1] == ["far"]
    project({"repo/map.yaml": config_map("near")})
    git(root / "repo", "remote", "add", "origin", "git@git.invalid:acme/other.git")
    assert rendered(root, "repo")["clusters/prod"][1] == ["near"]


def test_spellings_of_one_url():
    spellings = [
        "https://Git.invalid/acme/Fleet/",
        "https://user:token@git.invalid/acme/fleet.git",
        "ssh://git@git.invalid:2222/acme/fleet",
        "git@git.invalid:acme/fleet.git",
        "git.invalid/acme/fleet",
    ]
    assert set(map(canonical_url, spellings)) == {"git.invalid/acme/fleet"}
    assert canonical_url("oci://127.0.0.1:5000/a") != canonical_url("oci://127.0.0.1:5001/a")


def test_kustomizations_that_nothing_includes_come_last(project):
    files = {"base/kustomization.yaml": "resources: [map.yaml]", "base/map.yaml": config_map("a")}
    files |= {f"{name}/kustomization.yaml": "resources: [../base]" for name in ("dev", "prod")}
    assert rendered(project(files)) == dict.fromkeys(["dev", "prod"], ("kustomization", ["a"]))


def test_a_folder_that_is_reached_twice_is_a_start_once(project):
    """The root fails, so its neighbour is found in a later round."""
    application = (
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {0}, namespace: argocd}}\n"
        "spec:\n  project: default\n  destination: {{name: in-cluster, namespace: {1}}}\n"
        "  source: {{repoURL: 'https://git.invalid/a', path: {2}}}\n"
    )
    root = project(
        {
            "apps/root.yaml": application.format("root", "[a]", "apps"),
            "apps/shop.yaml": application.format("shop", "a", "shop"),
            "shop/map.yaml": config_map("a"),
        }
    )
    starts = rendered(root)
    assert list(starts) == ["apps", "apps/shop.yaml"]
    assert "a" in starts["apps/shop.yaml"][1]
