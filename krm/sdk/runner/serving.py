"""Run one function from stdin to stdout.

Failure is always error results, the same text on stderr, exit status 1, and the items as they came.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, nullcontext, redirect_stdout
from typing import NamedTuple

from krm.base.errors import InputError
from krm.base.source import Source
from krm.kyaml.nodes import Map, copy
from krm.kyaml.read.reader import read_documents
from krm.model.items.resource_list import ResourceList
from krm.model.items.results import Result
from krm.model.resources.annotation_names import ORCHESTRATED
from krm.model.resources.resource import Resource
from krm.model.schema.types import Schema
from krm.sdk.runner import exchange
from krm.sdk.runner.configuring import Arguments, Choose, configure, with_files
from krm.sdk.runner.finishing import HostedRun
from krm.sdk.runner.hosts import detect_host, package_folder
from krm.sdk.runner.reporting import report
from krm.sdk.runner.streams import Stream
from krm.sdk.runner.wire import Envelope, is_envelope, open_envelope, read_envelope
from krm.sdk.runner.wire_results import decode_result

STDIN = "<stdin>"


class Response(NamedTuple):
    stdout: str
    messages: list[str]
    status: int
    results: Sequence[Result] = ()


def serve(choose: Choose, arguments: Arguments) -> int:
    """Answer what is on stdin, and return the exit status."""
    try:
        # Whatever the function prints must not end up among the resources.
        with redirect_stdout(sys.stderr):
            response = answer(Source.read(STDIN, sys.stdin.buffer), choose, arguments)
    except InputError as error:
        response = Response("", [str(Result.from_error(error))], 1)
    for message in response.messages:
        print(message, file=sys.stderr)
    sys.stdout.buffer.write(response.stdout.encode())
    sys.stdout.buffer.flush()
    return response.status


def answer(source: Source, choose: Choose, arguments: Arguments) -> Response:
    """Return what the function prints for this input. Raise InputError only if that cannot be read."""
    if request := _orchestrated_request(source):
        return _answer_orchestrator(request, source, choose)
    stream = Stream(source)
    envelope = stream.envelope
    incoming = _config_of(envelope) if envelope else None
    host = detect_host(stream.items, incoming)
    results: list[Result] = []

    def reports() -> tuple[list[Map], list[str]]:
        if results:
            from krm.model.items.findings import unsilenced

            results[:] = unsilenced(results)
        pairs = [report(result, envelope, true_files=host == "other") for result in results]
        return [entry for entry, _ in pairs], [text for _, text in pairs]

    with _failure_as_result(results):
        if envelope:
            _require_no_earlier_failure(envelope)
        given = arguments.config()
        function, config = configure(choose, given or incoming)
        configs = [each for each in (given, incoming) if each]
        package = package_folder(configs) or package_folder(stream.items)
        # kpt starts every package's functions in one folder. A container cannot see the package's.
        with chdir(package) if os.path.isdir(package) else nullcontext():
            hosted = HostedRun(host, stream.items, configs, results, stream.comments)
            resources = hosted.run(function, with_files(config))
        if not _failed(results):
            entries, messages = reports()
            return Response(stream.text(resources, entries), messages, 0, results)
    entries, messages = reports()
    return Response(stream.unchanged_text(entries), messages, 1, results)


def _orchestrated_request(source: Source) -> Envelope | None:
    if ORCHESTRATED.encode() not in source.data:
        return None
    documents = read_documents(source)
    if len(documents) != 1 or not is_envelope(documents[0][0]):
        return None
    envelope = open_envelope(*documents[0])
    return envelope if exchange.take_orchestrated(envelope.config) else None


def _answer_orchestrator(request: Envelope, source: Source, choose: Choose) -> Response:
    """Return the answer for `krm build`, which shows the results itself, with their true file and line."""
    results: list[Result] = []
    with _failure_as_result(results):
        function, config = configure(choose, _config_of(request))
        for item in request.items:
            exchange.unpack(item)
        items = ResourceList(request.items, Schema(hints=config.type_hints), results)
        function(items, config)
        if not _failed(results):
            return Response(exchange.format_answer(items, results, source), [], 0)
    return Response(exchange.format_answer(read_envelope(source).items, results, source), [], 1)


def _config_of(envelope: Envelope) -> Resource | None:
    return Resource(copy(envelope.config), envelope.at.child("functionConfig")) if envelope.config else None


def _require_no_earlier_failure(envelope: Envelope) -> None:
    """Fail if an earlier stage of the pipe did, since its unchanged items must not look finished."""
    if _failed([decode_result(entry, {}) for entry in envelope.results if "severity" in entry]):
        message = "an earlier function of the pipe failed"
        raise InputError("input-failed", message, help="fix the first error in the results")


def _failed(results: list[Result]) -> bool:
    return any(result.severity == "error" for result in results)


@contextmanager
def _failure_as_result(results: list[Result]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        results.append(Result.from_error(error))
    except (Exception, SystemExit) as error:
        from krm.sdk.declaration.crashes import crash_error

        results.append(Result.from_error(crash_error(error)))
