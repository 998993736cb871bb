"""`localize` makes the files that kustomize's makes, from folders, repositories and URLs on loopback."""

import os
import subprocess

import pytest

from tests.edit.random_edits import data_of
from tests.support.loopback import serving
from tests.support.peers import require


def config_map(name):
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\n"


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def site(project, tmp_path, monkeypatch):
    """The URL of a server with a few files, and the repository org/repo."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    project(
        {
            "site/raw/one.yaml": config_map("one"),
            "site/raw/patch.yaml": config_map("one") + "data: {patched: 'yes'}\n",
            "site/raw/note.txt": "text",
            "site/org/repo/deploy/kustomization.yaml": "resources: [../base]\nnamePrefix: r-\n",
            "site/org/repo/base/kustomization.yaml": "resources: [two.yaml]\n",
            "site/org/repo/base/two.yaml": config_map("two"),
            "site/org/repo/part/kustomization.yaml": "kind: Component\nnameSuffix: -part\n",
            "site/org/repo/escape/kustomization.yaml": "resources: [../../..]\n",
            "site/org/repo/kustomization.yaml": "resources: [deploy]\n",
        }
    )
    git = [require("git"), "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in ["init"], ["add", "."], ["commit", "-m", "start"], ["tag", "release/v1"]:
        subprocess.run([*git, *arguments], cwd=tmp_path / "site/org/repo", check=True, capture_output=True)
    with serving(tmp_path / "site") as server:
        yield server.url


@pytest.fixture
def same_copy(run, kustomize, tmp_path):
    """Assert that both tools write the same files, with the same data."""

    def compare(arguments):
        # kustomize's own check fails for a folder within a repository.
        for name, tool, flags in ("ours", run, ""), ("theirs", kustomize, "--no-verify"):
            (tmp_path / name).mkdir()
            done = tool(f"localize {arguments} {flags}", tmp_path / name)
            assert done.status == 0, done.stderr
        names = files_in(tmp_path / "theirs")
        assert files_in(tmp_path / "ours") == names
        for name in names:
            assert data_of((tmp_path / "ours" / name).read_bytes()) == data_of(
                (tmp_path / "theirs" / name).read_bytes()
            )
        return tmp_path / "ours"

    return compare


def test_remote_entries_become_local(site, project, same_copy):
    text = f"""\
# kept
resources:
  - {site}/raw/one.yaml  # a file
  - '{site}/org/repo//deploy?ref=release/v1'
components: ["{site}/org/repo//part?ref=release/v1"]
patches:
  - path: {site}/raw/patch.yaml
configMapGenerator:
  - name: notes
    files:
      - key={site}/raw/note.txt
