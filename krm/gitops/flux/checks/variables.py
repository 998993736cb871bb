"""Find the mistakes with variables that show even if only the cluster has their values."""

import re
from collections import Counter
from collections.abc import Sequence

from krm.base.suggestion import typo_of
from krm.gitops.core.kinds import unit_kind
from krm.gitops.flux.kustomization.renderer import KustomizationUnit
from krm.gitops.flux.kustomization.variables import VariableUse, uses_in
from krm.model.items.resource_list import ResourceList

# A name that is used once is a typo only of one that is used this often.
_USES_OF_A_KNOWN_NAME = 3
# Here a shell, or the program itself, may be meant to fill the reference in.
_FIELDS_OF_PROGRAMS = {"command", "args", "data", "stringData", "script"}


def report_variable_mistakes(units: Sequence[KustomizationUnit], report: ResourceList) -> None:
    assumed = [use for unit in units for use in unit.assumed_variables]
    counts = Counter(use.name for use in assumed)
    common = sorted(name for name, count in counts.items() if count >= _USES_OF_A_KNOWN_NAME)
    for use in assumed:
        if _is_set_by_its_script(use):
            _report_unset(use, f"its script sets it too late; write $${{{use.name}}}", report)
        elif counts[use.name] == 1 and not use.has_default and (meant := typo_of(use.name, common)):
            _report_unset(use, f'did you mean "{meant}"?', report)
    of_the_cluster = {*common, *(name for unit in units for name in unit.shared_variables)}
    for unit in units:
        if of_the_cluster and unit.spec.post_build is None and unit.declaration.at.source:
            _report_unsubstituted(unit, of_the_cluster, report)


def _is_set_by_its_script(use: VariableUse) -> bool:
    assignment = rf"(?m)^\s*(?:(?:export|local)\s+)?{use.name}=(?!.*\$\{{{use.name}\b)|\bfor {use.name} in "
    found = re.search(assignment, use.text)
    return found is not None and found.start() < use.text.find(f"${{{use.name}")


def _report_unset(use: VariableUse, help: str, report: ResourceList) -> None:
    message = f"{use.resource} uses the variable {use.name}, which is probably not set"
    report.warn("flux-variable-unset", message, help=help, resource=use.resource, field=use.field)


def _report_unsubstituted(unit: KustomizationUnit, names: set[str], report: ResourceList) -> None:
    # A child's own variables, patches and templates are filled in when the child is rendered.
    resources = (each for each in unit.resources or () if each.kind == "HelmRelease" or not unit_kind(each))
    for use in uses_in(resources):
        if use.name in names and "\n" not in use.text and _FIELDS_OF_PROGRAMS.isdisjoint(use.field):
            message = f"{unit} has no postBuild, so ${{{use.name}}} stays in {use.resource}"
            help = "add spec.postBuild, as the Kustomizations have that substitute this variable"
            at = unit.declaration.at.child("spec")
            report.warn("flux-substitution-off", message, at=at, help=help, resource=use.resource)
            return
