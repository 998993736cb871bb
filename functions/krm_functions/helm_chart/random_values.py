"""In a review, render with stand-ins for random values, and mark the Secrets that hold one."""

import json
from collections.abc import Sequence
from contextlib import suppress

from krm.base.hashing import fingerprint
from krm.base.source import Source
from krm.model.resources.annotation_names import RANDOM_VALUES
from krm.model.resources.resource import secret_values
from krm.sdk import Resource
from krm.sdk.common.helm_host import HelmFailed

from .command import Helm


def steady_outputs(helm: Helm, chart: str, values: Sequence[Source]) -> list[bytes]:
    """Return helm's output. If that was made with stand-ins, the real one follows."""
    real = helm.template(chart, values)  # a stand-in takes any argument, so only this shows a mistake
    steady_copy = helm.host.steady_copy
    if steady_copy and (copy := steady_copy(chart, values, helm.scratch)) != chart:
        with suppress(HelmFailed):  # the stand-ins are at fault
            return [helm.template(copy, values), real]
    return [real]


def mark_random_values(resources: Sequence[Resource], real: Sequence[Resource]) -> None:
    twins = {each.id: secret_values(each.body) for each in real if each.kind == "Secret"}
    for secret in (each for each in resources if each.id in twins):
        differing = secret_values(secret.body).items() - twins[secret.id].items()
        if digests := {key: fingerprint(str(text)) for key, text in differing}:
            secret.marks = secret.marks | {RANDOM_VALUES: json.dumps(digests, sort_keys=True)}
