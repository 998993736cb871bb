"""The C parser's events for a source.

The parser is a libyaml older than the one that go-yaml follows. It refuses a colon in a plain scalar
inside brackets, as in `{image: nginx:1.25}`. Such a text is parsed again with those colons disguised.
"""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from _ruamel_yaml import CParser
from ruamel.yaml.error import YAMLError
from ruamel.yaml.events import ScalarEvent

from krm.kyaml.source import Source

T = TypeVar("T")
NextEvent = Callable[[], Any]
_INNER_COLON = r"""(?<=[^\s"'\[\]{},]):(?=\S)"""
_PRIVATE_CHARACTERS = range(0xF0000, 0xFFFFE)


def parse(source: Source, consume: Callable[[NextEvent], T]) -> T:
    """Call `consume` with a function that gives the next event. It may be called a second time."""
    text = source.text
    try:
        try:
            return consume(CParser(text).get_event)
        except YAMLError as error:
            if getattr(error, "problem", "") != "found unexpected ':'":
                raise
        return consume(_with_disguised_colons(text))
    except YAMLError as error:
        from krm.kyaml.syntax import syntax_error

        raise syntax_error(source, error) from None


def _with_disguised_colons(text: str) -> NextEvent:
    used = set(text)
    disguise = next((chr(code) for code in reversed(_PRIVATE_CHARACTERS) if chr(code) not in used), ":")
    next_event = CParser(re.sub(_INNER_COLON, disguise, text)).get_event

    def restored() -> Any:
        event = next_event()
        if type(event) is ScalarEvent:
            event.value = event.value.replace(disguise, ":")
        return event

    return restored
