"""Run every check that needs a whole Flux cluster."""

from collections.abc import Sequence

from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.units import Context, Unit
from krm.gitops.flux.checks.dependencies import report_cycles
from krm.gitops.flux.checks.health_checks import report_health_checks
from krm.gitops.flux.checks.namespaces import report_missing_namespaces
from krm.gitops.flux.checks.ownership import report_shared_objects
from krm.gitops.flux.checks.references import report_dangling_references
from krm.gitops.flux.checks.releases import report_lacking_objects
from krm.gitops.flux.checks.service_accounts import report_misspelt_accounts
from krm.gitops.flux.checks.variables import report_variable_mistakes
from krm.gitops.flux.kustomization.renderer import KustomizationUnit
from krm.model.items.resource_list import ResourceList
from krm.model.items.results import Result


def check_cluster(context: Context, units: Sequence[Unit], objects: ClusterObjects) -> list[Result]:
    report = ResourceList()
    kustomizations = [unit for unit in units if isinstance(unit, KustomizationUnit)]
    if context.is_whole_cluster:
        report_missing_namespaces(context, units, report)
        report_misspelt_accounts(context, units, report)
    explained = report_dangling_references(context, units, objects, report)
    report_lacking_objects(units, explained, report)
    report_cycles(units, report)
    report_shared_objects(kustomizations, report)
    report_health_checks(kustomizations, units, report)
    report_variable_mistakes(kustomizations, report)
    return report.results
