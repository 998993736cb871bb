"""No change to what is deployed passes unmentioned, and skipping builds never changes a report."""

import json
from random import Random

import pytest

from krm.gitops.core import workers
from krm.gitops.core.options import RepositoryOptions
from krm.gitops.flux.kustomization.building import Build
from krm.model.items.findings import Policy
from krm.model.masking.notes import separate_notes
from krm.orchestrator.options import BuildOptions
from krm.review.diff.comparing import NothingCompared, compare_trees
from krm.review.diff.reporting.formats import as_json
from krm.review.diff.trees import since_revision
from krm.review.verdict.formats import format_review
from krm.review.verdict.gate import Gate
from krm.review.verdict.reviewing import Review
from tests.review.diff.running import cluster
from tests.review.repositories import commit_all, flux_kustomization, git, manifest
from tests.review.verdict.random_repositories import URL, random_repository, with_distractions
from tests.review.verdict.tied_teams import PASSWORD, random_edit, tied_teams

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


@pytest.fixture
def teams(root):
    write(root, files := tied_teams())
    commit_all(root)
    return files


def text_of(root, is_shortened):
    return format_review(review(root, is_shortened), GATE, str(root), "text", is_whole=True)


@pytest.mark.parametrize("seed", range(4))
def test_units_that_are_tied_to_the_change_are_never_skipped(root, teams, seed):
    random = Random(seed)
    for report in (text_of, text_of, text_of, diff):
        write(root, edit := random_edit(teams, random))
        with separate_notes():
            shortened = report(root, is_shortened=True)
        with separate_notes():
            assert shortened == report(root, is_shortened=False), edit
        write(root, {name: teams.get(name) for name in edit})


@pytest.fixture
def built(monkeypatch):
    names, finish = set(), Build.finish
    monkeypatch.setattr(
        Build, "finish", lambda own, *rest: (names.add(own.unit.key.name), finish(own, *rest))
    )
    return names


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("ant/release.yaml", "app:1", "other:2"),
        ("ant/release.yaml", '"motto"', '"more": {"A": "true"}, "motto"'),
        ("ant/web.yaml", '"env": [', '"env": [{"name": "A", "value": "1"},'),
        ("ant/kustomization.yaml", "- release.yaml\n", ""),
        ("ant-support/kustomization.yaml", "- claim.yaml\n", "- claim.yaml\n- more.yaml\n"),
    ],
)
def test_an_ordinary_edit_builds_only_its_neighbours(root, teams, built, file, old, new):
    edit = {f"apps/{file}": teams[f"apps/{file}"].replace(old, new)}
    write(
        root,
        edit | ({"apps/ant-support/more.yaml": manifest("ConfigMap", "more")} if "more.y" in new else {}),
    )
    assert len(review(root, is_shortened=True).changes) == 1
    assert "ant" in built
    assert not built & {"bee", "cat", "cat-support"}  # the grant in bee-support names ant


@pytest.mark.parametrize(
    ("file", "old", "new", "code"),
    [
        ("ant-support/service.yaml", '"port": 80', '"port": 81', "port-missing"),
        ("ant/web.yaml", '"http"', '"web"', "port-missing"),
        ("ant/web.yaml", "svc:80", "svc:81", "port-missing"),
        ("ant/web.yaml", ".svc:80", ":81", "port-missing"),
        ("ant/ingress.yaml", "ant.example", "cat.example", "route-taken-twice"),
        ("ant/route.yaml", '"port": 80', '"port": 81', "port-missing"),
        ("ant/widget.yaml", '"size": 1', '"size": "big"', "invalid-type"),
        ("ant-support/options.yaml", '"mode"', '"mood"', "key-missing"),
    ],
)
def test_a_mistake_shows_although_its_other_half_is_in_an_untouched_unit(root, teams, file, old, new, code):
    write(root, {f"apps/{file}": teams[f"apps/{file}"].replace(old, new)})
    assert {each.code for each in review(root, is_shortened=True).findings} == {code}


def test_a_credential_of_an_untouched_unit_stays_masked(root, teams):
    file = "apps/cat-support/options.yaml"
    write(root, {file: teams[file].replace("none", f"ant-{PASSWORD}")})
    with separate_notes():
        assert PASSWORD not in text_of(root, is_shortened=True)


@pytest.mark.parametrize(("entry", "is_unreviewed"), [("unit.yml", True), ("twice.yaml", False)])
def test_a_failing_unit_beside_a_declaration_counts_alike_when_builds_are_skipped(root, entry, is_unreviewed):
    """With a mistyped entry, it may once have applied the declaration, which then still deploys."""
    files = cluster("prod", broken={}) | {
        "apps/broken/kustomization.yaml": f"resources: [{entry}]",
        "apps/broken/twice.yaml": "---\n".join([manifest("ConfigMap", "a", namespace="shop")] * 2),
        "apps/broken/unit.yaml": flux_kustomization("shop", "./apps/${APP}"),
        "apps/shop/map.yaml": manifest("ConfigMap", "b", namespace="shop"),
    }
    write(root, files)
    commit_all(root)
    write(root, {"apps/shop/map.yaml": manifest("ConfigMap", "c", namespace="shop")})
    for is_shortened in (True, False):
        assert ("unreviewed" in GATE.failures(review(root, is_shortened))) == is_unreviewed


def test_the_markers_of_an_old_file_count_once_it_is_listed(root):
    automation = manifest("ImageUpdateAutomation", "images", "image.toolkit.fluxcd.io/v1", "sources")
    patch = 'kind: ConfigMap\nmetadata: {name: options}\ndata:\n  motto: a # {"$imagepolicy": "web"}\n'
    files = tied_teams() | {"apps/sources/images.yaml": automation, "apps/cat-support/motto.yaml": patch}
    write(root, files)
    commit_all(root)
    listing = "apps/cat-support/kustomization.yaml"
    write(root, {listing: files[listing] + "patches: [{path: motto.yaml, target: {name: options}}]\n"})
    assert [each.code for each in review(root, is_shortened=True).findings] == ["image-marker-idle"]


@pytest.mark.parametrize("is_shortened", [False, True])
def test_a_note_that_a_change_turns_into_a_warning_is_new(root, is_shortened):
    files, name = tied_teams(), "clusters/prod/ant.yaml"
    unit = json.loads(files[name])
    unit["metadata"]["namespace"], unit["spec"]["sourceRef"]["namespace"] = "ant-prod", "flux-system"
    unit["spec"]["postBuild"]["substituteFrom"] = [{"kind": "Secret", "name": "vars"}]
    del unit["spec"]["dependsOn"]
    maker = manifest("ExternalSecret", "vars", "external-secrets.io/v1", "ant-prod")
    write(root, files | {name: json.dumps(unit), "apps/sources/vars.yaml": maker})
    commit_all(root)
    write(root, {"apps/sources/vars.yaml": None})
    assert [each.code for each in review(root, is_shortened).findings] == ["flux-variables-missing"]
