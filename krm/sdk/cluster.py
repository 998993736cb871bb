"""What the author of a check across objects imports beside `krm.sdk`. docs/cluster-checks.md has an example.

The helpers read `Resource.body` in place, so a check copies nothing and must edit nothing.
"""

from collections.abc import Sequence

from krm.apiserver.formats import parse_quantity
from krm.base.source import Path, Place, Source
from krm.base.suggestion import Suggestion, nearest, typo_of
from krm.kyaml.nodes import dig, maps_at, text_at, texts_with
from krm.kyaml.read.reader import read_documents
from krm.model.cluster.claims import Claim, claims_of
from krm.model.cluster.guessed_references import guessed_references
from krm.model.cluster.injected_variables import INJECTOR_KINDS, may_inject_variables
from krm.model.cluster.keys import BUILT_IN_NAMESPACES, Key
from krm.model.cluster.made_objects import is_copied_elsewhere, is_filled_in_the_cluster, made_secrets
from krm.model.cluster.pods import PodTemplate, matches_labels, pod_template
from krm.model.cluster.reference_fields import ReferenceField
from krm.model.cluster.references import Reference, is_cluster_scoped, references_of, target_namespace
from krm.model.cluster.settings import settings_of, values_of
from krm.model.cluster.view import MOST_UNITS_WITH_A_MISTAKE, Cluster, Unit, UnitEntry
from krm.model.resources.derived import once_if_frozen
from krm.model.resources.resource import string_map
from krm.model.typed.model import Text
from krm.sdk.declaration.config import Config

__all__ = [
    "BUILT_IN_NAMESPACES",
    "INJECTOR_KINDS",
    "MOST_UNITS_WITH_A_MISTAKE",
    "Claim",
    "Cluster",
    "ClusterConfig",
    "Key",
    "Path",
    "Place",
    "PodTemplate",
    "Reference",
    "ReferenceField",
    "Source",
    "Suggestion",
    "Text",
    "Unit",
    "UnitEntry",
    "claims_of",
    "dig",
    "guessed_references",
    "is_cluster_scoped",
    "is_copied_elsewhere",
    "is_filled_in_the_cluster",
    "made_secrets",
    "maps_at",
    "matches_labels",
    "may_inject_variables",
    "nearest",
    "once_if_frozen",
    "parse_quantity",
    "pod_template",
    "read_documents",
    "references_of",
    "settings_of",
    "string_map",
    "target_namespace",
    "text_at",
    "texts_with",
    "typo_of",
    "values_of",
]


class ClusterConfig(Config):
    """The base of the config of a check across objects. It holds what the items alone cannot tell."""

    complete: bool = False
    """Whether the items are all that git has for the cluster, apart from the units that are out of sight."""
    existing: Sequence[str] = ()
    """What the cluster has beside the items, as `Kind/name` or `Kind/namespace/name`, with `*` for any."""
    units: Sequence[UnitEntry] = ()
    """Set by `krm check`: which unit applies each item, and which units are out of sight."""
