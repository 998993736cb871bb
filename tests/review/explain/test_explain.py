"""`krm explain`."""

import base64
import sys

import pytest

from tests.conftest import dedent
from tests.review.repositories import DEPLOYMENT, flux_kustomization, manifest

BASE = {"base/kustomization.yaml": "resources: [web.yaml]", "base/web.yaml": DEPLOYMENT}
CONTAINER = "spec.template.spec.containers[name=app]"


def test_a_field_through_a_component_and_an_overlay(project, krm):
    project(
        {
            **BASE,
            "big/kustomization.yaml": "kind: Component\npatches:\n- path: more.yaml",
            "big/more.yaml": DEPLOYMENT.replace("replicas: 1", "replicas: 2"),
            "prod/kustomization.yaml": """
                resources: [../base]
                components: [../big]
                namePrefix: prod-
                replicas:
                - {name: web, count: 5}
            """,
        }
    )
    expected = """
        Deployment prod-web (at first web), spec.replicas

        base/web.yaml:6  read
          spec.replicas: 1

        big/kustomization.yaml:3  patch
          spec.replicas: 1 -> 2  (from big/more.yaml:6)

        prod/kustomization.yaml:5  replicas
          spec.replicas: 2 -> 5
    """
    for name in ("Deployment/web", "deployment/prod-web", "Deployment.apps/default/web"):
        assert krm("explain", "prod", name, "spec.replicas").stdout == dedent(expected)
    whole = krm("explain", "prod", "Deployment/web").stdout
    assert 'prod/kustomization.yaml:3  name-affix\n  metadata.name: "web" -> "prod-web"' in whole


def test_an_element_is_followed_when_a_patch_moves_it(project, krm):
    spec = {
        "template": {"spec": {"containers": [{"name": "app", "env": [{"name": "SECOND", "value": "new"}]}]}}
    }
    project({**BASE, "kustomization.yaml": "{resources: [base], patches: [{path: p.yaml}]}"})
    project({"p.yaml": manifest("Deployment", "web", "apps/v1", spec=spec)})
    moved = krm("explain", ".", "Deployment/web", "spec.template.spec.containers.0.env.0.value").stdout
    assert "base/web.yaml:16  read" in moved
    assert 'env[name=SECOND].value: "two" -> "new"' in moved
    assert "patch" not in krm("explain", ".", "Deployment/web", f"{CONTAINER}.env.[name=FIRST]").stdout
    order = "reordered, [name=FIRST, name=SECOND] -> [name=SECOND, name=FIRST]"
    assert order in krm("explain", ".", "Deployment/web").stdout


def test_an_element_is_followed_by_its_merge_key(project, krm):
    project({"s.yaml": manifest("Service", "a", spec={"ports": [{"port": 80}, {"port": 443}]})})
    project({"p.yaml": manifest("Service", "a", spec={"ports": [{"port": 443, "targetPort": 8443}]})})
    project({"kustomization.yaml": "{resources: [s.yaml], patches: [{path: p.yaml}]}"})
    assert "spec.ports[port=443].targetPort: (absent) -> 8443" in krm("explain", ".", "Service/a").stdout


def test_a_removed_field_tells_what_removed_it(project, krm):
    patch = "{target: {name: web}, patch: '- {op: remove, path: /spec/template/spec/containers/0/env/0}'}"
    project({**BASE, "kustomization.yaml": f"resources: [base]\npatches:\n- {patch}"})
    shown = krm("explain", ".", "Deployment/web", f"{CONTAINER}.env[name=FIRST].value").stdout
    assert shown.endswith(
        f'kustomization.yaml:3  patch\n  {CONTAINER}.env[name=FIRST].value: "one" -> (absent)\n'
    )


@pytest.mark.parametrize("key", [".a.io/team", "[a.io/team]", '["a.io/team"]', ".a\\.io/team"])
def test_a_key_with_dots(project, krm, key):
    project({**BASE, "kustomization.yaml": "resources: [base]\nlabels:\n- pairs: {a.io/team: blue}"})
    shown = krm("explain", ".", "Deployment/web", f"metadata.labels{key}").stdout
    assert 'kustomization.yaml:3  labels\n  metadata.labels[a.io/team]: (absent) -> "blue"' in shown


