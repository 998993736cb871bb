"""What a function has to say: a `Result` is a warning, an error or a note, with its place and its fix."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from krm.kyaml.model.errors import InputError
from krm.kyaml.model.source import Path, Place
from krm.resources.resource import Resource

Severity = Literal["error", "warning", "info"]
# On a resource or a kustomization: the warning codes, separated by commas, not to report for it.
SILENCE = "krm/silence"


class Result(NamedTuple):
    severity: Severity
    code: str
    message: str
    at: Place | None = None
    help: str = ""
    resource: Resource | None = None
    field: Path = ()

    @classmethod
    def from_error(cls, error: InputError, severity: Severity = "error") -> "Result":
        return cls(severity, error.code, error.message, error.at, error.help)

    def __str__(self) -> str:
        position = self.at.position() if self.at else None
        lines = [f"{f'{position}: ' if position else ''}{self.severity}[{self.code}]: {self.message}"]
        if self.help:
            lines += f"help: {self.help}".split("\n")
        return "\n  ".join(map(printable, lines))


def printable(text: str) -> str:
    """Keep users' text from starting a line of its own or steering the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def silenced_codes(annotations: Mapping[str, str]) -> list[str]:
    return annotations.get(SILENCE, "").replace(",", " ").split()
