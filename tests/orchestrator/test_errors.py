"""A mistake gives one error, with its true file and line."""

import pytest

from tests.support.building import build, where
from tests.support.manifests import deployment, layer, manifest, under

K = "kustomization.yaml"
POD = manifest("Pod", "a")
SECRET = manifest("Secret", "s", "stringData: {password: hunter2}")
INLINE = "patches:\n- target: {kind: Secret}\n  patch: |\n"
TO_POD = "targets: [{select: {kind: Pod}, fieldPaths: [x]}]"

MISTAKES = [
    (
        "yaml-syntax",
        "r.yaml",
        12,
        layer(POD + manifest("Secret", "b", "data:\n  k: hunter2\n   bad: indent")[:-1]),
    ),
    ("yaml-syntax", "r.yaml", 5, layer(manifest("Secret", "b", 'a: "hunter2\nb: c\nd: e'))),
    ("yaml-syntax", "r.yaml", 5, layer(manifest("Pod", "a", "x: \x07"))),
    ("yaml-syntax", K, 6, layer(SECRET, INLINE + "    - op: add\n     path: /x")),
    ("yaml-syntax", "r.yaml", 1, layer(f"```yaml\n{POD}```")),
    ("yaml-syntax", "r.yaml", 5, layer(manifest("Pod", "a", "x:\xa01\nz: 2"))),
    ("yaml-tab", "r.yaml", 6, layer(manifest("Pod", "a", "spec:\n\tx: 1"))),
    (
        "yaml-merge-conflict",
        "r.yaml",
        5,
        layer(manifest("Pod", "a", "<<<<<<< HEAD\nx: 1\n=======\nx: 2\n>>>>>>> main")),
    ),
    ("yaml-template", "r.yaml", 5, layer(manifest("Pod", "a", "x: {{ .Values.x }}"))),
    ("yaml-template", "r.yaml", 5, layer(manifest("Pod", "a", "{% if x %}\nx: 1\n{% endif %}"))),
    ("yaml-template", "r.yaml", 5, layer(manifest("Pod", "a", "{{- if .Values.x }}\nx: 1\n{{- end }}"))),
    (
        "yaml-template",
        "r.yaml",
        6,
        layer(manifest("Pod", "a", 'x:\n  {{- include "x" . | nindent 2 }}\n  y: 1')),
    ),
    ("yaml-alias", "r.yaml", 5, layer(manifest("Pod", "a", "x: *hunter2"))),
    ("file-encoding", "r.yaml", 5, layer(POD.encode()[:-1] + b"x: caf\xe9\n")),
    ("key-repeated", "r.yaml", 6, layer(manifest("Pod", "a", "x: 1\nx: 2"))),
    ("key-not-string", "r.yaml", 5, layer(manifest("ConfigMap", "a", "data: {80: x}"))),
    ("value-invalid", "r.yaml", 5, layer(manifest("Pod", "a", "x: .nan"))),
    ("resource-invalid", "r.yaml", 7, layer(POD + "---\nkind: Pod\n")),
    ("resource-duplicate", "r.yaml", 7, layer(POD + POD)),
    (
        "resource-duplicate",
        "r.yaml",
        7,
        layer(POD + manifest("Pod", "a", metadata="namespace: b"), "namespace: c"),
    ),
    ("field-unknown", K, 4, layer(POD, "images:\n- name: a\n  newtga: b")),
    ("field-type", K, 4, layer(POD, "images:\n- name: a\n  newTag: 1.2")),
    ("field-type", K, 2, layer(POD, "secretGenerator: [{name: a, literals: [password: hunter2]}]")),
    ("field-value", K, 2, layer(POD, "secretGenerator: [{name: a, literals: [hunter2]}]")),
    ("key-repeated", K, 2, layer(POD, "secretGenerator: [{name: a, literals: [a=hunter2, a=hunter2]}]")),
    ("kustomization-empty", K, 1, {K: "# nothing\n"}),
    ("kustomization-missing", K, 1, {K: "resources: [sub]", "sub/r.yaml": POD}),
    (
        "kustomization-ambiguous",
        K,
        1,
        {K: "resources: [sub]", "sub/Kustomization": ""} | under("sub", layer(POD)),
    ),
    ("kustomization-kind", K, 1, {K: "components: [sub]"} | under("sub", layer(POD))),
    ("target-missing", "p.yaml", 2, layer(POD, "patches: [{path: p.yaml}]", p=manifest("Pod", "b"))),
    ("target-missing", K, 2, layer(deployment(), "replicas: [{name: wbe, count: 1}]")),
    ("target-ambiguous", K, 2, layer(POD + SECRET, f"replacements: [{{source: {{}}, {TO_POD}}}]")),
    (
        "patch-failed",
        K,
        6,
        layer(SECRET, INLINE + "    - {op: add, path: /x}\n    - {op: remove, path: /stringData/x}"),
    ),
    (
        "patch-failed",
        K,
        5,
        layer(SECRET, INLINE + "    - {op: test, path: /stringData/password, value: hunter22}"),
    ),
    (
        "patch-failed",
        "p.yaml",
        5,
        layer(SECRET, "patches: [{path: p.yaml}]", p=manifest("Secret", "s", "stringData: hunter2")),
    ),
    ("pattern-invalid", K, 2, layer(POD, 'patches: [{patch: "[]", target: {name: "*"}}]')),
    ("selector-invalid", K, 2, layer(POD, "patches: [{path: p.yaml, target: {labelSelector: a b}}]", p=POD)),
    (
        "field-type",
        K,
        2,
        layer(
            manifest("Pod", "a", "x: 1") + SECRET,
            f"replacements: [{{source: {{kind: Secret, fieldPath: stringData.password}}, {TO_POD}}}]",
        ),
    ),
    (
        "function-unknown",
        "t.yaml",
        3,
        layer(POD, "transformers: [t.yaml]", t=manifest("krm/v1/Nothing", "a")),
    ),
    (
        "validator-changed",
        "t.yaml",
        2,
        layer(POD, "validators: [t.yaml]", t=manifest("krm/v1/SetNamespace", "a", "namespace: b")),
    ),
    (
        "fieldspec-conflict",
        "t.yaml",
        1,
        layer(POD, "configurations: [t.yaml]", t="commonLabels: [{path: metadata/labels}]"),
    ),
]


@pytest.mark.parametrize(("code", "file", "line", "files"), MISTAKES, ids=[each[0] for each in MISTAKES])
def test_mistake(project, code, file, line, files):
    error = build(project(files)).error
    assert where(error) == (code, file, line)
    assert "hunter2" not in str(error)


def test_the_command_prints_the_cause_alone(project, krm):
    project(under("base", layer(POD, "namePrefx: a-")) | {K: "resources: [base]"})
    done = krm("build")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == (
        'base/kustomization.yaml:2:1: error[field-unknown]: unknown field "namePrefx"\n'
        '  help: did you mean "namePrefix"?\n'
    )


def test_users_text_cannot_forge_a_line(project, krm):
    project(layer(POD, '"a\\nb.yaml:1:1: \\e[31m": 1'))
    assert krm("build").stderr.splitlines() == [
        'kustomization.yaml:2:1: error[field-unknown]: unknown field "a\\nb.yaml:1:1: \\x1b[31m"'
    ]
