"""Check what no walk has reached. What no cluster deploys gets one warning, and no errors."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property

from krm.base.source import Place, Source
from krm.gitops.discovery.coverage import Coverage
from krm.gitops.discovery.deployers import deployer_named, deployer_of, deployers
from krm.gitops.discovery.layout import Layout
from krm.gitops.discovery.manifests import is_set_aside, text_in
from krm.gitops.discovery.survey import Survey
from krm.kyaml.nodes import dig
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.model.resources.resource import Resource
from krm.orchestrator.load.paths import ancestors, display, is_inside
from krm.review.check.entry_points import CheckedEntry
from krm.review.check.report import Counts, UnitCount
from krm.review.check.scope import Scope
from krm.review.commented_out import entries_in, unit_paths_in

_HELP = "list it in a cluster, delete it, or add it to `exclude:` in .krm.yaml"
_HELP_IF_BROKEN = "mend it, delete it, or add it to `exclude:` in .krm.yaml"


def undeployed_results(layout: Layout, checked: Sequence[CheckedEntry]) -> list[Result]:
    coverage = Coverage.joined([each.coverage for each in checked if each.entry.role == "cluster"])
    deployed = {folder for folder, file in layout.survey.folders.items() if file in coverage.inputs}
    is_on_purpose = _OnPurpose(layout.survey, deployed)
    astray = _syncing_another_folder(layout)
    holders = [each for each in layout.undeployed if not any(is_inside(each, folder) for folder in astray)]
    unused = [each for each in checked if not each.entry.is_deployed]
    parents = set(map(os.path.dirname, deployed)) - {layout.repository.root}
    beside_deployed = [each.entry.path for each in unused if os.path.dirname(each.entry.path) in parents]
    left_out = {path for path in (*holders, *beside_deployed) if not is_on_purpose(path)}
    unread = coverage.inputs - coverage.rendered  # as below a unit's path with an unknown variable
    results = []

    def unless_excused(result: Result, path: str) -> Result:
        """What has failed may deploy the path, unless the kustomization that would list it was built."""
        is_excused = any(f"{each}/" in unread for each in ancestors(path)) or (
            coverage.has_failure and _kustomization_above(path, layout.survey) not in coverage.rendered
        )
        return adjust_severity(result, "judged-elsewhere") if is_excused else result

    for holder in holders:
        first, *more = layout.undeployed[holder]
        message = f"no cluster deploys {first}" + (f" or the {len(more)} more beside it" if more else "")
        result = Result("warning", "not-deployed", message, first.at, _HELP, first, is_suspicion=True)
        results.append(
            unless_excused(result, holder) if holder in left_out else adjust_severity(result, "expected")
        )
    for one in unused:
        message = "no cluster deploys this kustomization"
        error = next((each for each in one.findings if each.severity == "error"), None)
        if error:
            message += f", and it would fail: {error.message}"
        at = Place(Source(display(layout.survey.folders[one.entry.path]), b""), mark=(1, 1))
        result = Result("warning", "not-deployed", message, at, _HELP_IF_BROKEN if error else _HELP)
        result = result._replace(is_suspicion=True)
        is_mistake = one.entry.path in left_out or (error and not is_on_purpose(one.entry.path))
        results.append(
            unless_excused(result, one.entry.path) if is_mistake else adjust_severity(result, "expected")
        )
    for folder, sync in astray.items():
        name = layout.repository.relative(folder)
        message = f'no cluster deploys {name}, since its {sync} syncs "{dig(sync.body, "spec", "path")}"'
        at = sync.at.child("spec", "path")
        result = Result("warning", "not-deployed", message, at, "name the cluster's own folder")
        results.append(adjust_severity(result, "judged-elsewhere") if coverage.has_failure else result)
    return results


def _kustomization_above(path: str, survey: Survey) -> str | None:
    """Return the kustomization one or two folders up, which lists `APP` or `APP/ks.yaml`."""
    parent = os.path.dirname(path)
    return survey.folders.get(parent) or survey.folders.get(os.path.dirname(parent))


def _syncing_another_folder(layout: Layout) -> dict[str, Resource]:
    """Return the root of each cluster that does not reach its own bootstrap files, as after a copy."""
    found = {}
    undeployed = {each for declarations in layout.undeployed.values() for each in declarations}
    if undeployed:
        for cluster in layout.clusters:
            file = f"{cluster.path}/{deployer_named(cluster.deployer).bootstrap_file}"
            for sync in layout.survey.declarations.get(file, ()):
                targets = layout.survey.targets_of(sync, cluster.path)
                if sync in undeployed and targets and not is_inside(targets[0], cluster.path):
                    found[cluster.path] = sync
    return found


class _OnPurpose:
    """Tells whether a path is undeployed on purpose: commented out, set aside, or applied by hand."""

    def __init__(self, survey: Survey, deployed: set[str]) -> None:
        self._survey = survey
        self._deployed = deployed

    def __call__(self, path: str) -> bool:
        name = self._survey.repository.relative(path)
        if is_set_aside(name) or "bootstrap" in name.split("/"):
            return True
        return any(is_inside(path, each) for each in self._commented_out)

    @cached_property
    def _commented_out(self) -> set[str]:
        survey = self._survey
        entries = (entries_in(file, folder, or_prose=True) for folder, file in survey.folders.items())
        units = (unit_paths_in(text_in(file), survey.repository.root) for file in survey.declarations)
        return set().union(*entries, *units) - self._deployed


def validated_as_written(scope: Scope, coverage: Coverage, counts: Counts) -> Iterator[Result]:
    """Yield what is wrong with the declarations that no build has rendered, and count them."""
    layout, survey = scope.layout, scope.layout.survey
    undeployed = survey.reached_from(layout.undeployed)
    opened = layout.opened_files
    for file, error in survey.unreadable.items():
        if (
            file not in coverage.inputs
            and file not in undeployed
            and (file in survey.listed or file not in survey.named)
        ):
            result = Result.from_error(error)
            is_typo = any(each.has_clusters and each.is_mentioned_in(text_in(file)) for each in deployers())
            yield result if is_typo and not layout.clusters else adjust_severity(result, "uncertain")
    if layout.clusters:
        return
    for file, declarations in survey.declarations.items():
        if file in opened or (
            file not in survey.listed and (file in coverage.inputs or file in survey.named)
        ):
            continue
        for declaration in declarations:
            at = declaration.at
            origin = at.source and at.source.name, at.document, at.path, None
            if origin in counts.units or not (deployer := deployer_of(declaration)):
                continue
            if (results := deployer.validate_as_written(declaration, layout.repository)) is not None:
                counts.units[origin] = UnitCount(deployer.noun, "what holds it was not built")
                yield from results
