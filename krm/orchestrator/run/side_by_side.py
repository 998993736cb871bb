"""Run sibling bases in turns, one operation each, and report as if they had run one after another.

Siblings mostly have the same steps. A function that runs for many of them in a row stays in the processor's
caches, which saves about a seventh of the steps' time.
"""

from collections.abc import Generator, Iterator, Sequence
from copy import copy

from krm.base.errors import InputError
from krm.orchestrator.operations import Layer, Step, operations_in
from krm.orchestrator.run.pipeline import Pipeline
from krm.sdk import ResourceList

_AT_ONCE = 32


def are_independent(layers: Sequence[Layer]) -> bool:
    """Return whether no step below the layers could affect a sibling, as a chart's CRDs do."""
    functions = {each.function for each in operations_in(layers) if isinstance(each, Step)}
    return all(function.pure and function.is_built_in for function in functions)


def run_side_by_side(pipeline: Pipeline, layers: Sequence[Layer]) -> Iterator[ResourceList]:
    """Yield the resources of each layer, after passing on its results. Raise the first layer's error."""
    for start in range(0, len(layers), _AT_ONCE):
        batch = layers[start : start + _AT_ONCE]
        branches = [copy(pipeline) for _ in batch]
        for branch in branches:
            branch.results, branch.open_warnings = [], None
        outcomes = _in_turns([branch.turns(layer) for branch, layer in zip(branches, batch, strict=True)])
        for branch, outcome in zip(branches, outcomes, strict=True):
            pipeline.results += branch.results
            if isinstance(outcome, InputError):
                raise outcome
            if pipeline.open_warnings and branch.open_warnings:
                pipeline.open_warnings.absorb(branch.open_warnings)
            pipeline.open_warnings = pipeline.open_warnings or branch.open_warnings
            outcome.results = pipeline.results
            yield outcome


def _in_turns(runs: Sequence[Generator[None, None, ResourceList]]) -> list[ResourceList | InputError]:
    outcomes: dict[int, ResourceList | InputError] = {}
    unfinished = list(enumerate(runs))
    while unfinished:
        for number, run in unfinished:
            try:
                next(run)
            except StopIteration as end:
                outcomes[number] = end.value
            except InputError as error:
                outcomes[number] = error
        unfinished = [each for each in unfinished if each[0] not in outcomes]
    return [outcomes[number] for number in range(len(runs))]
