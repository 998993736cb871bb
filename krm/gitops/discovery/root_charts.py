"""Find the charts that render units and that nothing in sight deploys, such as an app-of-apps chart.

A person or Terraform installs such a chart, so its units are roots. The outermost charts are rendered first.
"""

import os
import re
from collections.abc import Iterator, Set

from krm.gitops.discovery.declarations import recognizers
from krm.gitops.discovery.deployers import EntryPoint
from krm.gitops.discovery.manifests import CHART_FILE, chart_around, is_set_aside, text_in
from krm.gitops.discovery.survey import Survey
from krm.orchestrator.load.files import WORK_TREE


def root_charts(survey: Survey, reached: Set[str]) -> list[EntryPoint]:
    if not survey.repository.options.build.enable_helm:
        return []
    names = {folder: survey.repository.relative(folder) for folder in _unreached(survey, reached)}
    texts = {folder: _text_of(folder) for folder in names} if len(names) > 1 else {}

    def is_named_by_another(folder: str) -> bool:
        path = re.compile(rf"(?m)(?i:path)\W+{re.escape(names[folder])}/?[\"' ]*$")
        return any(path.search(text) for other, text in texts.items() if other != folder)

    # A template may compute the path of a further chart, which then mostly lies deeper.
    tops = [folder for folder in names if not is_named_by_another(folder)] or list(names)
    depth = min((folder.count("/") for folder in tops), default=0)
    return [EntryPoint(names[each], each, "root chart") for each in tops if each.count("/") == depth]


def _unreached(survey: Survey, reached: Set[str]) -> Iterator[str]:
    repository = survey.repository
    for file in (each for each in survey.files if each.endswith(f"/{CHART_FILE}")):
        folder = os.path.dirname(file)
        if (
            reached.isdisjoint((file, folder))
            and chart_around(file, repository.root) == folder
            and not is_set_aside(f"{repository.relative(folder)}/")
            and any(tool.declares_by_chart(file) for tool in recognizers())
        ):
            yield folder


def _text_of(folder: str) -> str:
    return "\n".join(
        text_in(each) for each in WORK_TREE.files_below(folder) if each.endswith((".yaml", ".yml"))
    )
