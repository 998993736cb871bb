import pytest

from krm.base import globs
from krm.base.durations import SECOND, parse_duration


@pytest.mark.parametrize(
    ("dialect", "pattern", "matching", "others"),
    [
        (globs.segment_glob, "apps/*", ["apps/a", "apps/.a"], ["apps/a/b", "apps"]),
        (globs.segment_glob, "[^a-c]?", ["dx"], ["ax", "d/"]),
        (globs.segment_glob, "[!a]", ["!", "a"], ["b"]),
        (globs.segment_glob, r"a\*{b,c}", ["a*{b,c}"], ["ax{b,c}", "a*b"]),
        (globs.segment_glob, "a[", [], ["a", "a["]),
        (globs.git_pathspec, "apps/*.json", ["apps/a.json", "apps/a/b.json"], ["a.json"]),
        (globs.git_pathspec, "apps", ["apps/a/b"], ["apps2/a"]),
        (globs.directory_glob, "{a,b/*}.yaml", ["a.yaml", "b/c/d.yaml"], ["c.yaml"]),
        (globs.value_files_glob, "**/v*.yaml", ["v.yaml", "a/b/v1.yaml"], ["v/a.yaml"]),
    ],
)
def test_each_dialect_of_glob(dialect, pattern, matching, others):
    assert list(filter(dialect(pattern), matching + others)) == matching


@pytest.mark.parametrize(
    ("text", "nanoseconds"),
    [
        ("0", 0),
        ("1h30m", 5400 * SECOND),
        ("-.5s", -SECOND // 2),
        ("1.\u00b5s", 1000),
        ("2562047h47m16.854775807s", 2**63 - 1),
        *((text, None) for text in ("2562047h47m16.854775808s", "", "1", "1d", ".s", "1m 1s")),
    ],
)
def test_a_duration_is_read_as_go_reads_it(text, nanoseconds):
    assert parse_duration(text) == nanoseconds
