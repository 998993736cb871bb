"""`krm export`: its files, and above all what it removes and what it keeps."""

import json
import os
import resource
import shutil
import stat

import pytest

from tests.review.repositories import commit_all, flux_kustomization, manifest
from tests.support.commands import run_command
from tests.support.peers import require

CLUSTER = "clusters/prod"
APPS, INNER = (f"{CLUSTER}/kustomization_flux-system_{name}" for name in ("apps", "inner"))


def config_map(name, **data):
    return manifest("ConfigMap", name, namespace="shop", data=data)


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_text() for path in paths}


@pytest.fixture
def fleet(project):
    root = project(
        {
            f"repo/{CLUSTER}/flux-system/gotk-sync.yaml": flux_kustomization("flux-system", f"./{CLUSTER}"),
            f"repo/{CLUSTER}/apps.yaml": flux_kustomization("apps", "./apps"),
            "repo/apps/a.yaml": config_map("a"),
            "repo/apps/b.yaml": config_map("b"),
            "repo/apps/inner.yaml": flux_kustomization("inner", "./inner"),
            "repo/inner/c.yaml": config_map("c"),
        }
    )
    commit_all(root / "repo")
    return root / "repo"


@pytest.fixture
def export(krm, tmp_path):
    def run(*arguments, status=0, cwd=tmp_path / "repo", output=tmp_path / "out", **options):
        done = krm("export", "-o", output, *arguments, cwd=cwd, **options)
        assert done.returncode == status, done.stdout + done.stderr
        run.said = done.stdout + done.stderr
        return files_in(output)

    return run


@pytest.fixture
def overlays(project):
    files = {f"repo/{name}/kustomization.yaml": "resources: [map.yaml]\n" for name in "abc"}
    return project(files | {f"repo/{name}/map.yaml": config_map(name) for name in "abc"}) / "repo"


def test_each_unit_has_a_folder_and_each_object_a_file(fleet, export):
    files = export()
    assert {name for name in files if "configmap" in name} == {
        f"{APPS}/configmap_shop_a.yaml",
        f"{APPS}/configmap_shop_b.yaml",
        f"{INNER}/configmap_shop_c.yaml",
    }
    assert "kustomize.toolkit.fluxcd.io/name: inner" in files[f"{INNER}/configmap_shop_c.yaml"]


def test_the_result_depends_on_neither_the_checkout_nor_the_working_directory(fleet, export, tmp_path):
    twin = shutil.copytree(fleet, tmp_path / "elsewhere")
    assert export(twin, cwd=tmp_path, output=tmp_path / "other") == export()


def test_a_second_run_touches_nothing_and_does_not_export_the_first(fleet, export):
    first = export(output=fleet / "rendered")
    assert export(output=fleet / "rendered") == first
    assert "0 written, 0 removed" in export.said


def test_a_named_folder_gives_the_bytes_of_its_build(overlays, export, krm):
    assert export("a", "b")["a/configmap_shop_a.yaml"] == krm("build", overlays / "a").stdout


def test_what_is_gone_is_removed_and_other_files_stay(fleet, export, tmp_path):
    before = export()
    (tmp_path / "out" / APPS / "notes.yaml").write_text("mine")
    (fleet / "apps/b.yaml").unlink()
    (fleet / "apps/inner.yaml").unlink()
    after = export()
    assert {os.path.basename(name) for name in before.keys() - after.keys()} == {
        "configmap_shop_b.yaml",
        "configmap_shop_c.yaml",
        "kustomization.kustomize.toolkit.fluxcd.io_flux-system_inner.yaml",
    }
    assert after[f"{APPS}/notes.yaml"] == "mine"
    assert not (tmp_path / "out" / INNER).exists()


