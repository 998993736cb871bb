"""Colours, plurals and Markdown for text that people read."""

import re
from collections.abc import Callable

# Gives a text a colour, by name.
Paint = Callable[[str, str], str]
_CODES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36", "alert": "1;31"}


def plain(text: str, style: str) -> str:
    return text


def coloured(text: str, style: str) -> str:
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if style else text


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def code_span(text: str) -> str:
    """Return the text as Markdown code, in which nothing is a link, a mention or HTML."""
    ticks = backticks_around(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text or not text else f"`{text}`"


def backticks_around(text: str, fewest: int) -> str:
    """Return more backticks than any run in the text, so that nothing in the text can end the code."""
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])