"""
    project({"app/kustomization.yaml": text})
    copy = same_copy("../app") / "localized-app/kustomization.yaml"
    text = text.replace(site, "localized-files/127.0.0.1").replace("?ref=release/v1", "")
    assert copy.read_text() == text.replace("repo//", "repo/release/v1/")


@pytest.mark.parametrize(
    "target", ["{site}/org/repo//deploy", "{site}/org/repo", "file://{root}/site/org/repo//deploy"]
)
def test_a_remote_target(target, site, same_copy, tmp_path):
    same_copy(target.format(site=site, root=tmp_path) + "?ref=release/v1")


def test_a_repository_on_disk(site, project, same_copy, tmp_path):
    project(
        {"app/kustomization.yaml": f"resources: ['file://{tmp_path}/site/org/repo//deploy?ref=release/v1']\n"}
    )
    same_copy("../app out")


def test_every_field_that_names_a_file(project, same_copy):
    plugin = "apiVersion: builtin\nmetadata: {name: p}\nkind: "
    files = {
        "kustomization.yaml": """
            resources: [a.yaml, link.yaml]
            bases: [../base]
            crds: [crd.json]
            configurations: [fields.yaml]
            openapi: {path: api.json}
            patchesStrategicMerge: [p1.yaml, "kind: A\\nmetadata: {name: a}"]
            patchesJson6902: [{path: p2.yaml}]
            replacements: [{path: r.yaml}]
            secretGenerator: [{name: s, env: e1, envs: [e2], files: [f1, k=f2]}]
            helmCharts: [{name: c, valuesFile: v1, additionalValuesFiles: [v2]}]
            generators: [make.yaml]
            transformers: [change.yaml]
            validators: ["apiVersion: builtin\\nkind: PatchTransformer\\nmetadata:\\n  name: p\\npath: p5\\n"]
            """,
        "make.yaml": plugin + "ConfigMapGenerator\nfiles: [f3]\n",
        "change.yaml": plugin + "PatchStrategicMergeTransformer\npaths: [p3.yaml]\n",
        "../base/kustomization.yaml": "namespace: a\n",
    }
    names = "a.yaml sub/real.yaml p1.yaml p2.yaml p3.yaml p5 r.yaml crd.json fields.yaml api.json unused.yaml"
    files |= {name: config_map(f"n{n}") for n, name in enumerate(names.split())}
    files |= dict.fromkeys(["e1", "e2", "f1", "f2", "f3", "v1", "v2", "charts/c/templates/t.yaml"], "a=b")
    root = project({f"src/app/{name}": text for name, text in files.items()})
    (root / "src/app/link.yaml").symlink_to("sub/real.yaml")
    copy = same_copy("../src/app --scope ../src --no-verify")
    assert "app/p5" in files_in(copy / "localized-app")


def test_what_kustomize_cannot_copy(project, run):
    plugin = "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: p}\npath: p.yaml\n"
    text = "resources: [a.yaml]\ntransformers: [configs]\nsecretGenerator: [{name: s, files: [link]}]\n"
    files = {"a.yaml": config_map("a"), "p.yaml": config_map("a") + "data: {a: b}\n", "key": "k"}
    files |= {"configs/kustomization.yaml": "resources: [p.yaml]", "configs/p.yaml": plugin}
    root = project({"kustomization.yaml": text} | files)
    (root / "link").symlink_to("key")
    (root / "key").chmod(0o600)
    assert run("localize . out") == (0, "", "Localized into out, which builds the same.\n")
    assert (root / "out/key").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("resources: [../other]", "app", "leads outside the scope"),
        ("resources: []", "app --scope other", "is not inside the scope"),
        ("resources: []", "app other", "is there already"),
        ("resources: []", "app missing/out", "cannot write missing/out"),
        ("resources: [.]", "app", "kustomization-cycle"),
        ("resources: [missing.yaml]", "app", "kustomization.yaml:1:13: error[path-missing]"),
        ("replicas: [{name: a}]", "app", "--no-verify"),
        ("resources: ['SITE/org/repo//deploy']", "app", "localize-failed"),
        ("resources: ['SITE/org/repo//escape?ref=release/v1']", "app", "leads outside its repository"),
        ("resources: [SITE/raw/one.yaml]", "app --no-remote-bases", "remote-disabled"),
        ("resources: [SITE/raw/one.yaml]\nbuildMetadata: [originAnnotations]", "app", "builds differently"),
        ("", "SITE/org/repo//deploy", "has no ref"),
        ("", "SITE/org/repo?ref=release/v1 --scope .", "drop --scope"),
    ],
)
def test_a_refusal_leaves_nothing(text, arguments, message, site, project, run):
    root = project({"app/kustomization.yaml": text.replace("SITE", site), "other/kustomization.yaml": ""})
    done = run(f"localize {arguments.replace('SITE', site)}")
    assert done.status == 1 and message in done.stderr
    assert sorted(os.listdir(root)) == ["app", "other", "site"]


def test_a_url_cannot_place_a_file_outside_the_copy(site, project, run):
    url = site.replace("://", "://user:hunter2@") + "/%2e%2e/%2e%2e/%2e%2e/raw/one.yaml"
    root = project({"app/kustomization.yaml": f"resources: ['{url}']\n"})
    assert run("localize app out").status == 0
    assert files_in(root / "out") == {"kustomization.yaml", "localized-files/127.0.0.1/raw/one.yaml"}
    assert "hunter2" not in (root / "out/kustomization.yaml").read_text()


def test_add_resource_fetches_a_repository_to_check_it(site, project, run, kustomize):
    project({"kustomization.yaml": ""})
    for path, status in ("org/repo//deploy?ref=release/v1", 0), ("org/repo?ref=v2", 1), ("raw/one.yaml", 1):
        call = f"edit add resource {site}/{path}"
        assert run(call).status == kustomize(call).status == status
