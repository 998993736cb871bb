"""Each kind of silent fault gets its warning at the entry at fault, and its harmless look-alike gets none."""

import pytest

from tests.support.building import build, where
from tests.support.manifests import crd, deployment, layer, manifest, under

K = "kustomization.yaml"
PATCH = "patches: [{path: p.yaml}]"
ADD = "- {op: add, path: /x, value: 1}"
SETTINGS = "configMapGenerator: [{name: settings}]"
USES_SETTINGS = "volumes: [{name: v, configMap: {name: settings}}]"
STEPS = "initContainers: [{name: first}, {name: second}]"
KEYED = "{properties: {parts: {x-kubernetes-list-map-keys: [name]}}}"


def widget(rest):
    return manifest("x.io/v1/Widget", "w", rest)


def service(ports):
    return manifest("Service", "dns", f"spec: {{ports: {ports}}}")


def env(*variables):
    return deployment(f"containers: [{{name: main, env: [{', '.join(variables)}]}}]")


def policy(peer):
    return manifest("networking.k8s.io/v1/NetworkPolicy", "p", f"spec: {{egress: [{{to: [{peer}]}}]}}")


def image(written, entry):
    return layer(deployment(f"containers: [{{name: main, image: {written}}}]"), f"images: [{{{entry}}}]")


def env_file(text):
    return layer("", "secretGenerator: [{name: a, envs: [e.yaml]}]", e=f"# secrets\n{text}\n")


def replacement(select, path, value="x"):
    target = f"{{select: {{{select}}}, fieldPaths: [{path}], options: {{create: true}}}}"
    return layer(deployment(), f"replacements: [{{sourceValue: {value}, targets: [{target}]}}]")


def picking(*names):
    target = f"{{select: {{}}, fieldPaths: ['l.[name={names[0]}].x'], options: {{create: true}}}}"
    return layer(
        widget(f"l: {[{'name': name} for name in names]}".replace("'", "")),
        f"replacements: [{{sourceValue: x, targets: [{target}]}}]",
    )


def custom_workload(fields):
    pods = widget("spec: {template: {metadata: {labels: {app: a}}}}")
    return layer(pods + manifest("Service", "s", "spec: {selector: {app: a}}"), fields)


