"""Copy a value from one resource into fields of others."""

from collections.abc import Iterable, Iterator, Sequence

from krm.base.errors import BadFieldPath
from krm.kyaml.nodes import to_yaml11_data
from krm.kyaml.read.reader import read_document
from krm.kyaml.scalars import parse_plain
from krm.model.entries import FieldOptions, Replacement, ReplacementTarget
from krm.model.names.copied_values import Copy, comparable_text, remember_copy
from krm.model.typed.decoding import decode
from krm.model.typed.model import Text
from krm.model.typed.unquoted_values import require_quoted
from krm.sdk import InputError, Resource, ResourceList, function
from krm.sdk.common.linked_pairs import follow_links
from krm.sdk.common.package_configs import TargetingConfig

from .audit import Audit, report_ignored_options
from .copies import copied_values
from .overreach import report_overreach
from .selection import selected_by
from .source import Value, source_resource, source_value
from .writing import write_value


class ReplacementTransformer(TargetingConfig):
    """Apply replacements, in order."""

    replacements: Sequence[Replacement] = ()
    skip_missing_fields: bool = False
    """Warn of a target that lacks the field and go on, instead of failing."""
    like_kustomize: bool = False
    """Give a created field the type that its text suggests, so that the string "123" becomes a number."""

    def paths(self) -> Iterable[Text]:
        return [replacement.path for replacement in self.replacements if replacement.path]


@function(
    "replacements",
    ReplacementTransformer,
    copies=lambda items, config: copied_values(items, _expanded(config, [])),
)
def run(items: ResourceList, config: ReplacementTransformer) -> None:
    ignored: list[InputError] = []
    replacements = list(_expanded(config, ignored))
    for error in ignored:
        items.warn("field-ignored", f"{error.message} is ignored", at=error.at, help=error.help)
    for replacement in replacements:
        if not replacement.targets or (replacement.source is None) == (replacement.source_value is None):
            message = "a replacement needs targets, and either a source or a sourceValue"
            raise InputError("field-missing", message, replacement.at)
        report_ignored_options(items, replacement)
        if source := replacement.source:
            holder = source_resource(items, source)
            try:
                value = Value(source_value(holder, source), holder, source)
            except InputError as error:
                _add_path_help(error, holder, source.field_path)
                raise
        else:
            text = replacement.source_value or ""
            value = Value(parse_plain(text) if config.like_kustomize else text)
        value.like_kustomize = config.like_kustomize
        value.stays_text = isinstance(value.node, str) and not config.like_kustomize
        for target in replacement.targets:
            _replace(items, config, target, value)


def _expanded(config: ReplacementTransformer, ignored: list[InputError]) -> Iterator[Replacement]:
    """Yield each replacement, those in files too. The unknown fields of a file go to `ignored`."""
    for replacement in config.replacements:
        if not replacement.path:
            yield replacement
            continue
        document, at = read_document(config.file(replacement.path))
        document = to_yaml11_data(document)
        require_quoted(document, at)
        if type(document) is list:
            yield from (decode(Replacement, each, at.child(i), ignored) for i, each in enumerate(document))
        else:
            yield decode(Replacement, document, at, ignored)


def _replace(
    items: ResourceList, config: ReplacementTransformer, target: ReplacementTarget, value: Value
) -> None:
    resources = selected_by(items, target)
    is_specific = len(resources) == 1 and bool(target.select.name)
    for resource in resources:
        for path in target.field_paths or [Text.written("metadata.name", target.at)]:
            audit = Audit(items, resource, path, config)
            if target.options.create:
                audit.will_create()
            try:
                written = write_value(resource, path, value, target.options)
            except InputError as error:
                if target.options.create and config.like_kustomize and audit.is_lost_in_null():
                    continue
                if config.skip_missing_fields and audit.is_missing(target.options):
                    continue
                _add_path_help(error, resource, path)
                raise
            audit.report(written, value, target.options, is_specific=is_specific)
            if len(written) != 1:
                report_overreach(items, resource, path)
            follow_links(items, resource, path.at)
            _remember_copy(resource, path, target.options, value)
        items.changed(resource)


def _add_path_help(error: InputError, resource: Resource, path: str) -> None:
    from .path_typos import fix_for_path, null_on_path

    if not isinstance(error, BadFieldPath):
        return
    if start := null_on_path(resource.body, path):
        error.help = f"{'.'.join(start)} is null, so nothing can be found or created in it"
    else:
        error.help = fix_for_path(resource.body, path) or error.help


def _remember_copy(resource: Resource, path: str, options: FieldOptions, value: Value) -> None:
    # A copied name is the resource's own from here on, and a field cannot lag behind itself.
    if (
        value.source_name is None
        or path == value.path == "metadata.name"
        or (resource is value.holder and path == value.path)
    ):
        return
    copy = Copy(
        target_path=path,
        target_delimiter=options.delimiter,
        target_index=options.index,
        text=comparable_text(value.node),
        source=value.source_name,
        source_path=value.path,
        source_delimiter=value.options.delimiter,
        source_index=value.options.index,
    )
    remember_copy(resource, copy)
