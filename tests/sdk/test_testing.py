"""The helpers that authors test their functions with, and the switch that shows a crash."""

import os
import sys

import pytest

import krm_functions
from krm.sdk import Config, InputError, function
from krm.sdk.testing import check_example, run_function
from tests.support.protocol import execute

POD = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n"
CONFIG = "kind: ConfigMap\ndata: {prefix: a-}\n"
CRASHING = """
    from krm.sdk import Config, function, run

    @function("crash", Config)
    def crash(items, config):
        return {}["hunter" + "2"]

    run(crash)
"""


def test_an_example_is_compared_and_can_be_written(project, monkeypatch):
    folder, affix = project({"input.yaml": POD, "config.yaml": CONFIG}), krm_functions.load("name-affix")
    with pytest.raises(AssertionError, match=r"\+  name: a-web"):
        check_example(affix, folder)
    with monkeypatch.context() as patched:
        patched.setenv("KRM_UPDATE_EXPECTED", "1")
        check_example(affix, folder)
    assert sorted(os.listdir(folder)) == ["config.yaml", "expected.yaml", "input.yaml"]
    expected = (folder / "expected.yaml").read_bytes()
    (folder / "expected.yaml").write_bytes(b"\xef\xbb\xbf" + expected.replace(b"\n", b"\r\n"))
    assert check_example(affix, folder).resources[0]["metadata"]["name"] == "a-web"


def test_an_unexpected_warning_fails_an_example(project):
    nag = function("nag", Config)(lambda items, config: items.warn("nag", "look"))
    with pytest.raises(AssertionError, match=r"\+warning\[nag\]: look"):
        check_example(nag, project({"input.yaml": POD, "expected.yaml": POD}))


def test_failures_are_raised():
    refuse = function("refuse", Config)(lambda items, config: items.warn("no", "never", severity="error"))
    with pytest.raises(InputError, match="never"):
        run_function(refuse, POD)
    with pytest.raises(ZeroDivisionError):
        run_function(function("crash", Config)(lambda items, config: 1 / 0), POD)


def test_a_resource_list_brings_its_own_config():
    text = """
        apiVersion: config.kubernetes.io/v1
        kind: ResourceList
        items: [{apiVersion: v1, kind: Pod, metadata: {name: web}}]
        functionConfig: {kind: ConfigMap, data: {suffix: -b}}
    """
    (pod,) = run_function(krm_functions.load("name-affix"), text).resources
    assert pod["metadata"]["name"] == "web-b"


def test_only_the_debug_switch_shows_the_text_of_a_crash(project, monkeypatch):
    program = project({"crash.py": CRASHING}) / "crash.py"
    quiet = execute(sys.executable, program, stdin=POD)
    assert "KRM_DEBUG=1" in quiet.stderr and "hunter2" not in quiet.stderr
    assert "KeyError: 'hunter2'" in execute(sys.executable, program, "--debug", stdin=POD).stderr
    monkeypatch.setenv("KRM_DEBUG", "1")
    assert "Traceback" in execute(sys.executable, program, stdin=POD).stderr


def test_a_generator_needs_no_input():
    generator = krm_functions.load("configmap-generator")
    output = run_function(generator, "", {"metadata": {"name": "a"}, "literals": ["b=c"]})
    assert [each["data"] for each in output.resources] == [{"b": "c"}]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (lambda items, pod: setattr(pod, "name", "new"), "assigns resource.name,"),
        (lambda items, pod: setattr(pod, "namespace", "new"), "assigns resource.namespace,"),
        (lambda items, pod: items.warn("no", "never", severity="Error"), 'unknown severity "Error"'),
        (lambda items, pod: items.rename(pod, name="new", namespace="new"), None),
        (lambda items, pod: pod.set("metadata.name", "new"), None),
    ],
)
def test_a_slip_that_does_nothing_is_reported(body, said):
    output = run_function(function("slip", Config)(lambda items, config: body(items, *items)), POD)
    found = [each.message for each in output.diagnostics if each.code == "function-invalid"]
    assert [said in message for message in found] == ([True] if said else [])
