"""Builds with one loader run a large base once, and give what each would give alone."""

import json

import pytest

from krm.base.errors import InputError
from krm.orchestrator.building import build, format_resources
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.options import BuildOptions
from krm.orchestrator.run.pipeline import Pipeline
from tests.review.repositories import manifest

OVERLAYS = ("edits", "plain", "defines", "clashes", "plain")
SPEC = {"group": "toys.example", "names": {"kind": "Toy"}, "scope": "Cluster"}


def patch(kind, path, value):
    return {"target": {"kind": kind}, "patch": json.dumps([{"op": "add", "path": path, "value": value}])}


def files(**base):
    kustomizations = {
        "inner": {"resources": ["toy.yaml"], "configMapGenerator": [{"name": "a", "literals": ["a=1"]}]},
        "middle": {"resources": ["../inner"], "namespace": "shop"},
        "base": {"resources": ["../middle"], **base},
        "edits": {"resources": ["../base"], "patches": [patch("Toy", "/spec/sizes/-", 2)], "namePrefix": "p"},
        "plain": {"resources": ["../base"]},
        "defines": {"resources": ["crd.yaml", "../base"]},
        "clashes": {"resources": ["../middle", "../base"]},
    }
    return {f"{name}/kustomization.yaml": json.dumps(each) for name, each in kustomizations.items()} | {
        "inner/toy.yaml": manifest("Toy", "a", "toys.example/v1", spec={"sizes": [1]}),
        "defines/crd.yaml": manifest("CustomResourceDefinition", "a", "apiextensions.k8s.io/v1", spec=SPEC),
    }


def outcome(folder, loader):
    results = []
    try:
        output = format_resources(build(str(folder), loader, results=results))
    except InputError as error:
        output = error.message
    return output, list(map(str, results))


@pytest.mark.parametrize(
    "base",
    [
        {},
        {"patches": [patch("Absent", "/a", 1)]},
        {"patches": [patch("Absent", "/a", 1), patch("Toy", "/no/such/field", 1)]},
        {"images": [{"name": "absent", "newTag": "1"}], "commonLabels": {"a": "b"}},
    ],
)
def test_each_build_is_as_it_would_be_alone(project, base):
    root = project(files(**base))
    alone = [outcome(root / name, BuildOptions()) for name in OVERLAYS]
    with Loader(BuildOptions(), reusable=True) as loader:
        assert [outcome(root / name, loader) for name in OVERLAYS] == alone


def test_the_base_runs_once_for_each_set_of_crds(project, monkeypatch):
    root, ran, run_layer = project(files()), [], Pipeline.run_layer
    monkeypatch.setattr(Pipeline, "run_layer", lambda *given: ran.append(given[1]) or run_layer(*given))
    with Loader(BuildOptions(), reusable=True) as loader:
        outputs = [outcome(root / name, loader)[0] for name in ("edits", "plain", "defines")]
    assert sum(each.directory.path.endswith("/base") for each in ran) == 2
    assert [each.count("namespace: shop") for each in outputs] == [2, 2, 1]
