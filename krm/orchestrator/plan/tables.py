"""The field tables of a layer. They flow upwards, from a base to its overlays."""

from collections.abc import Iterable

from krm.base.source import Source
from krm.kyaml.nodes import require_string_keys, to_yaml11_data
from krm.kyaml.read.reader import read_document
from krm.model.schema.default_fields import default_tables
from krm.model.schema.field_tables import FieldTables
from krm.model.typed.decoding import decode_known_fields


def configured_tables(configurations: Iterable[Source]) -> FieldTables:
    """Return the default tables, with what the files under `configurations:` add."""
    added = None
    for source in configurations:
        added = (added or FieldTables()).merged(_read_tables(source))
    return default_tables().merged(added) if added else default_tables()


def _read_tables(source: Source) -> FieldTables:
    """Read the field specs of a file under `configurations:`.

    As in kustomize, a number will do for a path, but no field may be unknown or repeated.
    """
    from krm.model.typed.unquoted_values import require_quoted

    document, at = read_document(source)
    require_string_keys(document)
    document = to_yaml11_data(document)
    require_quoted(document, at, ("group", "version", "kind"))
    return decode_known_fields(FieldTables, document, at)


def merged_tables(tables: FieldTables | None, added: FieldTables | None) -> FieldTables:
    """Return both sets merged. A merge can drop specs, so only one of the defaults alone is skipped."""
    defaults = default_tables()
    if added is None or (added is defaults and (tables is None or tables is defaults)):
        return tables or defaults
    return (tables or FieldTables()).merged(added)
