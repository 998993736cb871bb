"""The stage that turns results into findings."""

import pytest

from krm.base.source import Place, Source
from krm.base.suggestion import Suggestion
from krm.model.items.findings import Policy, by_cause, merge, settle, unsilenced
from krm.model.items.results import Result
from krm.model.resources.manifests import read_resources

TEXT = b"""\
apiVersion: v1
kind: ConfigMap
metadata:
  name: quiet
  annotations: {krm/silence: "value-changed, invalid-value, patch-failed"}
data: {a: b}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: loud}
data: {a: b}
"""
SOURCE = Source("maps.yaml", TEXT)
QUIET, LOUD = read_resources(SOURCE)
CHECK = Policy(is_check=True)


def result(code, resource=LOUD, severity="warning", field=("data", "a"), **fields):
    made = Result(severity, code, f"{resource} is wrong", resource.place_of(field), "", resource, field)
    return made._replace(**fields)


def levels(results, policy):
    return [each.severity for each in settle(results, policy)]


@pytest.mark.parametrize(
    ("given", "policy", "expected"),
    [
        (result("value-changed"), Policy(), ["warning"]),
        (result("value-changed", QUIET), Policy(), []),
        (result("value-changed", QUIET), Policy(with_notes=True), ["info"]),
        (result("value-changed", silenced=["value-changed"]), Policy(), []),
        (result("value-changed"), Policy(silence=["value-changed"]), []),
        (result("value-changed"), Policy(with_notes=True, hide=["value-changed"]), []),
        (result("value-changed"), Policy(is_excluded=lambda file: file == "maps.yaml"), []),
        (result("invalid-value", QUIET, "error"), CHECK, []),
        (result("invalid-value", severity="error"), Policy(hide=["invalid-value"]), []),
        (result("patch-failed", QUIET, "error"), Policy(hide=["patch-failed"]), ["error"]),
        (result("flux-namespace-missing"), Policy(), ["warning"]),
        (result("flux-namespace-missing"), CHECK, ["error"]),
        (result("flux-namespace-missing"), CHECK._replace(silence=["flux-namespace-missing"]), []),
        (result("value-changed"), CHECK._replace(severity={"value-changed": "error"}), ["error"]),
        (result("value-changed"), Policy(severity={"value-changed": "error"}), ["warning"]),
        (result("value-changed", severity="info"), CHECK._replace(severity={"value-changed": "error"}), []),
        (
            result("scope-unknown", severity="info"),
            CHECK._replace(severity={"scope-unknown": "error"}),
            ["error"],
        ),
        (
            result("patch-failed", severity="error"),
            CHECK._replace(severity={"patch-failed": "info"}),
            ["error"],
        ),
    ],
)
def test_severity(given, policy, expected):
    assert levels([given], policy) == expected


@pytest.mark.parametrize(
    ("at", "is_shown"),
    [
        (QUIET.at, False),
        (LOUD.at, True),
        (Place(SOURCE, mark=(6, 8)), False),
        (Place(SOURCE, mark=(11, 8)), True),
    ],
)
def test_the_document_at_a_results_place_silences_it(at, is_shown):
    results = [Result("warning", "value-changed", "text", at)]
    assert bool(settle(results, Policy())) == bool(unsilenced(results)) == is_shown


def test_a_hidden_result_is_neither_traced_nor_placed():
    class Unplaceable(Place):
        def position(self):
            raise AssertionError("a hidden result was placed")

    traced = []
    hidden = result("scope-unknown", severity="info", at=Unplaceable(SOURCE))
    settle(
        [hidden, result("value-changed")], Policy(), trace=lambda results: traced.extend(results) or results
    )
    assert [each.code for each in traced] == ["value-changed"]


def test_an_error_replaces_the_warning_about_its_field_and_takes_its_advice():
    results = [result("value-not-string", help="quote it"), result("invalid-type", severity="error")]
    assert [(each.code, each.help) for each in settle(results, CHECK)] == [("invalid-type", "quote it")]
    silenced = CHECK._replace(silence=["invalid-type"], with_notes=True)
    assert [each.code for each in settle(results, silenced)] == ["value-not-string", "invalid-type"]


