"""A line on the terminal that says which step of a plan is running."""

import sys
from functools import cache

from krm.orchestrator.plan.plan import Include, Layer, Plan, Step


class Progress:
    def __init__(self, plan: Plan) -> None:
        self._is_shown = sys.stderr.isatty()
        self._total = _count_steps(plan) if self._is_shown else 0
        self._begun = 0

    def begin(self, step: Step) -> None:
        self._begun += 1
        # An impure function may write to the terminal itself.
        self._show(f"[{self._begun}/{self._total}] {step.function.name}" if step.function.pure else "")

    def clear(self) -> None:
        self._show("")

    def _show(self, text: str) -> None:
        if self._is_shown:
            print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)


def _count_steps(plan: Plan) -> int:
    @cache
    def count(layer: Layer) -> int:
        included = sum(count(each.layer) for each in layer.operations if isinstance(each, Include))
        return included + sum(isinstance(each, Step) for each in layer.operations)

    return count(plan.top) + len(plan.resolving) + len(plan.finishing)
