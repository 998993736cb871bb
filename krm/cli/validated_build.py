"""`krm build --validate`. A build without that flag does not import this."""

import sys

from krm.apiserver.kubernetes.releases import known_release
from krm.apiserver.results import validator_for
from krm.base.errors import InputError
from krm.cli.reporting import Reporting, print_error
from krm.cli.run_build import run_build
from krm.model.items.resource_list import ResourceList
from krm.orchestrator.building import build
from krm.orchestrator.options import BuildOptions
from krm.review.validation.echoes import in_place_of_echoes
from krm.review.validation.validating import validate_rendered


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

    def validate(items: ResourceList) -> None:
        results, judged, without_schema = validate_rendered(
            items,
            validator_for(items, release, [items.schema]),
            build_again=lambda observer: build(directory, quiet_options, observer=observer),
        )
        items.results[:] = in_place_of_echoes(items.results, results)
        if count := without_schema.total():
            hint = "" if reporting.verbose else " (-v names their kinds)"
            summary.append(
                f"validated {judged} of {judged + count} objects against Kubernetes {release}; "
                f"{count} without a schema{hint}"
            )

    status = run_build(directory, options, reporting, output, after_build=validate)
    for line in summary:
        print(line, file=sys.stderr)
    return status
