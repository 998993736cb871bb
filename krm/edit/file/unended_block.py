"""Let lines follow a block scalar that ends its file without a line break, as many editors save it.

Such a string has no final line break, and would gain one. Written with `|-`, it stays as it is.
"""

import re
from typing import NamedTuple

from krm.edit.file.rewriting import scalar_events
from krm.kyaml.edit.layout import Layout

_HEADER = re.compile(r"([|>])([1-9+-]*)")


class UnendedBlock(NamedTuple):
    """The end of a text, from the block's header on."""

    written: str
    stripped: str

    @classmethod
    def of(cls, layout: Layout) -> "UnendedBlock | None":
        last = next(reversed(scalar_events(layout)), None)
        if last is None or last.style not in ("|", ">") or not last.text or last.text.endswith("\n"):
            return None
        header = _HEADER.search(layout.text, last.start)
        if header is None or "-" in header[2]:
            return None
        stripped = f"{header[1]}{header[2].replace('+', '')}-{layout.text[header.end() :]}"
        return cls(layout.text[header.start() :], stripped)

    def strip(self, text: str) -> str:
        """Return the text with `-` in the block's header."""
        return text.removesuffix(self.written) + self.stripped

    def restore(self, text: str) -> str:
        """Return the text with the header as it was written, if the block still ends it."""
        return text.removesuffix(self.stripped) + self.written if text.endswith(self.stripped) else text
