"""What the check of a cluster leaves for the next one, so that a local edit costs only its own units."""

import os
from collections.abc import Collection

from krm.apiserver.validator import Validator
from krm.base.source import Place
from krm.gitops.core.check_kinds import IN_REVIEW
from krm.gitops.core.units import Unit
from krm.gitops.core.walk import RenderedCluster
from krm.model.cluster.keys import Key
from krm.model.cluster.references import references_of
from krm.model.items.findings import Trace
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.orchestrator.run.pipeline import Observer
from krm.review.explain.recording import Recorder
from krm.review.locality import Checked, ClusterChange, Neighbours, Term
from krm.review.validation.tracing import BuildAgain


class Memo:
    """A memo holds no notes, so it serves only a report that shows none."""

    def __init__(self) -> None:
        self.across: list[Result] | None = None
        """The errors and warnings of the checks across objects."""
        self.applying: list[Result] | None = None
        """Those about how the units are applied."""
        self.valid: set[Key] = set()
        """The units of whose objects the API server has nothing to say."""
        self.validator: Validator | None = None
        self.recorder: Recorder | None = None
        """Has watched some objects as they were built, which spares their tracing a second build."""
        self._near: tuple[object, Neighbours, Checked] | None = None
        self._traced: dict[object, Result] = {}

    def keep(
        self, across: list[Result], applying: list[Result], validated: list[Unit], problems: list[Result]
    ) -> None:
        self.across = [each for each in across if each.severity != "info"]
        self.applying = [each for each in applying if each.severity != "info"]
        faulty = {each.resource for each in problems if each.severity != "info"}
        self.valid.update(
            unit.key for unit in validated if faulty.isdisjoint([None, *(unit.resources or ())])
        )

    def replay(self, build_again: BuildAgain, resources: Collection[Resource], observer: Observer) -> None:
        assert isinstance(observer, Recorder)
        known = self.recorder.moments if self.recorder else {}
        observer.moments |= {each: known[each] for each in resources if each in known}
        build_again([each for each in resources if each not in known], observer)

    def traced(self, trace: Trace, results: list[Result]) -> list[Result]:
        """Trace only the results that are new, since that builds their units again."""
        fresh = [each for each in results if _key(each) not in self._traced]
        found = dict(zip(map(id, fresh), trace(fresh), strict=True))
        self._traced |= {_key(each): found[id(each)] for each in fresh if each.resource}
        moved = (found.get(id(each)) or self._traced[_key(each)] for each in results)
        return [each._replace(at=new.at, cause=new.cause) for each, new in zip(results, moved, strict=True)]

    def after(self, old: RenderedCluster, new: RenderedCluster, edited: Collection[str]) -> "Memo":
        """Return what still holds once some files have been edited."""

        def has_moved(at: Place | None) -> bool:
            return bool(at and at.source and os.path.abspath(at.source.name) in edited)

        memo, change = Memo(), ClusterChange(old, new)
        if self.across is None or self.applying is None or change.redefines_kinds:
            return memo
        memo.valid, memo.validator = self.valid - change.units, self.validator
        stale = change.old_resources
        memo._traced = {
            key: each
            for key, each in self._traced.items()
            if not (each.resource in stale or has_moved(each.at))
        }
        if not change.is_local:
            return memo
        # How many custom objects and references there are decides whether a missing one is a mistake.
        came_or_went = (each for pair in change.objects if not all(pair) for each in pair if each)
        checks = () if change.relinked or any("." in each.group for each in came_or_went) else IN_REVIEW
        if self._near and self._near[0] == (change.terms, change.units, checks):
            _, neighbours, before = self._near
        else:
            # With all that the edited units name, the results on those come again, at their new lines.
            targets = (Term.of(each.target) for resource in stale for each in references_of(resource))
            neighbours = Neighbours(change.terms.union(targets), checks, change.units)
            before = neighbours.check(old)
        after = neighbours.check(new)
        memo._near = (change.terms, change.units, checks), neighbours, after
        if not before.is_like(after, _content):
            return memo
        twins = dict(zip(map(_key, before.results), after.results, strict=True))

        def carried_over(results: list[Result]) -> list[Result] | None:
            kept = []
            for each in results:
                if each.resource in stale or has_moved(each.at):
                    if not (twin := twins.get(_key(each))):
                        return None
                    each = each._replace(resource=twin.resource, at=twin.at)
                kept.append(each)
            return kept

        memo.across = carried_over(self.across) if checks else None
        memo.applying = carried_over(self.applying)
        return memo


def _key(result: Result) -> object:
    at = result.at and (result.at.source, result.at.document, result.at.path, result.at.mark)
    return result.code, result.resource, result.field, result.message, at


def _content(result: Result) -> object:
    return result._replace(at=None, resource=None), result.resource and result.resource.id
