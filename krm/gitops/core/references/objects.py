"""The objects of a cluster that one unit may need from another: sources, variables, values and CRDs."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from krm.base.buffers import BUFFERS
from krm.base.errors import InputError
from krm.base.source import Source
from krm.kyaml.nodes import dig
from krm.kyaml.read.reader import read_documents
from krm.model.cluster.injected_variables import INJECTOR_KINDS, may_inject_variables
from krm.model.cluster.keys import Key
from krm.model.cluster.made_objects import SECRET_MAKERS, is_copied_elsewhere, made_secrets, may_be_copied_to
from krm.model.resources.annotation_names import COPIED_VALUES, EARLIER_WRITES, SET_IMAGES
from krm.model.resources.manifests import resources_from
from krm.model.resources.resource import Resource

INJECTORS = "(injector)"
"""Stands for a kind: the objects that may give Flux's Kustomizations variables as they are admitted."""
_GROUPS = (".fluxcd.io", "fluxcd.controlplane.io", "argoproj.io", "apiextensions.k8s.io")
# These marks only serve a build's warnings, and differ between two copies of a repository.
_NAMING_FILES = (EARLIER_WRITES, COPIED_VALUES, SET_IMAGES)
_CORE_KINDS = ("ConfigMap", "Secret", "Namespace")


class Catalog:
    """Objects by key. The first of each key stays."""

    def __init__(self, resources: Iterable[Resource] = (), *, any_namespace: bool = False) -> None:
        """With `any_namespace`, as for a file that the user hands us, one without a namespace serves all."""
        self._by_kind: dict[str, dict[Key, Resource]] = {}
        self._makers: dict[Key, Resource] = {}
        self._originals: dict[tuple[str, str], Resource] = {}  # of copies in other namespaces
        self._any_namespace = any_namespace
        self.add(resources)

    def add(self, resources: Iterable[Resource]) -> None:
        for resource in resources:
            if is_injector(resource):
                self._by_kind.setdefault(INJECTORS, {}).setdefault(Key.of(resource), resource)
            if resource.group.endswith(_GROUPS) if resource.group else resource.kind in _CORE_KINDS:
                self._by_kind.setdefault(resource.kind, {}).setdefault(Key.of(resource), resource)
                if not resource.group and is_copied_elsewhere(resource):
                    self._originals.setdefault((resource.kind, resource.name), resource)
            elif resource.group and resource.kind in SECRET_MAKERS:
                for key in made_secrets([resource]):
                    self._makers.setdefault(key, resource)
                    if is_copied_elsewhere(resource):
                        self._originals.setdefault((key.kind, key.name), resource)

    def __iter__(self) -> Iterator[Key]:
        return (key for keys in self._by_kind.values() for key in keys)

    def maker_of(self, key: Key) -> Resource | None:
        return self._makers.get(key) or self._makers.get(key._replace(namespace=""))

    def original_of(self, key: Key) -> Resource | None:
        """Return the object in another namespace from which an operator may copy this one."""
        found = self._originals.get((key.kind, key.name))
        return found if found and may_be_copied_to(found, key.namespace) else None

    def get(self, key: Key) -> Resource | None:
        found = self.of_kind(key.kind)
        return found.get(key) or (
            found.get(key._replace(namespace="")) if self._any_namespace and found else None
        )

    def of_kind(self, kind: str) -> dict[Key, Resource]:
        return self._by_kind.get(kind, {})


Catalogs = Callable[[Key], Iterator[Catalog]]
"""Yields the catalogs to ask for an object, the strongest first. A key without a name stands for its kind."""


class _MakerOf(NamedTuple):
    """Asks for the object, such as an ExternalSecret, from which an operator makes the one with this key."""

    key: Key


_Question = Key | _MakerOf | str  # the last is a kind


