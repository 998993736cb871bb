"""Write edited data back into its YAML text, keeping comments, order, quotes, style and anchors.

    rewrite_document("replicas: 1  # for now\\n", {"replicas": 3})    # "replicas: 3  # for now\\n"

Edits are spliced into the old text, and the result is read back. If it does not give the new data, the
smallest entries at fault are written afresh, and failing that the whole text.
"""

from collections.abc import Sequence
from typing import Any

from krm.base.errors import BadAlias, InputError
from krm.base.source import Source
from krm.kyaml.edit.comparing import Lineage, predecessors, same
from krm.kyaml.edit.fragments import USUAL_INDENTS, Indents
from krm.kyaml.edit.layout import Layout
from krm.kyaml.edit.splicing import STAND_IN, Check, Sealed, Splicer
from krm.kyaml.read.reader import read_documents
from krm.kyaml.write.writer import format_faithful


def rewrite_document(text: str, document: Any) -> str:
    """The text of one document, changed as little as it takes to read as `document`."""
    return rewrite(Layout.of_text(text), [document], {})


def rewrite(
    layout: Layout, documents: Sequence[Any], lineage: Lineage, indents: Indents = USUAL_INDENTS
) -> str:
    """The text of `layout`, changed to read as `documents`.

    `lineage` says which old document or list element a new one continues. The rest is told by content.
    """
    if same([document for document, _ in layout.documents], list(documents)):
        return layout.text
    for check_entries in (None, _entry_reads_as):
        pieces = _draft(layout, documents, lineage, check_entries, indents)
        if _read_back(pieces, documents):
            return "".join(pieces)
    return format_faithful(documents)


def _draft(
    layout: Layout, documents: Sequence[Any], lineage: Lineage, check: Check | None, indents: Indents
) -> list[str]:
    # With a last line break, every entry ends in one and can be followed by another.
    is_unended = not layout.text.endswith("\n")
    splicer = Splicer(layout.text, lineage, check, indents)
    if is_unended:
        splicer.text += splicer.newline
    text, pieces = splicer.text, splicer.pieces
    old = [document for document, _ in layout.documents]
    bounds = [0, *(root.start for root in layout.roots[1:]), len(text)]
    for index, document in zip(predecessors(old, documents, lineage), documents, strict=True):
        count = len(pieces)
        if index is not None:
            start, stop = bounds[index : index + 2]
            if count and not text.startswith("---", start):
                splicer.write("---\n")
            elif index and not count and text.startswith("---\n", start):
                start += len("---\n")
            fits = splicer.document(layout.roots[index].node, old[index], document, start, stop)
            if fits and (check is None or _read_back(pieces[count:], [document])):
                continue
            del pieces[count:]
        splicer.write(("---\n" if count else "") + format_faithful([document]))
    if is_unended and old:
        while pieces and not pieces[-1]:
            pieces.pop()
        pieces[-1:] = [piece.removesuffix(splicer.newline) for piece in pieces[-1:]]
    return pieces


def _read_back(pieces: list[str], documents: Sequence[Any], *, if_alias_unknown: bool = False) -> bool:
    text = "".join([piece.stand_in if type(piece) is Sealed else piece for piece in pieces])
    try:
        found = read_documents(Source("", text.encode()))
    except InputError as error:
        return if_alias_unknown and isinstance(error, BadAlias)
    return same([document for document, _ in found], list(documents), STAND_IN)


def _entry_reads_as(pieces: list[str], documents: Sequence[Any]) -> bool:
    """Return whether the edited text of one entry parses as intended.

    An entry with an alias to an anchor outside it is left to the check of a larger part.
    """
    return _read_back(pieces, documents, if_alias_unknown=True)
