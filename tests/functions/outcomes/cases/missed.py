"""An entry reaches some places and misses others."""

from tests.functions.outcomes.inputs import (
    APP,
    BOT,
    CACHE,
    HOST,
    MONITOR,
    OWN_IMAGE,
    RETAG,
    TIERS,
    WEB_SERVICE,
    binding_of,
    config_map,
    container,
    copying,
    labelled,
    overlay,
    replacements,
    role,
    role_with,
    service,
    var,
    widget,
    with_env,
    workload,
)
from tests.support.manifests import deployment, layer, manifest, under

WITH_SELECTORS = "labels: [{pairs: {team: a}, includeSelectors: true}]"


def budget(spec):
    return manifest("policy/v1/PodDisruptionBudget", "p", f"spec: {{{spec}}}")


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
        "spelt with docker.io": layer(
            deployment(
                "containers: [{name: a, image: 'nginx:1'},{name: b, image: 'docker.io/library/nginx:1'}]"
            ),
            "images: [{name: nginx, newTag: '2'}]",
        ),
        "variable in the tag": layer(
            deployment("containers: [{name: a, image: 'shop/app:${TAG}'}]", name="x") + deployment(APP), RETAG
        ),
        "other digest algorithm": layer(
            deployment("containers: [{name: a, image: 'shop/app@sha512:abcd'}]", name="x") + deployment(APP),
            RETAG,
        ),
        "related image": layer(
            deployment(
                "containers: [{name: a, image: shop/app, env: [{name: RELATED_IMAGE_X, value: shop/app}]}]"
            ),
            RETAG,
        ),
        "image variable with another tag": layer(
            container("env: [{name: WORKER_IMAGE, value: 'shop/app:0.9'}]"), RETAG
        ),
        "name and tag": layer(deployment(APP) + widget("spec: {image: {name: shop/app, tag: '1'}}"), RETAG),
        "repository alone": layer(
            deployment(APP) + widget("spec: {image: {repository: shop/app}}"),
            "images: [{name: shop/app, newName: m/app}]",
        ),
        "step of a task": layer(
            deployment(APP)
            + manifest("tekton.dev/v1/Task", "t", "spec: {steps: [{name: a, image: 'shop/app:1'}]}"),
            RETAG,
        ),
    },
    "var-unused": {
        "used once, left once": var(with_env("$(C)") + widget("host: $(C)")),
        "in base64": var(with_env("$(C)"), "secretGenerator: [{name: s, literals: [a=hunter2$(C)]}]"),
        "in a key": var(with_env("$(C)") + config_map("'$(C)': x")),
    },
    "selector-missed": {
        "empty budget": layer(workload("w", "app: a") + budget("selector: {}"), WITH_SELECTORS),
        "budget without a selector": layer(workload("w", "app: a") + budget(""), WITH_SELECTORS),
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
        "workload selector": layer(
            labelled("w", "app: a")
            + manifest("networking.istio.io/v1/Sidecar", "m", "spec: {workloadSelector: {labels: {app: a}}}"),
            "commonLabels: {app: b}",
        ),
        "gateway": layer(
            labelled("w", "app: a")
            + manifest("networking.istio.io/v1/Gateway", "m", "spec: {selector: {app: a}}"),
            "commonLabels: {app: b}",
        ),
        "subset": layer(
            labelled("w", "version: v1")
            + manifest(
                "networking.istio.io/v1/DestinationRule",
                "m",
                "spec: {subsets: [{name: v1, labels: {version: v1}}]}",
            ),
            "commonLabels: {version: v2}",
        ),
        "selector of monitors": layer(
            manifest(
                "monitoring.coreos.com/v1/Prometheus",
                "p",
                "spec: {serviceMonitorSelector: {matchLabels: {team: a}}}",
            )
            + manifest("monitoring.coreos.com/v1/ServiceMonitor", "m", "", "labels: {team: a}"),
            "labels: [{pairs: {team: b}}]",
        ),
        "claim": layer(
            manifest("PersistentVolumeClaim", "p", "spec: {selector: {matchLabels: {app: a}}}")
            + manifest("PersistentVolume", "m", "", "labels: {app: a}"),
            "labels: [{pairs: {app: b}}]",
        ),
    },
    "selector-changed": {
        "two become one": layer(
            workload("a", "app: a") + workload("b", "app: b") + service("s", "a"), "commonLabels: {app: shop}"
        ),
        "service for pods elsewhere": layer(
            labelled("w", "app: a") + manifest("Service", "dns", "spec: {selector: {k8s-app: kube-dns}}"),
            "commonLabels: {env: p}",
        ),
        "policy for all pods": layer(
            labelled("w", "app: a")
            + manifest("networking.k8s.io/v1/NetworkPolicy", "n", "spec: {podSelector: {matchLabels: {}}}"),
            "commonLabels: {env: p}",
        ),
        "budget of a custom workload": layer(
            labelled("w", "app: a", kind="argoproj.io/v1alpha1/Rollout")
            + manifest("policy/v1/PodDisruptionBudget", "p", "spec: {selector: {matchLabels: {app: a}}}"),
            "commonLabels: {env: p}",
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
    "reference-stale": {
        "rule": layer(deployment() + role("deployments/scale", "web"), "namePrefix: a-"),
        "url": layer(CACHE + with_env("redis://cache/0"), "nameSuffix: -a"),
        "host and port": layer(
            CACHE + manifest("ConfigMap", "c", "data: {a: 'cache:6379'}"), "nameSuffix: -a"
        ),
        "full address": layer(CACHE + with_env("cache.default.svc.cluster.local"), "namespace: a"),
        "account that is not in the build": layer(
            binding_of("{kind: ServiceAccount, name: bot, namespace: old}", metadata="namespace: old")
            + deployment(APP + ", serviceAccountName: bot", metadata="namespace: old"),
            "namespace: new",
        ),
        "group of accounts": layer(
            manifest("ServiceAccount", "bot", "", "namespace: old")
            + binding_of("{kind: Group, name: 'system:serviceaccounts:old'}", metadata="namespace: old"),
            "namespace: new",
        ),
        "account as a user": layer(
            manifest("ServiceAccount", "bot", "", "namespace: old")
            + binding_of("{kind: User, name: 'system:serviceaccount:old:bot'}", metadata="namespace: old"),
            "namespace: new",
        ),
        "account in a list of users": layer(
            manifest("ServiceAccount", "bot", "", "namespace: old")
            + manifest(
                "security.openshift.io/v1/SecurityContextConstraints",
                "s",
                "users: ['system:serviceaccount:old:bot']",
            ),
            "namePrefix: a-",
        ),
        "matchNames": layer(
            manifest("Service", "s", "", "namespace: old")
            + manifest(
                "monitoring.coreos.com/v1/ServiceMonitor",
                "m",
                "spec: {namespaceSelector: {matchNames: [old]}}",
                "namespace: old",
            ),
            "namespace: new",
        ),
        "namespace by its label": layer(
            manifest("Namespace", "old")
            + manifest(
                "networking.k8s.io/v1/NetworkPolicy",
                "m",
                "spec: {ingress: [{from: [{namespaceSelector: {matchLabels: "
                "{kubernetes.io/metadata.name: old}}}]}]}",
                "namespace: old",
            ),
            "namespace: new",
        ),
        "claimRef": layer(
            manifest("PersistentVolumeClaim", "d", "", "namespace: old")
            + manifest("PersistentVolume", "v", "spec: {claimRef: {name: d, namespace: old}}"),
            "namespace: new",
        ),
        "name and namespace with a port": layer(
            manifest("Service", "db", "spec: {ports: [{port: 5432}]}", "namespace: old")
            + container("env: [{name: A, value: 'db.old:5432'}]", metadata="namespace: old"),
            "namespace: new",
        ),
        "host in a variable": layer(
            CACHE + container("env: [{name: REDIS_HOST, value: cache}]"), "namePrefix: a-"
        ),
        "host in a config map": layer(CACHE + config_map("REDIS_HOST: cache"), "namePrefix: a-"),
        "host of a route": layer(
            CACHE
            + manifest(
                "networking.istio.io/v1/VirtualService",
                "v",
                "spec: {http: [{route: [{destination: {host: cache}}]}]}",
            ),
            "namePrefix: a-",
        ),
        "address of a pod": layer(CACHE + with_env("cache-0.cache:6379"), "namePrefix: a-"),
        "flag": layer(
            container("args: ['--configmap=$(POD_NAMESPACE)/conf']"),
            "configMapGenerator: [{name: conf, literals: [a=b]}]",
        ),
        "credentialName": layer(
            manifest("networking.istio.io/v1/Gateway", "a", "spec: {servers: [{tls: {credentialName: s}}]}"),
            "secretGenerator: [{name: s}]",
        ),
        "annotation for reloads": layer(
            deployment(metadata="annotations: {configmap.reloader.stakater.com/reload: conf}"),
            "configMapGenerator: [{name: conf}]",
        ),
        "token of an account": layer(
            BOT
            + manifest(
                "Secret",
                "t",
                "type: kubernetes.io/service-account-token",
                "annotations: {kubernetes.io/service-account.name: bot}",
            ),
            "namePrefix: a-",
        ),
        "old spelling of the account": layer(
            BOT + deployment(APP + ", serviceAccount: bot"), "namePrefix: a-"
        ),
        "issuer annotation": layer(
            manifest("cert-manager.io/v1/ClusterIssuer", "le")
            + manifest(
                "networking.k8s.io/v1/Ingress", "i", "", "annotations: {cert-manager.io/cluster-issuer: le}"
            ),
            "namePrefix: a-",
        ),
        "rule for a custom kind": layer(
            manifest("security.openshift.io/v1/SecurityContextConstraints", "p")
            + role_with("resources: [securitycontextconstraints], resourceNames: [p]", "ClusterRole"),
            "namePrefix: a-",
        ),
        "secret that a controller makes": layer(
            manifest("external-secrets.io/v1/ExternalSecret", "s", "spec: {data: []}")
            + container("envFrom: [{secretRef: {name: s}}]"),
            "namePrefix: a-",
        ),
        "field named for the kind": layer(
            manifest("external-secrets.io/v1/SecretStore", "s")
            + manifest("external-secrets.io/v1/ExternalSecret", "e", "spec: {secretStoreRef: {name: s}}"),
            "namePrefix: a-",
        ),
    },
}

HARMLESS = {
    "namespace that is a variable": layer(
        manifest("Namespace", "'${NS}'")
        + manifest("ServiceAccount", "bot", "", "namespace: '${NS}'")
        + manifest("x.io/v1/Identity", "i", "spec: {subject: 'system:serviceaccount:${NS}:bot'}"),
        "namespace: kube-system",
    ),
    "budget to fill": layer(workload("w", "app: a") + budget("selector: {matchLabels: {}}"), WITH_SELECTORS),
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
    "another host": layer(
        CACHE + with_env("https://cache.example cache:1234 a://cache:pw@db"), "nameSuffix: -a"
    ),
    "short address after a move": layer(CACHE + with_env("cache:6379"), "namespace: a"),
    "both spellings listed": layer(
        deployment("containers: [{name: a, image: 'nginx:1'},{name: b, image: 'docker.io/library/nginx:1'}]"),
        "images: [{name: nginx, newTag: '2'},{name: docker.io/library/nginx, newTag: '2'}]",
    ),
    "name spelt out": layer(
        deployment("containers: [{name: a, image: 'nginx:1'},{name: b, image: 'docker.io/library/nginx:1'}]"),
        "images: [{name: nginx, newName: docker.io/library/nginx}]",
    ),
    "other spelling, other version": layer(
        deployment("containers: [{name: a, image: 'nginx:1'},{name: b, image: 'docker.io/nginx:0'}]"),
        "images: [{name: nginx, newTag: '2'}]",
    ),
    "git repository": layer(
        deployment(APP) + widget("spec: {github: {repository: shop/app}}"),
        "images: [{name: shop/app, newName: m/app}]",
    ),
    "variable for a name alone": layer(
        container("env: [{name: IMAGE_NAME, value: shop/app}, {name: IMAGE_REPO, value: shop/app}]"), RETAG
    ),
    "image repository": layer(
        deployment(APP)
        + manifest("image.toolkit.fluxcd.io/v1/ImageRepository", "r", "spec: {image: shop/app}"),
        RETAG,
    ),
    "pattern of a policy": layer(
        deployment(APP) + manifest("kyverno.io/v1/Policy", "r", "spec: {pattern: {image: 'shop/app:*'}}"),
        RETAG,
    ),
    "pattern that takes the variable": layer(
        deployment("containers: [{name: a, image: 'shop/app:${TAG}'}]"),
        "images: [{name: 'shop/app.*', newTag: '2'}]",
    ),
    "pods in a sibling base": {"kustomization.yaml": "resources: [a, b]"}
    | under("a", layer(WEB_SERVICE + labelled("x", "app: x"), "commonLabels: {env: p}"))
    | under("b", layer(labelled("w", "app: a"), "commonLabels: {env: p}")),
    "selector that is a stub": layer(
        manifest("Service", "s", "spec: {selector: {app: x}}") + labelled("w", "app: y1"),
        "commonLabels: {app: z}",
    ),
    "service alone": layer(WEB_SERVICE, "commonLabels: {env: p}"),
    "two entries": layer(
        WEB_SERVICE + labelled("w", "app: a"),
        "labels: [{pairs: {a: b}, includeSelectors: true},{pairs: {c: d}, includeSelectors: true}]",
    ),
    "one pod of a set": layer(
        manifest("Service", "s", "spec: {selector: {statefulset.kubernetes.io/pod-name: w-0}}")
        + labelled("w", "app: a", kind="apps/v1/StatefulSet"),
        "commonLabels: {env: p}",
    ),
    "label that pods get as they run": layer(
        manifest("Service", "s", "spec: {selector: {app: a, role: master}}")
        + labelled("w", "app: a", kind="apps/v1/StatefulSet"),
        "commonLabels: {env: p}",
    ),
    "pods labelled in an overlay": overlay(
        layer(
            manifest("Service", "s", "spec: {selector: {app: a}}") + labelled("w", "x: z"),
            "commonLabels: {env: p}",
        ),
        "labels: [{pairs: {app: a}, includeTemplates: true}]",
    ),
    "peer that may get the label too": layer(
        labelled("w", "app: a")
        + manifest(
            "networking.k8s.io/v1/NetworkPolicy",
            "n",
            "spec: {podSelector: {}, ingress: [{from: [{podSelector: {matchLabels: {app: other}}}]}]}",
        ),
        "commonLabels: {env: p}",
    ),
    "policy that is a stub": layer(
        labelled("w", "app: a")
        + manifest(
            "networking.k8s.io/v1/NetworkPolicy",
            "n",
            "spec: {podSelector: {matchLabels: {app: placeholder}}}",
        ),
        "commonLabels: {app: a}",
    ),
    "still told apart": layer(
        labelled("a", "app: a, c: x") + labelled("b", "app: b, c: z"), "commonLabels: {app: s}"
    ),
    "custom workload with a field spec": layer(
        labelled("w", "app: a", kind="argoproj.io/v1alpha1/Rollout") + WEB_SERVICE,
        "labels: [{pairs: {env: p}, includeSelectors: true, fields: [{kind: Rollout, "
        "path: spec/template/metadata/labels, create: true}]}]",
    ),
    "group of another namespace": layer(
        deployment(metadata="namespace: a")
        + binding_of(
            "{kind: Group, name: 'system:serviceaccounts:ci'}, {kind: Group, name: 'system:serviceaccounts'}",
            metadata="namespace: a",
        ),
        "namespace: b",
    ),
    "account of another application": layer(
        manifest("Service", "s", "", "namespace: monitoring")
        + binding_of(
            "{kind: ServiceAccount, name: prometheus, namespace: monitoring}",
            metadata="namespace: monitoring",
        ),
        "namespace: b",
    ),
    "name that is only a label": layer(
        CACHE
        + container(
            "env: [{name: OTEL_SERVICE_NAME, value: cache},{name: DD_SERVICE, "
            "value: cache},{name: DB_NAME, value: cache}]"
        ),
        "namePrefix: a-",
    ),
    "own host name": layer(CACHE + deployment(APP + ", hostname: cache"), "namePrefix: a-"),
    "public host": layer(
        CACHE
        + manifest(
            "networking.k8s.io/v1/Ingress",
            "i",
            "spec: {rules: [{host: cache}], tls: [{hosts: [cache, cache.local]}]}",
        ),
        "namePrefix: a-",
    ),
    "header": layer(
        CACHE + container("readinessProbe: {httpGet: {httpHeaders: [{name: Host, value: cache}]}}"),
        "namePrefix: a-",
    ),
    "host that moves along": layer(
        CACHE + container("env: [{name: REDIS_HOST, value: cache}]"), "namespace: a"
    ),
    "namespace of metrics": layer(
        container(
            "env: [{name: METRICS_NAMESPACE, value: shop},{name: TEMPORAL_NAMESPACE, value: shop}]",
            metadata="namespace: shop",
        ),
        "namespace: b",
    ),
    "secret with a name of its own": layer(
        manifest("external-secrets.io/v1/ExternalSecret", "s", "spec: {target: {name: s}}")
        + container("envFrom: [{secretRef: {name: s}}]"),
        "namePrefix: a-",
    ),
    "both spellings of the account": layer(
        BOT + deployment(APP + ", serviceAccount: bot, serviceAccountName: bot"), "namePrefix: a-"
    ),
}
