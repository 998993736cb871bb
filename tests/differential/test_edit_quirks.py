"""The smallest input for each difference from kustomize that edits of real trees brought up."""

import subprocess

import pytest

from tests.support.building import build, where
from tests.support.manifests import deployment, layer, manifest, under
from tests.support.peers import require

PATCH = "patches: [{path: p.yaml}]"
AIMED_PATCH = "patches: [{path: p.yaml, target: {name: a}}]"
TWICE_ANNOTATED = "annotations: {a: first}, annotations: {a: second, b: second}"
MERGE = "configMapGenerator: [{name: a, behavior: merge, literals: [%s]}]"
PEER = "spec: {ingress: [{from: [{podSelector: {matchLabels: {%s}}}]}]}"
REPLACEMENT = "{sourceValue: %s, targets: [{select: {name: %s}, fieldPaths: [x]}]}"


def thing(rest="", metadata=""):
    return manifest("x.io/v1/Thing", "a", rest, metadata)


def binding(subjects):
    return manifest("rbac.authorization.k8s.io/v1/RoleBinding", "a", f"subjects: {subjects}")


def overlay(base, fields, **files):
    return (
        under("base", base)
        | layer("", fields, **files)
        | {"kustomization.yaml": f"resources: [base]\n{fields}"}
    )


def configured(resources, kind, rest, fields="", metadata="", role="transformers"):
    return layer(resources, f"{role}: [t.yaml]\n{fields}", t=manifest(f"builtin/{kind}", "t", rest, metadata))


def copying(*pairs, options=""):
    entries = (
        f"{{source: {{name: a, fieldPath: {source}}}, "
        f"targets: [{{select: {{name: a}}, fieldPaths: [{target}], options: {{create: true, {options}}}}}]}}"
        for source, target in pairs
    )
    return f"replacements: [{', '.join(entries)}]\n"


def variable(path):
    holder = "{apiVersion: x.io/v1, kind: Thing, name: a}"
    return f"vars: [{{name: V, objref: {holder}, fieldref: {{fieldPath: {path}}}}}]\n"


def patched_over_quotes(value, fields):
    return layer(thing("s: text\nx: '1'\ny: 1"), f"{PATCH}\n{fields}", p=thing(f"x: {value}"))


