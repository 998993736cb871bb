"""Read YAML into dicts and lists, straight from the C parser's events.

for document, at in read_documents(Source("app.yaml", data)): ...
"""

from typing import Any

from ruamel.yaml.events import (
    DocumentStartEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
    SequenceStartEvent,
)

from krm.kyaml import limits
from krm.kyaml.errors import InputError
from krm.kyaml.nodes import Map
from krm.kyaml.parsing import NextEvent, parse
from krm.kyaml.scalars import (
    BLANK,
    BLANK_IN_FLOW,
    Ambiguous,
    BadKey,
    Folded,
    Quoted,
    Verbatim,
    guess_type,
    is_null,
    parse_plain,
    tag_of,
    text_of,
)
from krm.kyaml.source import Place, Source

# Plain scalars known to be strings. Saves resolving them again, and keeps one copy of each in memory.
_strings: dict[str, str] = {}
_LONGEST_SHARED = 80


def read_documents(source: Source) -> list[tuple[Any, Place]]:
    """Every document that is not empty, with anchors and `<<` expanded."""
    return parse(source, lambda next_event: compose(source, next_event))


def compose(source: Source, next_event: NextEvent) -> list[tuple[Any, Place]]:
    return _Reader(source, next_event).documents()


def read_document(source: Source) -> tuple[Any, Place]:
    """The first document, or None in an empty file."""
    return next(iter(read_documents(source)), (None, Place(source)))


