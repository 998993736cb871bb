"""Every registered function has a README that is complete, and an example that runs."""

import re

import pytest

import krm_functions
from krm.base.source import Source
from krm.model.names.history import take_state
from krm.model.resources.manifests import read_resources
from krm.model.typed.model import fields_of
from krm.sdk import Config, ResourceList
from krm.sdk.runner.configuring import Arguments, configure, with_files
from krm.sdk.runner.exchange import Request
from tests.support.peers import ROOT, require
from tests.support.protocol import call, documents, resource_list

each_function = pytest.mark.parametrize("name", krm_functions.NAMES)


def folder(name):
    return ROOT / "functions" / "krm_functions" / name.replace("-", "_")


@pytest.fixture
def example(name, monkeypatch):
    """The texts of the config, the input and the expected output. Its files are in the working directory."""
    if not krm_functions.load(name).pure:
        require("helm")
    monkeypatch.chdir(folder(name) / "example")
    return [
        (folder(name) / "example" / f"{part}.yaml").read_text() for part in ("config", "input", "expected")
    ]


@each_function
def test_the_example_as_a_resource_list(name, example):
    config, given, expected = example
    reply = call(name, resource_list(given, config))
    assert (reply.status, reply.items) == (0, documents(expected))


@each_function
def test_the_example_in_a_pipe_chosen_by_its_kind(name, example, krm):
    _, given, expected = example
    done = krm("fn", "--config", "config.yaml", input=given, cwd=folder(name) / "example")
    assert (done.returncode, done.stdout) == (0, expected)


@pytest.mark.parametrize(
    "name", [name for name in krm_functions.NAMES if krm_functions.load(name).idempotent]
)
def test_a_second_run_changes_nothing(name, example):
    config, _, expected = example
    request = resource_list(expected, config)
    reply = call(name, request)
    assert (reply.status, reply.text[: len(request)]) == (0, request)


# A build has no comments for apply-setters to read.
@pytest.mark.parametrize("name", [name for name in krm_functions.NAMES if name != "apply-setters"])
def test_the_orchestrator_gets_from_a_process_what_it_gets_in_process(name, example):
    function, config = configure(lambda kind, at: krm_functions.load(name), Arguments("config.yaml").config())
    config = with_files(config)
    here, there = (ResourceList(read_resources(Source("input.yaml", example[1].encode()))) for _ in range(2))
    for resource in (*here, *there):
        take_state(resource)
    function(here, config)

    request = Request(there, config.replace(type_hints=there.schema.hints_for(there)))
    reply = call(name, request.text())
    resources, results = request.read_answer(Source("output", reply.text.encode()))
    assert (reply.status, reply.stderr) == (0, "")
    assert Request(resources, config).text() == Request(here, config).text()
    assert [each.at.position() for each in resources] == [each.at.position() for each in here]
    assert list(map(str, results)) == list(map(str, here.results))


@each_function
def test_the_readme_names_every_kind_and_field(name):
    function, readme = krm_functions.load(name), (folder(name) / "README.md").read_text()
    common = {field.key for field in fields_of(Config)}
    fields = {field.key for kind in function.kinds.values() for field in fields_of(kind)} - common
    assert {*function.kinds, *fields} - set(
        re.findall(r"\w+", readme) + re.findall(r"[\w-]+", readme)
    ) == set()
    assert function.idempotent or "not idempotent" in " ".join(readme.lower().split())


@each_function
def test_the_docs_list_it(name):
    function, page = krm_functions.load(name), (ROOT / "docs" / "functions.md").read_text()
    [row] = [line for line in page.splitlines() if line.startswith(f"| [`{name}`]")]
    assert all(f"`{kind}`" in row for kind in function.kinds)
    assert ("| yes" in row) == function.idempotent
