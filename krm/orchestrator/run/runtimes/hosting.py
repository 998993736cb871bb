"""Talk to a third-party function as kustomize does: what it is sent, and how its answer is read."""

from collections.abc import Callable, Sequence

from krm.base.errors import InputError
from krm.base.source import Source
from krm.kyaml.nodes import Map, leaves
from krm.kyaml.read.reader import read_documents
from krm.kyaml.scalars import Ambiguous, Verbatim
from krm.kyaml.write.writer import format_canonical, format_faithful
from krm.model.items.results import Result, printable
from krm.model.names.history import state_annotations, take_state
from krm.model.resources import annotation_names as names
from krm.model.resources.manifests import resources_from
from krm.model.resources.resource import Resource
from krm.orchestrator.run.runtimes.invocation import Invocation
from krm.sdk.common.dropped import dropped_warning
from krm.sdk.runner.wire import annotated, format_envelope, is_envelope, open_envelope
from krm.sdk.runner.wire_results import decode_result, reference_to

# The annotations with which kustomize counts the items.
_FROM_ZERO = (names.LEGACY_INDEX, names.INDEX, names.MIGRATION_ID)
_FROM_ONE = (names.ID, names.LEGACY_ID)
_ADDED = frozenset((names.KUSTOMIZE_ID, *_FROM_ZERO, *_FROM_ONE))


def format_manifests(resources: Sequence[Resource]) -> str:
    return format_canonical(
        annotated(
            each.body, each.annotations | state_annotations(each) | {names.KUSTOMIZE_ID: _id_text(each)}
        )
        for each in resources
    )


def format_request(resources: Sequence[Resource], config: Resource) -> str:
    """Return the ResourceList to send. With no resources, the config is its one item."""
    config_text = format_canonical([annotated(config.body, {names.LOCAL_CONFIG: "true"})])
    bodies = _bodies(format_manifests(resources) or config_text)
    items = [
        annotated(body, dict.fromkeys(_FROM_ZERO, str(index)) | dict.fromkeys(_FROM_ONE, str(index + 1)))
        for index, body in enumerate(bodies)
    ]
    return format_envelope(items, config=_bodies(config_text)[0])


def read_answer(
    invocation: Invocation, sent: Sequence[Resource], on_stderr: Callable[[str], None] | None
) -> tuple[dict[Resource, Resource | None], list[Result]]:
    """Return each resource that came back with the one that it was made from, and the warnings."""
    dropped: list[Resource] = []
    try:
        resources, entries = _parse(invocation.stdout, dropped)
    except InputError as error:
        raise invocation.unusable_output(error) from None
    named = {reference_to(each): each for each in sent}
    # The specification makes a result without a severity an error, but functions mean a note by it.
    unstated = {"severity": "error" if invocation.status else "info"}
    results = [decode_result(unstated | entry, named) for entry in entries]
    results = [result._replace(message=_with_subject(result, invocation)) for result in results]
    if invocation.status or any(result.severity == "error" for result in results):
        raise invocation.failure("\n".join(map(str, results)))
    if on_stderr:
        for line in invocation.stderr.splitlines():
            on_stderr(printable(line))
        for note in (result for result in results if result.severity == "info"):
            on_stderr(str(note._replace(at=note.at or invocation.at)))

    by_id = {_id_text(each): each for each in sent}
    origins = {each: by_id.get(each.annotations.get(names.KUSTOMIZE_ID, "")) for each in resources}
    for resource, origin in origins.items():
        resource.at = origin.at if origin else invocation.at
        resource.set_metadata(
            "annotations", {k: v for k, v in resource.annotations.items() if k not in _ADDED}
        )
        take_state(resource)
        _relocate_scalars(resource)
    results += (dropped_warning(each, invocation.at) for each in dropped)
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
    """Make the few scalars that know their line name the user's file, not the function's output."""
    for path, value in leaves(resource.body):
        if isinstance(value, (Ambiguous, Verbatim)) and value.at:
            value.at = resource.at.child(*path)


def _with_subject(result: Result, invocation: Invocation) -> str:
    return ": ".join(str(part) for part in (invocation.name, result.resource, result.message) if part)


def _bodies(text: str) -> list[Map]:
    return [body for body, _ in read_documents(Source("", text.encode()))]


def _id_text(resource: Resource) -> str:
    fields = {field: getattr(resource, field) for field in ("group", "kind", "name", "namespace", "version")}
    return format_faithful([{field: text for field, text in fields.items() if text}])
