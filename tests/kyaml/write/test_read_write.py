"""What is written reads back as the same data, and prints as kustomize prints it."""

import json
import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from krm.base.source import Source
from krm.kyaml.nodes import leaves, to_json_data, to_yaml11_data
from krm.kyaml.read.reader import read_document
from krm.kyaml.scalars import text_of
from krm.kyaml.write.writer import format_canonical, format_faithful
from tests.differential.resources import BLOCK_ONLY, LOOKALIKES, NULLS, NUMBERS, ODD_STRINGS
from tests.differential.text import render_documents
from tests.support.peers import require

TRICKY = st.text("01a9eE_xy.:-+ #\n'\"é~{,", max_size=8) | st.sampled_from(NUMBERS + LOOKALIKES + NULLS)
LONG = st.lists(st.sampled_from(["word", "", "a:", "é" * 30, "\t"]), min_size=15, max_size=40).map(" ".join)
STRINGS = TRICKY | LONG | st.text(max_size=8)


def documents(scalars, keys):
    def containers(inner):
        return st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4)

    return st.dictionaries(keys, st.recursive(scalars, containers, max_leaves=10), min_size=1, max_size=6)


DATA = documents(STRINGS | st.integers(-(2**62), 2**62) | st.booleans() | st.none(), TRICKY)


def read(text):
    return read_document(Source("test", text.encode()))[0]


@given(DATA)
def test_both_writers_read_back_in_either_yaml_version(data):
    for text in (format_canonical([data]), format_faithful([data])):
        assert to_json_data(read(text)) == to_yaml11_data(read(text)) == data


@given(
    documents(
        st.sampled_from(NUMBERS + LOOKALIKES + NULLS + ODD_STRINGS + BLOCK_ONLY), st.sampled_from("abc")
    )
)
def test_the_exact_form_keeps_how_each_scalar_was_written(written):
    def spelling(document):
        return [(path, type(value), text_of(value)) for path, value in leaves(document)]

    document = read(render_documents([written]))
    assert spelling(read(format_faithful([document], exact=True))) == spelling(document)


def test_strings_and_key_order_print_as_in_kustomize(tmp_path):
    kustomize = require("kustomize")
    (tmp_path / "kustomization.yaml").write_text("resources: [r.json]")
    pairs = st.dictionaries(st.text("abyn_Z-.1/é", max_size=4), TRICKY | LONG, min_size=8)

    @settings(max_examples=40)
    @given(pairs)
    def compare(data):
        text = json.dumps({"kind": "A", "metadata": {"name": "a"}, "data": data})
        (tmp_path / "r.json").write_text(text)
        want = subprocess.run([kustomize, "build", tmp_path], capture_output=True, check=True)
        assert format_canonical([read(text)]) == want.stdout.decode()

    compare()


def test_a_tag_counts_on_text_that_was_met_without_one():
    assert read("a: dGV4dA==\nb: !!binary dGV4dA==") == {"a": "dGV4dA==", "b": "text"}