FAULTS = [
    ("patch-unmatched", K, 2, layer(deployment(), "patches: [{path: p.yaml, target: {name: wbe}}]", p=ADD)),
    ("image-unmatched", K, 2, image("docker.io/library/app", "name: app, newTag: v2")),
    ("replacement-unmatched", K, 2, replacement("kind: Deploymnet", "x")),
    ("reference-stale", "r.yaml", 5, layer(widget("from: [{kind: ConfigMap, name: settings}]"), SETTINGS)),
    (
        "reference-stale",
        "r.yaml",
        5,
        layer(widget("tls: {secretName: s}") + manifest("Secret", "s"), "namePrefix: p-"),
    ),
    (
        "reference-stale",
        "r.yaml",
        5,
        layer(
            widget("to: {service: {name: s, namespace: default}}") + manifest("Service", "s"),
            "namespace: shop",
        ),
    ),
    (
        "patch-ignored",
        "p.yaml",
        5,
        layer(service("[{port: 53, protocol: TCP}]"), PATCH, p=service("[{port: 53, name: a}]")),
    ),
    ("patch-ignored", "p.yaml", 5, layer(widget("x: {}"), PATCH, p=widget("x: {$retainKeys: [a]}"))),
    (
        "patch-ignored",
        "p.yaml",
        5,
        layer(widget("l: [a]"), PATCH, p=widget("l: [{name: a, $patch: delete}]")),
    ),
    ("patch-ignored", "p.yaml", 5, layer(widget(""), PATCH, p=widget("$patch: replace"))),
    (
        "patch-ignored",
        "p.yaml",
        1,
        layer(widget(""), "patches: [{path: p.yaml, target: {}}]", p=ADD.replace("/x", "a/x")),
    ),
    (
        "patch-lost-element",
        "p.yaml",
        2,
        layer(service("[{port: 53, name: a}, {port: 53, name: b}]"), PATCH, p=manifest("Service", "dns")),
    ),
    (
        "patch-lost-element",
        "p.yaml",
        5,
        layer(
            widget("parts: [{name: a}, {name: b}]") + crd("Widget", "Namespaced", KEYED),
            PATCH,
            p=widget("parts: [{name: a}]"),
        ),
    ),
    (
        "patch-reordered",
        "p.yaml",
        5,
        layer(deployment(STEPS), PATCH, p=deployment("initContainers: [{name: second}]")),
    ),
    (
        "patch-reordered",
        "p.yaml",
        5,
        layer(env("{name: A, value: a}"), PATCH, p=env("{name: B, value: $(A)}")),
    ),
    (
        "patch-null-string",
        "p.yaml",
        4,
        layer(
            deployment(), "patches: [{path: p.yaml, target: {}}]", p=deployment(metadata="labels: {a: null}")
        ),
    ),
    ("value-changed", "r.yaml", 5, layer(widget("since: 2021-03-09"))),
    ("value-changed", "r.yaml", 5, layer(widget("pin: 012"))),
    ("value-changed", "r.yaml", 5, layer(widget("commit: 1234e56"))),
    ("value-changed", "r.yaml", 4, layer(deployment(metadata="annotations: {a: null}"))),
    (
        "value-changed",
        "r.yaml",
        4,
        layer(deployment(metadata='annotations: {config.kubernetes.io/local-config: "no"}')),
    ),
    ("reference-stale", "r.yaml", 5, layer(deployment(USES_SETTINGS, metadata="namespace: shop"), SETTINGS)),
    ("reference-stale", "r.yaml", 5, layer(widget("configMaps: [settings]"), SETTINGS)),
    (
        "reference-stale",
        "r.yaml",
        5,
        layer(
            deployment(USES_SETTINGS) + manifest("ConfigMap", "settings"),
            "replacements: [{sourceValue: new, targets: [{select: {kind: ConfigMap}}]}]",
        ),
    ),
    (
        "reference-stale",
        "r.yaml",
        4,
        layer(
            deployment(metadata="annotations: {cert-manager.io/inject-ca-from: old/c}")
            + manifest("cert-manager.io/v1/Certificate", "c", metadata="namespace: old"),
            "namespace: new",
        ),
    ),
    (
        "reference-stale",
        "r.yaml",
        5,
        layer(
            manifest(
                "rbac.authorization.k8s.io/v1/ClusterRoleBinding",
                "b",
                "subjects: [{kind: ServiceAccount, name: a, namespace: old}]",
            )
            + manifest("ServiceAccount", "a"),
            "namespace: new",
        ),
    ),
    (
        "patch-stray",
        "p.yaml",
        5,
        layer(deployment(), PATCH, p=deployment("containers: [{name: mian, args: [a]}]")),
    ),
    (
        "patch-stray",
        "p.yaml",
        1,
        layer(
            widget("replicas: 1"),
            "patches: [{path: p.yaml, target: {}}]",
            p="- {op: replace, path: /replica, value: 2}",
        ),
    ),
    (
        "patch-unmatched",
        "p.yaml",
        5,
        layer(deployment(), PATCH, p=deployment("containers: [{name: mian, $patch: delete}]")),
    ),
    (
        "patch-lost-element",
        "p.yaml",
        5,
        layer(widget("containers: [{name: a, image: b}]"), PATCH, p=widget("containers: [{name: a}]")),
    ),
    (
        "patch-stray",
        "p.yaml",
        5,
        layer(env("{name: A, valueFrom: {a: b}}"), PATCH, p=env("{name: A, value: b}")),
    ),
    ("value-not-string", "r.yaml", 5, layer(widget("spec: {template: {metadata: {labels: {a: 1}}}}"))),
    (
        "value-not-string",
        "r.yaml",
        6,
        layer(env("\n {name: A, value: 5}", "\n {name: B, value: b}"), PATCH, p=env("{name: Z, value: z}")),
    ),
    (
        "reference-stale",
        "r.yaml",
        5,
        layer(
            widget("x: old"),
            f"{SETTINGS}\nreplacements:\n"
            "- {source: {name: settings}, targets: [{select: {name: w}, fieldPaths: [x]}]}",
        ),
    ),
    ("replacement-overreach", K, 2, picking("DB", "DB_HOST")),
    ("selector-changed", K, 2, custom_workload("commonLabels: {team: x}")),
    (
        "selector-changed",
        K,
        2,
        layer(manifest("Service", "s") + manifest("Endpoints", "s"), "commonLabels: {team: x}"),
    ),
    ("literal-joined", K, 5, layer("", "secretGenerator:\n- name: a\n  literals:\n  - a=b\n   - c=hunter2")),
    ("value-changed", "r.yaml", 5, layer(widget("enabled: yes"))),
    ("value-changed", "r.yaml", 5, layer(widget("version: 1.20"))),
    ("value-changed", "r.yaml", 5, layer(widget("script: >\n  sum(\n    x\n  )"))),
    ("value-not-string", "r.yaml", 5, layer(env("{name: DEBUG, value: true}"))),
    ("value-not-string", "r.yaml", 4, replacement("name: web", "metadata.labels.build", '"7"')),
    (
        "value-linked",
        K,
        2,
        under("b", layer(deployment(), "commonLabels: {app: a}"))
        | {K: "resources: [b]\nlabels: [{pairs: {app: b}}]"},
    ),
    ("image-surprise", K, 2, image("app:1", "name: app, tagSuffix: -debug")),
    ("image-surprise", K, 2, image("app:1", "name: app, newName: other:2")),
    ("image-surprise", K, 2, image("r-io/app", "name: r.io/app, newTag: v2")),
    (
        "selector-changed",
        K,
        2,
        layer(
            policy("{namespaceSelector: {}, podSelector: {matchLabels: {a: dns}}}"), "commonLabels: {team: x}"
        ),
    ),
    ("env-file-quirk", "e.yaml", 2, env_file('A="hunter2"')),
    ("env-file-quirk", "e.yaml", 2, env_file("A=hunter2 # note")),
    ("env-file-quirk", "e.yaml", 2, env_file("hunter2")),
    ("env-file-quirk", "e.yaml", 2, env_file("A=1\rB=hunter2")),
    ("env-file-quirk", "e.yaml", 2, env_file("A=" + "x" * 70_000)),
    ("key-invalid", "e.yaml", 2, env_file("export A=hunter2")),
    (
        "generator-merge-loss",
        K,
        2,
        layer(
            manifest("Secret", "a", "type: kubernetes.io/tls"),
            "secretGenerator: [{name: a, behavior: merge}]",
        ),
    ),
    ("namespace-renamed", K, 2, layer(manifest("Namespace", "scratch"), "namespace: kube-system")),
    (
        "var-unused",
        K,
        2,
        layer(widget("x: $(V)"), "vars: [{name: V, objref: {apiVersion: x.io/v1, kind: Widget, name: w}}]"),
    ),
    ("field-ignored", K, 2, layer("", "configMapGenerator: [{name: a, behavior: marge}]")),
    ("field-ignored", K, 2, layer("", "resources: []")),
    ("field-ignored", K, 3, layer("", "---\nnamePrefix: p-")),
    (
        "field-ignored",
        "t.yaml",
        5,
        layer("", "transformers: [t.yaml]", t=manifest("builtin/HashTransformer", "a", "x: 1")),
    ),
    ("resource-dropped", "r.yaml", 2, layer(manifest("x.io/v1/AllowList", "a", "items: []") + widget(""))),
]

