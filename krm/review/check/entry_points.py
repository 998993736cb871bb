"""Check what one entry point renders, and keep only what the report needs."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import partial
from typing import NamedTuple

from krm.base.codes import code_named
from krm.base.errors import InputError
from krm.gitops.core.check_kinds import IN_REVIEW, Check
from krm.gitops.core.cluster_checks import from_their_units
from krm.gitops.core.kinds import generates_units
from krm.gitops.core.out_of_reach import REASONS
from krm.gitops.core.units import Unit
from krm.gitops.core.walk import RenderedCluster
from krm.gitops.discovery.coverage import Coverage
from krm.gitops.discovery.deployers import EntryPoint
from krm.gitops.discovery.entry_points import open_walk
from krm.gitops.discovery.manifests import CHART_FILE, is_set_aside, text_in
from krm.kyaml.nodes import require_json
from krm.model.items.findings import Finding, Policy, settle, unsilenced
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.model.resources.resource import Resource
from krm.orchestrator.load.paths import display
from krm.review.applying.checking import check_applying
from krm.review.check.components import ComponentUse
from krm.review.check.guesses import rated_for_object, rated_for_unit, rated_in_root_chart
from krm.review.check.memo import Memo
from krm.review.check.report import Counts, UnitCount
from krm.review.check.scope import Scope
from krm.review.locality import is_release
from krm.review.validation.clusters import validating, validator_of
from krm.review.validation.tracing import render_again, traced

# As Flux, envsubst, Ansible, ytt or a manual write them; or the directive of a patch.
_PLACEHOLDER = re.compile(r"\$\{|\{\{|#@|<[A-Z_-]+>|\$patch:")
# The files of a folder may be alternatives, a chart has only its default values, and the team's validators
# expect all the objects of a cluster.
_CHECKS_ALONE: dict[str, tuple[Check, ...]] = {
    "base": ("references", "ownership", "admission"),
    "manifests": ("references", "admission"),
    "chart": ("references",),
}


class CheckedEntry(NamedTuple):
    entry: EntryPoint
    findings: list[Finding]
    coverage: Coverage
    counts: Counts
    components: ComponentUse


def check_entry(
    scope: Scope, policy: Policy, entry: EntryPoint, before: Sequence[Unit] | None = None
) -> CheckedEntry:
    components = ComponentUse(policy)
    if not scope.needs(entry):
        unfinished = frozenset(entry.files or [entry.path])
        return CheckedEntry(entry, [], Coverage(unfinished=unfinished), Counts(), components)
    try:
        walk = open_walk(scope.layout.repository, entry, components.observer_for(entry))
        walk.context.is_only_checked = True
        cluster = walk.run()
    except InputError as error:
        findings = settle([Result.from_error(error)], policy, display(entry.path))
        findings = [each for each in findings if scope.holds(entry.path) or scope.has(each)]
        coverage = Coverage(unfinished=frozenset([entry.path]), has_failure=True)
        return CheckedEntry(entry, findings, coverage, Counts(), components)
    return check_rendered(scope, policy, entry, cluster, components, before)


def check_rendered(
    scope: Scope,
    policy: Policy,
    entry: EntryPoint,
    cluster: RenderedCluster,
    components: ComponentUse,
    before: Sequence[Unit] | None = None,
    untraced: Set[Resource] = frozenset(),
    memo: Memo | None = None,
) -> CheckedEntry:
    """Check a walk that has been run, with `components` as its observer. `before` has the base's units."""
    coverage = Coverage.of(cluster)
    if _out_of_reach(cluster.unit_results):  # a build that stopped midway proves as little as a failed one
        coverage = coverage._replace(has_failure=True)
    if entry.is_chart and before and before[0].is_complete:
        cluster.units[0].results = [
            adjust_severity(each, "worked-at-base") if code_named(each.code).stands_alone else each
            for each in cluster.units[0].results
        ]
    findings, counts = check_cluster(cluster, entry, scope, policy, before, untraced, memo)
    if entry.is_alone or (entry.is_chart and cluster.units[0].resources is None):
        findings = list(_as_far_as_certain(findings, entry, cluster.units[0], scope, policy))
    elif entry.is_chart:
        findings = [rated_in_root_chart(each, entry.path, policy) for each in findings]
    return CheckedEntry(entry, findings, coverage, counts, components)


