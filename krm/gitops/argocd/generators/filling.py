"""Fill parameters into every string of a template, and remember which lines gave each result."""

import re
from typing import Any

from krm.base.source import Path, Place
from krm.base.suggestion import did_you_mean, nearest
from krm.gitops.argocd.generators.languages import Language
from krm.gitops.argocd.generators.parameters import Parameters, flattened
from krm.model.items.results import Result

_KEY = r"\.?[A-Za-z_][-\w./\[\]]*"
# Fields that may hold templates for another tool, such as `{{pod}}` in a dashboard.
_FREE_TEXT = frozenset(
    ["values", "valuesObject", "parameters", "patches", "annotations", "commonAnnotations"]
)
_GENERATED_ROOTS = ("values", "metadata", "path")


class Filler:
    """Fills in one set of parameters."""

    def __init__(self, language: Language, parameters: Parameters, results: list[Result]) -> None:
        self.language = language
        self.parameters = parameters
        self.results = results
        self.origins: dict[Path, Place] = {}
        self.filled_later: set[Path] = set()
        """The last two keys of the maps in which a text that needs an unknown parameter stays as it is."""

    def fill(self, data: Any, at: Place, path: Path = ()) -> Any:
        """Return a copy of JSON's data with each string and key rendered. As in Argo CD, nulls are lost."""
        if isinstance(data, str):
            return self.fill_text(data, at, path) if "{{" in data else data
        if type(data) is list:
            return [self.fill(each, at, (*path, index)) for index, each in enumerate(data)]
        if type(data) is not dict:
            return data
        if path[-2:] in self.filled_later:
            return {
                key: self.fill(text, at, (*path, key)) if self._can_fill(text, at) else text
                for key, text in data.items()
            }
        return {
            self.fill(key, at, (*path, key)): self.fill(value, at, (*path, key))
            for key, value in data.items()
            if value is not None
        }

    def _can_fill(self, text: Any, at: Place) -> bool:
        return isinstance(text, str) and self.language.can_render(text, self.parameters.values, at)

    def fill_text(self, text: str, at: Place, path: Path = ()) -> str:
        place = at.child(*path)
        filled = self.language.render(text, self.parameters.values, place)
        keys = list(self.language.keys_in(text))
        written = [self.parameters.place_of(key) for key in keys if self.parameters.values.get(key) != ""]
        if "\n" not in text.strip() and any(written):
            self.origins[path] = next(filter(None, reversed(written)))
        if self.language.is_go:
            if filled.count("<no value>") > text.count("<no value>"):
                self._report_no_value(keys, place)
            return filled
        for key in keys:
            if not isinstance(self.parameters.values.get(key), str) and self._is_meant_as_key(key, place):
                self._report_unfilled(key, place)
        return filled

    def _is_meant_as_key(self, key: str, place: Place) -> bool:
        if not re.fullmatch(_KEY, key):
            return False
        if not _FREE_TEXT.intersection(place.path) and place.path[-1:] != ("templatePatch",):
            return True
        name = key.removeprefix(".")
        root, dot, _ = name.partition(".")
        return bool(dot and root in _GENERATED_ROOTS) or bool(nearest(name, self.parameters.values, 0.85))

    def _report_unfilled(self, key: str, place: Place) -> None:
        if key.startswith("."):
            help = 'the leading dot needs "goTemplate: true"'
        elif key in self.parameters.values:
            help = "its value is not a string: put that in quotes"
        else:
            help = did_you_mean(key, self.parameters.values)
        self._report(f'no parameter fills "{{{{{key}}}}}", so it stays as it is written', place, help)

    def _report_no_value(self, keys: list[str], place: Place) -> None:
        known = flattened(self.parameters.values)
        missing = [key for key in keys if not any(f"{each}.".startswith(f"{key}.") for each in known)]
        subject = f'".{missing[0]}"' if len(set(missing)) == 1 else "a key of this template"
        help = did_you_mean(missing[0], known) if len(set(missing)) == 1 else ""
        help = help or "with goTemplateOptions: [missingkey=error], Argo CD would stop here"
        self._report(f'no parameter fills {subject}, so it becomes "<no value>"', place, help)

    def _report(self, message: str, place: Place, help: str) -> None:
        origin = f"the parameters come from {self.parameters.at.position()}"
        help = help + f"\n{origin}" if help else origin
        self.results.append(Result("warning", "argocd-key-unfilled", message, place, help))
