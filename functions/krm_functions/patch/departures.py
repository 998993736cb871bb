"""Say where a merge by a schema's keys departs from kustomize, which would not use that schema."""

from krm.base.source import Path, format_path
from krm.model.resources.merge import KEYS, ListChange, rules_at

from .merge_audit import MergeAudit


def note_departures(audit: MergeAudit, changes: list[ListChange]) -> None:
    """Note each list that was merged by key, and that kustomize would replace with less."""
    resource = audit.resource
    of_type = audit.items.schema.kustomize_merge_rules(resource.group, resource.version, resource.kind)
    replaced: list[Path] = []
    for change in sorted(changes, key=lambda change: len(change.path)):
        if change.keys is None or any(change.path[: len(outer)] == outer for outer in replaced):
            continue
        is_keyed = KEYS in rules_at(of_type, change.path)
        if not is_keyed and change.before and change.patch and change.after != change.patch:
            replaced.append(change.path)
            message = f"kustomize would replace {format_path(change.path)} of {resource} whole"
            help = "it takes merge keys from the first openapi: alone; give the whole list"
            at = audit.patch.at.child(*change.path)
            audit.items.warn(
                "kustomize-loses-data", message, at=at, help=help, resource=resource, severity="info"
            )
