import re

import pytest

from krm.apiserver.flux.cel import cel_rules_of
from krm.apiserver.flux.constraints import KeyLength, Size
from krm.apiserver.flux.rules import rules_of
from tests.apiserver.flux.examples import EXAMPLES, PROFILES
from tests.apiserver.flux.running import errors
from tests.support.peers import ROOT


@pytest.mark.parametrize("field", dict.fromkeys(example.field for example in EXAMPLES))
def test_examples_are_rejected_from_their_profile_on_and_at_their_field(field):
    for example in (example for example in EXAMPLES if example.field == field):
        for profile in PROFILES:
            found = errors(example.body, profile=profile)
            assert (not found) == example.is_valid(profile), f"{profile}: {example}"
            assert all(error.field[: len(example.path)] == example.path for error in found), example


def test_every_rule_has_a_valid_and_an_invalid_example():
    for rule in rules_of("strict") + cel_rules_of("strict"):
        own = [example for example in EXAMPLES if example.field == rule.field]
        valid = [example.value for example in own if example.rejected_from is None]
        invalid = [
            example.value
            for example in own
            if example.rejected_from == rule.profile and type(example.value) is type(valid[0])
        ]
        assert valid, rule
        assert any(list(rule.constraint.violations(value)) for value in invalid), rule


def test_the_documented_caps_are_those_of_the_table():
    page = (ROOT / "docs/flux-validation.md").read_text()
    rows = re.findall(r"^\| `(\S+)` \| (\d.*) \|$", page.partition("## Caps")[2], re.MULTILINE)
    documented = {(f"spec.{field}", cap) for field, caps in rows for cap in caps.split(", ")}
    assert documented == {
        describe_cap(rule.field, rule.constraint)
        for rule in rules_of("strict")
        if rule.profile != "upstream" and isinstance(rule.constraint, Size | KeyLength)
    }


def describe_cap(field, constraint):
    if isinstance(constraint, KeyLength):
        return field, f"{constraint.most} characters a key"
    if field.endswith(".*"):
        return field.removesuffix(".*"), f"{constraint.most} characters a value"
    return field, f"{constraint.most} {constraint.unit}"
