"""`edit fix` keeps the comments of a field whose lines it cannot move as they are."""

import re

import pytest

FILES = {
    "labels between braces": "commonLabels: {\n  # first\n  a: b, # why a\n  c: d # why c\n}\n",
    "labels that join others": "labels: [{pairs: {x: z}}]\ncommonLabels:\n  a: b # why a\n  # next\n  c: d\n",
    "patches between brackets": "patchesStrategicMerge: [\n  p.yaml, # why p\n  # next\n  q.yaml\n]\n",
    "patches that join others": "patches: [{path: q.yaml}] # old\npatchesStrategicMerge:\n- p.yaml # why p\n",
    "bases that join others": "resources: [map.yaml]\nbases:\n# next\n- base # why\n",
    "an env file": "configMapGenerator:\n- name: g\n  env: a.env # why\n",
    "an emptied field": "namePrefix: a-\npatchesStrategicMerge: # off for now\n# - p.yaml\n",
    "an empty field at the top": "# above\ncommonLabels: {} # none yet\n",
    "empty, at the end": "resources: [map.yaml]\nimageTags: [\n  # one\n] # two\npatchesJson6902: ~ # three",
    "an empty new field": "patches: [] # none\n# above\npatchesStrategicMerge: # old\n- p.yaml\n# below\n",
    "an empty new field first": "labels: # none\ncommonLabels:\n  a: b\n",
    "an empty env": "configMapGenerator:\n- name: g\n  envs: [] # none\n  # above\n  env: a.env\n",
    "the same file twice": "patches: [{path: p.yaml}]\npatchesStrategicMerge: [\n  p.yaml # first\n]\n",
    "a # in a string": "commonLabels: {\n  a: 'b #c', # why a\n}\n",
}
MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\n"


def comments_in(text):
    return sorted(re.findall(r"# .*", text))


@pytest.mark.parametrize("case", FILES)
def test_comments_and_the_build_stay(case, project, run):
    text = FILES[case] + ("" if "resources" in FILES[case] else "resources: [map.yaml]\n")
    root = project(
        {
            "kustomization.yaml": text,
            "map.yaml": MAP % "a",
            "p.yaml": MAP % "a" + "data: {p: a}",
            "q.yaml": MAP % "a" + "data: {q: a}",
            "a.env": "A=1",
            "base/kustomization.yaml": "configMapGenerator: [{name: b}]",
        }
    )
    before = run("build").stdout
    assert run("edit fix").status == 0
    fixed = (root / "kustomization.yaml").read_text()
    assert not re.search(r"\b(commonLabels|patchesStrategicMerge|bases|env):", fixed)
    assert comments_in(fixed) == comments_in(text)
    assert run("build").stdout == before != ""
