"""A release: a chart with all that decides what it prints."""

from collections.abc import Sequence
from typing import NamedTuple

from krm.base.source import Place
from krm.gitops.charts.chart import Chart
from krm.gitops.charts.templates.stand_ins import random_actions
from krm.gitops.charts.values import Values
from krm.kyaml.nodes import leaves
from krm.model.resources.resource import Resource
from krm.sdk.common.helm_host import TEMPLATE_MARK


class Release(NamedTuple):
    chart: Chart
    name: str
    namespace: str
    values: Values
    at: Place  # the entry that names the chart
    kube_version: str = ""
    api_versions: Sequence[str] = ()
    custom_api_versions: Sequence[
        str
    ] = ()  # of the cluster's CRDs; those that the chart never names are dropped
    only_these_apis: bool = False  # `helm template` adds every API that it has heard of; a cluster does not
    chart_version: str = ""  # replaces the one in Chart.yaml
    include_crds: bool = True
    skip_tests: bool = False
    check_schema: bool = True
    has_secrets: bool = False  # then nothing of it is stored on disk
    has_unknown_values: bool = False  # some are placeholders, or empty for want of a variable
    built_for: str = ""  # the unit, in a build; in a review, random values and the time are fixed stand-ins
    is_redrawn: bool = False  # other stand-ins are used, to see what depends on them

    @property
    def real_random(self) -> bool:
        return bool(self.built_for)

    @property
    def is_random(self) -> bool:
        texts = (value for _, value in leaves(self.values.data) if isinstance(value, str))
        return self.chart.facts.is_random or bool(random_actions(texts))

    def may_ask_for(self, group: str) -> bool:
        """Return whether the templates may test `.Capabilities` for an API group."""
        return group in self.chart.facts.asked_groups


def template_of(resource: Resource) -> str:
    """Return the file that a chart made the object from, such as `podinfo/templates/service.yaml`."""
    return resource.marks.get(TEMPLATE_MARK, "")


def is_from_crds_folder(resource: Resource) -> bool:
    parts = template_of(resource).split("/")[1:]
    while parts[:1] == ["charts"]:
        parts = parts[2:]
    return parts[:1] == ["crds"]
