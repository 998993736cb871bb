"""A copied or printed value is wrong."""

from tests.functions.outcomes.inputs import (
    ACCOUNT,
    CACHE,
    COPIES_HOST,
    COPY_HOST,
    HOST,
    NEW_HOST,
    OWN_IMAGE,
    RETAG,
    SECRET,
    SETTINGS,
    WEB_SERVICE,
    binding,
    config_map,
    container,
    copying,
    merge_patch,
    operations,
    overlay,
    replacements,
    widget,
    with_component,
    with_env,
)
from tests.support.manifests import deployment, layer, manifest

FAULTS = {
    "copy-stale": {
        "piece of an address": overlay(
            layer(
                CACHE + with_env("x.default.svc"),
                replacements(copying("kind: Service", HOST, "delimiter: .")),
            ),
            "namePrefix: a-",
        ),
        "into a name": overlay(
            layer(
                SETTINGS + deployment(),
                replacements(copying("kind: ConfigMap, fieldPath: data.host", "metadata.name")),
            ),
            NEW_HOST,
        ),
        "merged source": overlay(COPIES_HOST, NEW_HOST),
        "piece": overlay(
            layer(
                CACHE + with_env("x.example"), replacements(copying("kind: Service", HOST, "delimiter: ."))
            ),
            "namePrefix: a-",
        ),
        "piece of the source": overlay(
            layer(
                with_env("x"),
                replacements(
                    copying(
                        f"{OWN_IMAGE}, options: {{delimiter: ':', index: 1}}",
                        HOST,
                    )
                ),
            ),
            RETAG,
        ),
        "namespace": overlay(
            layer(
                CACHE + with_env("x"),
                "namespace: a\n"
                + replacements(copying("kind: Service, fieldPath: metadata.namespace", HOST)),
            ),
            "namespace: b",
        ),
        "reordered": overlay(
            COPIES_HOST, NEW_HOST + "\npatches: [{path: p.yaml}]", p=container("env: [{name: B}]")
        ),
        "inside a string": overlay(
            layer(
                SETTINGS + widget("text: 'a: b'"),
                replacements(
                    copying("kind: ConfigMap, fieldPath: data.host", "text.a", select="kind: Widget")
                ),
            ),
            NEW_HOST,
        ),
        "later replacement": layer(
            SETTINGS + with_env("x"),
            replacements(
                copying("kind: ConfigMap, fieldPath: data.host", HOST),
                copying("new", "data.host", select="kind: ConfigMap"),
            ),
        ),
        "copied in a component": with_component(
            SETTINGS + with_env("x"),
            COPY_HOST,
            top=f"patches: [{merge_patch(config_map('host: n', 'settings'))}]",
        ),
        "local source": overlay(
            layer(
                manifest(
                    "ConfigMap",
                    "settings",
                    "data: {host: o}",
                    "annotations: {config.kubernetes.io/local-config: 'true'}",
                )
                + with_env("x"),
                COPY_HOST,
            ),
            NEW_HOST,
        ),
        "number": overlay(
            layer(
                WEB_SERVICE + container("ports: [{containerPort: 1}]"),
                replacements(
                    copying(
                        "kind: Service, fieldPath: 'spec.ports.[name=http].port'",
                        "spec.template.spec.containers.0.ports.0.containerPort",
                    )
                ),
            ),
            f"patches: [{operations('{op: add, path: /spec/ports/0/port, value: 81}', 'kind: Service')}]",
        ),
        "count": overlay(
            layer(
                manifest("apps/v1/Deployment", "web", "spec: {replicas: 1}") + config_map("n: x"),
                replacements(
                    copying("kind: Deployment, fieldPath: spec.replicas", "data.n", select="kind: ConfigMap")
                ),
            ),
            "replicas: [{name: web, count: 3}]",
        ),
        "map": overlay(
            layer(
                SETTINGS + widget("a: {b: c}"),
                replacements(copying("kind: ConfigMap, fieldPath: data", "a", select="kind: Widget")),
            ),
            NEW_HOST,
        ),
        "copy of a copy": overlay(
            layer(
                SETTINGS + config_map("h: x") + with_env("x"),
                replacements(
                    copying("name: settings, fieldPath: data.host", "data.h", select="name: c"),
                    copying("name: c, fieldPath: data.h", HOST),
                ),
            ),
            NEW_HOST,
        ),
        "merged target": overlay(
            layer(
                CACHE,
                "configMapGenerator: [{name: c, literals: [h=x]}]\n"
                + replacements(copying("kind: Service", "data.h", select="kind: ConfigMap")),
            ),
            "namePrefix: a-\nconfigMapGenerator: [{name: c, behavior: merge, literals: [z=x]}]",
        ),
        "new value beside it": overlay(
            layer(
                SETTINGS + container("env: [{name: A, value: x},{name: B, value: new.example}]"), COPY_HOST
            ),
            NEW_HOST,
        ),
        "secret": overlay(
            layer(
                manifest("Secret", "o", "data: {k: eA==}"),
                "secretGenerator: [{name: s, literals: [k=a]}]\n"
                + replacements(copying("name: s, fieldPath: data.k", "data.k", select="name: o")),
            ),
            "secretGenerator: [{name: s, behavior: merge, literals: [k=b]}]",
        ),
    },
    "value-encoding": {
        "still encoded": layer(
            SECRET + with_env("x"), replacements(copying("kind: Secret, fieldPath: data.k", HOST))
        ),
        "not encoded": layer(
            SECRET, replacements(copying("kind: Secret, fieldPath: stringData.t", "data.k", select=""))
        ),
    },
    "value-not-string": {
        "subject": layer(
            ACCOUNT + binding("kind: ServiceAccount, name: bot, namespace: app", "namespace: app"),
            "namespace: '123'",
        ),
    },
}

HARMLESS = {
    "folded CEL under any key": layer(widget("value: >\n  has(body.a) &&\n    b\n")),
    "replacement repeated": overlay(COPIES_HOST, f"{NEW_HOST}\n{COPY_HOST}"),
    "copy overridden": overlay(COPIES_HOST, NEW_HOST + "\npatches: [{path: p.yaml}]", p=with_env("own")),
    "source only renamed": overlay(COPIES_HOST, "namePrefix: a-"),
    "quoted no": layer(
        ACCOUNT + binding("kind: ServiceAccount, name: bot, namespace: app", "namespace: app"),
        "namespace: 'no'",
    ),
    "folded query": layer(widget("query: >\n  sum(\n    up\n  )\n")),
    "folded CEL": layer(widget("validations:\n- expression: >\n    has(a) &&\n      b\n")),
}
