"""Bases for the configs of functions that edit more of a kpt package than its deployed objects."""

from typing import ClassVar

from krm.model.resources.resource import Resource
from krm.sdk.declaration.config import Config

CONFIG_GROUPS = ("krm", "kpt.dev", "fn.kpt.dev", "kustomize.config.k8s.io")


class TargetingConfig(Config):
    """A config that names its own targets, which may be local-config items."""


class KptConfig(Config):
    """The config of a function of kpt's catalog.

    Such a function edits the Kptfile and function configs like any other item. References follow only
    what it renames with `ResourceList.rename`, and two items may share an id.
    """

    skips_local_config: ClassVar[bool] = False
    # A list or a map in a ConfigMap's data stands for its YAML text, and is no mistake.
    takes_yaml_values: ClassVar[bool] = False


def is_deployed(item: Resource) -> bool:
    return not item.is_local_config and item.group not in CONFIG_GROUPS
