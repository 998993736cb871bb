"""Bases are loaded level by level, and nothing that a user sees may show it."""

from tests.support.building import build, where
from tests.support.manifests import layer, manifest, under


def test_the_first_mistake_is_the_first_in_the_order_of_entries(project):
    files = {
        "kustomization.yaml": "resources: [deep, shallow]",
        "deep/kustomization.yaml": "resources: [base]",
        **under("deep/base", layer("\nkind: [")),
        "shallow/kustomization.yaml": "resources: [missing.yaml]",
    }
    assert where(build(project(files)).error)[:2] == ("yaml-syntax", "r.yaml")


def test_a_mistake_in_a_base_is_reported_at_the_entry_that_names_it(project):
    built = build(project({"kustomization.yaml": "resources:\n- empty", "empty/other.txt": ""}))
    assert where(built.error) == ("kustomization-missing", "kustomization.yaml", 2)


def test_a_file_that_two_bases_list_is_copied_for_each(project, same_as_kustomize):
    files = {f"{name}/kustomization.yaml": f"resources: [../r.yaml]\nnamePrefix: {name}-" for name in "ab"}
    project(files | {"kustomization.yaml": "resources: [a, b]", "r.yaml": manifest("Pod", "p")})
    assert "name: b-p" in same_as_kustomize("--load-restrictor", "LoadRestrictionsNone").stdout


def test_a_file_that_failed_to_preload_fails_again(project):
    half_a_history = "annotations: {internal.config.kubernetes.io/previousNames: x}"
    built = build(project(layer(manifest("Pod", "p", metadata=half_a_history))))
    assert built.error.code == "resource-invalid"
