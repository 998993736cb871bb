"""Render a Helm chart. Unlike the other functions, it runs a program, reads folders and may use a network."""

import os
from typing import TYPE_CHECKING

from krm.base.source import Source
from krm.kyaml.nodes import dig
from krm.kyaml.read.reader import read_document
from krm.kyaml.scalars import text_of
from krm.model.names.history import HELM_GENERATED, take_state
from krm.model.resources.manifests import read_resources
from krm.sdk import InputError, Resource, ResourceList, function
from krm.sdk.common.dropped import dropped_warning
from krm.sdk.common.generator_merging import add_generated
from krm.sdk.common.helm_host import HelmHost
from krm.sdk.runner.configuring import read_file

from .config import HelmChartInflationGenerator

if TYPE_CHECKING:
    from .command import Helm

_ON_ITS_OWN = HelmHost("helm", "", read_file, lambda entry, folder: None)


@function("helm-chart", HelmChartInflationGenerator, generator=True, pure=False, copies=False)
def run(items: ResourceList, config: HelmChartInflationGenerator, host: HelmHost = _ON_ITS_OWN) -> None:
    if host.prepared_chart:
        from .installed import installed_resources

        items.replace_all([*items, *installed_resources(_render(items, config, host)[0], config.at)])
        return
    dropped: list[Resource] = []
    output, *real = _render(items, config, host)
    resources = _resources(output, config, dropped)
    for resource in resources:
        take_state(resource)
    if real:
        from .random_values import mark_random_values

        mark_random_values(resources, _resources(real[0], config, []))
    for resource in resources:
        resource.marks = resource.marks | {HELM_GENERATED: "true"}
        resource.at = config.at
        add_generated(items, resource)
    items.results += (dropped_warning(each, config.at) for each in dropped)


def _render(items: ResourceList, config: HelmChartInflationGenerator, host: HelmHost) -> list[bytes]:
    # The registry imports every function to look a kind up, and these are slow to import.
    import tempfile

    from .command import Helm
    from .random_values import steady_outputs
    from .values import values_files

    home, chart = (os.path.abspath(os.path.join(host.folder, p)) for p in (config.home, config.chart))
    host.require_allowed(config.chart, chart)
    with tempfile.TemporaryDirectory(prefix="krm-helm-") as scratch:
        helm = Helm(config, host, scratch)
        if host.prepared_chart:
            return [helm.template(host.prepared_chart, values_files(items, config, host))]
        if not os.path.isdir(chart):
            if not config.repo:
                help = "put the chart there, or give the repo to pull it from"
                raise InputError("path-missing", f"there is no chart in {config.chart}", config.name.at, help)
            if host.scratch_folder:
                chart, host = _pulled_aside(helm, config, host, host.scratch_folder())
            else:
                host.require_allowed(config.chart, home)
                helm.pull(home)
        if config.version and not config.repo:
            _report_other_version(items, config, chart)
        return steady_outputs(helm, chart, values_files(items, config, host))


def _pulled_aside(
    helm: "Helm", config: HelmChartInflationGenerator, host: HelmHost, scratch: str
) -> tuple[str, HelmHost]:
    """Return the chart's folder below `scratch`, and a host that reads the chart's own values there."""
    from hashlib import sha256
    from pathlib import Path

    home = os.path.join(
        scratch, sha256(ascii((config.repo, config.name, config.version)).encode()).hexdigest()
    )
    if not os.path.isdir(home):
        helm.pull(home)
    chart = next(str(each.parent) for each in Path(home).glob("*/Chart.yaml"))
    values = Path(chart, "values.yaml")
    return chart, host._replace(
        read=lambda name: Source(name, values.read_bytes() if values.is_file() else b"{}")
    )


def _report_other_version(items: ResourceList, config: HelmChartInflationGenerator, chart: str) -> None:
    """Warn if a local chart has another version than the config asks for.

    `version` only chooses what to pull, so raising it does nothing to a local chart.
    """
    if os.path.isfile(path := f"{chart}/Chart.yaml"):
        with open(path, "rb") as stream:
            document, _ = read_document(Source.read(f"{config.chart}/Chart.yaml", stream))
        version = text_of(dig(document, "version"))
        if version.removeprefix("v") != config.version.removeprefix("v"):
            message = f"without a repo, version is ignored: {config.chart} holds version {version}"
            items.warn("field-ignored", message, at=config.version.at, help="add repo, or remove version")


def _resources(output: bytes, config: HelmChartInflationGenerator, dropped: list[Resource]) -> list[Resource]:
    try:
        return read_resources(Source(f"<helm template {config.name}>", output), dropped)
    except InputError as error:
        where = f" (line {position.line} of it)" if error.at and (position := error.at.position()) else ""
        error.message = f'in the output of the chart "{config.name}"{where}: {error.message}'
        error.at = config.at
        raise
