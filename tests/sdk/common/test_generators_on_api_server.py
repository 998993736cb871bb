"""A real API server accepts generated Secrets and ConfigMaps, and reads back the newest values."""

import base64
import json
import subprocess
import sys

import pytest

from krm.base.source import Source
from krm.kyaml.read.reader import read_document

TEXTS = {
    "octal": b"012",
    "word": b"yes",
    "float": b"1.20",
    "date": b"2024-01-31",
    "clock": b"1:30",
    "nothing": b"null",
    "empty": b"",
    "spaced": b" a: b # c ",
    "crlf": b"one\r\ntwo\r\n",
    "unicode": "\ufeffgrüße \U0001f511\u0085\u2028".encode(),
    "control": b"\x00\x1b",
    "tls.crt": b"-----BEGIN CERTIFICATE-----\n" + (b"QUJD" * 16 + b"\n") * 3 + b"-----END CERTIFICATE-----\n",
    "on": b"a key that looks like a boolean",
}
BINARY = {"keystore": b"\xff\xfe\x00\x80" * 40}
# A host could mangle these in `stringData`.
WITH_CONTROLS = dict.fromkeys(["crlf", "unicode", "control"], "data")
GENERATORS = {"Secret": "secretGenerator", "ConfigMap": "configMapGenerator"}
SWITCHES = {"Secret": "emitStringData", "ConfigMap": "emitBinaryData"}


def write_layer(folder, kind, values, *, switch, onto=None):
    """A kustomization that generates `values` from files, merging them `onto` a resource if given one."""
    folder.mkdir(exist_ok=True)
    for key, value in values.items():
        (folder / key).write_bytes(value)
    entry = {"name": "settings", "files": list(values), SWITCHES[kind]: switch}
    layer = {"resources": [onto] if onto else [], GENERATORS[kind]: [entry]}
    if onto:
        entry["behavior"] = "merge"
    (folder / "kustomization.yaml").write_text(json.dumps(layer))


def fields_of_texts(field):
    return dict.fromkeys(TEXTS, field) | (WITH_CONTROLS if field == "stringData" else {})


def build(folder):
    """The output, and which field holds each key."""
    command = [sys.executable, "-m", "krm", "build", folder]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    body, _ = read_document(Source("output", output))
    places = [(key, field) for field in ("data", "stringData", "binaryData") for key in body.get(field, {})]
    assert len(dict(places)) == len(places), "a key is in two fields"
    return output, dict(places)


def read_back(server, kind, output):
    """Store the object, from the very bytes that were printed, and fetch its values."""
    objects = f"/api/v1/namespaces/default/{kind.lower()}s"
    path = f"{objects}/{server.create(objects, output)['metadata']['name']}"
    stored = server.get(path)
    server.request("DELETE", path)
    decode = {"data": base64.b64decode if kind == "Secret" else str.encode, "binaryData": base64.b64decode}
    return {key: decode[field](value) for field in decode for key, value in stored.get(field, {}).items()}


@pytest.mark.parametrize(
    ("kind", "switch", "text_field", "binary_field"),
    [
        ("Secret", False, "data", "data"),
        ("Secret", True, "stringData", "data"),
        ("ConfigMap", False, "data", "binaryData"),
        ("ConfigMap", True, "binaryData", "binaryData"),
    ],
)
def test_values_arrive_unchanged(api_server, tmp_path, kind, switch, text_field, binary_field):
    write_layer(tmp_path, kind, TEXTS | BINARY, switch=switch)
    output, fields = build(tmp_path)
    assert fields == fields_of_texts(text_field) | dict.fromkeys(BINARY, binary_field)
    assert read_back(api_server, kind, output) == TEXTS | BINARY


@pytest.mark.parametrize(
    ("kind", "switches", "newest", "old_field", "new_field"),
    [
        ("Secret", (True, False), b"012", "stringData", "data"),
        ("Secret", (False, True), b"012", "data", "stringData"),
        ("Secret", (True, True), BINARY["keystore"], "stringData", "data"),
        ("ConfigMap", (True, False), b"yes", "binaryData", "data"),
        ("ConfigMap", (False, True), b"yes", "data", "binaryData"),
        ("ConfigMap", (False, False), BINARY["keystore"], "data", "binaryData"),
    ],
    ids=lambda value: "bytes" if isinstance(value, bytes) else None,
)
def test_a_merge_keeps_the_newest_value_and_every_other_key(
    api_server, tmp_path, kind, switches, newest, old_field, new_field
):
    changes = {"replaced": newest, "added": newest}
    write_layer(tmp_path / "base", kind, TEXTS | {"replaced": b"old"}, switch=switches[0])
    write_layer(tmp_path / "overlay", kind, changes, switch=switches[1], onto="../base")
    output, fields = build(tmp_path / "overlay")
    assert fields == fields_of_texts(old_field) | dict.fromkeys(changes, new_field)
    assert read_back(api_server, kind, output) == TEXTS | changes


@pytest.mark.parametrize(("switch", "new_field"), [(False, "data"), (True, "stringData")])
def test_a_merge_into_a_hand_written_secret_keeps_its_string_data(api_server, tmp_path, switch, new_field):
    (tmp_path / "secret.yaml").write_text(
        "apiVersion: v1\nkind: Secret\nmetadata: {name: settings}\n"
        "stringData: {pin: '012', replaced: old}\ndata: {encoded: eWVz}\n"
    )
    write_layer(tmp_path, "Secret", {"replaced": b"new"}, switch=switch, onto="secret.yaml")
    output, fields = build(tmp_path)
    assert fields == {"pin": "stringData", "encoded": "data", "replaced": new_field}
    assert read_back(api_server, "Secret", output) == {"pin": b"012", "encoded": b"yes", "replaced": b"new"}
