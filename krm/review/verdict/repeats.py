"""Mark the findings of a review that `by_cause` lists under one. Each keeps its message and its place."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator

from krm.base.codes import code_named
from krm.model.items.findings import FEWEST_ALIKE, Finding, by_cause
from krm.review.diff.reporting.report import Report
from krm.review.diff.trees import Trees
from krm.review.topics import topics_of


def with_repeats_grouped(report: Report, trees: Trees, is_edited: Callable[[Finding], bool]) -> Report:
    """Group the findings about one missing object or one place, and the many warnings of one code."""
    if len(report.findings) < 2:
        return report

    def may_be_the_cause(finding: Finding) -> tuple[bool, bool]:
        return not code_named(finding.code).undeployed, is_edited(finding)

    if of_one_edit := _caused_by_the_only_edit(report, trees, is_edited):  # the cause heads its group
        report = report._replace(findings=sorted(report.findings, key=may_be_the_cause, reverse=True))
    findings = _with_topics(report, of_one_edit)
    counts = Counter((each.severity, each.code) for each in by_cause(findings))
    many = {key for key, count in counts.items() if key[0] == "warning" and count >= FEWEST_ALIKE}
    return report._replace(
        findings=[
            each._replace(is_grouped=True) if (each.severity, each.code) in many else each
            for each in findings
        ]
    )


def _caused_by_the_only_edit(report: Report, trees: Trees, is_edited: Callable[[Finding], bool]) -> set[int]:
    """Return the ids of the findings in other files, and of the edited file's own if it has just one."""
    files = trees.files
    if not trees.moves.is_one_edit(files.real_paths(each)[1] for each in files.paths - files.bystanders):
        return set()
    placed = [each for each in report.findings if each.position and each.severity != "info"]
    own = list(filter(is_edited, placed))
    is_ambiguous = len({each.position for each in own}) > 1
    return {id(each) for each in placed} - {id(each) for each in own if is_ambiguous}


def _with_topics(report: Report, of_one_edit: set[int]) -> list[Finding]:
    # Checks name one object in several ways, such as a Service by its address.
    targets = {name: each.provides[0] for each in report.changes for name in each.provides}
    # What goes with one unit is missed for one reason.
    removals = [each for each in report.changes if each.provides]
    gone = {each.object for each in removals}
    units = {
        name: one for each in removals for one in each.goes_with if one in gone for name in each.provides
    }
    added = {each.object.key for each in report.changes if each.action == "added"}
    removed_from: dict[str, list[str]] = defaultdict(list)
    for change in report.changes:
        if change.position:
            removed_from[change.position.file] += change.provides[:1]
    objects: dict[object, set[str]] = defaultdict(set)
    for each in report.findings:
        objects[each.position].update(filter(None, [each.resource]))

    def keys_of(finding: Finding) -> Iterator[Hashable]:
        code = code_named(finding.code)
        if id(finding) in of_one_edit:
            yield "the only edit"
        if finding.cause:
            yield targets.get(finding.cause, finding.cause) if code.dangling else (code.name, finding.cause)
            if code.dangling and finding.cause in units:
                yield units[finding.cause]
        if finding.position:  # a build's error names no object, so it goes with the only one there
            yield finding.position, finding.resource if len(objects[finding.position]) > 1 else ""
            # An object goes missing if its file is no longer listed, or now holds it under another name.
            if code.undeployed or any(each.key in added for each in finding.objects):
                yield from removed_from[finding.position.file]
            # A file is unlisted if its entry is misspelt.
            if code.undeployed:
                yield "file", finding.position.file
            elif finding.suggestion:
                folder = os.path.dirname(finding.position.file)
                yield "file", os.path.normpath(os.path.join(folder, finding.suggestion.meant))

    topics = topics_of(() if each.severity == "info" else keys_of(each) for each in report.findings)
    return [each._replace(topic=topic) for each, topic in zip(report.findings, topics, strict=True)]
