"""How `matrix` and `merge` join sets of parameters."""

from collections.abc import Sequence
from functools import partial

from krm.base.errors import InputError
from krm.base.source import Place
from krm.gitops.argocd.generators.parameters import Parameters, StringMap, flattened
from krm.gitops.argocd.generators.spec import MergeGenerator
from krm.kyaml.nodes import Map, go_json

invalid_generator = partial(InputError, "argocd-generator-invalid")


def paired(first: Parameters, second: Parameters, is_go: bool) -> Parameters:
    """Return the parameters of a matrix's two generators as one set.

    If both give a key, the first wins with `goTemplate`. Without it, different values are an error.
    """
    if not is_go:
        first, second = _with_texts(first), _with_texts(second)
    for key in first.values.keys() & second.values.keys():
        if not is_go and first.values[key] != second.values[key]:
            message = f'both generators of the matrix give "{key}", with different values'
            help = 'rename one, or give a git generator a "pathParamPrefix"'
            raise invalid_generator(message, second.place_of(key) or second.at, help)
    return _overridden(second, first, is_go)._replace(at=second.at)


def _with_texts(parameters: Parameters) -> Parameters:
    """Return the set with the numbers and booleans of `elementsYaml` as text."""
    scalars = {key: value for key, value in parameters.values.items() if not isinstance(value, (dict, list))}
    return parameters._replace(values=parameters.values | flattened(scalars))


def merged(generator: MergeGenerator, lists: Sequence[Sequence[Parameters]], is_go: bool) -> list[Parameters]:
    """Return the first list's sets, each overridden by those of later lists that have its merge keys."""
    base, *overrides = (_by_merge_keys(sets, generator.merge_keys) for sets in lists)
    for override in overrides:
        for key in base.keys() & override.keys():
            base[key] = _overridden(base[key], override[key], is_go)
    return list(base.values())


def _by_merge_keys(sets: Sequence[Parameters], keys: Sequence[str]) -> dict[str, Parameters]:
    by_keys: dict[str, Parameters] = {}
    for each in sets:
        identity = go_json([each.values.get(key) for key in keys])
        if identity in by_keys:
            message = f"two sets of one generator are equal in the merge keys {', '.join(keys)}"
            help = f"the first is at {by_keys[identity].at.position()}"
            if missing := [key for key in keys if key not in each.values]:
                help = f'they have no parameter "{missing[0]}" at their top level'
            raise invalid_generator(message, each.at, help)
        by_keys[identity] = each
    return by_keys


def _overridden(weak: Parameters, strong: Parameters, is_go: bool) -> Parameters:
    values = _deep_merge(weak.values, strong.values, strong.at) if is_go else weak.values | strong.values
    # `values` of a list element has one place, and `values` of other generators one for each key.
    strong_places = {f"values.{key}": strong.place_of(f"values.{key}") for key in _value_keys(strong)}
    places = {**weak.places, **strong.places} | {key: at for key, at in strong_places.items() if at}
    return Parameters(values, weak.at, places)


def _value_keys(parameters: Parameters) -> list[str]:
    nested = parameters.values.get("values")
    flat = [key.removeprefix("values.") for key in parameters.values if key.startswith("values.")]
    return [*nested, *flat] if isinstance(nested, dict) else flat


def _deep_merge(weak: Map, strong: Map, at: Place) -> Map:
    if type(weak) is StringMap and type(strong) is not StringMap and strong:
        message = (
            "Argo CD cannot merge a written map into the values or labels of a git or clusters generator"
        )
        raise invalid_generator(message, at, "give one of the two another name")
    result = type(weak)(weak)
    for key, value in strong.items():
        are_maps = isinstance(value, dict) and isinstance(weak.get(key), dict)
        result[key] = _deep_merge(weak[key], value, at) if are_maps else value
    return result
