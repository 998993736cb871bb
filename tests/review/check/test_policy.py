"""What fails `krm check`, what is one finding, and what counts as old."""

import json
import re
import socket
from collections import Counter

import pytest

from krm.gitops.flux.kustomization.renderer import KustomizationRenderer
from tests.review.check.samples import (
    DEPLOYMENT,
    URL,
    application,
    bootstrapped,
    config_map,
    documents,
    findings,
    problems,
    release,
    source,
)
from tests.review.repositories import commit_all, flux_kustomization, git, manifest

PARTIAL_POD = {"spec": {"containers": [{"name": "app", "tty": True}]}}
SETTINGS = "apiVersion: krm/v1\nkind: Repository\n"
INVALID = {"shop/kustomization.yaml": "resources: [map.yaml]", "shop/map.yaml": config_map("Shop")}
UNMATCHED = {"shop/kustomization.yaml": "{resources: [map.yaml], images: [{name: shop/web, newTag: v1}]}"}
UNMATCHED["shop/map.yaml"] = config_map("shop")


def silenced(text, code):
    return text.replace('"metadata": {', f'"metadata": {{"annotations": {{"krm/silence": "{code}"}}, ', 1)


def flux(files, **spec):
    return bootstrapped() | {"clusters/prod/apps.yaml": flux_kustomization("apps", "./apps", **spec)} | files


@pytest.mark.parametrize(
    ("files", "setting", "status", "expected"),
    [
        (INVALID, "", 1, "error[invalid-value]"),
        (INVALID, "severity: {invalid-value: warning}", 0, "warning[invalid-value]"),
        (INVALID, "severity: {invalid-value: note}", 0, "0 errors, 0 warnings"),
        (UNMATCHED, "severity: {image-unmatched: error}", 1, "error[image-unmatched]"),
        (UNMATCHED, "severity: {image-unmached: error}", 0, 'did you mean "image-unmatched"'),
    ],
)
def test_the_repository_sets_a_codes_severity(files, setting, status, expected, project, krm):
    project(files | {".krm.yaml": SETTINGS + setting})
    done = krm("check")
    assert (done.returncode, expected in done.stdout) == (status, True), done.stdout


def test_what_flux_will_refuse_is_an_error_that_each_object_can_silence(project):
    maps = {f"apps/{name}.yaml": config_map(name, None) for name in "ab"}
    root = project(flux(maps))
    assert [(each.severity, len(each.also)) for each in findings(root)] == [("error", 1)]
    project({"apps/a.yaml": silenced(maps["apps/a.yaml"], "flux-namespace-missing")})
    assert problems(root) == [("flux-namespace-missing", "apps/b.yaml")]


def test_a_unit_silences_what_it_renders(project):
    files = flux({"apps/a.yaml": config_map("Upper")})
    assert problems(root := project(files)) == [("invalid-value", "apps/a.yaml")]
    project({"clusters/prod/apps.yaml": silenced(files["clusters/prod/apps.yaml"], "invalid-value")})
    assert problems(root) == []


@pytest.mark.parametrize("shared", [["a"], ["a", "b"]])
def test_an_object_of_two_applications_silences_that(shared, project):
    maps = {f"apps/{name}.yaml": config_map(name) for name in shared}
    commit_all(
        root := project(maps | {"argocd/all.yaml": documents(*(application(n, "apps") for n in "xy"))})
    )
    git(root, "remote", "add", "origin", URL)
    assert problems(root) == [("argocd-object-shared", "apps/a.yaml")]
    project({"apps/a.yaml": silenced(maps["apps/a.yaml"], "argocd-object-shared")})
    assert problems(root) == [("argocd-object-shared", f"apps/{name}.yaml") for name in shared[1:]]


def test_applications_that_manage_themselves_are_no_repeats(project):
    files = {
        "argocd/kustomization.yaml": "resources: [root.yaml, shop.yaml]",
        "argocd/root.yaml": application("root", "argocd"),
        "argocd/shop.yaml": application("shop", "shop"),
        "shop/map.yaml": config_map("shop"),
    }
    commit_all(root := project(files))
    git(root, "remote", "add", "origin", URL)
    assert problems(root) == []


