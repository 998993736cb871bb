"""A write destroys more than it says, or undoes another entry."""

from tests.functions.outcomes.inputs import (
    APP,
    HOST,
    MOVE,
    POD,
    RETAG,
    SCALE,
    SETTINGS,
    TOLERATE,
    claims,
    container,
    copying,
    json_patch,
    merge_patch,
    merged,
    operations,
    overlay,
    patched,
    replacements,
    service,
    widget,
    with_components,
    with_env,
)
from tests.support.manifests import deployment, layer, manifest

FAULTS = {
    "write-erases": {
        "claim": merged(claims("storageClassName: a, accessModes: [b]"), claims("accessModes: [b]")),
        "only rule": merged(widget("rules: [{host: a, http: {path: b}}]"), widget("rules: [{host: c}]")),
        "sidecar": merged(
            widget("containers: [{name: a, image: a}]"), widget("containers: [{name: b, image: b}]")
        ),
        "add a map": patched(
            deployment(metadata="labels: {a: b}"),
            operations("{op: add, path: /metadata/labels, value: {c: d}}"),
        ),
        "add a list": patched(deployment("tolerations: [{key: a}]"), operations(TOLERATE % "b")),
        "copied labels": layer(
            service("s", "a") + deployment(metadata="labels: {a: b}"),
            replacements(copying("kind: Service, fieldPath: metadata.labels", "metadata.labels")),
        ),
        "no count": layer(deployment(), "replicas: [{name: web}]"),
        "secret beside a config map": merged(
            container("envFrom: [{secretRef: {name: a}}]"), container("envFrom: [{configMapRef: {name: b}}]")
        ),
        "two components": with_components(
            deployment(),
            f"patches: [{merge_patch(container('envFrom: [{secretRef: {name: a}}]'))}]",
            f"patches: [{merge_patch(container('envFrom: [{secretRef: {name: b}}]'))}]",
        ),
        "hosts of two rules": merged(
            manifest(
                "networking.k8s.io/v1/Ingress",
                "i",
                "spec: {rules: [{host: a, http: {paths: [{path: /}]}},{host: b, "
                "http: {paths: [{path: /}]}}]}",
            ),
            manifest("networking.k8s.io/v1/Ingress", "i", "spec: {rules: [{host: c},{host: d}]}"),
        ),
        "blank list": merged(
            container("env: [{name: A, value: b}]"),
            manifest(
                "apps/v1/Deployment",
                "web",
                "spec:\n  template:\n    spec:\n      containers:\n      - name: main\n        env:\n"
                "        # - name: B",
            ),
        ),
        "blank map": merged(
            deployment(metadata="annotations: {a: b}"),
            "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n"
            "  replicas: 2\n  template:\n",
        ),
        "part of a file": merged(
            manifest("ConfigMap", "c", "data:\n  app.yaml: |\n    a: 1\n    b: 2\n    c: 3\n"),
            manifest("ConfigMap", "c", "data:\n  app.yaml: |\n    b: 5\n"),
        ),
        "part of a generated file": overlay(
            layer(manifest("ConfigMap", "c", "data:\n  app.properties: |\n    a=1\n    b=2\n    c=3\n")),
            "configMapGenerator: [{name: c, behavior: merge, files: [app.properties=p.yaml]}]",
            p="b=5\n",
        ),
        "part of values in a string": merged(
            manifest(
                "argoproj.io/v1alpha1/Application",
                "c",
                "spec:\n  source:\n    helm:\n      values: |\n        a: 1\n        b: {c: 2}\n"
                "        d: 3\n",
            ),
            manifest(
                "argoproj.io/v1alpha1/Application",
                "c",
                "spec:\n  source:\n    helm:\n      values: |\n        a: 2\n",
            ),
        ),
        "element in place of its list": patched(
            container("env: [{name: A}]"),
            json_patch(f"{{op: add, path: {POD}/containers/0/env, value: {{name: B}}}}"),
        ),
        "argument in place of its list": patched(
            container("args: [a]"), json_patch(f"{{op: add, path: {POD}/containers/0/args, value: b}}")
        ),
        "map that repeats little": patched(
            widget("spec: {a: 1, b: {c: 1}, d: 2, e: 3}"),
            json_patch("{op: add, path: /spec, value: {a: 1, z: 2}}", target="name: w"),
        ),
        "move": patched(
            widget("a: {x: 1}\nb: {y: 2}"), json_patch("{op: move, from: /a, path: /b}", target="name: w")
        ),
        "copy": patched(
            widget("a: {x: 1}\nb: {y: 2}"), json_patch("{op: copy, from: /a, path: /b}", target="name: w")
        ),
        "copied variables": layer(
            container("env: [{name: A, value: b}]") + widget("env: [{name: B, value: c}]"),
            replacements(copying("kind: Widget, fieldPath: env", "spec.template.spec.containers.0.env")),
        ),
        "string over a map": layer(
            deployment(metadata="labels: {a: b}"), replacements(copying("x", "metadata.labels"))
        ),
        "map over a string": layer(
            SETTINGS + with_env("x"), replacements(copying("kind: ConfigMap, fieldPath: data", HOST))
        ),
        "registry with a port": layer(
            deployment("containers: [{name: a, image: 'reg:5000/app:1'}]"),
            replacements(copying("v2", "spec.template.spec.containers.0.image", "delimiter: ':', index: 1")),
        ),
        "delete with a wide target": patched(
            deployment() + deployment(name="o"),
            merge_patch(manifest("apps/v1/Deployment", "web", "$patch: delete"), "kind: Deployment"),
        ),
        "delete beside a key": merged(
            deployment("nodeSelector: {a: b, c: d}"), deployment("nodeSelector: {a: b, $patch: delete}")
        ),
        "delete beside a container's name": merged(
            container("env: [{name: A},{name: B}]"),
            deployment("containers: [{name: main, $patch: delete, env: [{name: A}]}]"),
        ),
        "delete as its own element": merged(
            container("env: [{name: A},{name: B}]"), container("env: [{name: A},{$patch: delete}]")
        ),
        "remove with a value": patched(
            container("args: [a, b]"), json_patch(f"{{op: remove, path: {POD}/containers/0/args, value: b}}")
        ),
    },
    "entry-undone": {
        "merged key": patched(
            manifest("ConfigMap", "c"),
            merge_patch(manifest("ConfigMap", "c", "data: {a: old, b: old}")),
            more="configMapGenerator: [{name: c, behavior: merge, literals: [a=new]}]",
        ),
        "merged key of a Secret": patched(
            manifest("Secret", "s"),
            operations("{op: remove, path: /data/a}", "kind: Secret"),
            more="secretGenerator: [{name: s, behavior: replace, literals: [a=hunter2]}]",
        ),
        "list added twice": patched(
            deployment(),
            operations("{op: add, path: /spec/a, value: [{name: b}]}", "kind: Deployment"),
            operations("{op: replace, path: /spec/a, value: [{name: c}]}", "kind: Deployment"),
        ),
        "broad after narrow": patched(
            deployment(), operations(SCALE % 2), operations(SCALE % 3, "kind: Deployment")
        ),
        "namespace": patched(deployment(), operations(MOVE), more="namespace: a"),
        "replicas": patched(deployment(), operations(SCALE % 2), more="replicas: [{name: web, count: 3}]"),
        "removed label": patched(
            deployment(metadata="labels: {a: b}"),
            operations("{op: remove, path: /metadata/labels/a}"),
            more="labels: [{pairs: {a: b}}]",
        ),
        "tag": patched(
            deployment(APP),
            operations(f"{{op: replace, path: {POD}/containers/0/image, value: 'shop/app:3'}}"),
            more=RETAG,
        ),
        "image replaced": layer(
            deployment(APP),
            RETAG + "\n" + replacements(copying("x", "spec.template.spec.containers.0.image")),
        ),
        "two replacements": layer(
            with_env("x"), replacements(copying("a", HOST, select="name: web"), copying("b", HOST))
        ),
        "two tags": layer(
            deployment(APP), "images: [{name: shop/app, newTag: a}, {name: shop/app, newTag: b}]"
        ),
        "two counts": layer(deployment(), "replicas: [{name: web, count: 1}, {name: web, count: 2}]"),
        "one selector twice": patched(
            deployment(),
            merge_patch(deployment("tolerations: [{key: a}]"), "kind: Deployment"),
            merge_patch(deployment("tolerations: [{key: b}]"), "kind: Deployment"),
        ),
        "label of a generator": layer(
            "", "configMapGenerator: [{name: c, options: {labels: {a: mine}}}]\nlabels: [{pairs: {a: all}}]"
        ),
        "removed and put back": patched(
            deployment(APP + ", nodeSelector: {a: b}"),
            json_patch(f"{{op: remove, path: {POD}/nodeSelector}}"),
            merge_patch(deployment("nodeSelector: {a: b}"), "kind: Deployment"),
        ),
        "two tags with a name": layer(
            deployment(APP),
            "images: [{name: shop/app, newName: shop/app, newTag: a},{name: shop/app, newTag: b}]",
        ),
        "digest": patched(
            deployment(APP),
            json_patch(f"{{op: replace, path: {POD}/containers/0/image, value: 'shop/app@sha256:abc'}}"),
            more=RETAG,
        ),
    },
    "patch-stray": {
        "list in a list": patched(
            container("args: [a]"), json_patch(f"{{op: add, path: {POD}/containers/0/args/-, value: [b]}}")
        ),
    },
}

