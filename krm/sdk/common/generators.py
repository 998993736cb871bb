"""What the ConfigMap and Secret generators share: their config, and how a new object joins the items."""

import binascii
from collections.abc import Iterable, Mapping

from krm.base.errors import InputError, did_you_mean
from krm.base.source import Source
from krm.kyaml.nodes import Map, key_without_quotes
from krm.kyaml.read.reader import read_document
from krm.kyaml.scalars import Quoted, is_null, parse_plain, string_over, text_of
from krm.model.entries import Generator
from krm.model.items.hosted_list import HostedList
from krm.model.items.resource_list import ResourceList
from krm.model.resources.annotation_names import BEHAVIOR
from krm.model.resources.resource import Resource
from krm.model.typed.model import Text, fields_of
from krm.sdk.common.key_values import files_of
from krm.sdk.common.linked_pairs import cut_links
from krm.sdk.declaration.config import Config

_BEHAVIORS = ("create", "merge", "replace")
_DATA_FIELDS = ("data", "binaryData", "stringData")
_BASE64_LINE = 70


class GeneratorConfig(Config, Generator):
    kustomize_merge: bool = False
    """Merge as kustomize does, which drops `stringData` and can leave a key in two fields."""
    like_kustomize: bool = False
    """Write keys without quotes, so that an object with a key such as `80` cannot be printed."""

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> Map:
        """Return the fields for the pairs, in which a pair that is no setting is a literal."""
        own = {field.key for field in fields_of(cls)}
        fields: Map = {}
        for key, value in pairs.items():
            if key in ("name", "namespace", "behavior", "type") and key in own:
                fields[key] = value
            elif key in ("emitStringData", "emitBinaryData"):
                fields[key] = parse_plain(value)
            elif key in ("immutable", "disableNameSuffixHash"):
                fields.setdefault("options", {})[key] = parse_plain(value)
            elif key in ("files", "envs"):
                fields[key] = value.split(",")
            else:
                # A literal loses one pair of quotes, so these keep any that the value has.
                fields.setdefault("literals", []).append(value if key == "literals" else f'{key}="{value}"')
        return fields

    def paths(self) -> Iterable[Text]:
        return files_of(self)


def as_text(value: bytes) -> str | None:
    """Return the value as a string for a manifest, or None if it is not UTF-8."""
    try:
        return _styled(value.decode())
    except UnicodeDecodeError:
        return None


def as_base64(value: bytes) -> str:
    text = binascii.b2a_base64(value, newline=False).decode()
    if len(text) >= _BASE64_LINE:
        text = "".join(
            text[start : start + _BASE64_LINE] + "\n" for start in range(0, len(text), _BASE64_LINE)
        )
    return _styled(text)


def _styled(text: str) -> str:
    return Quoted(text) if "\n" in text or _reads_as_other_yaml(text) else string_over(None, text)


def _reads_as_other_yaml(text: str) -> bool:
    """Return whether the text, read as YAML, is no string. kustomize quotes it, which a patch inherits."""
    if not (text.startswith(("[", "{", "#", "- ")) or text.endswith(":") or ": " in text or " #" in text):
        return False
    try:
        return not isinstance(read_document(Source("", text.encode(errors="replace")))[0], str)
    except InputError:
        return False


def generate(items: ResourceList, config: GeneratorConfig, kind: str, fields: Map) -> None:
    """Add an object with these fields, or merge it into or replace the one that it names."""
    name = config.name or config.metadata_text("name")
    if not name:
        raise InputError("field-missing", f"a generated {kind} needs a name")
    new = Resource(
        {"apiVersion": "v1", "kind": kind, "metadata": {"name": _styled(name)}, **fields}, config.at
    )
    new.set_metadata("namespace", _styled(config.namespace or config.metadata_text("namespace")))
    new.set_metadata("labels", {key: Quoted(value) for key, value in config.options.labels.items()})
    new.set_metadata("annotations", dict(config.options.annotations))
    if config.options.immutable:
        new.body["immutable"] = True
    new.read_identity()
    new.needs_hash = not config.options.disable_name_suffix_hash
    if config.behavior and config.behavior not in _BEHAVIORS:
        message = f'the unknown behavior "{config.behavior}" counts as "create"'
        items.warn(
            "field-ignored", message, at=config.behavior.at, help=did_you_mean(config.behavior, _BEHAVIORS)
        )
    new.marks = {BEHAVIOR: str(config.behavior) if config.behavior in _BEHAVIORS else "unspecified"}
    if config.behavior in ("merge", "replace") and new.needs_hash:
        _report_hash_refused(items, config, new)
    absorb(items, new, kustomize_merge=config.kustomize_merge)
    if config.like_kustomize:
        _unquote_keys(new)


def _unquote_keys(generated: Resource) -> None:
    """Call after a merge, since kustomize then writes the keys of the older object anew too."""
    body = generated.body
    for holder, field in ((body["metadata"], "labels"), (body, "data"), (body, "binaryData")):
        if field in holder:
            pairs = holder[field].items()
            holder[field] = {key_without_quotes(key, generated.at): value for key, value in pairs}


def _report_hash_refused(items: ResourceList, config: GeneratorConfig, new: Resource) -> None:
    """Warn if the entry asks for a hash in so many words, since a merge only keeps one that is there."""
    if "disable_name_suffix_hash" not in vars(config.options) or isinstance(items, HostedList):
        return
    for old in items.find_by_id(new):
        if not old.needs_hash:
            message = (
                f'"disableNameSuffixHash: false" is ignored: {old} has no hash in the base, and gets none'
            )
            help = "generate it with a hash in the base"
            items.warn("field-ignored", message, at=config.at.child("options"), help=help, resource=old)


def absorb(items: ResourceList, new: Resource, *, kustomize_merge: bool = False) -> None:
    """Add a generated resource as its behavior mark says. Any generator's output comes in this way."""
    behavior = new.marks.get(BEHAVIOR)
    if behavior not in ("merge", "replace") or host_merges(items):
        if existing := items.find_by_id(new):
            help = 'add "behavior: merge" or "behavior: replace", or choose another name'
            raise InputError("resource-duplicate", f"{existing[0]} exists already", new.at, help)
        items.add(new)
        return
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


def host_merges(items: ResourceList) -> bool:
    """Return whether merging is left to kustomize, which shows a generator none of the resources."""
    return isinstance(items, HostedList) and items.host_merges


def _merge_data(items: ResourceList, old: Resource, new: Resource, kustomize_merge: bool) -> None:
    fresh = {field: _values(new, field) for field in _DATA_FIELDS}
    for field in _DATA_FIELDS:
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
    values = resource.body.get(field)
    if type(values) is not dict:
        return {}
    texts: dict[str, str] = {}
    for key, value in values.items():  # of a repeated key, the first counts
        texts.setdefault(text_of(key), _styled("" if is_null(value) else str(text_of(value))))
    return texts


def _report(items: ResourceList, old: Resource, new: Resource, keys: list[str], problem: str) -> None:
    if keys:
        message = f"merging into {old} as kustomize does {problem} {', '.join(keys)}"
        items.warn("generator-merge-loss", message, at=new.at, resource=old, help="build without --compat")


def _note_departure(items: ResourceList, old: Resource, new: Resource, keys: list[str], outcome: str) -> None:
    if keys:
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
