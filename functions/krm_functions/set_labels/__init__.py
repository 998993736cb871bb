"""Set labels and the selectors that use them, as kpt's set-labels does."""

from collections.abc import Mapping
from typing import Any

from krm.sdk import KptConfig, ResourceList, function
from krm_functions import run_step


class SetLabels(KptConfig):
    """Set labels on resources, their templates and their selectors."""

    skips_local_config = True

    labels: Mapping[str, str]

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> dict[str, Any]:
        return {"labels": dict(pairs)} if pairs else {}


@function("set-labels", SetLabels, idempotent=True, copies=False)
def run(items: ResourceList, config: SetLabels) -> None:
    labels = dict(sorted(config.labels.items()))
    run_step("labels", items, config, labels=labels, include_selectors=True, like_kpt=True)