def check_cluster(
    cluster: RenderedCluster,
    entry: EntryPoint,
    scope: Scope,
    policy: Policy,
    before: Sequence[Unit] | None = None,
    untraced: Set[Resource] = frozenset(),
    memo: Memo | None = None,
) -> tuple[list[Finding], Counts]:
    """Return the findings of a rendered cluster that lie in the scope, and count the units in the scope."""
    own = scope.own_units(entry, cluster.units)
    units = [unit for unit in cluster.units if unit in own or scope.is_read_by(unit)]
    if not units:
        return [], Counts()
    unchecked = [unit for unit in units if unit.key not in memo.valid] if memo else units
    is_part = entry.role == "part"  # a part is validated and checked through its users
    validator = None if is_part else (memo and memo.validator) or validator_of(cluster.units)
    with validating(cluster, unchecked, validator) as validated:
        across, applying = (memo.across, memo.applying) if memo else (None, None)
        if across is None:
            across = [] if is_part else _checked_together(cluster, entry, scope, before or ())
        if applying is None:
            applying = [] if is_part or entry.is_alone else check_applying(cluster, before or ())
        unprintable = {unit: found for unit in unchecked if (found := _unprintable(unit))}
        validation = validated()
    if memo:
        memo.validator = validator
        memo.keep(
            across, applying, [unit for unit in unchecked if unit not in unprintable], validation.results
        )
    across = across + applying
    repository = scope.layout.repository
    # With --base only what is new is asked for, which takes the units of both sides.
    may_ask = repository.options.check_images and (before is not None or not repository.options.base)
    if may_ask and entry.role != "part" and entry.is_deployed:
        from krm.review.check.published import unpublished

        across += unpublished(units, before or (), repository)

    # What a declaration says of its own unit counts for that unit, and not for the parent that renders it.
    renderers = {resource: unit for unit in cluster.units for resource in unit.resources or ()}
    owners = renderers | {unit.declaration: unit for unit in cluster.units}
    results: list[tuple[Unit | None, Result]] = [
        (unit, rated_for_unit(each, unit))
        for unit in units
        for each in (*unit.results, *unprintable.get(unit, ()))
    ]
    for result in from_their_units(across + validation.results, cluster.units):
        if (resource := result.resource) and (renderer := renderers.get(resource)):
            result = rated_for_object(result, renderer)
            if renderer.destination:
                result = result._replace(destination=renderer.destination)
        results.append((owners.get(resource) if resource else None, result))

    build = entry.build_name
    if all(each.severity == "info" for each in validation.results):
        validator = None  # no result to trace is one of its own
    build_again = partial(render_again, cluster, renderers)
    build_again = partial(memo.replay, build_again) if memo else build_again
    trace = partial(traced, build_again=build_again, validator=validator, untraced=untraced)
    trace = partial(memo.traced, trace) if memo else trace
    is_own = own | {None} if scope.holds(entry.path) else own
    wanted = [result for unit, result in results if unit in is_own] + _not_checked(units)
    others = settle((result for unit, result in results if unit not in is_own), policy, build, trace)
    findings = settle(wanted, policy, build, trace) + [f for f in others if scope.has(f, or_includes=True)]
    by_origin = {_origin(unit): _count(unit) for unit in units if unit.declaration.at.source}
    if entry.is_chart:
        by_origin[entry.path] = _count(cluster.units[0])
    skipped = validation.without_schema.total()
    return findings, Counts(validated=validation.validated, without_schema=skipped, units=by_origin)


def _checked_together(
    cluster: RenderedCluster, entry: EntryPoint, scope: Scope, before: Sequence[Unit]
) -> list[Result]:
    if entry.is_alone:
        return cluster.check_together(_CHECKS_ALONE[entry.role])
    return cluster.check_together(IN_REVIEW, has_every_unit=_has_every_unit(cluster, scope), before=before)


