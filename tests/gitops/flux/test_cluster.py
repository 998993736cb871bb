"""`--recursive`: sources, artifacts, and faults of a cluster as a whole."""

import pytest

from tests.gitops.flux.repositories import Rendered, config_map, flux_object, manifest
from tests.support.peers import shared

OTHER = {"kind": "GitRepository", "name": "other"}


def cluster(project, text, files=(), **options):
    folders = {f"{name}/x.yaml": config_map(name, "shop") for name in "abc"}
    return Rendered(
        project(folders | {"prod/all.yaml": text} | dict(files)), "prod", recursive=True, **options
    )


def repository(name, branch):
    spec = {"url": "https://git.invalid/fleet", "ref": {"branch": branch}}
    return manifest("source.toolkit.fluxcd.io/v1", "GitRepository", name, "flux-system", spec=spec)


def built(rendered):
    return [each.key.name for each in rendered.cluster.units if each.resources is not None]


def needs(name, *others):
    return flux_object(name, dependsOn=[{"name": other} for other in others])


@pytest.mark.parametrize("path", ["prod", "prod/flux-system", "prod/flux-system/gotk-sync.yaml"])
def test_a_bootstrapped_cluster_is_built_as_it_patches_itself(path, project):
    files = {
        "prod/flux-system/gotk-sync.yaml": flux_object("flux-system", path="./prod"),
        "prod/flux-system/kustomization.yaml": """
            resources: [gotk-sync.yaml]
            patches:
            - target: {name: flux-system}
              patch: '- {op: add, path: /spec/postBuild, value: {substitute: {FOLDER: b}}}'
        """,
        "prod/a.yaml": flux_object("a", path="./${FOLDER}"),
        "b/x.yaml": config_map("b"),
    }
    rendered = Rendered(project(files), path, recursive=True)
    assert (built(rendered), rendered.names, rendered.codes) == (
        ["flux-system", "a"],
        ["a", "flux-system", "b"],
        [],
    )


def test_a_name_picks_a_kustomization_as_its_parent_patches_it(project):
    patch = {"target": {"name": "b"}, "patch": "- {op: add, path: /spec/namePrefix, value: x-}"}
    rendered = cluster(project, flux_object("a", patches=[patch]), {"a/b.yaml": flux_object("b")}, name="b")
    assert rendered.names == ["x-b"]


def test_another_source_needs_a_folder(project, tmp_path):
    text, files = flux_object("a", path="./far", sourceRef=OTHER), {"elsewhere/far/x.yaml": config_map("far")}
    assert cluster(project, text, files).codes == ["flux-source-unmapped"]
    mapped = {"GitRepository/flux-system/other": str(tmp_path / "elsewhere")}
    assert cluster(project, text, files, local_sources=mapped).names == ["a", "far"]


@pytest.mark.parametrize(("branch", "codes"), [("main", []), ("next", ["flux-source-unmapped"])])
def test_a_second_source_for_the_same_branch_needs_none(branch, codes, project):
    text = flux_object("a", sourceRef=OTHER) + repository("flux-system", "main") + repository("other", branch)
    assert cluster(project, text).codes == codes


@pytest.mark.parametrize(
    ("copy", "path", "outcome"),
    [
        ({"from": "@repo/a/**", "to": "@artifact/x/"}, "x", ["deep", "a"]),
        ({"from": "@repo/a/**", "to": "@artifact/", "exclude": ["x.yaml"]}, ".", ["deep"]),
        ({"from": "@repo/a/", "to": "@artifact/x/"}, "x/a/sub", ["deep"]),
        ({"from": "@repo/a/*.yaml", "to": "@artifact/"}, "a", ["a"]),
        ({"from": "@repo/a/x.yaml", "to": "@artifact/x/y.yaml"}, "x", ["a"]),
        ({"from": "@repo/a/**", "to": "@artifact/"}, "b", ["path-missing"]),
        ({"from": "@repo/../**", "to": "@artifact/"}, ".", ["path-forbidden"]),
        ({"from": "@repo/a/**", "to": "@artifact/", "strategy": "Extract"}, ".", ["flux-source-unmapped"]),
    ],
)
def test_an_artifact_holds_only_what_is_copied(copy, path, outcome, project):
    spec = {
        "sources": [{"alias": "repo", "kind": "GitRepository", "name": "flux-system"}],
        "artifacts": [{"name": "part", "copy": [copy]}],
    }
    generator = manifest(
        "source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", "g", "flux-system", spec=spec
    )
    user = flux_object("user", path=path, sourceRef={"kind": "ExternalArtifact", "name": "part"})
    rendered = cluster(project, user + generator, {"a/sub/y.yaml": config_map("deep")})
    assert rendered.names[2:] + rendered.codes == outcome


def test_dependencies(project):
    rendered = cluster(project, needs("a", "b") + needs("b", "c") + needs("c", "a", "ghost"))
    assert rendered.codes == ["flux-dependency-missing", "flux-dependency-cycle"]
    assert "flux-system/a -> flux-system/b -> flux-system/c -> flux-system/a" in rendered.text
    assert cluster(project, needs("a", "b", "c") + needs("b", "c") + needs("c")).codes == []


def test_a_dependency_in_another_file_of_the_cluster(project):
    files = {"prod/a.yaml": needs("a", "b"), "prod/b.yaml": needs("b"), "a/x.yaml": "", "b/x.yaml": ""}
    assert Rendered(project(files), "prod/a.yaml", recursive=True).codes == []


@pytest.mark.parametrize(
    ("spec", "codes"),
    [
        ({}, ["flux-owned-twice"]),
        ({"targetNamespace": "x"}, []),
        ({"kubeConfig": {"secretRef": {"name": "k"}}}, []),
    ],
)
def test_an_object_with_two_owners(spec, codes, project):
    assert cluster(project, flux_object("a") + flux_object("b", path="./a", **spec)).codes == codes


def test_a_failure_does_not_stop_the_others(project):
    rendered = cluster(project, flux_object("missing") + flux_object("a"))
    assert (built(rendered), rendered.errors) == (["flux-system", "a"], ["path-missing"])


def test_each_kustomization_is_built_at_most_twice(project):
    class Counter:
        loads = 0

        def loaded(self, resources):
            self.loads += 1

        def ran(self, step, items):
            pass

    post_build = {"substituteFrom": [{"kind": "ConfigMap", "name": "vars"}]}
    users = "".join(
        flux_object(f"k{n}", path="./a", nameSuffix=f"-{n}", postBuild=post_build) for n in range(50)
    )
    counter = Counter()
    files = {"b/x.yaml": config_map("vars", "flux-system", A="a")}
    assert cluster(project, users + flux_object("b"), files, observer=counter).codes == []
    assert counter.loads <= 2 * 52


@pytest.mark.parametrize("name", ["staging", "production"])
@pytest.mark.parametrize(
    ("folder", "names", "codes"),
    [
        ("kustomize-helm-example", ["apps", "infra-controllers", "infra-configs"], []),
        ("multi-tenancy", ["kyverno", "kyverno-policies", "tenants"], ["flux-source-unmapped"] * 2),
    ],
)
def test_real_clusters(name, folder, names, codes):
    rendered = Rendered(shared(f"flux/{folder}"), f"clusters/{name}", recursive=True)
    assert (built(rendered), rendered.codes) == (["flux-system", *names], codes)
    assert all(each.resources for each in rendered.cluster.units if each.key.name in names)


def test_a_name_hidden_by_a_failure_reports_the_failure(project):
    assert cluster(project, flux_object("missing"), name="b").errors == ["path-missing"]
