"""Turn a functionConfig in any of its forms into a function, its typed config, its files and its schema."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.base.suggestion import did_you_mean
from krm.kyaml.read.reader import read_documents
from krm.kyaml.scalars import describe_type, is_null, text_of
from krm.kyaml.write.writer import format_faithful
from krm.model.resources.resource import Resource, string_map
from krm.model.schema.types import GivenTypes, Schema
from krm.model.typed.model import Text
from krm.sdk.common.package_configs import KptConfig
from krm.sdk.common.schema_hints import add_schema_hints
from krm.sdk.declaration.config import Config, decode_config, files_named
from krm.sdk.declaration.function import Function

# Gives the function for a config's kind, which is empty if there is no config.
Choose = Callable[[str, Place], Function]
_SHORTHAND = "ConfigMap"
# The working directory of our images, and that of an image that sets none.
_FOLDERS_OF_CONTAINERS = ("/source", "/")


class Arguments(NamedTuple):
    """A config given on the command line, which replaces the incoming one."""

    path: str | None = None
    pairs: Sequence[str] = ()

    def problem(self) -> str:
        """Return what is wrong with the command line, if anything."""
        if self.path is not None and self.pairs:
            return "give either --config or KEY=VALUE arguments, not both"
        keys = [pair.partition("=")[0] for pair in self.pairs]
        for position, (key, pair) in enumerate(zip(keys, self.pairs, strict=True)):
            if not key or key == pair:
                return f"argument {position + 1} of the config is not KEY=VALUE"
            if key in keys[:position]:
                return f'the key "{key}" is given twice'
        return ""

    def config(self) -> Resource | None:
        if self.path is not None:
            return _config_in(read_file(Text(self.path)))
        if not self.pairs:
            return None
        data = dict(pair.split("=", 1) for pair in self.pairs)
        return Resource({"apiVersion": "v1", "kind": _SHORTHAND, "data": data})


def configure(choose: Choose, written: Resource | None) -> tuple[Function, Config]:
    """Return the function to run, and its config decoded from `written`."""
    written = written or Resource({})
    function = choose(written.kind, written.at)
    if written.kind not in (*function.kinds, _SHORTHAND, ""):
        message = f'{function.name} takes no config of kind "{written.kind}"'
        help = did_you_mean(written.kind, function.kinds, f"it takes {', '.join(function.kinds)}")
        raise InputError("config-kind", message, written.at.child("kind"), help)
    kind = function.kinds.get(written.kind, function.config)
    # `kpt fn eval -- Kind a=1` sends a ConfigMap under another kind.
    if (
        written.kind == _SHORTHAND
        or (written.api_version == "v1" and "data" in written.body)
        or not written.body
    ):
        return function, decode_config(
            kind, kind.from_pairs(_data_pairs(written, kind)), written.at.child("data")
        )
    return function, decode_config(kind, written.body, written.at)


def with_files(config: Config) -> Config:
    """Return the config with the content of each file that it names."""
    files = {str(path): read_file(path) for path in files_named(config) if path not in config.inlined}
    return config.replace(inlined={**config.inlined, **files})


def read_file(path: Text) -> Source:
    """Return a file of the working directory."""
    try:
        with open(path, "rb") as stream:
            return Source.read(str(path), stream, path.at)
    except (OSError, ValueError) as error:
        folder = os.getcwd()
        message = f'cannot read "{path}" from {folder}: {getattr(error, "strerror", None) or error}'
        help = _how_to_mount(path) if folder in _FOLDERS_OF_CONTAINERS else ""
        raise InputError("path-missing", message, path.at, help) from None


def schema_for(config: Config, resources: Iterable[Resource], given: GivenTypes | None = None) -> Schema:
    schema = Schema(hints=config.type_hints, given=given)
    add_schema_hints(schema, config)
    schema.add_crds(resources)
    return schema


def _config_in(source: Source) -> Resource:
    documents = read_documents(source)
    if len(documents) != 1 or type(documents[0][0]) is not dict:
        message = "a config file must hold exactly one object"
        raise InputError(
            "config-invalid", message, Place(source), "run one stage of the pipe for each config"
        )
    return Resource(*documents[0])


def _data_pairs(written: Resource, kind: type[Config]) -> dict[str, str]:
    data, at = written.body.get("data"), written.at.child("data")
    if not is_null(data) and type(data) is not dict:
        raise InputError("field-type", f'"data" must be a map, not {describe_type(data)}', at)
    if data and issubclass(kind, KptConfig) and kind.takes_yaml_values:
        data = {k: format_faithful([v]) if type(v) in (dict, list) else v for k, v in data.items()}
    for key, value in (data or {}).items():
        if type(value) in (dict, list):
            message = f'"{text_of(key)}" must be a string, not {describe_type(value)}'
            help = "a ConfigMap holds only strings; use the function's own kind"
            raise InputError("field-type", message, at.child(text_of(key)), help)
    pairs = string_map({key: "" if is_null(value) else value for key, value in (data or {}).items()})
    # kpt sends the keys without quotes, and `on` must not become `true`.
    return {str(key): text for key, text in pairs.items()}


def _how_to_mount(path: str) -> str:
    target = os.path.abspath(path.replace("\0", ""))
    source = os.path.basename(target) if os.path.isabs(path) else path
    return (
        "a container sees only the files that are mounted into it\n"
        f'docker run, kpt fn eval: --mount type=bind,src="$PWD/{source}",dst={target}\n'
        f"kustomize, in the function annotation: mounts: [{{type: bind, src: {source}, dst: {target}}}]\n"
        "kpt fn render cannot mount: run the function with exec, or write the values into its config"
    )
