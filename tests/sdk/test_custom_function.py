"""The example of docs/writing-functions.md, as a program."""

import shutil

from tests.support.peers import ROOT, require
from tests.support.protocol import execute

EXAMPLE = ROOT / "examples" / "custom-function"
PROGRAM = EXAMPLE / "add_team.py"
APP = (EXAMPLE / "app.yaml").read_text()


def assert_renamed(reply):
    assert reply.item("ConfigMap")["metadata"] == {"name": "shop-settings", "labels": {"team": "shop"}}
    assert reply.item("Pod")["spec"]["containers"][0]["envFrom"] == [
        {"configMapRef": {"name": "shop-settings"}}
    ]


def test_the_docs_show_the_same_code_and_every_public_name():
    import krm.sdk

    page = (ROOT / "docs" / "writing-functions.md").read_text()
    assert f"```python\n{PROGRAM.read_text()}```" in page
    assert [name for name in krm.sdk.__all__ if f"`{name}" not in page] == []


def test_in_a_pipe():
    reply = execute(PROGRAM, "team=shop", stdin=APP)
    assert_renamed(reply)
    assert '  mode: "fast" # comments and quotes stay\n' in reply.text


def test_help_and_bad_usage():
    assert "Label each ConfigMap" in execute(PROGRAM, "--help").text
    assert execute(PROGRAM, "team", stdin=APP).status == 2


def test_under_kustomize():
    assert_renamed(execute(require("kustomize"), "build", "--enable-alpha-plugins", "--enable-exec", EXAMPLE))


def test_under_kpt(tmp_path):
    shutil.copy(EXAMPLE / "app.yaml", tmp_path)
    command = (
        require("kpt"),
        "fn",
        "eval",
        tmp_path,
        "--exec",
        PROGRAM,
        "--output",
        "unwrap",
        "--",
        "team=shop",
    )
    assert_renamed(execute(*command))
