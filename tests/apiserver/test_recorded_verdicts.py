"""The validator beside the answers that an API server gave to real objects with a slip."""

from tests.apiserver.catalogs import write_catalog
from tests.apiserver.verdicts import compare, compare_with_catalog, disagreements, read_verdicts, score
from tests.support.peers import shared


def test_it_says_what_the_server_said():
    comparisons = compare(*read_verdicts(shared("verdicts")), "1.34")
    result = score(comparisons)
    assert result.caught + result.accepted == len(comparisons) > 1000, disagreements(comparisons)
    assert result.false_alarms == 0, disagreements(comparisons)
    assert result.with_several_findings <= result.caught / 500


def test_a_catalog_gives_the_verdicts_of_the_crds_that_it_was_made_from(tmp_path):
    cases, crds = read_verdicts(shared("verdicts"))
    write_catalog(tmp_path, crds)
    comparisons = compare_with_catalog(cases, tmp_path)
    assert len(comparisons) > 500
    assert disagreements(comparisons) == ""
