"""The server's diagnostics are those of `krm check`, whatever happens in the editor and on disk."""

import json
import os
import random
import shutil
from pathlib import Path
from urllib.parse import urlparse

import pytest

from krm.base.errors import InputError
from krm.base.source import Source
from krm.gitops.core.options import RepositoryOptions
from krm.kyaml.read.reader import read_documents
from krm.kyaml.write.writer import format_canonical
from krm.model.items.findings import Policy
from krm.model.masking.notes import separate_notes
from krm.orchestrator.options import BuildOptions
from krm.review.check.checking import check
from tests.review.repositories import commit_all, git, manifest
from tests.support.editor import offset_in
from tests.support.loopback import serving
from tests.support.peers import require

DEPLOYMENT = "apps/base/deployment.yaml"


def test_an_unsaved_typo_is_marked_with_its_code_help_and_page(editor):
    assert editor.diagnostics() == {}
    editor.replace(DEPLOYMENT, "envFrom", "envFrm")
    (found,) = editor.diagnostics()[DEPLOYMENT]
    assert found["range"] == {"start": {"line": 16, "character": 8}, "end": {"line": 16, "character": 15}}
    assert found["severity"] == 1 and 'did you mean "envFrom"?' in found["message"]
    page = urlparse(found["codeDescription"]["href"])
    assert page.fragment == found["code"] and f"### {found['code']}\n" in Path(page.path).read_text()
    editor.close(DEPLOYMENT)
    assert editor.diagnostics() == {}


def test_an_edit_marks_the_other_files_that_it_breaks(editor):
    editor.replace(DEPLOYMENT, "image: shop", "image: store")
    assert editor.codes() == {"apps/prod/kustomization.yaml": ["image-unmatched"]}


def test_with_many_overlays_the_edited_file_comes_first(project, start_editor):
    overlays = {f"{name}/kustomization.yaml": "resources: [../base]" for name in "abcde"}
    overlays["e/kustomization.yaml"] += (
        "\npatches: [{patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: m}}'}]"
    )
    base = {"base/kustomization.yaml": "resources: [map.yaml]", "base/map.yaml": manifest("ConfigMap", "m")}
    editor = start_editor(project(overlays | base))
    editor.diagnostics()
    editor.published.clear()
    editor.type("base/map.yaml", manifest("ConfigMap", "n", dta={}))
    assert "target-missing" in editor.codes()["e/kustomization.yaml"]
    assert editor.published[:2] == ["base/map.yaml", "e/kustomization.yaml"]


def test_while_a_file_does_not_parse_nothing_else_changes(editor):
    editor.replace(DEPLOYMENT, "envFrom", "envFrm")
    editor.replace("apps/prod/kustomization.yaml", "name: shop", "name: shopp")
    before = editor.diagnostics()
    editor.published.clear()
    for old, new in ("replicas: 1", "replicas: [1"), ("[1", "[1, {"):
        editor.replace(DEPLOYMENT, old, new)
        assert editor.codes() == {
            DEPLOYMENT: ["yaml-syntax"],
            "apps/prod/kustomization.yaml": ["image-unmatched"],
        }
    assert set(editor.published) == {DEPLOYMENT}
    editor.replace("apps/prod/kustomization.yaml", "name: shopp", "name: shop")
    assert editor.codes() == {DEPLOYMENT: ["yaml-syntax"]}
    editor.replace(DEPLOYMENT, "[1, {", "1")
    assert editor.diagnostics() == {DEPLOYMENT: before[DEPLOYMENT]}


def test_a_file_that_need_not_be_yaml_is_never_held_back(project, start_editor):
    generator = "configMapGenerator: [{name: texts, files: [page.yaml]}]"
    editor = start_editor(project({"kustomization.yaml": generator, "page.yaml": "title: shop"}))
    editor.type("page.yaml", "{% if x %}: [")
    assert editor.diagnostics() == {}
    assert "{% if x %}" in editor.request(
        "workspace/executeCommand",
        {"command": "krm.showRendered", "arguments": [editor.uri_of("page.yaml")]},
    )


