"""Find the entries of Components that match for none of their users. Matching for only some is normal."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from krm.kyaml.model.source import Position
from krm.orchestrator.plan.plan import Step
from krm.resources.resource import Resource
from krm.review.check.findings import Finding
from krm.sdk import ResourceList


class ComponentUse:
    """An observer of one build: how often each step of a Component ran, and what it failed to match."""

    def __init__(self) -> None:
        self.runs: Counter[Position] = Counter()
        self.misses: list[tuple[Position, Finding]] = []
        self._reported = 0

    def loaded(self, resources: list[Resource]) -> None:
        """Loading matches nothing."""

    def ran(self, step: Step, items: ResourceList) -> None:
        if step.in_component and (position := step.at.position()):
            self.runs[position] += 1
            self.misses += (
                (position, Finding.of(result))
                for result in items.results[self._reported :]
                if result.code.endswith("-unmatched") and result.code not in step.silenced
            )
        self._reported = len(items.results)


def never_matched(uses: Iterable[ComponentUse], folders: Collection[str]) -> Iterator[Finding]:
    """`folders` are those of the Components all of whose users are among `uses`."""
    runs: Counter[Position] = Counter()
    misses: dict[tuple[Position, object], list[Finding]] = {}
    for use in uses:
        runs.update(use.runs)
        for position, finding in use.misses:
            misses.setdefault((position, finding.problem), []).append(finding)
    for (position, _), findings in misses.items():
        if len(findings) == runs[position] and os.path.dirname(os.path.realpath(position.file)) in folders:
            yield findings[0]._replace(severity="warning")
