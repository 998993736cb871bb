"""Describe what `krm schemas pull` has changed, and what it could not find."""

from krm.apiserver.catalogs.entries import PULLED_SUFFIX
from krm.model.items.results import printable
from krm.orchestrator.load.paths import display
from krm.review.schemas.pulling import Pull
from krm.review.styles import counted


def describe_pull(pull: Pull) -> str:
    removed = [name for name, content in pull.changes.items() if content is None]
    rows = [
        *(("added", name, f" from {origin}") for name, origin in pull.added.items()),
        *(("updated", name, f" from {origin}") for name, origin in pull.updated.items()),
        *(("removed", name, "") for name in removed),
    ]
    lines = [f"{action:<10} {name.removesuffix(PULLED_SUFFIX)}{origin}" for action, name, origin in rows]
    lines += (
        f"not found  {group}/{version} {kind} ({counted(count, 'object')})"
        for (group, version, kind), count in pull.not_found.items()
    )
    total = counted(len(pull.added) + len(pull.updated) + pull.unchanged, "schema")
    counts = f"{len(pull.added)} added, {len(pull.updated)} updated, {len(removed)} removed"
    lines.append(f"{display(pull.folder)} has {total}: {counts}, {len(pull.not_found)} not found")
    if pull.not_found:
        lines.append("A cluster has the others: kubectl get crds -o yaml | krm schemas pull --from -")
    return "".join(f"{printable(line)}\n" for line in lines)
