"""Tell whether a change to a cluster is local, so that no check across objects has news anywhere else.

    change = ClusterChange(old, new)
    neighbours = Neighbours(change.terms, checks)
    if change.is_local and neighbours.check(old).is_like(neighbours.check(new), key): ...

Objects relate by namespace and by name. So the checks run on the neighbours of the changed objects alone, on
both sides. Any difference there, even in a note, calls for the whole cluster.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from copy import copy
from functools import cache, cached_property
from string import ascii_letters, digits
from typing import NamedTuple

from krm.gitops.core.applier import AppliedCluster, applier_of
from krm.gitops.core.check_kinds import Check
from krm.gitops.core.kinds import declares_release, unit_kind
from krm.gitops.core.references.objects import is_injector, is_same_object
from krm.gitops.core.units import Unit
from krm.gitops.core.walk import RenderedCluster
from krm.gitops.discovery.manifests import text_in
from krm.kyaml.nodes import dig, leaves, texts_with
from krm.model.cluster.guessed_references import guessed_references
from krm.model.cluster.keys import Key
from krm.model.cluster.made_objects import made_secrets
from krm.model.cluster.reach import FAR_REACHING_KINDS, gathered_from, image_markers_in, is_policy
from krm.model.cluster.references import is_cluster_scoped, references_of, target_namespace
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.model.schema.crd import is_crd
from krm.review.applying.checking import check_applying
from krm.review.applying.needs import DEFINITION
from krm.review.applying.ordering import ties_between_units

_IN_WORDS = f"{ascii_letters}{digits}-".encode()
_LOWER_WORDS = bytes(code if code in _IN_WORDS else ord(" ") for code in range(256)).lower()
_ADDRESS = re.compile(r"(?<![\w-])([\w-]+)\.([\w-]+)(\.svc[\w.:]*|:\d+)")
# With fewer, the neighbours on two sides cost as much as the whole cluster.
_FEWEST_UNITS = 10


class Term(NamedTuple):
    """A name that ties objects to a change."""

    name: str
    kind: str = ""
    """If set, only objects of this kind count."""

    @classmethod
    def of(cls, key: Key) -> "Term":
        return cls(key.full_name, key.kind)


class ClusterChange:
    """The two renderings of one cluster. They share the objects of each unit that the change has spared."""

    def __init__(self, old: RenderedCluster, new: RenderedCluster) -> None:
        self.old, self.new = old, new
        before, after = ({unit.key: unit for unit in each.units} for each in (old, new))
        anew = [
            (one, other)
            for one, other in ((before.get(key), after.get(key)) for key in before | after)
            if not (one and other and one.resources is other.resources)
        ]
        self._anew = anew
        self.units = {unit.key for units in anew for unit in units if unit}
        """The units that were rendered anew."""
        self.old_resources = {each for unit, _ in anew for each in _resources_of(unit)}
        self.objects = [pair for units in anew for pair in _changed_objects(*units)]
        """The old and the new form of each object that differs."""

    @cached_property
    def is_local(self) -> bool:
        """Whether only the objects that have one of the `terms` can bear on the change, or notice it."""
        units = self.new.units
        repository, applied = units[0].renderer.context.repository, AppliedCluster(units, self.new.objects)
        config = repository.config
        return not (
            sum(not is_release(unit) for unit in units) < _FEWEST_UNITS
            or repository.options.build.enable_helm
            or config.policies
            or config.validators
            or config.references
            or any(_outer_values(old) != _outer_values(new) for old, new in self._anew)
            or not all(_is_local(*pair) for pair in self.objects)
            or any(image_markers_in(text_in(path)) for path in self._files_of_one_side())
            or any(is_policy(each.group, each.kind) for each in self.new.resources)
            or any(applier_of(unit).is_restricted(applied) for unit in units)
        )

    @property
    def redefines_kinds(self) -> bool:
        """Whether the API server may now say something else to an object that has not changed."""
        schemas = (unit.schema for units in self._anew for unit in units if unit and unit.schema)
        return any(each.has_listed_schemas for each in schemas) or any(
            is_crd(each) for pair in self.objects for each in pair if each
        )

    @cached_property
    def terms(self) -> set[Term]:
        terms = set(map(Term.of, self.relinked))
        terms.update(Term(each.namespace, "Namespace") for each in self.relinked if each.kind == "Service")
        for resource, is_edit in ((each, all(pair)) for pair in self.objects for each in pair if each):
            # Whatever names an object from afar names its namespace too, unless it names a copy or errs.
            name = resource.name if resource.kind in ("ConfigMap", "Secret") or not is_edit else ""
            selected = leaves(dig(resource.body, "spec", "namespaceSelector", "matchNames"))
            names = resource.namespace, target_namespace(resource), name, *(each for _, each in selected)
            terms.update(Term(str(each)) for each in names if each)
            terms.update(Term(each.name) for each in made_secrets([resource]))
            if resource.kind == "Middleware":  # an annotation joins its namespace and name into one word
                terms.add(Term(f"{resource.namespace}-{resource.name}"))
            if "." in resource.group:
                terms.add(Term(resource.group, DEFINITION))
        return terms

    @cached_property
    def relinked(self) -> set[Key]:
        """The targets of the references that have come, gone or changed."""
        return {key for old, new in self.objects for key, _ in _references(old) ^ _references(new)}

    def _files_of_one_side(self) -> Iterator[str]:
        """Yield the files that a unit has begun or ceased to read."""
        for units in self._anew:
            old, new = (_inputs_by_name(unit) if unit else {} for unit in units)
            yield from ((old | new)[name] for name in old.keys() ^ new.keys())

    def has_new_problems(self, key: Callable[[Result], Hashable]) -> bool:
        """Return whether the API server would say something new to the changed objects."""
        from krm.apiserver.results import validate_resources
        from krm.review.validation.clusters import validator_of

        def problems(side: int) -> Counter[Hashable]:
            resources = filter(None, (pair[side] for pair in self.objects))
            return Counter(map(key, validate_resources(resources, validator).results))

        validator = validator_of(self.new.units)
        return bool((found := problems(1)) and found - problems(0))


class Checked(NamedTuple):
    """The neighbours of a change on one side, and what the checks make of them."""

    units: list[Unit]
    ties: object
    results: list[Result]

    def is_like(self, other: "Checked", key: Callable[[Result], object]) -> bool:
        return self.ties == other.ties and list(map(key, self.results)) == list(map(key, other.results))


class Neighbours:
    """The objects that have one of the `terms`, and all the objects of the `units`."""

    def __init__(self, terms: Iterable[Term], checks: Collection[Check], units: Collection[Key] = ()) -> None:
        self._units, self._checks = units, checks
        self._words = [(each.kind, words_in(each.name)) for each in terms]
        self._is_near = cache(self._has_a_term)

    def check(self, cluster: RenderedCluster, before: Sequence[Unit] = ()) -> Checked:
        """Check the neighbours as if they were all of the cluster, so that no doubt silences a result."""
        part = cluster._replace(units=list(self._narrowed(cluster.units)))
        results = (
            part.check_together(self._checks, has_every_unit=True, before=before) if self._checks else []
        )
        results += check_applying(part, before)
        return Checked(part.units, ties_between_units(part.units), results)

    def _narrowed(self, units: Iterable[Unit]) -> Iterator[Unit]:
        for unit in units:
            if unit.key in self._units:
                yield unit
                continue
            resources = list(filter(self._is_near, unit.resources or ()))
            is_declared = not unit.parent or unit.parent.key in self._units or self._is_near(unit.declaration)
            if resources or is_declared:
                twin = copy(unit)
                twin.resources = None if unit.resources is None and not unit.is_skipped else resources
                twin.unknown = "" if unit.is_skipped else unit.unknown
                yield twin

    def _has_a_term(self, resource: Resource) -> bool:
        is_definition = resource.kind == DEFINITION  # these are most of a cluster's bulk
        text = (resource.name if is_definition else repr(resource.body)).lower()
        wanted = [
            words
            for kind, words in self._words
            if kind in ("", resource.kind) and all(word in text for word in words)
        ]
        return bool(wanted) and any(map(words_in(text).issuperset, wanted))


def words_in(text: str) -> frozenset[str]:
    """Return the words. One ends where a name may be pieced together, as in `${APP}-db`."""
    spaced = text.replace("\\n", " ").replace("\\t", " ").replace(":-", " ")
    words = frozenset(spaced.encode(errors="replace").translate(_LOWER_WORDS).decode().split())
    return words if "}-" in text else words - {"-"}


def is_release(unit: Unit) -> bool:
    return declares_release(unit.declaration)


def _inputs_by_name(unit: Unit) -> dict[str, str]:
    root = unit.renderer.context.repository.root
    return {path.removeprefix(root): path for path in unit.inputs if not path.endswith("/")}


def _outer_values(unit: Unit | None) -> list[object]:
    return [each.data for each in unit.outer_values] if unit else []


def _resources_of(unit: Unit | None) -> list[Resource]:
    return (unit and unit.resources) or []


def _changed_objects(old: Unit | None, new: Unit | None) -> Iterator[tuple[Resource | None, Resource | None]]:
    before, after = ({each.id: each for each in _resources_of(unit)} for unit in (old, new))
    for name in before | after:
        one, other = before.get(name), after.get(name)
        if not (one and other and is_same_object(one, other)):
            yield one, other


def _references(resource: Resource | None) -> set[tuple[Key, str]]:
    """Return each target with the texts beside its name, such as a key or a port."""
    if resource is None:
        return set()
    found = {
        (each.target, repr(each.entry)) for each in (*references_of(resource), *guessed_references(resource))
    }
    for _, text in texts_with((".svc", "://"), resource.body):
        found.update((Key("Service", space, name), rest) for name, space, rest in _ADDRESS.findall(text))
    return found


def _is_local(old: Resource | None, new: Resource | None) -> bool:
    if gathered_from(old) != gathered_from(new):
        return False
    return all(map(_stays_in_its_namespace, filter(None, (old, new))))


def _stays_in_its_namespace(resource: Resource) -> bool:
    kind = unit_kind(resource)
    # A chart makes any object that its values spell out.
    declares_more = kind and (
        not kind.chart_values or "apiVersion" in repr(dig(resource.body, *kind.chart_values))
    )
    return bool(resource.namespace) and not (
        declares_more
        or resource.cluster_scoped
        or is_cluster_scoped(resource.kind, resource.group)
        or resource.kind in FAR_REACHING_KINDS
        or is_injector(resource)
    )
