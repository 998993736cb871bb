"""Say where a merge by a schema's keys departs from kustomize, which would not use that schema."""

from krm.base.source import Path, format_path
from krm.model.resources.merge import ANY_FIELD, KEYS, ListChange

from .audit import Audit


def note_departures(audit: Audit, changes: list[ListChange]) -> None:
    """Note each list that was merged by key, and that kustomize would replace with less."""
    resource = audit.resource
    of_type = audit.items.schema.kustomize_merge_rules(resource.group, resource.version, resource.kind)
    replaced: list[Path] = []
    for change in sorted(changes, key=lambda change: len(change.path)):
        if change.keys is None or any(change.path[: len(outer)] == outer for outer in replaced):
            continue
        rules = of_type or {}
        for part in change.path:
            rules = rules if isinstance(part, int) else rules.get(part) or rules.get(ANY_FIELD) or {}
        if KEYS not in rules and change.before and change.patch and change.after != change.patch:
            replaced.append(change.path)
            message = f"kustomize would replace {format_path(change.path)} of {resource} whole"
            help = "it takes merge keys from the first openapi: alone; give the whole list"
            at = audit.patch.at.child(*change.path)
            audit.items.warn(
                "kustomize-loses-data", message, at=at, help=help, resource=resource, severity="info"
            )
