"""Run some bases of a large build on idle cores. Sibling bases know nothing of each other."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

from krm.orchestrator.operations import Include, Layer, Load, operations_in
from krm.orchestrator.run.ahead import building_ahead, shares_for_others
from krm.orchestrator.run.pipeline import BaseOutput, Pipeline

_OWN_WEIGHT = 1.15  # the others must also send their resources


@contextmanager
def running_ahead(pipeline: Pipeline, top: Layer) -> Iterator[None]:
    """Give the pipeline the outputs of the bases that it would run last."""
    shares = shares_for_others({each: each.layer.size for each in _widest(top)}, _OWN_WEIGHT)
    operations = list(operations_in([top])) if shares else []
    sources = {each.at.source for each in operations}
    for load in (each for each in operations if isinstance(each, Load)):
        sources.update(each.at.source for each in load.manifests.resources)
    with ExitStack() as stack:
        if all(isinstance(each, Load) or each.only_edits for each in operations):
            for share in shares:
                outputs = building_ahead(partial(_run, pipeline, share), (*sources, *share))
                pipeline.ran_ahead |= dict.fromkeys(share, stack.enter_context(outputs))
        yield


def _widest(layer: Layer) -> list[Include]:
    """Return the bases of the first layer in which no one base is most of the work."""
    bases = [each for each in layer.operations if isinstance(each, Include)]
    largest = next((each.layer for each in bases if 3 * each.layer.size > 2 * layer.size), None)
    return _widest(largest) if largest else bases


def _run(pipeline: Pipeline, bases: Sequence[Include]) -> dict[Include, BaseOutput]:
    return {base: output for base in bases if (output := pipeline.run_apart(base.layer))}