HARMLESS = {
    "a folded script": layer(widget("args:\n- >\n  if a; then\n    b;\n  fi")),
    "a folded description": layer(widget("description: >\n  one\n    two\n  three")),
    "Yes as an enumeration": layer(widget("spec: {allowAll: Yes}")),
    "a Namespace that has no valid name yet": layer(manifest("Namespace", ".x"), "namespace: kube-system"),
    "a custom kind that leaves kube-system": layer(
        manifest("x.io/v1/Widget", "w", metadata="namespace: kube-system") + deployment(), "namespace: shop"
    ),
    "an empty answer of kubectl": layer("{apiVersion: v1, kind: PodList, metadata: {}, items: []}"),
    "a namesake in another group": layer(
        widget("to: {group: y.io, kind: ConfigMap, name: settings}"), SETTINGS
    ),
    "a filter that picks one": picking("DB_HOST", "DB"),
    "a custom workload that is labelled too": custom_workload(
        "labels:\n- pairs: {team: x}\n  includeSelectors: true\n"
        "  fields: [{kind: Widget, path: spec/template/metadata/labels, create: true}]"
    ),
    "a sidecar": layer(deployment(), PATCH, p=deployment("containers: [{name: side, image: a}]")),
    "a dash in a literal": layer("", "configMapGenerator: [{name: a, literals: [a=b - c=d]}]"),
    "a component's patch": {K: "components: [c]"}
    | under("c", {K: "kind: Component\npatches: [{path: p.yaml, target: {kind: Job}}]", "p.yaml": ADD}),
    "a reference to something outside": layer(widget("from: {kind: Secret, name: settings}"), SETTINGS),
    "a name that is no reference": layer(widget("parts: [{name: settings}]"), SETTINGS),
    "a deleted element": layer(
        deployment(STEPS), PATCH, p=deployment("initContainers: [{name: first, $patch: delete}]")
    ),
    "an order that the patch spells out": layer(
        deployment(STEPS), PATCH, p=deployment("initContainers: [{name: second}, {name: first}]")
    ),
    "independent variables": layer(env("{name: A, value: a}"), PATCH, p=env("{name: B, value: b}")),
    "a list without keys": layer(widget("l: [{name: a}]"), PATCH, p=widget("l: [{name: b}]")),
    "a file mode, a ratio and a time": layer(widget("defaultMode: 0644\ncpu: 1.0\nat: 2021-03-09T00:00:00Z")),
    "yes in a string field": layer(env("{name: A, value: yes}")),
    "a peer in this namespace": layer(
        policy("{podSelector: {matchLabels: {a: b}}}"), "commonLabels: {team: x}"
    ),
    "a colour and a quoted word": env_file('A=#fff\nB=say "hi"'),
    "a placeholder Namespace": layer(manifest("Namespace", "system"), "namespace: shop"),
    "a var for overlays": layer(
        widget(""), "vars: [{name: V, objref: {apiVersion: x.io/v1, kind: Widget, name: w}}]"
    ),
}


