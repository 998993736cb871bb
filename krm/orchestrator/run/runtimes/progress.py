"""A status line that says which step of a plan is running."""

from collections.abc import Callable
from functools import cache

from krm.orchestrator.operations import Include, Layer, Plan, Step


class Progress:
    def __init__(self, plan: Plan, on_progress: Callable[[str], None] | None) -> None:
        self._on_progress = on_progress
        self._total = _count_steps(plan) if on_progress else 0
        self._begun = 0

    def begin(self, step: Step) -> None:
        self._begun += 1
        # An impure function may write to the terminal itself.
        self._show(f"[{self._begun}/{self._total}] {step.function.name}" if step.function.pure else "")

    def clear(self) -> None:
        self._show("")

    def _show(self, text: str) -> None:
        if self._on_progress:
            self._on_progress(text)


def _count_steps(plan: Plan) -> int:
    @cache
    def count(layer: Layer) -> int:
        included = sum(count(each.layer) for each in layer.operations if isinstance(each, Include))
        return included + sum(isinstance(each, Step) for each in layer.operations)

    return count(plan.top) + len(plan.resolving) + len(plan.finishing)
