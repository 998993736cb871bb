"""A build that runs some bases in other processes gives what one process gives."""

import pytest

from krm.base import forks
from krm.base.errors import InputError
from krm.model.masking.masks import mask_text
from krm.model.masking.notes import separate_notes
from krm.orchestrator.building import build, format_resources
from krm.orchestrator.options import BuildOptions
from krm.orchestrator.run import running
from krm.orchestrator.run.pipeline import Pipeline

APP = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, annotations: {blank: , quoted: "1"}}
spec:
  template:
    spec:
      containers: [{name: web, image: "web:1", envFrom: [{secretRef: {name: login}}]}]
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: web}
spec: {address: "web.old.svc", enabled: yes}
"""
OVERLAY = """\
resources: [../base]
namespace: team-{0}
secretGenerator: [{{name: login, literals: [password=correct-horse-{0}-battery]}}]
"""
EXTRAS = {
    "nothing": "",
    "a warning": "images: [{name: wbe, newTag: '2'}]",
    "a warning about a field": """patches:
- {target: {kind: Deployment}, patch: '[{"op": "add", "path": "/spec/replicas", "value": 2}]'}
- {target: {kind: Deployment}, patch: '[{"op": "remove", "path": "/spec/replicas"}]'}
""",
    "an error": "patches: [{patch: '{apiVersion: v1, kind: Service, metadata: {name: lost}}'}]",
}


def outcome(root, cores, monkeypatch):
    monkeypatch.setattr(forks, "cores", lambda: cores)
    with separate_notes(), forks.other_cores(are_idle=True):
        try:
            items = build(str(root), BuildOptions())
        except InputError as error:
            return error.message, error.at.position()
        return format_resources(items), list(map(str, items.results)), mask_text("correct-horse-8-battery")


@pytest.mark.parametrize("extra", EXTRAS.values(), ids=EXTRAS)
@pytest.mark.parametrize("where", [0, 7])
def test_the_outcome_is_that_of_one_process(project, monkeypatch, extra, where):
    files = {f"apps/{n}/kustomization.yaml": OVERLAY.format(n) + extra * (n == where) for n in range(9)}
    files |= {"apps/base/kustomization.yaml": "resources: [app.yaml]", "apps/base/app.yaml": APP}
    files["apps/kustomization.yaml"] = f"resources: {list(map(str, range(9)))}"
    root = project(files | {"kustomization.yaml": "resources: [apps]\nnamePrefix: live-"})
    runs, run_layer = [], Pipeline.run_layer
    monkeypatch.setattr(Pipeline, "run_layer", lambda *args: runs.append(1) or run_layer(*args))
    monkeypatch.setattr(running, "_MANY_LAYERS", 10)
    monkeypatch.setattr(forks, "is_only_thread", lambda: True)
    shared, runs_if_shared = outcome(root, 3, monkeypatch), len(runs)
    assert shared == outcome(root, 1, monkeypatch)
    assert 2 * runs_if_shared < len(runs) or "lost" in extra