@pytest.mark.parametrize(("code", "file", "line", "files"), FAULTS, ids=[fault[0] for fault in FAULTS])
def test_fault(project, code, file, line, files):
    (warning,) = build(project(files)).warnings
    assert where(warning) == (code, file, line)
    assert "hunter2" not in str(warning)


@pytest.mark.parametrize("name", HARMLESS)
def test_harmless(project, name):
    built = build(project(HARMLESS[name]))
    assert built.text is not None and built.warnings == []


def test_unmatched_entries_name_the_nearest_candidate(project):
    helps = [build(project(fault[3])).warnings[0].help for fault in FAULTS[:3]]
    assert helps == [
        'did you mean the name "web"?',
        'did you mean "docker.io/library/app"?',
        'did you mean the kind "Deployment"?',
    ]


def test_the_help_for_a_stale_reference_repairs_it(project):
    objects = widget("from: [{kind: ConfigMap, name: settings}]")
    (warning,) = build(project(layer(objects, SETTINGS))).warnings
    built = build(
        project(layer(objects, f"{SETTINGS}\nconfigurations: [t.yaml]", t=warning.help.partition("\n")[2]))
    )
    assert built.warnings == []
    assert built.get("Widget")["from"][0]["name"] == built.get("ConfigMap")["metadata"]["name"]


def test_strict_and_silence(project, krm):
    project(layer(widget("pin: 012")))
    plain, strict = krm("build"), krm("build", "--strict")
    assert (plain.returncode, strict.returncode, strict.stdout) == (0, 1, "")
    assert plain.stderr == strict.stderr != ""
    silenced = krm("build", "--strict", "--silence", "value-changed")
    assert (silenced.returncode, silenced.stdout, silenced.stderr) == (0, plain.stdout, "")


def test_silence_for_one_resource_or_kustomization(project):
    quiet = manifest("x.io/v1/Widget", "quiet", "pin: 012", "annotations: {krm/silence: value-changed}")
    fields = "images: [{name: none}]\nmetadata: {annotations: {krm/silence: image-unmatched}}"
    assert [
        each.resource.name for each in build(project(layer(quiet + widget("pin: 012"), fields))).warnings
    ] == ["w"]


def test_a_function_on_its_own_warns_of_a_number_that_it_puts_in_a_label(project, krm):
    target = "{select: {kind: Widget}, fieldPaths: [metadata.labels.build], options: {create: true}}"
    fields = f"replacements: [{{source: {{kind: Widget, fieldPath: build}}, targets: [{target}]}}]"
    project({"config.yaml": manifest("krm/v1/ReplacementTransformer", "a", fields)})
    done = krm("fn", "--config", "config.yaml", input=widget("pin: 012\nbuild: 7"))
    assert "{build: 7}" in done.stdout
    assert done.stderr.count("warning[") == done.stderr.count("warning[value-not-string]") == 1
