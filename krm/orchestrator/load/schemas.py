"""Gather what a build says about types: `crds:`, `openapi:`, `--crds`, and CRDs among the resources."""

from krm.base.errors import InputError
from krm.kyaml.read.reader import read_document, read_documents
from krm.model.resources.manifests import resources_from
from krm.model.resources.resource import Resource
from krm.model.schema import kustomize_types
from krm.model.schema.field_tables import FieldTables
from krm.model.schema.types import Schema
from krm.model.typed.model import Text
from krm.orchestrator.load.given_schemas import given_types
from krm.orchestrator.load.kustomization import Kustomization
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.load.paths import Directory


class SchemaCollector:
    def __init__(self, loader: Loader, directory: Directory) -> None:
        self.loader = loader
        self.compat = loader.options.compat
        given = given_types(loader.options, directory.path)
        self.schema = Schema(kustomize_scopes=self.compat, given=given)
        self._has_chosen = False
        # Once kustomize has needed its built-in schema, a later `openapi:` no longer replaces it.
        self.builtin_is_loaded = False

    def add_resources(self, resources: list[Resource]) -> None:
        self.schema.add_crds(resources)
        if not self.builtin_is_loaded:
            self.builtin_is_loaded = any(
                (each.group, each.version, each.kind) not in kustomize_types.SCOPES for each in resources
            )

    def add_openapi(self, directory: Directory, kustomization: Kustomization) -> None:
        """Learn from an `openapi:`, for the whole build. kustomize reads only the first that it meets."""
        path, version = kustomization.openapi.get("path"), kustomization.openapi.get("version")
        source = self.loader.file(directory, path) if path is not None else None
        if (self._has_chosen and self.compat) or not (path or version):
            return
        is_first, self._has_chosen = not self._has_chosen, True
        if version and (source or version != kustomize_types.KUBERNETES_VERSION):
            message = (
                f"openapi takes either a path, or the built-in version {kustomize_types.KUBERNETES_VERSION}"
            )
            raise InputError("field-value", message, version.at)
        if source:
            document, at = read_document(source)
            self.schema.add_openapi(document, at)
            if self.compat:
                from krm.orchestrator.load.strict_openapi import require_readable_by_kustomize

                require_readable_by_kustomize(source, document, at)
        if source and is_first:
            self.schema.kustomize_document = self.schema.documents[-1]
            self.schema.kustomize_replaces_rules = not self.builtin_is_loaded
            self.schema.replace_builtin_rules = self.compat and not self.builtin_is_loaded

    def add_crds_entry(self, directory: Directory, entry: Text) -> FieldTables | None:
        """Learn from CRD manifests, or return the field specs in kustomize's own format."""
        documents = read_documents(self.loader.file(directory, entry))
        if not any(type(document) is dict and "kind" in document for document, _ in documents):
            from krm.orchestrator.load.crd_fields import tables_from_definitions

            return tables_from_definitions(*documents[0]) if documents else None
        if self.compat:
            message = "kustomize does not take CRD manifests under crds:"
            raise InputError(
                "compat-extension", message, entry.at, "remove the entry, or build without --compat"
            )
        if not self.schema.add_crds(resources_from(documents), listed=True):
            raise InputError("crd-missing", f'"{entry}" holds no CustomResourceDefinition', entry.at)
        return None
