"""A merge leaves fields that exclude each other."""

from tests.functions.outcomes.inputs import (
    APP,
    POD,
    SCRATCH,
    WEB_SERVICE,
    container,
    copying,
    json_patch,
    merge_patch,
    merged,
    operations,
    overlay,
    patched,
    replacements,
    with_env,
)
from tests.support.manifests import deployment, layer, manifest

FAULTS = {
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
        "external name with an address": merged(
            manifest("Service", "s", "spec: {clusterIP: None, selector: {a: b}}"),
            manifest("Service", "s", "spec: {type: ExternalName, externalName: x}"),
        ),
        "external name with a policy": merged(
            manifest("Service", "s", "spec: {type: NodePort, externalTrafficPolicy: Local}"),
            manifest("Service", "s", "spec: {type: ExternalName, externalName: x}"),
        ),
        "health check port": merged(
            manifest(
                "Service",
                "s",
                "spec: {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30000}",
            ),
            manifest("Service", "s", "spec: {type: NodePort}"),
        ),
        "node port without a type": merged(
            manifest("Service", "s", "spec: {ports: [{port: 80}]}"),
            manifest("Service", "s", "spec: {ports: [{port: 80, nodePort: 30001}]}"),
        ),
        "headless load balancer": merged(
            manifest("Service", "s", "spec: {type: LoadBalancer}"),
            manifest("Service", "s", "spec: {clusterIP: None}"),
        ),
        "toleration": patched(
            deployment("tolerations: [{key: a, operator: Equal, value: b}]"),
            json_patch(f"{{op: replace, path: {POD}/tolerations/0/operator, value: Exists}}"),
        ),
        "privileged": merged(
            container("securityContext: {allowPrivilegeEscalation: false}"),
            container("securityContext: {privileged: true}"),
        ),
        "root": merged(
            container("securityContext: {runAsNonRoot: true}"), container("securityContext: {runAsUser: 0}")
        ),
        "processes": merged(deployment("shareProcessNamespace: true"), deployment("hostPID: true")),
        "key in two fields": merged(
            manifest("ConfigMap", "c", "binaryData: {a: eA==}"), manifest("ConfigMap", "c", "data: {a: x}")
        ),
        "data under stringData": merged(
            manifest("Secret", "c", "stringData: {a: x}"), manifest("Secret", "c", "data: {a: eQ==}")
        ),
        "metric": patched(
            manifest(
                "autoscaling/v2/HorizontalPodAutoscaler",
                "i",
                "spec: {metrics: [{type: Resource, resource: {name: cpu}}]}",
            ),
            json_patch("{op: add, path: /spec/metrics/0/pods, value: {a: b}}", target="name: i"),
        ),
        "branch under a tag": merged(
            manifest("source.toolkit.fluxcd.io/v1/GitRepository", "g", "spec: {ref: {tag: v1}}"),
            manifest("source.toolkit.fluxcd.io/v1/GitRepository", "g", "spec: {ref: {branch: dev}}"),
        ),
        "source under sources": merged(
            manifest("argoproj.io/v1alpha1/Application", "g", "spec: {sources: [{path: a}]}"),
            manifest("argoproj.io/v1alpha1/Application", "g", "spec: {source: {path: b}}"),
        ),
        "indexed job": merged(
            manifest("batch/v1/Job", "j", "spec: {completionMode: Indexed, backoffLimitPerIndex: 1}"),
            manifest("batch/v1/Job", "j", "spec: {completionMode: NonIndexed}"),
        ),
        "type from a replacement": layer(
            manifest(
                "apps/v1/Deployment",
                "web",
                "spec: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}}",
            ),
            replacements(copying("Recreate", "spec.strategy.type")),
        ),
    },
    "patch-stray": {
        "port with a new number": merged(
            manifest("Service", "s", "spec: {ports: [{name: http, port: 80}]}"),
            manifest("Service", "s", "spec: {ports: [{name: http, port: 8080}]}"),
        ),
        "container added again": patched(
            deployment(APP),
            json_patch(f"{{op: add, path: {POD}/containers/0, value: {{name: main, image: b}}}}"),
        ),
    },
}

HARMLESS = {
    "other source removed": merged(
        SCRATCH, deployment("volumes: [{name: v, emptyDir: null, secret: {secretName: a}}]")
    ),
    "other source removed later": layer(
        SCRATCH,
        f"patches: [{{path: p.yaml}}, {operations(f'{{op: remove, path: {POD}/volumes/0/emptyDir}}')}]",
        p=deployment("volumes: [{name: v, secret: {secretName: a}}]"),
    ),
    "container swapped": patched(
        deployment(APP),
        json_patch(
            f"{{op: add, path: {POD}/containers/-, value: {{name: main, image: b}}}}",
            f"{{op: remove, path: {POD}/containers/0}}",
        ),
    ),
    "old port removed later": patched(
        WEB_SERVICE,
        merge_patch(manifest("Service", "web", "spec: {ports: [{name: http, port: 81}]}")),
        json_patch("{op: remove, path: /spec/ports/1}"),
    ),
    "port swapped": merged(
        WEB_SERVICE,
        manifest("Service", "web", "spec: {ports: [{name: http, port: 81},{port: 80, $patch: delete}]}"),
    ),
    "one port name in two containers": merged(
        deployment(
            "containers: [{name: a, image: a, ports: [{name: m, containerPort: 1}]},{name: b, image: b}]"
        ),
        deployment("containers: [{name: b, ports: [{name: m, containerPort: 2}]}]"),
    ),
    "node port with its type": merged(
        WEB_SERVICE,
        manifest("Service", "web", "spec: {type: NodePort, ports: [{port: 80, nodePort: 30001}]}"),
    ),
    "type set in an overlay": overlay(
        merged(WEB_SERVICE, manifest("Service", "web", "spec: {ports: [{port: 80, nodePort: 30001}]}")),
        f"patches: [{json_patch('{op: add, path: /spec/type, value: NodePort}')}]",
    ),
    "type from a variable": merged(
        WEB_SERVICE, manifest("Service", "web", "spec: {type: '${T}', ports: [{port: 80, nodePort: 30001}]}")
    ),
    "strategy set later": patched(
        manifest("apps/v1/Deployment", "web", "spec: {strategy: {type: Recreate}}"),
        merge_patch(
            manifest("apps/v1/Deployment", "web", "spec: {strategy: {rollingUpdate: {maxSurge: 1}}}")
        ),
        json_patch("{op: replace, path: /spec/strategy/type, value: RollingUpdate}"),
    ),
    "tag over a branch": merged(
        manifest("source.toolkit.fluxcd.io/v1/GitRepository", "g", "spec: {ref: {branch: a}}"),
        manifest("source.toolkit.fluxcd.io/v1/GitRepository", "g", "spec: {ref: {tag: v1}}"),
    ),
    "stringData over data": merged(
        manifest("Secret", "c", "data: {a: eQ==}"), manifest("Secret", "c", "stringData: {a: x}")
    ),
    "root allowed": merged(
        container("securityContext: {runAsNonRoot: true}"),
        container("securityContext: {runAsUser: 0, runAsNonRoot: false}"),
    ),
}
