"""Write a generator's values in the style that kustomize gives them."""

import binascii

from krm.base.errors import InputError
from krm.base.source import Source
from krm.kyaml.read.reader import read_document
from krm.kyaml.scalars import Quoted, string_over

_BASE64_LINE = 70


def styled_base64(value: bytes) -> str:
    text = binascii.b2a_base64(value, newline=False).decode()
    if len(text) >= _BASE64_LINE:
        text = "".join(
            text[start : start + _BASE64_LINE] + "\n" for start in range(0, len(text), _BASE64_LINE)
        )
    return styled(text)


def styled(text: str) -> str:
    return Quoted(text) if "\n" in text or _reads_as_other_yaml(text) else string_over(None, text)


def _reads_as_other_yaml(text: str) -> bool:
    """Return whether the text, read as YAML, is no string. kustomize quotes it, which a patch inherits."""
    if not (text.startswith(("[", "{", "#", "- ")) or text.endswith(":") or ": " in text or " #" in text):
        return False
    try:
        return not isinstance(read_document(Source("", text.encode(errors="replace")))[0], str)
    except InputError:
        return False