ACCOUNT = manifest("ServiceAccount", "a")
TEXT_IN_A_NUMBER = layer(thing("s: text\nx: 1\nz: 2"), copying(("s", "x")))
ANNOTATE_ONLY = "annotations: {a: b}\nfieldSpecs: [{path: metadata/annotations}]"
BUILT = {
    "a field created in null": layer(thing("s: text\nx: null"), copying(("s", "x.y"), ("s", "z"))),
    "an element created in null": layer(thing("s: text\nx: null"), copying(("s", "x.0.y"))),
    "annotations without create, after a rename": configured(
        thing(), "AnnotationsTransformer", ANNOTATE_ONLY, "namespace: c"
    ),
    "annotations without create, on what was generated": configured(
        thing(),
        "AnnotationsTransformer",
        ANNOTATE_ONLY,
        "configMapGenerator: [{name: c}, {name: d, options: {disableNameSuffixHash: true}}]",
    ),
    "annotations that are an empty list, on what was renamed": layer(
        "apiVersion: v1\nkind: Secret\nmetadata: {name: a, annotations: []}\n",
        "namespace: b\ncommonAnnotations: {c: d}",
    ),
    "text in a number that a patch overwrites": overlay(TEXT_IN_A_NUMBER, PATCH, p=thing("x: 3")),
    "text in a number that a replacement overwrites": overlay(TEXT_IN_A_NUMBER, copying(("z", "x"))),
    "text in a number that is never printed": overlay(TEXT_IN_A_NUMBER, PATCH, p=thing("$patch: delete")),
    "text in a number that is only read": overlay(
        layer(thing("s: text\nx: 1\nt: old\nz: 2"), copying(("s", "x"), ("x", "t"), ("z", "x"))), ""
    ),
    "text in a quoted number that a patch overwrites": overlay(
        patched_over_quotes("2", copying(("s", "x"))), PATCH, p=thing("x: 3")
    ),
    "a var from a number that a patch put in quotes": patched_over_quotes(
        "012", variable("x") + "commonAnnotations: {v: x-$(V)}"
    ),
    "replicas over an emoji that went through JSON": layer(
        manifest("apps/v1/Deployment", "a", "spec: {replicas: x😀}"),
        f"{AIMED_PATCH}\nreplicas: [{{name: a, count: 2}}]",
        p="- {op: add, path: /x, value: 1}",
    ),
    "a circular order of kinds": layer(
        "---\n".join(
            manifest(kind, "a") for kind in ("Service", "Deployment", "Namespace", "x.io/v1/Namespace", "Job")
        ),
        "sortOptions: {order: legacy, legacySortOptions: {orderFirst: [Secret]}}",
    ),
    "annotations copied onto themselves": layer(
        thing(metadata="annotations: {a: b}"),
        AIMED_PATCH,
        p="- {op: copy, from: /metadata/annotations, path: /metadata/annotations}",
    ),
    "an anchor that is defined again within itself": layer(thing("x: &m {y: &m {z: a}}\nw: *m"), ""),
    "text replaces a map with linked labels": layer(
        manifest("Service", "a", "x: {labels: {}}"),
        "labels: [{pairs: {k: v}, fields: [{path: x/labels}]}]\nreplacements: [%s]"
        % (REPLACEMENT % ("b", "a")),
    ),
    "a service account without a project": configured(
        "",
        "IAMPolicyGenerator",
        "cloud: gke\nkubernetesService: {name: a}\nserviceAccount: {name: b}",
        role="generators",
    ),
    "a number patched over generated text that reads as YAML": layer(
        thing(),
        f"{PATCH}\nconfigMapGenerator: [{{name: a, literals: ['a=[1]', 'b=x: z', 'c=#x', 'd=[', 'e=1 #x']}}]",
        p=manifest("ConfigMap", "a", "data: {a: 5, b: 5, c: 5, d: 5, e: 5}"),
    ),
    "a replaced list takes no linked label along": overlay(
        layer(
            manifest("networking.k8s.io/v1/NetworkPolicy", "a", PEER % "app: a"), "commonLabels: {team: a}"
        ),
        PATCH,
        p=manifest("networking.k8s.io/v1/NetworkPolicy", "a", PEER % "team: b"),
    ),
    "a patched string gains quotes from the next patch": layer(
        thing("x: plain"),
        "patches: [{path: p.yaml}, {path: q.yaml}, {path: s.yaml}]",
        p=thing('x: "1"'),
        q=thing("z: a"),
        s=thing("x: false"),
    ),
    "a replaced map takes no linked label along": overlay(
        layer(manifest("Service", "a", "spec: {selector: {app: a}}"), "commonLabels: {team: a}"),
        PATCH,
        p=manifest("Service", "a", "spec: {selector: {$patch: replace, team: b}}"),
    ),
    "null is a version": layer(
        manifest("Service", "b") + "---\napiVersion: null\nkind: Service\nmetadata: {name: c}\n", ""
    ),
    "a subject gets the namespace 123": layer(
        ACCOUNT + binding("[{kind: ServiceAccount, name: a}]"), 'namespace: "123"'
    ),
    "a subject has the namespace 123 already": layer(
        manifest("ServiceAccount", "default")
        + binding("[{kind: ServiceAccount, name: default, namespace: b}]"),
        'namespace: "123"',
    ),
    "a subject gets a date for a namespace": layer(
        ACCOUNT + binding("[{kind: ServiceAccount, name: a}]"), 'namespace: "2023-11-05"'
    ),
    "a patch names the namespace 123": overlay(
        layer(thing(), 'namespace: "123"'), PATCH, p=thing(metadata='namespace: "123"')
    ),
    "a built-in NamespaceTransformer ignores namespace": configured(
        thing(), "NamespaceTransformer", "namespace: b"
    ),
    "a config's namespace is a number": configured(
        thing(), "NamespaceTransformer", "", metadata="namespace: 012"
    ),
    "repeated annotations": layer(thing(metadata=TWICE_ANNOTATED)),
    "repeated annotations in a patch": layer(thing(), AIMED_PATCH, p=thing(metadata=TWICE_ANNOTATED)),
    "a repeated field of a kustomization": layer(thing(), "patches: {}\npatches: []"),
    "a repeated key under a generator's merge": layer(
        manifest("ConfigMap", "a", "data: {a: b, a: c}"), MERGE % "x=y"
    ),
    "a patch removes the first of two keys": layer(thing("x: 1\nx: 2"), PATCH, p=thing("x: null")),
    "a patch removes a numeric key": layer(thing("x: {80: a}"), PATCH, p=thing("x: {80: null}")),
    "a numeric key at the top": layer(thing("80: a\n1.5: b")),
    "a quoted numeric key patched into generated data": layer(
        "", f"configMapGenerator: [{{name: a}}]\n{PATCH}", p=manifest("ConfigMap", "a", 'data: {"80": x}')
    ),
    "any sortOptions in a base": overlay(layer(thing(), "sortOptions: {}"), ""),
    "a var that is octal": layer(thing("x: 0755"), variable("x") + "commonAnnotations: {v: x-$(V)}"),
    "a var that is a large float": layer(
        thing("x: 1234567e1"), variable("x") + "commonAnnotations: {v: x-$(V), w: $(V)}"
    ),
    "vars make a created label a string": layer(
        thing("x: 80"), variable("x") + copying(("x", "metadata.labels.l"))
    ),
    "a number replaces an image that images: set": layer(
        manifest("Pod", "a", "spec: {priority: 81, containers: [{image: app}]}"),
        "images: [{name: app, newTag: v1}]\n" + copying(("spec.priority", "spec.containers.0.image")),
    ),
    "a number replaces created text": layer(thing("x: text\nz: 7"), copying(("x", "new"), ("z", "new"))),
    "a number replaces a name with a prefix": layer(
        thing("x: 7"), "namePrefix: p-\n" + copying(("x", "metadata.name"))
    ),
    "a replacement overwrites its source": layer(
        thing("l: [{n: A}, {n: B}]"), copying(("l.0.n", "'l.*.n'"), options="delimiter: '-', index: -1")
    ),
    "a replacement creates a field in its source": layer(thing("x: {a: b}"), copying(("x", "x.inner"))),
    "a file of replacements is read loosely": layer(
        thing("x: old"), "replacements: [{path: p.yaml}]", p=REPLACEMENT % ("yes, unknown: 1", "a")
    ),
    "a merge keeps a namespace that is a number": layer(
        thing(metadata="namespace: 12"), AIMED_PATCH, p=thing()
    ),
    "a merge quotes a bare no": overlay(layer(thing("x: no"), PATCH, p=thing()), PATCH, p=thing("x: 1")),
    "!!binary": layer(
        thing("x: !!binary b2s=\nz: old", "annotations: {a: !!binary b2s=}"), copying(("x", "z"))
    ),
    "a JSON patch copies name history": layer(
        thing(metadata="annotations: {a: b}"),
        AIMED_PATCH,
        p="- {op: copy, from: /metadata/annotations, path: /x}",
    ),
    "a list in a hash": layer(
        "", f"secretGenerator: [{{name: a}}]\n{AIMED_PATCH}", p="- {op: add, path: /data, value: [x]}"
    ),
    "a blank entry of patchesStrategicMerge": layer(
        thing(), "patchesStrategicMerge: [null, p.yaml]", p=thing("x: 1")
    ),
    "a blank entry of transformers": layer(thing(), "transformers: [null]"),
    "null for fieldSpecs": configured(thing(), "LabelTransformer", "labels: {a: b}\nfieldSpecs: null"),
    "a blank field spec of a prefix": configured(
        thing(), "PrefixTransformer", "prefix: p-\nfieldSpecs: [null, {path: metadata/name}]"
    ),
    "a prefix on a shared label": configured(
        deployment(),
        "PrefixTransformer",
        "prefix: p-\nfieldSpecs: [{path: metadata/labels/l}]",
        "commonLabels: {l: v}",
    ),
    "a number as a configured path": layer(
        thing(), "configurations: [c.yaml]", c="commonLabels: [{path: 1.5}]"
    ),
    "a star for every image": layer(deployment(), "images: [{name: '*', newTag: v1}]"),
}
# With the code, the file and the line of the error.
REFUSED = {
    "a numeric key merged by a generator": (
        layer(manifest("ConfigMap", "a"), MERGE % "9000=x"),
        ("key-not-string", "kustomization.yaml", 2),
    ),
    "a generator merges into a quoted numeric key": (
        layer(manifest("ConfigMap", "a", 'data: {"9000": x}'), MERGE % "a=b"),
        ("key-not-string", "kustomization.yaml", 2),
    ),
    "a numeric label key in a patch with a target": (
        layer(thing(), AIMED_PATCH, p=thing(metadata='labels: {"1": a}')),
        ("key-not-string", "p.yaml", 4),
    ),
    "a numeric label key in a config": (
        configured(thing(), "LabelTransformer", 'labels: {"1": a}\nfieldSpecs: [{path: x, create: true}]'),
        ("key-not-string", "t.yaml", 5),
    ),
    "a repeated key in a config": (
        configured(thing(), "PrefixTransformer", "prefix: a\nprefix: b\nfieldSpecs: []"),
        ("key-repeated", "t.yaml", 6),
    ),
    "a repeated key in configurations": (
        layer(thing(), "configurations: [c.yaml]", c="images: []\nimages: []"),
        ("key-repeated", "c.yaml", 2),
    ),
    "a repeated key that a JSON patch removes": (
        layer(thing("x: {a: 1, a: 2}"), AIMED_PATCH, p="- {op: remove, path: /x}"),
        ("key-repeated", "r.yaml", 5),
    ),
    "a repeated blank key under a merge": (
        layer(thing("x: 1\nx:"), PATCH, p=thing()),
        ("key-repeated", "r.yaml", 6),
    ),
    "a number in a config's selector": (
        configured(thing(), "PatchTransformer", "target: {name: 1}\npatch: '[]'"),
        ("field-type", "t.yaml", 5),
    ),
    "a number in a file of replacements": (
        layer(thing(), "replacements: [{path: p.yaml}]", p=REPLACEMENT % ("a", 1)),
        ("field-type", "p.yaml", 1),
    ),
    "a number for a generator config's label": (
        configured("", "ConfigMapGenerator", "options: {labels: {a: 1}}", role="generators"),
        ("field-type", "t.yaml", 5),
    ),
    "an index in a field spec": (
        layer(thing("l: [{a: {}}]"), "labels: [{pairs: {a: b}, fields: [{path: l/0/a}]}]"),
        ("field-path", "r.yaml", 5),
    ),
    "empty sortOptions at the top": (
        layer(thing(), "sortOptions: {}"),
        ("field-missing", "kustomization.yaml", 2),
    ),
    "subjects that are a map": (layer(binding("{name: a}"), "namespace: b"), ("field-type", "r.yaml", 5)),
    "two merge keys": (layer(thing("x:\n  <<: {a: 1}\n  <<: {b: 1}")), ("key-repeated", "r.yaml", 7)),
    "null as a key in a JSON patch": (
        layer(thing(), AIMED_PATCH, p="- {op: add, path: /x, value: {null: 1}}"),
        ("key-not-string", "p.yaml", 1),
    ),
    "openapi that is not quite JSON": (
        layer(thing(), "openapi: {path: o.yaml}", o='{"definitions": {},}'),
        ("openapi-invalid", "o.yaml", 1),
    ),
    "a number for a type in openapi": (
        layer(thing(), "openapi: {path: o.yaml}", o="definitions: {a: {type: 1}}"),
        ("openapi-invalid", "o.yaml", 1),
    ),
    "a number in the IAM generator's config": (
        configured("", "IAMPolicyGenerator", "serviceAccount: {projectId: 1}", role="generators"),
        ("field-type", "t.yaml", 5),
    ),
    "a blank subject": (layer(binding("[null]")), ("field-type", "r.yaml", 5)),
    "a created infinity": (
        layer(thing('x: {a: ".inf"}'), copying(("x.a", "x.b"))),
        ("value-invalid", "r.yaml", 5),
    ),
    "a count past 64 bits": (
        layer(deployment(), "replicas: [{name: web, count: 1e30}]"),
        ("field-value", "kustomization.yaml", 2),
    ),
    "a referrer whose version is null": (
        layer("apiVersion: ~\nkind: ServiceAccount\nmetadata: {name: a}\n", ""),
        ("resource-invalid", "r.yaml", 1),
    ),
    "the end of an empty document": (
        layer("apiVersion: v1\nkind: Namespace\nmetadata: {name: a}\n---\n# end\n...\n", ""),
        ("yaml-syntax", "r.yaml", 6),
    ),
    "a repeated key in what is named like a list": (
        layer("apiVersion: x.io/v1\nkind: AllowList\nmetadata: {name: a}\nspec: {a: 1, a: 2}\n", ""),
        ("key-repeated", "r.yaml", 4),
    ),
    "a comma in a former namespace": (
        layer("apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n", "namespace: 'a,b'\nnamePrefix: p"),
        ("field-value", "r.yaml", 1),
    ),
    "a comma in a former name": (
        layer("apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n", "namePrefix: 'a,'\nnameSuffix: s"),
        ("field-value", "r.yaml", 1),
    ),
    "annotations that are an empty list": (
        layer(
            "apiVersion: v1\nkind: Secret\nmetadata: {name: a, annotations: []}\n",
            "commonAnnotations: {c: d}",
        ),
        ("field-type", "r.yaml", 3),
    ),
    "a JSON patch for metadata that is a list": (
        layer(
            "apiVersion: x.io/v1\nkind: AllowList\nmetadata: []\nspec: {a: b}\n",
            "nameSuffix: s\npatchesJson6902: [{path: p.yaml, target: {kind: AllowList, name: '.*'}}]",
            p="- {op: move, from: /spec/a, path: /metadata/namespace}",
        ),
        ("resource-invalid", "r.yaml", 3),
    ),
    "a comma in the first of several namespaces": (
        layer(
            "apiVersion: v1\nkind: Secret\nmetadata: {name: a, namespace: 'a,b'}\n",
            "namespace: c\nnamePrefix: p",
        ),
        ("field-value", "r.yaml", 1),
    ),
    "text in a number": (TEXT_IN_A_NUMBER, ("field-type", "kustomization.yaml", 2)),
    "text in a number that goes through JSON": (
        overlay(TEXT_IN_A_NUMBER, AIMED_PATCH, p="- {op: remove, path: /x}"),
        ("field-type", "kustomization.yaml", 2),
    ),
    "a field created in an empty value": (
        layer(thing("s: text\nx:"), copying(("s", "x.y"))),
        ("field-path", "kustomization.yaml", 2),
    ),
    "text in null": (
        layer(thing("s: text\nx: null"), copying(("s", "x"))),
        ("field-type", "kustomization.yaml", 2),
    ),
    "text in a number that a patch put in quotes": (
        patched_over_quotes("2", copying(("s", "x"))),
        ("field-type", "kustomization.yaml", 3),
    ),
    "a var from infinity that a patch put in quotes": (
        patched_over_quotes(".inf", variable("x")),
        ("field-path", "kustomization.yaml", 3),
    ),
    "a patched origin": (
        layer(
            thing(),
            f"{PATCH}\nbuildMetadata: [originAnnotations]",
            p=thing(metadata="annotations: {config.kubernetes.io/origin: here}"),
        ),
        ("field-type", "r.yaml", 4),
    ),
}


