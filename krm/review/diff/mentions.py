"""Tell from the files of a unit that was not built whether its objects may have to do with a change."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import cache, cached_property, partial

from krm.base.errors import InputError
from krm.gitops.core.applier import applier_of
from krm.gitops.core.kinds import unit_kind
from krm.gitops.core.outlines import Outline
from krm.gitops.core.references.objects import INJECTORS, ClusterObjects, is_injector
from krm.gitops.core.repository import Repository
from krm.gitops.core.units import Unit
from krm.gitops.discovery.manifests import resources_in, types_in
from krm.kyaml.nodes import leaves
from krm.model.cluster.references import references_of
from krm.model.masking.credentials import names_credential
from krm.model.resources.resource import Resource
from krm.orchestrator.load.loader import Loader
from krm.review.locality import Term, words_in
from krm.sdk.common.flux_variables import decoded_data

_OPERATOR = re.compile(r"\$\{\w+(?:[/#%]|: ?\d)")
# `NAME: VALUE`, or the same as a pair of `name` and `value`.
_SETTING = re.compile(
    r"""[\n{,][ "'-]*(?:name["']?: ["']?(\w+)["',\s]+value|(\w+))["']?: +["']?([^\s"',}]{4,})"""
)


class File:
    def __init__(self, loader: Loader, path: str) -> None:
        self._path, self.text = path, ""
        with suppress(InputError):
            self.text = "" if path.endswith("/") else loader.read(path).text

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
    def cuts(self) -> bool:
        return _cuts(self.text)

    @cached_property
    def holds_secrets(self) -> bool:
        text = self.text
        has_values = "stringData" in text or ("Secret" in text and "Secret" in self.kinds)
        return (has_values and "ENC[" not in text) or "secretGenerator" in text

    @cached_property
    def credentials(self) -> list[str]:
        return [value for name, key, value in _SETTING.findall(self.text) if _names_credential(name or key)]


class _Declaration:
    def __init__(self, declaration: Resource) -> None:
        self._body, self._references = declaration.body, references_of(declaration)
        field = (kind := unit_kind(declaration)) and kind.variable_sources
        self.sources = [
            each.target for each in self._references if field and each.field[: len(field)] == field
        ]

    @cached_property
    def used(self) -> frozenset[str]:
        """The words in its references. To name an object makes a unit its user, and not its holder."""
        return words_in(" ".join(each.target.full_name for each in self._references))

    @cached_property
    def text(self) -> str:
        """All its other values."""
        named = {each.field for each in self._references}
        return " ".join(str(text) for path, text in leaves(self._body) if path not in named)


class Mentions:
    """Serves all the clusters of one comparison, which share most files."""

    def __init__(self, repository: Repository) -> None:
        loader = repository.loader(repository.options.build)  # the survey has read most files with it
        self.file = cache(partial(File, loader))
        self._declared = cache(_Declaration)
        self._cuts = cache(lambda outline: any(self.file(each).cuts for each in outline.inputs))
        self._has_any = cache(lambda file, words: any(map(file.text.__contains__, words)))
        self._kinds = cache(self._kinds_in)
        self._words = cache(self._words_of)
        self._words_in = cache(words_in)
        self._credentials = cache(self._credentials_in)

    def holders(
        self, outlines: Mapping[Unit, Outline], terms: Set[Term], objects: ClusterObjects
    ) -> Iterator[Unit]:
        """Yield the units that may render an object with one of the terms, or the variables of another."""
        declared = {unit: self._declared(unit.declaration) for unit in outlines}
        terms = terms | {Term(key.name, key.kind) for each in declared.values() for key in each.sources}
        for unit, outline in outlines.items():
            if not (wanted := [each for each in terms if each.kind in self._kinds(outline)]):
                continue
            own = declared[unit]
            if _cuts(own.text) or self._cuts(outline):
                yield unit
                continue
            variables = map(self._words_in, _variables(unit, map(objects.get, own.sources)))
            pieces = self._words(outline).union(self._words_in(own.text), *variables)
            for name, kind in wanted:
                unexplained = self._words_in(name) - (frozenset() if kind else own.used)
                if all(_is_made_of(word, pieces) for word in unexplained):
                    yield unit
                    break

    def bears_on_report(self, unit: Unit, outline: Outline, shown: str) -> bool:
        """Return whether the unit may restrict others, or hold a value that must be masked in `shown`."""
        own, words = repr(unit.declaration.body), tuple(applier_of(unit).restricting_words)
        credentials = self._credentials(outline, words)
        return (
            credentials is None
            or any(each in shown for each in credentials)
            or any(map(own.__contains__, words))
        )

    def _credentials_in(self, outline: Outline, words: Sequence[str]) -> list[str] | None:
        """Return the credentials in the files, or None if those have a plain Secret or one of the words."""
        files = list(map(self.file, outline.inputs))
        if any(each.holds_secrets or self._has_any(each, words) for each in files):
            return None
        return [value for each in files for value in each.credentials]

    def _kinds_in(self, outline: Outline) -> set[str]:
        generated = ("ConfigMap", "Secret") if outline.has_generators else ()
        return {"", *generated}.union(*(self.file(path).kinds for path in outline.manifests))

    def _words_of(self, outline: Outline) -> frozenset[str]:
        return frozenset().union(*(self.file(path).words for path in outline.inputs))


def _variables(unit: Unit, sources: Iterable[Resource | None]) -> Iterator[str]:
    yield from unit.renderer.context.settings.variables.values()
    for source in filter(None, sources):
        yield repr([source.body.get("data"), source.body.get("stringData")])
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
