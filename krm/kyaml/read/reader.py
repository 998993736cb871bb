"""Read YAML into dicts and lists, straight from the C parser's events.

for document, at in read_documents(Source("app.yaml", data)): ...
"""

from itertools import count
from typing import Any

from krm.base import limits
from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.kyaml.nodes import Map
from krm.kyaml.read.parsing import NextEvent, parse
from krm.kyaml.read.tokens import (
    ALIAS,
    BLOCK_MAP,
    DOCUMENT,
    MAP,
    SCALAR,
    Tokenizer,
    is_merge_key,
    known_strings,
    quoted_text,
)
from krm.kyaml.scalars import (
    BLANK,
    BLANK_IN_FLOW,
    Ambiguous,
    BadKey,
    Folded,
    Quoted,
    Verbatim,
    binary_scalar,
    guess_type,
    is_null,
    parse_plain,
    tag_of,
    text_of,
)

_UNFINISHED = object()
_LONGEST_SHARED = 80
_TOKENIZER = Tokenizer()
# Importing the reader of simple texts takes longer than it saves in a small build.
_FEW_TEXTS = 30
_texts_read = count()


def read_documents(
    source: Source, tokenizer: Tokenizer = _TOKENIZER, *, one_merge_key: bool = False
) -> list[tuple[Any, Place]]:
    """Return every document that is not empty, with its place. Anchors and `<<` are expanded.

    With `one_merge_key`, a map may have `<<` only once, as kustomize demands of a resource.
    """
    if tokenizer is _TOKENIZER and next(_texts_read) >= _FEW_TEXTS:
        from krm.kyaml.read.simple_documents import read_simple

        if (simple := read_simple(source)) is not None:
            return simple
    return parse(
        source,
        lambda tokens: _Reader(source, tokens, tokenizer, one_merge_key).documents(),
        tokenizer.event_types,
    )


def read_document(source: Source) -> tuple[Any, Place]:
    """Return the first document with its place. That of an empty file is None."""
    documents = read_documents(source)
    return documents[0] if documents else (None, Place(source))


def documents_if_yaml(source: Source) -> list[tuple[Any, Place]]:
    """Return the documents of a text that need not be YAML, or none if it is not."""
    try:
        return read_documents(source)
    except InputError:
        return []


def collections_in(text: str) -> list[Any]:
    """Return the maps and lists that a string holds as YAML, if it holds nothing else."""
    documents = [node for node, _ in documents_if_yaml(Source("", text.encode(errors="replace")))]
    return documents if all(type(each) in (dict, list) for each in documents) else []


