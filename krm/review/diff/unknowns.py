"""Name the units that cannot be compared: why, and which files of the change each leaves unreviewed."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property

from krm.base.codes import code_named
from krm.gitops.core.units import Unit
from krm.gitops.discovery.reach import Reach, reach_of
from krm.kyaml.edit.comparing import same
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.review.diff.entry_pairs import EntryPair
from krm.review.diff.fates import removal_of
from krm.review.diff.reporting.report import NotCompared
from krm.review.diff.sides import Side, is_known, label_of
from krm.review.diff.trees import Trees
from krm.review.diff.walking import BothSides

BY_HAND = "review it by hand"
FIX_IT = "fix the error"


class Unknowns:
    def __init__(self, trees: Trees, both: BothSides, old: Side, new: Side) -> None:
        self._trees, self._both, self._old, self._new = trees, both, old, new

    def pairs(self) -> Iterator[tuple[Unit | None, Unit | None]]:
        """Yield the old and the new form of each unit whose objects are not all known."""
        for key in self._new.units | self._old.units:
            old, new = self._old.units.get(key), self._new.units.get(key)
            is_all_known = all(is_known(unit) for unit in (old, new) if unit) and not _changed_unseen(
                old, new
            )
            if key in self._both.alike or is_all_known or (new and new.is_skipped):
                continue
            if old and not new and self._new.is_blind_to(old):  # a unit above it says all there is to say
                continue
            yield old, new

    def describe(self, pair: EntryPair, old: Unit | None, new: Unit | None) -> NotCompared:
        """Return the entry without its reason, which has to be masked and is seldom shown."""
        units, changed = [each for each in (old, new) if each], self._trees.files
        distinct = units[-1:] if old and new and old.results is new.results else units
        # What a folder declares counts only if the folder is deployed.
        reaches = [
            Reach(each.possible_inputs()) if pair.is_speculative else reach_of(each, changed.are_all_within)
            for each in distinct
        ]
        files = changed.within({*self._inputs_below(old, new)}.union(*(each.paths for each in reaches)))
        suspects = changed.within(set().union(*(each.guesses for each in reaches)))
        if any(each.is_open_ended for each in reaches):
            suspects |= changed.deployable
        if is_declared_anew := self._is_declared_anew(old, new):
            files |= self._files_behind(units)
        return NotCompared(
            pair.name,
            label_of(units[-1]),
            units[-1].renderer.noun,
            "",
            has_new_inputs=is_declared_anew or bool(files),
            has_failed=any(each.has_failed for each in units),
            files=frozenset(files),
            suspects=frozenset(suspects - files),
            is_added=old is None and not (new and self._old.is_blind_to(new)),
        )

    def orphans(self, pair: EntryPair) -> Iterator[NotCompared]:
        """Yield the units that lose their declaration but are not pruned, and so still sync changed files."""
        old, new, changed = self._old, self._new, self._trees.files
        old_root, new_root = changed.roots
        for unit in old.units.values():
            if not unit.parent or new.counterpart(unit) or not (files := changed.read_by(set(unit.inputs))):
                continue
            removal = removal_of(unit.declaration, unit.parent, new)
            if not removal or removal.is_deleted or not removal.decided_by:
                continue
            files -= changed.read_by(set().union(*(each.inputs for each in new.units.values())))
            # Without its folder the sync fails, and prunes nothing.
            folders = [each.replace(old_root, new_root, 1) for each in unit.folders]
            if files and folders and all(map(os.path.isdir, folders)):
                yield NotCompared(
                    pair.name,
                    label_of(unit),
                    unit.renderer.noun,
                    "it is no longer declared, but stays in the cluster and goes on syncing",
                    has_new_inputs=True,
                    has_failed=False,
                    remedy="change its files first, or after it is deleted from the cluster",
                    files=frozenset(files),
                )

    def _inputs_below(self, old: Unit | None, new: Unit | None) -> Iterator[str]:
        """Yield the inputs of the units below that only one side has got to."""
        for unit, side, other in ((old, self._old, self._new), (new, self._new, self._old)):
            for each in side.unit_and_descendants(unit) if unit else ():
                if not other.counterpart(each):
                    yield from each.inputs

    def _is_declared_anew(self, old: Unit | None, new: Unit | None) -> bool:
        old_walk, new_walk = self._both.walks
        if not (old and new and old_walk and new_walk):
            return True
        before, after = (finding_keys(errors_in(each.results), self._trees) for each in (old, new))
        return (  # no controller renders by a declaration's labels or annotations
            not same(old.declaration.body.get("spec"), new.declaration.body.get("spec"))
            or (old.unknown, before) != (new.unknown, after)
            or not old_walk.has_same_answers(old.key, new_walk)
        )

    def _files_behind(self, units: list[Unit]) -> set[str]:
        """Return the changed files that went into the declarations, or into the objects that those name."""
        lineage = [each for unit in units for each in _unit_and_ancestors(unit)]
        answers = [each for unit in units for each in self._answers.get(unit.key, ())]
        suppliers = [self._renderers[each] for each in answers if each in self._renderers]
        makers = {each for unit in (*lineage, *suppliers) for each in _unit_and_ancestors(unit)}
        own = self._sources_of([*answers, *(unit.declaration for unit in makers)])
        read = self._trees.files.read_by(set().union(*(unit.inputs for unit in makers)))
        # The manifest of another object hardly shapes this one, but a replacement can make it do so.
        return own | (read - self._all_sources) or read

    def _sources_of(self, resources: Iterable[Resource]) -> set[str]:
        names = {each.at.source.name for each in resources if each.at.source}
        return self._trees.files.read_by(set(map(self._trees.real_path, names)))

    @cached_property
    def _all_sources(self) -> set[str]:
        return self._sources_of(self._renderers)

    @cached_property
    def _renderers(self) -> dict[Resource, Unit]:
        units = (*self._old.units.values(), *self._new.units.values())
        return {resource: unit for unit in units for resource in unit.resources or ()}

    @cached_property
    def _answers(self) -> dict[object, list[Resource]]:
        found: dict[object, list[Resource]] = {}
        for walk in filter(None, self._both.walks):
            for unit, objects in walk.answered():
                found.setdefault(unit.key, []).extend(objects.answers)
        return found

    def explain(self, pair: EntryPair, old: Unit | None, new: Unit | None) -> tuple[str, str]:
        """Return why the objects of a unit are not all known on one side or on both, and the remedy."""
        failed = [unit for unit in (old, new) if unit and unit.has_failed]
        if failed:
            error = errors_in(failed[-1].results)[0].masked()
            error = self._trees.name_of_old(error) if failed[-1] is old else error
            if failed[-1] is old:
                return f"fails on the old side: {error.message}", BY_HAND
            # The report lists no old error, and maybe none in a folder that nothing in sight deploys.
            position = error.at and error.at.position()
            fix_there = f"{FIX_IT} at {position}" if position else FIX_IT
            remedy = fix_there if pair.is_speculative else FIX_IT
            if len(failed) == 1:
                return f"fails on the new side: {error.message}", remedy
            before, after = (errors_in(each.results) for each in failed)
            if finding_keys(after[:1], self._trees) <= finding_keys(before, self._trees):
                return f"fails on both sides: {error.message}", fix_there
            return f"failed before, and now for another reason: {error.message}", remedy
        if changed := _changed_unseen(old, new):
            return f"{' and '.join(changed)} changed out of sight", BY_HAND
        unit = next(each for each in (new, old) if each and not is_known(each))
        return unit.unknown or "it was not expanded", _remedy_for(unit)


def errors_in(results: Iterable[Result]) -> list[Result]:
    return [result for result in results if result.severity == "error"]


def finding_keys(results: Iterable[Result], trees: Trees) -> set[tuple[str, str, str]]:
    """Return a key for each finding. It has no line number, since an edit above would shift that."""
    return {
        (
            each.code,
            trees.neutral(each.message),
            trees.neutral_file(each.at.source.name) if each.at and each.at.source else "",
        )
        for each in results
    }


def _remedy_for(unit: Unit) -> str:
    helps = (each.help for each in unit.results if code_named(each.code).out_of_sight)
    return (unit.remedy or next(filter(None, helps), BY_HAND)).partition("\n")[0]


def _unit_and_ancestors(unit: Unit | None) -> Iterator[Unit]:
    while unit:
        yield unit
        unit = unit.parent


def _changed_unseen(old: Unit | None, new: Unit | None) -> list[str]:
    """Return the names of what both sides were rendered without, and that differs between them."""
    if not (old and new):
        return []
    return sorted(name for name in old.unseen.keys() & new.unseen if old.unseen[name] != new.unseen[name])
