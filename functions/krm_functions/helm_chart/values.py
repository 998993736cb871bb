"""The files of values that helm is given, with `valuesInline` merged in as kustomize merges it."""

from contextlib import suppress
from typing import Any

from krm.base.source import Place, Source, format_path
from krm.kyaml.nodes import Map, dig, leaves, to_json_data
from krm.kyaml.read.aliases import aliased_fields
from krm.kyaml.read.reader import read_document
from krm.kyaml.scalars import Quoted, describe_type, is_null
from krm.kyaml.write.writer import format_canonical
from krm.model.resources.fieldpath import MISSING
from krm.model.resources.merge import Merger
from krm.model.typed.model import Text
from krm.sdk import InputError, ResourceList
from krm.sdk.common.helm_host import HelmHost

from .config import HelmChartInflationGenerator
from .lost_values import report_lost_nulls, report_overridden


def values_files(items: ResourceList, config: HelmChartInflationGenerator, host: HelmHost) -> list[Source]:
    additional = [config.file(path) for path in config.additional_values_files]
    if not config.values_inline:
        return [_base_file(config, host), *additional]
    values = to_json_data(dict(config.values_inline))
    if not config.replaces_values:
        values = _merged(items, config, _base_file(config, host), values)
        _report_lost(items, config, host, values, additional)
    return [Source("valuesInline", format_canonical([values]).encode()), *additional]


def _base_file(config: HelmChartInflationGenerator, host: HelmHost) -> Source:
    return config.file(config.values_file) if config.values_file else _own_file(config, host)


def _own_file(config: HelmChartInflationGenerator, host: HelmHost) -> Source:
    return host.read(Text.written(f"{config.chart}/values.yaml", config.name.at))


def _report_lost(
    items: ResourceList,
    config: HelmChartInflationGenerator,
    host: HelmHost,
    merged: Map,
    additional: list[Source],
) -> None:
    inline, inline_at = dict(config.values_inline), config.at.child("valuesInline")
    if config.values_merge == "merge" and not config.values_file:
        report_overridden(items, inline, inline_at, merged)
        return
    written = [(inline, inline_at)]
    if config.values_file:
        written.append(read_document(config.file(config.values_file)))
    if not any(is_null(value) for values, _ in written for _, value in leaves(values)):
        return
    with suppress(InputError):  # the chart may have no values, and helm reports a broken file
        defaults, _ = read_document(_own_file(config, host))
        passed = [merged, *(read_document(file)[0] for file in additional)]
        for values, at in written:
            report_lost_nulls(items, values, at, defaults, passed)


def _merged(items: ResourceList, config: HelmChartInflationGenerator, source: Source, inline: Map) -> Map:
    document, at = read_document(source)
    if type(document) is not dict:
        message = (
            f"valuesInline cannot be merged with {source.name}: it is {describe_type(document)}, not a map"
        )
        raise InputError(
            "helm-values", message, help='write "{}" in an empty file, or set valuesMerge: replace'
        )
    written = _unquoted(document)
    _drop_aliases(items, config, source, at, written, inline)
    weak, strong = (inline, written) if config.values_merge == "merge" else (written, inline)
    try:
        merged = Merger(items.schema.merge_rules).merge(weak, strong)
    except InputError as error:
        path = error.at.path if error.at else ()
        message = f"valuesInline and {source.name} cannot be merged at {format_path(path) or 'a $patch'}"
        help = "give it the same shape in both, or move valuesInline to a file in additionalValuesFiles"
        raise InputError("helm-values", message, config.at.child("valuesInline", *path), help) from None
    result: Map = {} if merged is MISSING else to_json_data(merged)
    return result


def _unquoted(node: Any) -> Any:
    """Return a copy on which a merge keeps the type of each scalar, instead of taking over quotes."""
    if type(node) is dict:
        return {key: _unquoted(value) for key, value in node.items()}
    if type(node) is list:
        return [_unquoted(value) for value in node]
    return str(node) if isinstance(node, Quoted) else node


def _drop_aliases(
    items: ResourceList,
    config: HelmChartInflationGenerator,
    source: Source,
    at: Place,
    written: Map,
    inline: Map,
) -> None:
    """Remove the fields that an alias sets. kustomize loses those, and what `valuesInline` puts there."""
    for path, is_merged in aliased_fields(source, written):
        *parents, key = path
        del dig(written, *parents)[key]
        overrides = dig(inline, *parents)
        is_overridden = type(overrides) is dict and key in overrides
        if is_overridden and not is_merged:
            del overrides[key]
        # Helm reads the chart's own values again, so nothing of those is lost.
        if (is_overridden and not is_merged) or (config.values_file and not is_overridden):
            message = f"{format_path(path)} is set through an alias, so merging valuesInline drops it"
            help = "write the value out, or move valuesInline to a file in additionalValuesFiles"
            items.warn("helm-values-dropped", message, at=at.child(*path), help=help)