def _as_far_as_certain(
    findings: list[Finding], entry: EntryPoint, unit: Unit, scope: Scope, policy: Policy
) -> Iterator[Finding]:
    """Yield the findings in what was built alone, each rated for what its deployer might yet change."""
    if unit.resources is None and entry.role != "manifests":  # its deployer may mend other failures
        findings = [each for each in findings if code_named(each.code).stands_alone]
        if entry.is_chart:  # no patch can mend a template
            is_change = scope.layout.repository.options.base
            yield from (each if is_change else adjust_severity(each, "uncertain") for each in findings)
            return
        # Beside a chart, a plugin may write the chart's output into a file that the kustomization lists.
        if os.path.exists(f"{entry.path}/{CHART_FILE}"):
            findings = [each.as_suspicion() if policy.doubts(each.code) else each for each in findings]
    layout = scope.layout
    may_be_patched = entry.role != "manifests" or not layout.survey.listed.isdisjoint(unit.inputs)
    is_sample = is_set_aside(f"{entry.name}/")
    # Beside what does get deployed, a loose manifest is mostly test data, or a template for a command.
    is_loose = entry.role == "manifests" and bool(layout.survey.declarations or layout.survey.folders)
    omissions = Counter(each.resource for each in findings if code_named(each.code).omission)
    for finding in findings:
        is_patch = omissions[finding.resource] > 1  # a whole object seldom lacks several fields
        is_template = finding.position and _PLACEHOLDER.search(text_in(finding.position.file))
        code = code_named(finding.code)
        is_elsewhere = code.unmatched or (is_sample and not layout.repository.options.base)
        is_doubted = policy.doubts(code.name) and not (code.stands_alone or finding.suggestion)
        is_mistyped = finding.field == str(("kind",)) and finding.suggestion  # no patch mends that
        is_elsewhere |= entry.role == "manifests" and _is_named_as_a_patch(finding)
        if is_template or is_elsewhere or ((may_be_patched or is_patch) and code.omission):
            yield adjust_severity(finding, "judged-elsewhere")._replace(is_suspicion=False)
        elif is_doubted and (is_loose or may_be_patched):
            yield finding.as_suspicion()
        elif layout.repository.options.base and (is_mistyped or not may_be_patched):  # it was just edited
            yield finding
        else:  # it may be an old example, or be put right further up
            yield adjust_severity(finding, "uncertain")


def _is_named_as_a_patch(finding: Finding) -> bool:
    name = os.path.basename(finding.position.file) if finding.position else ""
    return "patch" in re.split(r"[-_.]", name) and not code_named(finding.code).stands_alone


def _unprintable(unit: Unit) -> list[Result]:
    try:
        for resource in unit.resources or ():
            require_json(resource.body)
    except InputError as error:
        return [Result.from_error(error)]
    return []


def _out_of_reach(results: Iterable[Result]) -> dict[str, str]:
    """Return the codes of the warnings that stopped a build, each with its reason."""
    codes = {each.code for each in results if each.severity == "warning"}
    return {code: reason for code, reason in REASONS.items() if code in codes}


def _not_checked(units: Iterable[Unit]) -> list[Result]:
    """Return a warning for each cause that stopped a build. It has no place, so a repository gets one."""
    causes = {
        (code, unit.unknown if is_release(unit) else reason)
        for unit in units
        if unit.unknown and _out_of_reach(unit.results)
        for code, reason in _out_of_reach(unsilenced(unit.results)).items()
    }
    return [
        Result("warning", code, f"a build is not checked: {reason}", help="-v names each place")
        for code, reason in sorted(causes)
    ]


def _has_every_unit(cluster: RenderedCluster, scope: Scope) -> bool:
    """Return whether the walk met every declaration, or else every kustomization, of the repository."""
    if cluster.units[0].renderer.context.is_whole_cluster:
        return True
    if not any(unit.renderer.is_controller for unit in cluster.units):
        return False
    sources = (unit.declaration.at.source for unit in cluster.units if not unit.parent)
    met = {os.path.realpath(source.name) for source in sources if source}
    return scope.unit_files <= met.union(*(unit.inputs for unit in cluster.units))


def _origin(unit: Unit) -> object:
    """Return what is the same for one declaration in every cluster that uses it."""
    at = unit.declaration.at
    is_generated = unit.parent is not None and generates_units(unit.parent.declaration)
    return at.source and at.source.name, at.document, at.path, unit.key if is_generated else None


def _count(unit: Unit) -> UnitCount:
    return UnitCount(unit.renderer.noun, unit.unknown)
