"""`edit fix` never changes the build, and `--vars` converts as kustomize's does."""

import pytest

from tests.edit.random_edits import data_of
from tests.support.building import build

SERVICE = "apiVersion: v1\nkind: Service\nmetadata: {name: db}\n"
VARS = "namePrefix: p-\nvars:\n- name: DB\n  objref: {apiVersion: v1, kind: Service, name: db}\n"


def pod(annotations, name="app"):
    return f"apiVersion: v1\nkind: Pod\nmetadata:\n  name: {name}\n  annotations: {annotations}\n"


def test_a_fix_that_builds_the_same_is_quiet(project, run):
    project({"kustomization.yaml": "bases: [a.yaml]\ncommonLabels: {a: b}\n", "a.yaml": SERVICE})
    assert run("edit fix") == (0, "Fixed fields:\n  bases -> resources\n  commonLabels -> labels\n", "")
    assert run("edit fix") == (0, "No field is deprecated.\n", "")


@pytest.mark.parametrize(
    "fields",
    [
        "patchesStrategicMerge: [old.yaml]\npatches: [{path: new.yaml}]\n",
        "patches: # all\n# the later\n- path: new.yaml\npatchesStrategicMerge: # first\n- old.yaml # why\n",
        "patchesStrategicMerge:\n  - old.yaml\npatches:\n- path: new.yaml",
    ],
)
def test_patches_keep_their_order(project, run, fields):
    files = {"a.yaml": pod("{}"), "old.yaml": pod("{by: old}"), "new.yaml": pod("{by: new}")}
    root = project({"kustomization.yaml": f"resources: [a.yaml]\n{fields}"} | files)
    assert run("edit fix") == (0, "Fixed fields:\n  patchesStrategicMerge -> patches\n", "")
    assert build(root).get("Pod")["metadata"]["annotations"] == {"by": "new"}
    assert (root / "kustomization.yaml").read_text().count("#") == fields.count("#")


@pytest.mark.parametrize(
    ("operation", "said"),
    [
        ("op: remove, path: /metadata/annotations/a", "the new spelling would not build"),
        ("op: add, path: /metadata/annotations/a, value: c", "Pod app differs at metadata.annotations.a"),
    ],
)
def test_a_fix_that_changes_the_build_fails_and_leaves_the_file(project, run, operation, said):
    patch = f"{{target: {{kind: Pod, name: app}}, patch: '- {{{operation}}}'}}"
    text = f"resources: [a.yaml]\ncommonAnnotations: {{a: b}}\npatchesJson6902: [{patch}]\n"
    root = project({"kustomization.yaml": text, "a.yaml": pod("{x: z}")})
    done = run("edit fix")
    assert done.status == 1 and "error[fix-changed-build]" in done.stderr and said in done.stderr
    assert (root / "kustomization.yaml").read_text() == text


def test_builds_that_cannot_be_compared_are_reported(project, run, kustomize):
    chart = "{chartName: c, chartHome: h, helmHome: hh, helmBin: b, releaseName: r, valuesLocal: {a: 1}}"
    text = f"helmChartInflationGenerator: [{chart}]\nsecretGenerator: [{{name: s, env: e}}]\n"
    root = project({"ours/kustomization.yaml": text, "theirs/kustomization.yaml": text, "ours/e": ""})
    assert "warning[fix-unverified]" in run("edit fix", root / "ours").stderr
    kustomize("edit fix", root / "theirs")
    ours, theirs = (data_of((root / each / "kustomization.yaml").read_bytes()) for each in ("ours", "theirs"))
    assert ours == theirs


@pytest.mark.parametrize(
    ("annotations", "is_same"),
    [
        ("\n    a.b/c: $(DB)\n    d: x.$(DB).y\n    e: $(DB):80\n    f: --host=$(DB)", True),
        ("\n    twice: $(DB),$(DB)", False),
    ],
)
def test_vars_become_replacements(annotations, is_same, project, run, kustomize):
    top = "resources: [a.yaml, ../base]\npatches: [{path: p.yaml, target: {name: b}}]\n"
    files = {
        "top/kustomization.yaml": top + VARS,
        "top/a.yaml": SERVICE + "---\n" + pod(annotations),
        "top/p.yaml": pod("{patched: $(DB)}", "any"),
        "base/kustomization.yaml": "resources: [b.yaml]\n",
        "base/b.yaml": pod("{base: $(DB)}  # kept", "b").replace("\n", "\r\n").encode(),
    }
    root = project({f"{tool}/{name}": text for name, text in files.items() for tool in ("ours", "theirs")})
    before = kustomize("build ours/top").stdout
    done = run("edit fix --vars", root / "ours/top")
    kustomize("edit fix --vars", root / "theirs/top")
    after = kustomize("build ours/top").stdout
    assert after == before
    assert (after == kustomize("build theirs/top").stdout) == is_same == (done.status == 0)
    for name in ("top/a.yaml", "top/p.yaml", "base/b.yaml"):
        assert ((root / "ours" / name).read_bytes() == (root / "theirs" / name).read_bytes()) == is_same


def test_vars_convert_where_kustomize_breaks_the_build(project, run):
    replacement = "{sourceValue: x, targets: [{select: {kind: Pod}, fieldPaths: [metadata.annotations.r]}]}"
    text = f"resources: [a.yaml]\npatchesStrategicMerge: [p.yaml]\nreplacements: [{replacement}]\n{VARS}"
    files = {"a.yaml": SERVICE + "---\n" + pod('{"quoted": $(DB), r: r}'), "p.yaml": pod("{p: $(DB)}")}
    root = project({"kustomization.yaml": text} | files)
    assert run("edit fix --vars").stderr == ""
    assert build(root).get("Pod")["metadata"]["annotations"] == {"quoted": "p-db", "p": "p-db", "r": "x"}


def test_a_var_that_cannot_be_converted_changes_no_file(project, run, kustomize):
    files = {
        "kustomization.yaml": "resources: [a.yaml, b.yaml]\n" + VARS,
        "a.yaml": SERVICE + "---\n" + pod("{a: $(DB)}"),
        "b.yaml": pod("{b: 'http://$(DB):80'}", "b"),
    }
    root = project(files)
    assert "b.yaml:5:17: error[var-unconvertible]" in run("edit fix --vars").stderr
    assert {name: (root / name).read_text() for name in files} == files
    assert kustomize("edit fix --vars").status == 1


@pytest.mark.parametrize(("field", "status"), [("namespace: prod", 1), ("images: [{name: a, newTag: b}]", 0)])
def test_the_json_patches_of_a_component_overtake_no_step(project, run, field, status):
    patch = "{target: {kind: Pod, name: app}, patch: '- {op: add, path: /metadata/namespace, value: keep}'}"
    text = f"kind: Component\n{field}\npatchesJson6902: [{patch}]\n"
    root = project({"kustomization.yaml": text})
    assert run("edit fix").status == status
    assert ((root / "kustomization.yaml").read_text() == text) == bool(status)
