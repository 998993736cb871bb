"""The parts of an image reference: `name:tag@digest`."""

import re
from typing import NamedTuple

from krm.model.entries import Image

TAG_PATTERN = r"(:[a-zA-Z0-9_.{}-]*)?"
DIGEST_PATTERN = r"(@sha256:[a-zA-Z0-9_.{}-]*)?"
_POSSIBLE_ENDS = re.compile(r"[:@]|\Z").finditer
_ENDING = re.compile(TAG_PATTERN + DIGEST_PATTERN).fullmatch


class Reference(NamedTuple):
    name: str
    tag: str
    digest: str

    @classmethod
    def parse(cls, text: str) -> "Reference":
        # A colon before the first slash is a registry's port.
        start = max(text.find("/"), 0)
        rest, _, digest = text[start:].partition("@")
        path, _, tag = rest.partition(":")
        return cls(text[:start] + path, tag, digest)

    def updated(self, entry: Image) -> "Reference":
        name = entry.new_name or self.name
        if entry.new_tag or entry.digest:
            return Reference(name, entry.new_tag, entry.digest)
        if entry.tag_suffix:
            return Reference(name, self.tag + entry.tag_suffix, "")
        return Reference(name, self.tag, self.digest)

    def __str__(self) -> str:
        return self.name + (f":{self.tag}" if self.tag else "") + (f"@{self.digest}" if self.digest else "")


def possible_names(text: str) -> list[str]:
    """Return the prefixes of an image that an entry's name may match: only a tag or digest follows each."""
    ends = (match.start() for match in _POSSIBLE_ENDS(text))
    return [text[:end] for end in ends if _ENDING(text, end)]


def hub_spellings(name: str) -> list[str]:
    """Return all the ways to write the name, which are several for an image on Docker Hub."""
    short = name.removeprefix("docker.io/").removeprefix("library/")
    host, slash, _ = short.partition("/")
    if (slash and ("." in host or host == "localhost")) or not re.fullmatch(r"[-\w./]+", short):
        return [name]
    paths = [short] if slash else [short, f"library/{short}"]
    return [*paths, *(f"docker.io/{path}" for path in paths)]


def moved(text: str, old_prefix: str, new_prefix: str) -> str:
    """Return the image under another registry prefix. `nginx` counts as `docker.io/library/nginx`."""
    old_prefix, new_prefix = old_prefix.rstrip("/") + "/", new_prefix.rstrip("/") + "/"
    host, slash, _ = text.partition("/")
    has_registry = slash and ("." in host or ":" in host or host == "localhost")
    full = text if has_registry else f"docker.io/{text}" if slash else f"docker.io/library/{text}"
    for spelling in (text, full):
        has_moved = new_prefix.startswith(old_prefix) and spelling.startswith(new_prefix)
        if spelling.startswith(old_prefix) and not has_moved:
            return new_prefix + spelling.removeprefix(old_prefix)
    return text
