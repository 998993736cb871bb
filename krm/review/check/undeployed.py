"""Check what no walk has reached. What no cluster deploys gets one warning, and no errors."""

import os
import re
from collections.abc import Iterator, Sequence

from krm.base.source import Place, Source
from krm.gitops.discovery.coverage import Coverage
from krm.gitops.discovery.layout import Layout
from krm.gitops.discovery.survey import Survey
from krm.gitops.discovery.unrendered import is_broken_flux_file, judge_unrendered
from krm.kyaml.nodes import dig
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.model.resources.resource import Resource
from krm.orchestrator.load.paths import display, is_inside
from krm.review.check.entry_points import CheckedEntry
from krm.review.check.report import Counts, UnitCount
from krm.review.check.scope import Scope

_HELP = "list it in a cluster, delete it, or add it to `exclude:` in .krm.yaml"


def undeployed_results(layout: Layout, checked: Sequence[CheckedEntry]) -> list[Result]:
    results = []
    astray = _syncing_another_folder(layout)
    for folder, sync in astray.items():
        name = layout.repository.relative(folder)
        message = f'no cluster deploys {name}, since its {sync} syncs "{dig(sync.body, "spec", "path")}"'
        at = sync.at.child("spec", "path")
        results.append(Result("warning", "not-deployed", message, at, "name the cluster's own folder"))
    for holder, declarations in layout.undeployed.items():
        if any(is_inside(holder, folder) for folder in astray):
            continue
        first, more = declarations[0], len(declarations) - 1
        message = f"no cluster deploys {first}" + (f" or the {more} more beside it" if more else "")
        results.append(Result("warning", "not-deployed", message, first.at, _HELP, first))
    used = Coverage.joined([each.coverage for each in checked if each.entry.role == "cluster"]).inputs
    deployed = {folder for folder, file in layout.survey.folders.items() if file in used}
    for one in checked:
        if one.entry.is_deployed:
            continue
        message = "no cluster deploys this kustomization"
        error = next((each for each in one.findings if each.severity == "error"), None)
        if error:
            message += f", and it does not build: {error.message}"
        at = Place(Source(display(layout.survey.folders[one.entry.path]), b""), mark=(1, 1))
        result = Result("warning", "not-deployed", message, at, _HELP)
        is_mistake = error or _seems_forgotten(one.entry.path, layout.survey, deployed)
        results.append(result if is_mistake else adjust_severity(result, "expected"))
    if any(each.coverage.has_failure for each in checked if each.entry.role == "cluster"):
        # What has failed may be what deploys them.
        results = [adjust_severity(result, "judged-elsewhere") for result in results]
    return results


def _syncing_another_folder(layout: Layout) -> dict[str, Resource]:
    """Return the root of each cluster that does not reach its own bootstrap files, as after a copy."""
    found = {}
    undeployed = {each for declarations in layout.undeployed.values() for each in declarations}
    if undeployed:
        for cluster in layout.clusters:
            for sync in layout.survey.declarations.get(f"{cluster.path}/flux-system/gotk-sync.yaml", ()):
                targets = layout.survey.targets_of(sync, cluster.path)
                if sync in undeployed and targets and not is_inside(targets[0], cluster.path):
                    found[cluster.path] = sync
    return found


def _seems_forgotten(folder: str, survey: Survey, deployed: set[str]) -> bool:
    """Return whether a folder beside it is deployed, and no kustomization has it commented out."""
    parent, name = os.path.split(folder)
    if parent == survey.repository.root or not any(os.path.dirname(each) == parent for each in deployed):
        return False
    entry = re.compile(rf"#\s*-.*(?<![\w.-]){re.escape(name)}/?(\s|$)".encode())
    return not any(entry.search(survey.loader.read(file).data) for file in survey.folders.values())


def validated_as_written(scope: Scope, coverage: Coverage, counts: Counts) -> Iterator[Result]:
    """Yield what is wrong with the declarations that no build has rendered, and count them."""
    layout, survey = scope.layout, scope.layout.survey
    undeployed = survey.reached_from(layout.undeployed)
    opened = layout.opened_files
    for file, error in survey.unreadable.items():
        if (
            file not in coverage.inputs
            and file not in undeployed
            and file not in survey.named - survey.listed
        ):
            result = Result.from_error(error)
            yield (
                result
                if not layout.clusters and is_broken_flux_file(error)
                else adjust_severity(result, "uncertain")
            )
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
            if origin not in counts.units and (judged := judge_unrendered(declaration, layout.repository)):
                counts.units[origin] = UnitCount(judged.noun, "what holds it was not built")
                yield from judged.results
