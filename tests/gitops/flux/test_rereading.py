"""Values that substitution leaves with the wrong type, which Flux then drops or rewrites."""

import pytest

from krm.gitops.flux.printing import Masks, format_units
from tests.gitops.flux.repositories import Rendered, config_map, flux_build, flux_object, manifest

SPEC = flux_object(postBuild={"substitute": {"N": "1", "E": ""}}, commonMetadata={"annotations": {"a": "b"}})


def annotated(value):
    return manifest("v1", "ConfigMap", "a", metadata={"annotations": {"x": value, "z": "kept"}})


@pytest.mark.parametrize(
    ("text", "is_dropped"),
    [
        (config_map("${N}") + config_map("b"), True),
        (annotated("${N}"), True),
        (annotated("${E}"), False),
        (annotated("1"), False),
        (manifest("v1", "ConfigMap", "a", metadata={"labels": []}), False),
        (manifest("v1", "Secret", "a", data={"x": "${E}"}), False),
    ],
)
def test_like_the_cli(text, is_dropped, project):
    root = project({"ks.yaml": SPEC, "app/a.yaml": text})
    rendered = Rendered(root, compat=True)
    assert ("flux-dropped" in rendered.codes) == is_dropped
    expected = flux_build(root, "ks.yaml", "app", "app").stdout
    assert format_units(rendered.cluster.units, Masks()) == expected


def test_plain_text_in_a_secrets_data_is_reported(project):
    files = {"ks.yaml": SPEC, "app/a.yaml": manifest("v1", "Secret", "a", data={"x": "pass ${N}"})}
    assert Rendered(project(files)).codes == ["value-invalid"]


def test_common_metadata_leaves_the_selector_alone(project):
    files = {
        "ks.yaml": flux_object(commonMetadata={"labels": {"team": "new"}}),
        "app/kustomization.yaml": "resources: [a.yaml]\ncommonLabels: {team: old}",
        "app/a.yaml": manifest("v1", "Service", "a", spec={"ports": [{"port": 80}]}),
    }
    rendered = Rendered(root := project(files), compat=True)
    assert rendered.resources[0].get("spec.selector") == {"team": "old"}
    assert format_units(rendered.cluster.units, Masks()) == flux_build(root, "ks.yaml", "app", "app").stdout
