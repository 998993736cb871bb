"""An edit that has only its neighbours checked gives the findings of a fresh check."""

import json
import os
import time
from pathlib import Path
from random import Random

import pytest

from krm.base.buffers import BUFFERS
from krm.gitops.core.options import RepositoryOptions
from krm.gitops.flux.kustomization.building import Build
from krm.lsp import incremental
from krm.lsp.incremental import IncrementalCheck
from krm.lsp.workspace import Workspace
from krm.model.items.findings import Policy
from krm.review.check import entry_points
from tests.review.check.samples import documents, release, source
from tests.review.repositories import commit_all, flux_kustomization, manifest
from tests.review.verdict.tied_teams import random_edit, tied_teams

OPTIONS = RepositoryOptions(keeps_unknown=True)


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    root = tmp_path.resolve()
    for name, text in tied_teams().items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    commit_all(root)
    monkeypatch.chdir(root)
    workspace = Workspace(str(root), OPTIONS, Policy())
    workspace.refresh(lambda: False)
    yield workspace
    BUFFERS.clear()


def findings_after(workspace, edit):
    for name, text in edit.items():
        workspace.edit(f"{workspace.root}/{name}", (text or "").encode())
    return workspace.check.run(lambda: False)


@pytest.mark.parametrize("seed", range(int(os.environ.get("KRM_TEST_SEEDS", 2))))
def test_random_edits_pile_up(workspace, seed):
    random, files = Random(seed), tied_teams()
    for _ in range(12):
        edit = random_edit(files, random)
        files = {name: text for name, text in (files | edit).items() if text}
        found = findings_after(workspace, edit)
        assert found == IncrementalCheck(workspace.root, OPTIONS, Policy()).run(lambda: False), edit


def test_a_finding_moves_with_its_line_and_the_cluster_is_not_checked_again(workspace, monkeypatch):
    name = "apps/ant/route.yaml"
    text = tied_teams()[name].replace('"port": 80', '"port": 81')
    (before,) = findings_after(workspace, {name: text})
    monkeypatch.setattr(entry_points, "check_applying", None)
    (after,) = findings_after(workspace, {name: "\n\n" + text})
    assert (after.code, after.position.line) == ("port-missing", before.position.line + 2)


@pytest.mark.parametrize(
    ("added", "spared", "code"),
    [
        ("kind: ConfigMap\ndta: {}", "_checked_together", "invalid-field"),
        (
            "kind: Pod\nspec: {volumes: [{name: a, configMap: {name: optoins}}]}",
            "check_applying",
            "invalid-missing",
        ),
    ],
)
def test_an_added_object_spares_the_checks_that_it_cannot_affect(workspace, monkeypatch, added, spared, code):
    name = "apps/ant/route.yaml"
    text = f"{tied_teams()[name]}\n---\napiVersion: v1\nmetadata: {{name: added, namespace: ant}}\n{added}"
    with monkeypatch.context() as patched:
        patched.setattr(entry_points, spared, None)
        found = findings_after(workspace, {name: text})
    assert code in [each.code for each in found]
    assert found == IncrementalCheck(workspace.root, OPTIONS, Policy()).run(lambda: False)


def test_a_near_miss_of_missing_variables_follows_an_edit_to_another_unit(workspace):
    name, sources = (
        "clusters/prod/ant.yaml",
        '"postBuild": {"substituteFrom": [{"kind": "Secret", "name": "vars"}]}',
    )
    unit = flux_kustomization("aardvark", "./apps/crds").replace('"path"', f'{sources}, "path"')
    findings_after(workspace, {name: f"{tied_teams()[name]}\n---\n{unit}"})
    name = "apps/bee/route.yaml"
    found = findings_after(workspace, {name: f"{tied_teams()[name]}\n---\n{manifest('Secret', 'vars')}"})
    assert any('in the namespace "bee-prod"' in each.help for each in found)
    assert found == IncrementalCheck(workspace.root, OPTIONS, Policy()).run(lambda: False)


