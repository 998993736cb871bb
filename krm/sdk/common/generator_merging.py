"""Add a generated object to the items, or merge it into the one that it names, and warn of what is lost."""

from krm.base.errors import InputError
from krm.kyaml.nodes import map_at, text_at
from krm.kyaml.scalars import text_of
from krm.model.items.hosted_list import HostedList
from krm.model.items.resource_list import ResourceList
from krm.model.resources.annotation_names import BEHAVIOR
from krm.model.resources.resource import Resource
from krm.sdk.common.generated_text import styled
from krm.sdk.common.linked_pairs import cut_links

DATA_FIELDS = ("data", "binaryData", "stringData")


def add_generated(items: ResourceList, new: Resource, *, kustomize_merge: bool = False) -> Resource:
    """Add a generator's output as its behavior mark says, and return the item that now holds it."""
    behavior = new.marks.get(BEHAVIOR)
    if behavior not in ("merge", "replace") or host_merges(items):
        if existing := items.find_by_id(new):
            help = 'add "behavior: merge" or "behavior: replace", or choose another name'
            raise InputError("resource-duplicate", f"{existing[0]} exists already", new.at, help)
        items.add(new)
        return new
    existing = items.merge_targets(new) if isinstance(items, HostedList) else items.find_by_id(new)
    if len(existing) != 1:
        problem = f"{len(existing)} resources are" if existing else "nothing is"
        message = f"cannot {behavior} {new}: {problem} called that"
        raise InputError("target-missing", message, new.at, "" if existing else items.help_for_missing(new))
    old = existing[0]
    if behavior == "merge":
        _merge_data(items, old, new, kustomize_merge)
        _report_lost_fields(items, old, new)
    new.set_metadata("labels", old.labels | new.labels)
    new.set_metadata("annotations", old.annotations | new.annotations)
    new.set_metadata("name", old.name)
    new.set_metadata("namespace", old.namespace)
    old.body = new.body
    cut_links(old)
    old.needs_hash = old.needs_hash and new.needs_hash
    items.changed(old)
    return old


def host_merges(items: ResourceList) -> bool:
    """Return whether merging is left to kustomize, which shows a generator none of the resources."""
    return isinstance(items, HostedList) and items.host_merges


def _merge_data(items: ResourceList, old: Resource, new: Resource, kustomize_merge: bool) -> None:
    fresh = {field: _values(new, field) for field in DATA_FIELDS}
    for field in DATA_FIELDS:
        before = _values(old, field)
        if field == "data" and old.kind == "ConfigMap":
            for key, text in fresh[field].items():
                if "\n" in before.get(key, ""):
                    _report_lost_settings(items, old, new, key, before[key], text)
        kept = {key: value for key, value in before.items() if key not in fresh[field]}
        moved = [key for key in kept if any(key in values for values in fresh.values())]
        if not kustomize_merge:
            kept = {key: value for key, value in kept.items() if key not in moved}
            if field == "stringData":
                _note_departure(items, old, new, list(kept), "drop the stringData keys")
            else:
                _note_departure(items, old, new, moved, "leave in two fields the keys")
        elif field == "stringData":
            _report(items, old, new, [key for key in kept if key not in moved], "drops the stringData keys")
            kept = {}
        else:
            _report(items, old, new, moved, "leaves in two fields the keys")
        new.body.pop(field, None)
        if values := kept | fresh[field]:
            new.body[field] = values


def _report_lost_settings(
    items: ResourceList, old: Resource, new: Resource, key: str, before: str, text: str
) -> None:
    from krm.sdk.common.outcomes.erasures import lost_settings, report_erased

    if lost := lost_settings(before, text):
        report_erased(items, old, ("data", key), lost, new.at, "a merge goes by key; give the whole file")


def _values(resource: Resource, field: str) -> dict[str, str]:
    texts: dict[str, str] = {}
    for key, value in map_at(resource.body, field).items():  # of a repeated key, the first counts
        texts.setdefault(text_of(key), styled(text_at(value)))
    return texts


def _report(items: ResourceList, old: Resource, new: Resource, keys: list[str], problem: str) -> None:
    if keys:
        message = f"merging into {old} as kustomize does {problem} {', '.join(keys)}"
        help = "build without --compat" if items.schema.kustomize_scopes else "remove kustomizeMerge"
        items.warn("generator-merge-loss", message, at=new.at, resource=old, help=help)


def _note_departure(items: ResourceList, old: Resource, new: Resource, keys: list[str], outcome: str) -> None:
    if keys and items.has_kustomization:
        message = f"merging into {old}, kustomize would {outcome} {', '.join(keys)}"
        help = "repeat the keys in this entry, or put them under data in the base"
        items.warn("kustomize-loses-data", message, at=new.at, resource=old, help=help, severity="info")


def _report_lost_fields(items: ResourceList, old: Resource, new: Resource) -> None:
    secret_type = text_of(old.body.get("type") or "Opaque")
    lost = [f"type: {secret_type}"] if secret_type != "Opaque" == new.body.get("type") else []
    if old.body.get("immutable") and not new.body.get("immutable"):
        lost.append("immutable: true")
    for field in lost:
        message = f'merging into {old} drops its "{field}"'
        items.warn("generator-merge-loss", message, at=new.at, resource=old, help="repeat it in this entry")
