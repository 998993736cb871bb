"""Values that kustomize's merge never passes on to helm."""

import pytest

FILES = {"null.yaml": "size: null\n", "size.yaml": "size: large\n"}


@pytest.mark.parametrize(
    ("fields", "place"),
    [
        ("valuesInline: {db: {port: null}}", "kustomization.yaml:2:"),
        ("valuesFile: size.yaml, valuesInline: {size: null}", "kustomization.yaml:2:"),
        ("valuesFile: null.yaml, valuesInline: {size: large}", None),
        ("valuesMerge: merge, valuesInline: {size: large}", "kustomization.yaml:2:"),
        ("valuesMerge: merge, valuesFile: size.yaml, valuesInline: {size: tiny}", None),
        ("valuesMerge: replace, valuesInline: {size: null}", None),
        ("valuesInline: {size: null}, additionalValuesFiles: [null.yaml]", None),
        ("valuesInline: {absent: null}", None),
    ],
)
def test_a_lost_value_is_reported(fields, place, chart, project, same_as_kustomize):
    chart()
    project({"kustomization.yaml": f"helmCharts:\n- {{name: echo, {fields}}}\n", **FILES})
    said = same_as_kustomize("--enable-helm").stderr
    assert said.startswith(place) and "helm-values-dropped" in said if place else said == ""
