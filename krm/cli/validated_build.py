"""`krm build --validate`. A build without that flag does not import this."""

import os
import sys

from krm.apiserver.kubernetes.features import FeatureGates
from krm.apiserver.kubernetes.releases import require_supported
from krm.apiserver.results import schemas_for, validate_resources
from krm.apiserver.validator import Validator
from krm.cli.reporting import Reporting
from krm.cli.run_build import run_build
from krm.model.items.findings import Trace
from krm.model.items.resource_list import ResourceList
from krm.model.schema.types import Schema
from krm.orchestrator.building import build
from krm.orchestrator.load.given_schemas import GivenSchemas, nearest_with
from krm.orchestrator.options import BuildOptions
from krm.review.validation.tracing import traced


def run_validated_build(
    directory: str, options: BuildOptions, reporting: Reporting, output: str | None, kube_version: str
) -> int:
    given, kube_version, gates = _settings(directory, options, kube_version)
    require_supported(kube_version, getattr(kube_version, "at", None))
    summary: list[str] = []
    quiet_options = options.replace(
        on_stderr=BuildOptions().on_stderr, on_progress=BuildOptions().on_progress
    )

    def validate(items: ResourceList) -> Trace:
        sources = schemas_for(items, [items.schema, Schema(given=given)])
        validator = Validator(kube_version, sources, catalogs=given.catalogs, feature_gates=gates)
        results, validated, without_schema = validate_resources(items, validator)
        items.results += results
        if count := without_schema.total():
            hint = "" if reporting.verbose else "-v names the kinds; "
            release = validator.release
            summary.append(
                f"validated {validated} of {validated + count} objects against Kubernetes {release}; "
                f"{count} without a schema ({hint}`krm schemas pull` fetches their schemas)"
            )
        return lambda shown: traced(
            shown, lambda _, observer: build(directory, quiet_options, observer=observer), validator
        )

    status = run_build(directory, options, reporting, output, after_build=validate)
    for line in summary:
        print(line, file=sys.stderr)
    return status


def _settings(directory: str, options: BuildOptions, version: str) -> tuple[GivenSchemas, str, FeatureGates]:
    """Return what the flags and `.krm.yaml` say about the cluster. None of that changes the build."""
    near = os.path.realpath(directory if os.path.isdir(directory) else ".")
    if not (root := nearest_with(".krm.yaml", near)):
        return GivenSchemas((), options.schemas, near), version, ()
    from krm.gitops.core.options import RepositoryOptions
    from krm.gitops.core.repository import Repository

    repository = Repository(root, RepositoryOptions(build=options.replace(crds=()), kube_version=version))
    settings = repository.cluster_settings(near)
    return repository.given_schemas, settings.kube_version, settings.feature_gates
