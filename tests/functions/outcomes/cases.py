"""Inputs on which an entry's outcome is wrong, by the code that they get, and their harmless look-alikes."""

from tests.support.manifests import deployment, layer, manifest, under

RBAC = "rbac.authorization.k8s.io/v1"
APP = "containers: [{name: main, image: 'shop/app:1'}]"
RETAG = "images: [{name: shop/app, newTag: '2'}]"
POD = "/spec/template/spec"
CACHE = manifest("Service", "cache", "spec: {ports: [{port: 6379}]}")
OWN_IMAGE = "kind: Deployment, fieldPath: spec.template.spec.containers.0.image"
HOST = "spec.template.spec.containers.0.env.0.value"


def widget(rest, name="w"):
    return manifest("x.io/v1/Widget", name, rest)


def container(fields, **more):
    return deployment(f"containers: [{{name: main, image: 'shop/app:1', {fields}}}]", **more)


def with_env(value):
    return container(f"env: [{{name: A, value: '{value}'}}]")


def workload(name, labels, selector=None):
    template = f"template: {{metadata: {{labels: {{{labels}}}}}}}"
    spec = f"spec: {{selector: {{matchLabels: {{{selector or labels}}}}}, {template}}}"
    return manifest("apps/v1/Deployment", name, spec)


def binding(subject, metadata="", kind="RoleBinding", role="r"):
    rest = f"roleRef: {{kind: Role, name: {role}}}\nsubjects: [{{{subject}}}]"
    return manifest(f"{RBAC}/{kind}", "b", rest, metadata)


def role(resources, name):
    return manifest(f"{RBAC}/Role", "r", f"rules: [{{resources: [{resources}], resourceNames: [{name}]}}]")


def merged(before, patch):
    return layer(before, "patches: [{path: p.yaml}]", p=patch)


def operations(text, target="name: web"):
    """An entry of `patches` with these JSON operations."""
    return f'{{target: {{{target}}}, patch: "- {text}"}}'


def patched(resources, *entries, more=""):
    return layer(resources, f"patches: [{', '.join(entries)}]\n{more}")


def targeted(resources, patch, target="name: web", more=""):
    return layer(resources, f"patches: [{{path: p.yaml, target: {{{target}}}}}]\n{more}", p=patch)


def overlay(base, fields, **files):
    own = {f"{name}.yaml": text for name, text in files.items()}
    return under("base", base) | own | {"kustomization.yaml": f"resources: [base]\n{fields}\n"}


def copying(source, path, options="", select="kind: Deployment", reject=""):
    target = f"{{select: {{{select}}}, reject: [{reject}], fieldPaths: ['{path}'], options: {{{options}}}}}"
    origin = f"source: {{{source}}}" if ":" in source else f"sourceValue: {source}"
    return f"{{{origin}, targets: [{target}]}}"


def replacements(*entries):
    return f"replacements: [{', '.join(entries)}]"


def var(resources, more=""):
    return layer(
        CACHE + resources,
        f"vars: [{{name: C, objref: {{apiVersion: v1, kind: Service, name: cache}}}}]\n{more}",
    )


def claims(spec):
    return manifest(
        "apps/v1/StatefulSet",
        "db",
        f"spec: {{volumeClaimTemplates: [{{metadata: {{name: d}}, spec: {{{spec}}}}}]}}",
    )