def test_one_base_in_two_namespaces_needs_the_namespace(project, krm):
    project({f"{name}/kustomization.yaml": f"{{resources: [../base], namespace: {name}}}" for name in "ab"})
    project({**BASE, "kustomization.yaml": "resources: [a, b]"})
    assert "choose one: Deployment/a/web, Deployment/b/web" in krm("explain", ".", "Deployment/web").stderr
    shown = krm("explain", ".", "Deployment/b/web").stdout
    assert "b/kustomization.yaml" in shown
    assert "a/kustomization.yaml" not in shown


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        (["base", "Deployment/wep"], 1, 'did you mean "Deployment/web"?'),
        (["base", "Deployment/web", "spec.replica"], 1, 'did you mean "replicas"?'),
        (["base", "Deployment/web", "spec["], 1, "explain-field"),
        (["base", "Deployment/web", "spec.template.spec.containers[7]"], 1, "up to [0]"),
        (["gone", "Deployment/web"], 1, "path-missing"),
        (["base", "web"], 2, "KIND/NAME"),
    ],
)
def test_mistakes(project, krm, arguments, status, text):
    project(BASE)
    done = krm("explain", *arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert text in done.stderr


def test_a_third_party_function(project, krm):
    script = f"#!{sys.executable}\nimport sys\nprint(sys.stdin.read().replace('app:1', 'app:9'))\n"
    config = """
        apiVersion: example.com/v1
        kind: Bump
        metadata:
          name: bump
          annotations: {config.kubernetes.io/function: "exec: {path: ./bump.py}"}
    """
    root = project({**BASE, "bump.py": script, "bump.yaml": config})
    project({"kustomization.yaml": "{resources: [base], transformers: [bump.yaml]}"})
    (root / "bump.py").chmod(0o755)
    shown = krm("explain", ".", "Deployment/web", "--enable-alpha-plugins", "--enable-exec").stdout
    assert "base/web.yaml:1  read" in shown
    assert "bump.yaml:1  " in shown
    assert shown.endswith(f'  {CONTAINER}.image: "app:1" -> "app:9"\n')


def test_flux_patches_and_substitution(project, krm):
    patch = "- {op: replace, path: /spec/template/spec/containers/0/image, value: 'app:${TAG}'}"
    spec = {
        "patches": [{"target": {"name": "web"}, "patch": patch}],
        "postBuild": {"substitute": {"TAG": "v7"}},
    }
    project(
        {
            **BASE,
            "sync.yaml": flux_kustomization("other", "./base")
            + "---\n"
            + flux_kustomization("a", "./base", **spec),
        }
    )
    assert "--name" in krm("explain", "sync.yaml", "Deployment/web").stderr
    shown = krm("explain", "sync.yaml", "Deployment/web", f"{CONTAINER}.image", "--name", "a").stdout
    assert f'sync.yaml:3  patch\n  {CONTAINER}.image: "app:1" -> "app:${{TAG}}"' in shown
    assert f'sync.yaml:3  flux-substitute\n  {CONTAINER}.image: "app:${{TAG}}" -> "app:v7"' in shown


def test_a_secret_shows_that_it_changed_but_not_to_what(project, krm):
    project({"base/kustomization.yaml": "secretGenerator:\n- name: s\n  literals:\n  - key=hunter2"})
    project(
        {
            "kustomization.yaml": "resources: [base]\n"
            "secretGenerator: [{name: s, behavior: merge, literals: [key=x]}]"
        }
    )
    shown = krm("explain", ".", "Secret/s", "data.key").stdout
    assert "base/kustomization.yaml:4)" in shown
    assert 'data.key: "<secret 1>" -> "<secret 2>"' in shown
    assert base64.b64encode(b"hunter2").decode() not in shown


@pytest.mark.parametrize(("key", "place"), [("B", "app.env:3"), ("motd", "kustomization.yaml:5")])
def test_a_generated_value_is_traced_to_its_env_line_or_file_entry(project, krm, key, place):
    text = "configMapGenerator:\n- name: c\n  envs: [app.env]\n  files:\n  - texts/motd"
    project({"kustomization.yaml": text, "app.env": "A=1\n# B=0\nB=2", "texts/motd": "hello"})
    assert f"(from {place})" in krm("explain", ".", "ConfigMap/c", f"data.{key}").stdout


def test_the_folder_of_an_app_is_no_cluster(project, krm):
    patch = {
        "target": {"kind": "Kustomization"},
        "patch": "- {op: add, path: /spec/targetNamespace, value: a}",
    }
    project(
        {
            ".git/HEAD": "",
            "clusters/prod/apps.yaml": flux_kustomization("apps", "./apps", patches=[patch]),
            "apps/kustomization.yaml": "resources: [shop/ks.yaml, till/ks.yaml]",
            "apps/shop/ks.yaml": flux_kustomization("shop", "./apps/shop/app"),
            "apps/shop/app/web.yaml": DEPLOYMENT,
            "apps/till/ks.yaml": flux_kustomization("till", "./apps/till/app", namePrefix="till-"),
            "apps/till/app/web.yaml": DEPLOYMENT,
        }
    )
    assert krm("explain", "apps/shop", "Deployment/web").stdout.startswith("Deployment a/web\n")
    assert krm("explain", "apps/till", "Deployment/web").stdout.startswith("Deployment a/till-web ")
    assert krm("list", "apps/shop").stdout.count("Flux Kustomization") == 1


def test_only_a_near_name_is_suggested(project, krm):
    project(BASE)
    assert 'did you mean "Deployment/web"' in krm("explain", "base", "Deployment/webb").stderr
    assert "did you mean" not in krm("explain", "base", "Deployment/till").stderr


def test_a_value_that_could_not_be_printed_is_shown_when_a_later_step_replaced_it(project, krm):
    project(
        {
            **BASE,
            "base/kustomization.yaml": """
                resources: [web.yaml]
                replacements:
                - source: {kind: Deployment, fieldPath: metadata.name}
                  targets: [{select: {kind: Deployment}, fieldPaths: [spec.replicas]}]
            """,
            "prod/kustomization.yaml": "resources: [../base]\nreplicas: [{name: web, count: 5}]",
        }
    )
    history = krm("explain", "prod", "Deployment/web", "spec.replicas").stdout
    assert 'spec.replicas: 1 -> "web"' in history
    assert 'spec.replicas: "web" -> 5' in history
