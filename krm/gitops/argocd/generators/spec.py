"""The fields of an ApplicationSet."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, Literal

from krm.model.typed.model import EMPTY, NO_TEXT, Model, Text

SERVER_GENERATORS = ("scmProvider", "pullRequest", "clusterDecisionResource", "plugin")


class Expression(Model):
    key: str
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist"]
    values: Sequence[str] = ()


class LabelSelector(Model):
    match_labels: Mapping[str, str] = EMPTY
    match_expressions: Sequence[Expression] = ()


class ListGenerator(Model):
    elements: Sequence[Any] = ()
    elements_yaml: Text = NO_TEXT
    template: Any | None = None


class GitPattern(Model):
    path: Text
    exclude: bool = False


class GitGenerator(Model):
    spellings = MappingProxyType({"repo_url": "repoURL"})

    repo_url: Text
    revision: Text
    directories: Sequence[GitPattern] = ()
    files: Sequence[GitPattern] = ()
    path_param_prefix: str = ""
    values: Mapping[str, Text] = EMPTY
    requeue_after_seconds: int = 0
    template: Any | None = None


class ClusterGenerator(Model):
    selector: LabelSelector = LabelSelector()
    values: Mapping[str, Text] = EMPTY
    flat_list: bool = False
    template: Any | None = None


class MatrixGenerator(Model):
    generators: Sequence[Any] = ()  # read one by one, since the first fills in the second
    template: Any | None = None


class MergeGenerator(MatrixGenerator):
    merge_keys: Sequence[str] = ()


class ServerGenerator(Model):
    """What the generators that ask a server have in common."""

    values: Mapping[str, Text] = EMPTY
    input: Any | None = None
    template: Any | None = None


class Generator(Model):
    """One entry of `generators`."""

    list: ListGenerator | None = None
    clusters: ClusterGenerator | None = None
    git: GitGenerator | None = None
    matrix: MatrixGenerator | None = None
    merge: MergeGenerator | None = None
    scm_provider: Any | None = None
    pull_request: Any | None = None
    cluster_decision_resource: Any | None = None
    plugin: Any | None = None
    selector: LabelSelector = LabelSelector()


class SetSyncPolicy(Model):
    preserve_resources_on_deletion: bool = False
    applications_sync: Literal["sync", "create-only", "create-update", "create-delete"] = "sync"


class ApplicationSetSpec(Model):
    generators: Sequence[Any] = ()
    template: Any | None = None
    template_patch: Text = NO_TEXT
    go_template: bool = False
    go_template_options: Sequence[Text] = ()
    sync_policy: SetSyncPolicy = SetSyncPolicy()
    strategy: Any | None = None
    preserved_fields: Any | None = None
    ignore_application_differences: Any | None = None
    apply_nested_selectors: bool = False
