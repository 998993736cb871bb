"""kubeconform's keys, as `validate` follows them."""

import json

import pytest

from tests.support.packages import kptfile, run, step
from tests.support.protocol import call

ACCOUNT = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: a}\n"
WIDGET = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nsize: big\n"
BUCKET = "apiVersion: storage.cnrm.cloud.google.com/v1beta1\nkind: StorageBucket\nmetadata: {name: a}\n"
SCHEMA = {"type": "object", "properties": {"size": {"type": "integer"}}}


@pytest.mark.parametrize(
    ("manifests", "pairs", "status"),
    [
        (f"{ACCOUNT}typo: 1\n", "", 0),
        (f"{ACCOUNT}typo: 1\n", "strict=true", 1),
        (f"{ACCOUNT}secrets: 1\n", "kubernetes_version=master", 1),
        (f"{ACCOUNT}secrets: 1\n---\n{BUCKET}", "kubernetes_version=1.33.0 schema_location=default", 1),
        (ACCOUNT, "kubernetes_version=1.33.0 schema_location=default", 0),
        (WIDGET, "", 1),
        (WIDGET, "ignore_missing_schemas=true", 0),
        (WIDGET, "skip_kinds=Gadget,Widget", 0),
        (f"{BUCKET}---\n{ACCOUNT}", "", 0),
        (f"{BUCKET}---\n{WIDGET}", "", 1),
        (ACCOUNT, "strikt=true", 1),
    ],
)
def test_the_keys(manifests, pairs, status):
    reply = call("kubeconform", manifests, *pairs.split())
    assert reply.status == status, reply.stderr


@pytest.mark.parametrize(("secrets", "status"), [([], 0), (1, 1)])
def test_the_items_of_a_list_in_a_package(project, krm, secrets, status):
    account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "a"}, "secrets": secrets}
    listed = {"apiVersion": "v1", "kind": "List", "metadata": {"name": "all"}, "items": [account]}
    project({"Kptfile": kptfile(validators=[step("kubeconform")]), "all.yaml": json.dumps(listed)})
    done = krm("render")
    assert (done.returncode, "secrets" in done.stderr) == (status, bool(status)), done.stderr


@pytest.mark.parametrize(
    ("entry", "flags"),
    [(step("kubeconform", schema_location="schemas"), []), ({"image": "kubeval"}, ["--schemas", "schemas"])],
)
def test_a_render_finds_schemas_in_the_config_and_in_the_flags(entry, flags, project):
    files = {"Kptfile": kptfile(validators=[entry]), "a.yaml": WIDGET, ".krmignore": "schemas/"}
    folder = project(files | {"schemas/example.com/widget_v1.json": json.dumps(SCHEMA)})
    reply = run(folder, "render", *flags)
    assert (reply.status, "a.yaml:4:1: warning[" in reply.stderr) == (0, True), reply.stderr
