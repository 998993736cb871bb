"""Rate the results of units that rest on a guess: default values, a folder without its plugin, a branch."""

import os
import re

from krm.base.codes import code_named
from krm.base.suggestion import Suggestion
from krm.gitops.core.units import Unit
from krm.gitops.discovery.manifests import is_chart_content
from krm.kyaml.nodes import dig
from krm.model.items.findings import Finding, Policy
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.orchestrator.load.paths import is_inside

# As argocd-vault-plugin, envsubst, vals and template engines write them.
_PLACEHOLDER = re.compile(r"<[\w-]+[:>| ]|\$\{|\$[A-Z_]{2}|\{\{|\bref\+\w+://")


def rated_for_unit(result: Result, unit: Unit) -> Result:
    """Return a result of rendering a unit. Other values, or another branch, may mend its declaration."""
    code = code_named(result.code)
    if not _rests_on_the_guess(result, unit) or code.out_of_sight:
        return result
    if code.stands_alone and not _is_in_declaration(result, unit):  # a template that does not parse
        return result
    is_suspicion = result.is_suspicion or not isinstance(result.help, Suggestion)
    return adjust_severity(result, "uncertain")._replace(is_suspicion=is_suspicion)


def rated_for_object(result: Result, unit: Unit) -> Result:
    """Return a result about an object that a unit has rendered."""
    resource = result.resource if unit.is_approximate else None
    if resource and _PLACEHOLDER.search(repr(dig(resource.body, *result.field))):
        return adjust_severity(result, "judged-elsewhere")
    if result.severity != "error" or not _rests_on_the_guess(result, unit):
        return result
    # A root that was rendered only in part may have handed down made-up values.
    is_suspicion = unit.is_approximate or not unit.root.is_complete
    return adjust_severity(result, "uncertain")._replace(is_suspicion=is_suspicion)


def _rests_on_the_guess(result: Result, unit: Unit) -> bool:
    """Return whether a result lies in the declaration or a chart. A manifest is wrong whatever deploys it."""
    if result.severity == "info" or not unit.rests_on_a_guess:
        return False
    if not (source := result.at and result.at.source) or _is_in_declaration(result, unit):
        return True
    return is_chart_content(os.path.realpath(source.name), unit.renderer.context.repository.root)


def _is_in_declaration(result: Result, unit: Unit) -> bool:
    source, declared_in = result.at and result.at.source, unit.declaration.at.source
    return bool(source and declared_in and source.name == declared_in.name)


def rated_in_root_chart(finding: Finding, folder: str, policy: Policy) -> Finding:
    """Return a finding, with what settling has made an error in the chart's templates lowered again."""
    if not (finding.position and is_inside(os.path.realpath(finding.position.file), f"{folder}/templates")):
        return finding
    if code_named(finding.code).error_in_check and policy.doubts(finding.code):
        return finding.as_suspicion()
    return adjust_severity(finding, "uncertain")
