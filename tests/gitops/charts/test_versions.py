"""Ranges admit the versions that they admit in Helm."""

import json
import random

import pytest

from krm.base.errors import InputError
from krm.gitops.charts.versions import Range, parse_version
from tests.support.charts import below, chart_files, helm

VERSIONS = [
    *("0.0.0", "0.0.3", "0.0.4", "0.2.3", "0.3.0", "1.0.0", "1.2.0", "1.2.3", "v1.2.9", "1.3.0", "2.0.0"),
    *("1.2.3-rc.1", "1.2.3-rc.10", "1.3.0-0", "2.0.0-beta", "1.2.3+build"),
]
OPERATORS = ("", "=", "!=", ">", "<", ">=", "<=", "=>", "~", "~>", "^", ">= ")
BOUNDS = (
    "*",
    "0",
    "0.0",
    "0.0.3",
    "0.2.3",
    "1",
    "1.x",
    "1.2",
    "1.2.x",
    "v1.2.3",
    "1.2.3-rc.2",
    "1.0.0-0",
    "2.0.0",
)
TEMPLATE = """\
answers: {{ range $r := .Values.ranges }}{{ range $.Values.versions }}
{{- semverCompare $r . | ternary "y" "n" }}{{ end }},{{ end }}
"""


def test_ranges_as_in_helm(project):
    dice, terms = random.Random(1), [operator + bound for operator in OPERATORS for bound in BOUNDS]
    ranges = [*terms, "1.2 - 1.4", "0.2.3 - 1.2.3", "1.0.0-0 - 2"]
    ranges += [dice.choice([" ", ", ", " || "]).join(dice.sample(terms, 2)) for _ in range(300)]
    values = json.dumps({"ranges": ranges, "versions": VERSIONS})
    root = project(below("ask", chart_files(ask=TEMPLATE, more={"values.yaml": values})))
    answers = helm("template", root / "ask").partition("answers: ")[2].split(",")
    ours = {text: "".join("ny"[Range(text).admits(parse_version(v))] for v in VERSIONS) for text in ranges}
    assert ours == dict(zip(ranges, answers, strict=False))


@pytest.mark.parametrize("text", ["latest", ">=", "1.2.3.4", "1 ||", "1 " * 300])
def test_what_is_no_range(text):
    with pytest.raises(InputError):
        Range(text)
