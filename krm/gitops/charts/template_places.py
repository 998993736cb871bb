"""Point what is said of a unit that a chart prints at the template of that unit."""

import re
from collections.abc import Iterable

from krm.base.source import Place, Position, Source
from krm.gitops.charts.origins import template_for
from krm.gitops.charts.release import Release
from krm.model.resources.resource import Resource


def place_in_templates(declarations: Iterable[Resource], release: Release) -> None:
    for number, each in enumerate(declarations):
        if (template := template_for(release, each)) and template.at.source:
            each.at = PlaceInTemplate.of_object(template.at.source, number, each.kind, each.name)


class PlaceInTemplate(Place):
    """A field of an object that a chart prints. A template is not YAML, so its keys are found as text."""

    __slots__ = ()

    @classmethod
    def of_object(cls, template: Source, number: int, kind: str, name: str) -> "PlaceInTemplate":
        """Return the start of the template's document for an object. `number` tells it from its siblings."""
        text, line, candidates = template.data.decode(errors="replace"), 1, []
        for document in re.split(r"(?m)^(?=---)", text):
            if re.search(rf"""(?m)^kind: *["']?{kind}\b""", document):
                spells_name = re.search(rf"""(?m)^  name: *["']?{re.escape(name)}["']?\s*$""", document)
                has_computed_name = re.search(r"(?m)^  name:.*\{\{", document)
                candidates.append((not spells_name, not has_computed_name, line))
            line += document.count("\n")
        return cls(template, number, mark=(min(candidates)[2] if candidates else 1, 1))

    def child(self, *path: str | int) -> Place:
        return PlaceInTemplate(self.source, self.document, self.path + path, self.mark)

    def position(self) -> Position | None:
        assert self.source and self.mark
        text = self.source.data.decode(errors="replace")
        offset = sum(len(line) + 1 for line in text.split("\n")[: self.mark[0] - 1])
        end = text.find("\n---", offset)
        for key in filter(lambda part: isinstance(part, str), self.path):
            pattern = re.compile(rf"(?<![^\s{{,]){re.escape(str(key))}:")
            if not (found := pattern.search(text, offset, end if end > 0 else len(text))):
                break
            offset = found.start()
        return Position(
            self.source.name, text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
        )
