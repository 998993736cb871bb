"""Where a value came from: a `Source` is a text, a `Place` is one node in it.

A place is only a path, so it costs nothing until a message asks for its line:

    Place(source).child("images", 0).position()    # Position("kustomization.yaml", 7, 3)
"""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any, BinaryIO, ClassVar, NamedTuple

from krm.base import limits
from krm.base.errors import InputError

Path = tuple[str | int, ...]
# Text such as "spec.containers[name=app].image", or the keys and indexes themselves.
FieldPath = str | Path


class NamedIndex(int):
    """An index in a path, with the `name` of its element, which a patch may have moved since it was read."""

    name = ""


class Position(NamedTuple):
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Outline:
    """Where a node starts (for a map's entry, where its key does), and the same for its children."""

    __slots__ = ("block_line", "children", "column", "line", "text")

    def __init__(self, mark: Any) -> None:
        self.line: int = mark.line + 1
        self.column: int = mark.column + 1
        self.block_line = 0  # for a `|` scalar, the line of that indicator
        self.text = ""  # of a scalar
        self.children: dict[str | int, Outline] = {}

    def index_of(self, wanted: NamedIndex) -> str | int:
        """Return the index of the element with that name, or -1. Names may repeat, so `wanted` goes first."""
        for index in (wanted, *self.children):
            element = self.children.get(index)
            if element and "name" in element.children and element.children["name"].text == wanted.name:
                return index
        return -1


class Source:
    """The content of a file, under the name that messages show."""

    outliner: ClassVar[Callable[["Source"], list[Outline]]] = lambda source: []
    """Finds the nodes of each document. `krm.kyaml`, which knows YAML, supplies it."""

    def __init__(self, name: str, data: bytes, inside: "Place | None" = None) -> None:
        self.name = name
        self.data = data
        self.inside = inside

    @classmethod
    def read(cls, name: str, stream: BinaryIO, at: "Place | None" = None) -> "Source":
        """Read a stream to its end, or to the size limit. `at` is the entry that asked for it."""
        chunks, size = [], 0
        while chunk := stream.read(1 << 16):
            chunks.append(chunk)
            size += len(chunk)
            require_size(name, size, at)
        return cls(name, b"".join(chunks))

    @classmethod
    def embedded(cls, text: str, at: "Place") -> "Source":
        """Return a source for YAML that is written as a string at `at`, such as an inline patch."""
        return cls(at.source.name if at.source else "", text.encode(), at)

    @property
    def encoding(self) -> str:
        if self.data.isascii() and b"\0" not in self.data[:4]:  # spares most commands the import
            return "utf-8"
        import json

        return json.detect_encoding(self.data)

    @property
    def text(self) -> str:
        try:
            return self.data.decode(self.encoding)
        except UnicodeDecodeError as error:
            at = Place(self, mark=(self.data.count(b"\n", 0, error.start) + 1, 1))
            message = f"the file is not valid {error.encoding.upper()}"
            raise InputError("file-encoding", message, at, "save it as UTF-8") from None

    def encoded(self, text: str) -> bytes:
        """Return a new text in the file's own encoding, with its byte order mark if it has one."""
        encoding = self.encoding
        if encoding in ("utf-16", "utf-32"):  # Python would write the byte order of this machine
            order = "le" if self.data.startswith(b"\xff\xfe") else "be"
            return f"\ufeff{text}".encode(f"{encoding}-{order}")
        return text.encode(encoding)

    @property
    def is_blank(self) -> bool:
        """Return whether there is nothing but comments and document separators."""
        return not any(line.partition("#")[0].strip() not in ("", "---") for line in self.text.split("\n"))

    @cached_property
    def outlines(self) -> list[Outline]:
        return Source.outliner(self)

    def line(self, number: int) -> str:
        lines = self.text.split("\n", number)
        return lines[number - 1].removesuffix("\r") if number <= len(lines) else ""


class Place:
    """A node, given by its path within one document of a source, or by `mark`, its line and column."""

    __slots__ = ("document", "mark", "path", "source")

    def __init__(
        self, source: Source | None, document: int = 0, path: Path = (), mark: tuple[int, int] | None = None
    ) -> None:
        self.source = source
        self.document = document
        self.path = path
        self.mark = mark

    def child(self, *path: str | int) -> "Place":
        return Place(self.source, self.document, self.path + path, self.mark)

    def in_text(self, text: str, line: int, column: int) -> "Place":
        """Return a place within the string that is written here, such as a script."""
        return Place(Source.embedded(text, self), mark=(line, column))

    def position(self) -> Position | None:
        """Return the node's file, line and column, or those of its nearest ancestor that the text has."""
        if self.source is None:
            return None
        outline = None if self.mark else self._outline()
        line, column = self.mark or ((outline.line, outline.column) if outline else (1, 1))
        if (inside := self.source.inside) is None:
            return Position(self.source.name, line, column)
        host = inside._outline()
        if not (host and host.block_line and inside.source):
            return inside.position()
        # The lines of a `|` block are lines of its file, indented.
        indent = max(len(inside.source.line(host.block_line + line)) - len(self.source.line(line)), 0)
        return Place(inside.source, mark=(host.block_line + line, column + indent)).position()

    def _outline(self) -> Outline | None:
        if self.source is None or self.document >= len(self.source.outlines):
            return None
        outline = self.source.outlines[self.document]
        for part in self.path:
            key = outline.index_of(part) if isinstance(part, NamedIndex) else part
            if key not in outline.children:
                break
            outline = outline.children[key]
        return outline


NOWHERE = Place(None)


@lru_cache(maxsize=16)  # the findings in a large file all ask
def has_any(data: bytes, words: tuple[bytes, ...]) -> bool:
    return any(word in data for word in words)


def is_inline(entry: str) -> bool:
    """Return whether an entry that may be either is YAML itself, and not the path of a file."""
    return "\n" in entry or entry.startswith("{")


def require_size(name: str, size: int, at: Place | None) -> None:
    if size > limits.FILE_BYTES:
        message = f"{name} is larger than {limits.FILE_BYTES >> 20} MiB"
        raise InputError("limit-exceeded", message, at, "split it into several files")


def format_path(path: Path) -> str:
    """Write a path as `spec.containers[0].image`."""
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).removeprefix(".")


def format_pointer(path: Path) -> str:
    """Write a path as a JSON pointer: `/spec/containers/0/image`."""
    return "".join("/" + str(part).replace("~", "~0").replace("/", "~1") for part in path)


def split_pointer(pointer: str) -> list[str]:
    """Return the keys and indexes of a JSON pointer as text. Anything before its first slash is dropped."""
    return [part.replace("~1", "/").replace("~0", "~") for part in pointer.split("/")[1:]]


def keys_in(path: Path) -> tuple[str, ...]:
    """Return the keys of a path, without its indexes."""
    return tuple(part for part in path if isinstance(part, str))


def last_key(path: Path) -> str:
    """Return the key that names a field, or the list that it is in. Empty for a path with no key."""
    return next((part for part in reversed(path) if isinstance(part, str)), "")
