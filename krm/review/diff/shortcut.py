"""Render only the units that a change can reach.

Each build first reads its files. It stops there if none of them has changed, it declares no further unit, and
nothing asks for an object that it holds. The result stands only if the change `is_contained`: it leaves the
cluster alone, or edits values that no other unit and no check can see. Otherwise the rest is rendered too.
"""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from krm.base.errors import InputError
from krm.gitops.core.kinds import unit_kind
from krm.gitops.core.units import Unit
from krm.gitops.core.walk import Walk
from krm.gitops.discovery.layout import Layout
from krm.gitops.discovery.manifests import CHART_FILE, chart_around, is_manifest, text_in
from krm.gitops.discovery.reach import declares_units
from krm.kyaml.nodes import Map, leaves
from krm.model.resources.annotation_names import SILENCE
from krm.model.resources.resource import Resource
from krm.orchestrator.load.kustomization import FILE_NAMES
from krm.orchestrator.operations import Load, Plan, operations_in
from krm.review.diff.changes import RawChange
from krm.review.diff.entry_pairs import EntryPair
from krm.review.diff.trees import Trees
from krm.review.diff.walking import SideFailed

_GENERATED_KINDS = ("ConfigMap", "Secret")
_ADMISSION_GROUP = "admissionregistration.k8s.io"
_VERSION_KEYS = ("tag", "digest", "version", "imageTag")
# A variable, an address, or the name of an object.
_MAY_REFER = re.compile(r"\$|://|[a-z0-9]\.[a-z]|^(?!(true|false)$)[a-z][a-z0-9-]*(:\d+)?$")
_MARKER = re.compile(r"#.*\$.*")


class Shortcut:
    """What holds for all the walks of one comparison."""

    def __init__(self, trees: Trees, layout: Layout | None, *, is_taken: bool) -> None:
        """Unless it `is_taken`, everything is rendered and checked, which must give the same report."""
        self._trees, self._layout = trees, layout
        self.is_taken = is_taken

    def applies_to(self, pair: EntryPair) -> bool:
        return self._trees.can_share_units and not pair.either.is_named

    def run(self, walk: Walk) -> None:
        """Run the walk of the new side, with the builds that the change cannot reach only planned."""
        held: dict[object, set[tuple[str, str]]] = {}  # the kinds and names in each skipped unit
        needed: set[object] = set()

        def skips(unit: Unit, plan: Plan) -> bool:
            # A chart that is rendered later may ask for anything, or declare a unit that does.
            if unit.renderer.is_controller and self._trees.new.repository.options.build.enable_helm:
                return False
            if unit.key in needed or self._trees.changed.touches(unit.inputs):
                return False
            operations = list(operations_in([plan.top]))
            loaded = [r for each in operations if isinstance(each, Load) for r in each.manifests.resources]
            held[unit.key] = {(each.kind, each.name) for each in loaded}
            if any(not isinstance(each, Load) and each.role == "generator" for each in operations):
                held[unit.key].update((kind, "") for kind in _GENERATED_KINDS)
            return all(map(self._leads_nowhere, loaded))

        walk.context.skips = skips
        while True:
            try:
                walk.run(lambda key: not self._trees.new.repository.options.build.enable_helm)
            except InputError as error:
                raise SideFailed(error, is_new=True) from None
            kinds, names = _asked_for(walk)
            needed.update(key for key, own in held.items() if own & names or any(k in kinds for k, _ in own))
            if not walk.forget(lambda unit: unit.is_only_planned and unit.key in needed):
                return

    def is_contained(
        self, changes: Sequence[RawChange], files: set[str], resources: Sequence[Resource]
    ) -> bool:
        """Return whether the changes to a cluster, which come from some files, can concern nothing else."""
        if not changes:
            return not files
        return (
            not self._trees.new.repository.options.build.enable_helm
            and all(
                each.old and each.new and _edits_only_plain_values(each.old, each.new) for each in changes
            )
            and all(map(self._keeps_its_markers, files))
            and not any(map(_is_policy, resources))
        )

    def _leads_nowhere(self, resource: Resource) -> bool:
        if kind := unit_kind(resource):
            return bool(kind.chart_values) and self._spares_charts
        return "${" not in resource.kind and not _is_policy(resource)

    def _keeps_its_markers(self, path: str) -> bool:
        """Return whether a file tells krm and Flux's image automation the same on both sides."""
        old, new = map(text_in, self._trees.files.real_paths(path))
        return _MARKER.findall(old) == _MARKER.findall(new) and SILENCE not in old + new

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
    """Have the next runs render what was only planned. Return whether there is any such unit."""
    forgotten = []
    for walk in filter(None, walks):
        walk.context.skips = None
        forgotten.append(walk.forget(lambda unit: unit.is_only_planned))
    return any(forgotten)


def _asked_for(walk: Walk) -> tuple[set[str], set[tuple[str, str]]]:
    """Return the kinds of which any object may answer a unit's question, and the objects that have."""
    kinds: set[str] = set()
    names: set[tuple[str, str]] = set()
    for unit, objects in walk.answered():
        # A planned unit has needed its source, but not yet its variables.
        unused = _GENERATED_KINDS if unit.is_only_planned else ()
        kinds.update(kind for kind in objects.open_kinds() if kind not in unused)
        names.update((each.kind, each.name) for each in objects.answers if each.kind not in unused)
    return kinds, names


def _is_policy(resource: Resource) -> bool:
    return resource.group == _ADMISSION_GROUP and resource.kind.endswith("Policy")


def _edits_only_plain_values(old: Map, new: Map) -> bool:
    kind = unit_kind(Resource(new))
    field = kind.chart_values if kind else ()
    return bool(field) and all(
        path[: len(field)] == field and _refers_to_nothing(path[-1], before, after)
        for path, before, after in _differences(old, new)
    )


def _differences(old: Map, new: Map) -> Iterator[tuple[tuple[str | int, ...], object, object]]:
    before, after = dict(leaves(old)), dict(leaves(new))
    for path in before.keys() | after.keys():
        if repr(before.get(path)) != repr(after.get(path)):
            yield path, before.get(path), after.get(path)


def _refers_to_nothing(key: str | int, before: object, after: object) -> bool:
    texts = [each for each in (before, after) if isinstance(each, str)]
    if (
        key == "image"
        and len(texts) == 2
        and len({re.sub(r"(:[^/]*|@.*)$", "", each) for each in texts}) == 1
    ):
        return "$" not in "".join(texts)
    return not any("$" in text if key in _VERSION_KEYS else _MAY_REFER.search(text) for text in texts)
