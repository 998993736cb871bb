"""The short cut for simple texts gives exactly what the parser gives, or declines."""

import random

import pytest

from krm.base.errors import InputError
from krm.base.source import Source
from krm.kyaml.read.reader import read_documents
from krm.kyaml.read.simple_documents import read_simple
from krm.kyaml.read.tokens import Tokenizer
from tests.support.peers import shared

KEYS = ["a", "b", "c", "d", "x.y/z", "on", "1", "a b", '"q"', "<<", "é", "a:b", "-a", "? a"]
VALUES = [
    *(
        "",
        "",
        "",
        "",
        "",
        "v",
        "v w",
        "1",
        "1.20",
        "012",
        "yes",
        "~",
        "True",
        "2001-01-01",
        "1:30",
        "a:b",
        "a: b",
    ),
    *(
        "a:",
        "-",
        "- a",
        "-a",
        "--a",
        "---",
        "...",
        "a #c",
        "a#c",
        "#c",
        "<<",
        "=",
        "é",
        "a\tb",
        "a\xa0",
        "a\r",
    ),
    *('"q"', '""', '"q" #c', '"q"#c', '"a\\n"', "'q'", "'it''s'", '"q" r', '"open', "&x v", "*x", "!!str 1"),
    *(
        "|",
        "|",
        "|-",
        "|+",
        "|2",
        ">",
        "| #c",
        "[]",
        "{}",
        "[a, 1]",
        "[a, [b], {c: d}]",
        "[a b]",
        "[a,]",
        "[a",
    ),
    *("{a: 1}", "{a: {b: 'c'}}", "{a}", "{a: }", "{a:1}", "{a: 1, a: 2}", "[a: b]", "[1.0]", "[a] b", "[a]]"),
    *(
        "[a] #c",
        '["a, b"]',
        "[.5, ...]",
        "{on: a}",
        "[a:b]",
        "{a: b}}",
        "[[]",
        "%a",
        "@a",
        "`a",
        "a ",
        "${A}",
    ),
]
LINES = ["", " ", "     ", "---", "--- ", "--- #c", "...", "# c", "    # c", "text", "    text", "%YAML 1.1"]


def exactly(node):
    if type(node) is dict:
        return [(exactly(key), exactly(value)) for key, value in node.items()]
    if type(node) is list:
        return tuple(map(exactly, node))
    at = getattr(node, "at", None)
    return type(node), repr(node), repr(getattr(node, "value", None)), at and at.mark


def agrees(data):
    """Assert that the short cut is right, and return whether it took the text."""
    source = Source("a.yaml", data)
    if (simple := read_simple(source)) is None:
        return False
    try:
        parsed = read_documents(source, Tokenizer())
    except InputError as error:
        pytest.fail(f"{data!r} is taken, but the parser says: {error.message}")
    assert [(exactly(body), at.document) for body, at in simple] == [
        (exactly(body), at.document) for body, at in parsed
    ], data
    return True


def random_text(chance):
    lines, indent = [], 0
    for _ in range(chance.randint(1, 6)):
        if chance.random() < 0.15:
            lines.append(chance.choice(LINES))
            continue
        dash = chance.choice(["", "", "", "- ", "- ", "-   "])
        key = f"{chance.choice(KEYS if chance.random() < 0.1 else KEYS[:5])}: " * (
            not dash or chance.random() < 0.6
        )
        value = chance.choice(VALUES if chance.random() < 0.5 else ["", "", "v", "|"])
        lines.append((" " * indent + dash + key + value).removesuffix(chance.choice(["", " "])))
        deeper = [len(dash) + 2, len(dash), 1] if value[:1] in ("", "|") else []
        indent = max(0, indent + chance.choice([0, len(dash), -2, *deeper, *deeper]))
    return "\n".join(lines) + chance.choice(["\n", "\n", "\n\n", ""])


def test_random_texts():
    chance = random.Random(1)
    assert sum(agrees(random_text(chance).encode()) for _ in range(30_000)) > 5_000


def test_real_files():
    files = sorted(shared("corpus/real").rglob("*.yaml"))
    assert sum(agrees(file.read_bytes()) for file in files) > len(files) / 2


def test_a_line_that_recurs_gives_a_node_of_its_own():
    [(first, _), (second, _)] = read_simple(Source("a.yaml", b"a: {b: [c]}\n---\na: {b: [c]}\n"))
    first["a"]["b"].clear()
    assert second == {"a": {"b": ["c"]}}
