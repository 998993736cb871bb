"""The table of diagnostic codes. Each module here lists those of one page in docs/diagnostics."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import NamedTuple

from krm.base.errors import Severity


class Code(NamedTuple):
    name: str
    severity: Severity  # by default
    description: str
    page: str = ""

    @property
    def docs_section(self) -> str:
        return f"docs/diagnostics/{self.page}.md#{self.name}"


@cache
def all_codes() -> dict[str, Code]:
    """Return every code by its name."""
    return {
        code.name: code._replace(page=module.name.replace("_", "-"))
        for module in iter_modules(__path__)
        for code in import_module(f"{__name__}.{module.name}").CODES
    }
