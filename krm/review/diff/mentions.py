"""Tell from the files of a unit that was not built whether its objects may have to do with a change."""

import re
from collections.abc import Callable, Iterable, Iterator, Set
from functools import cache, cached_property, partial

from krm.gitops.core.applier import applier_of
from krm.gitops.core.outlines import Outline
from krm.gitops.core.references.objects import INJECTORS, ClusterObjects, is_injector
from krm.gitops.core.units import Unit
from krm.gitops.discovery.manifests import resources_in, text_in, types_in
from krm.model.cluster.keys import Key
from krm.model.cluster.references import references_of
from krm.model.masking.credentials import names_credential
from krm.review.locality import Term, words_in
from krm.sdk.common.flux_variables import decoded_data

GENERATED_KINDS = ("ConfigMap", "Secret")
_OPERATOR = re.compile(r"\$\{\w+(?:[/#%]|: ?\d)")
# `NAME: VALUE`, or the same as a pair of `name` and `value`.
_SETTING = re.compile(
    r"""[\n{,][ "'-]*(?:name["']?: ["']?(\w+)["',\s]+value|(\w+))["']?: +["']?([^\s"',}]{4,})"""
)


class File:
    def __init__(self, path: str) -> None:
        self._path = path
        self.text = "" if path.endswith("/") else text_in(path)

    @cached_property
    def types(self) -> set[tuple[str, str]]:
        injects = "mutat" in self.text.lower() and any(map(is_injector, resources_in(self._path)))
        return types_in(self._path, self.text) | ({("", INJECTORS)} if injects else set())

    @cached_property
    def kinds(self) -> set[str]:
        return {kind for _, kind in self.types}

    @cached_property
    def words(self) -> frozenset[str]:
        return words_in(self.text)

    @cached_property
    def is_opaque(self) -> bool:
        """Whether only a build tells which names the file makes, or which values a report has to mask."""
        text = self.text
        holds_secret = "stringData" in text or ("Secret" in text and "Secret" in self.kinds)
        return (holds_secret and "ENC[" not in text) or "secretGenerator" in text or _cuts(text)

    @cached_property
    def credentials(self) -> list[str]:
        return [value for name, key, value in _SETTING.findall(self.text) if _names_credential(name or key)]


class _Files:
    """What the files of one outline say together."""

    def __init__(self, outline: Outline, file: Callable[[str], File]) -> None:
        self._files = files = list(map(file, outline.inputs))
        self.is_opaque = any(each.is_opaque for each in files)
        self.credentials = [value for each in files for value in each.credentials]
        self.words = frozenset().union(*(each.words for each in files))
        self.kinds = {"", *GENERATED_KINDS * outline.has_generators}.union(
            *(file(path).kinds for path in outline.manifests)
        )
        self.have = cache(self._have)

    def _have(self, text: str) -> bool:
        return any(text in each.text for each in self._files)


class Mentions:
    """Serves all the clusters of one comparison, which share most files."""

    def __init__(self) -> None:
        self.file = cache(File)
        self._files_of = cache(partial(_Files, file=self.file))
        self._words_in = cache(words_in)

    def may_concern(
        self, unit: Unit, outline: Outline, terms: Set[Term], shown: str, objects: ClusterObjects
    ) -> bool:
        """Return whether the unit may restrict others, have a term, or hold a credential that is `shown`."""
        files, own = self._files_of(outline), repr(unit.declaration.body)
        if files.is_opaque or _cuts(own) or any(value in shown for value in files.credentials):
            return True
        if any(word in own or files.have(word) for word in applier_of(unit).restricting_words):
            return True
        pieces = files.words.union(words_in(own), *map(self._words_in, _variables(unit, objects)))
        wanted = (self._words_in(name) for name, kind in terms if kind in files.kinds)
        return any(all(_is_made_of(word, pieces) for word in words) for words in wanted)


def variable_sources(unit: Unit) -> Iterator[Key]:
    return (each.target for each in references_of(unit.declaration) if each.target.kind in GENERATED_KINDS)


def _variables(unit: Unit, objects: ClusterObjects) -> Iterable[str]:
    yield from unit.renderer.context.settings.variables.values()
    for source in filter(None, map(objects.get, variable_sources(unit))):
        yield repr(source.body)
        yield from filter(None, decoded_data(source).values()) if source.kind == "Secret" else ()


def _cuts(text: str) -> bool:
    """Return whether a replacement, or an operator of a variable, may cut any word out of another."""
    return "delimiter" in text or bool(_OPERATOR.search(text))


def _is_made_of(word: str, pieces: Set[str]) -> bool:
    ends = [0]
    for end in range(1, len(word) + 1):
        if any(word[start:end] in pieces for start in ends):
            ends.append(end)
    return ends[-1] == len(word)


_names_credential = cache(names_credential)
