"""No change to what is deployed passes unmentioned, and skipping builds never changes a report."""

import json
from random import Random

import pytest

from krm.gitops.core import workers
from krm.gitops.core.options import RepositoryOptions
from krm.gitops.flux.kustomization.building import Build
from krm.model.items.findings import Policy
from krm.orchestrator.options import BuildOptions
from krm.review.diff.comparing import NothingCompared, compare_trees
from krm.review.diff.reporting.formats import as_json
from krm.review.diff.trees import since_revision
from krm.review.verdict.formats import format_review
from krm.review.verdict.gate import Gate
from krm.review.verdict.reviewing import Review
from tests.review.diff.running import cluster
from tests.review.repositories import commit_all, git, manifest
from tests.review.verdict.random_repositories import URL, random_repository, release, with_distractions

OPTIONS = RepositoryOptions(build=BuildOptions(remote_bases=False), base="HEAD", keeps_unknown=True)
GATE = Gate(["error", "danger", "unreviewed"])


def review(root, is_shortened):
    with since_revision("HEAD", str(root), OPTIONS) as trees:
        return Review(trees, [str(root)], Policy(), is_shortened=is_shortened).result(lambda *_: None)


def diff(root, is_shortened):
    with since_revision("HEAD", str(root), OPTIONS) as trees:
        try:
            return json.loads(as_json(compare_trees(trees, is_shortened=is_shortened)))
        except NothingCompared:
            return None


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).unlink() if text is None else (root / name).write_text(text)


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(workers, "cores", lambda: 1)
    return tmp_path.resolve()


def edited(root, seed, count):
    """Commit a random repository, and yield each of some edits while the work tree has it."""
    random = Random(seed)
    files, edits = random_repository(random)
    write(root, files)
    commit_all(root)
    git(root, "remote", "add", "origin", URL)
    for edit in random.sample(edits, count):
        edit = with_distractions(edit, random)
        write(root, edit.files)
        yield edit
        write(root, {name: files.get(name) for name in edit.files})


@pytest.mark.parametrize("seed", range(16))
def test_a_random_change(root, seed):
    for edit in edited(root, seed, 3):
        report = review(root, is_shortened=True)
        text = format_review(report, GATE, str(root), "text", is_whole=True)
        assert [each.path for each in report.files] == sorted(edit.files), text
        is_shown = any(
            each.is_deployed and each.object.name.startswith(edit.object) for each in report.changes
        )
        assert is_shown or "unreviewed" in GATE.failures(report), text
        assert GATE.failures(report) or not edit.deletes_data, text
        assert text == format_review(review(root, is_shortened=False), GATE, str(root), "text", is_whole=True)


@pytest.mark.parametrize("seed", range(102, 108))
def test_diff_reports_the_same_when_it_skips_builds(root, seed):
    for _ in edited(root, seed, 3):
        assert diff(root, is_shortened=True) == diff(root, is_shortened=False)


def test_a_new_tag_builds_only_the_unit_that_holds_it(root, monkeypatch):
    variables = {"postBuild": {"substitute": {"SET": "1"}}}
    files = cluster("prod", shop=variables, blog=variables) | cluster("test", blog=variables)
    files |= {f"apps/{name}/release.yaml": release(name, host="${UNSET}") for name in ("shop", "blog")}
    for name in ("prod", "test"):
        spec = {"url": "https://charts.example"}
        files[f"clusters/{name}/charts.yaml"] = manifest(
            "HelmRepository", "charts", "source.toolkit.fluxcd.io/v1", "flux-system", spec=spec
        )
    write(root, files)
    commit_all(root)
    write(root, {"apps/shop/release.yaml": release("shop", host="${UNSET}", image="app:2")})
    built, finish = set(), Build.finish
    monkeypatch.setattr(
        Build, "finish", lambda own, *rest: (built.add(own.unit.key.name), finish(own, *rest))
    )
    assert [each.object.name for each in review(root, is_shortened=True).changes] == ["shop"]
    assert built == {"flux-system", "shop"}
