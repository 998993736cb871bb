"""The base of every function's config. The name of the class is its kind."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from krm.kyaml.model.decoding import Ignored, decode
from krm.kyaml.model.errors import InputError
from krm.kyaml.model.nodes import Map, dig
from krm.kyaml.model.scalars import is_null, parse_plain, text_of
from krm.kyaml.model.source import Place, Source
from krm.kyaml.model.typed import EMPTY, Model, Text, fields_of
from krm.schema.types import TypeHint

API_VERSION = "krm/v1"


class Config(Model):
    api_version: str = API_VERSION
    kind: str = ""
    metadata: Mapping[str, Any] = EMPTY
    crds: Sequence[Mapping[str, Any]] = ()
    """CustomResourceDefinitions that give the scope, merge keys and scale path of custom kinds."""
    openapi: Mapping[str, Any] | None = None
    """An OpenAPI document, as a cluster serves it, that gives scope and merge keys."""
    type_hints: Sequence[TypeHint] = ()
    """Set by `krm build`: what it knows about the types of the items."""
    inlined: Mapping[str, Source] = EMPTY
    """Set by `krm build`: the content of each file that the config names, in base64, by path."""

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> Map:
        """The fields that `key=value` arguments or a ConfigMap's data stand for."""
        typed = {field.key for field in fields_of(cls) if field.type in (bool, int, bool | None)}
        return {key: parse_plain(value) if key in typed else value for key, value in pairs.items()}

    def normalized(self) -> "Config":
        """For a function's other kinds: the same request as its main kind."""
        return self

    def paths(self) -> Iterable[Text]:
        """The files that the function needs. Whoever runs it reads them, so that it does no I/O."""
        return ()

    def file(self, path: Text) -> Source:
        if path not in self.inlined:
            raise InputError("path-missing", f'the file "{path}" was not given to the function', path.at)
        return self.inlined[path]

    def metadata_text(self, field: str) -> str:
        value = dig(dict(self.metadata), field)
        return "" if is_null(value) else str(text_of(value))


def decode_config(kind: type[Config], node: Any, at: Place, ignored: Ignored = None) -> Config:
    return decode(kind, node, at, ignored).normalized()
