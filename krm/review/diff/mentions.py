"""Tell from the files of a unit that was not built whether its objects may have to do with a change."""

import re
from collections.abc import Iterable, Iterator, Set
from functools import cache, cached_property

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
# A replacement or an operator of a variable may cut any word out of a text.
_CUTS = re.compile(r"delimiter\W*:|\$\{\w+(?:[/#%]|: ?\d)")
_SETTING = re.compile(r"""\n[ "'-]*(\w+)["']?: +["']?([^\s"']{4,})""")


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
        return (holds_secret and "ENC[" not in text) or "secretGenerator" in text or bool(_CUTS.search(text))

    @cached_property
    def credentials(self) -> list[str]:
        return [value for name, value in _SETTING.findall(self.text) if _names_credential(name)]


class Mentions:
    """Serves all the clusters of one comparison, which share most files."""

    def __init__(self) -> None:
        self.file = cache(File)

    def may_concern(
        self, unit: Unit, outline: Outline, terms: Set[Term], shown: str, objects: ClusterObjects
    ) -> bool:
        """Return whether the unit may restrict others, have a term, or hold a credential that is `shown`."""
        files, declaration = list(map(self.file, outline.inputs)), repr(unit.declaration.body)
        if _CUTS.search(declaration) or any(each.is_opaque for each in files):
            return True
        texts = "".join([declaration, *(each.text for each in files)])
        if any(word in texts for word in applier_of(unit).restricting_words):
            return True
        if any(value in shown for each in files for value in each.credentials):
            return True
        kinds = {"", *GENERATED_KINDS * outline.has_generators}.union(
            *(self.file(path).kinds for path in outline.manifests)
        )
        words = words_in(" ".join([declaration, *_variables(unit, objects)]))
        words = words.union(*(each.words for each in files))
        return any(
            all(_is_made_of(word, words) for word in words_in(name)) for name, kind in terms if kind in kinds
        )


def variable_sources(unit: Unit) -> Iterator[Key]:
    return (each.target for each in references_of(unit.declaration) if each.target.kind in GENERATED_KINDS)


def _variables(unit: Unit, objects: ClusterObjects) -> Iterable[str]:
    yield from unit.renderer.context.settings.variables.values()
    for source in filter(None, map(objects.get, variable_sources(unit))):
        yield repr(source.body)
        yield from filter(None, decoded_data(source).values()) if source.kind == "Secret" else ()


def _is_made_of(word: str, pieces: Set[str]) -> bool:
    ends = [0]
    for end in range(1, len(word) + 1):
        if any(word[start:end] in pieces for start in ends):
            ends.append(end)
    return ends[-1] == len(word)


_names_credential = cache(names_credential)
