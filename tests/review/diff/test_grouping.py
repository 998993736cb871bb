"""Equal changes are shown once, and long reports are cut with a word."""

import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from krm.review.diff.edits import edits_between, lines_of
from krm.review.diff.reporting.formats import MARKDOWN_BYTES, as_markdown, as_text
from krm.review.diff.reporting.grouping import group_changes
from krm.review.diff.reporting.report import Change, Identity, ImageChange, NotCompared, Report
from krm.review.styles import plain


def changed(name, old, new, cluster="prod", **fields):
    edits = tuple(edits_between(lines_of(old), lines_of(new)))
    return Change("changed", Identity("Thing", "", name, ""), edits, cluster=cluster, **fields)


def report_of(changes, not_compared=()):
    return Report({change.cluster: True for change in changes}, changes, list(not_compared), [])


def details(changes, **options):
    return as_text(report_of(changes), plain, **options).partition("\n\n")[2].splitlines()[:-2]


def test_a_change_in_many_clusters_is_shown_once_and_what_one_adds_apart():
    changes = [changed("a", {"x": 1, "z": name}, {"x": 2, "z": name}, name) for name in ("one", "two")]
    changes.append(changed("a", {"x": 1, "z": "a"}, {"x": 2, "z": "b"}, "three"))
    assert [line for line in details(changes) if re.match(r"[#~]| +[+]", line)] == [
        "# all 3 that change",
        "~ changed Thing a",
        "    +x: 2",
        "# three",
        "~ changed Thing a",
        "    +z: b",
    ]


def test_an_edit_of_many_objects_is_taken_out_of_their_diffs():
    changes = [changed(name, {"name": name}, {"name": name, "team": "x"}) for name in "abc"]
    changes.append(changed("d", {"n": 1, "name": "d"}, {"n": 2, "name": "d", "team": "x"}))
    shown = details(changes)
    assert shown[:5] == ["~ changed 4 objects", *(f"  * Thing {name}" for name in "abcd")]
    assert (shown.count("    +team: x"), shown.count("~ changed Thing d")) == (1, 1)


def test_a_new_value_of_a_variable_is_one_change():
    old, new = (
        lambda name, domain=domain: {name: f"{name}.{domain}/x"} for domain in ("old.test", "young.test")
    )
    shown = details([changed(name, old(name), new(name)) for name in ("shop", "blog", "wiki")])
    assert shown[:2] == ["~ changed 3 objects: old becomes young", "  * Thing blog: blog"]


def test_equal_numbers_in_unrelated_fields_are_not_one_change():
    assert len(group_changes([changed(key, {key: 1}, {key: 2}) for key in ("size", "port", "rate")])) == 3


def test_labels_with_a_chart_version_fold_into_one_line():
    def body(version, **more):
        labels = {"helm.sh/chart": f"shop-{version}", "app.kubernetes.io/version": f"v{version}"}
        return {
            "metadata": {"labels": labels},
            "spec": {"template": {"metadata": {"labels": labels}}},
            **more,
        }

    changes = [changed(name, body(1), body(2), unit="HelmRelease shop") for name in "ab"]
    changes.append(changed("c", body(1, port=1), body(2, port=2), unit="HelmRelease shop"))
    assert [line for line in details(changes) if line[:1] in ("#", "~")] == [
        "# HelmRelease shop",
        "~ changed Thing c",
        "~ changed 3 objects: version labels, app.kubernetes.io/version: v1 -> v2, "
        "helm.sh/chart: shop-1 -> shop-2; new pods for 3 workloads",
    ]


def test_a_long_line_is_shown_where_it_differs():
    old, new = ({"json": f"{'a' * 9000}{word}{'b' * 9000}"} for word in ("before", "after"))
    shown = "\n".join(details([changed("a", old, new)]))
    assert "aaabeforebbb" in shown
    assert len(shown) < 1000
    assert new["json"] in "\n".join(details([changed("a", old, new)], is_whole=True))


VALUES = st.recursive(
    st.sampled_from([1, "1", True, None, "", "a", "a\n", "a\nb", "[]", "- a", "value-one", "value-two"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "b", "name"]), inner),
    max_leaves=8,
)


@given(st.lists(st.tuples(VALUES, VALUES), max_size=6))
def test_every_difference_is_in_exactly_one_group(pairs):
    changes = [changed(str(n // 2), {"v": a}, {"v": b}, f"c{n % 2}") for n, (a, b) in enumerate(pairs)]
    for change, (old, new) in zip(changes, pairs, strict=True):
        assert change.edits or repr(old) == repr(new) or old == new

    def all_edits(found):
        return sorted((each.object, each.cluster, edit) for each in found for edit in each.edits)

    assert all_edits(member for group in group_changes(changes) for member in group.members) == all_edits(
        changes
    )


@pytest.mark.parametrize(("count", "lines"), [(3, 4000), (300, 40), (3000, 1)])
def test_markdown_stays_under_the_limit_and_says_what_it_cut(count, lines):
    draw = random.Random(1).random
    changes = [
        changed(
            f"thing-{number}",
            {},
            {"text": "".join(f"é{draw()}\n" for _ in range(lines))},
            f"cluster-{number}",
            alerts=(f"alert {number}",),
            images=(ImageChange("a", f"b{number}"),),
        )
        for number in range(count)
    ]
    doubts = [
        NotCompared("a", f"unit {number}", "Unit", f"why {number}", True, False) for number in range(count)
    ]
    text = as_markdown(report_of(changes, doubts))
    assert len(text.encode()) < MARKDOWN_BYTES
    assert "Cut to fit" in text
    assert text.count("<details") == text.count("</details>") == text.count("```") / 2


def test_releases_that_take_the_same_step_of_a_chart_share_a_line():
    def upgrade(name, chart):
        old, new = ({"metadata": {"labels": {"helm.sh/chart": f"{chart}-{n}"}}} for n in (1, 2))
        return changed(name, old, new, unit=f"HelmRelease {name}")

    lines = details([upgrade("a", "app"), upgrade("b", "app"), upgrade("c", "db")])
    assert [line for line in lines if line[:1] == "#"] == [
        "# HelmRelease a, HelmRelease b",
        "# HelmRelease c",
    ]


@pytest.mark.parametrize(("new", "is_cut"), [("b" * 64, True), ("a" * 63 + "b", False)])
def test_digests_are_cut_in_the_summary_if_they_still_differ(new, is_cut):
    image = ImageChange(f"shop@sha256:{'a' * 64}", f"shop@sha256:{new}")
    text = as_text(report_of([changed("a", {"a": 1}, {"a": 2}, images=(image,))]), plain, is_summary=True)
    assert f"-> shop@sha256:{new[:12] + '...' if is_cut else new} " in text


def test_a_unit_that_is_named_as_not_compared_is_not_counted_too():
    def unknown(cluster, name, has_new_inputs):
        return NotCompared(cluster, f"HelmRelease {name}", "HelmRelease", "why", has_new_inputs, False)

    units = [unknown("prod", "a", True), unknown("test", "a", False), unknown("test", "b", False)]
    assert "? 1 other HelmRelease not expanded: why" in as_text(report_of([], units), plain)
