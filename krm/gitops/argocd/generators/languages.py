"""The two template languages of an ApplicationSet: `{{name}}`, and Go's with `goTemplate: true`."""

import re
from collections.abc import Iterator
from typing import Protocol

from krm.base.errors import InputError
from krm.base.source import Place
from krm.gitops.argocd.generators.spec import ApplicationSetSpec
from krm.gitops.argocd.outline import TAG
from krm.kyaml.nodes import Map


class Language(Protocol):
    is_go: bool

    def render(self, text: str, values: Map, at: Place) -> str:
        """Return `text` with the parameters filled in."""

    def can_render(self, text: str, values: Map, at: Place) -> bool:
        """Return False if rendering would lose a key of `text` that `values` lacks."""

    def keys_in(self, text: str) -> Iterator[str]:
        """Yield the dotted keys that `text` looks up."""


def language_of(spec: ApplicationSetSpec) -> Language:
    if not spec.go_template:
        return TagLanguage()
    from krm.gitops.argocd.generators.go_language import go_language

    return go_language(spec.go_template_options)


class TagLanguage:
    """Templates without `goTemplate`: `{{name}}` looks up a flat key, and stays if that is no string."""

    is_go = False

    def render(self, text: str, values: Map, at: Place) -> str:
        if "{{" not in text or not any("}}" in line.partition("{{")[2] for line in text.split("\n")):
            return text
        if "{{" in text.rpartition("}}")[2]:
            raise InputError("template-invalid", 'the template has a "{{" that is never closed', at)

        def filled(tag: re.Match[str]) -> str:
            value = values.get(tag[1].strip())
            return value if isinstance(value, str) else tag[0]

        return TAG.sub(filled, text)

    def can_render(self, text: str, values: Map, at: Place) -> bool:
        return True

    def keys_in(self, text: str) -> Iterator[str]:
        return (tag.strip() for tag in TAG.findall(text.rpartition("}}")[0] + "}}"))
