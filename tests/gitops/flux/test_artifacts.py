"""An artifact holds what source-controller and source-watcher would pack."""

import pytest

from tests.gitops.flux.repositories import Rendered, config_map, flux_object, manifest

FILES = {
    f"{path}.yaml": config_map(path.rpartition("/")[2], "a")
    for path in ("app/top", "app/x/one", "app/x/y/two", "lib/other")
}
GENERATED = {"kind": "ExternalArtifact", "name": "app"}


def repository(name="flux-system", **spec):
    spec = {"url": f"https://git.invalid/{name}"} | spec
    return manifest("source.toolkit.fluxcd.io/v1", "GitRepository", name, "flux-system", spec=spec)


def generator(*copies, name="app", **spec):
    spec["sources"] = [{"alias": "repo", "kind": "GitRepository", "name": "flux-system"}]
    spec["artifacts"] = [{"name": name, "copy": [{"to": "@artifact/"} | each for each in copies]}]
    text = manifest("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", "g", "flux-system", spec=spec)
    return text + flux_object(path="./", sourceRef=GENERATED)


def outcome(root, **options):
    rendered = Rendered(root, **options)
    return rendered.names + rendered.codes


@pytest.mark.parametrize(
    ("rules", "spec", "is_packed"),
    [
        ({}, {}, False),
        ({".sourceignore": "# nothing"}, {}, False),
        ({"lib/.sourceignore": "*.md"}, {}, True),
        ({}, {"ignore": "*.md"}, True),
    ],
)
def test_any_rule_of_ones_own_switches_the_default_patterns_off(rules, spec, is_packed, project):
    root = project(
        {"ks.yaml": repository(**spec) + flux_object(), "app/.sops.yaml": "creation_rules: []"} | rules
    )
    assert outcome(root) == ["resource-invalid"] * is_packed


def test_a_link_is_absent(project):
    root = project(FILES | {"ks.yaml": flux_object(path="./app/x/y")})
    (root / "app/x/y/link.yaml").symlink_to(root / "lib/other.yaml")
    assert (outcome(root), Rendered(root).errors) == (["two", "flux-path-ignored"], [])
    assert outcome(root, compat=True) == ["other", "two"]


@pytest.mark.parametrize("entry", ["link", "link/other.yaml"])
def test_a_linked_base_is_an_error(entry, project):
    files = {
        "app/kustomization.yaml": f"resources: [{entry}]",
        "lib/kustomization.yaml": "resources: [other.yaml]",
    }
    root = project(FILES | files | {"ks.yaml": flux_object()})
    (root / "app/link").symlink_to("../lib")
    assert Rendered(root).errors == ["flux-path-ignored"]


def test_sparse_checkout(project):
    root = project(FILES | {"ks.yaml": repository(sparseCheckout=["./app/x/y/", "lib"]) + flux_object()})
    assert outcome(root) == ["two"]
    project({"app/x/y/kustomization.yaml": "resources: [../one.yaml]"})
    assert "sparseCheckout" in Rendered(root).text and Rendered(root).errors == ["flux-path-ignored"]


@pytest.mark.parametrize(
    ("entry", "names"),
    [
        ({"fromPath": "deploy", "toPath": "lib/more"}, ["far", "other"]),
        ({"toPath": "lib"}, ["far", "other", "root"]),
        ({}, ["other"]),
    ],
)
def test_include(entry, names, project):
    text = repository(include=[{"repository": {"name": "second"}} | entry]) + flux_object("lib")
    files = {"second/deploy/far.yaml": config_map("far", "a"), "second/root.yaml": config_map("root", "a")}
    root = project(files | {f"first/{path}": each for path, each in (FILES | {"ks.yaml": text}).items()})
    assert (
        outcome(root / "first", local_sources={"GitRepository/flux-system/second": str(root / "second")})
        == names
    )
    assert outcome(root / "first") == (["flux-source-unmapped"] if entry else names)


def test_sources_that_include_each_other_are_refused(project):
    text = repository(include=[{"repository": {"name": "flux-system"}, "toPath": "app/again"}])
    assert outcome(project(FILES | {"ks.yaml": text + flux_object()})) == ["field-value"]


@pytest.mark.parametrize(
    ("copy", "expected"),
    [
        ({"from": "@repo/app/**", "exclude": ["x/y/**"]}, ["top", "one"]),
        ({"from": "@repo/app/**", "exclude": ["app/x/*.yaml"]}, ["top", "two"]),
        ({"from": "@repo/app/**", "exclude": ["{top,two}.yaml"]}, ["one"]),
        ({"from": "@repo/app/**/*.yaml"}, ["one"]),
        ({"from": "@repo/*/x"}, ["one", "two"]),
        ({"from": "@repo/app/*.yml"}, ["path-missing"]),
        ({"from": "@repo/app/*.yml", "optional": True}, []),
    ],
)
def test_copy_rules(copy, expected, project):
    assert outcome(project(FILES | {"ks.yaml": generator(copy)})) == expected


def test_a_path_pattern_makes_an_artifact_for_each_folder(project):
    text = generator({"from": "@repo/{team}/{part}/**"}, name="{team}", pathPattern="@repo/{team}/{part}")
    assert outcome(project(FILES | {"ks.yaml": text})) == ["one", "two"]
