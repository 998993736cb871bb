"""What the functions do across a process boundary, under each host."""

import json
from base64 import b64decode

import pytest

import krm_functions
from krm.sdk import InputError
from krm.sdk.testing import run_function
from tests.functions.test_kustomize import build as kustomize_build
from tests.functions.test_kustomize import overlay, plugin
from tests.support.building import build
from tests.support.manifests import deployment, manifest
from tests.support.protocol import documents

ZONE = manifest("maps.example/v1/Zone", "north")
ZONE_TYPE = {"group": "maps.example", "version": "v1", "kind": "Zone"}
OPENAPI = {"paths": {"/apis/maps.example/v1/zones": {"get": {"x-kubernetes-group-version-kind": ZONE_TYPE}}}}
CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "zones.maps.example"},
    "spec": {"group": "maps.example", "names": {"kind": "Zone"}, "scope": "Cluster"},
}
FILES = {"zone.yaml": ZONE, "api.json": json.dumps(OPENAPI), "crd.yaml": "---\n" + json.dumps(CRD)}
HINTS = [{"crds": ["crd.yaml"]}, {"crds": [CRD]}, {"openapi": {"path": "api.json"}}, {"openapi": OPENAPI}]
PODS = deployment("containers: [{name: a, image: 'shop/a:1'}, {name: b, image: 'shop/b:1'}]")


def run(name, text, **config):
    return run_function(krm_functions.load(name), text, config)


def codes(output):
    return [each.code for each in output.diagnostics]


@pytest.mark.parametrize("hints", HINTS)
def test_scope_comes_from_the_config_under_every_host(project, monkeypatch, hints):
    root = project(FILES)
    config = plugin("NamespaceTransformer", namespace="prod", **hints)
    reply = kustomize_build(root, {"resources": ["zone.yaml"], "transformers": [config]})
    assert (reply.stderr, documents(reply.text)) == ("", documents(ZONE))
    assert build(root).text == reply.text
    monkeypatch.chdir(root)
    assert run("namespace", ZONE, namespace="prod", **hints).text == ZONE


@pytest.mark.parametrize(
    ("hints", "code"),
    [
        ({"openapi": {"file": "api.json"}}, "openapi-invalid"),
        ({"openapi": {"path": "crd.yaml"}}, "openapi-invalid"),
        ({"openapi": {"path": "api.json", "version": "1"}}, "openapi-invalid"),
        ({"openapi": {"path": ["api.json"]}}, "field-type"),
        ({"openapi": {"path": "none.json"}}, "path-missing"),
        ({"crds": ["zone.yaml"]}, "crd-missing"),
        ({"crds": [{"path": "crd.yaml"}]}, "crd-missing"),
    ],
)
def test_a_hint_that_says_nothing_is_refused(project, monkeypatch, hints, code):
    monkeypatch.chdir(project(FILES))
    with pytest.raises(InputError) as caught:
        run("namespace", ZONE, namespace="prod", **hints)
    assert caught.value.code == code and "mount" not in caught.value.help


@pytest.mark.parametrize("field", ["generators", "transformers"])
def test_no_merge_loses_string_data_in_silence(package, field):
    first = plugin("SecretGenerator", name="db", emitStringData=True, literals=["a=1", "b=1"])
    second = plugin("SecretGenerator", name="db", behavior="merge", literals=["b=2"])
    reply = kustomize_build(package, overlay(package, {"generators": [first]}) | {field: [second]})
    (secret,) = (each for each in documents(reply.text) if each["kind"] == "Secret")
    if field == "generators":
        assert "warning[generator-merge-loss]" in reply.stderr and "transformers:" in reply.stderr
    else:
        assert (secret["stringData"], reply.stderr) == ({"a": "1"}, "")


def test_a_value_reaches_the_cluster_whole_through_kustomize(tmp_path):
    values = [
        "a\x85b",
        "a\x7f",
        "\x1b[0m",
        "a\u2028b\n",
        "\ufeffa",
        "a\r\nb",
        "\ta\nb",
        "\n\ta",
        "a\n\tb é\n",
    ]
    for index, value in enumerate(values):
        (tmp_path / f"k{index}").write_bytes(value.encode())
    config = plugin("SecretGenerator", emitStringData=True, files=[f"k{i}" for i in range(len(values))])
    (secret,) = documents(kustomize_build(tmp_path, {"generators": [config]}).text)
    decoded = {key: b64decode(text).decode() for key, text in secret["data"].items()}
    assert list((decoded | secret["stringData"]).values()) == values
    assert list(secret["stringData"].values()) == values[-1:]


