"""Find manifests that lie beside or below a kustomization and that nothing includes."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache

from krm.base.suggestion import nearest
from krm.gitops.discovery.coverage import Coverage
from krm.gitops.discovery.declarations import declared_paths, is_root
from krm.gitops.discovery.layout import Layout
from krm.gitops.discovery.manifests import is_for_a_cluster, is_set_aside, resources_in, text_in
from krm.gitops.discovery.survey import Survey
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.model.resources.annotation_names import SILENCE
from krm.model.resources.resource import Resource
from krm.orchestrator.load.paths import ancestors, display

_CODE = "manifest-orphaned"
_HELP = f'list it in the nearest kustomization, delete it, or annotate it with "{SILENCE}: {_CODE}"'
# Words by which a file's name says that it is not meant to be applied as a matter of course.
_OPTIONAL = re.compile(
    r"(?<![a-z])(examples?|samples?|templates?|tests?|testdata|demo|debug|old|bak|orig|disabled|deprecated|unused"
    r"|optional|manual|restore|(editor|viewer|admin)[-_]role)(?![a-z])"
)
_RUN_BY_HAND = ("Job", "Pod", "Backup", "Restore")
_SOURCES = "source.toolkit.fluxcd.io"
_GUIDES = (".md", ".sh", ".txt", "Makefile", "justfile")
# With this many unlisted files, and more of them than listed ones, a folder is a collection to choose from.
_COLLECTION = 3


def orphans(layout: Layout, coverage: Coverage, reported: set[str]) -> Iterator[Result]:
    """Yield a result for each unlisted manifest: a note if that seems meant or its folder is `reported`."""
    survey = layout.survey
    covered = coverage.inputs | survey.listed | survey.reached_from(layout.undeployed) | layout.opened_files
    by_folder: dict[str, dict[str, Resource]] = {}
    owners = _Owners(survey)
    for path in survey.files:
        folder = os.path.dirname(path)
        is_unused = path not in covered and owners.of(folder) and path not in survey.named
        if is_unused and (found := _first_for_a_cluster(path, display(path), text_in(path))):
            by_folder.setdefault(folder, {})[path] = found
    named: dict[str, list[str]] = {}
    for folder, name in map(os.path.split, survey.named if by_folder else ()):
        named.setdefault(folder, []).append(name)
    for folder, found_by_path in by_folder.items():
        owner = owners.of(folder)
        neighbours = _Neighbours(survey, folder, owner, named.get(folder, []))
        is_collection = len(found_by_path) >= max(_COLLECTION, len(neighbours.listed) + 1)
        for path, found in found_by_path.items():
            message = f"no kustomization includes this file, so what it says of {found} is not deployed"
            result = Result("warning", _CODE, message, found.at, _HELP, found)
            if is_collection or owner in reported or neighbours.explain(path, found):
                yield adjust_severity(result, "expected")
            else:  # the files do not tell what is forgotten from what is retired
                yield result._replace(is_suspicion=True)


class _Owners:
    """Finds the kustomization that would list a folder's manifests."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self.of = cache(self._find)

    def _find(self, folder: str) -> str:
        """Return the folder itself, or the nearest above if that lists files in it or in a sibling."""
        survey = self._survey
        owner = next((each for each in ancestors(folder) if each in survey.folders), "")
        if owner in ("", folder):
            return owner
        used = set(map(os.path.dirname, survey.manifests_of(owner))) - {owner}
        is_usual = folder in used or os.path.dirname(folder) in map(os.path.dirname, used)
        is_apart = not is_usual or is_set_aside(f"{folder[len(owner) :]}/") or folder in self._of_units
        return "" if is_apart else owner

    @cached_property
    def _of_units(self) -> set[str]:
        """What the declarations lead to. A unit needs no kustomization, and may not be rendered."""
        return self._survey.reached_from(self._survey.declarations)


class _Neighbours:
    """The other files in a folder of the kustomization `owner`. `named` has the names there in use."""

    def __init__(self, survey: Survey, folder: str, owner: str, named: list[str]) -> None:
        paths = [f"{folder}/{name}" for name in sorted(os.listdir(folder))]
        self.listed = [path for path in paths if path in survey.listed]
        self._ids = {each.id for path in self.listed for each in _resources_in(path, text_in(path))}
        self._survey, self._folder = survey, owner
        self._absent = [name for name in named if f"{folder}/{name}" not in paths]
        comments = re.findall("#.*", text_in(survey.folders[owner]))
        entry = rf"-\s*(\./)?{re.escape(os.path.relpath(folder, owner))}/?(\s|$)"
        self._is_switched_off = any(re.search(entry, each) for each in comments)
        self._mentions = "\n".join([*comments, *(text_in(path) for path in paths if path.endswith(_GUIDES))])

    def explain(self, path: str, resource: Resource) -> bool:
        """Return whether the file is mentioned, optional, run by hand, a variant, a copy or misspelt."""
        folder, name = path.split("/")[-2:]
        return bool(
            re.search(rf"(?<![\w.-]){re.escape(name)}", self._mentions)
            or self._is_switched_off
            or _OPTIONAL.search(name.lower())
            or folder in ("example", "examples", "samples", "testdata")
            or resource.kind in _RUN_BY_HAND
            or resource.group == _SOURCES  # what needs it has a finding of its own
            or resource.id in self._ids
            or nearest(name, self._absent, cutoff=0.8)  # the build reports that entry
            or self._is_copy(resource)
        )

    def _is_copy(self, resource: Resource) -> bool:
        """Return whether the kustomization has the very same object from another folder."""
        return any(each.body == resource.body for each in self._included)

    @cached_property
    def _included(self) -> list[Resource]:
        reached = self._survey.reached_from([self._folder], through_units=False) & self._survey.listed
        return [each for path in reached for each in _resources_in(path, text_in(path))]


@lru_cache(maxsize=256)  # the language server asks after each edit
def _resources_in(path: str, text: str) -> Sequence[Resource]:
    return resources_in(path)


@lru_cache(maxsize=256)  # the language server asks after each edit
def _first_for_a_cluster(path: str, shown_as: str, text: str) -> Resource | None:
    resources = resources_in(path)
    if any(_deploys(resource, os.path.dirname(path)) for resource in resources):
        return None
    return min(filter(is_for_a_cluster, resources), key=lambda each: each.group == _SOURCES, default=None)


def _deploys(resource: Resource, folder: str) -> bool:
    """Return whether the object declares the unit that builds this folder, and so is rightly unlisted."""
    return is_root(resource) and any(
        folder.endswith(f"/{path}".rstrip("/")) for path in declared_paths(resource)
    )
