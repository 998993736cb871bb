"""Render only the units that a change can reach.

A build is skipped if its outline holds no changed file, it declares no further unit, and nothing
asks for an object that it holds. The result stands only if the change `is_contained`: it leaves the
cluster alone, or edits values that no other unit and no check can see. Otherwise the rest is rendered too.
"""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from krm.base.errors import InputError
from krm.gitops.core.kinds import unit_kind, unit_kinds
from krm.gitops.core.outlines import Outline
from krm.gitops.core.references.objects import INJECTORS, is_injector
from krm.gitops.core.units import Unit
from krm.gitops.core.walk import Walk
from krm.gitops.discovery.layout import Layout
from krm.gitops.discovery.manifests import (
    CHART_FILE,
    chart_around,
    is_manifest,
    resources_in,
    text_in,
    types_in,
)
from krm.gitops.discovery.reach import declares_units
from krm.kyaml.nodes import Map, leaves, to_json_data
from krm.model.cluster.keys import Key
from krm.model.resources.annotation_names import SILENCE
from krm.model.resources.resource import Resource
from krm.orchestrator.load.kustomization import FILE_NAMES
from krm.review.diff.changes import RawChange
from krm.review.diff.entry_pairs import EntryPair
from krm.review.diff.trees import Trees
from krm.review.diff.walking import SideFailed

_GENERATED_KINDS = ("ConfigMap", "Secret")
_ADMISSION_GROUP = "admissionregistration.k8s.io"
_VERSION_KEYS = ("tag", "version", "imageTag")
# A quantity or a word in capitals is no name, address or variable.
_PLAIN_TEXT = re.compile(r"\d+(\.\d+)?[a-zA-Z]{0,2}|[A-Z_]+")
_TAG = re.compile(r"[\w][\w.+-]*")
_MARKER = re.compile(r"#.*\$.*")


class Shortcut:
    """What holds for all the walks of one comparison."""

    def __init__(self, trees: Trees, layout: Layout | None, *, is_taken: bool) -> None:
        """Unless it `is_taken`, everything is rendered and checked, which must give the same report."""
        self._trees, self._layout = trees, layout
        self.is_taken = is_taken
        self._contents = cache(_text_and_types)

    def applies_to(self, pair: EntryPair) -> bool:
        return self._trees.can_share_units and not pair.either.is_named

    def run(self, walk: Walk) -> None:
        """Run the walk of the new side, with the builds that the change cannot reach skipped."""
        outlines: dict[object, Outline] = {}
        needed: set[object] = set()

        def skips(unit: Unit, folder: str, outline: Outline) -> bool:
            # A chart that is rendered later may ask for anything, or declare a unit that does.
            if unit.renderer.is_controller and self._trees.new.repository.options.build.enable_helm:
                return False
            outlines[unit.key] = outline
            return (
                unit.key not in needed
                and not self._trees.files.touch(outline.inputs | {f"{folder}/"})
                and all(self._leads_nowhere(file) for file in outline.manifests)
            )

        walk.context.skips = skips
        while True:
            try:
                walk.run(lambda key: not self._trees.new.repository.options.build.enable_helm)
            except InputError as error:
                raise SideFailed(error, is_new=True) from None
            needed.update(self._may_answer(outlines, *_asked_for(walk)))
            if not walk.forget(lambda unit: unit.is_skipped and unit.key in needed):
                return

    def is_contained(
        self, changes: Sequence[RawChange], files: set[str], resources: Sequence[Resource]
    ) -> bool:
        """Return whether the changes to a cluster, which come from some files, can concern nothing else."""
        if not (changes or files):
            return True
        options, config = self._trees.new.repository.options, self._trees.new.repository.config
        return (
            not options.build.enable_helm
            and not (config.policies or config.validators or config.references)
            and all(
                each.old and each.new and _edits_only_plain_values(each.old, each.new) for each in changes
            )
            and all(map(self._keeps_its_markers, files))
            and not any(_is_policy(each.group, each.kind) for each in resources)
        )

    def _may_answer(
        self, outlines: dict[object, Outline], kinds: set[str], found: set[Key]
    ) -> Iterator[object]:
        """Yield the units that may hold an object of some kinds, or a twin of one that was found."""

        def may_answer(file: str) -> bool:
            text, own = self._contents(file)
            held = {kind for _, kind in own}
            return bool(held & kinds) or any(key.kind in held and key.name in text for key in found)

        files = set(filter(may_answer, frozenset().union(*(each.manifests for each in outlines.values()))))
        asks_for_generated = any(kind in _GENERATED_KINDS for kind in (*kinds, *(key.kind for key in found)))
        for unit, outline in outlines.items():
            if (outline.has_generators and asks_for_generated) or not files.isdisjoint(outline.manifests):
                yield unit

    def _leads_nowhere(self, file: str) -> bool:
        """Return whether a file holds neither a unit that the change may reach, nor a policy for others."""
        for group, kind in self._contents(file)[1]:
            declared = unit_kinds().get((group, kind))
            if "$" in group + kind or _is_policy(group, kind):
                return False
            if declared and not (declared.chart_values and self._spares_charts):
                return False
        return True

    def _keeps_its_markers(self, path: str) -> bool:
        """Return whether a manifest tells krm and image automation the same on both sides."""
        old, new = map(text_in, self._trees.files.real_paths(path))
        is_manifest_still = all(map(is_manifest, self._trees.files.real_paths(path)))
        return is_manifest_still and _MARKER.findall(old) == _MARKER.findall(new) and SILENCE not in old + new

    @cached_property
    def _spares_charts(self) -> bool:
        """Whether a release is sure to read no changed file, and to declare no unit that might."""
        files, repository, layout = self._trees.files, self._trees.new.repository, self._layout
        if layout is None:
            return False
        for path in files.paths:
            pairs = list(zip(files.real_paths(path), files.roots, strict=True))
            is_no_values_file = (
                path in files.bystanders
                or os.path.basename(path) in FILE_NAMES
                or any(is_manifest(real) for real, _ in pairs)
            )
            if not is_no_values_file or any(chart_around(*each) for each in pairs):
                return False
        charts = (file for file in layout.survey.files if file.endswith(f"/{CHART_FILE}"))
        return not any(declares_units(f"{os.path.dirname(file)}/", repository) for file in charts)


