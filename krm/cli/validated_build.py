"""`krm build --validate`. A build without that flag does not import this."""

import sys

from krm.apiserver.kubernetes.releases import known_release
from krm.apiserver.results import validate_resources, validator_for
from krm.base.errors import InputError
from krm.cli.reporting import Reporting, print_error
from krm.cli.run_build import run_build
from krm.model.items.findings import Trace
from krm.model.items.resource_list import ResourceList
from krm.orchestrator.building import build
from krm.orchestrator.options import BuildOptions
from krm.review.validation.tracing import traced


def run_validated_build(
    directory: str, options: BuildOptions, reporting: Reporting, output: str | None, kube_version: str
) -> int:
    try:
        release = known_release(kube_version)
    except InputError as error:
        return print_error(error)
    summary: list[str] = []
    quiet_options = options.replace(
        on_stderr=BuildOptions().on_stderr, on_progress=BuildOptions().on_progress
    )

    def validate(items: ResourceList) -> Trace:
        validator = validator_for(items, release, [items.schema])
        results, validated, without_schema = validate_resources(items, validator)
        items.results += results
        if count := without_schema.total():
            hint = "" if reporting.verbose else " (-v names their kinds)"
            summary.append(
                f"validated {validated} of {validated + count} objects against Kubernetes {release}; "
                f"{count} without a schema{hint}"
            )
        return lambda shown: traced(
            shown, lambda _, observer: build(directory, quiet_options, observer=observer), validator
        )

    status = run_build(directory, options, reporting, output, after_build=validate)
    for line in summary:
        print(line, file=sys.stderr)
    return status