class _Reader:
    def __init__(
        self, source: Source, next_token: NextEvent, tokenizer: Tokenizer, one_merge_key: bool
    ) -> None:
        self.one_merge_key = one_merge_key
        self.source = source
        self.next_token = next_token
        self.tokenizer = tokenizer
        self.anchors: dict[str, Any] = {}
        self.alias_nodes = 0

    def documents(self) -> list[tuple[Any, Place]]:
        documents, index = [], 0
        while token := self.next_token():
            if token is DOCUMENT:
                self.anchors.clear()
                document = self.node(self.next_token(), 0, in_flow=False)
                if not is_null(document):
                    documents.append((document, Place(self.source, index)))
                index += 1
        return documents

    def node(self, token: Any, depth: int, in_flow: bool) -> Any:
        if type(token) is str:
            return token
        kind, anchor, detail = token
        if anchor is not None and kind is not ALIAS:
            self.anchors[anchor] = _UNFINISHED
        if kind is SCALAR:
            value = self.scalar(detail, in_flow)
        elif depth >= limits.NESTING_DEPTH:
            raise self.too_deep()
        elif kind is MAP:
            value = self.mapping(depth + 1, detail)
        elif kind is ALIAS:
            return self.alias(anchor, depth)
        else:
            value = []
            while token := self.next_token():
                value.append(token if type(token) is str else self.node(token, depth + 1, detail))
        if anchor is not None and self.anchors[anchor] is _UNFINISHED:  # else a later one within it counts
            self.anchors[anchor] = value
        return value

    def mapping(self, depth: int, in_flow: bool) -> Map:
        next_token = self.next_token
        mapping: dict[Any, Any] = {}
        merged: Map | None = None
        while key := next_token():
            if type(key) is not str or key in mapping:
                if (text := quoted_text(key)) and text not in mapping:  # as every key of JSON is
                    key = text
                elif is_merge_key(key):
                    if merged is not None and self.one_merge_key:
                        help = "join them, as in <<: [*a, *b]"
                        raise InputError("key-repeated", 'the key "<<" appears twice', self.place(), help)
                    merged = self.merged_maps(next_token(), depth) | (merged or {})
                    continue
                else:
                    key = self.key(key, mapping, depth)
            token = next_token()
            if type(token) is str:
                mapping[key] = token
            elif token is BLOCK_MAP and depth < limits.NESTING_DEPTH:  # the commonest of the rest
                mapping[key] = self.mapping(depth + 1, False)
            else:
                mapping[key] = self.node(token, depth, in_flow)
        return mapping | {k: v for k, v in merged.items() if k not in mapping} if merged else mapping

    def key(self, token: Any, mapping: Map, depth: int) -> str | BadKey:
        at = self.place()
        key = self.node(token, depth, in_flow=False)
        if type(key) in (dict, list):
            from krm.kyaml.read.syntax import template_error

            kind, _, is_flow = token
            if kind is MAP and is_flow:
                raise template_error(at)
            raise InputError("key-not-string", "a map or list cannot be a key", at)
        if not isinstance(key, str) or key in mapping:
            return BadKey(text_of(key), at, repeated=text_of(key) in mapping)
        return key if type(key) is Ambiguous else str(key)

    def merged_maps(self, token: Any, depth: int) -> Map:
        at = self.place()
        value = self.node(token, depth, in_flow=False)
        merged: Map = {}
        for part in value if type(value) is list else [value]:
            if type(part) is not dict:
                raise InputError("yaml-alias", '"<<" needs a map or a list of maps', at)
            merged |= {key: value for key, value in part.items() if key not in merged}
        return merged

    def scalar(self, written: tuple[str, str | None, str | None], in_flow: bool) -> Any:
        text, tag, style = written
        if tag:
            return self.tagged(text, tag.removeprefix("tag:yaml.org,2002:"), style)
        if style:
            return Folded(text) if style == ">" else Quoted(text)
        value = parse_plain(text)
        kind = type(value)
        if kind is str:
            if len(text) <= _LONGEST_SHARED and text != "<<":
                known_strings[text] = text
        elif in_flow and value is BLANK:
            return BLANK_IN_FLOW
        elif kind is Verbatim and in_flow and ":" in text:
            return text  # kustomize quotes a time inside brackets, which makes it a string
        elif kind is Ambiguous or (kind is Verbatim and value.tag not in ("null", "bool")):
            value.at = self.place()
        return value

    def tagged(self, text: str, tag: str, style: str | None) -> Any:
        if tag == "binary":
            return binary_scalar(text, self.place())
        if tag == "null" and not text and style:
            return BLANK_IN_FLOW
        if tag == "!" and not style:
            return guess_type(text)
        if tag not in ("int", "float", "bool", "null", "timestamp"):
            return text
        value = parse_plain(text)
        if tag_of(value) != tag and (tag, tag_of(value)) != ("float", "int"):
            raise InputError("value-invalid", f"the value is not a valid !!{tag}", self.place())
        return value

    def alias(self, anchor: str, depth: int) -> Any:
        if self.anchors.get(anchor, _UNFINISHED) is _UNFINISHED:
            message = "the alias has no anchor before it in this document, or lies inside its own anchor"
            raise InputError("yaml-alias", message, self.place(), 'quote a value that starts with "*"')
        in_proportion = limits.ALIAS_NODES_BASE + limits.ALIAS_NODES_PER_BYTE * len(self.source.data)
        return self.expanded(self.anchors[anchor], depth, min(in_proportion, limits.ALIAS_NODES))

    def expanded(self, node: Any, depth: int, limit: int) -> Any:
        self.alias_nodes += 1 + len(node) // 64 if isinstance(node, str) else 1
        if self.alias_nodes > limit:
            raise InputError("limit-exceeded", f"aliases expand to more than {limit:,} values", self.place())
        if type(node) not in (dict, list):
            return node
        if depth >= limits.NESTING_DEPTH:
            raise self.too_deep()
        if type(node) is list:
            return [self.expanded(value, depth + 1, limit) for value in node]
        self.alias_nodes += sum(len(text_of(key)) for key in node) // 64
        return {key: self.expanded(value, depth + 1, limit) for key, value in node.items()}

    def too_deep(self) -> InputError:
        message = f"maps and lists are nested more than {limits.NESTING_DEPTH} deep"
        return InputError("limit-exceeded", message, self.place())

    def place(self) -> Place:
        """Return where the latest token starts. Call it before reading on."""
        mark = self.tokenizer.mark
        return Place(self.source, mark=(mark.line + 1, mark.column + 1))