@pytest.mark.parametrize(
    ("tag", "is_valid"),
    [
        *((tag, False) for tag in ("fix/login", "1.2.0+build7", "-rc1", "v 1", "é", "a" * 129)),
        *((tag, True) for tag in ("v1.2_rc-1", "1@sha256:abc", "${TAG}", "<tag>", "{{ .tag }}")),
    ],
)
def test_a_tag_that_no_registry_can_hold_is_reported(tag, is_valid):
    output = run("image", PODS, imageTag={"name": "shop/a", "newTag": tag})
    assert codes(output) == ([] if is_valid else ["image-tag-invalid"])


def test_one_config_sets_several_images():
    images = [{"name": "shop/a", "newTag": "2"}, {"name": "shop/b", "newName": "shop/c"}]
    output = run("image", PODS, images=images)
    containers = output.resources[0]["spec"]["template"]["spec"]["containers"]
    assert ([each["image"] for each in containers], codes(output)) == (["shop/a:2", "shop/c:1"], [])


@pytest.mark.parametrize("path", ["spec.size", "spec.parts.3.size", "spec.parts.[name=x].size"])
def test_apply_replacements_skips_an_absent_field(path):
    config = {"replacements": [{"sourceValue": "x", "targets": [{"select": {}, "fieldPaths": [path]}]}]}
    text = manifest("maps.example/v1/Zone", "north", "spec: {parts: [{name: a}]}")
    output = run("apply-replacements", text, **config)
    assert (output.text, codes(output)) == (text, ["replacement-unmatched"])
    with pytest.raises(InputError):
        run("replacements", text, **config)


@pytest.mark.parametrize("value", ["0041275", "1.10", "true", "no", "12e3"])
def test_apply_setters_keeps_a_string_where_kubernetes_needs_one(value):
    text = (
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\n  labels:\n    a: x # kpt-set: ${v}\n"
        "data:\n  b: x # kpt-set: ${v}\nimmutable: false # kpt-set: ${fixed}\n"
    )
    output = run("apply-setters", text, setters={"v": value, "fixed": "true"})
    assert output.text.count(f'"{value}"') == 2 and output.resources[0]["immutable"] is True


def test_set_namespace_says_what_it_skips():
    assert codes(run("set-namespace", ZONE, namespace="prod")) == ["namespace-skipped"]
    assert codes(run("set-namespace", ZONE, namespace="prod", crds=[CRD])) == []


@pytest.mark.parametrize(
    ("name", "text", "config"),
    [
        ("namespace", ZONE + manifest("cert-manager.io/v1/ClusterIssuer", "i"), {"namespace": "a"}),
        ("image", PODS + ZONE + "spec: {image: 'shop/a:1'}", {"imageTag": {"name": "shop/a", "newTag": "2"}}),
        ("name-affix", manifest("Secret", "s") + ZONE + "spec: {secretName: s}", {"prefix": "a-"}),
    ],
)
def test_advice_in_a_pipe_names_no_kustomization(name, text, config):
    (diagnostic,) = run(name, text, **config).diagnostics
    assert diagnostic.help and not any(word in diagnostic.help for word in ("--", "configurations:"))


@pytest.mark.parametrize("kind", ["Grow", "NamespaceTransformer"])
def test_a_function_annotation_wins(project, krm, kind):
    config = plugin(kind).replace("krm-fn", "./own.sh")
    root = project({"zone.yaml": ZONE, "own.sh": "#!/bin/sh\nsed s/north/south/", "config.json": config})
    (root / "own.sh").chmod(0o755)
    project({"kustomization.yaml": "resources: [zone.yaml]\ntransformers: [config.json]"})
    assert "error[function-disabled]" in krm("build").stderr
    assert "name: south" in krm("build", "--enable-alpha-plugins", "--enable-exec").stdout
