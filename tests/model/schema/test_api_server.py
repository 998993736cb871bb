"""Scope and merge keys, against what a real API server says."""

import json
from contextlib import ExitStack
from functools import cache

import pytest

from krm.base.source import Source
from krm.kyaml.read.reader import read_document
from krm.model.resources.merge import KEYS
from krm.model.schema.types import Schema
from tests.support.api_server import wait_for

GROUP = "scopes.example.com"
SCOPES = {"Fleet": "Cluster", "Ship": "Namespaced"}
CUSTOM_DOCUMENTS = ["/openapi/v2", f"/openapi/v3/apis/{GROUP}/v1"]


def crd(kind):
    member = {"type": "object", "required": ["name"], "properties": {"name": {"type": "string"}}}
    keys = {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]}
    spec = {"type": "object", "properties": {"crew": {"type": "array", "items": member, **keys}}}
    version = {
        "name": "v1",
        "served": True,
        "storage": True,
        "subresources": {"status": {}},
        "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}},
    }
    names = {"kind": kind, "plural": f"{kind.lower()}s"}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{names['plural']}.{GROUP}"},
        "spec": {"group": GROUP, "scope": SCOPES[kind], "names": names, "versions": [version]},
    }


@pytest.fixture(scope="module")
def schema_from(api_server):
    """The schema that the document at a path gives, once the server has published the custom kinds."""

    def is_published(path):
        document = json.dumps(api_server.request("GET", path).body, default=repr)
        return all(f'"kind": "{kind}"' in document for kind in SCOPES)

    def load(path):
        schema = Schema()
        schema.add_openapi(*read_document(Source(path, json.dumps(api_server.get(path)).encode())))
        return schema

    with ExitStack() as stack:
        for kind in SCOPES:
            stack.enter_context(api_server.serving(crd(kind)))
        wait_for(lambda: all(map(is_published, CUSTOM_DOCUMENTS)), "the OpenAPI documents")
        yield cache(load)


def test_the_built_in_table_agrees_on_every_kind_served(api_server):
    served = api_server.builtin_kinds()
    assert {"Pod", "APIService", "DeviceClass", "MutatingAdmissionPolicy"} <= {kind for _, _, kind in served}
    assert {tag: Schema().known_scope(*tag) for tag in served} == served


def test_the_whole_document_agrees_with_discovery(api_server, schema_from):
    served = api_server.builtin_kinds()
    assert {tag: schema_from("/openapi/v2").known_scope(*tag) for tag in served} == served


@pytest.mark.parametrize("path", CUSTOM_DOCUMENTS)
def test_scope_of_custom_kinds(schema_from, path):
    assert schema_from(path).known_scope(GROUP, "v1", "Fleet") is True
    assert schema_from(path).known_scope(GROUP, "v1", "Ship") is False


@pytest.mark.parametrize("path", CUSTOM_DOCUMENTS)
@pytest.mark.parametrize("kind", SCOPES)
def test_merge_keys_of_custom_kinds(schema_from, path, kind):
    rules = schema_from(path).merge_rules(GROUP, "v1", kind)
    assert rules["metadata"]["ownerReferences"] == {KEYS: ["uid"]}
    # A served CRD has list keys but no patch strategy, and without one kustomize replaces the list.
    assert "spec" not in rules


@pytest.mark.parametrize("path", ["/openapi/v2", "/openapi/v3/apis/apps/v1"])
def test_merge_keys_of_built_in_kinds(schema_from, path):
    pod = schema_from(path).merge_rules("apps", "v1", "Deployment")["spec"]["template"]["spec"]
    assert pod["containers"][KEYS] == ["name"]
    assert pod["containers"]["ports"][KEYS] == ["containerPort", "protocol"]
    assert pod["resourceClaims"][KEYS] == ["name"]  # newer than the schema that is built in
    assert "tolerations" not in pod
