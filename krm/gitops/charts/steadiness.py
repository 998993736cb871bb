"""Have a review build the `helmCharts` of a kustomization with stand-ins for their random values."""

from krm.gitops.core.units import Context
from krm.orchestrator.options import BuildOptions


def with_steady_charts(options: BuildOptions, context: Context) -> BuildOptions:
    if not (options.enable_helm and context.options.keeps_unknown):
        return options
    from krm.gitops.charts.render.inflated import steady_copy

    return options.replace(steady_copy=steady_copy)
