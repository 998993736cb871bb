"""Warn when a move overwrites a namespace that was meant to stay, or rests on a doubtful scope."""

import re
from collections.abc import Collection

from krm.base.errors import Severity
from krm.kyaml.nodes import Map
from krm.model.resources.annotation_names import EARLIER_WRITES
from krm.model.schema.kustomize_types import SCOPES
from krm.sdk import InputError, Resource, ResourceList
from krm.sdk.common.outcomes.earlier_writes import Write, report_undone, standing_writes
from krm_functions._shared.foreign_namespaces import STAND_INS, ForeignNamespaces

from .config import NamespaceTransformer

_SHARED_NAMESPACES = ("default", "flux-system", "kube-node-lease", "kube-public", "kube-system")


class Audit:
    """The warnings of one run. Make it before any of the `moving` resources has moved."""

    def __init__(
        self, items: ResourceList, config: NamespaceTransformer, moving: Collection[Resource]
    ) -> None:
        self.items = items
        self.config = config
        self.foreign = ForeignNamespaces(items, moving, config.new_namespace, config.at)
        self.patched: list[Write] = []  # the namespaces that patches gave the resource being moved

    def before_move(self, resource: Resource) -> None:
        has_writes = EARLIER_WRITES in resource.marks
        self.patched = standing_writes(resource, self.config, "namespace") if has_writes else []

    def before_overwrite(self, resource: Resource, parent: Map, key: str, old: str) -> None:
        is_checked = key == "namespace" and (old or resource.kind == "APIService")
        if is_checked and not (self.patched or self.config.namespace_matcher):
            with_subjects = self.config.set_role_binding_subjects != "allServiceAccounts"
            self.foreign.before_overwrite(resource, parent, with_subjects=with_subjects)

    def after_move(self, resource: Resource) -> None:
        if self.patched:
            help = "namespace: runs after patches:; list the patch under patchesJson6902:, which runs later"
            report_undone(self.items, resource, self.patched, self.config.at, help)
        if resource.cluster_scoped:
            self._report_cluster_scoped(resource)
        else:
            self._report_namespaced(resource)

    def require_unique_ids(self) -> None:
        try:
            self.items.require_unique_ids()
        except InputError as error:
            setting = f"namespace: {self.config.new_namespace}"
            error.help = f'"{setting}" gives both one id; keep one out of this layer, or rename it'
            raise

    def _report_cluster_scoped(self, resource: Resource) -> None:
        old_name = resource.previous[-1].name
        is_stand_in = old_name in STAND_INS or not re.fullmatch(r"[-a-z0-9]+", old_name)
        is_renamed = resource.kind == "Namespace" and old_name != resource.name and not is_stand_in
        if is_renamed and (self.config.report_rename or resource.name in _SHARED_NAMESPACES):
            message = f'the Namespace "{old_name}" is renamed "{resource.name}"; pruning it deletes all in it'
            help = "keep the Namespace object out of what this moves, or give it its final name"
            self._warn("namespace-renamed", resource, message, help)
        is_known_to_kustomize = SCOPES.get((resource.group, resource.version, resource.kind))
        if self.config.like_kustomize and not (is_known_to_kustomize or self.items.schema.kustomize_scopes):
            message = f"{resource} is cluster-scoped and gets no namespace; kustomize would give it one"
            self._warn("kustomize-differs", resource, message, "--compat prints what kustomize does", "info")

    def _report_namespaced(self, resource: Resource) -> None:
        is_cluster_scoped = self.items.schema.known_scope(resource.group, resource.version, resource.kind)
        if is_cluster_scoped:
            message = (
                f"{resource.kind} {resource.name} is cluster-scoped, but gets a namespace as in kustomize"
            )
            self._warn("scope-wrong", resource, message, "build without --compat")
        elif is_cluster_scoped is None:
            message = (
                f"the scope of {resource.api_version} {resource.kind} is unknown; it counts as namespaced"
            )
            where = "under crds: or with --crds" if self.items.has_kustomization else "or under crds:"
            help = f"give its CRD among the resources, {where}"
            self._warn("scope-unknown", resource, message, help, "info")

    def _warn(
        self, code: str, resource: Resource, message: str, help: str, severity: Severity = "warning"
    ) -> None:
        self.items.warn(code, message, at=self.config.at, help=help, resource=resource, severity=severity)
