"""Where a value came from: a `Source` is a text, a `Place` is one node in it.

A place is only a path, so it costs nothing until a message asks for its line:

    Place(source).child("images", 0).position()    # Position("kustomization.yaml", 7, 3)
"""

from functools import cached_property
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from krm.base import limits
from krm.base.errors import InputError

if TYPE_CHECKING:
    from krm.kyaml.read.outline import Outline

Path = tuple[str | int, ...]


class NamedIndex(int):
    """An index in a path, with the `name` of its element, which a patch may have moved since it was read."""

    name = ""


class Position(NamedTuple):
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Source:
    """The content of a file, under the name that messages show."""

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
    def text(self) -> str:
        if self.data.isascii() and b"\0" not in self.data[:4]:  # spares most builds the import
            return self.data.decode()
        import json

        try:
            return self.data.decode(json.detect_encoding(self.data))
        except UnicodeDecodeError as error:
            at = Place(self, mark=(self.data.count(b"\n", 0, error.start) + 1, 1))
            message = f"the file is not valid {error.encoding.upper()}"
            raise InputError("file-encoding", message, at, "save it as UTF-8") from None

    @property
    def is_blank(self) -> bool:
        """Return whether there is nothing but comments and document separators."""
        return not any(line.partition("#")[0].strip() not in ("", "---") for line in self.text.split("\n"))

    @cached_property
    def outlines(self) -> "list[Outline]":
        from krm.kyaml.read.outline import outline_documents

        return outline_documents(self)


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

    def position(self) -> Position | None:
        """Return the node's file, line and column, or those of its nearest ancestor that the text has."""
        if self.source is None:
            return None
        from krm.kyaml.read.outline import position_of

        return position_of(self, self.source)


NOWHERE = Place(None)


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
