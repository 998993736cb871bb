"""What the author of a function imports. docs/writing-functions.md has a whole example.

The names in `__all__`, `krm.sdk.testing` and `krm.api` are public; every other module is internal.
"""

from krm.base.errors import InputError, did_you_mean
from krm.model.items.resource_list import ResourceList
from krm.model.resources.fieldspec import Field, FieldSpec
from krm.model.resources.resource import Resource
from krm.model.resources.selector import Selector
from krm.model.schema.default_fields import default_field_specs
from krm.model.schema.kind_order import kind_ranks
from krm.model.typed.model import Model
from krm.sdk.common.string_maps import set_fields, set_pairs
from krm.sdk.declaration.config import Config
from krm.sdk.declaration.function import Function, function
from krm.sdk.runner.program import run

__all__ = [
    "Config",
    "Field",
    "FieldSpec",
    "Function",
    "InputError",
    "Model",
    "Resource",
    "ResourceList",
    "Selector",
    "default_field_specs",
    "did_you_mean",
    "function",
    "kind_ranks",
    "run",
    "set_fields",
    "set_pairs",
]
