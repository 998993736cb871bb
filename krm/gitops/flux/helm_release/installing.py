"""Turn what a chart prints into what the cluster gets: post-renderers, labels, namespaces, CRDs and hooks."""

import json
from collections.abc import Iterator

from krm.base.errors import InputError
from krm.gitops.charts.release import is_from_crds_folder, template_of
from krm.gitops.core.units import Unit
from krm.gitops.flux.helm_release.marks import HELM_OWNER_KEYS, MANAGED_BY, OWNER_LABELS, hook_events
from krm.gitops.flux.helm_release.spec import Kustomize, Spec
from krm.gitops.flux.inline_edits import (
    InlinePatch,
    common_metadata_steps,
    function_step,
    image_steps,
    metadata_step,
    patch_steps,
)
from krm.kyaml.nodes import to_yaml11_data
from krm.model.items.results import Result
from krm.model.schema.crd import is_crd
from krm.model.schema.types import Schema
from krm.model.typed.model import Text
from krm.orchestrator.operations import Step
from krm.orchestrator.run.pipeline import Observer, Pipeline
from krm.sdk import Resource, ResourceList
from krm.sdk.common.helm_host import REPEATED_KEY_MARK


def install(
    printed: list[Resource], unit: Unit, spec: Spec, schema: Schema, observer: Observer | None
) -> list[Resource]:
    """Return the objects of the release: those of `crds/`, the ordinary ones, and the hooks that run."""
    key, name_at = unit.key, unit.declaration.at.child("metadata", "name")
    namespace = spec.namespace_for(key)
    crds, ordinary, hooks = [], [], []
    for resource in _without_twins(printed, namespace):
        if _is_ordinary(resource):
            ordinary.append(resource)
        elif not is_from_crds_folder(resource):
            hooks.append(resource)
        elif is_crd(resource) and _applies_crds(spec):
            crds.append(resource)
    if observer:
        observer.loaded([*crds, *ordinary, *hooks])
    pipeline = Pipeline(schema, unit.results, observer=observer)

    def run(resources: list[Resource], *steps: Step) -> list[Resource]:
        if not resources:
            return []
        items = ResourceList(resources, schema, unit.results)
        for step in steps:
            pipeline.run_step(step, items)
        items.require_unique_ids()
        return list(items)

    owner = metadata_step("labels", dict(zip(OWNER_LABELS, (key.name, key.namespace), strict=True)), name_at)
    untouched = hooks if spec.post_render_strategy == "nohooks" else []
    post_rendered = ordinary if untouched else ordinary + hooks
    unit.results += _repeated_keys(post_rendered)
    rendered = run(
        post_rendered,
        *(step for each in spec.post_renderers for step in _kustomize_steps(each.kustomize)),
        *common_metadata_steps(spec.common_metadata),
        owner,
    )
    annotations = dict(zip(HELM_OWNER_KEYS, (spec.name_for(key), namespace), strict=True))
    ordinary = run(
        [each for each in rendered if not hook_events(each)],
        metadata_step("labels", {MANAGED_BY: "Helm"}, name_at),
        metadata_step("annotations", annotations, name_at),
    )
    applied = ordinary + [each for each in (*rendered, *untouched) if _runs(each, spec)]
    for resource in applied:
        resource.cluster_scoped = schema.is_cluster_scoped(resource.group, resource.version, resource.kind)
        if resource.cluster_scoped and resource.namespace:  # the API server drops it
            resource.set_metadata("namespace", "")
            resource.read_identity()
    at = spec.at.child("targetNamespace") if spec.target_namespace else name_at
    placing = function_step(
        "namespace", at, namespace=namespace, field_specs=(), set_role_binding_subjects="none"
    )
    run([each for each in applied if not (each.namespace or each.cluster_scoped)], placing)
    return run(crds, owner) + applied


def _repeated_keys(resources: list[Resource]) -> list[Result]:
    """Return a warning for the first object with a key twice. Flux always post-renders, with kustomize."""
    for resource in resources:
        if key := resource.marks.get(REPEATED_KEY_MARK):
            message = (
                f'{template_of(resource)} prints the key "{key}" twice in {resource}, which Flux refuses'
            )
            help = "if the values add a key that the chart sets itself, remove it from them"
            return [Result("warning", "helm-release-refused", message, resource.at, help)]
    return []


def _applies_crds(spec: Spec) -> bool:
    return spec.install.crds != "Skip" or spec.upgrade.crds not in ("", "Skip")


def _runs(resource: Resource, spec: Spec) -> bool:
    """Return whether the object is a hook of an action that runs its hooks."""
    actions = {
        "install": spec.install,
        "upgrade": spec.upgrade,
        "rollback": spec.rollback,
        "delete": spec.uninstall,
    }
    names = (event.partition("-")[2] for event in hook_events(resource))
    return any(name in actions and not actions[name].disable_hooks for name in names)


def _without_twins(resources: list[Resource], namespace: str) -> list[Resource]:
    """Return the objects, less each hook or CRD that an ordinary object of the same name replaces."""
    firsts: dict[tuple[str, ...], Resource] = {}
    for resource in sorted(resources, key=lambda each: not _is_ordinary(each)):
        key = resource.group, resource.kind, resource.name, resource.namespace or namespace
        if (first := firsts.setdefault(key, resource)) is not resource and _is_ordinary(resource):
            help = f"it comes from {template_of(first)} and from {template_of(resource)}"
            raise InputError("resource-duplicate", f"the chart prints {resource} twice", resource.at, help)
    return list(firsts.values())


def _is_ordinary(resource: Resource) -> bool:
    return not (hook_events(resource) or is_from_crds_folder(resource))


def _kustomize_steps(kustomize: Kustomize) -> Iterator[Step]:
    """Yield the steps in kustomize's order. Only the beta versions have the two older kinds of patch."""
    for index, body in enumerate(kustomize.patches_strategic_merge):
        at = kustomize.at.child("patchesStrategicMerge", index)
        yield from patch_steps(
            [InlinePatch(at=at, patch=Text.written(json.dumps(to_yaml11_data(dict(body))), at))]
        )
    yield from patch_steps(kustomize.patches)
    for each in kustomize.patches_json6902:
        operations = Text.written(json.dumps([to_yaml11_data(dict(op)) for op in each.patch]), each.at)
        yield from patch_steps([InlinePatch(at=each.at, patch=operations, target=each.target)])
    yield from image_steps(kustomize.images)
