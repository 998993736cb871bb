"""Talk to a third-party function as kustomize does: what it is sent, and how its answer is read."""

import sys
from collections.abc import Sequence

from krm.common.dropped import dropped_warning
from krm.items.results import Result, printable
from krm.kyaml.model.errors import InputError
from krm.kyaml.model.nodes import Map, leaves
from krm.kyaml.model.scalars import Ambiguous, Verbatim
from krm.kyaml.model.source import Source
from krm.kyaml.read.reader import read_documents
from krm.kyaml.write.writer import format_canonical, format_faithful
from krm.names.history import state_annotations, take_state
from krm.orchestrator.run.runtimes.watch import Watch
from krm.resources.manifests import resources_from
from krm.resources.resource import LOCAL_CONFIG, Resource
from krm.runner.wire import annotated, format_envelope, is_envelope, open_envelope
from krm.runner.wire_results import decode_result, reference_to

_INTERNAL = "internal.config.kubernetes.io/"
_KUSTOMIZE_ID = "kustomize.config.k8s.io/id"
_FROM_ZERO = (
    "config.kubernetes.io/index",
    _INTERNAL + "index",
    _INTERNAL + "annotations-migration-resource-id",
)
_FROM_ONE = (_INTERNAL + "id", "config.k8s.io/id")
_ADDED = frozenset((_KUSTOMIZE_ID, *_FROM_ZERO, *_FROM_ONE))


def format_manifests(resources: Sequence[Resource]) -> str:
    return format_canonical(
        annotated(each.body, each.annotations | state_annotations(each) | {_KUSTOMIZE_ID: _id_text(each)})
        for each in resources
    )


def format_request(resources: Sequence[Resource], config: Resource) -> str:
    """With no resources, the config is the one item."""
    config_text = format_canonical([annotated(config.body, {LOCAL_CONFIG: "true"})])
    bodies = _bodies(format_manifests(resources) or config_text)
    items = [
        annotated(body, dict.fromkeys(_FROM_ZERO, str(index)) | dict.fromkeys(_FROM_ONE, str(index + 1)))
        for index, body in enumerate(bodies)
    ]
    return format_envelope(items, config=_bodies(config_text)[0])


def read_answer(
    watch: Watch, sent: Sequence[Resource]
) -> tuple[dict[Resource, Resource | None], list[Result]]:
    """Each resource that came back with the one that it was made from, and the warnings."""
    dropped: list[Resource] = []
    try:
        resources, entries = _parse(watch.stdout, dropped)
    except InputError as error:
        raise watch.unusable_output(error) from None
    named = {reference_to(each): each for each in sent}
    # The specification makes a result without a severity an error, but functions mean a note by it.
    unstated = {"severity": "error" if watch.status else "info"}
    results = [decode_result(unstated | entry, named) for entry in entries]
    results = [result._replace(message=_with_subject(result, watch)) for result in results]
    if watch.status or any(result.severity == "error" for result in results):
        raise watch.failure("\n".join(map(str, results)))
    for line in watch.stderr.splitlines():
        print(printable(line), file=sys.stderr)
    for note in (result for result in results if result.severity == "info"):
        print(note._replace(at=note.at or watch.at), file=sys.stderr)

    by_id = {_id_text(each): each for each in sent}
    origins = {each: by_id.get(each.annotations.get(_KUSTOMIZE_ID, "")) for each in resources}
    for resource, origin in origins.items():
        resource.at = origin.at if origin else watch.at
        resource.set_metadata(
            "annotations", {k: v for k, v in resource.annotations.items() if k not in _ADDED}
        )
        take_state(resource)
        _relocate_scalars(resource)
    results += (dropped_warning(each, watch.at) for each in dropped)
    return origins, [result for result in results if result.severity == "warning"]


def _parse(output: Source, dropped: list[Resource]) -> tuple[list[Resource], list[Map]]:
    documents = [(body, at) for body, at in read_documents(output) if body not in ({}, [])]
    if not documents:
        raise InputError("function-output", "it is empty")
    if len(documents) > 1 or not is_envelope(documents[0][0]):
        return resources_from(documents, dropped=dropped), []
    envelope = open_envelope(*documents[0])
    if "items" not in documents[0][0]:
        raise InputError("function-output", "the ResourceList has no items field")
    items = ((each.body, each.at) for each in envelope.items)
    return resources_from(items, dropped=dropped), envelope.results


def _relocate_scalars(resource: Resource) -> None:
    """The few scalars that know their line must name the user's file, not the function's output."""
    for path, value in leaves(resource.body):
        if isinstance(value, (Ambiguous, Verbatim)) and value.at:
            value.at = resource.at.child(*path)


def _with_subject(result: Result, watch: Watch) -> str:
    return ": ".join(str(part) for part in (watch.name, result.resource, result.message) if part)


def _bodies(text: str) -> list[Map]:
    return [body for body, _ in read_documents(Source("", text.encode()))]


def _id_text(resource: Resource) -> str:
    fields = {field: getattr(resource, field) for field in ("group", "kind", "name", "namespace", "version")}
    return format_faithful([{field: text for field, text in fields.items() if text}])
