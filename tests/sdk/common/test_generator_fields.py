"""`emitStringData`, `emitBinaryData`, and merges in which a key ends up in exactly one field."""

import base64

import pytest

from tests.support.building import build, where
from tests.support.manifests import layer, manifest

PLAIN, STRING, BINARY = "", "emitStringData: true", "emitBinaryData: true"


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def fields_of(built):
    (found,) = built.objects
    return {key: found[key] for key in ("data", "stringData", "binaryData") if key in found}


def merged(generator, old, new):
    entry = f"{{name: a, behavior: merge, literals: [both=new], {new}}}"
    return {
        "base/kustomization.yaml": f"{generator}: [{{name: a, literals: [kept=k, both=old], {old}}}]",
        "kustomization.yaml": f"resources: [base]\n{generator}: [{entry}]",
    }


def test_text_stays_text_and_the_rest_is_encoded(project):
    certificate = "-----BEGIN-----\nMIIB\n-----END-----\n"
    entry = f"{{name: a, {STRING}, literals: [pin=012, ok=yes], files: [tls.crt, key.der]}}"
    built = build(
        project(
            {"kustomization.yaml": f"secretGenerator: [{entry}]", "tls.crt": certificate, "key.der": b"\xff"}
        )
    )
    assert fields_of(built) == {
        "stringData": {"pin": "012", "ok": "yes", "tls.crt": certificate},
        "data": {"key.der": "/w=="},
    }
    assert 'pin: "012"' in built.text and 'ok: "yes"' in built.text


def test_the_hash_covers_both_fields(project):
    entry = f"secretGenerator: [{{name: a, {STRING}, files: [text, binary]}}]"
    names = {
        build(project({"kustomization.yaml": entry, "text": text, "binary": binary})).get("Secret")[
            "metadata"
        ]["name"]
        for text, binary in [("a", b"\xff"), ("b", b"\xff"), ("a", b"\xfe")]
    }
    assert len(names) == 3


@pytest.mark.parametrize(
    ("generator", "old", "new", "expected"),
    [
        ("secretGenerator", STRING, PLAIN, {"stringData": {"kept": "k"}, "data": {"both": encoded("new")}}),
        ("secretGenerator", PLAIN, STRING, {"data": {"kept": encoded("k")}, "stringData": {"both": "new"}}),
        ("secretGenerator", STRING, STRING, {"stringData": {"kept": "k", "both": "new"}}),
        (
            "configMapGenerator",
            BINARY,
            PLAIN,
            {"binaryData": {"kept": encoded("k")}, "data": {"both": "new"}},
        ),
        (
            "configMapGenerator",
            PLAIN,
            BINARY,
            {"data": {"kept": "k"}, "binaryData": {"both": encoded("new")}},
        ),
    ],
)
def test_the_newest_entry_decides_value_and_field(project, generator, old, new, expected):
    assert fields_of(build(project(merged(generator, old, new)))) == expected


def test_a_hand_written_secret_keeps_its_string_data(project):
    entry = "secretGenerator: [{name: a, behavior: merge, literals: [added=x]}]"
    root = project(layer(manifest("Secret", "a", "stringData: {password: hunter2}"), entry))
    assert fields_of(build(root)) == {"stringData": {"password": "hunter2"}, "data": {"added": encoded("x")}}
    compat = build(root, compat=True)
    assert fields_of(compat) == {"data": {"added": encoded("x")}}
    assert [where(each) for each in compat.warnings] == [("generator-merge-loss", "kustomization.yaml", 2)]
    assert "hunter2" not in str(compat.warnings[0])


def test_compat_leaves_a_key_in_two_fields_and_warns(project):
    entry = "configMapGenerator: [{name: a, behavior: merge, literals: [k=new]}]"
    compat = build(project(layer(manifest("ConfigMap", "a", "binaryData: {k: /w==}"), entry)), compat=True)
    assert fields_of(compat) == {"data": {"k": "new"}, "binaryData": {"k": "/w=="}}
    assert [each.code for each in compat.warnings] == ["generator-merge-loss"]


@pytest.mark.parametrize(
    ("generator", "field"), [("secretGenerator", STRING), ("configMapGenerator", BINARY)]
)
def test_compat_refuses_the_extensions_by_name(project, generator, field):
    error = build(project({"kustomization.yaml": f"{generator}:\n- name: a\n  {field}"}), compat=True).error
    assert where(error) == ("compat-extension", "kustomization.yaml", 3)
    assert field.partition(":")[0] in error.message
