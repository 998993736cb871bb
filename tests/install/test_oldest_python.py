"""Python 3.11.2, which Debian 12 ships, matches possessive quantifiers wrongly (CPython gh-100061)."""

import ast
import re
import warnings
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def is_possessive(text):
    if not re.search(r"[*+?}]\+|\(\?>", text):
        return False
    with warnings.catch_warnings(action="ignore"):
        try:
            parsed = repr(re._parser.parse(text))
        except re.error:
            return False
    return "POSSESSIVE_REPEAT" in parsed or "ATOMIC_GROUP" in parsed


def strings_in(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.JoinedStr):
            yield "".join(part.value if isinstance(part, ast.Constant) else "x" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


@pytest.mark.parametrize("source", ['r"(?:a|b)++"', 'rf"(?:{name})*+"', '"a{1,3}+"', '"(?>a)"'])
def test_possessive_patterns_are_recognised(source):
    assert any(map(is_possessive, strings_in(source)))


def test_no_pattern_is_possessive():
    files = [*ROOT.glob("krm/**/*.py"), *ROOT.glob("functions/**/*.py")]
    sources = {path: text for path in files if re.search(r"[*+?}]\+|\(\?>", text := path.read_text())}
    found = [(path, text) for path in sources for text in strings_in(sources[path]) if is_possessive(text)]
    assert not found
