"""Write a changed text over its file, in the encoding that the file has."""

import codecs
import os
from collections.abc import Mapping

from krm.base.errors import InputError
from krm.base.source import Source
from krm.orchestrator.emit.output import write_files
from krm.orchestrator.load.paths import display


def encoded_like(source: Source, text: str) -> bytes:
    """Return the text in the source's encoding, with its byte order mark if it has one."""
    encoding = source.encoding
    if encoding in ("utf-16", "utf-32"):  # Python would write the byte order of this machine
        order = "le" if source.data.startswith(codecs.BOM_UTF16_LE) else "be"
        return f"\ufeff{text}".encode(f"{encoding}-{order}")
    return text.encode(encoding)


def replace_files(contents: Mapping[str, bytes]) -> None:
    """Replace all of the files, or none."""
    for path in contents:
        # Renaming over a file would not ask for its permission.
        if os.path.exists(path) and not os.access(path, os.W_OK):
            raise InputError("output-failed", f"cannot write {display(path)}: it is read-only")
    write_files(contents)
