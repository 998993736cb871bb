"""Pick the targets of a replacement, and warn when `select` or `reject` does not pick what it says."""

import re

from krm.base.suggestion import Suggestion, nearest
from krm.model.entries import ReplacementTarget
from krm.model.resources.patterns import matches
from krm.sdk import Resource, ResourceList, Selector
from krm_functions._shared.unmatched import FIX_OR_REMOVE, may_suggest, report_unmatched


def selected_by(items: ResourceList, target: ReplacementTarget) -> list[Resource]:
    select = target.select
    candidates = items.index.for_selector(select)
    selected = [each for each in candidates if has_id(select, each) and select.matches_metadata(each)]
    kept = [each for each in selected if not any(any(_halves(reject, each)) for reject in target.reject)]
    idle = "the replacement changes nothing here"
    if not selected:
        report_unmatched(
            items, "replacement-unmatched", f"{idle}: no resource has {select}", select, select.at
        )
    elif not kept:
        message = f"{idle}: reject excludes all that select picks"
        items.warn("replacement-unmatched", message, at=select.at, help=FIX_OR_REMOVE)
    if target.reject:
        _report_half_matches(items, target, selected)
        _report_misspelt_rejects(items, target, selected, kept)
    return kept


def has_id(selector: Selector, resource: Resource) -> bool:
    """Return whether one of the resource's ids, old or current, matches in all its parts."""
    ids = [*resource.previous, (resource.kind, resource.name, resource.namespace)]
    return any(
        selector.matches_type(resource, kind)
        and matches(selector.name, name)
        and matches(selector.namespace, space)
        for kind, name, space in ids
    )


def _halves(reject: Selector, resource: Resource) -> list[bool]:
    """Return whether the id matches, and whether the metadata does, of those that the entry gives.

    One match is enough for kustomize to reject.
    """
    halves = []
    if any((reject.group, reject.version, reject.kind, reject.name, reject.namespace)):
        halves.append(has_id(reject, resource))
    if reject.label_selector or reject.annotation_selector:
        halves.append(reject.matches_metadata(resource))
    return halves


def _report_half_matches(items: ResourceList, target: ReplacementTarget, selected: list[Resource]) -> None:
    for resource in selected:
        verdicts = [(reject, _halves(reject, resource)) for reject in target.reject]
        if any(halves and all(halves) for _, halves in verdicts):
            continue
        for reject, halves in verdicts:
            if any(halves):
                half = "its type and name" if halves[0] else "its labels or annotations"
                message = f"reject also excludes {resource}, which matches by {half} alone"
                help = "in reject, either half is enough; give select a negated selector, such as tier!=x"
                items.warn("reject-overreach", message, at=reject.at, help=help, resource=resource)


def _report_misspelt_rejects(
    items: ResourceList, target: ReplacementTarget, selected: list[Resource], kept: list[Resource]
) -> None:
    for reject in target.reject:
        if not (reject.name or reject.kind) or any(any(_halves(reject, each)) for each in selected):
            continue
        # A shared entry may reject what only some of its users have. So only a near miss counts.
        field = "name" if reject.name else "kind"
        wanted = getattr(reject, field)
        others = (getattr(each, field) for each in kept if not reject.name or matches(reject.kind, each.kind))
        match = nearest(wanted, others, cutoff=0.85) if may_suggest(items) else None
        if match and not _is_sibling(wanted, match):
            message = f"reject excludes nothing: no selected resource has {reject}"
            help = Suggestion(wanted, match, f'did you mean the {field} "{match}"?')
            items.warn("replacement-unmatched", message, at=reject.at, help=help)


def _is_sibling(one: str, other: str) -> bool:
    """Return whether the names differ as `web-1` and `web-2` do, or `web-a` and `web-b`, or not at all."""
    return re.sub(r"\d+|-\w\b", "", one) == re.sub(r"\d+|-\w\b", "", other)
