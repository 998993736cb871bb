"""A kind of unit is one folder: with a row in DEPLOYERS, every command knows the toy in `toy/`."""

import json

import pytest

from krm.gitops.core import kinds
from krm.gitops.discovery.declarations import recognizers
from tests.review.repositories import commit_all, manifest
from tests.support.commands import run_command


def bundle(name):
    return manifest("Bundle", name, "toy.example/v1", "toys", spec={"folder": name})


@pytest.fixture
def run(project, monkeypatch, capsysbinary):
    """Run a command in a repository in which one Bundle declares another, and return its JSON."""
    files = {"root.yaml": bundle("outer"), "outer/inner.yaml": bundle("inner")}
    files |= {f"inner/{name}.yaml": manifest("ConfigMap", name, namespace="toys") for name in "ab"}
    commit_all(root := project(files))
    monkeypatch.chdir(root)

    def command(*arguments):
        run_command([*arguments, "--format", "json"])
        return json.loads(capsysbinary.readouterr().out)

    def forget():
        kinds.unit_kinds.cache_clear()
        recognizers.cache_clear()

    kinds.DEPLOYERS.insert(0, "tests.gitops.toy")
    forget()
    yield command
    kinds.DEPLOYERS.pop(0)
    forget()


def test_list_finds_it(run):
    (entry,) = run("list")["others"]
    assert [each["name"] for each in entry["units"]] == ["toys/outer", "toys/inner"]


def test_check_validates_what_it_renders(run, project):
    project({"inner/a.yaml": manifest("ConfigMap", "a", namespace="toys", dta={})})
    report = run("check")
    assert [(each["severity"], each["code"]) for each in report["findings"]] == [("error", "invalid-field")]
    assert report["summary"]["units"] == {"Bundle": {"total": 2, "notRendered": 0}}


def test_review_asks_it_what_becomes_of_an_object(run, tmp_path):
    (tmp_path / "inner/b.yaml").unlink()
    report = run("review", "--base", "HEAD")
    changes = [(each["unit"], each["action"], each["notes"]) for each in report["changes"]]
    assert changes == [("Bundle toys/inner", "left", ["a Bundle never prunes"])]
    assert [each["state"] for each in report["files"]] == ["reviewed"]
