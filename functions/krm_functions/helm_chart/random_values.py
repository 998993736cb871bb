"""In a review, render with stand-ins for random values, and mark the Secrets that hold one."""

import json
from collections.abc import Sequence
from contextlib import suppress

from krm.base.hashing import fingerprint
from krm.base.source import Source
from krm.model.resources.annotation_names import RANDOM_VALUES
from krm.model.resources.resource import string_map
from krm.sdk import Resource
from krm.sdk.common.helm_host import HelmFailed

from .command import Helm


def steady_outputs(helm: Helm, chart: str, values: Sequence[Source]) -> list[bytes]:
    """Return helm's output. A second one, with other stand-ins, follows if a Secret may depend on those."""
    steady_copy = helm.host.steady_copy
    if steady_copy and (copy := steady_copy(chart, values, helm.scratch, False)) != chart:
        with suppress(HelmFailed):  # the stand-ins are at fault, or the message should quote the real chart
            outputs = [helm.template(copy, values)]
            if b"Secret" in outputs[0]:
                outputs.append(helm.template(steady_copy(chart, values, helm.scratch, True), values))
            return outputs
    return [helm.template(chart, values)]


def mark_random_values(resources: Sequence[Resource], redrawn: Sequence[Resource]) -> None:
    twins = {each.id: _values(each) for each in redrawn if each.kind == "Secret"}
    for secret in (each for each in resources if each.id in twins):
        differing = _values(secret).items() - twins[secret.id].items()
        if digests := {key: fingerprint(str(text)) for key, text in differing}:
            secret.marks = secret.marks | {RANDOM_VALUES: json.dumps(digests, sort_keys=True)}


def _values(secret: Resource) -> dict[str, str]:
    return string_map(secret.body.get("data")) | string_map(secret.body.get("stringData"))
