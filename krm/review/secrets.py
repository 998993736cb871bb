"""Keep the values of Secrets out of traces and diffs, also where a build has copied them elsewhere.

Each distinct value gets a number, so a change still shows: `<secret 1>` becomes `<secret 2>`.
"""

import base64
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any

import krm_functions
from krm.common.entries import Replacement, ReplacementSource
from krm.common.flux_variables import secret_fields
from krm.kyaml.model.decoding import decode
from krm.kyaml.model.nodes import dig, leaves
from krm.kyaml.model.scalars import is_null, text_of
from krm.kyaml.model.source import Path
from krm.kyaml.read.reader import read_document
from krm.orchestrator.plan.plan import Step
from krm.resources.resource import Resource
from krm.sdk import ResourceList

_VALUE_FIELDS = ("data", "stringData")
_LAST_APPLIED = ("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")
_NAMES = (("metadata", "name"), ("metadata", "namespace"))
_NAMES_VALUES = re.compile(r"\b(data|stringData)\b")
_IS_SECRET = re.compile(r"""\bkind["']?\s*:\s*["']?Secret\b""")
# A shorter value is looked for only as a word of its own, or "1" would be found everywhere.
_DISTINCTIVE_LENGTH = 4


class Secrets:
    """An observer of builds. It learns which values may have left their Secret."""

    def __init__(self) -> None:
        self._copied = _Texts()
        self._substituted = _Texts()
        self._numbers: dict[str, int] = {}

    def loaded(self, resources: list[Resource]) -> None:
        """Loading copies nothing."""

    def ran(self, step: Step, items: ResourceList) -> None:
        for source in _replacement_sources(step):
            self._learn(items, source.kind, source.name, source.field_path)
            if delimiter := source.options.delimiter:
                pieces = (text.split(delimiter)[source.options.index :] for text in self._copied.texts)
                self.add_copied([rest[0] for rest in pieces if rest])
        for var in getattr(step.config, "vars", ()):
            self._learn(items, var.objref.kind, var.objref.name, var.fieldref.field_path)
        if step.function.name not in krm_functions.NAMES:  # a third party may copy anything
            self._learn(items, "Secret", "", "data")

    def add_copied(self, texts: Iterable[str]) -> None:
        """Mask these wherever they appear."""
        self._copied.add(texts)

    def add_substituted(self, resource: Resource, variables: Collection[str]) -> None:
        """Flux's substitution marks the fields that it fills, but a value can also land in a key or name."""
        for field in secret_fields(resource):
            filled = leaves(dig(resource.body, *field))
            texts = [text_of(part) for path, value in filled for part in (*path, value)]
            self._substituted.add(value for value in variables if any(value in text for text in texts))
            if field in _NAMES:
                self._substituted.add(texts)

    def masked_name(self, name: Any) -> Any:
        """A key, or a text that names a resource or a field."""
        return self._substituted.replaced(self._copied.replaced(name, self._mask), self._mask)

    def masked(self, node: Any, hidden: Collection[Path], path: Path = ()) -> Any:
        """A copy of the part of a resource that lies at `path`, fit to be shown.

        Every value in or below a `hidden` field is masked.
        """
        if type(node) is dict:
            return {
                self.masked_name(key): self.masked(value, hidden, (*path, text_of(key)))
                for key, value in node.items()
            }
        if type(node) is list:
            return [self.masked(value, hidden, (*path, index)) for index, value in enumerate(node)]
        if is_null(node):
            return node
        if any(path[: len(field)] == field for field in hidden):
            return self._mask(text_of(node))
        return self._copied.replaced(node, self._mask)

    def _learn(self, items: ResourceList, kind: str, name: str, field_path: str) -> None:
        if kind in ("", "Secret") and field_path.lstrip(".").startswith(_VALUE_FIELDS):
            for resource in items.index.exact(kind="Secret", name=name):
                if resource.kind == "Secret" and name in ("", *(each.name for each in resource.names)):
                    self.add_copied(_values_of(resource))

    def _mask(self, text: str) -> str:
        return f"<secret {self._numbers.setdefault(text, len(self._numbers) + 1)}>"


class _Texts:
    def __init__(self) -> None:
        self.texts: set[str] = set()
        self._pattern: re.Pattern[str] | None = None

    def add(self, texts: Iterable[str]) -> None:
        self.texts.update(filter(None, (text.strip() for text in texts)))
        self._pattern = None

    def replaced(self, scalar: Any, mask: Callable[[str], str]) -> Any:
        if not self.texts:
            return scalar
        if self._pattern is None:
            longest_first = sorted(self.texts, key=lambda text: (-len(text), text))
            self._pattern = re.compile("|".join(map(_pattern_for, longest_first)))
        text, count = self._pattern.subn(lambda match: mask(match[0]), text_of(scalar))
        return text if count else scalar


def hidden_fields(resource: Resource) -> list[Path]:
    """A Secret's values, the fields into which Flux substituted one, and the patches that set one."""
    own: list[Path] = [*((field,) for field in _VALUE_FIELDS), _LAST_APPLIED]
    return secret_fields(resource) + (own if resource.kind == "Secret" else list(_secret_patches(resource)))


def _secret_patches(resource: Resource) -> Iterator[Path]:
    """Flux Kustomizations, HelmReleases and Argo CD Applications all hold patches as text."""
    for path, patch in leaves(resource.body):
        if path[-1:] == ("patch",) and isinstance(patch, str) and _NAMES_VALUES.search(patch):
            target = dig(resource.body, *path[:-1], "target", "kind")
            if _IS_SECRET.search(f"kind: {target}\n{patch}"):
                yield path


def _values_of(secret: Resource) -> Iterator[str]:
    """Each value as it is written, and decoded."""
    for field in _VALUE_FIELDS:
        for _, value in leaves(secret.body.get(field)):
            if not is_null(value):
                yield text_of(value)
                if field == "data":
                    with suppress(ValueError):
                        yield base64.b64decode(text_of(value)).decode()


def _pattern_for(text: str) -> str:
    escaped = re.escape(text)
    return escaped if len(text) >= _DISTINCTIVE_LENGTH else f"(?<![A-Za-z0-9]){escaped}(?![A-Za-z0-9])"


def _replacement_sources(step: Step) -> Iterator[ReplacementSource]:
    for entry in getattr(step.config, "replacements", ()):
        replacements = [entry]
        if entry.path:
            document, at = read_document(step.config.file(entry.path))
            listed = document if type(document) is list else [document]
            replacements = [decode(Replacement, each, at) for each in listed]
        yield from (replacement.source for replacement in replacements if replacement.source)