def test_a_file_that_was_never_saved_counts(editor):
    editor.replace("apps/base/kustomization.yaml", "- options.yaml", "- options.yaml\n- new.yaml")
    assert editor.codes() == {"apps/base/kustomization.yaml": ["path-missing"]}
    editor.type("apps/base/new.yaml", manifest("ConfigMap", "new", dta={}))
    assert list(editor.codes()) == ["apps/base/new.yaml"]


def test_a_manifest_that_is_unlisted_and_listed_again_is_followed(editor):
    name = "apps/base/kustomization.yaml"
    for _ in range(2):
        editor.replace(name, "- options.yaml", "# gone")
        assert editor.codes()["apps/base/options.yaml"] == ["manifest-orphaned"]
        editor.replace(name, "# gone", "- options.yaml")
        assert editor.codes() == {}


def test_a_new_file_is_seen_once_saved_and_missed_once_deleted_although_it_is_open(editor, fleet):
    name, text = "apps/base/new.yaml", manifest("ConfigMap", "new")
    editor.type(name, text)
    assert editor.codes() == {}
    (fleet / name).write_text(text)
    editor.files_changed()
    assert editor.codes() == {name: ["manifest-orphaned"]}
    editor.replace("apps/base/kustomization.yaml", "- options.yaml", "- options.yaml\n- new.yaml")
    editor.replace(name, "metadata", 'dta": {}, "metadata')
    assert list(editor.codes()) == [name]
    (fleet / name).unlink()
    editor.files_changed()
    assert editor.codes() == {"apps/base/kustomization.yaml": ["path-missing"]}
    (fleet / name).write_text(text)
    editor.files_changed()
    assert list(editor.codes()) == [name]


@pytest.fixture
def argocd(project):
    source = {"repoURL": "https://example.com/fleet", "path": "shop"}
    spec = {"project": "default", "source": source, "destination": {"name": "in-cluster", "namespace": "a"}}
    files = {
        "argocd/shop.yaml": manifest("Application", "shop", "argoproj.io/v1alpha1", "argocd", spec=spec),
        "install/settings.yaml": manifest("ConfigMap", "argocd-other", namespace="argocd", data={}),
        "shop/kustomization.yaml": "resources: [map.yaml]",
        "shop/map.yaml": manifest("ConfigMap", "shop"),
        "outside/map.yaml": manifest("ConfigMap", "outside"),
    }
    root = project({f"fleet/{name}": text for name, text in files.items()}) / "fleet"
    commit_all(root)
    git(root, "remote", "add", "origin", source["repoURL"])
    return root


def test_an_unsaved_root_application_counts(argocd, start_editor):
    editor = start_editor(argocd)
    editor.replace("argocd/shop.yaml", '"path": "shop"', '"path": "shp"')
    assert "path-missing" in editor.codes()["argocd/shop.yaml"]


def test_a_typo_below_an_application_has_a_quick_fix(argocd, start_editor):
    editor = start_editor(argocd)
    editor.replace("shop/kustomization.yaml", "map.yaml", "mop.yaml")
    actions = editor.ask("codeAction", "shop/kustomization.yaml", "mop", context={"diagnostics": []})
    assert actions[0]["title"] == 'Change to "map.yaml"'
    assert "is not rendered, since it fails" in editor.request(
        "workspace/executeCommand", actions[1]["command"]
    )


def test_settings_of_argocd_count_in_whatever_file_they_appear(argocd, start_editor, tmp_path, monkeypatch):
    editor, seen = start_editor(argocd), set()
    editor.type("shop/kustomization.yaml", "resources: [map.yaml, ../outside/map.yaml]")
    for name, options in [("x", ""), ("cm", "--load-restrictor LoadRestrictionsNone"), ("cm", ""), ("x", "")]:
        data = {"kustomize.buildOptions": options}
        editor.type(
            "install/settings.yaml", manifest("ConfigMap", f"argocd-{name}", "v1", "argocd", data=data)
        )
        assert _shown(editor) == _fresh_check(editor, tmp_path / "copy/fleet", monkeypatch)
        seen.add(repr(editor.codes()))
    assert len(seen) > 1


