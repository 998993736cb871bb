"""Find the file behind a key of a generated ConfigMap or Secret, so that findings name its lines."""

import os
from contextlib import suppress

from krm.base.errors import InputError
from krm.base.source import Source
from krm.kyaml.nodes import dig
from krm.kyaml.read.reader import read_document
from krm.model.resources.resource import Resource
from krm.orchestrator.load.files import read_file


def generated_from(resource: Resource, key: str, text: str) -> Source | None:
    """Return the key's text under the name of its file, or None if it has none or their lines differ."""
    at = resource.at
    if at.source is None or at.path[:1] not in (("configMapGenerator",), ("secretGenerator",)):
        return None
    with suppress(InputError):
        for entry in dig(read_document(at.source)[0], *at.path, "files") or ():
            name, _, path = str(entry).rpartition("=")
            if key == (name or os.path.basename(path)):
                file = read_file(os.path.abspath(os.path.join(os.path.dirname(at.source.name), path)))
                # Variables may have been filled in since.
                has_same_lines = file.text.count("\n") == text.count("\n")
                return Source(file.name, text.encode()) if has_same_lines else None
    return None
