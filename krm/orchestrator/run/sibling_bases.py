"""Run some bases of a large build on idle cores. Sibling bases know nothing of each other."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, partial

from krm.base.forks import forked, idle_cores
from krm.kyaml.scalars import BLANK, BLANK_IN_FLOW
from krm.model.masking.notes import Notes, current_notes
from krm.orchestrator.operations import Include, Layer, Load, Step, operations_in
from krm.orchestrator.run.pipeline import BaseOutput, Pipeline

_MOST_PROCESSES = 4
# The others also send their resources, so the first process takes this much more.
_OWN_SHARE = 1.15
_Outputs = dict[Include, BaseOutput]


@contextmanager
def running_ahead(pipeline: Pipeline, top: Layer) -> Iterator[None]:
    """Give the pipeline the outputs of the bases that it would run last."""
    operations = list(operations_in([top]))
    # A plugin or a chart may do more than edit resources, or teach the build of further types.
    if not (idle_cores() and all(isinstance(each, Load) or _is_built_in(each) for each in operations)):
        yield
        return
    sources = {each.at.source for each in operations}
    for load in (each for each in operations if isinstance(each, Load)):
        sources.update(each.at.source for each in load.manifests.resources)
    with ExitStack() as stack:
        for share in _shares(_widest(top), min(idle_cores() + 1, _MOST_PROCESSES))[1:]:
            inherited = BLANK, BLANK_IN_FLOW, *filter(None, sources), *share
            result = stack.enter_context(forked(partial(_run, pipeline, share), inherited))
            pipeline.ran_ahead |= dict.fromkeys(share, cache(partial(_received, result)))
        yield


def _is_built_in(step: Step) -> bool:
    return step.function.pure and (step.author is None or step.author.api_version == "builtin")


def _widest(layer: Layer) -> list[Include]:
    """Return the bases of the first layer in which no one base is most of the work."""
    bases = [each for each in layer.operations if isinstance(each, Include)]
    largest = next((each.layer for each in bases if 3 * each.layer.size > 2 * layer.size), None)
    return _widest(largest) if largest else bases


def _shares(bases: Sequence[Include], count: int) -> list[list[Include]]:
    """Return the bases in at most `count` stretches of about equal size."""
    size = sum(each.layer.size for each in bases) / (count - 1 + _OWN_SHARE)
    shares: list[list[Include]] = [[]]
    room = size * _OWN_SHARE
    for each in bases:
        if shares[-1] and room < each.layer.size / 2 and len(shares) < count:
            shares.append([])
            room += size
        shares[-1].append(each)
        room -= each.layer.size
    return shares


def _run(pipeline: Pipeline, bases: Sequence[Include]) -> tuple[_Outputs, Notes]:
    outputs = {}
    pipeline.ran_ahead = {}
    for base in bases:
        pipeline.results, pipeline.open_warnings = [], None
        resources = list(pipeline.run_layer(base.layer))
        if not pipeline.open_warnings:  # those need the steps that follow, so the base is run again
            outputs[base] = resources, pipeline.results
    current_notes().known = None  # the first process has that already
    return outputs, current_notes()


def _received(result: Callable[[], tuple[_Outputs, Notes] | None]) -> _Outputs:
    outputs, theirs = result() or ({}, Notes())
    notes = current_notes()
    notes.secrets += theirs.secrets
    notes.bodies += theirs.bodies
    notes.copies += theirs.copies
    notes.texts |= theirs.texts
    return outputs
