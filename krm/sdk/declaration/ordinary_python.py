"""Let the body of a function from outside krm read and write ordinary Python values.

Built-in functions work on documents as they are, which spares every step of a build two walks over them.
"""

from collections.abc import Callable
from typing import Any

from krm.base.errors import ProgrammingError
from krm.model.items.resource_list import ResourceList
from krm.model.typed.model import Model, fields_of, is_part_of_krm
from krm.model.typed.python_values import Containers, expose_numbers, to_document
from krm.sdk.declaration import misuse
from krm.sdk.declaration.config import Config
from krm.sdk.declaration.duplicates import separate_duplicates


def run_body(body: Callable[[ResourceList, Any], None], items: ResourceList, config: Config) -> None:
    """Run the body, and then turn whatever it left in the resources into documents."""
    known: Containers = {}
    for resource in (*items, *items.read_only):
        expose_numbers(resource.body, known)
    originals = {resource: resource.original for resource in items}
    identities = {resource: misuse.identity_of(resource) for resource in originals}
    earlier_results = len(items.results)
    body(items, _own_copy(config))
    for resource in (*items, *items.read_only):
        try:
            resource.body = to_document(resource.body, known)
        except ProgrammingError as error:
            error.message, error.at = f"{resource}: {error.message}", resource.at
            raise
    misuse.report_assigned_identities(items, identities)
    misuse.report_unknown_severities(items, items.results[earlier_results:])
    separate_duplicates(items, originals)


def _own_copy(value: Any) -> Any:
    """Return a copy of a config for the body to edit, since a step can run many times."""
    if isinstance(value, Model) and not is_part_of_krm(type(value)):
        copies = {}
        for field in fields_of(type(value)):
            old = getattr(value, field.attribute, None)
            if old is not None and (field.attribute in vars(value) or type(old) in (dict, list)):
                copies[field.attribute] = _own_copy(old)
        return value.replace(**copies)
    if type(value) is dict:
        return {key: _own_copy(each) for key, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_own_copy, value))
    return expose_numbers(value, {})
