"""`check`, `diff`, `explain` and `list` see a kpt package with no flag."""

import pytest

from tests.review.diff.running import cluster
from tests.review.repositories import commit_all
from tests.support.packages import config_map, kptfile, run, step

SERVICE = """\
apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
spec:
  ports:
  - port: 80 # kpt-set: ${port}
"""
SETTERS = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: setters
  annotations: {config.kubernetes.io/local-config: "true"}
data:
  other: "80"
  port: "80"
"""
PACKAGE = {
    "shop/Kptfile": kptfile({"image": "apply-setters:v0.2", "configPath": "setters.yaml"}),
    "shop/setters.yaml": SETTERS,
    "shop/service.yaml": SERVICE,
}


def said(folder, *arguments):
    reply = run(folder, *arguments)
    return reply.status, reply.text + reply.stderr


@pytest.mark.parametrize("path", [".", "shop"])
def test_a_rendered_package_passes_and_is_listed(path, project):
    status, text = said(project(PACKAGE), "check", "--strict", path)
    assert (status, "1 package" in text) == (0, True), text
    assert "shop" in said(project({}), "list", path)[1]


def test_a_bad_value_is_reported_at_its_setter(project):
    files = {
        name: text.replace("80", "70000") if "setters" in name else text for name, text in PACKAGE.items()
    }
    status, text = said(project(files), "check")
    assert (status, "shop/setters.yaml:8:3: error[" in text) == (1, True), text
    assert "shop/service.yaml:8:1: warning[package-unrendered]" in text


def test_the_kptfile_can_silence_the_warning(project):
    text = kptfile(step("apply-setters", port="81"), annotations={"krm/silence": "package-unrendered"})
    assert said(project(PACKAGE | {"shop/Kptfile": text}), "check", "--strict")[0] == 0


@pytest.mark.parametrize("entry", ["fail('no')", {"image": "starlark", "configPath": "gone.yaml"}])
def test_a_failing_pipeline_is_an_error(entry, project):
    status, text = said(project(PACKAGE | {"shop/sub/Kptfile": kptfile(entry)}), "check")
    assert (status, "shop/sub/Kptfile:6:" in text) == (1, True), text


@pytest.mark.parametrize(
    "entry",
    [{"image": "registry.example/fn:1"}, {"exec": "touch ran"}, "load('time.star', 'time')\ntime.now()"],
)
def test_a_step_that_cannot_run_is_no_pass_and_no_deletion(entry, project):
    commit_all(folder := project(PACKAGE | {"till/Kptfile": kptfile(), "till/a.yaml": config_map("a")}))
    project({"shop/Kptfile": kptfile(entry)})
    assert (said(folder, "check")[0], said(folder, "check", "--strict")[0]) == (0, 1)
    text = said(folder, "diff", "--base", "HEAD")[1]
    assert ("a step of its pipeline cannot run" in text, "Service" in text) == (True, False), text
    assert "1 unreviewed" in said(folder, "review", "--base", "HEAD")[1]
    assert not list(folder.rglob("ran"))


def test_diff_shows_what_a_setter_does_and_what_is_pruned(project):
    kept = config_map("kept\n  annotations: {cli-utils.sigs.k8s.io/on-remove: keep}")
    commit_all(folder := project(PACKAGE | {"shop/old.yaml": f"{config_map('old')}---\n{kept}"}))
    (folder / "shop/old.yaml").unlink()
    project({"shop/setters.yaml": SETTERS.replace('port: "80"', 'port: "81"')})
    status, text = said(folder, "diff", "--base", "HEAD")
    assert (status, "81" in text, "pruned" in text, "on-remove is keep" in text) == (1, True, True, True), (
        text
    )


@pytest.mark.parametrize(
    ("files", "line"),
    [
        ({"shop/setters.yaml": SETTERS.replace('"80"', '"81"')}, "shop/setters.yaml:8"),
        (
            {
                "shop/Kptfile": kptfile().replace(
                    "[]", "\n  - image: apply-setters\n    configMap:\n      port: 81", 1
                )
            },
            "shop/Kptfile:8",
        ),
    ],
)
def test_explain_names_the_step_and_the_setter(files, line, project):
    status, text = said(project(PACKAGE | files), "explain", ".", "Service/web", "spec.ports[0].port")
    assert (status, "apply-setters" in text, "shop/Kptfile:6" in text, line in text) == (
        0,
        True,
        True,
        True,
    ), text


@pytest.mark.parametrize("place", ["shop", "shop/overlay"])
def test_a_kustomization_in_a_package_is_built_and_its_patches_are_no_objects(place, project):
    patch = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 2}\n"
    files = {f"{place}/kustomization.yaml": "resources: [gone.yaml]\n", f"{place}/patch.yaml": patch}
    text = said(project(PACKAGE | files | {"shop/setters.yaml": SETTERS.replace("80", "81")}), "check")[1]
    assert ("path-missing" in text, "package-unrendered" in text, "selector" in text) == (
        True,
        True,
        False,
    ), text


def test_a_link_out_of_the_repository_is_not_read(project, tmp_path):
    project(
        {f"repo/{name}": text for name, text in PACKAGE.items()} | {"outside.yaml": config_map("private")}
    )
    (tmp_path / "repo/shop/link.yaml").symlink_to(tmp_path / "outside.yaml")
    commit_all(tmp_path / "repo")
    status, text = said(tmp_path / "repo", "check")
    assert (status, "path-forbidden" in text) == (1, True), text


FETCHED = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: shop}\n"


@pytest.mark.parametrize(
    ("files", "is_unit"),
    [
        ({"shop/Kptfile": FETCHED}, True),
        ({"shop/Kptfile": f"{FETCHED}pipline: {{}}\n", "shop/kustomization.yaml": "namespace: a"}, True),
        ({"shop/Kptfile": f"{FETCHED}# pipeline:\n", "shop/kustomization.yaml": "namespace: a"}, False),
        ({"shop/Kptfile": FETCHED.replace("v1", "v1alpha1")}, False),
        ({"shop/Kptfile": FETCHED, "shop/base/kustomization.yaml": "resources: []\nnamespace: a\n"}, False),
        (
            {
                "shop/Kptfile": FETCHED,
                "shop/sub/Kptfile": kptfile(),
                "shop/kustomization.yaml": "namespace: a",
            },
            True,
        ),
    ],
)
def test_a_package_that_kpt_only_fetches_is_no_unit(files, is_unit, project):
    text = said(project(files | {"shop/service.yaml": SERVICE}), "check")[1]
    assert ("1 package" in text) == is_unit, text


def test_a_package_that_flux_deploys_is_compared_once_and_its_pipeline_checked(project):
    files = {f"apps/{name}": text for name, text in PACKAGE.items()}
    commit_all(folder := project(files | cluster("prod", shop={})))
    project(
        {
            "apps/shop/service.yaml": SERVICE.replace("name: web", "name: web\n  labels: {a: b}").replace(
                "80", "81"
            )
        }
    )
    text = said(folder, "review", "--base", "HEAD")[1]
    assert (text.count("~ changed Service"), "package-unrendered" in text) == (1, True), text


def test_of_two_objects_with_one_id_the_last_counts(project):
    folder = project({"Kptfile": FETCHED, "a.yaml": config_map("a"), "b.yaml": config_map("a", "mode: fast")})
    reply = run(folder, "build")
    assert reply.stderr.startswith("a.yaml:1:1: warning[resource-duplicate]")
    assert (reply.status, [each["data"] for each in reply.items]) == (0, [{"mode": "fast"}])


def test_a_manifest_that_the_kustomization_omits_is_not_deployed(project):
    commit_all(folder := project(PACKAGE | {"shop/kustomization.yaml": "resources: [service.yaml]\n"}))
    project({"shop/forgotten.yaml": config_map("a"), "shop/setters.yaml": SETTERS.replace("other", "more")})
    text = said(folder, "review", "--base", "HEAD")[1]
    assert "1 reviewed, 0 unreviewed, 1 not deployed" in text
    assert "shop/forgotten.yaml:1:1: warning[manifest-orphaned]" in text


def test_an_edit_to_an_omitted_manifest_still_runs_the_pipeline(project):
    files = {"shop/kustomization.yaml": "resources: []\nnamespace: shop\n"}
    commit_all(folder := project(PACKAGE | files))
    project({"shop/service.yaml": SERVICE.replace("80", "81")})
    assert "package-unrendered" in said(folder, "review", "--base", "HEAD")[1]


def test_check_advises_no_render_that_would_delete_the_kptfile(project):
    files = {
        "shop/Kptfile": kptfile(step("apply-setters", port="81"), {"image": "remove-local-config-resources"})
    }
    status, text = said(project(PACKAGE | files), "check", "--strict")
    assert status == 0, text
