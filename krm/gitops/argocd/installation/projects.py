"""The AppProjects in a repository's files, whether or not anything renders them."""

import os
from typing import NamedTuple

from krm.gitops.argocd.installation.scan import scan_of
from krm.gitops.argocd.spec import GROUP
from krm.gitops.core.repository import Repository, once_per_repository
from krm.kyaml.nodes import dig, maps_at
from krm.model.resources.resource import Resource

KIND = "AppProject"


class WrittenProjects(NamedTuple):
    by_name: dict[str, list[Resource]]
    """A project has no body if only its name is certain, as in a chart's values or in a base."""
    are_most: bool
    """Whether the files have most of the projects that they use. If not, another tool manages projects."""


@once_per_repository
def written_projects(repository: Repository) -> WrittenProjects:
    scan = scan_of(repository)
    projects: dict[str, list[Resource]] = {}
    for written in scan.maps_mentioning(KIND, "projects:", "additionalProjects:"):
        unknown = Resource({}, written.at)
        if written.body.get("kind") == KIND and str(written.body.get("apiVersion")).startswith(GROUP):
            is_in_base = os.path.dirname(written.file) in scan.bases
            projects.setdefault(written.resource.name, []).append(unknown if is_in_base else written.resource)
        for listed in (written.body.get("projects"), written.body.get("additionalProjects")):
            for name in listed if type(listed) is dict else (each.get("name") for each in maps_at(listed)):
                projects.setdefault(str(name), []).append(unknown)
    names = (dig(each.body, "spec", "project") for each in scan.declarations("kind: Application"))
    missing = {name for name in names if isinstance(name, str) and name != "default"} - projects.keys()
    return WrittenProjects(projects, len(missing) <= len(projects))
