"""Warn of options that do not reach from an overlay to its base, or from a base to the whole build."""

from collections.abc import Iterator

from krm.model.entries import GeneratorOptions
from krm.model.items.results import Result
from krm.orchestrator.load.kustomization import Kustomization
from krm.orchestrator.operations import Include, Layer, Step


def ignored_top_options(kustomization: Kustomization, top: Kustomization) -> Iterator[Result]:
    """Yield a result for each option of a base or component that counts only in the top kustomization."""
    if order := kustomization.sort_options:
        is_lost = not top.sort_options and bool(order.order == "fifo" or order.legacy_sort_options)
        yield _only_at_the_top(kustomization, "sortOptions", is_lost)
    if kustomization.build_metadata:
        yield _only_at_the_top(kustomization, "buildMetadata", not top.build_metadata)


def _only_at_the_top(kustomization: Kustomization, field: str, is_lost: bool) -> Result:
    message, at = f"{field} counts only in the top kustomization", kustomization.at.child(field)
    return Result(
        "warning" if is_lost else "info", "field-ignored", message, at, "repeat it there", is_suspicion=True
    )


def ignored_generator_options(kustomization: Kustomization, layer: Layer) -> Iterator[Result]:
    """Yield a warning if the options reach no generator. The layer must have its bases and components."""
    if kustomization.config_map_generator or kustomization.secret_generator:
        return
    if any(_lacks(options, kustomization.generator_options) for options in _options_in(layer)):
        message = "generatorOptions has no effect: it does not reach the generators of bases and components"
        help = 'move it beside the generators, or name each here with "behavior: merge"'
        yield Result("warning", "field-ignored", message, kustomization.at.child("generatorOptions"), help)


def _options_in(layer: Layer) -> Iterator[GeneratorOptions]:
    for operation in layer.operations:
        if isinstance(operation, Include):
            yield from _options_in(operation.layer)
        elif isinstance(operation, Step) and isinstance(
            options := getattr(operation.config, "options", None), GeneratorOptions
        ):
            yield options


def _lacks(options: GeneratorOptions, wanted: GeneratorOptions) -> bool:
    return (
        (wanted.disable_name_suffix_hash and not options.disable_name_suffix_hash)
        or (wanted.immutable and not options.immutable)
        or not wanted.labels.items() <= options.labels.items()
        or not wanted.annotations.items() <= options.annotations.items()
    )
