"""What a render changes in the package's files, and the other forms of its output."""

import os
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from krm.base.errors import InputError, Severity
from krm.base.source import Place
from krm.kyaml.nodes import Map
from krm.kyaml.write.writer import format_faithful
from krm.model.items.results import Result
from krm.model.resources import annotation_names as names
from krm.model.resources.resource import Resource
from krm.orchestrator.load.paths import display, is_inside
from krm.orchestrator.packages.images import full_name
from krm.orchestrator.packages.pipeline import Render
from krm.orchestrator.packages.planning import StepRun
from krm.orchestrator.packages.reading import IGNORE_FILE, PackageFile, is_item_file
from krm.orchestrator.packages.texts import Entry, has_wide_lists
from krm.sdk.runner.wire import annotated
from krm.sdk.runner.wire_results import encode_result


class OutputFile(NamedTuple):
    path: str  # absolute
    old: PackageFile | None
    entries: list[Entry]
    """Empty for a file that the render deletes."""


def output_files(render: Render) -> list[OutputFile]:
    """Return every file that was read or is to be written, with the items that it holds afterwards."""
    files = {
        (path := f"{package.directory.path}/{file.path}"): OutputFile(path, file, [])
        for package in render.root.with_descendants()
        for file in package.files
    }
    locations = render.locations
    for item in sorted(render.items, key=lambda item: locations.of[item].position):
        path = locations.of[item].file
        files.setdefault(path, OutputFile(path, None, [])).entries.append((item, locations.bare_body(item)))
    return list(files.values())


def changed_files(render: Render) -> dict[str, bytes | None]:
    """Return the new content of each file that changes, by its path. None deletes the file."""
    changes: dict[str, bytes | None] = {}
    for file in output_files(render):
        if file.entries:
            text = _text(render, file)
            if file.old is None or text != file.old.layout.text:
                _require_writable(file, render.root.directory.path)
                changes[file.path] = file.old.source.encoded(text) if file.old else text.encode()
        elif not render.failed:
            changes[file.path] = None
    return changes


def stale_files(render: Render, severity: Severity) -> list[Result]:
    """Return a result for each file that a render would change, at the first line that differs."""
    kptfile, package = render.root.kptfile, display(render.root.directory.path) or "."
    old_files = {file.path: file.old for file in output_files(render)}
    results = []
    for path, content in changed_files(render).items():
        if old := old_files[path]:
            pairs = zip_longest(old.source.data.splitlines(), (content or b"").splitlines())
            line = next((number for number, (was, now) in enumerate(pairs, 1) if was != now), 1)
            at, change = Place(old.source, mark=(line, 1)), "changes" if content else "deletes"
        else:
            at, change = kptfile.at.child("pipeline"), "creates"
        message = f"the package is not rendered: its pipeline {change} {display(path)}"
        help = f"run krm render {package}; to change a field that a step writes, edit that step's config"
        result = Result(severity, "package-unrendered", message, at, help)
        results.append(result._replace(cause=package, silenced=kptfile.silenced_codes))
    return results


def folder_files(render: Render, folder: str) -> dict[str, bytes | None]:
    """Return the files of the rendered package, placed in another folder."""
    return {
        os.path.join(folder, os.path.relpath(file.path, render.root.directory.path)): _text(
            render, file
        ).encode()
        for file in output_files(render)
        if file.entries
    }


def format_unwrapped(render: Render) -> str:
    return render.texts.stream_text([(item, render.locations.bare_body(item)) for item in render.items])


def format_resource_list(render: Render) -> str:
    """Return the items with the annotations from which `kpt fn sink` writes their files."""

    def located(item: Resource) -> Map:
        location, origin = render.locations.of[item], render.texts.origins.get(item)
        path = os.path.relpath(location.file, render.root.directory.path)
        marks = {
            **dict.fromkeys((names.LEGACY_INDEX, names.INDEX), str(location.position)),
            **dict.fromkeys((names.LEGACY_PATH, names.PATH), path),
            names.SEQUENCE_INDENT: "wide" if origin and has_wide_lists(origin.text) else "compact",
        }
        return annotated(render.locations.bare_body(item), dict(sorted(marks.items())))

    return render.texts.resource_list_text([(item, located(item)) for item in render.items])


def format_results(render: Render) -> str:
    """Return kpt's `results.yaml`."""
    head = {"apiVersion": "kpt.dev/v1", "kind": "FunctionResultList", "metadata": {"name": "fnresults"}}
    items = [dict(_result_fields(run)) for run in render.runs]
    return format_faithful([head | {"exitCode": int(render.failed)} | ({"items": items} if items else {})])


def _result_fields(run: StepRun) -> Iterator[tuple[str, object]]:
    entry = run.step.entry
    yield ("image", full_name(entry)) if entry.image else ("exec", str(entry.exec))
    if run.stderr:
        yield "stderr", Result("info", "function-result", run.stderr, entry.at).masked().message
    yield "exitCode", run.status
    if run.results:
        yield "results", [encode_result(result) for result in run.results]


def _text(render: Render, file: OutputFile) -> str:
    return render.texts.file_text(file.path, file.entries, file.old.layout if file.old else None)


def _require_writable(file: OutputFile, root: str) -> None:
    """Refuse to write outside the package, or over a file whose content the pipeline has not seen."""
    item, name = file.entries[0][0], display(file.path)
    if not is_inside(os.path.realpath(file.path), root):
        raise InputError("path-forbidden", f"{name} would change, but is a link out of the package", item.at)
    if file.old is not None:
        return
    if not is_item_file(os.path.basename(file.path)) or ".git" in file.path[len(root) :].split("/"):
        message = f"{item} is to go to {name}, which the next render would not read"
        raise InputError("path-forbidden", message, item.at, "give it a path that ends in .yaml")
    if os.path.lexists(file.path) and os.path.getsize(file.path):
        message = f"{item} is to go to {name}, which exists and holds no item of the package"
        help = f"delete the file, or take it out of {IGNORE_FILE}"
        raise InputError("path-forbidden", message, item.at, help)