class ClusterObjects:
    """Asks several catalogs in turn, and remembers its answers, so that the walk sees when one changes."""

    def __init__(self, catalogs: Catalogs) -> None:
        self._catalogs = catalogs
        self._answers: dict[_Question, list[Resource]] = {}

    def get(self, key: Key) -> Resource | None:
        found = self._answers[key] = self._answer(key)
        return found[0] if found else None

    def of_kind(self, kind: str) -> list[Resource]:
        """Return every object of a kind, in the order of namespace and name."""
        found = self._answers[kind] = self._answer(kind)
        return found

    def is_made_by_an_operator(self, key: Key) -> bool:
        """Return whether an object here, such as an ExternalSecret, asks for this one to be made."""
        found = self._answers[_MakerOf(key)] = self._answer(_MakerOf(key))
        return bool(found)

    def unrecorded(self) -> "ClusterObjects":
        """Return a view for hints and suggestions, whose answers are no reason to render again."""
        return ClusterObjects(self._catalogs)

    def moved_to(self, catalogs: Catalogs) -> "ClusterObjects":
        """Return the same answers for another walk, so that this one's can be freed."""
        twin = ClusterObjects(catalogs)
        twin._answers = self._answers
        return twin

    def has_same_answers(self, other: "ClusterObjects") -> bool:
        """Return whether `other` answers as this one did every question. `other` keeps its answers."""
        for question, before in self._answers.items():
            if (now := other._answers.get(question)) is None:
                now = other._answers[question] = other._answer(question)
            if len(now) != len(before) or not all(map(is_same_object, before, now)):
                return False
        return True

    @property
    def answers(self) -> list[Resource]:
        return [each for found in self._answers.values() for each in found]

    def questions(self) -> Iterator[tuple[str, str]]:
        """Yield the kind and the name of each object that could change an answer. An empty name is any."""
        for question in self._answers:
            if isinstance(question, _MakerOf):
                yield from ((kind, question.key.name) for kind in SECRET_MAKERS)
            else:
                yield (question, "") if isinstance(question, str) else (question.kind, question.name)

    def _answer(self, question: _Question) -> list[Resource]:
        if isinstance(question, _MakerOf):
            makers = (each.maker_of(question.key) for each in self._catalogs(question.key))
            if maker := next(filter(None, makers), None):
                return [maker]
            if self._answer(question.key):  # no operator copies over an object that git has
                return []
            originals = (each.original_of(question.key) for each in self._catalogs(question.key))
            return list(islice(filter(None, originals), 1))
        if isinstance(question, Key):
            for catalog in self._catalogs(question):
                if found := catalog.get(question):
                    return [found]
            return []
        merged: dict[Key, Resource] = {}
        for catalog in self._catalogs(Key(question, "", "")):
            merged = catalog.of_kind(question) | merged
        return [merged[key] for key in sorted(merged)]


def is_injector(resource: Resource) -> bool:
    return resource.kind in INJECTOR_KINDS and may_inject_variables(resource)


def is_same_object(one: Resource, other: Resource) -> bool:
    # By `repr`, since Python takes 1, 1.0 and True for equal.
    return one is other or (_marks_of(one) == _marks_of(other) and repr(one.body) == repr(other.body))


def _marks_of(resource: Resource) -> dict[str, str]:
    return {key: value for key, value in resource.marks.items() if key not in _NAMING_FILES}


def read_objects(path: str) -> list[Resource]:
    """Return the objects in a file that the user names. It may be a pipe, and hold other documents too."""
    return resources_from((body, at) for body, at in read_documents(_source(path)) if _is_object(body))


def _source(path: str) -> Source:
    if BUFFERS and (real := os.path.realpath(path)) in BUFFERS:
        return Source(path, BUFFERS[real])
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as stream:
            return Source.read("<stdin>" if path == "-" else path, stream)
    except OSError as error:
        raise InputError("path-missing", f'cannot read "{path}": {error.strerror}') from None


def _is_object(body: object) -> bool:
    return bool(dig(body, "kind") and (dig(body, "metadata", "name") or dig(body, "items")))
