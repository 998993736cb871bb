"""The steps for `helmCharts` and its old spelling, and what a build allows a chart to do."""

import os
from collections.abc import Iterator
from functools import partial

from krm.base.errors import InputError
from krm.base.source import Place
from krm.kyaml.nodes import to_yaml11_data
from krm.model.entries.helm import HelmChart, HelmGlobals, OldHelmChart
from krm.model.items.results import Result
from krm.model.typed.model import NO_TEXT, Text, given_fields
from krm.orchestrator.load.kustomization import Kustomization
from krm.orchestrator.load.paths import real_path
from krm.orchestrator.operations import Step
from krm.orchestrator.plan.steps import StepMaker

_IGNORED_OLD_FIELDS = ("chartRepoName", "helmBin", "releaseNamespace", "extraArgs")


def helm_steps(make: StepMaker, k: Kustomization, namespace: Text, results: list[Result]) -> Iterator[Step]:
    """Yield a step for each Helm chart of a kustomization.

    `namespace` is that of this kustomization, or else of the nearest one above it that has one.
    """
    old = k.helm_chart_inflation_generator
    results += (
        Result("warning", "field-ignored", f"{field} is ignored", entry.at.child(field), "use helmCharts")
        for entry in old
        for field in _IGNORED_OLD_FIELDS
        if given_fields(entry).get(field)
    )
    shared = k.helm_globals or HelmGlobals(
        chart_home=next((entry.chart_home for entry in reversed(old) if entry.chart_home), NO_TEXT),
        config_home=next((entry.helm_home for entry in reversed(old) if entry.helm_home), NO_TEXT),
    )
    for chart in (*k.helm_charts, *map(_respelled, old)):
        require_helm_enabled(make, chart.at)
        fields = given_fields(shared) | given_fields(chart)
        fields["namespace"] = chart.namespace or namespace
        # In a kustomization, `yes` is true.
        fields["valuesInline"] = to_yaml11_data(dict(chart.values_inline))
        yield hosted(make, make.builtin("helm-chart", "HelmChartInflationGenerator", chart.at, fields))


def require_helm_enabled(make: StepMaker, at: Place) -> None:
    if not make.options.enable_helm:
        raise InputError("helm-disabled", "rendering a chart runs helm", at, "build with --enable-helm")


def hosted(make: StepMaker, step: Step) -> Step:
    """Return the step with the `--helm-*` flags and the loader's rules. The chart's entry beats a flag."""
    from krm.sdk.common.helm_host import HelmHost, with_host

    options, config = make.options, step.config
    assert isinstance(config, HelmChart) and isinstance(config, HelmGlobals)
    if config.config_home:  # helm runs the plugins that it finds there
        make.loader.require_confined(make.directory, config.config_home, real_path("", config.config_home))
    read = partial(make.loader.file, make.directory)
    confine = partial(_require_confined, make)
    host = HelmHost(options.helm_command, make.directory.path, read, confine, steady_copy=options.steady_copy)
    if make.loader.reusable:  # a command that looks over a repository leaves nothing in it
        host = host._replace(scratch_folder=make.loader.scratch_folder, may_pull=options.remote_bases)
    step.function = with_host(step.function, host)
    step.config = config.replace(
        api_versions=config.api_versions or options.helm_api_versions,
        kube_version=config.kube_version or options.helm_kube_version,
        debug=config.debug or options.helm_debug,
    )
    return step


def _require_confined(make: StepMaker, entry: Text, folder: str) -> None:
    """Raise InputError if a chart's folder leads outside what the build may read.

    Helm follows links, so where a build is confined, all the links in a chart are checked too.
    """
    if make.loader.reusable:  # helm reads the chart by itself, so only here can that be recorded
        chart = os.path.realpath(folder)
        files = (os.path.join(parent, name) for parent, _, names in os.walk(chart) for name in names)
        make.loader.inputs.update([f"{chart}/", *map(os.path.realpath, files)])
    if not (make.directory.clone or make.options.confine_to):
        return
    pending, seen = [folder], set()
    while pending:
        path = os.path.realpath(pending.pop())
        make.loader.require_confined(make.directory, entry, path)
        if path not in seen and os.path.isdir(path):
            seen.add(path)
            with os.scandir(path) as children:
                pending += (child.path for child in children if child.is_symlink() or child.is_dir())


def _respelled(old: OldHelmChart) -> HelmChart:
    return HelmChart(
        name=old.chart_name,
        version=old.chart_version,
        repo=old.chart_repo_url,
        values_file=old.values,
        values_inline=old.values_local,
        values_merge=old.values_merge,
        release_name=old.release_name,
    ).replace(at=old.at)