def render_in_full(walks: Sequence[Walk | None]) -> bool:
    """Have the next runs render what was skipped. Return whether there is any such unit."""
    forgotten = []
    for walk in filter(None, walks):
        walk.context.skips = None
        forgotten.append(walk.forget(lambda unit: unit.is_skipped))
    return any(forgotten)


def _asked_for(walk: Walk) -> tuple[set[str], set[Key]]:
    """Return the kinds of which any object may answer a unit's question, and the objects that have."""
    kinds: set[str] = set()
    names: set[Key] = set()
    for _, objects in walk.answered():
        kinds.update(objects.open_kinds())
        names.update(map(Key.of, objects.answers))
    return kinds, names


def _text_and_types(file: str) -> tuple[str, set[tuple[str, str]]]:
    text = text_in(file)
    injects = "mutat" in text.lower() and any(map(is_injector, resources_in(file)))
    return text, types_in(file, text) | ({("", INJECTORS)} if injects else set())


def _is_policy(group: str, kind: str) -> bool:
    return group == _ADMISSION_GROUP and kind.endswith("Policy")


def _edits_only_plain_values(old: Map, new: Map) -> bool:
    kind = unit_kind(Resource(new))
    field = kind.chart_values if kind else ()
    return bool(field) and all(
        path[: len(field)] == field and _is_plain_edit(str(path[-1]), before, after)
        for path, before, after in _differences(old, new)
    )


def _differences(old: Map, new: Map) -> Iterator[tuple[tuple[str | int, ...], object, object]]:
    before, after = dict(leaves(old)), dict(leaves(new))
    for path in before.keys() | after.keys():
        if repr(before.get(path)) != repr(after.get(path)):
            yield path, before.get(path), after.get(path)


def _is_plain_edit(key: str, before: object, after: object) -> bool:
    """Return whether no check reads the value: it is a number, a quantity or an image's tag."""
    values = [to_json_data(each) for each in (before, after) if each is not None]
    if key == "image":
        parts = [str(each).rpartition(":") for each in values]
        is_same_image = len(parts) == 2 and parts[0][0] == parts[1][0]
        return is_same_image and all("sha256" not in name and _TAG.fullmatch(tag) for name, _, tag in parts)
    pattern = _TAG if key in _VERSION_KEYS else _PLAIN_TEXT
    is_reference = "port" in key.lower() or key == "key"
    return not is_reference and all(pattern.fullmatch(str(each)) for each in values)
