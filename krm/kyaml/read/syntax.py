"""Turn the parser's complaint into an error that names the cause. No text of the file is quoted."""

import re
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Place, Source

_HELP = {
    "mapping values are not allowed": 'check the indentation, and quote a value that contains ": "',
    "did not find expected key": "check the indentation, and that every quote is closed",
    "did not find expected '-'": "check the indentation of this list",
    "could not find expected ':'": 'write "key: value", or indent this line if it continues a value',
    "found character that cannot start": 'quote a value that starts with "@", "%" or "`"',
    "found unexpected end of stream": "close the quote",
    "found unexpected document indicator": "close the quote",
    "found invalid Unicode character escape": "write the character itself, not as a surrogate pair",
    "found unknown escape": "double the backslash, or use single quotes",
}


def syntax_error(source: Source, error: Any) -> InputError:
    if not hasattr(error, "problem_mark"):
        line = source.text.encode().count(b"\n", 0, error.position) + 1
        message = f"the control character U+{error.character:04X} is not allowed in YAML"
        return InputError("yaml-syntax", message, Place(source, mark=(line, 1)), "remove it")
    if marker := re.search(r"^(<{7}|>{7})( |\r?$)", source.text, re.MULTILINE):
        at = Place(source, mark=(source.text.count("\n", 0, marker.start()) + 1, 1))
        return InputError("yaml-merge-conflict", "a merge conflict marker", at, "finish the merge")
    help = next((text for start, text in _HELP.items() if error.problem.startswith(start)), "")
    # For these the parser stops far behind the mistake, and its context is where that began.
    began_earlier = help == "close the quote" or error.problem.startswith("could not find")
    mark = error.context_mark if began_earlier else error.problem_mark
    at = Place(source, mark=(mark.line + 1, mark.column + 1))
    if "escape" not in error.problem and re.match(r"[ -]*\t", source.line(mark.line + 1)):
        return InputError("yaml-tab", "a tab is used as indentation", at, "indent with spaces")
    for line in (mark.line + 1, mark.line, getattr(error.context_mark, "line", -1) + 1):
        if line and (tag := re.search(r"(?:^|[:-]\s)\s*(\{[{%])", source.line(line))):
            return template_error(Place(source, mark=(line, tag.start(1) + 1)))
        if line and (pasted := _paste_mistake(source.line(line))):
            return InputError("yaml-syntax", pasted[0], Place(source, mark=(line, 1)), pasted[1])
    return InputError("yaml-syntax", error.problem, at, help)


def _paste_mistake(line: str) -> tuple[str, str] | None:
    """Return a message and a fix if the line holds what comes along when copying from a web page."""
    if line.startswith("```"):
        return "a Markdown code fence is not YAML", "remove the ``` lines"
    if re.search("(^ *|[:-])\xa0", line):
        return "a no-break space (U+00A0) stands where a space belongs", "type the spaces of this line again"
    return None


def template_error(at: Place) -> InputError:
    help = "render it first (for a Helm chart, use helmCharts), or quote the value if the braces are text"
    return InputError("yaml-template", "an unrendered {{ template }}, such as Helm's, is not YAML", at, help)
