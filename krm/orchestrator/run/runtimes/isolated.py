"""`--runtime exec` and `--runtime container`: each of our own functions in a process or an image."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from krm.base.errors import InputError
from krm.orchestrator.catalog import image_name, read_images
from krm.orchestrator.load.files import read_file
from krm.orchestrator.operations import Plan, Step
from krm.orchestrator.options import BuildOptions
from krm.orchestrator.run.pipeline import Runtime, run_in_process
from krm.orchestrator.run.runtimes.container import Container, run_container
from krm.orchestrator.run.runtimes.invocation import Invocation
from krm.orchestrator.run.runtimes.process import run_process
from krm.orchestrator.run.runtimes.progress import Progress
from krm.sdk import Function, ResourceList
from krm.sdk.declaration.copies import note_copies
from krm.sdk.runner.exchange import Request

Launch = Callable[[Function, bytes, Invocation], None]


@contextmanager
def isolated_runtime(plan: Plan, options: BuildOptions) -> Iterator[Runtime]:
    launch = launcher(options)
    progress = Progress(plan, options.on_progress)

    def run(step: Step, items: ResourceList) -> None:
        progress.begin(step)
        if step.function.pure:
            note_copies(step.function.copies, items, step.config)
            _exchange(launch, step, items)
        else:
            run_in_process(step, items)

    try:
        yield run
    finally:
        progress.clear()


def launcher(options: BuildOptions) -> Launch:
    return _launch_process if options.runtime == "exec" else _container_launcher(options)


def _launch_process(function: Function, request: bytes, invocation: Invocation) -> None:
    # Without -P, Python would import from the working directory, which is the user's repository.
    run_process([sys.executable, "-P", "-m", "krm", "fn", function.name], request, invocation)


def _container_launcher(options: BuildOptions) -> Launch:
    listed = read_images(read_file(os.path.realpath(options.catalog))) if options.catalog else None

    def launch(function: Function, request: bytes, invocation: Invocation) -> None:
        kind = function.config.__name__
        image = image_name(function.name) if listed is None else listed.get(kind)
        if image is None:
            help = f"add an entry for the kind {kind}"
            raise invocation.error("function-missing", f"has no image in {options.catalog}", help)
        run_container(Container(image), request, invocation)

    return launch


def _exchange(launch: Launch, step: Step, items: ResourceList) -> None:
    request = Request(items, step.config.replace(type_hints=items.schema.hints_for(items)))
    invocation = Invocation(step.function.name, step.at)
    launch(step.function, request.text().encode(), invocation)
    try:
        resources, results = request.read_answer(invocation.stdout)
    except InputError as error:
        raise invocation.unusable_output(error) from None
    errors = [result for result in results if result.severity == "error"]
    if invocation.status and not errors:
        raise invocation.failure()
    # As in process: an error that was raised ends the build, and one reported on a resource does not yet.
    if errors and (last := errors[-1]).resource is None:
        raise InputError(last.code, last.message, last.at or step.at, last.help)
    items.replace_all(resources)
    items.results += results