def test_one_unset_variable_is_one_finding(project):
    maps = {f"apps/{name}.yaml": config_map(name, zone="${ZONE}") for name in "abcde"}
    (finding,) = findings(project(flux(maps, postBuild={"substitute": {"TOWN": "lund"}})))
    assert (finding.code, len(finding.also)) == ("flux-variable-unset", 4)


@pytest.mark.parametrize(
    ("entry", "folder", "expected"),
    [
        ("", "shop", 1),
        ("# - ./shop/sync.yaml", "shop", 0),
        ("#- shop", "shop", 0),
        ("# ./shop waits.", "shop", 0),
        ("# See ./.", "shop", 1),
        ("", "tests/shop", 0),
    ],
)
def test_what_is_set_aside_is_not_called_undeployed(entry, folder, expected, project):
    files = {"apps/kustomization.yaml": f"resources:\n- map.yaml\n{entry}", "apps/map.yaml": config_map("a")}
    files[f"apps/{folder}/sync.yaml"] = flux_kustomization("shop", "./apps")
    assert len(findings(project(flux(files)))) == expected


@pytest.mark.parametrize(
    ("flags", "code"), [([], "remote-failed"), (["--no-remote-bases"], "remote-disabled")]
)
def test_a_base_out_of_reach_is_one_warning_under_flux(flags, code, project, krm):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/crds.yaml"
        project(flux({"apps/kustomization.yaml": f"resources: [{url}]"}))
        done = krm("check", *flags)
    assert (done.returncode, re.findall(r"\w+\[.*?]", done.stdout)) == (0, [f"warning[{code}]"]), done.stdout


@pytest.mark.parametrize(
    ("path", "text", "count"),
    [
        ("shop/map.yaml", "{apiVersion: v1, kind: ConfigMap}", 1),
        ("shop/fixtures/map.yaml", "{apiVersion: v1, kind: ConfigMap}", 0),
        ("nodes/watchdog.yaml", "{apiVersion: v1alpha1, kind: WatchdogTimerConfig}", 0),
        ("shop/patch.yaml", manifest("Deployment", "a", "apps/v1", spec={"template": PARTIAL_POD}), 0),
        ("nodes/audit.yaml", "{apiVersion: audit.k8s.io/v1, kind: Policy}", 0),
    ],
)
def test_a_loose_file_is_checked_only_if_it_is_for_a_cluster(path, text, count, project):
    assert len(problems(project({path: text, "other/map.yaml": config_map("a")}))) == count


def test_a_kustomization_silences_that_it_is_not_built(project):
    chart = "helmCharts: [{name: shop}]\n"
    assert problems(root := project({"kustomization.yaml": chart})) == [("helm-disabled", None)]
    project({"kustomization.yaml": chart + "metadata: {annotations: {krm/silence: helm-disabled}}"})
    assert problems(root) == []


@pytest.mark.parametrize(("folder", "severity"), [("deploy/base", "warning"), ("deploy/prod", "error")])
def test_a_published_base_may_leave_a_field_to_its_users(folder, severity, project):
    files = {
        "kustomization.yaml": "resources: [web.yaml]",
        "web.yaml": DEPLOYMENT.replace("image: app:1", "tty: true"),
    }
    (finding,) = findings(project({f"{folder}/{name}": text for name, text in files.items()}))
    assert (finding.code, finding.severity) == ("invalid-missing", severity)


@pytest.mark.parametrize("deployer", ["flux", "argocd"])
def test_charts_that_cannot_be_fetched_are_one_warning(deployer, project, krm):
    names = ("shop", "mill", "dairy")
    if deployer == "flux":
        sources = (source(name, "OCIRepository", "default") for name in names)
        project(flux({"apps/all.yaml": documents(*sources, *map(release, names))}))
    else:
        charts = (application(name, "").replace('"path": ""', f'"chart": "{name}"') for name in names)
        project({"argocd/all.yaml": documents(*charts).replace("HEAD", "1.0.0")})
    done = krm("check", "--enable-helm", "--no-remote-bases")
    assert re.findall(r"\w+\[.*?]", done.stdout) == ["warning[chart-unavailable]"], done.stdout
    assert "also at:" in done.stdout


