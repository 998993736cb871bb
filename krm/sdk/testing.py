"""Run a function in a test, as it runs in a pipe. Nothing here needs pytest, but all of it suits it.

output = run_function(add_team, manifests, {"team": "shop"})
check_example(add_team, "tests/examples/two-config-maps")
"""

import difflib
import os
import textwrap
from collections.abc import Mapping
from contextlib import chdir
from pathlib import Path
from typing import Any, NamedTuple

from krm.base.errors import InputError
from krm.base.source import Source
from krm.kyaml.read.reader import read_documents
from krm.model.items.diagnostic import Diagnostic, to_diagnostics
from krm.model.items.resource_list import ResourceList
from krm.model.masking.notes import separate_notes
from krm.model.resources.manifests import resources_from
from krm.model.resources.resource import Resource
from krm.model.typed.python_values import to_document
from krm.sdk.declaration.config import API_VERSION, Config
from krm.sdk.declaration.function import Function
from krm.sdk.runner.configuring import Arguments
from krm.sdk.runner.serving import answer

__all__ = ["Diagnostic", "Output", "check_example", "run_function"]

_UPDATE_VARIABLE = "KRM_UPDATE_EXPECTED"
_NO_ITEMS = b"apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems: []\n"


class Output(NamedTuple):
    resources: list[dict[str, Any]]
    """Plain data, which `json.dumps` takes."""
    text: str
    """What the function prints."""
    diagnostics: list[Diagnostic]


class _GivenConfig(Arguments):
    """Stands in for a command line with `--config`."""

    written: Resource | None = None

    def config(self) -> Resource | None:
        return self.written


def run_function(function: Function, text: str, config: Mapping[str, Any] | str | None = None) -> Output:
    """Return what the function makes of manifests or a ResourceList, or raise InputError if it fails.

    `config` holds the config's fields, as data or as YAML. Texts may be indented. Any other exception of
    the function is raised as it is. An empty text, as for a generator, stands for a ResourceList of no items.
    """
    arguments = _GivenConfig()
    if isinstance(config, str):
        documents = read_documents(Source("<config>", textwrap.dedent(config).encode()))
        if len(documents) != 1 or type(documents[0][0]) is not dict:
            raise InputError("config-invalid", "the config must be exactly one map")
        fields, at = documents[0]
        arguments.written = Resource(_with_kind(function, fields), at)
    elif config is not None:
        arguments.written = Resource(_with_kind(function, to_document(config)))
    return _run(function, Source("<input>", textwrap.dedent(text).encode()), arguments)


def check_example(function: Function, folder: str | os.PathLike[str]) -> Output:
    """Run the function in a folder, and raise AssertionError unless it does what the folder expects.

    It reads `input.yaml` and, if there is one, `config.yaml`. The output must be `expected.yaml`, and the
    diagnostics `expected-diagnostics.txt`, or none. `KRM_UPDATE_EXPECTED=1` writes those two instead.
    """
    __tracebackhide__ = True
    folder = Path(folder).resolve()
    with chdir(folder):  # a config names its files from there
        arguments = Arguments("config.yaml" if os.path.exists("config.yaml") else None)
        output = _run(function, Source("input.yaml", Path("input.yaml").read_bytes()), arguments)
    _compare(folder / "expected.yaml", output.text)
    _compare(folder / "expected-diagnostics.txt", "".join(f"{each}\n" for each in output.diagnostics))
    return output


def _with_kind(function: Function, fields: dict[str, Any]) -> dict[str, Any]:
    return {"apiVersion": API_VERSION, "kind": function.config.__name__} | fields


def _run(function: Function, source: Source, arguments: Arguments) -> Output:
    crashes: list[Exception] = []

    def body(items: ResourceList, config: Config) -> None:
        try:
            function.body(items, config)
        except Exception as error:
            crashes.append(error)
            raise

    if not source.data.strip():
        source = Source(source.name, _NO_ITEMS)
    watched = function.replace(body=body)
    with separate_notes():
        response = answer(source, lambda kind, at: watched, arguments)
        if crashes and not isinstance(crashes[0], InputError):
            raise crashes[0]
        diagnostics = to_diagnostics(response.results)
        resources = resources_from(read_documents(Source("<output>", response.stdout.encode())))
        return Output([resource.to_dict() for resource in resources], response.stdout, diagnostics)


def _compare(path: Path, actual: str) -> None:
    __tracebackhide__ = True
    # Text mode, so that a checkout with CRLF line ends passes too.
    expected = path.read_text("utf-8-sig") if path.exists() else ""
    actual = actual.replace("\r\n", "\n").removeprefix("\ufeff")
    if actual == expected:
        return
    if os.environ.get(_UPDATE_VARIABLE, "") in ("", "0"):
        lines = difflib.unified_diff(
            expected.splitlines(), actual.splitlines(), str(path), "actual", lineterm=""
        )
        advice = f"{path.name} differs; if the change is right, run again with {_UPDATE_VARIABLE}=1"
        raise AssertionError("\n".join([advice, *lines]))
    if actual:
        path.write_text(actual, "utf-8")
    else:
        path.unlink()
