"""Gather the input sets of a ResourceSet, from its own `inputs` and from its providers."""

import itertools
import math
import re
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from krm.base.errors import InputError
from krm.base.source import Place
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.flux.operator.renderer import GROUP
from krm.kyaml.nodes import Map, dig, map_at, maps_at, to_yaml11_data
from krm.kyaml.scalars import text_of
from krm.model.cluster.keys import Key
from krm.model.cluster.pods import matches_labels
from krm.model.items.results import Result
from krm.model.resources.resource import Resource

_PROVIDER = "ResourceSetInputProvider"
_MOST_PERMUTATIONS = 10_000


class InputSet(NamedTuple):
    values: Map
    written: tuple[tuple[Map, Place], ...] = ()  # its parts, each with where it stands


class Inputs(NamedTuple):
    sets: list[InputSet]
    are_complete: bool
    stand_in_ids: Sequence[str] = ()


def gather_inputs(resource_set: Resource, objects: ClusterObjects, results: list[Result]) -> Inputs:
    """Return the sets that can be known offline. With neither field, there is one empty set."""
    spec, at = resource_set.body.get("spec"), resource_set.at.child("spec")
    references = maps_at(spec, "inputsFrom")
    groups = {resource_set: _listed_sets(resource_set, "spec", "inputs")}
    if not (references or groups[resource_set]):
        return Inputs([InputSet({})], True)
    reported = len(results)
    places: dict[Resource, Place] = {}
    for index, reference in enumerate(references):
        place = at.child("inputsFrom", index)
        for provider in _providers(reference, Key.of(resource_set).namespace, objects, place, results):
            places.setdefault(provider, place)
    for provider in sorted(places, key=lambda each: each.name):  # as the operator orders them
        groups[provider] = _provided_sets(provider, places[provider], results)
    ids = [_stand_in_id(provider) for provider in places]
    are_complete = len(results) == reported
    if dig(spec, "inputStrategy", "name") != "Permute":
        return Inputs([each for sets in groups.values() for each in sets], are_complete, ids)
    keeps_empty = bool(dig(spec, "inputStrategy", "includeEmptyProviders"))
    groups = {
        each: sets for each, sets in groups.items() if sets or (keeps_empty and each is not resource_set)
    }
    return Inputs(_permutations(groups, at.child("inputStrategy")) if are_complete else [], are_complete, ids)


def _providers(
    reference: Map, namespace: str, objects: ClusterObjects, at: Place, results: list[Result]
) -> list[Resource]:
    if type(selector := reference.get("selector")) is dict:
        neighbours = [each for each in objects.of_kind(_PROVIDER) if Key.of(each).namespace == namespace]
        return [each for each in neighbours if matches_labels(selector, each.labels)]
    key = Key(_PROVIDER, namespace, text_of(reference.get("name")))
    if provider := objects.get(key):
        return [provider]
    message = f"the {_PROVIDER} {key.full_name} was not found, so its inputs are not expanded"
    results.append(Result("warning", "flux-inputs-unknown", message, at, "give a copy with --vars-from FILE"))
    return []


def _provided_sets(provider: Resource, at: Place, results: list[Result]) -> list[InputSet]:
    if type(dig(provider.body, "status", "exportedInputs")) is list:  # a copy from the cluster
        return _listed_sets(provider, "status", "exportedInputs")
    if (kind := text_of(dig(provider.body, "spec", "type"))) != "Static":
        message = f"the inputs of {provider} come from a server ({kind}), so they are not expanded"
        help = "give a copy of it with its status, from kubectl get -o yaml, with --vars-from FILE"
        results.append(Result("warning", "flux-inputs-unknown", message, at, help))
        return []
    fields = map_at(provider.body, "spec", "defaultValues") | {"id": _stand_in_id(provider)}
    return [_input_set(provider, fields, provider.at.child("spec", "defaultValues"))]


def _stand_in_id(provider: Resource) -> str:
    """Return the id of a Static provider. The operator derives it from a UID that only the cluster has."""
    return f"id{_checksum(str(Key.of(provider)))}"


def _listed_sets(provider: Resource, *path: str) -> list[InputSet]:
    listed = maps_at(provider.body, *path)
    return [_input_set(provider, each, provider.at.child(*path, index)) for index, each in enumerate(listed)]


def _input_set(provider: Resource, fields: Map, at: Place) -> InputSet:
    key = Key.of(provider)
    origin = {"apiVersion": f"{GROUP}/v1", "kind": key.kind, "name": key.name, "namespace": key.namespace}
    return InputSet(to_yaml11_data(fields) | {"provider": origin}, ((fields, at),))


def _permutations(groups: dict[Resource, list[InputSet]], at: Place) -> list[InputSet]:
    if not groups:
        return []
    if math.prod(map(len, groups.values())) > _MOST_PERMUTATIONS:
        raise InputError(
            "limit-exceeded", f"the inputs have more than {_MOST_PERMUTATIONS:,} permutations", at
        )
    names = ["_".join(re.findall("[a-z0-9]+", provider.name.lower())) for provider in groups]
    permutations = []
    for choice in itertools.product(*map(enumerate, groups.values())):
        picks = list(zip(names, choice, strict=True))
        values: Map = {name: chosen.values for name, (_, chosen) in picks}
        values["id"] = _checksum("/".join(f"{name}={index}" for name, (index, _) in picks))
        permutations.append(InputSet(values, tuple(part for _, chosen in choice for part in chosen.written)))
    return permutations


def _checksum(text: str) -> str:
    return str(zlib.adler32(text.encode(errors="replace")))
