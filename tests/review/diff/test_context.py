"""Lines of context show keys and the names of items, and no other unchanged value."""

import pytest

from krm.review.diff.edits import edits_between, lines_of


def context(old, new):
    (edit,) = edits_between(lines_of(old), lines_of(new))
    return [line.strip() for line in (*edit.before, *edit.after)]


def test_only_the_name_of_an_item_keeps_its_value():
    old = {"env": [{"name": "A", "value": "tulip"}], "image": "a:1", "name": "tulip", "ports": [80]}
    assert context(old, old | {"image": "a:2"}) == ["- name: A", "value: ...", "name: ...", "ports:"]


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("word: tulip", "word: ..."),
        ("WORD=tulip", "WORD=..."),
        ("section:", "section:"),
        ("- tulip", "- ..."),
        ("tulip", "..."),
        ("dHVsaXA=", "..."),
        ("bob:tulip", "..."),
        ("", ""),
    ],
)
def test_a_line_of_text_keeps_only_its_key(line, shown):
    assert context({"file": f"{line}\nold\n"}, {"file": f"{line}\nnew\n"}) == ["file: |", shown]


def test_arguments_are_left_out():
    old = {"args": ["--word=tulip", "tulip"], "image": "a:1"}
    assert context(old, old | {"image": "a:2"}) == ["- ...", "- ..."]
