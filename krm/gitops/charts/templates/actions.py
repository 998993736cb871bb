"""Find the actions in a Go template, and replace the functions that they call."""

import re
from collections.abc import Callable
from typing import NamedTuple

_STRING = r""""(?:\\.|[^"\\\n])*"|`[^`]*`|'(?:\\.|[^'\\\n])+'"""
_CODE = r"""[^"'`{}]*"""
_ACTION = re.compile(
    rf"\{{\{{(?:(?:-\s)?/\*.*?\*/(?:\s-)?|{_CODE}(?:(?:{_STRING}){_CODE})*)\}}\}}", re.DOTALL
)
_NESTED = re.compile(r"\{\{[^{}]*\{\{")
_TOKEN = re.compile(rf"{_STRING}|\{{\{{(?:-\s)?|(?:\s-)?\}}\}}|[\w.$]+|.", re.DOTALL)
_BEFORE_A_CALL = frozenset(["{{", "{{-", "(", "|", "=", "if", "with", "range"])
_AFTER_A_CALL = frozenset(["}}", "-}}", ")", "|"])


class Replacement(NamedTuple):
    """A rewrite of calls: `f a b` becomes `head a b tail`.

    With no tail, `f` takes no arguments and may stand anywhere.
    """

    head: str
    tail: str = ""


# Given a word and the action that holds it.
Replace = Callable[[str, str], Replacement | None]


def is_template(path: str) -> bool:
    return bool(re.match(r"(charts/[^/]+/)*templates/", path))


def actions_in(text: str) -> list[str]:
    """Return each `{{ ... }}` that is not a comment."""
    return [action for action in _ACTION.findall(text) if not _is_comment(action)]


def templates_in(text: str) -> list[str]:
    """Return the strings of a template's actions that hold actions themselves, as those for `tpl` do."""
    actions = actions_in(text) if _NESTED.search(text) else []
    strings = (each for action in actions for each in re.findall(_STRING, action) if "{{" in each)
    return [each[1:-1] if each[0] == "`" else re.sub(r'\\(["\\])', r"\1", each[1:-1]) for each in strings]


def with_actions_blanked(text: str, filler: str) -> str:
    """Return the YAML around the actions, each character in place. An action in a scalar becomes filler."""

    def blanked(match: re.Match[str]) -> str:
        before = _ACTION.sub("", text[text.rfind("\n", 0, match.start()) + 1 : match.start()])
        is_in_scalar = before.strip() or text.startswith(":", match.end())
        has_lines = "\n" in match[0] or "indent" in match[0]
        return re.sub(r"[^\r\n]", filler if is_in_scalar and not has_lines else " ", match[0])

    return _ACTION.sub(blanked, text)


def with_calls_replaced(text: str, hint: re.Pattern[str], replace: Replace) -> str:
    """Return the template with its lines where they were. Only actions that match `hint` are looked at."""

    def rewritten(match: re.Match[str]) -> str:
        action = match[0]
        return _rewritten(action, replace) if hint.search(action) and not _is_comment(action) else action

    return _ACTION.sub(rewritten, text) if hint.search(text) else text


def _is_comment(action: str) -> bool:
    return action[2:].lstrip("- \t\r\n").startswith("/*")


def _rewritten(action: str, replace: Replace) -> str:
    output = []
    tails = [""]  # for each open parenthesis, what must follow the call that is being read
    previous = ""
    for token in _TOKEN.findall(action):
        word = token.strip()
        if word in _AFTER_A_CALL:
            output.append(tails[-1] and f" {tails[-1]} ")
            tails[-1] = ""
            if word == ")" and len(tails) > 1:
                tails.pop()
        elif word == "(":
            tails.append("")
        elif word and (new := replace(word, action)) and (previous in _BEFORE_A_CALL or not new.tail):
            token = new.head
            tails[-1] = new.tail or tails[-1]
        output.append(token)
        previous = word or previous
    return "".join(output)
