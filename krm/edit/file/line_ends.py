"""Edit a text that ends lines with a CR alone. YAML takes that for a line end, but the splicing does not."""

import re

_LONE_CR = re.compile(r"\r(?!\n)")
_lines_of = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+").findall


def without_lone_crs(text: str) -> str:
    return _LONE_CR.sub("\n", text)


def with_lone_crs_of(original: str, edited: str) -> str:
    """Return the edited text with the original's line ends. A new line ends as the one in its place did."""
    if not _LONE_CR.search(original):
        return edited
    from difflib import SequenceMatcher

    old, new = _lines_of(original), _lines_of(edited)
    matcher = SequenceMatcher(None, _lines_of(without_lone_crs(original)), new)
    lines = []
    for tag, old_start, old_stop, start, stop in matcher.get_opcodes():
        if tag == "equal":
            lines += old[old_start:old_stop]
            continue
        ended = [line for line in old[: old_start + 1] if line.endswith(("\r", "\n"))]
        is_cr = ended[-1].endswith("\r")
        lines += (re.sub(r"\r?\n", "\r", line) if is_cr else line for line in new[start:stop])
    return "".join(lines)
