"""The `.argocd-source` files of a folder, which are merge patches on the source and beat the Application."""

from typing import Any

from krm.base.errors import InputError
from krm.base.source import Path, Place
from krm.gitops.argocd.places import PlaceWithOrigins
from krm.gitops.argocd.sources.checkouts import Checkout
from krm.gitops.argocd.spec import ApplicationSource
from krm.gitops.argocd.stored_form import read_model, respelled
from krm.gitops.core.units import Unit
from krm.kyaml.nodes import Map, to_yaml11_data
from krm.kyaml.read.reader import read_document
from krm.kyaml.scalars import describe_type
from krm.model.typed.model import encode

PREFIX = ".argocd-source"
_FIXED = ("repoURL", "path", "chart", "targetRevision")


def with_source_files(
    source: ApplicationSource, checkout: Checkout, folder: str, name: str, unit: Unit
) -> ApplicationSource:
    """Return the source as the folder's files change it for the Application called `name`."""
    for path in (f"{folder}/{PREFIX}.yaml", f"{folder}/{PREFIX}-{name}.yaml"):
        unit.inputs.add(path)
        if not checkout.files.has_file(path):
            continue
        document, at = read_document(checkout.read(path, source.path.at))
        patch = to_yaml11_data(document) or {}
        if type(patch) is not dict:
            raise InputError("field-type", f"the file must hold a map, not {describe_type(patch)}", at)
        patch = {
            key: value for key, value in respelled(ApplicationSource, patch).items() if key not in _FIXED
        }
        origins: dict[Path, Place] = {}
        data = _merged(encode(source), patch, at, (), origins)
        source = read_model(ApplicationSource, data, PlaceWithOrigins(source.at, origins), unit.results)
    return source


def _merged(target: Any, patch: Map, at: Place, path: Path, origins: dict[Path, Place]) -> Map:
    """Return `target` after a JSON merge patch, and note in `origins` what the patch wrote."""
    result = dict(target) if type(target) is dict else {}
    for key, value in patch.items():
        if value is None:  # unlike in a merge patch, it removes nothing
            continue
        if type(value) is not dict or key not in result:
            origins[(*path, key)] = at.child(*path, key)
        if type(value) is dict:
            result[key] = _merged(result.get(key), value, at, (*path, key), origins)
        else:
            result[key] = value if "valuesObject" in path else _decoded_over(result.get(key), value)
    return result


def _decoded_over(old: Any, new: Any) -> Any:
    """Return a value as Go decodes it over the old one: a list's element keeps the fields that it omits."""
    if type(old) is list and type(new) is list:
        return [*map(_decoded_over, old, new), *new[len(old) :]]
    if type(old) is dict and type(new) is dict:
        return old | {key: _decoded_over(old.get(key), value) for key, value in new.items()}
    return new
