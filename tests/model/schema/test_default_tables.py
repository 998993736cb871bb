"""Our compact tables hold exactly the facts of the reference lists."""

import json

import pytest

from krm.model.schema import kind_order
from krm.model.schema.default_fields import default_tables
from krm.model.schema.field_tables import FieldTables
from krm.model.schema.types import Schema
from krm.model.typed.model import encode, fields_of
from tests.support.peers import shared


@pytest.fixture
def reference():
    return json.loads(shared("reference/field-specs.json").read_text())


def rows(entries):
    return {
        (
            *(entry.get(key) or None for key in ("group", "version", "kind", "path", "create")),
            frozenset(rows(entry.get("fieldSpecs", []))),
        )
        for entry in entries
    }


def test_field_specs(reference):
    entries = {field.key: getattr(default_tables(), field.attribute) for field in fields_of(FieldTables)}
    tables = {name: rows(encode(table)) for name, table in entries.items() if table}
    assert tables == {
        name: rows(entries) for name, entries in reference.items() if not name.startswith("legacy")
    }


def test_kind_order(reference):
    assert (list(kind_order.FIRST), list(kind_order.LAST)) == (
        reference["legacyOrderFirst"],
        reference["legacyOrderLast"],
    )


def test_well_known_kinds():
    lines = shared("reference/cluster-scoped-crds.txt").read_text().splitlines()[1:]
    kinds = [(line.split(":")[0], kind) for line in lines for kind in line.split()[1:]]
    assert kinds and all(Schema().is_cluster_scoped(group, "v1", kind) for group, kind in kinds)


def test_the_defaults_survive_a_merge_which_the_planner_therefore_skips():
    merged = encode(FieldTables().merged(default_tables()).merged(default_tables()))
    assert merged == encode(default_tables()) | {"labels": []}
