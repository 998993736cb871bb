"""The steps that run once, after the top layer. Only the top kustomization has a say in them."""

from krm.model.entries import SortOptions
from krm.model.items.results import silenced_codes
from krm.model.schema.default_fields import default_tables
from krm.orchestrator.load.kustomization import Kustomization
from krm.orchestrator.operations import Layer, Step
from krm.orchestrator.plan.steps import StepMaker
from krm.orchestrator.plan.transformer_steps import METADATA_LABELS

# The label names the kustomize whose output we match, so that switching changes no object.
_MANAGED_BY = {"app.kubernetes.io/managed-by": "kustomize-v5.8.1"}


def resolving_steps(make: StepMaker, kustomization: Kustomization, top: Layer) -> list[Step]:
    at = kustomization.at
    tables = top.tables or default_tables()
    custom = {} if tables is default_tables() else {"nameReference": tables.name_reference}
    steps = [
        make.builtin("name-hash", "HashTransformer", at),
        make.builtin("name-reference", "NameReferenceTransformer", at, custom),
    ]
    if top.vars:
        fields = {"vars": tuple(top.vars.values()), "phase": "expand", "fieldSpecs": tables.var_reference}
        steps.append(make.builtin("vars", "VarTransformer", at.child("vars"), fields))
    return _final(steps, kustomization)


def finishing_steps(make: StepMaker, kustomization: Kustomization) -> list[Step]:
    order = kustomization.sort_options or SortOptions(order=make.options.order)
    steps = [
        make.builtin("sort", "SortOrderTransformer", kustomization.at.child("sortOptions"), sortOptions=order)
    ]
    if make.options.managed_by_label or "managedByLabel" in kustomization.build_metadata:
        at = kustomization.at.child("buildMetadata")
        steps.append(
            make.builtin("labels", "LabelTransformer", at, labels=_MANAGED_BY, fieldSpecs=METADATA_LABELS)
        )
    return _final(steps, kustomization)


def _final(steps: list[Step], kustomization: Kustomization) -> list[Step]:
    for step in steps:
        step.uncredited().silenced = silenced_codes(kustomization.metadata.annotations)
    return steps
