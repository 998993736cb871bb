"""Find the line of a value in the patch, generator entry or variable that brought it in."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from typing import Any

from krm.common.entries import Generator
from krm.kyaml.edit.comparing import same
from krm.kyaml.model.errors import InputError
from krm.kyaml.model.source import Path, Place, Source
from krm.kyaml.model.typed import Text, given_fields
from krm.kyaml.read.reader import read_documents
from krm.orchestrator.plan.plan import Step
from krm.review.explain.history import Edit
from krm.sdk import Config


def place_of_value(step: Step, edit: Edit) -> Place | None:
    """Where the step's config, or a file that it names, gives the new value."""
    path, value = edit.spot.path, edit.new
    if isinstance(edit.old, str) and (names := re.findall(r"\$\{(\w+)", edit.old)):
        variable = getattr(step.config, "substitute", {}).get(names[0])
        if isinstance(variable, Text) and len(set(names)) == 1:
            return variable.at
    if step.role == "generator":
        return next((at for key, at in _generated_keys(step.config) if path[1:] == (key,)), None)
    wanted = _keys(path)
    found = [
        (likeness, at)
        for source in _sources(step)
        for node, at in _nodes(source)
        if (likeness := _likeness(wanted, _keys(at.path))) and same(node, value)
    ]
    best = [at for likeness, at in found if likeness == max(each for each, _ in found)]
    return best[0] if len(best) == 1 else None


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


def _sources(step: Step) -> Iterator[Source]:
    yield from step.config.inlined.values()
    for value in given_fields(step.config).values():
        if isinstance(value, Text) and "\n" in value:
            yield Source.embedded(value, value.at)


def _nodes(source: Source) -> Iterator[tuple[Any, Place]]:
    with suppress(InputError):  # not every file that a function takes is YAML
        pending = read_documents(source)
        while pending:
            node, at = pending.pop()
            yield node, at
            if type(node) in (dict, list):
                entries = node.items() if type(node) is dict else enumerate(node)
                pending += ((child, at.child(key)) for key, child in entries)


def _keys(path: Path) -> list[str]:
    return [part for part in reversed(path) if isinstance(part, str)]


def _likeness(wanted: list[str], keys: list[str]) -> int:
    """How many keys agree, from the last. A JSON patch has its values under `value`."""
    agreeing = takewhile(lambda pair: pair[0] == pair[1], zip(wanted, keys, strict=False))
    return len(list(agreeing)) or int(keys == ["value"])