@pytest.mark.parametrize("mistake", ["envForm:", "envFrom: 1\n        x:"])
def test_the_rest_of_a_unit_with_a_remote_base_is_checked_as_check_does(
    editor, tmp_path, monkeypatch, mistake
):
    entries = "- ../base\n- https://git.invalid/acme/base\n- gone.yaml"
    editor.replace("apps/prod/kustomization.yaml", "- ../base", entries)
    editor.replace(DEPLOYMENT, "envFrom:", mistake)
    assert editor.codes()["apps/prod/kustomization.yaml"] == ["path-missing"]
    assert _shown(editor) == _fresh_check(editor, tmp_path / "copy/fleet", monkeypatch)


def test_a_stray_file_does_not_have_its_whole_folder_checked(editor, tmp_path, project):
    project({"home/work/app/kustomization.yaml": "resources: [gone.yaml]"})
    editor.root = tmp_path
    editor.type("home/notes.yaml", "a: 1")
    assert editor.codes() == {} and editor.ask("hover", "home/notes.yaml", "a") is None
    editor.type("home/work/app/kustomization.yaml", "resources: [gone.yaml]")
    assert editor.codes() == {"home/work/app/kustomization.yaml": ["path-missing"]}


def test_changes_may_come_as_ranges(editor):
    editor.replace(DEPLOYMENT, "envFrom:", "envFrom: # 🚀x")

    def change(start, end, text):
        ends = {"start": {"line": 16, "character": start}, "end": {"line": 16, "character": end}}
        return {"range": ends, "text": text}

    document = {"uri": editor.uri_of(DEPLOYMENT), "version": 99}
    changes = [change(21, 22, "y"), change(13, 14, "")]
    editor.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})
    (found,) = editor.diagnostics()[DEPLOYMENT]
    assert ".envFrm is not" in found["message"]


def test_odd_names_untitled_documents_cancelling_and_an_exit_without_shutdown(fleet, start_editor):
    editor = start_editor(fleet.rename(fleet.with_name("my flöte #1; 100%")))
    untitled = {"uri": "untitled:Untitled-1", "version": 1, "languageId": "yaml", "text": "a: ["}
    editor.notify("textDocument/didOpen", {"textDocument": untitled})
    cursor = {"position": {"line": 0, "character": 0}}
    assert editor.request("textDocument/hover", {"textDocument": untitled, **cursor}) is None
    editor.replace(DEPLOYMENT, "image: shop", "image: store")
    editor.notify(
        "textDocument/hover", {"textDocument": {"uri": editor.uri_of(DEPLOYMENT)}, **cursor}, id="a"
    )
    editor.notify("$/cancelRequest", {"id": "a"})
    while editor.receive().get("id") != "a":
        pass
    assert editor.codes() == {"apps/prod/kustomization.yaml": ["image-unmatched"]}
    editor.replace(DEPLOYMENT, "image: store", "image: shop")
    editor.notify("exit", None)
    editor.process.communicate(timeout=60)
    with editor.log as log:
        assert editor.process.returncode == 1 and log.seek(0) == 0 and b"Traceback" not in log.read()


def test_files_settings_and_branches_are_followed(editor, fleet):
    def codes():
        editor.files_changed()
        return editor.codes()

    git(fleet, "switch", "-c", "other")
    (fleet / "apps/base/options.yaml").rename(fleet / "apps/base/settings.yaml")
    assert codes()["apps/base/kustomization.yaml"] == ["path-missing"]
    git(fleet, "checkout", ".")
    assert codes() == {}  # a variant of a listed file is no orphan
    (fleet / "apps/base/settings.yaml").write_text(manifest("ConfigMap", "forgotten"))
    assert codes() == {"apps/base/settings.yaml": ["manifest-orphaned"]}
    (fleet / ".krm.yaml").write_text("apiVersion: krm/v1")
    assert codes() != {}
    editor.type(".krm.yaml", "apiVersion: krm/v1\nsilence: [manifest-orphaned]")
    assert codes() == {}
    editor.close(".krm.yaml")
    commit_all(fleet)
    assert codes() != {}
    git(fleet, "switch", "-")
    assert codes() == {}


