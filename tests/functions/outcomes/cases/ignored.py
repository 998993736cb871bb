"""An explicit option or instruction has no effect."""

from tests.functions.outcomes.inputs import (
    HOST,
    POD,
    RELEASE,
    SCALE,
    SETTINGS,
    WEB_SERVICE,
    config_map,
    container,
    copying,
    json_patch,
    merge_patch,
    merged,
    overlay,
    patched,
    replacements,
    targeted,
    transformed,
    widget,
    with_env,
)
from tests.support.manifests import deployment, layer, manifest

FAULTS = {
    "patch-ignored": {
        "name": targeted(deployment(), manifest("apps/v1/Deployment", "shop")),
        "name beside a change": targeted(deployment(), manifest("apps/v1/Deployment", "web-v2", "a: b")),
        "namespace": targeted(deployment(), manifest("apps/v1/Deployment", "web", "a: b", "namespace: a")),
        "kind": targeted(deployment(), manifest("apps/v1/StatefulSet", "web", "spec: {serviceName: a}")),
        "version": targeted(deployment(), manifest("apps/v2/Deployment", "web")),
        "second document": targeted(deployment(), f"- {SCALE % 1}\n---\n- {SCALE % 2}\n"),
        "null for a chart": merged(
            manifest("helm.toolkit.fluxcd.io/v2/HelmRelease", "h", "spec: {values: {a: b}}"),
            manifest("helm.toolkit.fluxcd.io/v2/HelmRelease", "h", "spec: {values: {probe: null}}"),
        ),
        "delete under metadata": merged(
            deployment() + WEB_SERVICE,
            "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n  $patch: delete\n",
        ),
        "empty list": merged(container("env: [{name: A}]"), container("env: []")),
        "empty map": merged(container("resources: {limits: {cpu: 1}}"), container("resources: {}")),
        "port deleted by name": merged(
            WEB_SERVICE, manifest("Service", "web", "spec: {ports: [{name: http, $patch: delete}]}")
        ),
        "misspelt value": patched(deployment(), json_patch("{op: add, path: /spec/replicas, values: 2}")),
        "value of another element": patched(
            container("args: [a, b]"),
            json_patch(f"{{op: remove, path: {POD}/containers/0/args/0, value: b}}"),
        ),
        "name with a target by kind": targeted(
            deployment(), manifest("apps/v1/Deployment", "shop"), target="kind: Deployment"
        ),
    },
    "field-ignored": {
        "encoding": layer(with_env("x"), replacements(copying("a", HOST, "encoding: base64"))),
        "index": layer(with_env("x"), replacements(copying("a", HOST, "index: 1"))),
        "delimiter in a string": layer(
            widget("text: 'a: b/c'"), replacements(copying("d", "text.a", "delimiter: /", ""))
        ),
        "overruled option": layer(
            "",
            "generatorOptions: {immutable: true}\n"
            "configMapGenerator: [{name: c, options: {immutable: false}}]",
        ),
        "hash in a merge": overlay(
            layer(SETTINGS),
            "configMapGenerator:\n"
            "- {name: settings, behavior: merge, options: {disableNameSuffixHash: false}}",
        ),
        "template without labels": layer(
            widget("spec: {a: b}"),
            "labels: [{pairs: {a: b}, fields: [{kind: Widget, path: spec/template/metadata/labels}]}]",
        ),
        "path with dots": layer(
            widget("spec: {template: {metadata: {labels: {}}}}"),
            "labels: [{pairs: {a: b}, fields: [{kind: Widget, path: spec.template.metadata.labels}]}]",
        ),
        "no create": transformed(
            "LabelTransformer", "labels: {a: b}\nfieldSpecs: [{path: metadata/labels}]", deployment()
        ),
        "kind in lower case": transformed(
            "PrefixSuffixTransformer",
            "prefix: a-\nfieldSpecs: [{kind: deployment, path: metadata/name}]",
            deployment(),
        ),
        "reference with dots": layer(
            widget("spec: {s: s}"),
            "secretGenerator: [{name: s}]\nconfigurations: [c.yaml]",
            c="nameReference: [{kind: Secret, fieldSpecs: [{kind: Widget, path: spec.s}]}]\n",
        ),
        "buildMetadata in a base": overlay(layer(deployment(), "buildMetadata: [originAnnotations]"), ""),
        "sortOptions in a base": overlay(layer(deployment(), "sortOptions: {order: fifo}"), ""),
        "annotation for plugins": layer(
            manifest(
                "ConfigMap", "c", "data: {a: b}", "annotations: {kustomize.config.k8s.io/needs-hash: 'true'}"
            )
        ),
        "create in a source": layer(
            SETTINGS + with_env("x"),
            replacements(copying("kind: ConfigMap, fieldPath: data.host, options: {create: true}", HOST)),
        ),
    },
    "patch-unmatched": {
        "misspelt null": merged(container("livenessProbe: {exec: {}}"), container("livenesProbe: null")),
    },
}

HARMLESS = {
    "placeholder name": targeted(deployment(), manifest("apps/v1/Deployment", "not-important", "a: b")),
    "final name and namespace": targeted(
        deployment(),
        manifest("apps/v1/Deployment", "a-web", "a: b", "namespace: a"),
        more="namePrefix: a-\nnamespace: a",
    ),
    "patch printed by kubectl": merged(
        container("resources: {limits: {cpu: 1}}"), container("resources: {}") + "status: {}\n"
    ),
    "list emptied": merged(container("args: [a]"), container("args: []")),
    "emptyDir": merged(
        deployment("volumes: [{name: v, emptyDir: {sizeLimit: 1}}]"),
        deployment("volumes: [{name: v, emptyDir: {}}]"),
    ),
    "null for what may be there": merged(
        container("livenessProbe: {exec: {}}"), container("readinessProbe: null, startupProbe: null")
    ),
    "null for a numbered sibling": merged(
        config_map("upstream_worker_01_host: a"), config_map("upstream_worker_02_host: null")
    ),
    "value of the base removed": merged(
        manifest(RELEASE, "h", "spec: {values: {a: b, c: d}}"),
        manifest(RELEASE, "h", "spec: {values: {a: null}}"),
    ),
    "map emptied by a directive": merged(
        container("resources: {limits: {a: 1}}"), container("resources: {$patch: replace, limits: {}}")
    ),
    "null added": patched(
        manifest(RELEASE, "web", "spec: {values: {}}"),
        json_patch("{op: add, path: /spec/values/a, value: null}"),
    ),
    "create turned off": transformed(
        "LabelTransformer",
        "labels: {a: b}\nfieldSpecs: [{path: metadata/labels, create: false}]",
        deployment(),
    ),
    "key with dots": layer(
        deployment(), "configurations: [c.yaml]", c="varReference: [{path: metadata/annotations/a.b\\/c}]"
    ),
    "patch without content": patched(
        deployment() + deployment(name="o"),
        merge_patch(manifest("apps/v1/Deployment", "not-important"), "kind: Deployment"),
    ),
}
