"""A "did you mean" help that also holds its two words, from which an editor makes a quick fix."""

from typing import Self


class Suggestion(str):
    """Use it as the `help` of a result or an error. Joined to other text, it is only text."""

    wrong: str
    meant: str

    def __new__(cls, wrong: str, meant: str, text: str = "") -> Self:
        self = super().__new__(cls, text or f'did you mean "{meant}"?')
        self.wrong, self.meant = str(wrong), str(meant)
        return self

    def __reduce__(self) -> tuple[type[Self], tuple[str, str, str]]:
        return type(self), (self.wrong, self.meant, str(self))
