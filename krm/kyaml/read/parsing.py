"""The C parser's events for a source.

The parser is a libyaml older than the one that go-yaml follows, and refuses a few things that kustomize
reads, such as the second colon in `{image: nginx:1.25}`. A text that fails on one of those is mended and
parsed again. No mend moves a line or changes the text's length, so positions stay true.
"""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from krm.base.source import Source
from krm.kyaml.read.event_types import PLAIN_EVENTS, EventTypes, libyaml

T = TypeVar("T")
NextEvent = Callable[[], Any]
# Stand-ins for a colon and for nothing. Unicode sets these two aside for a program's internal use.
_COLON, _NOTHING = "\ufdd0", "\ufdd1"
_RESTORE = str.maketrans({_COLON: ":", _NOTHING: None})
_MOST_MENDS = 32


def parse(source: Source, consume: Callable[[NextEvent], T], types: EventTypes = PLAIN_EVENTS) -> T:
    """Call `consume` with a function that gives the next event. It is called again after each mend."""
    text = original = source.text
    mends = 0
    while True:
        try:
            with _restoring(types) if mends else types:
                return consume(libyaml.CParser(text).get_event)
        except libyaml.YAMLError as error:
            mended = _mended(text, error)
            if mended == text or mends == _MOST_MENDS or _COLON in original or _NOTHING in original:
                from krm.kyaml.read.syntax import syntax_error

                raise syntax_error(source, error) from None
            text, mends = mended, mends + 1


def _mended(text: str, error: Any) -> str:
    """Return the text with what caused this error rewritten for the parser, or unchanged if nothing helps."""
    if not hasattr(error, "problem_mark"):
        return text
    index = error.problem_mark.index
    before, rest = text[:index], text[index:]
    if error.problem == "found unexpected ':'":
        # Take all the safe ones along: each mend costs a parse.
        return before + _COLON + re.sub(r"""(?<=[^\s"'\[\]{},]):(?=\S)""", _COLON, rest[1:])
    if rest.startswith("\\'"):
        return before + _NOTHING + rest[1:]
    comments = re.match(r"\t[ \t]*#.*(\s*\n[ \t]*#.*)*", rest)
    if comments and before.rstrip().rpartition("\n")[2].lstrip().startswith("#"):
        return before + comments[0].replace("\t", " ") + rest[comments.end() :]
    # kustomize splits a file at `---` first. So a comment may touch that, and each part may have a BOM.
    text = re.sub(r"(?m)^---#[^\r\n]*", lambda line: "---".ljust(len(line[0])), text)
    return re.sub("(?m)^(---.*?)(\r?\n)\ufeff", r"\1 \2", text)


def _restoring(types: EventTypes) -> EventTypes:
    """Return event types that put back the characters which a mend has replaced."""

    def scalar(anchor: Any, tag: Any, implicit: Any, text: str, *rest: Any) -> Any:
        return types.by_name["ScalarEvent"](anchor, tag, implicit, text.translate(_RESTORE), *rest)

    return EventTypes(**types.by_name | {"ScalarEvent": scalar})