def test_the_disk_is_followed_without_the_editors_help(editor, fleet):
    assert editor.diagnostics() == {}
    (fleet / "apps/base/options.yaml").unlink()
    while not editor.published:
        editor.receive()
    assert editor.codes() == {"apps/base/kustomization.yaml": ["path-missing"]}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_positions_hold_for_any_line_end_and_script(editor, line_end):
    text = "# \u2028# é\napiVersion: v1\nkind: ConfigMap\n"
    text += 'metadata: {annotations: {a: "🚀é"}, nme: x, name: options}\n'
    editor.type("apps/base/options.yaml", text := text.replace("\n", line_end))
    (found,) = editor.diagnostics()["apps/base/options.yaml"]
    start, end = (offset_in(text, found["range"][side]) for side in ("start", "end"))
    assert text[start:end] == "nme: x, name: options}"


def test_columns_are_counted_as_the_editor_asks(fleet, start_editor):
    editor = start_editor(fleet, capabilities={"general": {"positionEncodings": ["utf-8"]}})
    editor.replace(
        "apps/base/options.yaml", "  name: options", '  {annotations: {a: "🚀"}, nme: x, name: options}'
    )
    (found,) = editor.diagnostics()["apps/base/options.yaml"]
    assert found["range"]["start"]["character"] == len('  {annotations: {a: "🚀"}, '.encode())


def test_a_repository_reached_through_a_link_keeps_the_editors_paths(fleet, start_editor, tmp_path):
    (tmp_path / "link").symlink_to(fleet)
    editor = start_editor(tmp_path / "link")
    editor.replace(DEPLOYMENT, "image: shop", "image: store")
    assert list(editor.codes()) == ["apps/prod/kustomization.yaml"]


def test_a_repository_can_run_no_program_and_ask_no_server(project, start_editor, tmp_path):
    function = {"config.kubernetes.io/function": "exec: {path: ./run.sh}"}
    config = {
        "apiVersion": "example.com/v1",
        "kind": "Run",
        "metadata": {"name": "r", "annotations": function},
    }
    with serving(project({"www/map.yaml": manifest("ConfigMap", "far")}) / "www") as server:
        asked = server.requests
        root = project(
            {
                "remote/kustomization.yaml": f"resources: [{server.url}/map.yaml]",
                "exec/kustomization.yaml": "generators: [run.yaml]",
                "exec/run.yaml": json.dumps(config),
                "exec/run.sh": f"#!/bin/sh\ntouch {tmp_path}/ran\n",
            }
        )
        (root / "exec/run.sh").chmod(0o755)
        start_editor(root).diagnostics()
        assert not asked and not (tmp_path / "ran").exists()
        start_editor(root, "--fetch", "--enable-alpha-plugins", "--enable-exec").diagnostics()
        assert asked and (tmp_path / "ran").exists()


def test_helm_pulls_no_chart_unless_fetching_is_allowed(project, start_editor):
    require("helm")
    with serving(project({"www/index.yaml": "apiVersion: v1"}) / "www") as server:
        root = project({"app/kustomization.yaml": f"helmCharts: [{{name: db, repo: '{server.url}'}}]"})
        start_editor(root, "--enable-helm").diagnostics()
        assert not server.requests
        start_editor(root, "--enable-helm", "--fetch").diagnostics()
        assert server.requests


def test_the_server_outlives_bad_messages_and_a_vanished_folder(editor, fleet):
    editor.notify("textDocument/didChange", {"textDocument": 7})
    assert "code" in editor.request("textDocument/nonsense", {})
    editor.request("workspace/executeCommand", {"command": "krm.showRendered", "arguments": ["file:///\0"]})
    editor.type("apps/test/kustomization.yaml", "resources: [../base]\nnamespace: shop")
    shutil.rmtree(fleet / "apps/test")
    editor.files_changed()
    editor.replace(DEPLOYMENT, "envFrom", "envFrm")
    assert DEPLOYMENT in editor.codes()
    editor.leave()
    assert editor.process.returncode == 0


