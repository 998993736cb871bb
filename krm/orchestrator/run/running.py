"""Run a whole plan, and leave the resources as they are to be printed."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from krm.base.errors import TargetMissing
from krm.model.resources import annotation_names as names
from krm.model.resources.manifests import require_identity
from krm.orchestrator.emit.printable_keys import require_printable
from krm.orchestrator.operations import Layer, Plan, Step
from krm.orchestrator.options import BuildOptions
from krm.orchestrator.run.pipeline import Observer, Pipeline, Runtime, run_in_process
from krm.sdk import Resource, ResourceList
from krm.sdk.common.scalar_checks import report_suspect_annotations, report_suspect_scalars

if TYPE_CHECKING:
    from krm.orchestrator.run.shared_bases import KeptBases

# What tools leave on resources while they work, and kustomize takes off.
_WORKING_ANNOTATIONS = frozenset(
    (
        *(names.PATH, names.INDEX, names.ID, names.SEQUENCE_INDENT, names.MIGRATION_ID),
        *(names.LEGACY_PATH, names.LEGACY_INDEX, names.LEGACY_ID),
        *(names.ALLOW_NAME_CHANGE, names.ALLOW_KIND_CHANGE),
    )
)
# From this size on, a build gains more from other cores than it costs to share the work.
_MANY_LAYERS = 500


def run_plan(
    plan: Plan,
    options: BuildOptions,
    observer: Observer | None = None,
    items: ResourceList | None = None,
    kept: "KeptBases | None" = None,
) -> ResourceList:
    """Return the resources that the plan makes. Its warnings are added to `plan.results`.

    `items` are those of the top layer, if that has run already. `kept` lasts from build to build.
    """
    with open_runtime(plan, options) as runtime:
        pipeline = Pipeline(
            plan.schema,
            plan.results,
            runtime=partial(_run_in_part, runtime) if options.local_part else runtime,
            observer=observer,
            stamps_origin=bool(plan.build_metadata),
            stamps_transformations="transformerAnnotations" in plan.build_metadata,
        )
        items = _run_top(pipeline, plan.top, kept) if items is None else items
        for step in plan.resolving:
            pipeline.run_step(step, items)
        report_suspect_annotations(items)
        _drop_local_config(items)
        for step in plan.finishing:
            pipeline.run_step(step, items)
    if pipeline.open_warnings:
        pipeline.open_warnings.withdraw_fixed(items)
    unwanted = set(_WORKING_ANNOTATIONS)
    if "originAnnotations" not in plan.build_metadata:
        unwanted.add(names.ORIGIN)
    if "transformerAnnotations" not in plan.build_metadata:
        unwanted.add(names.TRANSFORMATIONS)
    for resource in items:
        _remove_annotations(resource, unwanted)
        require_printable(resource)
    report_suspect_scalars(items, printed=True)
    return items


def _run_in_part(runtime: Runtime, step: Step, items: ResourceList) -> None:
    """Pass over an edit of an object that was left out. A value that is copied from one cannot be spared."""
    try:
        runtime(step, items)
    except TargetMissing:
        if step.function.name in ("replacements", "vars"):
            raise


def _run_top(pipeline: Pipeline, top: Layer, kept: "KeptBases | None") -> ResourceList:
    if pipeline.observer or pipeline.runtime is not run_in_process:
        return pipeline.run_layer(top)
    if top.size < _MANY_LAYERS:
        if kept is not None and not pipeline.stamps_origin:
            from krm.orchestrator.run.shared_bases import share_bases

            share_bases(pipeline, top, kept)
        return pipeline.run_layer(top)
    from krm.orchestrator.run.sibling_bases import running_ahead

    with running_ahead(pipeline, top):
        return pipeline.run_layer(top)


@contextmanager
def open_runtime(plan: Plan, options: BuildOptions) -> Iterator[Runtime]:
    if options.runtime == "inprocess":
        yield run_in_process
        return
    from krm.orchestrator.run.runtimes.isolated import isolated_runtime

    with isolated_runtime(plan, options) as runtime:
        yield runtime


def _drop_local_config(items: ResourceList) -> None:
    """Remove local-config resources. One that shares its id with a printed one stays, as in kustomize."""
    for resource in items:
        require_identity(resource)
    if local := {resource for resource in items if resource.is_local_config}:
        printed = {resource.id for resource in items if resource not in local}
        for resource in local:
            if resource.id not in printed:
                items.remove(resource)
    items.require_unique_ids()


def _remove_annotations(resource: Resource, unwanted: set[str]) -> None:
    resource.join_repeated("annotations")
    if type(metadata := resource.body.get("metadata")) is dict and "annotations" in metadata:
        annotations = resource.annotations
        for key in unwanted.intersection(annotations):
            del annotations[key]
        resource.set_metadata("annotations", annotations)
