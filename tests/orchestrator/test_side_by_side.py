"""Bases that run in turns give what they give one after another."""

import pytest

from krm.orchestrator.run import pipeline
from tests.support.building import build
from tests.support.manifests import deployment, layer, under

PODS = deployment("containers: [{name: a, image: a}], volumes: [{name: v, emptyDir: {}}]")
CLAIM = deployment("volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]")
PATCH = "patches: [{path: p.yaml}]"
MEND = """
patches:
- target: {name: app-3-.*}
  patch: "- {op: remove, path: /spec/template/spec/volumes/0/emptyDir}"
"""


def fleet(count, broken=()):
    """Each base warns twice. An earlier one fails at a later step than those after it."""
    files = {"kustomization.yaml": f"resources: {[f'app-{n}' for n in range(count)]}{MEND}"}
    for number in range(count):
        fields = f"namePrefix: app-{number}-\n{PATCH}\nimages: [{{name: idle-{number}, newTag: a}}]"
        if number in broken:
            late = "\nreplicas: [{name: absent, count: 1}]"
            fields += late if number == broken[0] else "\nconfigMapGenerator: [{name: a, behavior: merge}]"
        files |= under(f"app-{number}", layer(PODS, fields, p=CLAIM))
    return files


@pytest.mark.parametrize(("count", "broken"), [(7, ()), (8, ()), (33, ()), (40, (5, 6)), (40, (33, 39))])
def test_the_same_text_results_and_error(project, monkeypatch, count, broken):
    def outcome():
        done = build(root)
        return done.text, [str(each) for each in done.results]

    root = project(fleet(count, broken))
    text, results = in_turns = outcome()
    monkeypatch.setattr(pipeline, "_MANY_BASES", 1000)
    assert in_turns == outcome()
    if broken:
        assert text is None and f"app-{broken[0]}/kustomization.yaml:5:" in results[-1]
    else:
        assert len(results) == 2 * count - 1  # the top layer mends one