def test_a_unit_that_only_lists_the_folder_of_an_edited_file_is_not_built_again(workspace, monkeypatch):
    """`crds` finds its files by itself, and the edited one is none that it loads."""
    findings_after(workspace, {"apps/crds/notes.txt": "a"})
    monkeypatch.setattr(Build, "finish", None)
    assert findings_after(workspace, {"apps/crds/notes.txt": "b"}) == []


def test_a_changed_definition_has_the_untouched_units_validated_again(workspace):
    name = "apps/crds/widgets.yaml"
    found = findings_after(workspace, {name: tied_teams()[name].replace('"integer"', '"string"')})
    assert [each.code for each in found] == ["invalid-type"] * 4


def test_the_mistake_in_a_declaration_is_shown_before_the_repository_is_surveyed_again(workspace):
    name, shown = "clusters/prod/ant.yaml", []
    workspace.edit(
        f"{workspace.root}/{name}", tied_teams()[name].replace("ant-support", "ant-suport").encode()
    )
    workspace.refresh(lambda: False, lambda: shown.append(list(workspace.findings_by_file())))
    assert shown == [[f"{workspace.root}/{name}"]]


def test_a_renamed_middleware_is_missed_by_an_annotation_in_another_namespace(workspace):
    def with_object(name, text):
        return {name: f"{tied_teams()[name]}\n---\n{text}"}

    def middleware(name):
        text = manifest("Middleware", name, "traefik.io/v1alpha1", "ant", spec={"compress": {}})
        return with_object("apps/ant/route.yaml", text)

    marks = {"traefik.ingress.kubernetes.io/router.middlewares": "ant-prod-compress@kubernetescrd"}
    backend = {"resource": {"kind": "Bucket", "name": "files"}}
    ingress = json.loads(
        manifest("Ingress", "a", "networking.k8s.io/v1", "bee", spec={"defaultBackend": backend})
    )
    ingress["metadata"]["annotations"] = marks
    before = findings_after(
        workspace, middleware("compress") | with_object("apps/bee/route.yaml", json.dumps(ingress))
    )
    found = findings_after(workspace, middleware("compres"))
    assert len(found) > len(before)
    assert found == IncrementalCheck(workspace.root, OPTIONS, Policy()).run(lambda: False)


def test_an_edit_to_a_setup_script_changes_what_a_deadlock_counts_as(workspace):
    first = flux_kustomization("first", "./first")
    later = flux_kustomization("later", "./later", dependsOn=[{"name": "first"}])
    files = {
        "clusters/prod/more.yaml": f"{first}\n---\n{later}",
        "first/all.yaml": manifest("Secret", "a", namespace="shop"),
        "later/all.yaml": manifest("Namespace", "shop"),
        "setup.sh": "true",
    }
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    workspace.look_at_disk()
    assert "apply-deadlock" in [each.code for each in findings_after(workspace, {})]
    assert "apply-deadlock" not in [each.code for each in findings_after(workspace, {"setup.sh": "helm up"})]


def test_an_edit_to_a_file_of_values_has_its_references_checked(workspace):
    entry = {"kind": "ConfigMap", "name": "web-values"}
    objects = source("web", "OCIRepository", "default"), release("web", valuesFrom=[entry])
    files = {
        "clusters/prod/web.yaml": flux_kustomization("web", "./web"),
        "web/kustomization.yaml": "resources: [all.yaml]\nnamespace: default\nconfigMapGenerator:\n"
        "- {name: web-values, files: [values.yaml], options: {disableNameSuffixHash: true}}",
        "web/all.yaml": documents(*objects, manifest("Secret", "web-login")),
        "web/values.yaml": "existingSecret: web-login",
    }
    Path("web").mkdir()
    for name, text in files.items():
        Path(name).write_text(text)
    workspace.look_at_disk()
    assert findings_after(workspace, {}) == []
    (found,) = findings_after(workspace, {"web/values.yaml": "existingSecret: web-logni"})
    assert (found.code, found.position.file) == ("reference-misspelt", "web/values.yaml")


