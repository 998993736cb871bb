"""What the author of a function imports. docs/writing-functions.md has a whole example.

The names in `__all__`, `krm.sdk.testing` and `krm.api` are public; every other module is internal.
"""

from krm.common.string_maps import set_fields, set_pairs
from krm.declaration.config import Config
from krm.declaration.function import Function, function
from krm.items.resource_list import ResourceList
from krm.kyaml.model.errors import InputError, did_you_mean
from krm.kyaml.model.typed import Model
from krm.resources.fieldspec import Field, FieldSpec
from krm.resources.resource import Resource
from krm.resources.selector import Selector
from krm.runner.program import run
from krm.schema.default_fields import default_field_specs
from krm.schema.kind_order import kind_ranks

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