HARMLESS = {
    "one choice for another": patched(
        widget("spec: {storage: {emptyDir: {}}}", "web"),
        json_patch("{op: add, path: /spec/storage, value: {pvc: {a: b}}}"),
    ),
    "whole element rewritten": merged(
        widget("l: [{name: a, b: 1, c: 2, d: 3}]"), widget("l: [{name: a, b: 1, c: 2}]")
    ),
    "one field for another": merged(
        widget("env: [{name: A, value: b}]"), widget("env: [{name: A, valueFrom: {c: d}}]")
    ),
    "list of an overlay": merged(
        deployment("tolerations: [{key: a}]"), deployment("tolerations: [{key: b}]")
    ),
    "said replace": patched(
        deployment("tolerations: [{key: a}]"), operations(TOLERATE.replace("add", "replace") % "b")
    ),
    "add of a rewritten map": patched(
        deployment(metadata="labels: {a: b, c: d}"),
        operations("{op: add, path: /metadata/labels, value: {a: b}}"),
    ),
    "narrow after broad": patched(
        deployment(), operations(SCALE % 3, "kind: Deployment"), operations(SCALE % 2)
    ),
    "overlay over base": overlay(
        patched(deployment(), operations(SCALE % 2)), f"patches: [{operations(SCALE % 3)}]"
    ),
    "placeholder filled": patched(
        deployment(), operations("{op: add, path: /a, value: later}"), more=replacements(copying("b", "a"))
    ),
    "patched image pinned": patched(
        deployment(),
        operations(f"{{op: replace, path: {POD}/containers/0/image, value: 'shop/app:1'}}"),
        more=RETAG,
    ),
    "renamed and then tagged": layer(
        deployment(APP), "images: [{name: shop/app, newName: m/app},{name: m/app, newTag: '2'}]"
    ),
    "two images to one repository": layer(
        deployment("containers: [{name: a, image: a},{name: b, image: b}]"),
        "images: [{name: a, newName: r, newTag: x},{name: b, newName: r, newTag: z}]",
    ),
    "null": merged(container("env: [{name: A, value: b}]"), container("env: null")),
    "blank over nothing": merged(
        deployment(APP),
        "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n  annotations:\n"
        "spec:\n  replicas: 2\n",
    ),
    "map deleted": merged(
        container("livenessProbe: {exec: {}}"), container("livenessProbe: {$patch: delete}")
    ),
    "map repeated and deleted": merged(
        container("livenessProbe: {exec: {a: b}, periodSeconds: 1}"),
        container("livenessProbe: {$patch: delete, exec: {a: b}}"),
    ),
    "container repeated and deleted": merged(
        deployment("containers: [{name: a, image: a, env: [{name: A}]},{name: b, image: b}]"),
        deployment("containers: [{name: a, image: a, env: [{name: A}], $patch: delete}]"),
    ),
    "list deleted": merged(container("env: [{name: A}]"), container("env: [{$patch: delete}]")),
    "all of a kind deleted": patched(
        deployment() + deployment(name="o"),
        merge_patch(manifest("apps/v1/Deployment", "any", "$patch: delete"), "kind: Deployment"),
    ),
    "file rewritten": merged(
        manifest("ConfigMap", "c", "data:\n  f: |\n    a: 1\n    b: 2\n    c: 3\n"),
        manifest("ConfigMap", "c", "data:\n  f: |\n    a: 2\n    b: 5\n    c: 4\n"),
    ),
    "another file": merged(
        manifest("ConfigMap", "c", "data:\n  f: |\n    a: 1\n    b: 2\n    c: 3\n"),
        manifest("ConfigMap", "c", "data:\n  f: |\n    z: 2\n"),
    ),
    "overlay over a patched list": overlay(
        patched(deployment(), merge_patch(deployment("tolerations: [{key: a}]"))),
        f"patches: [{merge_patch(deployment('tolerations: [{key: b}]'))}]",
    ),
    "component repeats the list": with_components(
        deployment(),
        f"patches: [{merge_patch(container('args: [a]'))}]",
        f"patches: [{merge_patch(container('args: [a, b]'))}]",
    ),
    "component changes a flag": with_components(
        deployment(),
        f"patches: [{merge_patch(container('args: [a, b=1]'))}]",
        f"patches: [{merge_patch(container('args: [a, b=2]'))}]",
    ),
    "another secret": merged(
        container("envFrom: [{secretRef: {name: a}}]"), container("envFrom: [{secretRef: {name: b}}]")
    ),
    "config map becomes a secret": merged(
        container("envFrom: [{configMapRef: {name: a}}]"), container("envFrom: [{secretRef: {name: a}}]")
    ),
    "other tolerations": merged(
        deployment("tolerations: [{key: a, effect: x},{key: b, effect: x}]"),
        deployment("tolerations: [{key: c},{key: d}]"),
    ),
    "remove with its own value": patched(
        container("args: [a, b]"), json_patch(f"{{op: remove, path: {POD}/containers/0/args/1, value: b}}")
    ),
    "removed and written anew": patched(
        deployment(APP + ", nodeSelector: {a: b}"),
        json_patch(f"{{op: remove, path: {POD}/nodeSelector}}"),
        merge_patch(deployment("nodeSelector: {c: d}")),
    ),
    "exception by label": patched(
        deployment(metadata="labels: {t: x}"),
        json_patch(SCALE % 2, target="kind: Deployment"),
        json_patch(SCALE % 3, target="labelSelector: t=x"),
    ),
    "copy that keeps all": patched(
        manifest(
            "apps/v1/Deployment",
            "web",
            "spec: {template: {metadata: {labels: {a: b}}}}",
            "labels: {a: b, c: d}",
        ),
        json_patch("{op: copy, from: /metadata/labels, path: /spec/template/metadata/labels}"),
    ),
    "map of stand-ins": layer(
        SETTINGS + widget("data: {placeholder: x}"),
        replacements(copying("kind: ConfigMap, fieldPath: data", "data", select="kind: Widget")),
    ),
    "tag behind a port": layer(
        deployment("containers: [{name: a, image: 'reg:5000/app:1'}]"),
        replacements(copying("v2", "spec.template.spec.containers.0.image", "delimiter: ':', index: 2")),
    ),
    "patch beside a merged key": patched(
        manifest("ConfigMap", "c"),
        merge_patch(manifest("ConfigMap", "c", "data: {a: new, b: old}")),
        more="configMapGenerator: [{name: c, behavior: merge, literals: [a=new]}]",
    ),
    "same label twice": layer(
        "", "configMapGenerator: [{name: c, options: {labels: {a: b}}}]\nlabels: [{pairs: {a: b}}]"
    ),
}
