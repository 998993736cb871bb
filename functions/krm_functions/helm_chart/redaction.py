"""Keep a chart's values, which often hold passwords, out of what helm says when it fails."""

import base64
import json
import re
from collections.abc import Iterable

from krm.base.source import Source, last_key
from krm.base.spans import replaced
from krm.kyaml.nodes import leaves
from krm.kyaml.read.reader import read_documents
from krm.kyaml.scalars import tag_of, text_of
from krm.model.masking.credentials import names_credential
from krm.model.masking.shapes import is_trivial
from krm.model.masking.texts import credential_spans

_SHORTEST_HIDDEN = 3


def without_values(text: str, files: Iterable[Source], chart_name: str) -> str:
    """Return the text with `<value>` for each value. A file that is not YAML raises, with its line."""
    forms = set()
    for file in files:
        for path, value in leaves([document for document, _ in read_documents(file)]):
            # Hiding "app" or "main" would garble the message, and protect nothing.
            is_ordinary = is_trivial(text_of(value)) and not names_credential(last_key(path))
            if tag_of(value) not in ("bool", "null") and not is_ordinary:
                forms.update(_forms(text_of(value)))
    found = [form for form in forms if len(form) >= _SHORTEST_HIDDEN and form != chart_name and form in text]
    for form in sorted(found, key=len, reverse=True):
        # A short value is hidden only as a word, or "app" would garble "mapping".
        pattern = rf"(?<!\w){re.escape(form)}(?!\w)" if len(form) < 8 else re.escape(form)
        text = re.sub(pattern, "<value>", text)
    return replaced(text, credential_spans(text, ""), lambda _: "<value>")  # a template may rework a value


def _forms(value: str) -> list[str]:
    """Return the ways in which a template or helm commonly prints a value."""
    quoted = json.dumps(value, ensure_ascii=False)[1:-1]
    return [quoted, base64.b64encode(value.encode()).decode(), *map(str.strip, value.splitlines())]
