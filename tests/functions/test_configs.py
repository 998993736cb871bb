"""The shorthand and kpt's kinds, and what functions do beyond kustomize when they run on their own."""

from pathlib import Path

import pytest

from krm.kyaml.nodes import dig
from tests.support.protocol import call, resource_list

APP = (Path(__file__).parent / "package" / "app.yaml").read_text()
POD_SPEC = ("spec", "template", "spec")
IMAGE = (*POD_SPEC, "containers", 0, "image")
TEMPLATE_ANNOTATIONS = ("spec", "template", "metadata", "annotations")
SELECTOR = ("spec", "selector", "matchLabels")
DIGEST = "sha256:" + "0" * 64


def deployment(function, config, manifests=APP):
    reply = call(function, resource_list(manifests, config))
    assert reply.status == 0, reply.stderr
    return reply.item("Deployment")


@pytest.mark.parametrize(
    ("function", "data", "path", "expected"),
    [
        ("namespace", "namespace: prod", ("metadata", "namespace"), "prod"),
        ("namespace", "name: package", ("metadata", "namespace"), "package"),
        ("namespace", "namespace: prod, namespaceMatcher: other", ("metadata", "namespace"), "dev"),
        ("namespace", "namespace: prod, unsetOnly: 'true'", ("metadata", "namespace"), "dev"),
        ("image", "name: nginx, newTag: 1.20", IMAGE, "nginx:1.20"),
        ("image", "fromRegistry: docker.io, toRegistry: m.example", IMAGE, "m.example/library/nginx:1.27"),
        ("labels", "live: 'yes'", SELECTOR, {"app": "web", "live": "yes"}),
        ("annotations", "port: 80", TEMPLATE_ANNOTATIONS, {"port": "80"}),
        ("name-affix", "suffix: -v2", ("metadata", "name"), "web-v2"),
        ("replicas", "name: web, count: '3'", ("spec", "replicas"), 3),
    ],
)
def test_shorthand(function, data, path, expected):
    assert (
        dig(deployment(function, f"apiVersion: v1\nkind: ConfigMap\ndata: {{{data}}}\n"), *path) == expected
    )


@pytest.mark.parametrize(
    ("function", "config", "path", "expected"),
    [
        ("namespace", "SetNamespace\nnamespace: prod", ("metadata", "namespace"), "prod"),
        (
            "image",
            f"SetImage\nimage: {{name: nginx, newTag: x, digest: '{DIGEST}'}}",
            IMAGE,
            f"nginx@{DIGEST}",
        ),
        ("labels", "SetLabels\nlabels: {a: b}", SELECTOR, {"app": "web", "a": "b"}),
        ("annotations", "SetAnnotations\nannotations: {a: b}", TEMPLATE_ANNOTATIONS, {"a": "b"}),
    ],
)
def test_kpts_kinds(function, config, path, expected):
    assert dig(deployment(function, f"apiVersion: fn.kpt.dev/v1alpha1\nkind: {config}\n"), *path) == expected


def test_image_covers_volumes_and_extra_fields():
    manifests = APP.replace(
        "      volumes:\n", "      helper: nginx\n      volumes:\n        - image: {reference: nginx}\n"
    )
    config = """\
kind: ImageTagTransformer
imageTag: {name: nginx, newTag: "2"}
fieldSpecs: [{path: spec/template/spec/helper}]
"""
    pod = dig(deployment("image", config, manifests), *POD_SPEC)
    assert (pod["helper"], pod["volumes"][0]) == ("nginx:2", {"image": {"reference": "nginx:2"}})


def test_generator_shorthand_takes_settings_files_and_literals(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("from a file\n")
    (tmp_path / "b.env").write_text("B=2\n")
    pairs = "name=login", "emitStringData=true", "disableNameSuffixHash=true", "files=a.txt", "envs=b.env"
    secret = call("secret-generator", APP, *pairs, "user='x,y'", "literals=name=z").item("Secret")
    assert secret["metadata"]["name"] == "login"
    assert secret["stringData"] == {"a.txt": "from a file\n", "B": "2", "user": "'x,y'", "name": "z"}


def test_a_warning_in_an_env_file_has_its_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "app.env").write_text("A=1\nB='hunter2'\n")
    reply = call("secret-generator", resource_list(APP), "name=login", "envs=app.env")
    assert reply.stderr.startswith("app.env:2:1: warning[env-file-quirk]")
    assert reply.results[0]["file"] == {"path": "app.env"}
    assert "hunter2" not in reply.text + reply.stderr


def test_a_patch_file_edits_only_its_lines(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    identity = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web, namespace: dev}\n"
    (tmp_path / "patch.yaml").write_text(identity + "spec: {replicas: 4}\n")
    assert call("patch", APP, "path=patch.yaml").text == APP.replace("replicas: 1", "replicas: 4")


def test_a_reference_in_an_unknown_field_is_reported():
    manifests = "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\n---\n"
    manifests += "apiVersion: example.com/v1\nkind: Backup\nmetadata: {name: b}\nspec: {secretName: login}\n"
    reply = call("name-affix", resource_list(manifests), "prefix=x-")
    assert (reply.status, reply.codes) == (0, ["reference-stale"])