class _Reader:
    def __init__(self, source: Source, next_event: NextEvent) -> None:
        self.source = source
        self.next_event = next_event
        self.anchors: dict[str, Any] = {}
        in_proportion = limits.ALIAS_NODES_BASE + limits.ALIAS_NODES_PER_BYTE * len(source.data)
        self.alias_budget = self.alias_limit = min(in_proportion, limits.ALIAS_NODES)

    def documents(self) -> list[tuple[Any, Place]]:
        documents = []
        for index, _ in enumerate(e for e in iter(self.next_event, None) if type(e) is DocumentStartEvent):
            self.anchors = {}
            document = self.node(self.next_event(), 0, in_flow=False)
            if not is_null(document):
                documents.append((document, Place(self.source, index)))
        return documents

    def node(self, event: Any, depth: int, in_flow: bool) -> Any:
        kind = type(event)
        if kind is ScalarEvent:
            value = self.scalar(event, in_flow)
        elif depth >= limits.NESTING_DEPTH:
            raise self.too_deep(event)
        elif kind is MappingStartEvent:
            value = self.mapping(event, depth + 1)
        elif kind is SequenceStartEvent:
            value = self.sequence(event, depth + 1)
        else:
            return self.alias(event, depth)
        if event.anchor is not None:
            self.anchors[event.anchor] = value
        return value

    def sequence(self, start: Any, depth: int) -> list[Any]:
        elements = []
        while type(event := self.next_event()) is not SequenceEndEvent:
            elements.append(self.node(event, depth, start.flow_style))
        return elements

    def mapping(self, start: Any, depth: int) -> Map:
        # The hottest loop of a build, so it takes known plain strings without a call.
        next_event, known = self.next_event, _strings.get
        mapping: dict[Any, Any] = {}
        merged: Map = {}
        while type(event := next_event()) is not MappingEndEvent:
            is_simple = type(event) is ScalarEvent and event.anchor is None
            key: Any = known(event.value) if is_simple else None
            if key is None or key in mapping:
                if is_simple and event.value == "<<" and not event.style:
                    merged = self.merged_maps(next_event(), depth) | merged
                    continue
                key = self.key(event, mapping, depth)
            event = next_event()
            if type(event) is ScalarEvent and not (event.style or event.anchor):
                mapping[key] = known(event.value) or self.scalar(event, start.flow_style)
            elif type(event) is MappingStartEvent and event.anchor is None and depth < limits.NESTING_DEPTH:
                mapping[key] = self.mapping(event, depth + 1)
            else:
                mapping[key] = self.node(event, depth, start.flow_style)
        return mapping | {k: v for k, v in merged.items() if k not in mapping} if merged else mapping

    def key(self, event: Any, mapping: Map, depth: int) -> str | BadKey:
        key = self.node(event, depth, in_flow=False)
        if type(key) in (dict, list):
            from krm.kyaml.syntax import template_error

            if type(event) is MappingStartEvent and event.flow_style:
                raise template_error(self.place(event))
            raise InputError("key-not-string", "a map or list cannot be a key", self.place(event))
        if not isinstance(key, str) or key in mapping:
            return BadKey(text_of(key), self.place(event), repeated=text_of(key) in mapping)
        return key if type(key) is Ambiguous else str(key)

    def merged_maps(self, event: Any, depth: int) -> Map:
        value = self.node(event, depth, in_flow=False)
        merged: Map = {}
        for part in value if type(value) is list else [value]:
            if type(part) is not dict:
                raise InputError("yaml-alias", '"<<" needs a map or a list of maps', self.place(event))
            merged |= {key: value for key, value in part.items() if key not in merged}
        return merged

    def scalar(self, event: Any, in_flow: bool) -> Any:
        text = event.value
        if event.ctag is not None:
            return self.tagged(event)
        if event.style:
            return Folded(text) if event.style == ">" else Quoted(text)
        if known := _strings.get(text):
            return known
        value = parse_plain(text)
        kind = type(value)
        if kind is str:
            if len(text) <= _LONGEST_SHARED and text != "<<":
                _strings[text] = text
        elif in_flow and value is BLANK:
            return BLANK_IN_FLOW
        elif kind is Verbatim and in_flow and ":" in text:
            return text  # kustomize quotes a time inside brackets, which makes it a string
        elif kind is Ambiguous or (kind is Verbatim and value.tag not in ("null", "bool")):
            value.at = self.place(event)
        return value

    def tagged(self, event: Any) -> Any:
        text, tag = event.value, event.tag.removeprefix("tag:yaml.org,2002:")
        if tag == "binary":
            import binascii

            try:
                return Quoted(binascii.a2b_base64(text).decode(errors="replace"))
            except ValueError:
                raise InputError("value-invalid", "!!binary needs base64", self.place(event)) from None
        if tag == "null" and not text and event.style:
            return BLANK_IN_FLOW
        if tag == "!" and not event.style:
            return guess_type(text)
        if tag not in ("int", "float", "bool", "null", "timestamp"):
            return text
        value = parse_plain(text)
        if tag_of(value) != tag and (tag, tag_of(value)) != ("float", "int"):
            raise InputError("value-invalid", f"the value is not a valid !!{tag}", self.place(event))
        return value

    def alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self.anchors:
            message = "the alias has no anchor before it in this document, or lies inside its own anchor"
            raise InputError("yaml-alias", message, self.place(event), 'quote a value that starts with "*"')
        return self.expanded(self.anchors[event.anchor], event, depth)

    def expanded(self, node: Any, alias: Any, depth: int) -> Any:
        self.alias_budget -= 1 + len(node) // 64 if isinstance(node, str) else 1
        if self.alias_budget < 0:
            message = f"aliases expand to more than {self.alias_limit:,} values"
            raise InputError("limit-exceeded", message, self.place(alias))
        if type(node) not in (dict, list):
            return node
        if depth >= limits.NESTING_DEPTH:
            raise self.too_deep(alias)
        if type(node) is list:
            return [self.expanded(value, alias, depth + 1) for value in node]
        self.alias_budget -= sum(len(text_of(key)) for key in node) // 64
        return {key: self.expanded(value, alias, depth + 1) for key, value in node.items()}

    def too_deep(self, event: Any) -> InputError:
        message = f"maps and lists are nested more than {limits.NESTING_DEPTH} deep"
        return InputError("limit-exceeded", message, self.place(event))

    def place(self, event: Any) -> Place:
        return Place(self.source, mark=(event.start_mark.line + 1, event.start_mark.column + 1))
