"""Find the line of a value in the patch, generator entry or variable that brought it in."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import Any, NamedTuple

from krm.base.source import Path, Place, Source, format_pointer, keys_in
from krm.kyaml.edit.comparing import same
from krm.kyaml.nodes import dig
from krm.kyaml.read.reader import documents_if_yaml
from krm.kyaml.scalars import text_of
from krm.model.entries import Generator
from krm.model.resources.fieldpath import MISSING
from krm.model.resources.resource import Resource
from krm.model.typed.model import Text, given_fields
from krm.orchestrator.operations import Step
from krm.review.explain.package_configs import place_in_config
from krm.review.explain.recording import name_of
from krm.sdk import Config

# Among more equal values than this, none could be told to be the one.
_MOST_CANDIDATES = 50


class Write(NamedTuple):
    """What a step did to the field at `path` of `body`, which is the resource after that step."""

    body: Any
    path: Path
    old: Any
    new: Any


class ValuePlaces:
    """Reads each step's config once, however many values are looked up in it."""

    def __init__(self) -> None:
        self._indexes: dict[Step, _Index] = {}

    def find(self, step: Step, resource: Resource, write: Write) -> Place | None:
        """Return where the step's config, or a file that it names, gives the new value."""
        if write.new is MISSING:
            return None
        if step.written and not step.config.inlined:
            return place_in_config(step.written, resource, write.path, write.old, write.new)
        if step not in self._indexes:
            self._indexes[step] = _Index(step)
        return self._indexes[step].find(write)


class _Index:
    def __init__(self, step: Step) -> None:
        self._variables = {name: text.at for name, text in named_texts(step.config)}
        self._generated = dict(_generated_keys(step.config))
        self._operations: dict[str, tuple[Any, Place]] = {}
        self._nodes: dict[tuple[str, str | None], list[tuple[Any, Place]]] = {}
        if step.role == "generator":
            return
        for source in _sources(step.config):
            for document, at in documents_if_yaml(source):
                self._add(document, at, "")

    def find(self, write: Write) -> Place | None:
        names = set(re.findall(r"\$\{(\w+)", write.old)) if isinstance(write.old, str) else set()
        if len(names) == 1 and (variable := self._variables.get(names.pop())):
            return variable
        if len(write.path) == 2 and write.path[1] in self._generated:
            return self._generated[str(write.path[1])]
        if (operation := self._operations.get(format_pointer(write.path))) and same(operation[0], write.new):
            return operation[1]
        summary, element = _summary(write.new), _nearest_name(write.body, write.path)
        return self._likeliest((summary, element), write) or self._likeliest((summary, None), write)

    def _add(self, node: Any, at: Place, element: str) -> None:
        """Index a node by its value, and again with the name of the list element that it lies in."""
        if at.path and isinstance(at.path[-1], int):
            element = name_of(node) or element
        for key in (_summary(node), element), (_summary(node), None):
            self._nodes.setdefault(key, []).append((node, at))
        if type(node) is list:
            for index, child in enumerate(node):
                self._add(child, at.child(index), element)
        elif type(node) is dict:
            if "op" in node and "value" in node:
                self._operations[text_of(node.get("path"))] = node["value"], at.child("value")
            for name, child in node.items():
                self._add(child, at.child(text_of(name)), element)

    def _likeliest(self, key: tuple[str, str | None], write: Write) -> Place | None:
        candidates = self._nodes.get(key, [])
        if len(candidates) > _MOST_CANDIDATES:
            return None
        found = [(_likeness(write.path, at.path), at) for node, at in candidates if same(node, write.new)]
        highest = max((likeness for likeness, _ in found), default=0)
        best = [at for likeness, at in found if likeness == highest]
        return best[0] if highest and len(best) == 1 else None


def _summary(node: Any) -> str:
    """Return a short text that equal values share."""
    if type(node) is dict:
        return f"{{{len(node)} {name_of(node)}"
    return f"[{len(node)}" if type(node) is list else text_of(node)


def _nearest_name(body: Any, path: Path) -> str:
    name, node = "", body
    for part in path:
        node = dig(node, part)
        if isinstance(part, int):
            name = name_of(node) or name
    return name


def named_texts(config: Config) -> Iterator[tuple[str, Text]]:
    """Yield the entries of the config's maps that know their line, as variables do."""
    for field in given_fields(config).values():
        if isinstance(field, Mapping):
            yield from ((name, text) for name, text in field.items() if isinstance(text, Text))


def _generated_keys(config: Config) -> Iterator[tuple[str, Place]]:
    if not isinstance(config, Generator):
        return
    for literal in config.literals:
        yield literal.partition("=")[0], literal.at
    for entry in config.files:
        yield posixpath.basename(entry.partition("=")[0]), entry.at
    for path in filter(None, (*config.envs, config.env)):
        source = config.file(path)
        for number, line in enumerate(source.text.split("\n"), 1):
            yield line.strip().partition("=")[0], Place(source, mark=(number, 1))


def _sources(config: Config) -> Iterator[Source]:
    """Yield the files that a config names, and the YAML that it holds as text."""
    yield from config.inlined.values()
    for field in given_fields(config).values():
        for value in field if isinstance(field, list | tuple) else [field]:
            if isinstance(value, Text) and ("\n" in value or value.startswith(("- ", "[", "{"))):
                yield Source.embedded(value.rstrip(), value.at)  # as `patch` reads it


def _likeness(wanted: Path, given: Path) -> int:
    """Return how many keys agree, from the last. A JSON patch has its values under `value`."""
    pairs = zip(keys_in(wanted)[::-1], keys_in(given)[::-1], strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs))) or int(keys_in(given) == ("value",))
