"""The index gives the answers of a scan, for any pattern."""

from hypothesis import example, given
from hypothesis import strategies as st

from krm.model.resources.patterns import PatternIndex, matches

PIECES = ["a", "b", "é", ".", ".*", "[^a]*", "(a|b)", "|", "b+", r"\s*", r"\n", r"\b", "^", "$"]
PIECES += [r"\A", r"\z", "(?s:.*)", "(?i)A", "(?-m:^)"]
PATTERNS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)
TEXTS = st.lists(st.text("abé \n", max_size=4), min_size=20, max_size=40, unique=True)


@given(TEXTS, TEXTS, st.lists(PATTERNS, min_size=5, max_size=10))
@example([f"{n}b" for n in range(20)], ["", "a\nb"], ["[^a]*", "a*", r"a\nb", r"\A1.*\z"])
def test_matching_while_texts_are_added(first, second, patterns):
    index = PatternIndex()
    for texts in (first, second):
        for text in texts:
            index.add(text, text)
        for pattern in patterns:
            found = [text for group in index.matching(pattern) for text in group]
            assert sorted(found) == sorted(text for text in index.entries if matches(pattern, text))