SETTINGS = manifest("ConfigMap", "settings", "data: {host: old.example}")
COPY_HOST = replacements(copying("kind: ConfigMap, fieldPath: data.host", HOST))
COPIES_HOST = layer(SETTINGS + with_env("x"), COPY_HOST)
NEW_HOST = "configMapGenerator: [{name: settings, behavior: merge, literals: [host=new.example]}]"
SECRET = manifest("Secret", "s", "data: {k: aHVudGVyMg==}\nstringData: {t: hunter2!}")
TIERS = deployment(name="a", metadata="labels: {tier: db}") + deployment(name="b")
IN_SYSTEM = manifest("Service", "metrics", "", "namespace: kube-system") + deployment(
    metadata="namespace: app"
)
ACCOUNT = manifest("ServiceAccount", "bot", "", "namespace: app")
TOLERATE = "{op: add, path: " + POD + "/tolerations, value: [{key: %s}]}"
SCALE = "{op: add, path: /spec/replicas, value: %d}"
MOVE = "{op: add, path: /metadata/namespace, value: other}"
SCRATCH = deployment("volumes: [{name: v, emptyDir: {}}]")
MONITOR = manifest(
    "monitoring.coreos.com/v1/ServiceMonitor", "m", "spec: {selector: {matchLabels: {app: a}}}"
)
GENERATED = layer("", "configMapGenerator: [{name: c}]")


def service(name, app):
    return manifest("Service", name, f"spec: {{selector: {{app: {app}}}}}", f"labels: {{app: {app}}}")


