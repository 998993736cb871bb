"""Mark the findings of a review that `by_cause` lists under one. Each keeps its message and its place."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from krm.base.codes import code_named
from krm.model.items.findings import FEWEST_ALIKE, Finding, by_cause
from krm.review.diff.reporting.report import Report


def with_repeats_grouped(report: Report) -> Report:
    """Group the findings about one missing object or one place, and the many warnings of one code."""
    if len(report.findings) < 2:
        return report
    findings = list(_with_topics(report))
    counts = Counter((each.severity, each.code) for each in by_cause(findings))
    many = {key for key, count in counts.items() if key[0] == "warning" and count >= FEWEST_ALIKE}
    return report._replace(
        findings=[
            each._replace(is_grouped=True) if (each.severity, each.code) in many else each
            for each in findings
        ]
    )


def _with_topics(report: Report) -> Iterator[Finding]:
    # Checks name one object in several ways, such as a Service by its address.
    targets = {name: each.provides[0] for each in report.changes for name in each.provides}
    objects: dict[object, set[str]] = defaultdict(set)
    for each in report.findings:
        objects[each.position].update(filter(None, [each.resource]))

    def keys_of(finding: Finding) -> Iterator[object]:
        if finding.cause and code_named(finding.code).dangling:
            yield targets.get(finding.cause, finding.cause)
        if finding.position:  # a build's error names no object, so it goes with the only one there
            yield finding.position, finding.resource if len(objects[finding.position]) > 1 else ""

    topics: dict[object, int] = {}
    for number, each in enumerate(report.findings, 1):
        keys = [] if each.severity == "info" else list(keys_of(each))
        topic = next((topics[key] for key in keys if key in topics), number)
        for key in keys:
            topics.setdefault(key, topic)
        yield each._replace(topic=topic)
