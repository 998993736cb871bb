"""What the author of a function imports. docs/writing-functions.md has a whole example.

The names in `__all__` are the project's public Python interface; every other module is internal.
"""

from krm.kyaml.model.errors import InputError
from krm.resources.resource import Resource
from krm.resources.selector import Selector
from krm.sdk.config import Config
from krm.sdk.declaration import Function, function
from krm.sdk.program import run
from krm.sdk.resource_list import ResourceList

__all__ = ["Config", "Function", "InputError", "Resource", "ResourceList", "Selector", "function", "run"]
