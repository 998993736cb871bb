"""The validator beside the answers that an API server gave to real objects with a slip."""

from tests.apiserver.verdicts import compare, disagreements, read_verdicts, score
from tests.support.peers import shared


def test_it_says_what_the_server_said():
    comparisons = compare(*read_verdicts(shared("verdicts")), "1.34")
    result = score(comparisons)
    assert result.caught + result.accepted == len(comparisons) > 1000, disagreements(comparisons)
    assert result.false_alarms == 0, disagreements(comparisons)
    assert result.with_several_findings <= result.caught / 500
