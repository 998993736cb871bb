"""Give the paths that went with one folder one cause, so that a report has one finding for them."""

import os
from collections.abc import Iterable
from typing import TypeVar

from krm.model.items.findings import Finding
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.orchestrator.load.paths import display, is_inside
from krm.review.diff.trees import Trees

F = TypeVar("F", Finding, Result)


def by_removed_folder(findings: Iterable[F], trees: Trees) -> list[F]:
    """Return the findings, with the outermost folder that is gone as the cause of each missing path in it."""

    def caused_by(gone: str, finding: F) -> F:
        is_folder = os.path.isdir(trees.changed.in_old(gone))
        help = ""
        if target := trees.moves.target_of(gone):
            help = f"this change moves {display(gone)} to {display(target)}; name the new path"
        elif is_folder:
            help = f"this change removes the folder {display(gone)}; restore it, or drop its users too"
        return finding._replace(cause=gone if is_folder else finding.cause, help=finding.help or help)

    caused = [(trees.moves.removed_with(each.cause), each) for each in findings]
    # The finding about the folder itself comes first, and is the one shown: it may say where the folder went.
    caused.sort(key=lambda pair: pair[0] not in ("", pair[1].cause))
    return [caused_by(gone, each) if gone else each for gone, each in caused]


def with_moves_explained(findings: list[Finding], trees: Trees) -> list[Finding]:
    """Return the findings, with notes for those in what has moved while an error names its old path."""
    if sum(each.severity != "info" for each in findings) < 2:
        return findings
    missed = {trees.moves.removed_with(each.cause) for each in findings if each.severity == "error"}
    targets = [target for gone in missed if gone and (target := trees.moves.target_of(gone))]

    def has_moved(finding: Finding) -> bool:
        file = finding.position and os.path.realpath(finding.position.file)
        names_an_old_path = finding.severity == "error" and trees.moves.removed_with(finding.cause)
        return any(file and is_inside(file, each) for each in targets) and not names_an_old_path

    return [adjust_severity(each, "judged-elsewhere") if has_moved(each) else each for each in findings]
