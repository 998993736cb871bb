"""What the ConfigMap and Secret generators share: their config, its values, and the object that they make."""

from collections.abc import Iterable, Mapping
from typing import Any

from krm.base.errors import InputError
from krm.base.suggestion import did_you_mean
from krm.kyaml.nodes import Map, key_without_quotes
from krm.kyaml.scalars import Quoted, parse_plain
from krm.model.entries import Generator
from krm.model.items.resource_list import ResourceList
from krm.model.resources.annotation_names import BEHAVIOR
from krm.model.resources.resource import Resource
from krm.model.typed.model import Text, fields_of
from krm.sdk.common.generated_text import styled, styled_base64
from krm.sdk.common.generator_merging import DATA_FIELDS, add_generated, host_merges
from krm.sdk.common.key_values import files_of, read_values
from krm.sdk.declaration.config import Config

_BEHAVIORS = ("create", "merge", "replace")
_LONGEST_REMEMBERED = 4096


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

    def read_values(self, items: ResourceList) -> dict[str, bytes]:
        """Return the values of the literals, env files and files, sorted by key."""
        return read_values(items, self, self.file)

    def generate(self, items: ResourceList, kind: str, fields: Mapping[str, Any]) -> None:
        """Add an object with these fields, or merge it into or replace the one that the config names.

        In `data`, `binaryData` and `stringData`, a value of type `bytes` is written in base64.
        """
        values = {field: _encoded(fields[field]) for field in DATA_FIELDS if field in fields}
        new = _new_object(self, kind, {**fields, **values})
        _report_behavior(items, self, new)
        holder = add_generated(items, new, kustomize_merge=self.kustomize_merge)
        if holder is not new and self.like_kustomize:
            _remember_values(holder, self, values)
        if self.like_kustomize:
            _unquote_keys(new)


def _encoded(values: Mapping[str, str | bytes]) -> dict[str, str]:
    return {k: styled_base64(v) if isinstance(v, bytes) else styled(v) for k, v in values.items()}


def _new_object(config: GeneratorConfig, kind: str, fields: Map) -> Resource:
    name = config.name or config.metadata_text("name")
    if not name:
        raise InputError("field-missing", f"a generated {kind} needs a name")
    new = Resource(
        {"apiVersion": "v1", "kind": kind, "metadata": {"name": styled(name)}, **fields}, config.at
    )
    new.set_metadata("namespace", styled(config.namespace or config.metadata_text("namespace")))
    new.set_metadata("labels", {key: Quoted(value) for key, value in config.options.labels.items()})
    new.set_metadata("annotations", dict(config.options.annotations))
    if config.options.immutable:
        new.body["immutable"] = True
    new.read_identity()
    new.needs_hash = not config.options.disable_name_suffix_hash
    new.marks = {BEHAVIOR: str(config.behavior) if config.behavior in _BEHAVIORS else "unspecified"}
    return new


def _unquote_keys(generated: Resource) -> None:
    """Write the keys bare, as kustomize does. Call this after a merge, which brings in further keys."""
    body = generated.body
    for holder, field in ((body["metadata"], "labels"), (body, "data"), (body, "binaryData")):
        if field in holder:
            pairs = holder[field].items()
            holder[field] = {key_without_quotes(key, generated.at): value for key, value in pairs}


def _remember_values(holder: Resource, config: GeneratorConfig, values: dict[str, dict[str, str]]) -> None:
    """Let a patch of the same kustomization warn when it overwrites a key that was merged in."""
    from krm.sdk.common.outcomes.earlier_writes import Write, declared_at, remember_writes

    entry = declared_at(config)[1]
    pairs = (((field, key), str(text)) for field in values for key, text in values[field].items())
    writes = (
        Write(path, text, None, entry, True) for path, text in pairs if len(text) <= _LONGEST_REMEMBERED
    )
    remember_writes(holder, config, writes)


def _report_behavior(items: ResourceList, config: GeneratorConfig, new: Resource) -> None:
    behavior = config.behavior
    if behavior and behavior not in _BEHAVIORS:
        message = f'the unknown behavior "{behavior}" counts as "create"'
        items.warn("field-ignored", message, at=behavior.at, help=did_you_mean(behavior, _BEHAVIORS))
    if behavior in ("merge", "replace") and new.needs_hash and items.has_kustomization:
        _report_hash_refused(items, config, new)
    if behavior == "merge" and new.kind == "Secret" and host_merges(items):
        # kustomize shows a generator no resource, so whether the base has stringData is unknown.
        message = f"under generators:, kustomize does the merging, and drops any stringData that {new} has"
        help = "list this config under transformers: instead, where the function merges by itself"
        if "stringData" in new.body:
            raise InputError("generator-merge-loss", message, behavior.at, help)
        items.warn("generator-merge-loss", message, at=behavior.at, help=help, resource=new)


def _report_hash_refused(items: ResourceList, config: GeneratorConfig, new: Resource) -> None:
    """Warn if the entry asks for a hash in so many words, since a merge only keeps one that is there."""
    if "disable_name_suffix_hash" not in vars(config.options):
        return
    for old in items.find_by_id(new):
        if not old.needs_hash:
            message = (
                f'"disableNameSuffixHash: false" is ignored: {old} has no hash in the base, and gets none'
            )
            help = "generate it with a hash in the base"
            items.warn("field-ignored", message, at=config.at.child("options"), help=help, resource=old)
