"""go-yaml escapes every character of a string that starts with a BOM, such as a Windows file in a ConfigMap.

The C emitter cannot be made to, so it prints a token that is swapped for the escaped string afterwards.
"""

import os

BOM = "\ufeff"
_SHORT = dict(zip('\0\a\b\t\n\v\f\r\x1b"\\\x85\xa0\u2028\u2029', '0abtnvfre"\\N_LP', strict=True))


class BomStrings:
    def __init__(self) -> None:
        self._escaped: dict[str, str] = {}

    def token_for(self, text: str) -> str:
        token = f"bom{os.urandom(16).hex()}"
        self._escaped[token] = '"' + "".join(map(_escape, text)) + '"'
        return token

    def replace_tokens(self, output: str) -> str:
        for token, escaped in self._escaped.items():
            output = output.replace(token, escaped)
        return output


def _escape(character: str) -> str:
    code = ord(character)
    if character in _SHORT:
        return "\\" + _SHORT[character]
    return f"\\x{code:02X}" if code <= 0xFF else f"\\u{code:04X}" if code <= 0xFFFF else f"\\U{code:08X}"
