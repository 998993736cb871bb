"""Run a step in a process or a container, and talk to it as kpt does."""

import textwrap
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from krm.base.errors import InputError
from krm.kyaml.edit.comparing import same
from krm.kyaml.edit.entries import column_of
from krm.kyaml.edit.layout import Layout
from krm.kyaml.nodes import Map
from krm.model.items.comments import LineComments
from krm.model.items.results import Result, printable
from krm.model.resources.annotation_names import ID, INDEX, LEGACY_ID, PATH
from krm.model.resources.resource import Resource
from krm.model.typed.model import encode
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.packages.locations import Locations
from krm.orchestrator.packages.planning import PackageStep, StepRun
from krm.orchestrator.packages.texts import ItemTexts, Origin
from krm.orchestrator.run.runtimes.invocation import Invocation
from krm.orchestrator.run.runtimes.isolated import launcher
from krm.sdk import ResourceList
from krm.sdk.declaration.config import API_VERSION
from krm.sdk.declaration.copies import note_copies
from krm.sdk.runner.wire import Envelope, is_envelope, open_envelope
from krm.sdk.runner.wire_results import decode_result, reference_to


def run_program(
    run: StepRun, sent: Sequence[Resource], loader: Loader, locations: Locations, texts: ItemTexts
) -> list[Resource]:
    """Return a mutator's output, in which an item that stays is the same `Resource`. Results go to `run`."""
    step = run.step
    start: Callable[[bytes, Invocation], None] = (
        step.program.run if step.program else partial(launcher(loader.options), step.function)
    )
    note_copies(step.function.copies, ResourceList(sent), step.config)
    invocation = Invocation(step.function.name, step.at)
    start(texts.resource_list_text([(item, item.body) for item in sent], _config(step)).encode(), invocation)
    run.status, run.stderr = invocation.status, invocation.stderr if step.program else ""
    try:
        layout = Layout(invocation.stdout)
        answer = _envelope(layout)
    except InputError as error:
        raise invocation.unusable_output(error) from None
    named = {reference_to(item): item for item in sent}
    run.results += (_result(entry, named, invocation) for entry in answer.results)
    if invocation.status:
        if step.program or not run.results:
            raise invocation.failure()
        return []
    if loader.options.on_stderr:
        for line in run.stderr.splitlines():
            loader.options.on_stderr(printable(line))
    return [] if step.role == "validator" else _taken_over(answer, layout, sent, step, locations, texts)


def _config(step: PackageStep) -> Map | None:
    if step.written is None or not step.config.inlined:
        return step.written.body if step.written else None
    # One of our functions, whose container could not read the files that its config names.
    head = {"apiVersion": API_VERSION, "kind": type(step.config).__name__}
    config: Map = encode(step.config) | head | {"metadata": step.written.body["metadata"]}
    return config


def _envelope(layout: Layout) -> Envelope:
    documents = layout.documents
    # kpt would take no output for the deletion of every file.
    if len(documents) != 1 or not is_envelope(documents[0][0]) or "items" not in documents[0][0]:
        raise InputError("function-output", "it is not one ResourceList with items")
    return open_envelope(*documents[0])


def _result(entry: Map, named: dict[tuple[str, str, str, str], Resource], invocation: Invocation) -> Result:
    result = decode_result({"severity": "info"} | entry, named)
    # As in kpt, only the exit status decides.
    return (
        result._replace(severity="warning")
        if result.severity == "error" and not invocation.status
        else result
    )


def _taken_over(
    answer: Envelope,
    layout: Layout,
    sent: Sequence[Resource],
    step: PackageStep,
    locations: Locations,
    texts: ItemTexts,
) -> list[Resource]:
    comments = LineComments({answer.at.source: layout} if answer.at.source else {})
    unclaimed = set(sent)
    # A function may drop the ids, as kpt's older ones do.
    by_file = {(item.annotations[PATH], item.annotations[INDEX], item.kind): item for item in sent}
    output = []
    for number, returned in enumerate(answer.items):
        annotations = returned.annotations
        item = locations.by_id.get(annotations.get(ID) or annotations.get(LEGACY_ID, "")) or by_file.get(
            (annotations.get(PATH, ""), annotations.get(INDEX, ""), returned.kind)
        )
        new_comments = comments.of(returned)
        if item is not None and item in unclaimed:
            unclaimed.remove(item)
            item.body = returned.body
            item.read_identity()
            texts.comments.put(item, dict(new_comments.items() - texts.comments.of(item).items()))
        else:
            item = Resource(returned.body, step.at)
            texts.comments.start(item, new_comments)
            if origin := _own_text(layout, number, item):
                texts.origins[item] = origin
        output.append(item)
    return output


def _own_text(layout: Layout, number: int, item: Resource) -> Origin | None:
    """Return a new item as the function wrote it, with its comments."""
    root = layout.roots[0].node.children()
    keys = list(layout.documents[0][0])
    node = root[2 * keys.index("items") + 1].children()[number] if len(root) == 2 * len(keys) else None
    if node is None or not node.is_block:
        return None
    text = layout.text
    lines = " " * column_of(text, node.start) + text[node.start : text.find("\n", node.end) + 1 or None]
    with suppress(InputError):  # it may use an anchor of another item
        own = Layout.of_text(textwrap.dedent(lines))
        if same([document for document, _ in own.documents], [item.body]):
            return Origin(own, 0)
    return None
