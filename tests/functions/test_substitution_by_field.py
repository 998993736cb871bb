"""Substituting field by field must give what Flux gets from the whole text."""

import random

from krm.base.errors import InputError
from krm.base.source import Source
from krm.kyaml.nodes import to_json_data
from krm.kyaml.read.reader import read_document
from krm.kyaml.write.writer import format_canonical
from krm.sdk import Resource
from krm.sdk.common.flux_templates import templates_in
from krm_functions.flux_substitute.expansion import Expansion
from krm_functions.flux_substitute.rewriting import _reread, substituted
from krm_functions.flux_substitute.syntax import SubstitutionError

VALUES = [
    "web",
    "",
    "8",
    "1.20",
    "yes",
    "a: b",
    "- x",
    "'",
    '"',
    '"1"',
    "[1",
    "[1, 2]",
    "{a: 1}",
    "x #y",
    "|",
]
VALUES += ["&a b", "*a", "a  b", "a\rz: 1", "-", "null", "a:", "]"]
PIECES = [
    "${A}",
    "${B}",
    "${C}",
    "${C:=two words}",
    "${A:-${B}}",
    "$${A}",
    "${A",
    "}",
    "word ",
    "\n",
    ": ",
    "'",
]
PIECES += ["a rather long run of words that the printer folds ", "$"]


def random_node(chance, depth):
    if depth and chance.random() < 0.7:
        children = [random_node(chance, depth - 1) for _ in range(chance.randint(1, 3))]
        keys = chance.sample(["a", "b", "c", "a-much-longer-key", "d", "e", "f", "${A}"], len(children))
        return children if chance.random() < 0.3 else dict(zip(keys, children, strict=True))
    return chance.choice([1, True, "on", "${A}", "".join(chance.choices(PIECES, k=chance.randint(1, 4)))])


def test_fields_give_what_the_whole_text_gives():
    chance, built = random.Random(1), 0
    for _ in range(1500):
        body, _ = read_document(Source("", format_canonical([{"spec": random_node(chance, 3)}]).encode()))
        values = {"A": chance.choice(VALUES), "B": chance.choice(VALUES)}
        try:
            whole = Expansion(format_canonical([body]), values)
            expected = _reread(whole), sorted(each.name for each in whole.unset)
        except (InputError, SubstitutionError):
            expected = None
        try:
            new, unset = substituted(Resource(body), templates_in(body), values)
            found = to_json_data(new), sorted(each.name for each in unset)
        except InputError:
            found = None
        assert found == expected, (body, values)
        built += found is not None
    assert built > 700
