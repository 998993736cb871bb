"""Find the holders: the files and kustomizations that declare units. The outermost are rendered first."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence

from krm.gitops.discovery.deployers import Deployer, EntryPoint, deployer_of, deployers
from krm.gitops.discovery.survey import Survey
from krm.model.cluster.keys import Key
from krm.model.resources.resource import Resource


def outermost_holders(survey: Survey, reached: set[str], opened: Collection[str] = ()) -> list[EntryPoint]:
    """Return the holders that no other one leads to. `opened` has the paths of earlier entry points."""
    files = {file for file in survey.declarations if file not in reached and _first_deployer(survey, file)}
    if not files:
        return []
    holders = files - survey.listed - set(survey.folders.values())
    holders -= survey.named_among(holders)
    for folder in top_kustomizations(survey, reached):
        if not files.isdisjoint(survey.reached_from([folder], through_units=False)):
            holders.add(folder)
    reach = {holder: survey.reached_from([holder]) for holder in holders}
    claimed = {other for holder in holders for other in reach[holder] & holders if holder not in reach[other]}
    tops = sorted(holders - claimed)
    # Only rendering tells which files such a root picks, so the holders in other folders wait for it.
    first = {os.path.dirname(each) for each in tops if _scans_whole_source(survey, each)}
    tops = [each for each in tops if os.path.dirname(each) in first] or tops
    return list(_entry_points_for(survey, tops, opened))


def _scans_whole_source(survey: Survey, holder: str) -> bool:
    declarations = survey.declarations.get(holder, ())
    return any((deployer := deployer_of(each)) and deployer.scans_whole_source(each) for each in declarations)


def top_kustomizations(survey: Survey, reached: set[str]) -> list[str]:
    """Return the kustomizations that are not reached, and that no other such one includes."""
    folders = [folder for folder in survey.buildable if folder not in reached]
    included = survey.included_by([*folders, *survey.components - reached])
    tops = [folder for folder in folders if folder not in included]
    # Kustomizations that include each other have no top, and must still be built to show the cycle.
    below = survey.included_by(tops)
    return tops or [folder for folder in folders if folder not in below][:1]


def cluster_bound_units(survey: Survey, files: Iterable[str]) -> list[Resource]:
    """Return the declarations in some files that only count if a cluster reaches them."""
    found = (each for file in files for each in survey.declarations.get(file, ()))
    return [each for each in found if (deployer := deployer_of(each)) and deployer.has_clusters]


def _first_deployer(survey: Survey, file: str) -> Deployer | None:
    return next((each for each in deployers() if any(map(each.is_root, survey.declarations[file]))), None)


def _entry_points_for(
    survey: Survey, holders: Sequence[str], opened: Collection[str]
) -> Iterator[EntryPoint]:
    """Yield an entry point for each kustomization, and one for a folder's files unless they must be apart."""
    relative = survey.repository.relative
    yield from (
        EntryPoint(relative(each), each, "kustomization") for each in holders if each in survey.folders
    )
    loose = {file: _first_deployer(survey, file) for file in holders if file not in survey.folders}
    taken = {*survey.folders, *opened}  # an entry point is known by its path, so a folder serves only once
    for deployer in deployers():
        by_folder: dict[str, list[str]] = {}
        for file in (file for file, own in loose.items() if own is deployer):
            by_folder.setdefault(os.path.dirname(file), []).append(file)
        for folder, files in by_folder.items():
            is_shared = folder not in taken and not deployer.are_for_several_clusters(survey, files)
            apart = _shadowed(survey, files) if is_shared else files
            for path, own in [*[(folder, files)] * is_shared, *((file, [file]) for file in apart)]:
                yield deployer.entry_point(survey, path, "units")._replace(files=tuple(own))
        taken.update(by_folder)


def _shadowed(survey: Survey, files: Sequence[str]) -> list[str]:
    """Return the files that declare a unit of the same name as an earlier file, which a walk passes over."""
    declared = [(Key.of(each), file) for file in files for each in survey.declarations[file]]
    first = dict(reversed(declared))
    return sorted({file for key, file in declared if first[key] != file})