@pytest.mark.parametrize(
    ("file", "content", "status"),
    [
        ("apps/a.yaml", "kind: [", 1),
        (f"{CLUSTER}/apps.yaml", "kind: [", 1),
        (f"{CLUSTER}/flux-system/gotk-sync.yaml", "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: [", 1),
        (f"{CLUSTER}/apps.yaml", flux_kustomization("apps", "./remote", source="elsewhere"), 3),
    ],
)
def test_a_unit_that_is_not_rendered_keeps_its_files_and_its_childrens(fleet, export, file, content, status):
    before = export()
    good = (fleet / file).read_text()
    (fleet / file).write_text(content)
    for _ in range(2):
        after = export(status=status)
        assert {name: after.get(name) for name in before if "configmap" in name} == {
            name: text for name, text in before.items() if "configmap" in name
        }
        assert "Not exported" in export.said
    (fleet / file).write_text(good)
    assert export() == before


def test_an_object_that_moved_into_a_failing_unit_keeps_its_file(fleet, export):
    export()
    (fleet / "apps/b.yaml").rename(fleet / "inner/b.yaml")
    (fleet / "apps/a.yaml").unlink()
    (fleet / "inner/c.yaml").write_text("kind: [")
    for _ in range(2):
        maps = {name for name in export(status=1) if "configmap" in name}
        assert maps == {f"{APPS}/configmap_shop_b.yaml", f"{INNER}/configmap_shop_c.yaml"}
    (fleet / "inner/c.yaml").write_text(config_map("c"))
    assert {name for name in export() if "shop_b" in name} == {f"{INNER}/configmap_shop_b.yaml"}


def test_an_object_that_may_have_moved_to_another_repository_keeps_its_file(fleet, export):
    export()
    (fleet / "apps/b.yaml").write_text(flux_kustomization("team", "./remote", source="elsewhere"))
    assert f"{APPS}/configmap_shop_b.yaml" in export(status=3)
    (fleet / "apps/a.yaml").unlink()  # the unit is no longer new
    maps = {name for name in export(status=3) if "configmap" in name}
    assert maps == {f"{APPS}/configmap_shop_b.yaml", f"{INNER}/configmap_shop_c.yaml"}
    (fleet / "apps/b.yaml").unlink()
    assert [name for name in export() if "configmap" in name] == [f"{INNER}/configmap_shop_c.yaml"]


@pytest.mark.parametrize("is_folder_gone", [False, True])
def test_an_object_that_moved_into_another_failing_folder_keeps_its_file(overlays, export, is_folder_gone):
    before = export("a", "b")
    (overlays / "a/map.yaml").rename(overlays / "b/moved.yaml")
    (overlays / "a/kustomization.yaml").write_text("resources: []")
    (overlays / "b/kustomization.yaml").write_text("resources: [map.yaml, moved.yaml, typo.yaml]")
    if is_folder_gone:
        shutil.rmtree(overlays / "a")
    folders = ["b"] if is_folder_gone else ["a", "b"]
    assert export(*folders, status=1).keys() == before.keys()
    (overlays / "b/kustomization.yaml").write_text("resources: [map.yaml, moved.yaml]")
    assert sorted(export(*folders)) == [".krm-export", "b/configmap_shop_a.yaml", "b/configmap_shop_b.yaml"]


def test_a_value_that_git_lacks_is_never_written_as_a_stand_in(fleet, export):
    before = export()
    sealed = json.loads(manifest("Secret", "vars", namespace="flux-system", sops={"mac": "ENC[x]"}))
    sealed["stringData"] = {"HOST": "ENC[AES256_GCM,data:eA==,iv:eA==,tag:eA==,type:str]"}
    (fleet / CLUSTER / "vars.yaml").write_text(json.dumps(sealed))
    post_build = {"substituteFrom": [{"kind": "Secret", "name": "vars"}]}
    (fleet / "apps/inner.yaml").write_text(flux_kustomization("inner", "./inner", postBuild=post_build))
    (fleet / "inner/c.yaml").write_text(config_map("c", host="${HOST}"))
    assert export(status=3)[f"{INNER}/configmap_shop_c.yaml"] == before[f"{INNER}/configmap_shop_c.yaml"]


def test_a_folder_that_is_not_named_stays_until_it_is_deleted(overlays, export):
    export("a", "b", "c")
    shutil.rmtree(overlays / "c")
    assert sorted(export("a")) == [".krm-export", "a/configmap_shop_a.yaml", "b/configmap_shop_b.yaml"]


