"""The rules of a CRD that read `oldSelf`. A real API server confirms each verdict."""

import pytest

from krm.apiserver.validator import Validator
from krm.model.resources.resource import Resource
from krm.model.schema.types import Schema
from tests.apiserver.catalogs import queue_crd


def ruled(schema, rule="self == oldSelf", **more):
    return schema | {"x-kubernetes-validations": [{"rule": rule, **more}]}


TEXT = {"type": "string", "maxLength": 20}
LIST = {"type": "array", "maxItems": 5}
NAMED = {"type": "object", "required": ["name"], "properties": {"name": TEXT, "zone": ruled(TEXT)}}
FIELDS = {
    "region": ruled(TEXT),
    "tier": ruled(TEXT | {"default": "basic"}),
    "size": ruled({"type": "integer"}, "self >= oldSelf"),
    "keep": ruled(TEXT | {"format": "duration"}, "self >= oldSelf"),
    "owner": ruled(TEXT, "!oldSelf.hasValue() || oldSelf.value() == self", optionalOldSelf=True),
    "tags": ruled(LIST | {"items": TEXT, "x-kubernetes-list-type": "set"}),
    "brokers": LIST
    | {"items": NAMED, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]},
    "zones": {"type": "object", "maxProperties": 5, "additionalProperties": ruled(TEXT)},
    "key": TEXT,
}
SPEC = ruled({"type": "object", "properties": FIELDS}, "has(self.key) || !has(oldSelf.key)")
CRD = queue_crd(schema={"type": "object", "properties": {"spec": SPEC}})
A, B = ({"name": name, "zone": name} for name in "ab")
UPDATES = [
    ({"region": "a"}, {"region": "b"}, True),
    ({"region": "a"}, {"region": "a", "size": 1}, False),
    ({}, {"region": "b"}, False),
    ({"region": "a"}, {}, False),
    ({}, {"tier": "basic"}, False),
    ({"tier": "gold"}, {}, True),
    ({"size": 2}, {"size": 3}, False),
    ({"size": 2}, {"size": 1}, True),
    ({"keep": "90m"}, {"keep": "2h"}, False),
    ({"keep": "2h"}, {"keep": "90m"}, True),
    ({}, {"owner": "a"}, False),
    ({"owner": "a"}, {"owner": "b"}, True),
    ({"tags": ["a", "b"]}, {"tags": ["b", "a"]}, False),
    ({"tags": ["a", "b"]}, {"tags": ["a"]}, True),
    ({"brokers": [A, B]}, {"brokers": [B]}, False),
    ({"brokers": [A, B]}, {"brokers": [B | {"zone": "a"}]}, True),
    ({"zones": {"x": "a"}}, {"zones": {"x": "b"}}, True),
    ({"key": "a"}, {}, True),
]


def queue(spec):
    return {"apiVersion": "queues.example/v1", "kind": "Queue", "metadata": {"name": "a"}, "spec": spec}


def refusals(old, new):
    crds = Schema()
    crds.add_crds([Resource(CRD)])
    return Validator("", [crds]).refusals_of_update(Resource(queue(old)), Resource(queue(new)))


@pytest.mark.parametrize(("old", "new", "is_refused"), UPDATES)
def test_an_update(old, new, is_refused):
    assert len(refusals(old, new)) == is_refused


def test_a_placeholder_may_stand_for_the_old_value():
    assert refusals({"region": "a"}, {"region": "${REGION}"}) == []


def test_the_server_agrees(api_server):
    path = "/apis/queues.example/v1/namespaces/default/queues"
    with api_server.serving(CRD):
        for old, new, is_refused in UPDATES:
            metadata = api_server.create(path, queue(old))["metadata"]
            updated = api_server.request("PUT", f"{path}/a", queue(new) | {"metadata": metadata})
            api_server.request("DELETE", f"{path}/a")
            assert updated.ok != is_refused, (old, new)
