"""`krm flux validate`."""

import json
import sys
import textwrap
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from tests.apiserver.flux.examples import MINIMAL
from tests.apiserver.flux.running import VALID
from tests.support.commands import run_command
from tests.support.peers import shared

HASTY = VALID.replace("10m", "30s")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(*arguments, files=(), stdin=None):
    for name, content in dict(files).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    validate = click.Command("krm", callback=lambda: sys.exit(run_command(["flux", "validate", *arguments])))
    return CliRunner().invoke(validate, input=stdin, catch_exceptions=False)


def heads(result):
    """The place, severity and code of each diagnostic."""
    return [line.partition("]")[0] + "]" for line in result.stderr.splitlines() if not line.startswith(" ")]


def test_valid_files_pass_and_each_counts_once():
    result = command("a.yaml", ".", files={"a.yaml": VALID, "sub/b.json": json.dumps(MINIMAL)})
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout == "2 Flux Kustomizations passed the recommended profile\n"


def test_the_profile_decides():
    assert command("a.yaml", "--profile", "upstream", files={"a.yaml": HASTY}).exit_code == 0
    result = command("a.yaml")
    assert (result.exit_code, result.stdout) == (1, "")
    assert heads(result) == ["a.yaml:7:3: error[flux-duration]"]


def test_one_bad_path_does_not_hide_the_violations_of_another():
    result = command("missing.yaml", "broken.yaml", "a.yaml", files={"broken.yaml": "a: [", "a.yaml": HASTY})
    assert result.exit_code == 1
    codes = [head.partition("[")[2][:-1] for head in heads(result)]
    assert codes == ["path-missing", "yaml-syntax", "flux-duration"]


@pytest.mark.parametrize(
    "data", [HASTY.replace("\n", "\r\n").encode(), HASTY.encode("utf-8-sig"), HASTY.encode("utf-16")]
)
def test_files_as_people_save_them(data):
    assert heads(command(".", files={"a.yaml": data})) == ["a.yaml:7:3: error[flux-duration]"]


def test_a_dump_on_standard_input():
    item = textwrap.indent(HASTY + "status: {observedGeneration: 1}\n", "  ")
    result = command("-", stdin=f"apiVersion: v1\nkind: List\nitems:\n-{item[1:]}")
    assert heads(result) == ["<stdin>:10:5: error[flux-duration]"]


def test_an_object_without_a_name_is_reported_not_dropped():
    result = command(".", files={"a.yaml": VALID.replace("name: apps", "namespace: a")})
    assert heads(result) == ["a.yaml:3:1: error[field-missing]"]


def test_other_files_in_a_folder_do_not_fail_the_run():
    files = {
        "a.yaml": f"just text\n---\n- a list\n---\n{VALID}",
        "values.yaml": "replicas: 2\n",
        "broken.yaml": "a: [",
        "latin1.yaml": b"a: \xe9\n",
        "notes.md": HASTY,
        ".git/old.yaml": HASTY,
        "chart/Chart.yaml": "name: chart\n",
        "chart/templates/sync.yaml": VALID.replace("10m", "'{{ .Values.interval }}'"),
        "template.yaml": VALID.replace("10m", "{{ interval }}"),
    }
    result = command(".", files=files)
    assert result.exit_code == 0
    assert heads(result) == [
        "latin1.yaml:1:1: info[flux-file-skipped]",
        "template.yaml:7:14: info[flux-file-skipped]",
    ]


def test_a_broken_flux_kustomization_in_a_folder_fails():
    result = command(".", files={"a.yaml": VALID + " path: [\n"})
    assert result.exit_code == 1
    assert "error[yaml-syntax]" in result.stderr


@pytest.mark.parametrize("entry", ["patches: [{path: ../p.yaml}]", "patchesStrategicMerge: [../p.yaml]"])
def test_a_patch_is_not_taken_for_a_whole_object(entry):
    patch = VALID.replace("  prune: true\n", "")
    result = command(".", files={"a.yaml": VALID, "p.yaml": patch, "overlay/kustomization.yaml": entry})
    assert result.exit_code == 0
    assert heads(result) == ["p.yaml:1:1: info[flux-file-skipped]"]


def test_finding_nothing_is_said():
    result = command(".", files={"values.yaml": "replicas: 2\n"})
    assert (result.exit_code, result.stdout) == (0, "")
    assert heads(result) == ["warning[flux-nothing-to-validate]"]


@pytest.mark.parametrize("repository", ["kustomize-helm-example", "multi-tenancy"])
def test_real_repositories_pass_the_strict_profile(repository):
    result = command(str(shared(f"flux/{repository}")), "--profile", "strict")
    assert result.exit_code == 0, result.stderr
    assert "passed" in result.stdout
