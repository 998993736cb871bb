"""Edits go into the old text, and all around them stays as it was written."""

import json

import pytest

from krm.base.source import Source
from krm.kyaml.edit.editing import rewrite, rewrite_document
from krm.kyaml.edit.layout import Layout
from krm.kyaml.nodes import copy
from krm.kyaml.read.reader import read_document
from krm.kyaml.scalars import Quoted

# Each case: the old text, the new data, the new text.
CASES = {
    "scalar": ("# top\na:   1  # one\nb: 2\n", "{a: 5, b: 2}", "# top\na:   5  # one\nb: 2\n"),
    "quotes": ("a: 'x'\nb: \"x\"\nc: x\n", "{a: it's, b: z, c: z}", "a: 'it''s'\nb: \"z\"\nc: z\n"),
    "text that needs quotes": ("a: x\n", "{a: 'yes'}", 'a: "yes"\n'),
    "one is not true": ("a: 1\n", "{a: true}", "a: true\n"),
    "spelling of untouched numbers": ("a: 0x10\nb: 1\n", "{a: 16, b: 2}", "a: 0x10\nb: 2\n"),
    "blank value": ("a: # why\nb:\n", "{a: 1, b: {c: d}}", "a: 1 # why\nb:\n  c: d\n"),
    "new key": (
        "m:\n    a: 1\n\n# next\nz: 1\n",
        "{m: {b: 2, a: 1}, z: 1}",
        "m:\n    a: 1\n    b: 2\n\n# next\nz: 1\n",
    ),
    "removed key takes its comment": (
        "a: 1\n# on b\nb: 2 # b\n# on c\nc: 3\n",
        "{a: 1, c: 3}",
        "a: 1\n# on c\nc: 3\n",
    ),
    "removed first key of an element": ("- a: 1\n  b: 2\n", "[{b: 2}]", "- b: 2\n"),
    "emptied": ("a:\n  b: 1\nc:\n- 1\n", "{a: {}, c: []}", "a: {}\nc: []\n"),
    "filled": ("a: {} # none\n", "{a: {b: 1}}", "a: # none\n  b: 1\n"),
    "reordered": (
        "env:\n  # first\n  - name: a # A\n  - name: b\n    value: '1'\n",
        "{env: [{name: b, value: '2'}, {name: c}, {name: a}]}",
        "env:\n  - name: b\n    value: '2'\n  - name: c\n  # first\n  - name: a # A\n",
    ),
    "flow": (
        "a: { b: 1,  c: [x, 'y'] } # f\n",
        "{a: {b: 1, c: [x, z, w], d: e}}",
        "a: { b: 1,  c: [x, 'z', w], d: e } # f\n",
    ),
    "colon in flow": ("- {image: app}\n", "[{image: 'app:2'}]", '- {image: "app:2"}\n'),
    "colon that was in flow": ("- {image: app:1}\n", "[{image: app:2}]", "- {image: app:2}\n"),
    "literal": (
        "a:\n  b: |\n    old\n\n  c: 1\n",
        '{a: {b: "x\\ny\\n", c: 1}}',
        "a:\n  b: |\n    x\n    y\n\n  c: 1\n",
    ),
    "after a folded string": ("a: >-\n  x\n  y\n", "{a: x y, b: 1}", "a: >-\n  x\n  y\nb: 1\n"),
    "alias that still fits": ("a: &l\n  x: 1\nb: *l\n", "{a: {x: 2}, b: {x: 2}}", "a: &l\n  x: 2\nb: *l\n"),
    "alias that no longer fits": (
        "a: &l\n  x: 1\nb: *l\n",
        "{a: {x: 2}, b: {x: 1}}",
        "a: &l\n  x: 2\nb:\n  x: 1\n",
    ),
    "anchor removed": ("a: &v 1\nb: *v\n", "{b: 1}", "b: 1\n"),
    "merge key": (
        "a: &m {x: 1}\nb:\n  <<: *m\n",
        "{a: {x: 1}, b: {x: 2}}",
        "a: &m {x: 1}\nb:\n  <<: *m\n  x: 2\n",
    ),
    "crlf": ("a: 1 # c\r\nb:\r\n", "{a: 2, b: {c: 1}, d: 1}", "a: 2 # c\r\nb:\r\n  c: 1\r\nd: 1\r\n"),
    "no last line break": ("a: 1", "{a: 1, b: 2}", "a: 1\nb: 2"),
    "wide characters": ("é: 😀 # ü\nb: 1\n", "{é: 😀, b: 2}", "é: 😀 # ü\nb: 2\n"),
    "comment that a literal would swallow": (
        "a: x\n    # deep\nb: 1 # b\n",
        '{a: "x\\n", b: 1}',
        'a: "x\\n"\n    # deep\nb: 1 # b\n',
    ),
    "odd syntax costs only its entry": ("a: 1 # a\nb: {c}\n", "{a: 1, b: {c: 2}}", "a: 1 # a\nb:\n  c: 2\n"),
    "empty text": ("", "{a: 1}", "a: 1\n"),
}


def data(text):
    return read_document(Source("", text.encode()))[0]


@pytest.mark.parametrize(("old", "new", "expected"), CASES.values(), ids=CASES)
def test_edit(old, new, expected):
    assert rewrite_document(old, data(new)) == expected


def test_a_change_of_wrapper_type_is_no_edit():
    text = "a: plain\nb: 'quoted'\nc: yes\n"
    assert rewrite_document(text, {"a": Quoted("plain"), "b": "quoted", "c": "yes"}) == text


def test_json_stays_json():
    old = {"kind": "A", "metadata": {"name": "a"}, "list": [1, 2], "empty": {}}
    new = {"kind": "A", "metadata": {"name": "b", "labels": {"x": "y\n"}}, "list": [2], "empty": {"a": None}}
    text = rewrite_document(json.dumps(old, indent=2), new)
    assert json.loads(text) == new
    assert text.startswith('{\n  "kind": "A",\n  "metadata": {\n    "name": "b",\n    "labels": ')


def test_keys_that_are_not_strings_stay():
    layout = Layout(Source("", b"9000: a # port\nb: 1\n"))
    assert rewrite(layout, [layout.documents[0][0] | {"b": 2}], {}) == "9000: a # port\nb: 2\n"


def test_documents_move_with_their_comments():
    layout = Layout(Source("", b"# one\na: 1\n---\n# two\nb: 1\n--- # three\nc: 1\n"))
    first, _, third = (document for document, _ in layout.documents)
    documents = [copy(third), {"new": 1}, first | {"a": 2}]
    lineage = {id(documents[0]): third, id(documents[1]): None, id(documents[2]): first}
    assert rewrite(layout, documents, lineage) == "--- # three\nc: 1\n---\nnew: 1\n---\n# one\na: 2\n"