def test_one_mistake_in_two_builds_is_one_finding_at_its_gravest():
    dev = settle([result("invalid-value")], Policy(), "dev")
    prod = settle([result("invalid-value", severity="error")], Policy(), "prod")
    assert [(each.severity, each.builds) for each in merge(dev + prod)] == [("error", ("dev", "prod"))]


def test_a_warning_yields_to_an_error_of_its_code_at_its_place():
    results = [result("path-missing", message="perhaps"), result("path-missing", severity="error")]
    assert [each.severity for each in merge(settle(results, Policy()))] == ["error"]


def test_results_with_one_cause_are_one_finding():
    results = [result("flux-variable-unset", each, cause=name) for each in (QUIET, LOUD) for name in "A"]
    results.append(result("flux-variable-unset", field=("metadata",), cause="B"))
    first, second = by_cause(settle(results, Policy()))
    assert (first.details, second.details) == (["also at: maps.yaml:11"], [])


@pytest.mark.parametrize(("count", "expected"), [(2, 2), (3, 1), (6, 1)])
def test_a_habit_is_one_finding_that_lists_every_place(count, expected):
    places = [Place(Source(f"{number}.yaml", b"a: b")) for number in range(count)]
    findings = settle(
        [Result("warning", "manifest-orphaned", "text", at, "advice") for at in places], Policy()
    )
    report = "\n".join(map(str, by_cause(findings)))
    assert report.count("warning[") == expected
    assert all(f"{number}.yaml:1" in report for number in range(count))
    assert len(by_cause(findings, is_brief=False)) == count


def test_one_line_with_one_advice_is_one_finding_in_a_brief_report():
    results = [result("selector-changed", each, at=LOUD.at, help="advice") for each in (QUIET, LOUD)]
    (finding,) = by_cause(findings := settle(results, Policy()))
    assert finding.details == ["help: advice", "the same goes for 1 more object"]
    assert len(by_cause(findings, is_brief=False)) == 2


@pytest.mark.parametrize(("severity", "expected"), [("warning", []), ("error", ["error"])])
def test_in_another_revision_only_errors_count(severity, expected):
    at = Place(Source("release/v1:apps/maps.yaml", TEXT), 1)
    assert levels([result("invalid-value", severity=severity, at=at)], CHECK) == expected


def test_a_suggestion_keeps_its_words():
    (finding,) = settle([result("invalid-field", help=Suggestion("dta", "data"))], Policy())
    assert (finding.suggestion.wrong, finding.suggestion.meant) == ("dta", "data")


def at_file(name):
    return Place(Source(name, b"a: b"))


@pytest.mark.parametrize(("count", "expected"), [(3, 3), (4, 1)])
def test_many_warnings_of_one_code_are_one_finding_that_tells_each(count, expected):
    results = [
        Result("warning", "reference-missing", f"lacks {n}", at_file(f"{n}.yaml")) for n in range(count)
    ]
    typo = Result("warning", "reference-missing", "lacks dta", at_file("t.yaml"), Suggestion("dta", "data"))
    findings = settle([*results, typo], Policy())
    report = "\n".join(map(str, by_cause(findings)))
    assert report.count("warning[") == expected + 1
    assert all(f"{n}.yaml:1" in report and f"lacks {n}" in report for n in range(count))
    assert len(by_cause(findings, is_brief=False)) == count + 1


def test_errors_are_a_habit_only_if_they_say_the_same():
    messages = ["a is unknown"] * 3 + ["b is unknown", "c is unknown"]
    results = [
        Result("error", "invalid-field", text, at_file(f"{n}.yaml"), "advice")
        for n, text in enumerate(messages)
    ]
    assert [len(each.also) for each in by_cause(settle(results, Policy()))] == [2, 0, 0]


def test_a_tracked_revision_does_not_repeat_the_work_tree():
    files = ("apps/a.yaml", "main:apps/a.yaml", "main:apps/b.yaml")
    findings = settle([Result("error", "path-missing", "text", at_file(name)) for name in files], Policy())
    assert [each.position.file for each in by_cause(findings)] == ["apps/a.yaml", "main:apps/b.yaml"]
