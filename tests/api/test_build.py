"""`krm.api.build`, as another program uses it."""

import json
import re
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

import krm.api
from krm.base import limits
from tests.support.peers import ROOT

HELLO = ROOT / "examples" / "hello" / "overlays" / "prod"
SPELLINGS = """
    apiVersion: example.com/v1
    kind: Dial
    metadata: {name: dial}
    spec:
      ratio: 0.5
      on: True
      since: 2024-01-02
      nothing: ~
      quoted: "7"
      text: >
        two
        lines
"""


def types_in(value):
    children = [*value, *value.values()] if type(value) is dict else value if type(value) is list else []
    return {type(value)}.union(*map(types_in, children))


def test_the_text_is_that_of_the_command(krm):
    from krm.api import build

    assert build(HELLO).text == krm("build", HELLO).stdout


def test_resources_are_plain_data(project):
    built = krm.api.build(project({"kustomization.yaml": "resources: [a.yaml]", "a.yaml": SPELLINGS}))
    assert types_in(built.resources) <= {dict, list, str, int, float, bool, type(None)}
    assert json.loads(json.dumps(built.resources))[0]["spec"] == {
        "ratio": 0.5,
        "on": True,
        "since": "2024-01-02T00:00:00Z",
        "nothing": None,
        "quoted": "7",
        "text": "two lines\n",
    }


def test_warnings_have_their_lines(project, monkeypatch):
    monkeypatch.chdir(project({"kustomization.yaml": "resources: []\nimages:\n- {name: a, newTag: b}\n"}))
    (warning,) = krm.api.build().diagnostics
    assert (warning.severity, warning.code) == ("warning", "image-unmatched")
    assert str(warning).startswith("kustomization.yaml:3:3: warning[image-unmatched]: ")
    assert json.dumps(warning._asdict())


def test_bad_input_raises_with_its_line(project):
    with pytest.raises(krm.api.InputError) as caught:
        krm.api.build(project({"kustomization.yaml": "resources:\n- gone.yaml\n"}))
    assert caught.value.code == "path-missing"
    assert re.search(r"kustomization.yaml:2:3: error\[path-missing\]", caught.value.__notes__[0])


def test_remote_bases_can_be_refused(project):
    folder = project({"kustomization.yaml": "resources:\n- https://git.invalid/a/b//c?ref=v1"})
    with pytest.raises(krm.api.InputError) as caught:
        krm.api.build(folder, no_remote_bases=True)
    assert caught.value.code == "remote-disabled"


def test_an_error_shows_no_secret(project):
    value = "-".join(["hunter2", "in", "a", "name"])
    folder = project(
        {
            "kustomization.yaml": """
                resources: [a.yaml]
                replacements:
                - source: {kind: Secret, fieldPath: stringData.name}
                  targets: [{select: {kind: ConfigMap}}]
            """,
            "a.yaml": f"""
                {{apiVersion: v1, kind: Secret, metadata: {{name: s}}, stringData: {{name: {value}}}}}
                ---
                {{apiVersion: v1, kind: ConfigMap, metadata: {{name: a}}}}
                ---
                {{apiVersion: v1, kind: ConfigMap, metadata: {{name: b}}}}
            """,
        }
    )
    with pytest.raises(krm.api.InputError, match="appears twice") as caught:
        krm.api.build(folder)
    assert value not in "".join(traceback.format_exception(caught.value))


def test_a_second_build_sees_an_edit(project):
    files = {"kustomization.yaml": "resources: [a.yaml]", "a.yaml": SPELLINGS}
    assert "ratio: 0.5" in krm.api.build(project(files)).text
    assert "ratio: 0.7" in krm.api.build(project({"a.yaml": SPELLINGS.replace("0.5", "0.7")})).text


def test_the_deepest_bases_in_several_threads(project):
    deepest = limits.BASE_DEPTH - 1
    files = {f"{n}/kustomization.yaml": f"resources: [../{n + 1}]" for n in range(deepest)}
    files[f"{deepest}/kustomization.yaml"] = "resources: [a.yaml]"
    files[f"{deepest}/a.yaml"] = "kind: A\nmetadata: {name: a}\nspec: " + "[" * 190 + "]" * 190
    folder, limit = project(files), sys.getrecursionlimit()
    with ThreadPoolExecutor(2) as pool:
        assert [len(built.resources) for built in pool.map(krm.api.build, [folder / "0"] * 2)] == [1, 1]
    assert sys.getrecursionlimit() == limit


def test_the_interpreter_is_left_as_it_was():
    program = """if True:
        import gc, os, signal, sys
        def state():
            handlers = [signal.getsignal(number) for number in signal.Signals]
            return gc.isenabled(), sys.getrecursionlimit(), os.getcwd(), dict(os.environ), handlers, [
                sys.stdout, sys.stderr, *sys.path, *sys.meta_path]
        before = state()
        import krm.api
        krm.api.build(sys.argv[1])
        try:
            krm.api.build("nowhere")
        except krm.api.InputError:
            pass
        assert state() == before
        from ruamel.yaml import YAML
        assert YAML(typ="safe").load("a: [1]") == {"a": [1]}
    """
    done = subprocess.run([sys.executable, "-c", program, HELLO], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_the_docs_show_the_example():
    example = (ROOT / "examples" / "test-manifests" / "test_manifests.py").read_text()
    assert f"```python\n{example}```" in (ROOT / "docs" / "python-api.md").read_text()
