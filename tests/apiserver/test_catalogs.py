"""Validation by the JSON Schemas of catalogs, and without any schema."""

import json

import pytest

from krm.apiserver.catalogs.catalog import Catalog
from krm.apiserver.validator import Validator
from krm.base.errors import InputError
from krm.base.source import format_path
from krm.model.resources.resource import Resource
from krm.model.schema.types import Schema
from tests.apiserver.catalogs import QUEUE_FILE, QUEUE_SCHEMA, catalog, queue, queue_crd
from tests.apiserver.test_validator import resource
from tests.support.loopback import serving

QUEUE = "queues.example", "v1", "Queue"


def said(validator, text):
    return [(each.severity, format_path(each.path)) for each in validator.validate(resource(text)).problems]


def with_catalog(location, *sources):
    return Validator("", sources, catalogs=[Catalog(str(location))])


def test_a_finding_is_a_warning_that_names_the_schema(project):
    folder = project(catalog()) / "catalog"
    (problem,), has_schema = with_catalog(folder).validate(resource(queue("{retentoin: 7d}")))
    assert (problem.severity, has_schema, problem.help) == ("warning", True, 'did you mean "retention"?')
    assert problem.message == f"is not a known field (according to {folder}/{QUEUE_FILE})"


def test_a_crd_beats_a_catalog(project):
    crds = Schema()
    crds.add_crds([Resource(queue_crd())])
    strict = {"type": "object", "properties": {"spec": {"type": "string"}}}
    validator = with_catalog(project(catalog(schema=strict)) / "catalog", crds)
    assert said(validator, queue()) == []
    assert said(validator, queue("{shards: 0}")) == [("error", "spec.shards")]


def test_a_shipped_schema_beats_a_catalog(project):
    root = project({"source.toolkit.fluxcd.io/gitrepository_v1.json": json.dumps(QUEUE_SCHEMA)})
    text = "{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: a}, spec: %s}"
    assert said(with_catalog(root), text % "{url: 'https://git.example/a', interval: 1m}") == []


def test_a_catalog_has_the_versions_that_flux_no_longer_serves(project):
    root = project({"source.toolkit.fluxcd.io/gitrepository_v1beta1.json": json.dumps(QUEUE_SCHEMA)})
    text = "{apiVersion: source.toolkit.fluxcd.io/v1beta1, kind: GitRepository, metadata: {name: A}, spec: 1}"
    assert [path for _, path in said(Validator(""), text)] == ["apiVersion", "metadata.name"]
    assert [path for _, path in said(with_catalog(root), text)] == ["apiVersion", "spec", "metadata.name"]


def field(schema):
    return {"type": "object", "properties": {"spec": {"type": "object", "properties": {"a": schema}}}}


NAMED = {"definitions": {"size": {"type": "integer"}}}
TWO_FORMS = {"type": "object", "oneOf": [{"properties": {"x": {}}}, {"properties": {"y": {}}}]}


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        (field({"oneOf": [{"type": "string"}, {"type": "integer"}]}), "{a: 80}", "{a: true}"),
        (field({"type": ["integer", "null"]}), "{a: null}", "{a: x}"),
        (field({"const": "x"}), "{a: x}", "{a: z}"),
        (field({"$ref": "#/definitions/size"}) | NAMED, "{a: 1}", "{a: x}"),
        (field({"oneOf": [{"$ref": "#/definitions/size"}, {"type": "string"}]}) | NAMED, "{a: x}", "{b: 1}"),
        ({"$ref": "#/$defs/top", "$defs": {"top": field({"type": "integer"})}}, "{a: 1}", "{a: x}"),
        (field({"type": "object", "patternProperties": {"^x": {}}}), "{a: {x1: 1}}", "{a: 1}"),
        (field(TWO_FORMS), "{a: {x: 1}}", "{a: 1}"),
        ({"type": "object", "properties": {"spec": {"type": "object"}}}, "{any: 1}", "[]"),
        (
            field({"properties": {"properties": {"type": "string"}, "additionalProperties": False}}),
            "{a: {properties: x}}",
            "{a: {additionalProperties: x}}",
        ),
    ],
)
def test_the_dialects_of_json_schema(project, schema, good, bad):
    validator = with_catalog(project(catalog(schema=schema)) / "catalog")
    assert said(validator, queue(good)) == []
    assert [severity for severity, _ in said(validator, queue(bad))] == ["warning"]


