"""The `list` generator."""

from typing import Any

from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.gitops.argocd.generators.parameters import Parameters, with_floats
from krm.gitops.argocd.generators.spec import ListGenerator
from krm.kyaml.nodes import Map, require_map, to_yaml11_data
from krm.kyaml.read.reader import read_document
from krm.kyaml.scalars import describe_type


def list_parameters(generator: ListGenerator, is_go: bool) -> list[Parameters]:
    sets = []
    for index, element in enumerate(generator.elements):
        at = generator.at.child("elements", index)
        parameters = written_parameters(element, at)
        sets.append(parameters if is_go else parameters._replace(values=_flat_strings(element or {}, at)))
    if generator.elements_yaml:
        elements, at = read_document(Source.embedded(generator.elements_yaml, generator.elements_yaml.at))
        elements = to_yaml11_data(elements) or []
        if type(elements) is not list:
            raise InputError(
                "field-type", f'"elementsYaml" must hold a list, not {describe_type(elements)}', at
            )
        sets += (written_parameters(element, at.child(index)) for index, element in enumerate(elements))
    return sets


def written_parameters(element: Any, at: Place) -> Parameters:
    """Return a map of JSON's data as parameters."""
    if element is not None:
        require_map(element, "parameters", at)
    return Parameters(with_floats(element or {}), at, {key: at.child(key) for key in element or {}})


def _flat_strings(element: Map, at: Place) -> Map:
    nested = require_map(element.get("values", {}), '"values"', at.child("values"))
    by_path = {(key,): value for key, value in element.items() if key != "values"}
    for path, value in (by_path | {("values", key): value for key, value in nested.items()}).items():
        if not isinstance(value, str):
            message = f'"{path[-1]}" must be a string, not {describe_type(value)}'
            help = 'put the value in quotes, or set "goTemplate: true"'
            raise InputError("field-type", message, at.child(*path), help)
    return {key: value for (key,), value in by_path.items()} | {f"values.{k}": v for k, v in nested.items()}