FAULTS = {
    "image-missed": {
        "custom field": layer(deployment(APP) + widget("spec: {workerImage: 'shop/app:0.9'}"), RETAG),
        "argument": layer(container("args: ['--helper=shop/app:1']"), RETAG),
        "environment": layer(with_env("shop/app:1"), RETAG),
        "config map": layer(
            deployment(APP) + manifest("ConfigMap", "c", "data: {j: 'image: shop/app:1'}"), RETAG
        ),
        "chart values": layer(deployment(APP) + widget("image: {repository: shop/app, tag: '1'}"), RETAG),
        "ephemeral container": layer(deployment(APP + ", ephemeralContainers: [{image: shop/app}]"), RETAG),
    },
    "var-unused": {
        "used once, left once": var(with_env("$(C)") + widget("host: $(C)")),
        "in base64": var(with_env("$(C)"), "secretGenerator: [{name: s, literals: [a=hunter2$(C)]}]"),
    },
    "selector-missed": {
        "monitor": layer(service("s", "a") + MONITOR, "labels: [{pairs: {app: b}}]"),
        "own selector": layer(workload("w", "app: a"), "labels: [{pairs: {app: b}, includeTemplates: true}]"),
        "expression": layer(
            workload("w", "app: a")
            + manifest(
                "policy/v1/PodDisruptionBudget",
                "p",
                "spec: {selector: {matchExpressions: [{key: app, operator: In, values: [a]}]}}",
            ),
            "commonLabels: {app: b}",
        ),
    },
    "selector-changed": {
        "two become one": layer(
            workload("a", "app: a") + workload("b", "app: b") + service("s", "a"), "commonLabels: {app: shop}"
        ),
    },
    "reject-overreach": {
        "kind and label": layer(
            TIERS + widget("a: b"),
            replacements(copying("x", "a", "create: true", "", "{kind: Deployment, labelSelector: tier=db}")),
        ),
    },
    "replacement-unmatched": {
        "misspelt reject": layer(
            deployment(name="payments"),
            replacements(copying("x", "a", "create: true", reject="{name: paymnets}")),
        ),
    },
    "replacement-overreach": {
        "new container": layer(
            deployment(),
            replacements(
                copying("x", "spec.template.spec.containers.[name=mian].workingDir", "create: true")
            ),
        ),
    },
    "target-unmatched": {
        "value-add": layer(
            deployment(),
            "transformers: [t.yaml]",
            t=manifest(
                "krm/v1/ValueAddTransformer",
                "t",
                "value: a\ntargets: [{selector: {kind: Job}, fieldPath: a}]",
            ),
        ),
    },
    "namespace-overreach": {
        "default account": layer(
            binding("kind: ServiceAccount, name: default, namespace: ci", kind="ClusterRoleBinding"),
            "namespace: a",
        ),
        "moved once more": overlay(
            layer(binding("kind: ServiceAccount, name: default, namespace: ci"), "namespace: a"),
            "namespace: b",
        ),
        "system namespace": layer(IN_SYSTEM, "namespace: app"),
        "rights elsewhere": layer(
            ACCOUNT + binding("kind: ServiceAccount, name: bot, namespace: app", "namespace: web"),
            "namespace: app",
        ),
        "foreign service": layer(
            manifest(
                "apiregistration.k8s.io/v1/APIService", "v1.a", "spec: {service: {name: s, namespace: m}}"
            ),
            "namespace: a",
        ),
    },
    "reference-overreach": {
        "rule for another kind": layer(role("leases", "lock"), "configMapGenerator: [{name: lock}]"),
        "user": layer(
            ACCOUNT + binding("kind: User, name: bot", kind="ClusterRoleBinding"), "namePrefix: a-"
        ),
        "namesake": under("base", layer(SETTINGS, "namePrefix: a-"))
        | layer(SETTINGS + deployment("volumes: [{configMap: {name: settings}}]"), "bases: [base]"),
    },
    "reference-stale": {
        "rule": layer(deployment() + role("deployments/scale", "web"), "namePrefix: a-"),
        "url": layer(CACHE + with_env("redis://cache/0"), "nameSuffix: -a"),
        "host and port": layer(
            CACHE + manifest("ConfigMap", "c", "data: {a: 'cache:6379'}"), "nameSuffix: -a"
        ),
        "full address": layer(CACHE + with_env("cache.default.svc.cluster.local"), "namespace: a"),
    },
    "copy-stale": {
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
    },
    "value-encoding": {
        "still encoded": layer(
            SECRET + with_env("x"), replacements(copying("kind: Secret, fieldPath: data.k", HOST))
        ),
        "not encoded": layer(
            SECRET, replacements(copying("kind: Secret, fieldPath: stringData.t", "data.k", select=""))
        ),
    },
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
    },
    "entry-undone": {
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
    },
    "fields-exclusive": {
        "volume": merged(SCRATCH, deployment("volumes: [{name: v, secret: {secretName: a}}]")),
        "probe": merged(
            container("livenessProbe: {httpGet: {port: 1}}"),
            container("livenessProbe: {exec: {command: [a]}}"),
        ),
        "source of a variable": merged(
            container("env: [{name: A, valueFrom: {fieldRef: {fieldPath: a}}}]"),
            container("env: [{name: A, valueFrom: {secretKeyRef: {key: a}}}]"),
        ),
        "strategy": merged(
            manifest("apps/v1/Deployment", "web", "spec: {strategy: {rollingUpdate: {maxSurge: 1}}}"),
            manifest("apps/v1/Deployment", "web", "spec: {strategy: {type: Recreate}}"),
        ),
        "budget": merged(
            manifest("policy/v1/PodDisruptionBudget", "p", "spec: {minAvailable: 1}"),
            manifest("policy/v1/PodDisruptionBudget", "p", "spec: {maxUnavailable: 0}"),
        ),
        "node port": merged(
            manifest("Service", "s", "spec: {type: NodePort, ports: [{port: 1, nodePort: 30001}]}"),
            manifest("Service", "s", "spec: {type: ClusterIP}"),
        ),
        "operation": patched(
            with_env("a"),
            operations(f"{{op: add, path: {POD}/containers/0/env/0/valueFrom, value: {{a: b}}}}"),
        ),
        "replacement": layer(
            SCRATCH, replacements(copying("a", "spec.template.spec.volumes.0.hostPath.path", "create: true"))
        ),
    },
    "patch-ignored": {
        "name": targeted(deployment(), manifest("apps/v1/Deployment", "shop")),
        "name beside a change": targeted(deployment(), manifest("apps/v1/Deployment", "web-v2", "a: b")),
        "namespace": targeted(deployment(), manifest("apps/v1/Deployment", "web", "a: b", "namespace: a")),
        "kind": targeted(deployment(), manifest("apps/v1/StatefulSet", "web", "spec: {serviceName: a}")),
        "version": targeted(deployment(), manifest("apps/v2/Deployment", "web")),
        "second document": targeted(deployment(), f"- {SCALE % 1}\n---\n- {SCALE % 2}\n"),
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
    },
    "value-not-string": {
        "subject": layer(
            ACCOUNT + binding("kind: ServiceAccount, name: bot, namespace: app", "namespace: app"),
            "namespace: '123'",
        ),
    },
}

