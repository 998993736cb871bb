"""A real API server, given the hardened CRD of a profile, must agree with `flux-validate`."""

import pytest

from tests.apiserver.flux.examples import EXAMPLES, MINIMAL, PROFILES, Example
from tests.apiserver.flux.running import HEAD, VALID, errors, hardened_crd, spec_schema
from tests.support.api_server import wait_for

OBJECTS = "/apis/kustomize.toolkit.fluxcd.io/v1/namespaces/default/kustomizations"
SAMPLES = {"string": "a", "boolean": True, "array": [], "object": {}}


@pytest.fixture(scope="module", params=PROFILES)
def profile(request, api_server):
    with api_server.serving(hardened_crd(request.param)):
        wait_for(lambda: api_server.dry_run(OBJECTS, MINIMAL).ok, "the CRD to take objects")
        yield request.param


def accepts(server, document):
    response = server.dry_run(OBJECTS, document.encode() if isinstance(document, str) else document)
    assert response.status in (201, 400, 422), response.body
    return response.ok


def test_the_server_agrees_on_every_example(api_server, profile):
    disputed = [
        str(example)
        for example in EXAMPLES
        if example.server_can_judge and accepts(api_server, example.body) != example.is_valid(profile)
    ]
    assert disputed == []


def fields_in(schema, field):
    yield field, schema["type"]
    for name, child in schema.get("properties", {}).items():
        yield from fields_in(child, f"{field}.{name}")
    for keyword, suffix in (("items", "[]"), ("additionalProperties", ".*")):
        if keyword in schema:
            yield from fields_in(schema[keyword], field + suffix)


def test_the_server_agrees_on_the_type_and_need_of_every_field_of_its_crd(api_server, profile):
    examples = [
        Example(field, value, None, True)
        for field, kind in fields_in(spec_schema(hardened_crd(profile)), "spec")
        for value in (SAMPLES[kind], None, 1)
    ]
    disputed = [
        str(example)
        for example in examples
        if accepts(api_server, example.body) == bool(errors(example.body, profile=profile))
    ]
    assert disputed == ["spec.healthCheckExprs[].kind=None"]  # optional since controller 1.9


@pytest.mark.parametrize(
    ("text", "is_valid"),
    [
        (HEAD + "  interval: 10m\n  prune: yes\n  wait: Off\n", True),
        (HEAD + "  interval: 10m\n  prune: 'true'\n", False),
        (HEAD + "  interval: 10m\n  prune:\n", False),
        (VALID + "  path:\n  timeout: ~\n", True),
        (VALID + "  prune: false\n", False),
        (VALID + "  targetNamespace: no\n", False),
        (VALID + "  images: [{name: web, newTag: 1.20}]\n", False),
        (VALID + "  postBuild:\n    substitute: {DAY: 2024-01-31, 1: a, y: b}\n", True),
        (VALID + "  namePrefix: 1:30\n", True),
        (VALID + "  postBuild:\n    substitute: {ZIP: 012}\n", False),
        (VALID + "  postBuild:\n    substitute: {BIG: .inf}\n", False),
    ],
)
def test_the_server_reads_yaml_in_the_same_way(api_server, profile, text, is_valid):
    assert accepts(api_server, text) == is_valid
    assert (not errors(text, profile=profile)) == is_valid


def test_only_strict_fills_in_every_optional_boolean(api_server, profile):
    spec = api_server.dry_run(OBJECTS, MINIMAL).body["spec"]
    filled = {field for field, value in spec.items() if value is False}
    assert filled - {"force"} == (
        {"suspend", "wait", "ignoreMissingComponents"} if profile == "strict" else set()
    )


def test_what_the_server_returns_is_valid(api_server, profile):
    stored = api_server.create(OBJECTS, MINIMAL)
    assert "managedFields" in stored["metadata"]
    assert errors(stored, profile=profile) == []
