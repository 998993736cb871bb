"""Findings are settled in one stage, by the traits of their codes. No other source may do that job again."""

import ast
from pathlib import Path

import pytest

from krm.base.codes import all_codes

ROOT = Path(__file__).parent.parent
STAGE = "krm/model/items/findings.py"
_TEXTS = ("message", "help")


def _sources():
    for path in sorted([*ROOT.glob("krm/**/*.py"), *ROOT.glob("functions/**/*.py")]):
        text = path.read_text()
        if any(word in text for word in (".code", ".message", ".help", "silence")):
            yield path.relative_to(ROOT).as_posix(), ast.parse(text)


def _is_field(node, *names):
    return isinstance(node, ast.Attribute) and node.attr in names


def _inspects(node, *names):
    """Whether the node compares, searches or cuts up one of these fields."""
    if isinstance(node, ast.Compare):
        sides = [node.left, *node.comparators]
        # Comparing the same field of two results depends on no wording.
        return sum(_is_field(side, *names) for side in sides) == 1
    if isinstance(node, ast.Subscript):
        return _is_field(node.value, *names) or _is_field(node.slice, *names)
    if not (isinstance(node, ast.Call) and isinstance(method := node.func, ast.Attribute)):
        return False
    if method.attr in ("startswith", "endswith", "partition", "removeprefix", "find"):
        return _is_field(method.value, *names)
    searches = ("match", "fullmatch", "search", "findall")
    return method.attr in searches and any(_is_field(each, *names) for each in node.args)


def _branches_on_a_code(node):
    return _inspects(node, "code")


def _parses_a_message(node):
    return _inspects(node, *_TEXTS)


def _silences(node):
    """Whether the node asks if a code is silenced. Others only pass such codes on, in `Result.silenced`."""
    return isinstance(node, ast.Compare) and any(
        isinstance(operator, ast.In | ast.NotIn) and "silence" in ast.unparse(side)
        for operator, side in zip(node.ops, node.comparators, strict=True)
    )


RULES = {
    _branches_on_a_code: (
        # Before they become results, the validator's problems are told apart by their kind.
        "krm/apiserver/",
        "functions/krm_functions/validate/",
        "functions/krm_functions/flux_validate/",
    ),
    # The message of a CRD's own rule is all that says which fields it is about.
    _parses_a_message: ("krm/apiserver/root_causes.py",),
    # This compares two policies, and sees no finding.
    _silences: ("krm/review/diff/settings.py",),
}


def test_no_source_but_the_stage_settles_findings():
    offences = [
        f"{name}:{node.lineno}: {rule.__name__}: {ast.unparse(node)}"
        for name, tree in _sources()
        for node in ast.walk(tree)
        if isinstance(node, ast.Compare | ast.Subscript | ast.Call)
        for rule, exempt in RULES.items()
        if rule(node) and not name.startswith((STAGE, *exempt))
    ]
    assert offences == []


@pytest.mark.parametrize(
    ("rule", "source"),
    [
        (_branches_on_a_code, "result.code == 'path-missing'"),
        (_branches_on_a_code, "error.code.endswith('-failed')"),
        (_parses_a_message, "re.match('line', error.message)"),
        (_parses_a_message, "'quotes' in result.help"),
        (_silences, "name in silenced_codes(resource.annotations)"),
    ],
)
def test_a_rule_sees_its_offence(rule, source):
    assert rule(ast.parse(source, mode="eval").body)


def test_the_orchestrator_names_no_code_that_only_functions_report():
    def codes_in(*folders):
        text = "".join(path.read_text() for folder in folders for path in (ROOT / folder).rglob("*.py"))
        return {code for code in all_codes() if f'"{code}"' in text}

    withdrawn_or_adjusted = {
        name
        for name, code in all_codes().items()
        if code.withdrawn_if or code.unmatched or code.warning_in_a_component
    }
    assert withdrawn_or_adjusted & codes_in("functions")
    assert not withdrawn_or_adjusted & codes_in("krm/orchestrator/run")
