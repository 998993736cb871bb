"""The smallest input for each way in which krm once differed from kustomize."""

import subprocess

import pytest

from tests.support.building import build
from tests.support.manifests import deployment, layer, manifest, under
from tests.support.peers import require

RBAC = "rbac.authorization.k8s.io/v1"
PATCH = "patches: [{path: p.yaml}]"
JSON_PATCH = "patches: [{path: p.yaml, target: {name: a}}]"
LINKED = under("base", layer(deployment(), "commonLabels: {app: old}\ncommonAnnotations: {note: old}"))


def thing(rest="", metadata=""):
    return manifest("x.io/v1/Thing", "a", rest, metadata)


def over_base(fields, **files):
    return layer("", fields, **files) | {"kustomization.yaml": f"resources: [base]\n{fields}"}


def replacing(path, value="new", select="kind: Thing"):
    return (
        f"replacements: [{{sourceValue: {value}, targets: [{{select: {{{select}}}, fieldPaths: [{path}]}}]}}]"
    )


CASES = {
    "colons in brackets": layer(thing('x: [http://a:1/b, a :b, --a="b":c, {image: nginx:1.25}]')),
    "an escaped single quote": layer(thing('x: "a\\\'b"')),
    "a tab before a second comment": layer(thing("x: 1\n# a\n\t# b\nz: 2")),
    "a comment touching a separator": layer(thing("---#c")),
    "files with BOMs joined": layer(thing() + "---\n\ufeffkind: B\nmetadata: {name: b}\n"),
    "numbers": layer(thing("x: [0o17, 089, 1_0, -0.0, 1e3, 1e21, 1234567.5, 18446744073709551616, 1e400]")),
    "infinity": layer(thing("x: .inf")),
    "dates": layer(thing("a: 2001-1-2\nb: 2001-01-02 03:04:05\nc: 2001-02-30\nd: [2001-01-02T03:04:05.10Z]")),
    "a folded block with an indented line": layer(thing("x: >\n  a\n    b\n  c\ny: >+\n  a\n")),
    "a folded block that starts indented": layer(thing("x: >2\n   a\n  b\n\n  c\n\n\n  d")),
    "vars unfold a block": layer(
        manifest("Pod", "a", "spec:\n  containers:\n  - args:\n    - >\n      a\n        b"),
        "vars: [{name: V, objref: {apiVersion: v1, kind: Pod, name: a}}]",
    ),
    "a file that starts with a BOM": layer(
        "", "configMapGenerator: [{name: a, files: [f.yaml]}]", f="\ufeffa é\r\n"
    ),
    "a list of a kind goes through JSON": layer(
        "kind: ThingList\nitems: [{kind: Thing, metadata: {name: a, annotations: {v: 1.10}}, x: {a: }}]"
    ),
    "a number as a generated key": layer("", "configMapGenerator: [{name: a, literals: [10=x]}]"),
    "a number as an annotation key": layer(thing(metadata='annotations: {"10": x}')),
    "a number as a label key": layer(thing(), 'labels: [{pairs: {"10": x}}]'),
    "a repeated annotation": layer(thing(metadata="annotations: {a: x, a: z}")),
    "a repeated key in a patch": layer(thing("x: 1"), PATCH, p=thing("x: 2\nx: 3")),
    "labels follow a label": LINKED | over_base("labels: [{pairs: {app: new}}]"),
    "labels follow a patch": LINKED
    | over_base(PATCH, p=deployment(metadata="labels: {app: new}, annotations: {note: new}")),
    "labels follow a replacement": LINKED | over_base(replacing("metadata.labels.app", select="name: web")),
    "buildMetadata parts annotations": LINKED
    | over_base(
        f"{PATCH}\nbuildMetadata: [managedByLabel]", p=deployment(metadata="annotations: {note: new}")
    ),
    "a JSON patch parts labels": LINKED
    | over_base(
        "patches: [{path: p.yaml, target: {name: web}}]\nlabels: [{pairs: {app: new}}]",
        p="- {op: add, path: /x, value: 1}",
    ),
    "a JSON patch rewrites numbers": layer(
        thing(metadata="annotations: {hex: 0x1F, zero: -0.0}"),
        JSON_PATCH,
        p="- {op: add, path: /metadata/annotations/big, value: 2000000}",
    ),
    "a JSON patch takes odd paths": layer(
        thing("l: [a, b]"),
        JSON_PATCH,
        p="- {op: add, path: /l/-1, value: c}\n- {op: remove, path: /l/-3}\n"
        "- {op: replace, path: x/y, value: yes}",
    ),
    "a move to the end of its own list": layer(
        thing("l: [a, b]"), JSON_PATCH, p="- {op: move, from: /l/0, path: /l/-}"
    ),
    "brackets mean strict JSON": layer(thing(), JSON_PATCH, p="[{op: add, path: /x, value: 1}]"),
    "replace at the top does nothing": layer(thing("x: 1"), PATCH, p=thing("$patch: replace\ny: 2")),
    "replace in a new list of values": layer(
        manifest("Secret", "a"), PATCH, p=manifest("Secret", "a", metadata="finalizers: [{$patch: replace}]")
    ),
    "a port without a number": layer(
        manifest("Service", "a"), PATCH, p=manifest("Service", "a", "spec: {ports: [{name: a}, {port: 443}]}")
    ),
    "only empty strategic merge patches": layer(thing(), "patchesStrategicMerge: [p.yaml]", p="# none\n"),
    "one empty strategic merge patch": layer(
        thing(), "patchesStrategicMerge: [p.yaml, q.yaml]", p="# none\n", q=thing("x: 1")
    ),
    "an unknown patch option": layer(thing(), "patches: [{path: p.yaml, options: {x: true}}]", p=thing()),
    "a big number in a hash": layer(
        "",
        f"secretGenerator: [{{name: a}}]\n{PATCH}",
        p=manifest("Secret", "a", "data: {n1: 9007199254740993}"),
    ),
    "default is not an absent namespace": layer(thing("x: old"), replacing("x", select="namespace: default")),
    "a patch quotes a number that a replacement created": under(
        "base", layer(thing(), replacing("x", '"7"').replace("]}]}]", "], options: {create: true}}]}]"))
    )
    | over_base(PATCH, p=thing()),
    "text replaces a boolean annotation": layer(
        thing(metadata="annotations: {a: false}"), replacing("metadata.annotations.a")
    ),
    "an empty label has no quotes to pass on": under("base", layer(thing(), 'commonLabels: {a: ""}'))
    | over_base(PATCH, p=thing(metadata="labels: {a: 1.20}")),
    "null has no quotes to pass on": layer(
        manifest("apps/v1/Deployment", "a", "spec: {replicas: null}"),
        f"{PATCH}\nreplicas: [{{name: a, count: 3}}]",
        p=manifest("apps/v1/Deployment", "a", 'spec: {replicas: "2"}'),
    ),
    "a patch gives two resources one name": layer(
        thing() + manifest("x.io/v1/Thing", "b"),
        "patches: [{path: p.yaml, target: {}, options: {allowNameChange: true}}]",
        p=thing(metadata="annotations: {config.kubernetes.io/local-config: x}"),
    ),
    "replacing all annotations takes the wish for a hash": layer(
        thing(metadata="annotations: {a: b}"),
        "configMapGenerator: [{name: a}]\n"
        "replacements: [{source: {kind: Thing, fieldPath: metadata.annotations},"
        " targets: [{select: {kind: ConfigMap}, fieldPaths: [metadata.annotations]}]}]",
    ),
    "a folded block in a plugin's config": layer(
        thing(),
        "transformers: [t.yaml]",
        t=manifest(
            "builtin/LabelTransformer",
            "t",
            "fieldSpecs: [{path: x, create: true}]\nlabels:\n  k: >+\n    a\n",
        ),
    ),
    "a replacement without targets": layer(thing(), "replacements: [{sourceValue: a, targets: []}]"),
    "a replacement into YAML": layer(
        thing('f: |\n  a:\n      b: "1" # one\n\n  # list\n  l:\n    - [x,  y]'), replacing("f.a.b")
    ),
    "a replacement into JSON": layer(thing('f: \'{"z": "<", "a": {"b": "x"}}\''), replacing("f.a.b")),
    "a blank subject namespace": layer(
        manifest(f"{RBAC}/RoleBinding", "a", "subjects: [{kind: ServiceAccount, name: a, namespace: null}]")
    ),
    "a subject's namespace that is a map": layer(
        manifest(f"{RBAC}/RoleBinding", "a", "subjects: [{kind: ServiceAccount, name: a, namespace: {}}]")
    ),
    "a rename onto a local-config resource": layer(
        thing()
        + manifest("x.io/v1/Thing", "new", metadata="annotations: {config.kubernetes.io/local-config: x}"),
        replacing("metadata.name"),
    ),
    "a subject that is text": layer(manifest(f"{RBAC}/RoleBinding", "a", "subjects: [a]"), "namespace: one"),
    "a reference without a name": layer(
        manifest(f"{RBAC}/ClusterRoleBinding", "a", "subjects: [{kind: User}]")
    ),
    "a transformer is the origin of what has none": layer(
        thing(),
        f"{JSON_PATCH}\nbuildMetadata: [originAnnotations]",
        p="- {op: add, path: /metadata/annotations, value: {a: b}}",
    ),
    "a blank annotation among stamps": layer(
        thing(metadata="annotations: {a: }"), f"{PATCH}\nbuildMetadata: [transformerAnnotations]", p=thing()
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_same_as_kustomize(project, name):
    root = project(CASES[name])
    want = subprocess.run([require("kustomize"), "build", root], capture_output=True)
    got = build(root, compat=True)
    assert got.text == (None if want.returncode else want.stdout.decode()), (want.stderr, got.results)
