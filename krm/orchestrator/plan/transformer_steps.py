"""The steps for the transforming fields of a kustomization, in kustomize's fixed order."""

from collections.abc import Iterator, Sequence

from krm.kyaml.nodes import Map
from krm.model.resources.fieldspec import FieldSpec
from krm.model.schema.field_tables import FieldTables, merge_specs
from krm.model.typed.model import Text, given_fields
from krm.orchestrator.emit.printable_keys import require_printable_keys
from krm.orchestrator.load.kustomization import Kustomization, Labels
from krm.orchestrator.operations import Step
from krm.orchestrator.plan.steps import StepMaker

METADATA_LABELS = (FieldSpec(path="metadata/labels", create=True),)


def transformer_steps(
    make: StepMaker, k: Kustomization, tables: FieldTables, imposed_namespace: bool
) -> Iterator[Step]:
    fields: Map
    if k.patches_strategic_merge:
        yield from _credited_once(_strategic_merge_steps(make, k.patches_strategic_merge))
    for patch in k.patches:
        yield make.builtin("patch", "PatchTransformer", patch.at, given_fields(patch))
    if k.namespace:
        fields = {"namespace": k.namespace, "fieldSpecs": tables.namespace}
        report = {"reportRename": True} if imposed_namespace else {}
        yield make.builtin("namespace", "NamespaceTransformer", k.namespace.at, fields | report)
    if prefix := k.name_prefix:
        yield make.builtin(
            "name-affix", "PrefixTransformer", prefix.at, prefix=prefix, fieldSpecs=tables.name_prefix
        )
    if suffix := k.name_suffix:
        yield make.builtin(
            "name-affix", "SuffixTransformer", suffix.at, suffix=suffix, fieldSpecs=tables.name_suffix
        )
    for entry in k.labels:
        require_printable_keys(entry.pairs, entry.at.child("pairs"))
        specs = _label_fields(entry, tables)
        yield make.builtin("labels", "LabelTransformer", entry.at, labels=entry.pairs, fieldSpecs=specs)
    # After `labels`, kustomize always runs this one too, and transformerAnnotations show it.
    if k.common_labels or (k.labels and make.credits_steps):
        require_printable_keys(k.common_labels, k.at.child("commonLabels"))
        fields = {"labels": k.common_labels, "fieldSpecs": tables.common_labels}
        yield make.builtin("labels", "LabelTransformer", k.at.child("commonLabels"), fields)
    if k.common_annotations:
        fields = {"annotations": k.common_annotations, "fieldSpecs": tables.common_annotations}
        yield make.builtin("annotations", "AnnotationsTransformer", k.at.child("commonAnnotations"), fields)
    for patch in k.patches_json6902:
        fields = {"target": patch.target, "path": patch.path, "jsonOp": patch.patch}
        yield make.builtin("patch", "PatchJson6902Transformer", patch.at, fields)
    for replica in k.replicas:
        fields = {"replica": replica, "fieldSpecs": tables.replicas}
        yield make.builtin("replicas", "ReplicaCountTransformer", replica.at, fields)
    for image in (*k.images, *k.image_tags):
        fields = {"imageTag": image, "fieldSpecs": tables.images}
        yield make.builtin("image", "ImageTagTransformer", image.at, fields)
    if k.replacements:
        kind = "ReplacementTransformer"
        steps = [make.builtin("replacements", kind, r.at, replacements=(r,)) for r in k.replacements]
        yield from _credited_once(steps)


def _strategic_merge_steps(make: StepMaker, entries: Sequence[Text]) -> list[Step]:
    steps = [
        make.builtin("patch", "PatchStrategicMergeTransformer", each.at, paths=(each,))
        for each in list(filter(None, entries)) or entries
    ]
    # An empty file is an error only when there is no other patch.
    filled = [step for step in steps if not any(file.is_blank for file in step.config.inlined.values())]
    return filled or steps


def _credited_once(steps: list[Step]) -> list[Step]:
    """Return the steps with only the last one credited, since they are one transformer to kustomize."""
    return [step.uncredited() for step in steps[:-1]] + steps[-1:]


def _label_fields(entry: Labels, tables: FieldTables) -> Sequence[FieldSpec]:
    specs = merge_specs(entry.fields, tables.labels)
    if entry.include_selectors:
        return merge_specs(specs, tables.common_labels)
    if entry.include_templates:
        specs = merge_specs(specs, tables.template_labels)
    return merge_specs(specs, METADATA_LABELS)