def test_an_excluded_folder_and_a_misspelt_path_delete_nothing(overlays, export):
    before = export()
    assert export("--exclude", "b") == before
    assert export("a", "typo", status=2) == before


def test_an_export_from_another_repository_deletes_nothing(overlays, export, project):
    before = export("a")
    other = project({"other/x/kustomization.yaml": "resources: [m.yaml]", "other/x/m.yaml": config_map("x")})
    for path in ("x", "."):
        assert export(path, cwd=other / "other", status=2) == before


def test_the_only_folder_may_be_renamed(overlays, export):
    for name in "bc":
        shutil.rmtree(overlays / name)
    export()
    (overlays / "a").rename(overlays / "z")
    assert sorted(export()) == [".krm-export", "z/configmap_shop_a.yaml"]


def test_outside_git_another_working_directory_deletes_nothing(overlays, export):
    before = export("a", "b")
    for _ in range(2):
        assert export(cwd=overlays / "a").keys() >= before.keys()


def application(path):
    source = {"repoURL": "https://example.com/fleet", "path": path}
    spec = {"project": "default", "source": source, "destination": {"name": "in-cluster", "namespace": "a"}}
    return manifest("Application", "shop", "argoproj.io/v1alpha1", "argocd", spec=spec)


def test_a_build_alone_keeps_the_files_of_the_units_that_it_declares(overlays, export, project):
    project({"repo/root/kustomization.yaml": "resources: [app.yaml]", "repo/root/app.yaml": application("a")})
    before = export()
    assert "root/application_argocd_shop/configmap_shop_a.yaml" in before
    assert export("root") == before


def test_what_a_chart_prints_into_a_secret_is_private_in_other_objects_too(project, export, tmp_path):
    require("helm")
    template = """
        {{ $word := randAlphaNum 24 }}
        {apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: "{{ $word }}"}}
        ---
        {apiVersion: v1, kind: ConfigMap, metadata: {name: copy}, data: {run: "init {{ $word }}"}}
        ---
        {apiVersion: v1, kind: ConfigMap, metadata: {name: plain}}
    """
    chart = "{apiVersion: v2, name: shop, version: 1.0.0}"
    project({"repo/chart/Chart.yaml": chart, "repo/chart/templates/all.yaml": template})
    project({"repo/root/app.yaml": application("chart")})
    files = export("--enable-helm", umask=0o022)
    private = {
        os.path.basename(name) for name in files if not (tmp_path / "out" / name).stat().st_mode & 0o77
    }
    assert private == {"secret_a_db.yaml", "configmap_a_copy.yaml"}


def test_a_path_with_nothing_to_render_is_refused(overlays, export):
    before = export()
    for name in "abc":
        shutil.rmtree(overlays / name)
    assert export(status=2) == before


def test_secrets_and_their_copies_are_for_the_owner_alone(fleet, export, tmp_path):
    secret = manifest("Secret", "vars", namespace="flux-system", stringData={"WORD": "correct-horse-9"})
    (fleet / CLUSTER / "vars.yaml").write_text(secret)
    post_build = {"substituteFrom": [{"kind": "Secret", "name": "vars"}]}
    (fleet / "apps/inner.yaml").write_text(flux_kustomization("inner", "./inner", postBuild=post_build))
    (fleet / "inner/c.yaml").write_text(config_map("c", word="${WORD}"))
    files = export(umask=0o022)
    modes = {name: stat.S_IMODE((tmp_path / "out" / name).stat().st_mode) for name in files}
    assert modes == {name: 0o600 if "correct-horse-9" in text else 0o644 for name, text in files.items()}
    assert list(modes.values()).count(0o600) == 2


