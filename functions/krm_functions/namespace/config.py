from collections.abc import Mapping, Sequence
from typing import Literal

from krm.kyaml.nodes import Map
from krm.model.resources.fieldspec import FieldSpec
from krm.sdk import Config, InputError


class NamespaceTransformer(Config):
    """Move resources to a namespace."""

    namespace: str = ""
    """The namespace. By default the config's own `metadata.namespace`, as in kustomize."""
    unset_only: bool = False
    """Write only the fields that are absent or empty."""
    set_role_binding_subjects: Literal["", "defaultOnly", "allServiceAccounts", "none"] = "defaultOnly"
    """Which subjects of a binding move, besides those whose ServiceAccount is among the items."""
    namespace_matcher: str = ""
    """Move only what is in this namespace."""
    update_depends_on: bool = False
    """Also follow the move in kpt's `config.kubernetes.io/depends-on` annotations."""
    report_rename: bool = False
    """Warn whenever a Namespace object is renamed, not only when it takes a shared namespace's name."""
    field_specs: Sequence[FieldSpec] | None = None
    """Fields to set besides `metadata.namespace`. By default those of kustomize's `namespace:`."""
    like_kustomize: bool = False
    """Do nothing if no namespace is given, instead of failing."""

    @property
    def new_namespace(self) -> str:
        return self.namespace or self.metadata_text("namespace")

    def replaces(self, old: str) -> bool:
        """Return whether a field with this namespace, which may be empty, is to be set."""
        return not (self.unset_only and old) and self.namespace_matcher in ("", old or "default")

    def check(self) -> None:
        if not (self.new_namespace or self.like_kustomize):
            help = "set namespace, as in namespace=prod"
            raise InputError("field-missing", "no namespace is given", self.at, help)

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> Map:
        fields = super().from_pairs(pairs)
        if "name" in fields:  # kpt's package context names the package
            fields.setdefault("namespace", fields.pop("name"))
        return {"updateDependsOn": True} | fields