def test_tracing_renders_only_the_unit_with_the_finding(project, monkeypatch):
    names = ("shop", "mill", "dairy")
    units = documents(*(flux_kustomization(name, f"./{name}") for name in names))
    maps = {f"{name}/map.yaml": config_map(name) for name in names}
    root = project(bootstrapped() | maps | {"clusters/prod/apps.yaml": units})
    rendered, render = [], KustomizationRenderer.render
    monkeypatch.setattr(
        KustomizationRenderer, "render", lambda *given: rendered.append(given[1].name) or render(*given)
    )
    assert problems(root) == []
    healthy = Counter(rendered)
    rendered.clear()
    assert problems(project({"mill/map.yaml": config_map("Mill")})) == [("invalid-value", "mill/map.yaml")]
    assert Counter(rendered) - healthy == {"mill": 1}


@pytest.mark.parametrize("command", ["check", "flux build clusters/prod -r"])
def test_a_unit_silences_what_is_found_across_objects(command, project, krm):
    first, second = (flux_kustomization(name, "./apps") for name in ("a", "b"))
    project(
        bootstrapped() | {"apps/map.yaml": config_map("a"), "clusters/prod/a.yaml": documents(first, second)}
    )
    assert krm(*command.split(), "--strict").returncode == 1
    project({"clusters/prod/a.yaml": documents(first, silenced(second, "flux-owned-twice"))})
    assert krm(*command.split(), "--strict").returncode == 0


def test_the_variables_of_one_script_are_one_finding(project):
    script = config_map("a", script="cp ${SOURCE} ${TARGET}")
    (finding,) = findings(project(flux({"apps/a.yaml": script}, postBuild={"substitute": {"TOWN": "lund"}})))
    assert "SOURCE" in finding.message and "also unset in this field: TARGET" in finding.help


def test_a_manifest_that_is_listed_with_a_typo_is_one_finding(project):
    root = project({"kustomization.yaml": "resources: [setings.yaml]", "settings.yaml": config_map("a")})
    assert problems(root) == [("path-missing", "kustomization.yaml")]


@pytest.mark.parametrize("folder", ["shop", "web", "ConfigMap", "a b"])
def test_age_does_not_depend_on_the_folders_name(folder, project, krm):
    root = project({f"{folder}/{path}": text for path, text in UNMATCHED.items()}) / folder
    commit_all(root)
    done = krm("check", "--strict", "--base", "HEAD", cwd=root)
    assert (done.returncode, "(1 older)" in done.stdout, "warning[" in done.stdout) == (0, True, False)


def test_gitlab_gets_fingerprints_that_survive_a_moved_line(project, krm):
    project(INVALID | {"shop/map.yaml": documents(config_map("Shop"), config_map("Mill")), ".git/HEAD": ""})
    before = json.loads(krm("check", "--format", "gitlab").stdout)
    assert [(each["check_name"], each["severity"], each["location"]) for each in before] == [
        ("invalid-value", "major", {"path": "shop/map.yaml", "lines": {"begin": line}}) for line in (2, 4)
    ]
    project({"shop/map.yaml": "# moved\n" + documents(config_map("Shop"), config_map("Mill"))})
    after = json.loads(krm("check", "--format", "gitlab").stdout)
    assert [each["fingerprint"] for each in after] == [each["fingerprint"] for each in before]
    assert len({each["fingerprint"] for each in after}) == 2


def test_help_prints_a_codes_page(krm):
    page = krm("help", "flux-namespace-missing").stdout
    assert page.startswith("warning[flux-namespace-missing]") and "report it as an error" in page
    assert 'did you mean "image-unmatched"' in krm("help", "image-unmached").stderr