def _edited(text, rng):
    """Return the text with one mistake or harmless change that still parses, most of the time."""
    lines = text.split("\n")
    index = rng.randrange(len(lines))
    letters = [n for n, sign in enumerate(lines[index]) if sign.isalpha()]
    choice = rng.random()
    if choice < 0.55 and letters:
        cut = rng.choice(letters)
        lines[index] = lines[index][:cut] + lines[index][cut + 1 :]
    elif choice < 0.8:
        lines.insert(index, "# a comment moves the lines below it")
    else:
        del lines[index]
    return "\n".join(lines)


def _shown(editor):
    return sorted(
        (name, start["line"] + 1, start["character"] + 1, each["code"], each["message"].split("\n")[0])
        for name, found in editor.diagnostics().items()
        for each in found
        if (start := each["range"]["start"])
    )


def _fresh_check(editor, copy, monkeypatch):
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(editor.root, copy)
    for name, text in editor.texts.items():
        (copy / name).write_text(text)
    monkeypatch.chdir(copy)
    options = RepositoryOptions(build=BuildOptions(remote_bases=False), keeps_unknown=True)
    with separate_notes():
        findings = check(["."], options, lambda done, total: None, Policy()).findings
    return sorted((*each.position, each.code, each.message) for each in findings if each.position)


def _parses(text):
    try:
        return read_documents(Source("", text.encode())) is not None
    except InputError:
        return False


@pytest.fixture
def with_argocd_and_overlays(fleet):
    source = {"repoURL": "https://example.com/fleet", "path": "tools/prod"}
    spec = {
        "project": "default",
        "source": source,
        "destination": {"name": "in-cluster", "namespace": "tools"},
    }
    application = json.loads(manifest("Application", "tools", "argoproj.io/v1alpha1", "argocd", spec=spec))
    files = {
        "infra/tools.yaml": format_canonical([application]),
        "tools/prod/kustomization.yaml": "resources:\n- ../../apps/base\ncomponents:\n- ../small\n",
        "tools/laptop/kustomization.yaml": "resources:\n- ../../apps/base\ncomponents:\n- ../small\n",
        "tools/small/kustomization.yaml": "kind: Component\nreplicas:\n- name: web\n  count: 0\n",
    }
    for name, text in files.items():
        (fleet / name).parent.mkdir(parents=True, exist_ok=True)
        (fleet / name).write_text(text)
    git(fleet, "remote", "add", "origin", source["repoURL"])
    return fleet


@pytest.mark.parametrize("seed", range(int(os.environ.get("KRM_TEST_SEEDS", 3))))
def test_after_random_edits_the_diagnostics_are_those_of_a_fresh_check(
    with_argocd_and_overlays, start_editor, seed, tmp_path, monkeypatch
):
    root, rng, seen = with_argocd_and_overlays, random.Random(seed), set()
    editor = start_editor(root)
    originals = {
        str(path.relative_to(root)): path.read_text() for path in sorted(root.glob("[!.]*/**/*.yaml"))
    }
    changed = []
    for _ in range(25):
        for _ in range(rng.choice([1, 1, 3])):  # the later ones cancel the work on the earlier
            is_undone = len(changed) > rng.randrange(4)
            name = changed.pop(rng.randrange(len(changed))) if is_undone else rng.choice(list(originals))
            changed += [] if is_undone else [name]
            text = originals[name] if is_undone else _edited(originals[name], rng)
            way = rng.choice(["type", "type", "type", "save", "delete"])
            if way == "type" and _parses(text) and (root / name).exists():
                editor.type(name, text)
                continue
            if name in editor.texts:
                editor.close(name)
            (root / name).write_text(text)
            if way == "delete" and not is_undone:
                (root / name).unlink()
            editor.files_changed()
        shown = _shown(editor)
        assert shown == _fresh_check(editor, tmp_path / "copy/fleet", monkeypatch)
        seen |= {each[3] for each in shown}
    assert len(seen) > 3
