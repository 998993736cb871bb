"""kustomize loses an object whose kind ends in `List` and whose `items` is empty, wherever it comes from."""

import pytest

from tests.support.manifests import layer, manifest, under
from tests.support.peers import require

ALLOW_LIST = manifest("x.io/v1/AllowList", "a", "items: []")
BOTH = ALLOW_LIST + manifest("ConfigMap", "c")
WARNING = "warning[resource-dropped]: AllowList a is left out"


def test_a_kustomization_can_silence_it(project, same_as_kustomize):
    project(layer(BOTH, "metadata: {annotations: {krm/silence: resource-dropped}}"))
    assert same_as_kustomize().stderr == ""


def test_in_a_chart(project, same_as_kustomize):
    require("helm")
    chart = {
        "Chart.yaml": "apiVersion: v2\nname: c\nversion: 0.1.0",
        "values.yaml": "",
        "templates/t.yaml": BOTH,
    }
    project(under("charts/c", chart) | {"kustomization.yaml": "helmCharts: [{name: c, releaseName: r}]"})
    assert f"kustomization.yaml:1:14: {WARNING}" in same_as_kustomize("--enable-helm").stderr


def test_from_a_generator(project, same_as_kustomize):
    declared = 'annotations: {config.kubernetes.io/function: "exec: {path: ./emit}"}'
    files = layer("", "generators: [g.yaml]", g=manifest("x.io/v1/Emitter", "e", metadata=declared))
    root = project(files | {"emit": f"#!/bin/sh\ncat >/dev/null\ncat <<'END'\n{BOTH}END\n"})
    (root / "emit").chmod(0o755)
    assert WARNING in same_as_kustomize("--enable-alpha-plugins", "--enable-exec").stderr


@pytest.mark.parametrize("text", [ALLOW_LIST, BOTH])
def test_a_function_on_its_own_keeps_it(krm, text):
    done = krm("fn", "namespace", "namespace=shop", input=text)
    assert done.stdout.count("AllowList") == done.stdout.count("items: []") == 1
    assert done.stdout.count("namespace: shop") == text.count("kind:")
