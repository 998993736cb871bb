"""A message about an entry that misses names the cause, and not only the symptom."""

import pytest

from tests.functions.outcomes.inputs import (
    APP,
    HOST,
    POD,
    SCALE,
    config_map,
    copying,
    json_patch,
    merged,
    overlay,
    patched,
    replacements,
    targeted,
    with_env,
)
from tests.support.building import build
from tests.support.manifests import deployment, layer, manifest

ANNOTATED = deployment(metadata="annotations: {a.io/b: c}")


def scaled(resources, target, more=""):
    return patched(resources, json_patch(SCALE % 1, target=target), more=more)


def adding_at(path, resources=ANNOTATED):
    return patched(resources, json_patch(f"{{op: add, path: {path}, value: x}}"))


CAUSES = {
    'the namespace "a"': merged(deployment(metadata="namespace: a"), deployment()),
    "no namespace at this step": merged(deployment(), deployment(metadata="namespace: a")),
    "leave the namespace out": scaled(deployment(), "name: web, namespace: a", "namespace: a"),
    "the apiVersion apps/v1,": merged(deployment(), manifest("apps/v1beta1/Deployment", "web")),
    'write "web.*"': scaled(deployment(name="web-1"), "name: 'web*'"),
    "group and version apart": scaled(deployment(), "version: apps/v1"),
    '"web" or "a-web-b"': overlay(
        layer(deployment(), "namePrefix: a-\nnameSuffix: -b"),
        f"patches: [{json_patch(SCALE % 1, target='name: a-web')}]",
    ),
    "a.io~1b": adding_at("/metadata/annotations/a.io/b"),
    "write it as /spec/replicas": adding_at("spec.replicas"),
    "only indexes": adding_at(f"{POD}/containers/main/image"),
    "no list to append to": adding_at(f"{POD}/volumes/-"),
    'each operation with "- "': targeted(deployment(), "op: add\npath: /a\nvalue: b\n"),
    "even with a target": targeted(deployment(), "spec: {replicas: 1}\n"),
    "this is a JSON patch": layer(deployment(), "patchesStrategicMerge: [p.yaml]", p=f"- {SCALE % 1}"),
    "metadata.annotations.[a.io/b]": layer(
        ANNOTATED, replacements(copying("x", "metadata.annotations.a.io/b"))
    ),
    "data.[app.conf]": layer(
        config_map("app.conf: x") + with_env("x"),
        replacements(copying("kind: ConfigMap, fieldPath: data.app.conf", HOST)),
    ),
    "containers.0.env.[name=A].value": layer(
        with_env("x"), replacements(copying("x", "spec.template.spec.containers[0].env[name=A].value"))
    ),
    "name of a container": layer(deployment(APP), "images: [{name: main, newTag: '2'}]"),
    "DaemonSet web has no field": layer(
        manifest("apps/v1/DaemonSet", "web"), "replicas: [{name: web, count: 1}]"
    ),
    "gives both one id": layer(manifest("Namespace", "a") + manifest("Namespace", "b"), "namespace: c"),
    "takes no patterns": {"kustomization.yaml": "resources: ['*.yaml']"},
    "name its folder": {
        "kustomization.yaml": "resources: [b/kustomization.yaml]",
        "b/kustomization.yaml": "resources: []",
    },
}


@pytest.mark.parametrize("cause", CAUSES)
def test_the_message_names_the_cause(project, cause):
    (result,) = (each for each in build(project(CAUSES[cause])).results if each.severity != "info")
    assert cause in f"{result.message} {result.help}"
