"""A path must really exist, and stay where the load restrictor allows."""

import os

import pytest

from krm.orchestrator.load.paths import display
from tests.support.building import build, where
from tests.support.manifests import layer, manifest, under
from tests.support.peers import ROOT

POD = manifest("Pod", "a")


def test_entries_joined_by_indentation(krm):
    done = krm("build", "--compat", "examples/joined-paths/overlays/prod", cwd=ROOT)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.splitlines() == [
        "examples/joined-paths/overlays/prod/kustomization.yaml:3:3: error[path-joined]: "
        'indentation joined 2 entries into the one path "../../base - ../../shared/prod"',
        "  help: line up the dashes:",
        "    - ../../base",
        "    - ../../shared/prod",
    ]


def test_a_folder_really_named_so(project):
    assert build(project(under("a - b", layer(POD)) | {"kustomization.yaml": "resources:\n- a - b"})).get(
        "Pod"
    )


@pytest.mark.parametrize(
    "field",
    [
        *(f"{name}: [PATH]" for name in ("resources", "bases", "components", "crds", "configurations")),
        *(
            f"{name}: [PATH]"
            for name in ("generators", "transformers", "validators", "patchesStrategicMerge")
        ),
        "patches: [{path: PATH}]",
        "patchesJson6902: [{path: PATH, target: {name: a}}]",
        "replacements: [{path: PATH}]",
        "openapi: {path: PATH}",
        "configMapGenerator: [{name: a, files: [PATH]}]",
        "secretGenerator: [{name: a, files: [key=PATH]}]",
        "secretGenerator: [{name: a, envs: [PATH]}]",
    ],
)
def test_every_field_follows_paths_on_disk(project, field):
    root = project({"kustomization.yaml": "#\n" + field.replace("PATH", "missing/../r.yaml"), "r.yaml": POD})
    assert where(build(root).error) == ("path-ambiguous", "kustomization.yaml", 2)


def test_dots_after_a_link_or_a_file(project):
    root = project({"r.yaml": POD, "deep/r.yaml": POD, "deep/er/x": ""})
    os.symlink("deep/er", root / "link")
    for entry in ("link/../r.yaml", "r.yaml/../r.yaml"):
        assert build(project({"kustomization.yaml": f"resources: [{entry}]"})).error.code == "path-ambiguous"
    assert build(project({"kustomization.yaml": "resources: [deep/../r.yaml]"})).get("Pod")


@pytest.mark.parametrize("entry", ["../outside.yaml", "file-link.yaml", "folder-link/outside.yaml"])
def test_the_load_restrictor_sees_through_links(project, entry):
    root = project({"outside.yaml": POD, "app/kustomization.yaml": f"resources: [{entry}]"})
    os.symlink("../outside.yaml", root / "app/file-link.yaml")
    os.symlink("..", root / "app/folder-link")
    assert build(root / "app").error.code == "path-forbidden"
    assert build(root / "app", root_only=False).get("Pod")


def test_a_cycle_is_shown_with_its_chain(project, krm):
    root = project(
        {"a/kustomization.yaml": "resources: [../b]", "b/kustomization.yaml": "resources: [../link]"}
    )
    os.symlink("a", root / "link")
    assert (
        krm("build", "a").stderr
        == "b/kustomization.yaml:1:13: error[kustomization-cycle]: a cycle: a -> b -> a\n"
    )


def test_a_missing_file_suggests_its_neighbour(project):
    error = build(project({"kustomization.yaml": "resources: [sub/pods.yaml]", "sub/pod.yaml": POD})).error
    assert (error.code, error.help) == ("path-missing", 'did you mean "sub/pod.yaml"?')


def test_a_named_pipe_is_refused_not_awaited(project):
    root = project({"kustomization.yaml": "resources: [pipe]"})
    os.mkfifo(root / "pipe")
    assert build(root).error.code == "path-unreadable"


@pytest.mark.parametrize("path", ["a/b/c/d", "a/b", "a/bc", "a", "x/y", "."])
def test_messages_show_a_near_path_as_a_relative_one(tmp_path, monkeypatch, path):
    (tmp_path / "a/b").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "a/b")
    real = os.path.realpath(tmp_path / path)
    assert display(real) == os.path.relpath(real)
