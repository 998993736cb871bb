"""What the author of a function imports. docs/writing-functions.md has a whole example.

The names in `__all__` are public, as are `krm.api` and the modules `admission`, `cluster`, `testing` and
`text`. Every other module is internal.
"""

from typing import TYPE_CHECKING

from krm.base.errors import InputError
from krm.base.suggestion import did_you_mean
from krm.model.entries import Image, Replacement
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

if TYPE_CHECKING:
    from krm.sdk.common.generator_merging import add_generated
    from krm.sdk.common.generators import GeneratorConfig
    from krm.sdk.common.package_configs import KptConfig
    from krm.sdk.runner.program import run
else:

    def __getattr__(name: str) -> object:
        """Import on first use the names that a plain build does not need, in a way that images can follow."""
        if name == "add_generated":
            from krm.sdk.common import generator_merging as module
        elif name == "GeneratorConfig":
            from krm.sdk.common import generators as module
        elif name == "KptConfig":
            from krm.sdk.common import package_configs as module
        elif name == "run":
            from krm.sdk.runner import program as module
        else:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(module, name)


__all__ = [
    "Config",
    "Field",
    "FieldSpec",
    "Function",
    "GeneratorConfig",
    "Image",
    "InputError",
    "KptConfig",
    "Model",
    "Replacement",
    "Resource",
    "ResourceList",
    "Selector",
    "add_generated",
    "default_field_specs",
    "did_you_mean",
    "function",
    "kind_ranks",
    "run",
    "set_fields",
    "set_pairs",
]
