"""What kpt sends, recorded from `kpt fn render`, so that this is covered where kpt is not installed."""

import re
from pathlib import Path

from krm.kyaml.nodes import dig
from tests.support.protocol import call

REQUEST = (Path(__file__).parent / "recorded" / "kpt-render.yaml").read_text()
PATH = "internal.config.kubernetes.io/path"


def generate(text, *pairs):
    reply = call("secret-generator", text, "name=login", *pairs)
    assert reply.status == 0, reply.stderr
    return reply


def mounted_secret(reply):
    return dig(reply.item("Deployment"), "spec", "template", "spec", "volumes", 0, "secret", "secretName")


def test_only_the_namespaces_change_and_the_packages_own_files_do_not():
    assert call("namespace", REQUEST) == (REQUEST.replace("namespace: dev", "namespace: prod"), "", 0)


def test_a_local_config_item_can_be_read():
    config = """\
functionConfig:
  kind: ReplacementTransformer
  replacements:
  - source: {name: notes, fieldPath: data.replicas}
    targets: [{select: {kind: Deployment}, fieldPaths: [spec.replicas]}]
"""
    reply = call("replacements", REQUEST.partition("functionConfig:")[0] + config)
    assert "    replicas: 5 # one is enough here\n" in reply.text


def test_an_error_in_the_config_names_its_file():
    reply = call("namespace", REQUEST.removesuffix("namespace: prod\n") + "namespce: prod\n")
    assert reply.stderr.startswith("set-namespace.yaml: error[field-unknown]")
    assert reply.results[0]["file"]["path"] == "set-namespace.yaml"


def test_a_generator_hashes_and_leaves_no_history():
    reply = generate(REQUEST, "namespace=dev", "a=1")
    metadata = reply.item("Secret")["metadata"]
    assert re.fullmatch(r"login-\w{10}", metadata["name"])
    assert mounted_secret(reply) == metadata["name"]
    assert metadata["annotations"] == {
        "krm/generated": "dev/login",
        PATH: "secret_dev_login.yaml",
        "config.kubernetes.io/path": "secret_dev_login.yaml",
    }
    assert "previousNames" not in reply.text


def test_a_generator_replaces_its_earlier_output():
    first = generate(REQUEST, "namespace=dev", "a=1").text
    assert generate(first, "namespace=dev", "a=1").text == first
    assert generate(first, "namespace=dev", "b=2").text == generate(REQUEST, "namespace=dev", "b=2").text


def test_references_reach_a_generated_item_once_both_are_in_one_namespace():
    moved = call("namespace", generate(REQUEST, "a=1").text)
    assert mounted_secret(moved) == moved.item("Secret")["metadata"]["name"]
    changed = generate(moved.text, "a=2")
    assert changed.item("Secret")["metadata"]["namespace"] == "prod"
    assert mounted_secret(moved) != mounted_secret(changed) == changed.item("Secret")["metadata"]["name"]


def test_the_output_of_a_subpackages_generator_is_not_replaced():
    moved = call("namespace", generate(REQUEST, "a=1").text).text
    marker = "      krm/generated: login\n"
    nested = moved.replace(
        marker, marker + "      internal.config.kubernetes.io/package-path: /packages/shop/db\n"
    )
    secrets = [item["data"] for item in generate(nested, "b=2").items if item.get("kind") == "Secret"]
    assert secrets == [{"a": "MQ=="}, {"b": "Mg=="}]
