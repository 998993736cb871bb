"""The values that the notes of a run come to, each with how widely it is masked.

A value that a Secret merely holds is looked for everywhere only if it is distinctive or named as a
credential, since Secrets also hold host names and words. One that has left its Secret is looked for
everywhere, unless it is a word that reports hold anyway; then only in the fields that received it.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, filterfalse
from typing import Any

from krm.base.base64_text import decoded_text
from krm.base.hashing import unseen
from krm.base.lazy_patterns import lazy_pattern
from krm.base.source import last_key
from krm.base.spans import Span
from krm.kyaml.nodes import dig, leaves
from krm.kyaml.scalars import is_null, text_of
from krm.model.masking import credentials, shapes
from krm.model.masking.fields import Field, secret_fields
from krm.model.masking.notes import Copy, Notes, current_notes, note_texts
from krm.model.masking.search import Search
from krm.model.masking.texts import settings

_FRAGMENT = 8
_SHORTEST_IN_WORDS = 6  # a shorter value is a part of other words by chance
_SETTING_LINE = lazy_pattern(r"""[\s"'-]*[\w./-]+["']?\s*(?::\s|:$|=)""")
_SHORT_PASSWORD = lazy_pattern(r"(?i)(?=.*[a-z])(?=.*\d)\w{3}|[b-df-hj-np-tv-xz]{3}|\d{4}")
_SECRET_DOCUMENT = lazy_pattern(rb"stringData|ecretGenerator|ResourceList|(?m:^kind\W+Secret\b)")
# The field with all that is indented below it. A Secret's own keys may be called `name` or `app`.
_STRING_DATA = lazy_pattern(rb"(?m)^(( *)(?! )[^\n]*?)stringData.*(?:\n\2 .*|\n\r?$)*")
_NAME_LINE = lazy_pattern(rb'\b(?:name|namespace|image|repository|app)(?:: +|": *)"?[\w./-]*$')
# Argo CD keeps its clusters and repositories in Secrets, and itself shows these keys to every user.
_ARGO_CD_LABEL = "argocd.argoproj.io/secret-type"
_ARGO_CD_PUBLIC = frozenset({"name", "server", "url", "project", "type", "namespaces"})


class KnownValues:
    def __init__(self) -> None:
        self.everywhere = Search(self.is_public)
        self.seen: set[object] = set()  # copies, and the fingerprints of bodies
        self._copies: dict[Copy, None] = {}  # also those that only a parent process may know as secret
        self._words: dict[str, bytes] = {}  # the plain words that are looked for, by their lower case
        self._passwords: set[str] = set()  # the words that some key calls a credential
        self._held: set[str] = set()  # every value of a Secret, and each credential within one
        self._received: dict[str, set[str]] = {}  # plain values, by the key of the field they were copied to
        self._numbers: dict[str, int] = {}
        self._is_in_the_clear = cache(lambda word, as_name, text_count: _is_in_the_clear(word, as_name))

    def as_notes(self) -> Notes:
        """Return what a forked worker passes on to its parent, which prints the report."""
        public = {b"name: " + text for word, text in self._words.items() if self.is_public(word)}
        return Notes(copies=list(self._copies), texts=public)

    def numbered(self, text: str) -> str:
        return f"<secret {self._numbers.setdefault(text, len(self._numbers) + 1)}>"

    def holds(self, text: str) -> bool:
        return text.strip() in self._held and not shapes.is_trivial(text.strip())

    def received_spans(self, field: Field, text: str) -> Iterator[Span]:
        """Yield where a field holds the plain values that were copied to fields with its key or name."""
        values = chain(self._received.get(field.key, ()), self._received.get(field.name, ()))
        for value in filter(text.__contains__, values):
            pattern = r"(?<![^\W_]){}(?![^\W_])" if shapes.is_trivial(value) else "{}"
            yield from (match.span() for match in re.finditer(pattern.format(re.escape(value)), text))

    def is_public(self, word: str) -> bool:
        """Say whether a manifest holds a plain word in the clear, where a mask would give it away."""
        text, count = self._words.get(word), len(current_notes().texts)
        return text is not None and self._is_in_the_clear(text, word in self._passwords, count)

    def learn(self, copies: Iterable[Copy]) -> None:
        """Take in copies of single texts. A value that a Secret holds counts as copied into it."""
        for copy in filterfalse(self.seen.__contains__, copies):
            leaves_secret = copy.from_secret or bool(copy.original and self.everywhere.spans(copy.original))
            (key,), text = copy.keys, copy.value
            if leaves_secret or copy.into_secret:
                self.seen.add(copy)
                self._add_held(key, text)
            if leaves_secret:
                self._add_moved(text)
                if (decoded := decoded_text(text)) and decoded.strip().isprintable():
                    self._add_moved(decoded)
                if text.strip() and not shapes.is_distinctive(text) and key != "kind":  # reports name kinds
                    # A PIN stays masked if a patch renames its variable.
                    for each in (key, "value") if _SHORT_PASSWORD.fullmatch(text) else (key,):
                        self._received.setdefault(each, set()).add(text.strip())
            self._copies[copy] = None

    def _add_moved(self, text: str) -> None:
        """Look for a value everywhere, whole and by its lines. Any manifest may share a setting's line."""
        lines = (line.strip() for line in text.splitlines() if not _SETTING_LINE.match(line))
        for part in filter(shapes.is_telling, {text.strip(), *lines}):
            self._look_for(part, as_word=len(part) < _SHORTEST_IN_WORDS)

    def _look_for(self, value: str, *, as_word: bool) -> None:
        self.everywhere.add(value, as_word=as_word)
        if not shapes.is_distinctive(value):
            self._words[value.lower()] = value.encode(errors="replace")

    def _add_held(self, key: str, text: str) -> None:
        if (text := text.strip()).startswith("ENC["):
            return
        self._held.add(text)
        if (decoded := decoded_text(text)) and "".join(decoded.split()).isprintable():
            self._add_held(key, decoded)  # the search sees through base64
            return
        for run in shapes.random_runs(text):  # a message may quote only a part of one
            starts = range(0, len(run) - _FRAGMENT + 1, 1 if len(run) <= 24 else _FRAGMENT // 2)
            for part in filter(shapes.random_runs, (run, *(run[at : at + _FRAGMENT] for at in starts))):
                self.everywhere.add(part, as_word=False)
        inside = [("password", text[start:end]) for _, (start, end) in settings(text)]
        inside += [("password", each) for each in re.findall(r"://[^/\s:@]*:([^\s@]+)@", text)]
        for name, value in [(key, text), *inside]:
            self._held.add(value)
            is_named = credentials.names_credential(name)
            if is_named and _SHORT_PASSWORD.fullmatch(value):
                self.everywhere.add(value, as_word=True)
            if shapes.is_telling(value) and ((is_distinctive := shapes.is_distinctive(value)) or is_named):
                self._look_for(value, as_word=not is_distinctive)
                self._passwords.add(value.lower())
            if value != text and len(value) > _FRAGMENT and (inner := decoded_text(value)):
                self._add_held(name, inner)


def known_values() -> KnownValues:
    """Return what is known so far, after reading any new notes."""
    notes = current_notes()
    known: KnownValues = notes.known or KnownValues()
    note_texts(notes.secrets)
    bodies, copies = unseen((each.body for each in notes.secrets), known.seen), notes.copies
    notes.known, notes.secrets, notes.copies = known, [], []
    known.learn(chain(*map(values_in_secrets, bodies), *map(_single_texts, copies)))
    return known


def values_in_secrets(body: Any) -> Iterator[Copy]:
    """Yield each value of the Secrets in a document."""
    for key, text in secret_fields(body, Field()):
        if shapes.is_stray_key(key, text):
            yield Copy(str(key), from_secret=True, keys=("",))
        if not (key in _ARGO_CD_PUBLIC and dig(body, "metadata", "labels", _ARGO_CD_LABEL)):
            yield Copy(text, into_secret=True, keys=(str(key),))


def _single_texts(copy: Copy) -> Iterator[Copy]:
    """Yield a copy for each scalar of the value and each key that it lands under, as plain strings."""
    original = str(text_of(copy.original)) if copy.original not in (None, copy.value) else None
    for path, leaf in leaves(copy.value):
        keys = [last_key(path)] if last_key(path) else copy.keys or [""]
        for key in () if is_null(leaf) else keys:
            yield Copy(str(text_of(leaf)), original, copy.from_secret, copy.into_secret, (str(key),))


def _is_in_the_clear(word: bytes, as_name: bool) -> bool:
    """Say whether a file has the word. In a Secret, or with `as_name`, only a name or an image counts."""
    texts = (text for text in current_notes().texts if word in text)
    for document in (each for text in texts for each in text.split(b"\n---") if word in each):
        needs_name = as_name or _SECRET_DOCUMENT.search(document)
        lines = (line for line in _STRING_DATA.sub(rb"\1", document).splitlines() if word in line)
        if any(not needs_name or _NAME_LINE.search(line.partition(word)[0][-200:]) for line in lines):
            return True
    return False
