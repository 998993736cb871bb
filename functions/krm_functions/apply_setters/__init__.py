"""Set the fields that have a `# kpt-set:` comment, as kpt's apply-setters does."""

from collections.abc import Mapping
from typing import Any

from krm.base.source import Path, Place, Source, format_path
from krm.kyaml.nodes import Map, dig, text_at
from krm.kyaml.read.reader import read_documents
from krm.kyaml.scalars import is_null
from krm.sdk import InputError, Resource, ResourceList, function
from krm.sdk.common.package_configs import KptConfig
from krm.sdk.text import value_for
from krm_functions._shared.setters import fill, marked_fields, setter_names


class ApplySetters(KptConfig):
    """Give the setters their values."""

    takes_yaml_values = True

    setters: Mapping[str, str]
    """The value of each setter. That of a list is its YAML text."""

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> Map:
        return {"setters": dict(pairs)}


@function("apply-setters", ApplySetters, idempotent=True, copies=False)
def run(items: ResourceList, config: ApplySetters) -> None:
    if items.comments is None:
        message = "setters are comments, and a build has dropped those"
        raise InputError("setter-invalid", message, help="run apply-setters under kpt or in a pipe")
    has_matched = False
    replaced_list: tuple[Resource | None, Path] = None, ()
    for resource, path, pattern in marked_fields(items):
        is_gone = replaced_list == (resource, path[: len(replaced_list[1])])
        parent: Any = dig(resource.body, *path[:-1])
        if (
            is_gone
            or config.setters.keys().isdisjoint(setter_names(pattern))
            or type(parent[path[-1]]) is dict
        ):
            continue
        has_matched = True
        old = parent[path[-1]]
        try:
            if type(old) is list or (is_null(old) and _stands_for_list(pattern, config.setters)):
                replaced_list = resource, path
                parent[path[-1]] = _new_list(pattern, config.setters)
            else:
                text = fill(pattern, text_at(old), config.setters)
                parent[path[-1]] = value_for(resource, path, text)
        except InputError as error:
            message = f"cannot set {format_path(path)} of {resource}: {error.message}"
            raise InputError(error.code, message, resource.at.child(*path), error.help) from None
    if not has_matched:
        message = "no field has a comment that names one of the setters"
        help = "mark a field as in: replicas: 1 # kpt-set: ${count}"
        items.warn("setters-unmatched", message, at=config.at, help=help, severity="info")


def _stands_for_list(pattern: str, values: Mapping[str, str]) -> bool:
    try:
        return bool(_new_list(pattern, values))
    except InputError:
        return False


def _new_list(pattern: str, values: Mapping[str, str]) -> list[Any]:
    name = setter_names(pattern)[0]
    if pattern != f"${{{name}}}":
        raise InputError("setter-invalid", "the comment of a list must be one setter and nothing else")
    try:
        documents = [document for document, _ in read_documents(Source.embedded(values[name], Place(None)))]
    except InputError:
        documents = [None]
    if not documents:
        return []
    if len(documents) > 1 or type(documents[0]) is not list:
        message = f'it is a list, and the value of "{name}" is not'
        raise InputError("setter-invalid", message, help="write the list as YAML in a string, as in '[a, b]'")
    return documents[0]
