"""Give the `helmCharts` of a kustomization the stand-ins that releases get in a review."""

import tempfile
from collections.abc import Sequence

from krm.base.errors import InputError
from krm.base.source import Source
from krm.gitops.charts.files import Tree, read_folder
from krm.gitops.charts.render.running import write_chart
from krm.gitops.charts.templates.stand_ins import random_actions, with_stand_ins
from krm.orchestrator.load.files import WORK_TREE


def steady_copy(chart: str, values: Sequence[Source], scratch: str) -> str:
    """Return the folder of a copy that prints the same on every run, or `chart` if it needs none."""
    try:
        original, _ = read_folder(Tree(WORK_TREE, chart), chart)
        files = with_stand_ins(original, random_actions(each.text for each in values), None)
        if files is original:
            return chart
        write_chart(files, folder := tempfile.mkdtemp(dir=scratch))
    except InputError:  # helm decides whether it is a chart
        return chart
    return folder