def test_a_script_that_installs_the_same_has_nothing_built_again(workspace, monkeypatch):
    workspace = Workspace(workspace.root, OPTIONS, Policy(is_strict=True))
    script, unit = Path(workspace.root, "bootstrap.sh"), "clusters/prod/ant.yaml"
    sources = '"postBuild": {"substituteFrom": [{"kind": "Secret", "name": "vars"}]}'
    added = flux_kustomization("aardvark", "./apps/crds").replace('"path"', f'{sources}, "path"')

    def misses_the_secret(edit):
        return "flux-variables-missing" in [each.code for each in findings_after(workspace, edit)]

    assert misses_the_secret({unit: f"{tied_teams()[unit]}\n---\n{added}"})
    script.write_text("kubectl create secret generic vars\n")
    workspace.look_at_disk()
    assert not misses_the_secret({})
    with monkeypatch.context() as patched:
        patched.setattr(Build, "finish", None)
        assert not misses_the_secret({script.name: "\nkubectl create secret generic vars\n"})
    assert misses_the_secret({script.name: "kubectl create secret generic other\n"})


@pytest.fixture
def overlays(project, monkeypatch):
    """Five overlays of one base. Only the last has a patch."""
    files = {f"{name}/kustomization.yaml": "resources: [../base]" for name in "abcde"}
    files["e/kustomization.yaml"] += "\npatches: [{path: patch.yaml}]"
    files["base/kustomization.yaml"] = "resources: [map.yaml]"
    root = project(files | dict.fromkeys(["base/map.yaml", "e/patch.yaml"], manifest("ConfigMap", "m")))
    monkeypatch.chdir(root)
    workspace = Workspace(os.path.realpath(root), OPTIONS, Policy())
    workspace.refresh(lambda: False)
    yield workspace
    BUFFERS.clear()


def builds_until_news(workspace, text, monkeypatch):
    """Edit the base, and return the overlays that were checked before its findings changed."""
    checked, at_news = [], []

    def check_rendered(scope, policy, entry, *others, **named):
        checked.append(entry.name)
        return entry_points.check_rendered(scope, policy, entry, *others, **named)

    monkeypatch.setattr(incremental, "check_rendered", check_rendered)
    workspace.edit(f"{workspace.root}/base/map.yaml", text.encode())
    workspace.refresh(lambda: False, lambda: at_news.append(checked[:]))
    return [*at_news, checked][0]


def test_the_overlay_that_is_unlike_the_others_is_checked_first(overlays, monkeypatch):
    assert builds_until_news(overlays, manifest("ConfigMap", "n"), monkeypatch) == ["e"]
    assert list(overlays.findings_by_file()) == [f"{overlays.root}/e/patch.yaml"]


def test_a_finding_in_a_closed_file_goes_with_the_last_overlay_that_had_it(overlays, monkeypatch):
    builds_until_news(overlays, manifest("ConfigMap", "n"), monkeypatch)
    assert builds_until_news(overlays, manifest("ConfigMap", "m"), monkeypatch) == ["e"]
    assert not overlays.findings_by_file()


def test_a_text_that_does_not_parse_is_tried_in_one_overlay(overlays, monkeypatch):
    assert len(builds_until_news(overlays, "data: [", monkeypatch)) == 1
    assert [each.code for (each,) in overlays.findings_by_file().values()] == ["yaml-syntax"]


def test_a_file_that_was_gone_only_between_two_looks_at_the_disk_counts_again(workspace):
    file = Path(workspace.root, "apps/crds/widgets.yaml")
    text = file.read_text().replace('"integer"', '"string"')
    Path(workspace.root, "apps/crds/notes.txt").write_text("a")
    workspace.look_at_disk()
    file.unlink()
    assert not workspace.check.run(lambda: False)
    time.sleep(0.02)  # the clock of a file system is coarse
    file.write_text(text)
    workspace.look_at_disk()
    assert [each.code for each in workspace.check.run(lambda: False)] == ["invalid-type"] * 4