def kustomize(root):
    return subprocess.run([require("kustomize"), "build", root], capture_output=True, text=True)


@pytest.mark.parametrize("name", BUILT)
def test_both_print_the_same(project, name):
    root = project(BUILT[name])
    want, got = kustomize(root), build(root, compat=True)
    assert (want.returncode, got.text) == (0, want.stdout), (want.stderr, got.results)


@pytest.mark.parametrize("name", REFUSED)
def test_both_refuse(project, name):
    files, error = REFUSED[name]
    root = project(files)
    assert kustomize(root).returncode != 0
    assert where(build(root, compat=True).error) == error


@pytest.mark.parametrize(
    "type_name",
    [
        "rbac.authorization.k8s.io/v1/ClusterRole",
        "policy/v1/PodDisruptionBudget",
        "certificates.k8s.io/v1/CertificateSigningRequest",
    ],
)
def test_a_comma_in_a_name_is_refused_only_with_compat(project, type_name):
    root = project(layer(manifest(type_name, "'a,b'"), "namePrefix: p-"))
    assert build(root).get(type_name.rpartition("/")[2])["metadata"]["name"] == "p-a,b"
    assert build(root, compat=True).error.code == "field-value"


def test_a_field_that_is_lost_in_null_is_reported(project):
    root = project(BUILT["a field created in null"])
    assert [where(each) for each in build(root).results] == [("field-ignored", "kustomization.yaml", 2)]


def test_a_note_says_where_kustomize_would_replace_a_list(project):
    fields = f"openapi: {{path: o.yaml}}\n{PATCH}"
    patch = deployment("containers: [{name: a, image: x}]")
    root = project(
        layer(deployment("containers: [{name: a}, {name: b}]"), fields, o="definitions: {}", p=patch)
    )
    assert "name: b" not in kustomize(root).stdout
    assert [where(each) for each in build(root).results] == [("kustomize-loses-data", "p.yaml", 5)]
