"""The functions as plugins of the real kustomize, compared with its built-in ones."""

import json

import pytest

from tests.support.peers import require
from tests.support.protocol import execute

RESOURCES = {"resources": ["app.yaml", "cluster.yaml"]}
LOGIN = {"name": "login", "namespace": "dev", "literals": ["user=admin"]}
SETTINGS = {"name": "settings", "namespace": "dev", "literals": ["a=1", "b=1"]}


def plugin(kind, **fields):
    metadata = {"name": "plugin", "annotations": {"config.kubernetes.io/function": "exec: {path: krm-fn}"}}
    return json.dumps({"apiVersion": "krm/v1", "kind": kind, "metadata": metadata} | fields, indent=1)


def build(folder, kustomization):
    (folder / "kustomization.yaml").write_text(json.dumps(kustomization))
    return execute(require("kustomize"), "build", "--enable-alpha-plugins", "--enable-exec", folder)


def assert_same(folder, base, ours, built_in):
    expected = build(folder, base | built_in)
    assert expected.status == 0, expected.stderr
    assert build(folder, base | ours) == (expected.text, "", 0)


def overlay(package, base):
    (package / "base").mkdir()
    for name in RESOURCES["resources"]:
        (package / name).rename(package / "base" / name)
    (package / "base" / "kustomization.yaml").write_text(json.dumps(RESOURCES | base))
    return {"resources": ["base"]}


def test_references_follow_a_move_and_a_rename(package):
    transformers = [
        plugin("NamespaceTransformer", namespace="prod"),
        plugin("PrefixSuffixTransformer", prefix="a-", suffix="-z"),
        plugin("ImageTagTransformer", imageTag={"name": "nginx", "newTag": "2"}),
    ]
    built_in = {"namespace": "prod", "namePrefix": "a-", "nameSuffix": "-z"}
    built_in["images"] = [{"name": "nginx", "newTag": "2"}]
    assert_same(package, RESOURCES | {"secretGenerator": [LOGIN]}, {"transformers": transformers}, built_in)


def test_a_cluster_scoped_kind_that_kustomize_does_not_know_is_followed(tmp_path):
    group = "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy"
    (tmp_path / "policy.yaml").write_text(
        f"{group}\nmetadata: {{name: p}}\n---\n"
        f"{group}Binding\nmetadata: {{name: b}}\nspec: {{policyName: p}}\n"
    )
    ours = {"transformers": [plugin("PrefixTransformer", prefix="x-")]}
    assert_same(tmp_path, {"resources": ["policy.yaml"]}, ours, {"namePrefix": "x-"})


@pytest.mark.parametrize("field", ["generators", "transformers"])
@pytest.mark.parametrize("resources", [RESOURCES, {}], ids=["with resources", "alone"])
def test_the_host_hashes_a_generated_name(package, field, resources):
    ours = {field: [plugin("SecretGenerator", **LOGIN)]}
    assert_same(package, resources, ours, {"secretGenerator": [LOGIN]})


@pytest.mark.parametrize("field", ["generators", "transformers"])
@pytest.mark.parametrize("behavior", ["merge", "replace"])
def test_a_generator_changes_that_of_a_base(package, field, behavior):
    base = overlay(package, {"namePrefix": "x-", "generators": [plugin("ConfigMapGenerator", **SETTINGS)]})
    change = SETTINGS | {"behavior": behavior, "literals": ["b=2"]}
    assert_same(
        package, base, {field: [plugin("ConfigMapGenerator", **change)]}, {"configMapGenerator": [change]}
    )


def test_string_data_is_merged_under_transformers_and_refused_under_generators(package):
    base = overlay(package, {"generators": [plugin("SecretGenerator", emitStringData=True, **LOGIN)]})
    change = LOGIN | {"behavior": "merge", "literals": ["password=x"], "emitStringData": True}
    merged = build(package, base | {"transformers": [plugin("SecretGenerator", **change)]})
    assert merged.item("Secret")["stringData"] == {"user": "admin", "password": "x"}
    assert f"secretName: {merged.item('Secret')['metadata']['name']}\n" in merged.text
    assert "secretName: login\n" not in merged.text

    refused = build(package, base | {"generators": [plugin("SecretGenerator", **change)]})
    assert (refused.status, refused.text) == (1, "")
    assert "under transformers:" in refused.stderr


def test_vars_leaves_no_annotation_of_its_own(package):
    variable = {"name": "HOOK", "objref": {"apiVersion": "v1", "kind": "Service", "name": "hook"}}
    reply = build(package, RESOURCES | {"transformers": [plugin("VarTransformer", vars=[variable])]})
    assert reply.text == build(package, RESOURCES).text
    assert "info[var-unused]" in reply.stderr


def test_a_failure_fails_the_build_and_is_shown(package):
    scale = plugin("ReplicaCountTransformer", replica={"name": "wbe", "count": 2})
    reply = build(package, RESOURCES | {"transformers": [scale]})
    assert (reply.status, reply.text) == (1, "")
    assert 'error[target-missing]: no workload is called "wbe"' in reply.stderr
