"""Tell new findings from those that the base revision had already."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from krm.base.codes import code_named
from krm.model.items.findings import Finding
from krm.orchestrator.load.paths import display, is_inside

_Key = tuple[object, ...]
_PATH = re.compile(r"[\w.-]+(/[\w.-]+)+")


def split_by_age(
    findings: Sequence[Finding],
    root: str,
    base_findings: Sequence[Finding],
    base_root: str,
    renamed: Callable[[str], str],
) -> tuple[list[Finding], list[Finding]]:
    """Return the new findings and the old ones. Both sides' files must still be on disk, below their roots.

    A finding is old if the base has one of the same code, file, object and field, with the same message or
    on a line with the same text. So it stays old when its line moves, or a count in its message changes.
    The files that only one side has count as one, so it also stays old when its file moves. On the very same
    line it also stays old when its object is renamed, or a path in its message moves, as `renamed` tells.
    An old error that has spread is new.
    """
    lines_of = cache(_lines_of)
    # A unit that both sides share was rendered from the new side's files.
    base_findings = [_moved(each, root, base_root) for each in base_findings]

    def subject(finding: Finding, own_root: str) -> _Key:
        file = finding.position.file if finding.position else ""
        if os.path.isfile(file):
            path = os.path.relpath(file, own_root)
            file = path if all(os.path.isfile(f"{each}/{path}") for each in (root, base_root)) else ""
        return finding.severity, finding.code, file, finding.resource, finding.field

    def by_message(finding: Finding, root: str) -> _Key:
        if code_named(finding.code).one_cause:
            return finding.severity, finding.code, finding.cause or _without_root(finding.gist, root)
        return *subject(finding, root), _without_root(finding.gist, root)

    def line_of(finding: Finding) -> bytes | None:
        position = finding.position
        if not position or not os.path.isfile(position.file):
            return None
        return b"".join(lines_of(position.file)[position.line - 1 :][:1]).strip()

    def by_line(finding: Finding, root: str) -> _Key:
        if (line := line_of(finding)) is None or code_named(finding.code).one_cause:
            return (id(finding),)
        return *subject(finding, root), line

    def by_place(finding: Finding, own_root: str) -> _Key:
        """Return a key without the object, which an edit or a generator may have named anew."""
        if not finding.position or (line := line_of(finding)) is None:
            return (id(finding),)
        file, gist = os.path.relpath(finding.position.file, own_root), _without_root(finding.gist, own_root)
        if own_root == base_root:
            file, gist = renamed(file), _PATH.sub(lambda path: renamed(path[0]), gist)
        return finding.severity, finding.code, file, finding.position[1:], line, finding.field, gist

    def by_object(finding: Finding, own_root: str) -> _Key:
        return finding.code, finding.resource, finding.field

    new, unmatched = list(findings), list(base_findings)
    for key in (by_message, by_line, by_place):
        new, unmatched = (
            _not_among(new, root, unmatched, base_root, key),
            _not_among(unmatched, base_root, new, root, key),
        )
    is_new = set(map(id, new))
    for key in (by_object, by_place):
        is_new.update(map(id, _spread_errors(findings, root, base_findings, base_root, key)))
    old = [each for each in findings if id(each) not in is_new]
    return [each for each in findings if id(each) in is_new], old


def _spread_errors(
    findings: Sequence[Finding],
    root: str,
    base_findings: Sequence[Finding],
    base_root: str,
    key: Callable[[Finding, str], _Key],
) -> Iterator[Finding]:
    """Yield the errors that reach a build, a namespace or a destination that the base's did not."""
    earlier: dict[_Key, list[Finding]] = {}
    for each in base_findings:
        earlier.setdefault(key(each, base_root), []).append(each)
    for finding in findings:
        if finding.severity == "error" and (same := earlier.get(key(finding, root))):
            before = {_from_root(build, base_root, root) for each in same for build in each.builds}
            now = {_from_root(build, root) for build in finding.builds}
            if _places_of([finding]) - _places_of(same) or (
                before and _has_more_builds(now, before, base_root)
            ):
                yield finding


def _places_of(findings: list[Finding]) -> set[tuple[str, str]]:
    return {(one.destination, one.key.namespace) for each in findings for one in each.objects}


def _has_more_builds(now: set[str], before: set[str], base_root: str) -> bool:
    """Return whether a build fails that did not, other than one that has only got another name."""
    gained = [each for each in now if not any(is_inside(each, old) or is_inside(old, each) for old in before)]
    return len(gained) > len(before - now) or any(os.path.exists(base_root + each) for each in gained)


def _from_root(build: str, *roots: str) -> str:
    path = os.path.abspath(build)
    return next((path.removeprefix(each) or "/" for each in roots if is_inside(path, each)), path)


def _moved(finding: Finding, root: str, base_root: str) -> Finding:
    """Return a finding of the base with its place in the base's own files."""
    position, gist = finding.position, _without_root(_without_root(finding.gist, base_root), root)
    real = os.path.abspath(position.file) if position else ""
    if position and is_inside(real, root) and not is_inside(real, base_root) and os.path.isfile(real):
        position = position._replace(file=base_root + real[len(root) :])
    return finding._replace(position=position, gist=gist)


def _not_among(
    findings: list[Finding],
    root: str,
    others: list[Finding],
    their_root: str,
    key: Callable[[Finding, str], _Key],
) -> list[Finding]:
    """Return the findings that are left when each of the others is paired with one."""
    known = Counter(key(each, their_root) for each in others)
    left = []
    for finding in findings:
        if not known[own := key(finding, root)]:
            left.append(finding)
        elif not code_named(finding.code).one_cause:
            known[own] -= 1
    return left


def _lines_of(path: str) -> list[bytes]:
    with open(path, "rb") as file:
        return file.read().splitlines()


def _without_root(text: str, root: str) -> str:
    """Return the text with paths from the root, since each side's paths start in another folder."""
    return text.replace(f"{root}/", "").replace(f"{display(root)}/", "")
