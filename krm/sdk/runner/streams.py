"""A function's input as text, and its output in the same shape: a ResourceList, or plain manifests."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Path, Source
from krm.kyaml.edit.comments import with_line_comments
from krm.kyaml.edit.editing import rewrite
from krm.kyaml.edit.layout import Layout
from krm.kyaml.nodes import Map, copy, maps_at
from krm.model.items.comments import LineComments
from krm.model.resources.manifests import is_list, resources_from
from krm.model.resources.resource import Resource
from krm.sdk.runner.wire import Envelope, is_envelope, open_envelope


class Stream:
    """A function's input. Its `items` may be edited, and what the edits leave alone keeps its text."""

    def __init__(self, source: Source) -> None:
        self._layout = Layout(source)
        self.comments = LineComments({source: self._layout})
        documents = self._layout.documents
        self.envelope: Envelope | None = None
        if len(documents) == 1 and is_envelope(documents[0][0]):
            self.envelope = open_envelope(*documents[0])
        originals = self.envelope.items if self.envelope else resources_from(documents, as_written=True)
        if not documents:
            help = (
                "pipe in a ResourceList or manifests; if a command should have made them, see why it failed"
            )
            raise InputError("input-empty", "there is nothing on stdin", help=help)
        self.items = [Resource(copy(each.body), each.at) for each in originals]
        self._originals = dict(zip(self.items, originals, strict=True))

    def text(self, resources: Sequence[Resource], results: Sequence[Map]) -> str:
        """Return the output that holds these resources. Plain manifests have no room for results."""
        lineage = {id(each.body): self._original_body(each) for each in resources}
        if self.envelope:
            fields = {"items": [each.body for each in resources]}
            return self._commented(self._envelope_text(fields, results, lineage), [fields], resources)
        if not resources:
            raise InputError("output-empty", "the function left no resources", help="check its config")
        documents = self._documents(resources, lineage)
        text = self._commented(rewrite(self._layout, documents, lineage), documents, resources)
        # kubectl takes a stream that starts with a brace for JSON alone.
        return f"---\n{text}" if text.startswith("{") and "\n---" in text else text

    def unchanged_text(self, results: Sequence[Map]) -> str:
        """Return the output after a failure: none for plain manifests, which `kubectl apply` would apply."""
        return self._envelope_text({}, results, {}) if self.envelope else ""

    def _envelope_text(self, fields: Map, results: Sequence[Map], lineage: dict[int, Any]) -> str:
        if results and self.envelope:
            fields = fields | {"results": [*self.envelope.results, *results]}
        return rewrite(self._layout, [self._layout.documents[0][0] | fields], lineage)

    def _commented(self, text: str, documents: Sequence[Map], resources: Sequence[Resource]) -> str:
        """Return the text of `documents` with the comments that the function put on the resources in them."""
        if not (written := self.comments.written(resources)):
            return text
        places: dict[int, tuple[int, Path]] = {}
        for number, document in enumerate(documents):
            places[id(document)] = number, ()
            places |= {id(each): (number, ("items", n)) for n, each in enumerate(maps_at(document, "items"))}
        comments = {}
        for (index, path), comment in written.items():
            number, prefix = places[id(resources[index].body)]
            comments[number, prefix + path] = comment
        return with_line_comments(text, comments)

    def _original_body(self, resource: Resource) -> Map | None:
        return self._originals[resource].body if resource in self._originals else None

    def _documents(self, resources: Sequence[Resource], lineage: dict[int, Any]) -> list[Map]:
        """Return the documents, with the items of a `List` back in it. A sole `List` takes new ones too."""
        lists = {
            at.document: document
            for document, at in self._layout.documents
            if type(document) is dict and is_list(Resource(document))
        }
        sole = next(iter(lists), None) if len(self._layout.documents) == 1 else None

        def list_of(resource: Resource) -> int | None:
            original = self._originals.get(resource)
            return original.at.document if original and original.at.path else sole

        documents = []
        for index, group in groupby(resources, list_of):
            bodies = [each.body for each in group]
            if index is None:
                documents += bodies
            else:
                documents.append(lists[index] | {"items": bodies})
                lineage[id(documents[-1])] = lists[index]
        return documents
