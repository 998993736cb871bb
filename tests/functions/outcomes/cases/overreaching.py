"""A rewrite that should not have happened."""

from tests.functions.outcomes.inputs import (
    ACCOUNT,
    APP,
    CACHE,
    IN_SYSTEM,
    SCALE,
    SETTINGS,
    WEB_SERVICE,
    binding,
    binding_of,
    config_map,
    copying,
    json_patch,
    merged,
    overlay,
    patched,
    replacements,
    role,
    role_with,
    targeted,
)
from tests.support.manifests import deployment, layer, manifest, under


def all_accounts_moved(subject):
    config = manifest(
        "builtin/NamespaceTransformer", "t", "setRoleBindingSubjects: allServiceAccounts", "namespace: a"
    )
    return layer(binding(f"kind: ServiceAccount, {subject}"), "transformers: [t.yaml]", t=config)


FAULTS = {
    "replacement-overreach": {
        "index in brackets": layer(
            deployment(), replacements(copying("x", "spec.template.spec.containers[0].image", "create: true"))
        ),
        "slashes": layer(deployment(), replacements(copying("x", "spec/replicas", "create: true"))),
        "key with dots": layer(
            config_map("a: b"), replacements(copying("x", "data.app.conf", "create: true", ""))
        ),
        "misspelt field": layer(
            deployment("serviceAccountName: a"),
            replacements(copying("x", "spec.template.spec.serviceAcountName", "create: true")),
        ),
        "new container": layer(
            deployment(),
            replacements(
                copying("x", "spec.template.spec.containers.[name=mian].workingDir", "create: true")
            ),
        ),
    },
    "namespace-overreach": {
        "all accounts": all_accounts_moved("name: prometheus, namespace: monitoring"),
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
        "two default accounts become one": layer(
            deployment(metadata="namespace: a")
            + config_map("", "c", "namespace: b")
            + binding_of(
                "{kind: ServiceAccount, name: default, namespace: a},{kind: ServiceAccount, "
                "name: default, namespace: b}",
                metadata="namespace: a",
            ),
            "namespace: c",
        ),
        "monitor": layer(
            deployment(metadata="namespace: app")
            + manifest(
                "monitoring.coreos.com/v1/ServiceMonitor",
                "m",
                "spec: {namespaceSelector: {matchNames: [app]}}",
                "namespace: monitoring",
            ),
            "namespace: app",
        ),
        "application": layer(
            deployment() + manifest("argoproj.io/v1alpha1/Application", "m", "", "namespace: argocd"),
            "namespace: app",
        ),
        "reference grant": layer(
            deployment()
            + manifest(
                "gateway.networking.k8s.io/v1beta1/ReferenceGrant",
                "m",
                "spec: {from: [{namespace: app}]}",
                "namespace: certs",
            ),
            "namespace: app",
        ),
        "namespace of a generator": layer(
            deployment(), "namespace: app\nconfigMapGenerator: [{name: dash, namespace: monitoring}]"
        ),
        "local API": layer(
            manifest("apiregistration.k8s.io/v1/APIService", "v1.a", "spec: {group: a}"), "namespace: a"
        ),
        "foreign service beside an own one": layer(
            CACHE
            + manifest(
                "apiregistration.k8s.io/v1/APIService",
                "v1.a",
                "spec: {service: {name: metrics, namespace: kube-system}}",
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
        "rule for two generated namesakes": layer(
            role_with("resources: [configmaps, secrets], resourceNames: [app]"),
            "configMapGenerator: [{name: app}]\nsecretGenerator: [{name: app}]",
        ),
    },
    "rename-overreach": {
        "aws-auth": layer(
            manifest("ConfigMap", "aws-auth", "", "namespace: kube-system"),
            "namePrefix: a-",
        ),
        "default account": layer(
            manifest("ServiceAccount", "default", "imagePullSecrets: [{name: x}]") + deployment(),
            "namePrefix: a-",
        ),
        "driver": layer(
            manifest("storage.k8s.io/v1/CSIDriver", "ebs.csi.aws.com")
            + manifest("storage.k8s.io/v1/StorageClass", "s", "provisioner: ebs.csi.aws.com"),
            "namePrefix: a-",
        ),
        "sealed secret": layer(
            manifest(
                "bitnami.com/v1alpha1/SealedSecret", "s", "spec: {encryptedData: {a: b}}", "namespace: old"
            ),
            "namespace: new",
        ),
    },
    "patch-stray": {
        "operation for a namesake of another kind": patched(
            deployment() + WEB_SERVICE, json_patch(SCALE % 2)
        ),
        "merge into a namesake of another kind": targeted(
            deployment() + WEB_SERVICE, manifest("apps/v1/Deployment", "web", "spec: {replicas: 2}")
        ),
        "containers under spec": merged(
            deployment(APP),
            manifest("apps/v1/Deployment", "web", "spec: {containers: [{name: main, image: b}]}"),
        ),
        "template of a cron job": merged(
            manifest(
                "batch/v1/CronJob",
                "c",
                "spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: a}]}}}}}",
            ),
            manifest(
                "batch/v1/CronJob", "c", "spec: {template: {spec: {containers: [{name: a, image: b}]}}}"
            ),
        ),
    },
}

HARMLESS = {
    "all accounts of the application": all_accounts_moved("name: worker, namespace: old"),
    "key with dots in brackets": layer(
        deployment(), replacements(copying("x", "metadata.labels.[a.io/b]", "create: true"))
    ),
    "created inside a file": layer(
        config_map("conf: 'a: b'"), replacements(copying("x", "data.conf.c", "create: true", ""))
    ),
    "created inside a file with dots": layer(
        config_map("a.yaml: 'a: b'"), replacements(copying("x", "data.[a.yaml].c.d", "create: true", ""))
    ),
    "new variable": layer(
        deployment(),
        replacements(copying("x", "spec.template.spec.containers.0.env.[name=A].value", "create: true")),
    ),
    "own default account": layer(
        binding("kind: ServiceAccount, name: default, namespace: a", "namespace: a"), "namespace: b"
    ),
    "a release in kube-system moves": layer(
        manifest("helm.toolkit.fluxcd.io/v2/HelmRelease", "gpu", "", "namespace: kube-system") + SETTINGS,
        "namespace: a",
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
    "sealed for the cluster": layer(
        manifest(
            "bitnami.com/v1alpha1/SealedSecret",
            "s",
            "",
            "namespace: o, annotations: {sealedsecrets.bitnami.com/cluster-wide: 'true'}",
        ),
        "namespace: a",
    ),
    "sealed for its final id": layer(
        manifest(
            "bitnami.com/v1alpha1/SealedSecret",
            "s",
            "spec: {template: {metadata: {name: a-s, namespace: a}}}",
        ),
        "namespace: a\nnamePrefix: a-",
    ),
    "sealed without a namespace": layer(
        manifest("bitnami.com/v1alpha1/SealedSecret", "s", "spec: {}"), "namespace: a"
    ),
    "default account that pods name": layer(
        manifest("ServiceAccount", "default") + deployment(APP + ", serviceAccountName: default"),
        "namePrefix: a-",
    ),
    "merge without a hash": overlay(
        layer(config_map("a: b", "argocd-cm")),
        "configMapGenerator: [{name: argocd-cm, behavior: merge, literals: [c=d]}]",
    ),
    "all of monitoring moves": layer(
        deployment(metadata="namespace: monitoring")
        + config_map("", "c", "namespace: monitoring")
        + config_map("", "d"),
        "namespace: obs",
    ),
    "generator beside its workload": layer(
        deployment(metadata="namespace: a"), "namespace: b\nconfigMapGenerator: [{name: c, namespace: a}]"
    ),
    "namesakes keep one name": layer(
        role_with("resources: [configmaps, secrets], resourceNames: [app]")
        + config_map("", "app")
        + manifest("Secret", "app"),
        "namePrefix: a-",
    ),
    "stand-in for a Namespace": layer(manifest("Namespace", "_"), "namespace: default"),
    "custom kind called Service": patched(
        manifest("serving.knative.dev/v1/Service", "web", "spec: {template: {}}"),
        json_patch("{op: add, path: /spec/template/a, value: b}"),
    ),
    "label called like a field": merged(
        manifest("apps/v1/StatefulSet", "p", "spec: {}"),
        manifest(
            "apps/v1/StatefulSet", "p", "spec: {template: {metadata: {labels: {affinity: a, volumes: b}}}}"
        ),
    ),
}