def test_no_name_shows_a_value_of_a_secret(fleet, export):
    values = {"A": "marmalade", "B": "swordfish", "APP": "shop"}
    (fleet / CLUSTER / "vars.yaml").write_text(
        manifest("Secret", "vars", namespace="flux-system", stringData=values)
    )
    post_build = {"substituteFrom": [{"kind": "Secret", "name": "vars"}]}
    (fleet / "apps/inner.yaml").write_text(flux_kustomization("inner", "./inner", postBuild=post_build))
    for key in values:
        (fleet / f"inner/{key}.yaml").write_text(flux_kustomization(f"tls-${{{key}}}", f"./{key}"))
        (fleet / key).mkdir()
        (fleet / key / "map.yaml").write_text(config_map(f"of-{key.lower()}"))
    files = export()
    assert not any(word in " ".join([*files, files[".krm-export"]]) for word in ("marmalade", "swordfish"))
    assert {name.partition("_tls-")[2] for name in files if "_of-" in name} == {
        "%2A%2A%2A/configmap_shop_of-a.yaml",
        "%2A%2A%2A_2/configmap_shop_of-b.yaml",
        "shop/configmap_shop_of-app.yaml",
    }
    assert all(f"name: tls-{word}\n" in "".join(files.values()) for word in values.values())


def test_any_name_gets_a_file_of_its_own_inside_the_folder(project, export):
    names = ["system:view", "System:View", "../../up", "a_b", "x" * 253, "x" * 252 + "y"]
    roles = (manifest("ClusterRole", name, "rbac.authorization.k8s.io/v1") for name in names)
    project({"repo/app/kustomization.yaml": "resources: [r.yaml]", "repo/app/r.yaml": "---\n".join(roles)})
    files = export("app").keys() - {".krm-export"}
    assert len({name.lower() for name in files}) == len(names)
    assert {os.path.dirname(name) for name in files} == {"app"}


def test_a_folder_with_other_content_is_refused(overlays, export, project):
    project({"out/.git/HEAD": "x", "out/mine.yaml": "mine"})
    assert export(status=2) == {".git/HEAD": "x", "mine.yaml": "mine"}
    (overlays.parent / "out/mine.yaml").unlink()
    assert "a/configmap_shop_a.yaml" in export()


def test_a_file_in_the_way_or_a_link_is_refused(overlays, export, project, tmp_path):
    export("a")
    project({"out/b/configmap_shop_b.yaml": "mine"})
    assert export("b", status=2)["b/configmap_shop_b.yaml"] == "mine"
    (tmp_path / "out/c").symlink_to(overlays / "c")
    export("c", status=2)
    assert not (overlays / "c/configmap_shop_c.yaml").exists()


@pytest.mark.parametrize("listed", ["../repo/a/map.yaml", "/etc/x.yaml", 7])
def test_an_index_cannot_lead_out_of_the_folder(overlays, export, project, listed):
    index = {"format": "krm/v1", "entryPoints": {"a": {"": {"parent": None, "files": [listed]}}}}
    project({"out/.krm-export": json.dumps(index)})
    export(status=2)
    assert (overlays / "a/map.yaml").exists()


def test_a_full_disk_leaves_the_old_export(overlays, export):
    before = export()
    (overlays / "a/map.yaml").write_text(config_map("a", small="x"))
    (overlays / "c/map.yaml").write_text(config_map("c", large="x" * 9000))
    limit = 4096, 4096
    assert export(status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)) == before


@pytest.mark.parametrize("renames", range(3))
def test_the_run_after_an_interrupted_one_cleans_up(overlays, export, monkeypatch, tmp_path, renames):
    before = export("a")
    (overlays / "a/map.yaml").write_text(config_map("one") + "---\n" + config_map("two"))
    allowed, replace = iter(range(renames)), os.replace

    def interrupted(*paths):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        replace(*paths)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.chdir(overlays)
        patched.setattr(os, "replace", interrupted)
        run_command(["export", "-o", str(tmp_path / "out"), "a"])
    (overlays / "a/map.yaml").write_text(config_map("a"))
    assert export("a") == before


def test_strict_writes_nothing_after_a_warning(overlays, export, tmp_path):
    (overlays / "a/kustomization.yaml").write_text("resources: [map.yaml]\nimages: [{name: x, newTag: y1}]")
    assert export("--strict", status=1) == {}
    assert not (tmp_path / "out").exists()
