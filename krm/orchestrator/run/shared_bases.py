"""Keep the output of a large base for the later builds of one loader. Clusters often differ only on top."""

from functools import partial

from krm.base.errors import InputError
from krm.model.items.results import with_twins
from krm.model.masking.notes import current_notes
from krm.orchestrator.operations import Include, Layer, Load, operations_in
from krm.orchestrator.run.pipeline import BaseOutput, Pipeline

KeptBases = dict[object, BaseOutput | None]
# A smaller base runs about as fast as its output is copied.
_FEWEST_LAYERS = 3


def share_bases(pipeline: Pipeline, top: Layer, kept: KeptBases) -> None:
    """Have the pipeline take the top's large bases from `kept`, and put them there."""
    bases = [each for each in top.operations if isinstance(each, Include)]
    bases = [each for each in bases if each.layer.size >= _FEWEST_LAYERS]
    if not bases or (types := pipeline.schema.cache_key()) is None:
        return
    if all(isinstance(each, Load) or each.only_edits for each in operations_in([top])):
        for base in bases:
            key = base.layer.directory.path, types, current_notes()
            pipeline.ran_ahead[base] = partial(_output, pipeline, base, kept, key)


def _output(pipeline: Pipeline, base: Include, kept: KeptBases, key: object) -> dict[Include, BaseOutput]:
    if key not in kept:
        try:
            kept[key] = pipeline.run_apart(base.layer)
        except InputError:  # it fails again in its place, after its warnings
            kept[key] = None
    return {base: with_twins(*output, only_metadata=False)} if (output := kept[key]) else {}
