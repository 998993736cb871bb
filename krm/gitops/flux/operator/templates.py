"""The Flux Operator's dialect of Go templates: `<< inputs.tenant | slugify >>`."""

import re
import unicodedata
from functools import cached_property
from typing import TYPE_CHECKING, Any

from krm.base.source import Place
from krm.kyaml.nodes import Map, copy
from krm.kyaml.write.writer import format_canonical

if TYPE_CHECKING:
    from krm.gitops.core.go_templates import GoTemplates

_LONGEST_SLUG = 63
_SPELLED_OUT = str.maketrans({"&": "and", "@": "at", "ß": "ss", '"': "", "'": "", "\u2019": ""})


class Templates:
    def __init__(self) -> None:
        self._inputs: Map = {}

    def render(self, text: str, inputs: Map, at: Place) -> str:
        if "<<" not in text:
            return text
        self._inputs = copy(inputs)  # `set` and `merge` write into it
        return self._engine.render(text, None, at)

    @cached_property
    def _engine(self) -> "GoTemplates":
        from krm.gitops.core.go_templates import GoTemplates, slim_sprig_functions

        own: dict[str, Any] = {"inputs": lambda: self._inputs, "slugify": slugify}
        own |= dict.fromkeys(("toYaml", "mustToYaml"), _to_yaml)
        return GoTemplates({**slim_sprig_functions(), **own}, delimiters=("<<", ">>"), missing_key="error")


def slugify(text: str) -> str:
    """Return the text as a label's value: lower case, with dashes between words, and cut at a word."""
    letters = unicodedata.normalize("NFKD", text.translate(_SPELLED_OUT))
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter)).lower()
    slug = re.sub("[^a-z0-9_]+", "-", plain).strip("-_")
    if len(slug) <= _LONGEST_SLUG:
        return slug
    return slug[: _LONGEST_SLUG + 1].rpartition("-")[0] or slug[:_LONGEST_SLUG]


def _to_yaml(value: Any) -> str:
    """Return the value as YAML. Unlike Helm's `toYaml`, the operator's keeps the final newline."""
    return format_canonical([value]).removesuffix("...\n")
