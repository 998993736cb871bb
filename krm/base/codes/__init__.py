"""The diagnostic codes. Each is declared once, by its section in docs/diagnostics, which `pages` links to:

    ### image-unmatched

    **warning**, unmatched

    No container uses the image. ...

The line below the heading gives the default severity and the traits, which are the fields of `Code`.
"""

import os
import re
from functools import cache
from typing import Any, NamedTuple

from krm.base.errors import Severity

PAGES = os.path.join(os.path.dirname(__file__), "pages")
_SECTION = re.compile(r"^### (\S+)\n\n\*\*(error|warning|info)\*\*(.*)\n\n((?s:.*?))(?=^##|\Z)", re.MULTILINE)


class Code(NamedTuple):
    """A code and its traits. docs/diagnostics/README.md tells users what each trait means."""

    name: str
    severity: Severity = "warning"
    text: str = ""
    """The section's Markdown. Empty for the code of a third-party function."""
    page: str = ""
    out_of_sight: bool = False
    one_cause: bool = False
    habit: bool = False
    silenceable: bool = False
    traced: bool = False
    withdrawn_if: str = ""
    error_in_check: bool = False
    note_in_check: bool = False
    often_meant: bool = False
    stands_alone: bool = False
    unmatched: bool = False
    dangling: bool = False
    undeployed: bool = False
    omission: bool = False
    by_selector: bool = False
    surplus: bool = False
    note_unless_pruned: bool = False
    hides_values: bool = False
    warning_in_a_component: bool = False
    warning_under_a_controller: bool = False
    replaces: tuple[str, ...] = ()

    @property
    def severity_in_check(self) -> Severity:
        return "error" if self.error_in_check else self.severity

    @property
    def description(self) -> str:
        """The first paragraph, on one line."""
        return " ".join(self.text.partition("\n\n")[0].split())

    @property
    def summary(self) -> str:
        """The first sentence."""
        return re.split(r"(?<=\.) (?=[A-Z`])", self.description, maxsplit=1)[0]

    @property
    def docs_section(self) -> str:
        return f"docs/diagnostics/{self.page}#{self.name}"

    @property
    def page_path(self) -> str:
        """The page as a file of this installation."""
        return os.path.join(PAGES, self.page)


def code_named(name: str) -> Code:
    """Return a code's declaration. A third-party function's code has no traits."""
    return all_codes().get(name) or Code(name)


@cache
def all_codes() -> dict[str, Code]:
    codes = {}
    for page in sorted(os.listdir(PAGES)):
        with open(os.path.join(PAGES, page), encoding="utf-8") as file:
            for name, severity, traits, text in _SECTION.findall(file.read()):
                codes[name] = Code(name, severity, text.strip(), page, **_parse_traits(traits))
    return codes


def _parse_traits(line: str) -> dict[str, Any]:
    flags, _, replaced = line.partition(", replaces ")
    traits: dict[str, Any] = {"replaces": tuple(replaced.split())}
    for flag in filter(None, flags.split(", ")):
        name, _, condition = flag.partition(" if ")
        traits[f"{name}_if" if condition else name.replace(" ", "_")] = condition or True
    return traits
