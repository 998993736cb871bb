"""Go's text/template with sprig, as controllers use it. Importing this costs 0.2 s, so do it late.

    templates = GoTemplates(sprig_functions() | {"toYaml": to_yaml}, missing_key="error")
    templates.render("{{ .name | upper }}", {"name": "shop"}, at)    # "SHOP"

A template arrives with a pull request. It reaches no environment, network or Python attribute, and one
that runs away is stopped.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from itertools import pairwise
from typing import Any

import gotpl
from gotpl.funcs import slim_sprig, sprig
from gotpl.parse.lexer import lex
from gotpl.parse.tokens import TokenKind
from gotpl.runtime.sync_vm import _builtin_functions
from gotpl.runtime.values import INVALID, UNTYPED_NIL

from krm.base.errors import InputError, TemplateError, UnpredictableTemplate
from krm.base.source import Place
from krm.base.suggestion import did_you_mean

Functions = dict[str, Callable[..., Any]]

# Characters of a template, of its output and of any value on the way. A list element counts as eight.
MOST_CHARACTERS = 4_000_000
# Turns of `range` in one rendering, and likewise calls of functions.
MOST_STEPS = 200_000
_ELEMENT_SIZE = 8
_BUDGET = gotpl.ExecutionBudget(MOST_CHARACTERS, MOST_STEPS, 100, MOST_STEPS)

_PIPED = "krmPiped"
_READ_THE_MACHINE = ("env", "expandenv", "getHostByName")
_UNPREDICTABLE = re.compile(r"now|ago|rand[A-Z].*|gen[A-Z].*|uuidv4|shuffle|bcrypt|htpasswd|encryptAES")
# The size of the result, for functions that would fill the memory before it could be measured.
_PREDICTED_SIZES: dict[str, Callable[..., int]] = {
    "repeat": lambda count, text: count * len(text),
    "indent": lambda width, text: width * (text.count("\n") + 1),
    "nindent": lambda width, text: width * (text.count("\n") + 1),
    "replace": lambda old, new, text: text.count(old) * len(new),
    "until": lambda count: abs(count) * _ELEMENT_SIZE,
    "untilStep": lambda start, stop, step: abs((stop - start) // (step or 1)) * _ELEMENT_SIZE,
    "seq": lambda *numbers: (max(1, *numbers) - min(1, *numbers)) * _ELEMENT_SIZE,
}


def sprig_functions() -> Functions:
    """Return sprig's functions, less those that read the environment or the network."""
    return {name: each for name, each in sprig.text_func_map().items() if name not in _READ_THE_MACHINE}


def slim_sprig_functions() -> Functions:
    """Return the hermetic functions of slim-sprig."""
    return slim_sprig.hermetic_text_func_map()


