"""Which line wrote a field."""

import pytest

from krm.orchestrator.building import build
from krm.orchestrator.options import BuildOptions
from krm.review.explain.origins import trace_again
from tests.review.repositories import DEPLOYMENT

CONTAINER = ("spec", "template", "spec", "containers", 0)
FILES = {
    "base/kustomization.yaml": "resources: [web.yaml]",
    "base/web.yaml": DEPLOYMENT,
    "a/kustomization.yaml": """
        resources: [../base]
        namespace: a
        images:
        - {name: app, newTag: "2"}
        patches:
        - path: env.yaml
        - target: {name: web}
          patch: |
            - {op: remove, path: /spec/replicas}
            - op: add
              path: /spec/paused
              value: true
    """,
    "a/env.yaml": """
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          template:
            spec:
              containers:
              - name: app
                env:
                - name: NEW
                  value: same
                - name: NEWER
                  value: same
    """,
    "b/kustomization.yaml": "{resources: [../base], namespace: b}",
    "kustomization.yaml": "resources: [a, b]",
}
FIRST_VALUE = DEPLOYMENT.split("\n").index("          value: one") + 1


@pytest.mark.parametrize(
    ("namespace", "path", "line"),
    [
        ("a", ("metadata", "namespace"), "a/kustomization.yaml:2"),
        ("a", (*CONTAINER, "image"), "a/kustomization.yaml:4"),
        ("a", (*CONTAINER, "env", 1, "value"), "a/env.yaml:13"),
        ("a", (*CONTAINER, "env", 2, "value"), f"base/web.yaml:{FIRST_VALUE}"),
        ("a", (*CONTAINER, "env", 0, "valueFrom"), "a/env.yaml:10"),
        ("a", ("spec", "paused"), "a/kustomization.yaml:12"),
        ("a", ("spec", "replicas"), "a/kustomization.yaml:7"),
        ("a", ("spec", "never", "there"), "base/web.yaml:5"),
        ("b", ("spec", "replicas"), "base/web.yaml:6"),
    ],
)
def test_the_last_writer(project, monkeypatch, namespace, path, line):
    monkeypatch.chdir(project(FILES))
    (resource,) = (each for each in build(".", BuildOptions()) if each.namespace == namespace)
    tracer, twins = trace_again(lambda observer: build(".", BuildOptions(), observer=observer), [resource])
    place = tracer.place_of(twins[resource], tracer.origin_of(twins[resource], path))
    assert f"{place.position().file}:{place.position().line}" == line
