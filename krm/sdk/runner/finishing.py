"""Run a function for a host that is not `krm build`, and do what that host needs afterwards.

Functions only record renames and ask for hashes. kustomize is handed both in its annotations. Anywhere
else, names are hashed and references repaired here, and no trace of the history is left.
"""

from collections.abc import Sequence

from krm.base.errors import InputError
from krm.model.items.comments import LineComments
from krm.model.items.hosted_list import HostedList
from krm.model.items.resource_list import ResourceList
from krm.model.items.results import Result
from krm.model.names.content_hash import content_hash
from krm.model.names.history import record_edited_name, state_annotations, take_state
from krm.model.names.quoted_references import quote_references
from krm.model.resources.annotation_names import BEHAVIOR, GENERATED, PLUGIN_BEHAVIOR
from krm.model.resources.manifests import require_identity
from krm.model.resources.resource import CLUSTER_SCOPE, Name, Resource
from krm.model.schema.kustomize_types import SCOPES
from krm.model.schema.types import GivenTypes
from krm.sdk.common.package_configs import KptConfig, is_deployed
from krm.sdk.common.scalar_checks import report_suspect_scalars
from krm.sdk.declaration.config import Config
from krm.sdk.declaration.function import Function
from krm.sdk.runner import earlier_output, hosts
from krm.sdk.runner.configuring import schema_for
from krm.sdk.runner.wire import annotated
from krm.sdk.runner.wire_results import file_of


class HostedRun:
    """One run of a function. `configs` are the objects that configure it, which may be items too."""

    def __init__(
        self,
        host: hosts.Host,
        inputs: Sequence[Resource],
        configs: Sequence[Resource],
        results: list[Result],
        comments: LineComments,
    ) -> None:
        self.host = host
        # Sent back, the config would collide with that of another generator of the same name.
        self.inputs = [] if host == "kustomize-generator" else inputs
        self.configs = configs
        self.read_only: dict[Resource, None] = {}
        self.results = results
        self.comments = comments

    def run(self, function: Function, config: Config, given: GivenTypes | None = None) -> list[Resource]:
        """Return the function's output, read-only items included."""
        if self.host == "other":
            self.read_only = {
                item: None for item in self.inputs if self._is_read_only(item, function, config)
            }
        editable = [item for item in self.inputs if item not in self.read_only]
        for item in editable:
            require_identity(item)
            take_state(item)
        items = HostedList(editable, schema_for(config, self.inputs, given), self.results)
        items.read_only = list(self.read_only)
        items.comments = self.comments
        items.host_merges = self.host == "kustomize-generator"
        items.is_package = self.host == "other" and any(map(file_of, self.inputs))
        self.results += [Result.from_error(conflict, "warning") for conflict in items.schema.conflicts]
        if self.host == "other" and not function.generator:
            earlier_output.recall_names(items)
        before = {item: _Snapshot(item) for item in editable}
        if function.generator and self.host == "other":
            items.set_aside(*earlier_output.earlier_output(self.inputs))

        function(items, config)

        for item in items:
            hosts.drop_nested_annotations(item)
            hosts.restore_annotations(item, before[item].annotations if item in before else None)
            items.changed(item)
            require_identity(item)
            if item in before and not isinstance(config, KptConfig):
                record_edited_name(item, before[item].name, before[item].previous)
        report_suspect_scalars(items, printed=False)
        if self.host != "other":
            quoted = quote_references(items)
            for item in items:
                _annotate_for_kustomize(item, before.get(item))
            # A copy is written afresh. An edit of the input's text would leave out the new quotes.
            return [item.copy() if item in quoted else item for item in items]
        if function.generator:
            generated = [item for item in items if item not in before]
            generator = earlier_output.generator_id(function.name, self.configs)
            earlier_output.replace_earlier_output(items, generated, generator, self.inputs)
        output = self._in_input_order(items)
        items.replace_all(item for item in output if item not in self.read_only)
        _hash_names(items)
        if any(item.previous != (before[item].previous if item in before else ()) for item in items):
            _check_unique_ids(items, config)
            _repair_references(items)
        if hosts.is_selection(self.inputs):
            _report_renames_in_selection(items, before, config)
        return output

    def _is_read_only(self, item: Resource, function: Function, config: Config) -> bool:
        if function.generator and GENERATED in item.annotations:  # it must replace even local config
            return False
        return hosts.is_read_only(item, config, self.configs)

    def _in_input_order(self, items: HostedList) -> list[Resource]:
        """Return all items: those that the function did not see in their places, and its own in between."""
        unseen = {*self.read_only, *items.earlier.values()}
        pending = iter(items)
        kept = [item for item in self.inputs if item in unseen or item in items]
        return [item if item in unseen else next(pending) for item in kept] + list(pending)


class _Snapshot:
    """What an item was before the function ran."""

    def __init__(self, item: Resource) -> None:
        self.name = item.current
        self.namespace = item.namespace
        self.previous = item.previous
        self.marks = item.marks
        self.annotations = hosts.bookkeeping(item)


def _annotate_for_kustomize(item: Resource, before: _Snapshot | None) -> None:
    """Write the name history and the wish for a hash as the annotations that kustomize reads."""

    def for_kustomize(name: Name) -> Name:
        # kustomize takes every kind that Kubernetes 1.21 did not have for namespaced.
        if name.namespace != CLUSTER_SCOPE or SCOPES.get((item.group, item.version, name.kind)):
            return name
        return name._replace(namespace=(before.namespace if before else "") or "default")

    known = len(before.previous) if before else 0
    item.previous = (*item.previous[:known], *map(for_kustomize, item.previous[known:]))
    behavior = item.marks.get(BEHAVIOR) if before is None else None
    item.marks = before.marks if before else {}  # kustomize would print those that it does not know
    # These ask for the hash too. The public `needs-hash` would work only under `generators:`.
    annotations = state_annotations(item)
    if behavior in ("merge", "replace"):
        annotations[PLUGIN_BEHAVIOR] = behavior
    item.body = annotated(item.body, annotations)


def _hash_names(items: HostedList) -> None:
    for item in items:
        if item.needs_hash:
            items.rename(item, name=f"{item.name}-{content_hash(item)}")


def _check_unique_ids(items: HostedList, config: Config) -> None:
    """Refuse two deployed items with one id. kpt's functions let them pass, so those only warn."""
    try:
        ResourceList(filter(is_deployed, items), items.schema).require_unique_ids()
    except InputError as error:
        if not isinstance(config, KptConfig):
            raise
        items.results.append(Result.from_error(error, "warning"))


def _report_renames_in_selection(
    items: HostedList, before: dict[Resource, _Snapshot], config: Config
) -> None:
    renamed = [
        item for item in items if (item.current != before[item].name if item in before else item.previous)
    ]
    if renamed:
        subject = (
            f"{renamed[0]} has" if len(renamed) == 1 else f"{renamed[0]} and {len(renamed) - 1} more have"
        )
        message = (
            f"{subject} a new name or namespace, and references in items that kpt hides are not repaired"
        )
        help = "update those references yourself, or remove the function's selectors and exclude"
        items.warn("rename-selected", message, at=config.at, help=help, resource=renamed[0])


def _repair_references(items: HostedList) -> None:
    from krm.model.schema.default_fields import default_tables
    from krm.sdk.common.outcomes.stale_references import repair_and_report

    earlier_output.recall_names(items)
    repair_and_report(items, default_tables().name_reference)
