"""The shortcut for simple documents prints exactly what the emitter does."""

import itertools
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from krm.kyaml.scalars import Folded, Quoted
from krm.kyaml.write.simple_documents import format_simple
from krm.kyaml.write.writer import format_canonical

WORDS = st.sampled_from(["name", "a.b/c", "web:1.2", "--flag=$(X)", "80", "1.0", "y", "null", "1:30", ""])
SCALARS = (
    WORDS | WORDS.map(Quoted) | WORDS.map(Folded) | st.integers(-(2**63), 2**63) | st.booleans() | st.none()
)
HARD = st.sampled_from(["two words", "kept\n\n", "a\nb\u2028", "é", "*", 0.5, [[1]]])


def documents(scalars):
    def containers(inner):
        return st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3)

    return st.dictionaries(WORDS, st.recursive(scalars, containers, max_leaves=8), min_size=1, max_size=3)


def emitted(documents):
    with patch("krm.kyaml.write.writer.format_simple", return_value=None):
        return format_canonical(documents)


@settings(max_examples=60)
@given(st.lists(documents(SCALARS) | documents(SCALARS | HARD), max_size=4))
def test_simple_and_other_documents_in_any_order(documents):
    assert format_canonical(documents) == emitted(documents)


def test_every_short_string_and_those_around_the_longest():
    alphabet = "a0/_$-.:=@+,(){} "
    texts = ["".join(each) for length in range(5) for each in itertools.product(alphabet, repeat=length)]
    texts += [character * length for character in "a1" for length in range(120, 135)]
    documents = [{text: text, "list": [text]} for text in texts]
    simple = [each for each, text in zip(documents, map(format_simple, documents), strict=True) if text]
    assert 1000 < len(simple) < len(documents)
    assert format_canonical(simple).split("\n") == emitted(simple).split("\n")