class GoTemplates:
    """One dialect of templates. Keep it: it compiles each text once."""

    def __init__(
        self,
        functions: Mapping[str, Callable[..., Any]],
        *,
        delimiters: tuple[str, str] = ("{{", "}}"),
        missing_key: gotpl.MissingKeyMode = "default",
    ) -> None:
        builtins = {name: each for name, each in _builtin_functions("go").items() if name != "call"}
        equal = builtins["eq"]
        builtins["eq"] = lambda first, *others: any(_is_equal(equal, first, other) for other in others)
        builtins["ne"] = lambda first, other: not _is_equal(equal, first, other)
        builtins[_PIPED] = lambda value=None: value
        self._functions: Mapping[str, Callable[..., Any]] = {
            name: _guarded(name, function) for name, function in (builtins | dict(functions)).items()
        }
        self._delimiters = delimiters
        self._missing_key: gotpl.MissingKeyMode = missing_key
        self._compiled: dict[str, gotpl.Template] = {}
        self._sandbox = gotpl.SandboxPolicy(
            allow_functions=self._functions,
            allow_attributes=("Major", "Minor", "Patch"),  # of what `semver` returns
            allow_methods=("Prerelease", "Metadata", "Original", "Compare"),
            max_template_chars=MOST_CHARACTERS,
            default_budget=_BUDGET,
        )

    def render(self, text: str, data: Any, at: Place | None) -> str:
        """Return `text` rendered with `data`, which is of JSON's types. Errors point to `at`."""
        if self._delimiters[0] not in text:
            return text
        with self._reporting(text, at):
            return self._compile(text).render(data)

    def require_valid(self, text: str, at: Place | None) -> None:
        """Raise for a template that fails whatever the data."""
        with self._reporting(text, at):
            self._compile(text)

    @contextmanager
    def _reporting(self, text: str, at: Place | None) -> Iterator[None]:
        try:
            yield
        except gotpl.TemplateError as error:
            raise self._input_error(error, text, at) from None
        except RecursionError:
            raise InputError("limit-exceeded", "the template nests too deeply", at) from None

    def _compile(self, text: str) -> gotpl.Template:
        if text not in self._compiled:
            template = self._compiled[text] = gotpl.Template(
                self._rewritten_for_gotpl(text),
                delimiters=self._delimiters,
                functions=self._functions,
                missing_key=self._missing_key,
                sandbox=self._sandbox,
            )
            self._functions = template.functions  # their signatures are now read, which takes long
        return self._compiled[text]

    def _rewritten_for_gotpl(self, text: str) -> str:
        """Return `text` with `(inputs).name` for `inputs.name`, which Go reads and gotpl does not.

        gotpl also pipes nothing on if `index` finds nothing, so a further step makes a nil of that.
        """
        (left, right), has_index = self._delimiters, "index" in text
        data, parts, done = text.encode(), [], 0  # a token's range counts bytes
        for token, following in pairwise(lex(text, left_delimiter=left, right_delimiter=right)):
            if token.kind is TokenKind.IDENTIFIER and following.kind is TokenKind.FIELD:
                parts += [data[done : token.start], f"({token.value})".encode()]
                done = token.end
            elif token.kind is TokenKind.PIPE and has_index:
                parts += [data[done : token.end], f" {_PIPED} |".encode()]
                done = token.end
        return b"".join([*parts, data[done:]]).decode()

    def _input_error(self, error: gotpl.TemplateError, text: str, at: Place | None) -> InputError:
        failure = self._failure(error, at)
        failure.without_line = failure.message
        if (line := getattr(error, "line", None)) and "\n" in text.strip():
            failure.line, failure.message = line, f"line {line} of {failure.message}"
        return failure

    def _failure(self, error: gotpl.TemplateError, at: Place | None) -> TemplateError:
        cause = getattr(error, "message", None) or str(error).split(": ", 1)[-1]
        if isinstance(error.__cause__, UnpredictableTemplate):
            return UnpredictableTemplate(error.__cause__.code, f"the template {error.__cause__.message}", at)
        if isinstance(error, gotpl.BudgetExceededError) or "character limit" in cause:
            message = f"the template needs more than {MOST_STEPS:,} steps or {MOST_CHARACTERS:,} characters"
            return TemplateError("limit-exceeded", message, at)
        help = ""
        if found := re.fullmatch(r"missing key or attribute '(.*)'", cause):
            cause = f'there is no key "{found[1]}"'
        elif found := re.fullmatch(r"\w+ '(.*)' is not allowed", cause):
            cause = f'"{found[1]}" is looked up in a value that is not a map'
        elif found := re.match(r"function ['\"](\w+)['\"] (is )?not defined", cause):
            help = did_you_mean(found[1], self._functions, f'a key needs a dot: ".{found[1]}"')
        verb = "does not parse" if isinstance(error, gotpl.TemplateSyntaxError) else "fails"
        return TemplateError("template-invalid", f"the template {verb}: {cause}", at, help)


def _guarded(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """Return `function`, made to refuse a result that is too large or cannot be predicted."""
    predict_size = _PREDICTED_SIZES.get(name)
    is_unpredictable = _UNPREDICTABLE.fullmatch(name)
    nil = UNTYPED_NIL if name.startswith("print") else None  # a missing key is nil to a function

    @wraps(function)
    def call(*arguments: Any) -> Any:
        if is_unpredictable:
            message = f'calls "{name}", whose result differs from run to run'
            raise UnpredictableTemplate("template-unpredictable", message)
        if predict_size and arguments and predict_size(*arguments) > MOST_CHARACTERS:
            raise gotpl.BudgetExceededError(name)
        result = function(*(nil if _is_nil(each) else each for each in arguments))
        if _is_too_large(result):
            raise gotpl.BudgetExceededError(name)
        return result

    return call


def _is_nil(value: Any) -> bool:
    return value is None or value is INVALID or value is UNTYPED_NIL


def _is_equal(equal: Callable[..., Any], left: Any, right: Any) -> bool:
    """Compare as Go does, for which a missing key is unequal to any value. gotpl would refuse."""
    return _is_nil(left) == _is_nil(right) and bool(equal(left, right))


def _is_too_large(value: Any) -> bool:
    """Return whether a value is past the limit when each shared part counts as often as it is used."""
    size, pending = 0, [value]
    while pending and size <= MOST_CHARACTERS:
        part = pending.pop()
        if isinstance(part, str):
            size += len(part)
        elif isinstance(part, (dict, list)):
            size += len(part) * _ELEMENT_SIZE
            pending += part.values() if isinstance(part, dict) else part
    return size > MOST_CHARACTERS
