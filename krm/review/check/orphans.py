"""Find manifests that lie beside a kustomization and that nothing includes."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from krm.gitops.coverage import Coverage
from krm.gitops.layout import Layout
from krm.items.results import Result, Severity, silenced_codes
from krm.kyaml.model.errors import InputError
from krm.kyaml.model.nodes import dig
from krm.orchestrator.load.paths import display
from krm.resources.annotation_names import FUNCTION, SILENCE
from krm.resources.manifests import read_resources
from krm.resources.resource import Resource

_CODE = "manifest-orphaned"
_API_VERSION = re.compile(r"v\d+((alpha|beta)\d+)?")
# Files of other tools that are shaped like objects, but are not meant for a cluster.
_TOOL_GROUPS = (
    *("backstage.io", "builtin", "chainsaw.kyverno.io", "cli.kyverno.io", "config.kubernetes.io"),
    *("eksctl.io", "k3d.io", "kind.x-k8s.io", "kpt.dev", "krm", "kustomize.config.k8s.io", "kuttl.dev"),
    "skaffold",
)


def orphans(layout: Layout, coverage: Coverage) -> Iterator[Result]:
    survey = layout.survey
    covered = coverage.inputs | survey.listed | survey.reached_from(layout.undeployed) | layout.started_files
    for path in survey.files:
        folder, name = os.path.split(path)
        if folder not in survey.folders or path in covered or path in survey.named:
            continue
        with suppress(InputError):  # then it is no manifest
            resources = read_resources(survey.loader.read(path))
            if any(_deploys(resource, folder) for resource in resources):
                continue
            if found := next(filter(_is_for_a_cluster, resources), None):
                kustomization = survey.loader.read(survey.folders[folder])
                # An entry that is commented out was left out on purpose.
                is_known = re.search(rf"#.*(?<![\w.-]){re.escape(name)}", kustomization.text)
                severity: Severity = "info" if is_known else "warning"
                message = f"no kustomization includes this file, so {found} is not deployed"
                help = (
                    f"list it in {display(survey.folders[folder])}, delete it, "
                    f'or annotate it with "{SILENCE}: {_CODE}"'
                )
                yield Result(severity, "manifest-orphaned", message, found.at, help)


def _is_for_a_cluster(resource: Resource) -> bool:
    return (
        bool(_API_VERSION.fullmatch(resource.version))
        and resource.group not in _TOOL_GROUPS
        and not resource.is_local_config
        and FUNCTION not in resource.annotations
        and _CODE not in silenced_codes(resource.annotations)
    )


def _deploys(resource: Resource, folder: str) -> bool:
    """A Flux Kustomization or Argo CD Application for this folder is rightly not part of it."""
    if resource.kind not in ("Kustomization", "Application"):
        return False
    path = dig(resource.body, "spec", "path") or dig(resource.body, "spec", "source", "path")
    return isinstance(path, str) and folder.endswith(os.path.normpath(f"/{path}").rstrip("/"))
