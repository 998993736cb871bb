"""Give the paths that went with one folder one cause, so that a report has one finding for them."""

import os
from collections.abc import Iterable
from typing import TypeVar

from krm.model.items.findings import Finding
from krm.model.items.results import Result
from krm.orchestrator.load.paths import ancestors, display, is_inside
from krm.review.diff.trees import Trees

F = TypeVar("F", Finding, Result)


def by_removed_folder(findings: Iterable[F], trees: Trees) -> list[F]:
    """Return the findings, with the outermost folder that is gone as the cause of each missing path in it."""

    def cause_of(finding: F) -> str:
        paths = ancestors(finding.cause) if is_inside(finding.cause, trees.changed.new_root) else ()
        gone = [each for each in paths if not os.path.lexists(each)]
        return gone[-1] if gone and os.path.isdir(trees.changed.in_old(gone[-1])) else ""

    caused = [(cause_of(each), each) for each in findings]
    # The finding about the folder itself comes first, and is the one shown: it may say where the folder went.
    caused.sort(key=lambda pair: pair[0] not in ("", pair[1].cause))
    return [_caused_by(cause, each) if cause else each for cause, each in caused]


def _caused_by(folder: str, finding: F) -> F:
    help = (
        finding.help or f"this change removes the folder {display(folder)}; restore it, or drop its users too"
    )
    return finding._replace(cause=folder, help=help)
