"""What the author of a function imports. docs/writing-functions.md has a whole example.

The names in `__all__` are the project's public Python interface; every other module is internal.
"""

from krm.declaration.config import Config
from krm.declaration.function import Function, function
from krm.items.resource_list import ResourceList
from krm.kyaml.model.errors import InputError
from krm.resources.resource import Resource
from krm.resources.selector import Selector
from krm.runner.program import run

__all__ = ["Config", "Function", "InputError", "Resource", "ResourceList", "Selector", "function", "run"]
