"""Find the entries of Components that match for none of their users. Matching for only some is normal."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Self

from krm.base.codes import code_named
from krm.base.source import Position
from krm.gitops.discovery.deployers import EntryPoint
from krm.model.items.findings import Finding, Policy, settle
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.model.resources.resource import Resource
from krm.orchestrator.operations import Step
from krm.sdk import ResourceList


class ComponentUse:
    """An observer of one build: how often each step of a Component ran, and what it failed to match."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self.runs: Counter[Position] = Counter()
        self.misses: list[tuple[Position, Finding]] = []
        self._results: list[Result] | None = None
        self._reported = 0

    def __getstate__(self) -> object:
        return vars(self) | {
            "_results": None,
            "_policy": None,
        }  # they would take whole files out of the worker

    def observer_for(self, entry: EntryPoint) -> Self | None:
        """Return None unless the entry point's uses count, since observed builds cannot be shared."""
        return self if entry.role == "kustomization" else None

    def loaded(self, resources: list[Resource]) -> None:
        """Loading matches nothing."""

    def ran(self, step: Step, items: ResourceList) -> None:
        if items.results is not self._results:  # another build has begun
            self._results, self._reported = items.results, 0
        if step.in_component and (position := step.at.position()):
            self.runs[position] += 1
            reported = items.results[self._reported :]
            if misses := [each for each in reported if code_named(each.code).unmatched]:
                warnings = (adjust_severity(each, "unmatched-in-every-use") for each in misses)
                self.misses += ((position, each) for each in settle(warnings, self._policy))
        self._reported = len(items.results)


def never_matched(uses: Iterable[ComponentUse], folders: Collection[str]) -> Iterator[Finding]:
    """Yield the entries that missed in every run. `folders` are those whose users are all among `uses`."""
    runs: Counter[Position] = Counter()
    misses: dict[tuple[Position, object], list[Finding]] = {}
    for use in uses:
        runs.update(use.runs)
        for position, finding in use.misses:
            misses.setdefault((position, finding.identity), []).append(finding)
    for (position, _), findings in misses.items():
        if len(findings) == runs[position] and os.path.dirname(os.path.realpath(position.file)) in folders:
            yield findings[0]
