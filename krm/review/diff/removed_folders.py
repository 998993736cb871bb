"""Give the paths that went with one folder one cause, so that a report has one finding for them."""

import os
from collections.abc import Iterable
from functools import cache, partial
from typing import TypeVar

from krm.base.codes import code_named
from krm.gitops.discovery.manifests import text_in
from krm.model.items.findings import Finding
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.orchestrator.load.paths import ancestors, display, is_inside
from krm.review.diff.trees import Trees

F = TypeVar("F", Finding, Result)


def by_removed_folder(findings: Iterable[F], trees: Trees) -> list[F]:
    """Return the findings, with the outermost folder that is gone as the cause of each missing path in it."""
    moved_to = cache(partial(_moved_to, trees))

    def caused_by(gone: str, finding: F) -> F:
        is_folder = os.path.isdir(trees.changed.in_old(gone))
        help = ""
        if target := moved_to(gone):
            help = f"this change moves {display(gone)} to {display(target)}; name the new path"
        elif is_folder:
            help = f"this change removes the folder {display(gone)}; restore it, or drop its users too"
        return finding._replace(cause=gone if is_folder else finding.cause, help=finding.help or help)

    caused = [(removed_path(each.cause, trees), each) for each in findings]
    # The finding about the folder itself comes first, and is the one shown: it may say where the folder went.
    caused.sort(key=lambda pair: pair[0] not in ("", pair[1].cause))
    return [caused_by(gone, each) if gone else each for gone, each in caused]


def with_moves_explained(findings: list[Finding], trees: Trees) -> list[Finding]:
    """Return the findings, with a note for what is undeployed since an error still names its old path."""
    if not any(code_named(each.code).undeployed for each in findings):
        return findings
    missed = {removed_path(each.cause, trees) for each in findings if each.severity == "error"}
    targets = [target for gone in missed if gone and (target := _moved_to(trees, gone))]

    def has_moved(finding: Finding) -> bool:
        file = finding.position and os.path.realpath(finding.position.file)
        return any(file and is_inside(file, each) for each in targets)

    return [
        adjust_severity(each, "expected") if code_named(each.code).undeployed and has_moved(each) else each
        for each in findings
    ]


def removed_path(cause: str, trees: Trees) -> str:
    """Return the outermost folder or file of a missing path that the change has removed, if any."""
    paths = ancestors(cause) if is_inside(cause, trees.changed.new_root) else ()
    gone = [each for each in paths if not os.path.lexists(each)]
    return gone[-1] if gone and os.path.exists(trees.changed.in_old(gone[-1])) else ""


def _moved_to(trees: Trees, gone: str) -> str:
    """Return the new path that has every file of a removed one unchanged, if there is such."""
    changed = trees.changed
    reals = sorted(f"{changed.new_root}/{each}" for each in changed.paths)
    texts = {each[len(gone) :]: text_in(changed.in_old(each)) for each in reals if is_inside(each, gone)}
    first = next(iter(texts), None)
    for target in (each.removesuffix(first) for each in reals if first is not None and each.endswith(first)):
        if not os.path.lexists(changed.in_old(target)) and all(
            os.path.isfile(target + tail) and text_in(target + tail) == text for tail, text in texts.items()
        ):
            return target
    return ""