@pytest.mark.parametrize(
    ("template", "name"),
    [
        ("{{ .ResourceKind }}{{ .KindSuffix }}.json", "queue-queues-v1.json"),
        ("{{.Group}}_{{.ResourceAPIVersion}}.json", "queues.example_v1.json"),
        (
            "{{.NormalizedKubernetesVersion}}{{.StrictSuffix}}/{{.ResourceKind}}.json",
            "v1.33.0-strict/queue.json",
        ),
    ],
)
def test_templates_are_those_of_kubeconform(project, template, name):
    root = project({name: "\ufeff" + json.dumps(QUEUE_SCHEMA, indent=1).replace("\n", "\r\n")})
    assert Catalog(f"{root}/{template}").find(QUEUE, "1.33").origin == f"{root}/{name}"


@pytest.mark.parametrize(
    ("location", "words"),
    [
        ("nowhere", "no folder"),
        ("{{.Kind}}.json", 'no variable "Kind"'),
        ("{{.Group | x}}", "only variables"),
    ],
)
def test_a_bad_location_is_refused(tmp_path, location, words):
    with pytest.raises(InputError, match=words):
        Catalog(f"{tmp_path}/{location}")


@pytest.mark.parametrize("content", ['{"type": ', "[]", '{"message": "Not Found"}', "[" * 100_000])
def test_a_file_that_is_no_schema_is_an_error(project, content):
    with pytest.raises(InputError, match=r"queue_v1\.json is not a schema"):
        Catalog(str(project({QUEUE_FILE: content}))).find(QUEUE)


def test_no_name_or_link_leads_out_of_the_folder(project):
    root = project(catalog(".") | {"inner/keep": ""})
    assert Catalog(f"{root}/inner").find(("../queues.example", "v1", "Queue")) is None
    (root / "inner/queues.example").symlink_to("../queues.example")
    with pytest.raises(InputError, match="leads outside"):
        Catalog(f"{root}/inner").find(QUEUE)


def test_a_server_with_an_index_is_asked_once_and_only_for_what_it_lists(project):
    root = project(catalog(".") | {"index.yaml": f"queues.example:\n- filename: {QUEUE_FILE}\n"})
    with serving(root) as server:
        validator = with_catalog(server.url.replace("//", "//me:hunter2@"))
        (problem,) = validator.validate(resource(queue("{shards: 0}"))).problems
        assert said(validator, queue()) == []
        assert not validator.validate(resource(queue(kind="Private"))).has_schema
    assert server.requests == ["/index.yaml", f"/{QUEUE_FILE}"]
    assert problem.message.endswith(f"{server.url}/{QUEUE_FILE})")


def test_a_public_server_without_an_index_is_asked_for_no_kind(project):
    with serving(project(catalog("."))) as server, pytest.raises(InputError, match="lists no schemas"):
        Catalog(server.url, is_public=True).find(QUEUE)
    assert server.requests == ["/index.yaml"]


@pytest.mark.parametrize(
    ("metadata", "path"),
    [("{name: a, shards: 2}", "metadata.shards"), ("{name: A}", "metadata.name"), ("{name: a}", "")],
)
def test_metadata_needs_no_schema(metadata, path):
    text = f"{{apiVersion: queues.example/v1, kind: Queue, metadata: {metadata}, spec: {{any: 1}}}}"
    assert said(Validator(""), text) == ([("warning", path)] if path else [])
    assert not Validator("").validate(resource(text)).has_schema


def test_objects_that_differ_only_in_a_type_have_their_own_verdicts(project):
    validator = with_catalog(project(catalog()) / "catalog")
    specs = "{shards: 1}", "{shards: true}", "{shards: '1'}", "{shards: 1}"
    assert [len(said(validator, queue(spec))) for spec in specs] == [0, 1, 1, 0]