HARMLESS = {
    "host and port like an image": layer(
        deployment("containers: [{name: a, image: 'redis:7', args: ['redis:6379']}]"),
        "images: [{name: redis, newTag: '8'}]",
    ),
    "image copied afterwards": layer(
        with_env("shop/app:1"),
        RETAG + "\n" + replacements(copying(OWN_IMAGE, HOST)),
    ),
    "image in a sibling base": under("base", layer(deployment(APP), RETAG))
    | layer(widget("image: shop/app:1"), "bases: [base]"),
    "entry for one tag": layer(
        deployment(APP) + widget("image: shop/app:5"), "images: [{name: 'shop/app:1', newTag: '2'}]"
    ),
    "escaped var": var(with_env("$(C) $$(C)")),
    "all selectors follow": layer(workload("w", "app: a") + service("s", "a"), "commonLabels: {app: b}"),
    "pods keep their label": layer(
        workload("w", "app: a") + service("s", "a"), "labels: [{pairs: {app: b}}]"
    ),
    "two rejects": layer(
        TIERS, replacements(copying("x", "a", "create: true", reject="{labelSelector: tier=db}, {name: c}"))
    ),
    "own default account": layer(
        binding("kind: ServiceAccount, name: default, namespace: a", "namespace: a"), "namespace: b"
    ),
    "all of kube-system moves": layer(deployment(metadata="namespace: kube-system"), "namespace: a"),
    "set back afterwards": layer(
        IN_SYSTEM,
        "namespace: app\npatchesJson6902: [{target: {name: metrics}, path: p.yaml}]",
        p="- {op: add, path: /metadata/namespace, value: kube-system}",
    ),
    "rule for both kinds": layer(role("configmaps, leases", "lock"), "configMapGenerator: [{name: lock}]"),
    "both renamed alike": layer(
        deployment() + manifest("ConfigMap", "web") + role("deployments", "web"), "namePrefix: a-"
    ),
    "another host": layer(
        CACHE + with_env("https://cache.example cache:1234 a://cache:pw@db"), "nameSuffix: -a"
    ),
    "short address after a move": layer(CACHE + with_env("cache:6379"), "namespace: a"),
    "replacement repeated": overlay(COPIES_HOST, f"{NEW_HOST}\n{COPY_HOST}"),
    "copy overridden": overlay(COPIES_HOST, NEW_HOST + "\npatches: [{path: p.yaml}]", p=with_env("own")),
    "source only renamed": overlay(COPIES_HOST, "namePrefix: a-"),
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
    "other source removed": merged(
        SCRATCH, deployment("volumes: [{name: v, emptyDir: null, secret: {secretName: a}}]")
    ),
    "other source removed later": layer(
        SCRATCH,
        f"patches: [{{path: p.yaml}}, {operations(f'{{op: remove, path: {POD}/volumes/0/emptyDir}}')}]",
        p=deployment("volumes: [{name: v, secret: {secretName: a}}]"),
    ),
    "placeholder name": targeted(deployment(), manifest("apps/v1/Deployment", "not-important", "a: b")),
    "final name and namespace": targeted(
        deployment(),
        manifest("apps/v1/Deployment", "a-web", "a: b", "namespace: a"),
        more="namePrefix: a-\nnamespace: a",
    ),
    "quoted no": layer(
        ACCOUNT + binding("kind: ServiceAccount, name: bot, namespace: app", "namespace: app"),
        "namespace: 'no'",
    ),
    "folded CEL": layer(widget("validations:\n- expression: >\n    has(a) &&\n      b\n")),
}
