"""Short ways to write the inputs of the cases."""

import json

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


BOT = manifest("ServiceAccount", "bot")
WEB_SERVICE = manifest("Service", "web", "spec: {selector: {app: a}, ports: [{name: http, port: 80}]}")
RELEASE = "helm.toolkit.fluxcd.io/v2/HelmRelease"
_COMPONENT = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"


def json_patch(*steps, target="name: web"):
    """An entry of `patches` with one operation for each argument."""
    text = "".join(f"- {step}\n" for step in steps)
    return f"{{target: {{{target}}}, patch: {json.dumps(text)}}}"


def merge_patch(text, target=None):
    """An entry of `patches` that holds the manifest."""
    return f"{{patch: {json.dumps(text)}, {f'target: {{{target}}}' if target else ''}}}"


def config_map(data, name="c", metadata=""):
    return manifest("ConfigMap", name, f"data: {{{data}}}", metadata)


def labelled(name, labels, pod=APP, kind="apps/v1/Deployment"):
    """A workload whose pods and selector have these labels."""
    template = f"{{metadata: {{labels: {{{labels}}}}}, spec: {{{pod}}}}}"
    return manifest(kind, name, f"spec: {{selector: {{matchLabels: {{{labels}}}}}, template: {template}}}")


def role_with(rule, kind="Role"):
    return manifest(f"{RBAC}/{kind}", "r", f"rules: [{{{rule}}}]")


def binding_of(subjects, metadata=""):
    return manifest(
        f"{RBAC}/RoleBinding", "b", f"roleRef: {{kind: Role, name: r}}\nsubjects: [{subjects}]", metadata
    )


def transformed(kind, fields, resources):
    return layer(resources, "transformers: [t.yaml]", t=manifest(f"builtin/{kind}", "t", fields))


def with_component(resources, fields, top=""):
    return layer(resources, f"components: [c]\n{top}") | {"c/kustomization.yaml": _COMPONENT + fields}


def with_components(resources, first, second):
    files = {"a/kustomization.yaml": _COMPONENT + first, "b/kustomization.yaml": _COMPONENT + second}
    return layer(resources, "components: [a, b]") | files
