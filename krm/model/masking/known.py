"""The values that the notes of a run come to, each with how widely it is masked.

A value that a Secret merely holds is looked for everywhere only if it is distinctive or named as a
credential, since Secrets also hold host names and words. One that has left its Secret is looked for
everywhere unless it is trivial; then only in the fields that received it.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from krm.base.source import Source
from krm.kyaml.nodes import dig, leaves
from krm.kyaml.scalars import is_null, text_of
from krm.model.masking import shapes
from krm.model.masking.fields import secret_fields
from krm.model.masking.notes import Copy, Notes, current_notes
from krm.model.masking.search import Search

_FRAGMENT = 8
_SHORTEST_IN_WORDS = 6  # a shorter value is a part of other words by chance
_SETTING = re.compile(r"""([\w.-]{1,64})["']?[ \t]*[:=][ \t]*("[^"\n]*"|'[^'\n]*'|[^\s,;&{\[]+)""")
_SETTING_LINE = re.compile(r"""[\s"'-]*[\w./-]+["']?\s*(?::\s|:$|=)""")
_URL_PASSWORD = re.compile(r"://[^/\s:@]*:([^\s@]+)@")
# Argo CD keeps its clusters and repositories in Secrets, and itself shows these keys to every user.
_ARGO_CD_LABEL = "argocd.argoproj.io/secret-type"
_ARGO_CD_PUBLIC = frozenset({"name", "server", "url", "project", "type", "namespaces"})


class KnownValues:
    def __init__(self) -> None:
        self.everywhere = Search()
        self.held: set[str] = set()
        """Every value of a Secret, and each setting within one."""
        self.received: dict[str, set[str]] = {}
        """The trivial and short values that were copied, by the name of the field that received them."""
        self.numbers: dict[str, int] = {}
        self.files: dict[Source, dict[int, Any]] = {}
        """The documents of the files that diagnostics have pointed into."""
        self.unshared = Notes()
        """What a worker has not yet passed on to its parent."""
        self._copied = Search()
        self._names: set[str] = set()  # masking a password that is also a name would give it away
        self._seen: set[tuple[str, str]] = set()

    def read(self, notes: Notes) -> None:
        """Learn from the notes, and empty them."""
        bodies, copies = [*notes.bodies, *(each.body for each in notes.secrets)], notes.copies
        notes.bodies, notes.secrets, notes.copies = [], [], []
        for body in bodies:
            self._add_names(body)
        for body in bodies:
            self.add_document(body)
        for copy in copies:
            self._add_copy(copy)
        self.unshared.copies += copies

    def add_document(self, body: Any) -> None:
        """Learn the values of the Secrets in a document."""
        fresh = [pair for pair in _hidden_fields(body) if pair not in self._seen]
        self._seen.update(fresh)
        if fresh:
            self.unshared.bodies.append(body)
        for key, text in fresh:
            if shapes.is_stray_key(key, text):
                self.add_moved(key)
            self._add_held(key, text)

    def add_moved(self, text: str) -> None:
        """Look for a value everywhere, whole and line by line, unless it is trivial."""
        for part in _parts(text):
            if not shapes.is_trivial(part) and not shapes.is_placeholder(part):
                for search in (self._copied, self.everywhere):
                    search.add(part, as_word=len(part) < _SHORTEST_IN_WORDS)
        self._add_fragments(text)

    def _add_names(self, body: Any) -> None:
        for field in ("name", "namespace"):
            name = text_of(dig(body, "metadata", field))
            self._names.update([name, *re.split(r"[-.]", name)])

    def _add_held(self, key: str, text: str) -> None:
        text = text.strip()
        if text.startswith("ENC["):
            return
        self.held.add(text)
        decoded = shapes.decoded_text(text)
        if decoded and decoded.replace("\n", "").replace("\t", "").replace("\r", "").isprintable():
            self._add_held(key, decoded)  # the search sees through base64
            return
        self._add_fragments(text)
        settings = [(name, value.strip("\"'")) for name, value in _SETTING.findall(text)]
        settings += [("password", password) for password in _URL_PASSWORD.findall(text)]
        for name, value in [(key, text), *settings]:
            self.held.add(value)
            if shapes.is_short_password(name, value):
                self.everywhere.add(value, as_word=True)
            if shapes.is_trivial(value) or shapes.is_placeholder(value):
                continue
            if shapes.is_distinctive(value):
                self.everywhere.add(value, as_word=False)
            elif shapes.names_credential(name) and value not in self._names:
                self.everywhere.add(value, as_word=True)
            if value != text and len(value) > _FRAGMENT and (inner := shapes.decoded_text(value)):
                self._add_held(name, inner)

    def _add_fragments(self, text: str) -> None:
        """Know the random runs of a value even if only a part of one is shown."""
        for run in shapes.random_runs(text):
            self.everywhere.add(run, as_word=False)
            for start in range(0, len(run) - _FRAGMENT + 1, 1 if len(run) <= 24 else _FRAGMENT // 2):
                if shapes.random_runs(fragment := run[start : start + _FRAGMENT]):
                    self.everywhere.add(fragment, as_word=False)

    def _add_copy(self, copy: Copy) -> None:
        if copy.into_secret:
            for key, text in _texts(copy.value, copy.keys):
                self._add_held(key, text)
        if not (copy.from_secret or any(self._copied.spans(text) for _, text in _texts(copy.original, ()))):
            return
        if not copy.from_secret and copy.value is copy.original:
            return  # the secret part of it is known already
        for key, text in _texts(copy.value, copy.keys):
            self._add_held(key, text)
            self.add_moved(text)
            if (decoded := shapes.decoded_text(text)) and decoded.strip().isprintable():
                self.add_moved(decoded)
            is_plain = shapes.is_trivial(text.strip()) or len(text.strip()) < _SHORTEST_IN_WORDS
            if is_plain and key not in ("", "kind"):  # every report names kinds
                self.received.setdefault(key, set()).add(text.strip())


def known_values() -> KnownValues:
    """Return what is known so far, after reading any new notes."""
    notes = current_notes()
    if notes.known is None:
        notes.known = KnownValues()
    known: KnownValues = notes.known
    known.read(notes)
    return known


def _hidden_fields(body: Any) -> Iterator[tuple[str, str]]:
    public = _ARGO_CD_PUBLIC if dig(body, "metadata", "labels", _ARGO_CD_LABEL) else ()
    for key, text in secret_fields(body):
        if key not in public:
            yield key, text
        else:
            url = shapes.decoded_text(text) or text
            yield from (("password", password) for password in _URL_PASSWORD.findall(url))


def _texts(value: Any, keys: Iterable[str]) -> list[tuple[str, str]]:
    """Return each scalar of a value with the name of the field that it lands in, or with each of `keys`."""
    texts = []
    for path, leaf in leaves(value):
        if not is_null(leaf):
            names = [part for part in path if isinstance(part, str)][-1:] or keys or [""]
            texts += [(name, str(text_of(leaf))) for name in names]
    return texts


def _parts(text: str) -> set[str]:
    """Return the text and its lines, but for those that are settings, which any manifest may share."""
    lines = {line.strip() for line in text.splitlines() if not _SETTING_LINE.match(line)}
    return {text.strip(), *lines}
