"""What a function has to say: a `Result` is a warning, an error or a note, with its place and its fix."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from krm.base.errors import InputError, Severity
from krm.base.source import Path, Place
from krm.model.masking.notes import current_notes, mentions_secret, note_texts
from krm.model.resources.annotation_names import SILENCE
from krm.model.resources.resource import Resource


class Result(NamedTuple):
    severity: Severity
    code: str
    message: str
    at: Place | None = None
    help: str = ""
    resource: Resource | None = None
    field: Path = ()
    related: tuple[Path, ...] = ()
    """Further fields of the resource that the result is about."""
    cause: str = ""
    """Results with the same code and cause are reported as one. The text is never shown."""
    silenced: Sequence[str] = ()
    """The codes in `krm/silence` on the kustomization and the unit that the result comes from."""
    proposed: str = ""
    """The value that the field was meant to get. The result is withdrawn if a later step writes that."""
    is_suspicion: bool = False
    """Whether this is often meant, so that it is only a note in a plain check of a large repository."""
    destination: str = ""
    """The cluster that the resource is sent to, if that is not its controller's own."""

    @classmethod
    def from_error(cls, error: InputError, severity: Severity = "error") -> "Result":
        return cls(severity, error.code, error.message, error.at, error.help, cause=error.cause)

    @classmethod
    def about(
        cls, resource: Resource, field: Path, code: str, message: str, help: str = "", cause: str = ""
    ) -> "Result":
        """Return a warning at the place of a resource's field."""
        return cls("warning", code, message, resource.place_of(field), help, resource, field, cause=cause)

    def silenced_by(self, annotations: Mapping[str, str]) -> "Result":
        """Return the result as one that comes from the kustomization or unit with these annotations."""
        codes = silenced_codes(annotations)
        return self._replace(silenced=(*self.silenced, *codes)) if codes else self

    def masked(self) -> "Result":
        """Return the result with no credential in its message and help. Printing it does this too."""
        has_secrets = not current_notes().is_empty or mentions_secret(self.at.source if self.at else None)
        if not (has_secrets or self.field):
            return self
        from krm.model.masking.messages import mask_message

        note_texts([self.resource] if self.resource else ())
        body = self.resource.body if self.resource else None
        message, help = mask_message([self.message, self.help], self.at, body, self.field)
        is_unchanged = (message, help) == (self.message, self.help)
        return self if is_unchanged else self._replace(message=message, help=help)

    def __str__(self) -> str:
        position, shown = self.at.position() if self.at else None, self.masked()
        lines = [f"{f'{position}: ' if position else ''}{self.severity}[{self.code}]: {shown.message}"]
        if shown.help:
            lines += f"help: {shown.help}".split("\n")
        return "\n  ".join(map(printable, lines))


def with_twins(
    resources: Sequence[Resource], results: Sequence[Result], *, only_metadata: bool = True
) -> tuple[list[Resource], list[Result]]:
    """Return a build's output for one more user, who by default may edit only the objects' `metadata`."""
    twins = {each: each.copy(only_metadata=only_metadata) for each in resources}
    moved = [
        each._replace(resource=twins[each.resource]) if each.resource in twins else each for each in results
    ]
    return list(twins.values()), moved


def printable(text: str) -> str:
    """Return users' text escaped, so that it starts no line, steers no terminal and commands no CI runner."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    if text.lstrip().startswith("::"):
        text = text.replace(":", "\\x3a", 1)
    # GitHub Actions and Azure Pipelines obey these anywhere in a line.
    return text.replace("##[", "##\\x5b").replace("##vso[", "##vso\\x5b")


def silenced_codes(annotations: Mapping[str, str]) -> list[str]:
    return annotations.get(SILENCE, "").replace(",", " ").split()
