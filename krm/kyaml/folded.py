"""What becomes of a `>` block in kustomize, which writes each one out and reads it back before printing.

Its writer decides by the block's first line, not by the next one, whether a line break needs doubling.
So a blank line appears before each more-indented line, or, if the first line is indented, one vanishes.
"""

import re

# With any of these the writer uses double quotes instead, which lose nothing.
_NO_BLOCK = "[^\t\n -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]| \n| \\Z"


def refolded(text: str) -> str:
    """Return the text of a `>` block as kustomize prints it."""
    if "\n" not in text or re.search(_NO_BLOCK, text):
        return str(text)
    if text.lstrip("\n").startswith((" ", "\t")):
        return re.sub(r"(?m)^([^ \t\n].*)\n(\n*)(?=[^ \t\n])", _joined, text) if text.strip() else str(text)
    return re.sub(r"(?m)^[^ \t\n].*\n(?=\n*[ \t]|\n+\Z)", r"\g<0>\n", text)


def _joined(lines: re.Match[str]) -> str:
    return lines[1] + (lines[2] or " ")
