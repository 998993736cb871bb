"""The base of every function's config. The name of the class is its kind."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.kyaml.nodes import text_at
from krm.model.schema.types import TypeHint
from krm.model.typed.decoding import Ignored, decode
from krm.model.typed.model import EMPTY, Model, Text

API_VERSION = "krm/v1"


class Config(Model):
    api_version: str = API_VERSION
    kind: str = ""
    metadata: Mapping[str, Any] = EMPTY
    crds: Sequence[str | dict[str, Any]] = ()
    """Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds."""
    openapi: Mapping[str, Any] | None = None
    """`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys."""
    type_hints: Sequence[TypeHint] = ()
    """Set by `krm build`: what it knows about the types of the items."""
    inlined: Mapping[str, Source] = EMPTY
    """Set by `krm build`: the content of each file that the config names, in base64, by path."""

    def _require_known(self, names: Collection[str]) -> None:
        # `normalized` may pass on all the fields of another kind, as in `Main(**vars(self))`.
        if "at" not in names:
            super()._require_known(names)

    def normalized(self) -> "Config":
        """Return the same request as a config of the function's main kind. Its other kinds override this."""
        return self

    def paths(self) -> Iterable[str]:
        """Return the files that the function needs. Whoever runs it reads them, so it does no I/O."""
        return ()

    def read_text(self, path: str) -> str:
        """Return the text of one of `paths()`."""
        return Config.file(self, _located(path, self.at)).text  # a field may be called `file`

    def with_locations(self, locate: Callable[[Text], Text]) -> "Config":
        """Return the config with `locate` applied to each folder or URL that the function opens itself.

        Whoever runs the function makes the folders absolute this way, and refuses or withholds the rest.
        """
        return self

    def file(self, path: Text) -> Source:
        """Return the content of one of `paths()`."""
        if path not in self.inlined:
            raise InputError("path-missing", f'the file "{path}" was not given to the function', path.at)
        return self.inlined[path]

    def metadata_text(self, field: str) -> str:
        """Return a field of the config's own `metadata` as text, empty if it is absent."""
        return text_at(self.metadata.get(field))


def files_named(config: Config) -> list[Text]:
    """Return every file to read for a config: the function's own, and those under `crds` and `openapi`."""
    paths = [_located(path, config.at) for path in config.paths()]
    if config.crds or config.openapi:
        crds = ((index, entry) for index, entry in enumerate(config.crds) if isinstance(entry, str))
        paths += (Text.written(entry, config.at.child("crds", index)) for index, entry in crds)
        if config.openapi and "path" in config.openapi:
            paths.append(decode(Text, config.openapi["path"], config.at.child("openapi", "path")))
    return paths


def _located(path: str, at: Place) -> Text:
    return path if isinstance(path, Text) else Text.written(path, at)


def decode_config(kind: type[Config], node: Any, at: Place, ignored: Ignored = None) -> Config:
    """Return `node` read as a config of this kind, turned into the function's main kind."""
    return decode(kind, node, at, ignored).normalized()
