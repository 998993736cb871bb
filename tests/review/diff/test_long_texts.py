"""A long text is aligned by another algorithm than a short one, with the same edits."""

import pytest

from krm.review.diff.edits import edits_between, lines_of


@pytest.mark.parametrize("count", [200, 8000])
def test_each_changed_line_among_repeated_ones_is_one_edit(count):
    def text(changed):
        rows = (f"key{n % 50}: {n % 7 if n % 40 else changed}\n" for n in range(count))
        return lines_of({"data": {"table": "".join(rows)}})

    edits = edits_between(text("old"), text("new"))
    assert [(each.removed, each.added) for each in edits] == [
        ((f"    key{n % 50}: old",), (f"    key{n % 50}: new",)) for n in range(0, count, 40)
    ]
