"""Hover, navigation and code actions."""

import pytest

from tests.review.repositories import manifest
from tests.support.peers import require

DEPLOYMENT, BASE, PROD = (
    "apps/base/deployment.yaml",
    "apps/base/kustomization.yaml",
    "apps/prod/kustomization.yaml",
)


def hover(editor, name, at):
    found = editor.ask("hover", name, at)
    return found and found["contents"]["value"]


def places(editor, method, name, at):
    found = editor.ask(method, name, at, context={"includeDeclaration": False})
    return sorted(f"{editor.name_of(each['uri'])}:{each['range']['start']['line'] + 1}" for each in found)


def fix(editor, name, at):
    actions = editor.ask("codeAction", name, at, context={"diagnostics": [], "only": ["quickfix"]})
    assert len(actions) == 1, editor.diagnostics()
    editor.apply(actions[0])
    assert editor.diagnostics() == {}


def test_a_field_shows_its_value_in_each_cluster_and_what_overrode_it(editor):
    assert hover(editor, DEPLOYMENT, "replicas") == (
        "**Final value**\n\n"
        "- `3`, by `patch` at `apps/prod/scale.yaml:6` in `clusters/prod`\n"
        "- `1` in `clusters/test`"
    )
    editor.replace(PROD, '"2.0"', '"2.1"')
    assert '`"shop:2.1"`, by `image` at `apps/prod/kustomization.yaml:5`' in hover(
        editor, DEPLOYMENT, "shop:1.0"
    )


def test_a_field_that_a_patch_removes_says_so(editor):
    editor.replace("apps/prod/scale.yaml", "replicas: 3", "replicas: null")
    assert "- removed, by `patch`" in hover(editor, DEPLOYMENT, "replicas")


def test_a_variable_shows_its_value_and_where_it_is_set(editor):
    text = hover(editor, DEPLOYMENT, "DOMAIN}")
    for name in ("prod", "test"):
        assert (
            f'`"{name}.example.com"`, set at `clusters/{name}/settings.yaml:7` in `clusters/{name}`' in text
        )


def test_no_answer_shows_the_value_of_a_secret(editor):
    arguments = {"command": "krm.showRendered", "arguments": [editor.uri_of(DEPLOYMENT)]}
    answers = [
        *(hover(editor, DEPLOYMENT, at) for at in ("DB_LOGIN}", "--db=")),
        hover(editor, "clusters/prod/settings.yaml", "tr0ub4dor"),
        editor.request("workspace/executeCommand", arguments),
    ]
    assert all(answers) and "tr0ub4dor" not in "".join(answers)


def test_a_plain_value_of_a_secret_is_masked_too(editor):
    for name, value in ("prod", "'4711'"), ("test", "shop"):
        editor.replace(f"clusters/{name}/settings.yaml", "tr0ub4dor-and-three", value)
    text = hover(editor, DEPLOYMENT, "DB_LOGIN}")
    assert "set at" in text and "4711" not in text and "shop" not in text


def test_a_credential_under_substitute_is_masked_where_it_lands(editor):
    editor.replace(
        "clusters/prod/apps.yaml", "  postBuild:\n", "  postBuild:\n    substitute: {TOKEN: hunterpass}\n"
    )
    editor.replace(DEPLOYMENT, "${DB_LOGIN}", "app/${TOKEN}")
    text = hover(editor, DEPLOYMENT, "TOKEN}")
    assert "app/<secret" in text and "hunterpass" not in text


@pytest.mark.parametrize(
    ("name", "at"), [(PROD, "newTag"), (PROD, "scale.yaml"), ("apps/prod/scale.yaml", "kind")]
)
def test_a_patch_or_an_image_shows_the_objects_that_it_changes(editor, name, at):
    assert hover(editor, name, at).endswith("**Changes**\n\n- `Deployment shop/web` in `clusters/prod`")


def test_a_comment_and_a_broken_file_have_no_hover(editor):
    editor.replace(DEPLOYMENT, "spec:", "# a note\nspec:")
    assert hover(editor, DEPLOYMENT, "a note") is None
    editor.replace(DEPLOYMENT, "# a note", "[")
    assert hover(editor, DEPLOYMENT, "name: web") is None


def test_definitions(editor):
    apps = "clusters/prod/apps.yaml"
    editor.replace(
        DEPLOYMENT, "  envFrom:", "  livenessProbe: {httpGet: {port: 80, path: /infra}}\n        envFrom:"
    )
    expected = {
        (DEPLOYMENT, "/infra"): [],
        (BASE, "options.yaml"): ["apps/base/options.yaml:1"],
        (PROD, "../base"): [f"{BASE}:1"],
        (PROD, "scale.yaml"): ["apps/prod/scale.yaml:1"],
        (apps, "./apps/prod"): [f"{PROD}:1"],
        ("clusters/prod/infra.yaml", "./infra"): ["infra/namespace.yaml:1"],
        (apps, "GitRepository"): ["clusters/prod/flux-system/gotk-sync.yaml:17"],
        (apps, "infra"): ["clusters/prod/infra.yaml:4"],
        (apps, "logins"): ["clusters/prod/settings.yaml:12"],
        (DEPLOYMENT, "DOMAIN}"): ["clusters/prod/settings.yaml:7", "clusters/test/settings.yaml:7"],
        (DEPLOYMENT, "options"): ["apps/base/options.yaml:4"],
        (apps, "name: apps"): [],
    }
    assert {key: places(editor, "definition", *key) for key in expected} == expected


def test_references_are_the_objects_kustomizations_and_units_that_use_something(editor):
    units = ["clusters/prod/apps.yaml:4", "clusters/test/apps.yaml:4"]
    assert places(editor, "references", "apps/base/options.yaml", "name") == [
        f"{DEPLOYMENT}:19",
        f"{BASE}:3",
        *units,
    ]
    overlays = [f"{PROD}:3", "apps/test/kustomization.yaml:3"]
    assert places(editor, "references", BASE, "resources") == [*overlays, *units]


def test_a_remote_base_elsewhere_takes_no_quick_fix_away(project, start_editor):
    files = {"a/kustomization.yaml": "resources: [https://example.com/base.git]"}
    files |= {"b/kustomization.yaml": "resources: [mapp.yaml]", "b/map.yaml": manifest("ConfigMap", "m")}
    editor = start_editor(project(files))
    (action, *_) = editor.ask("codeAction", "b/kustomization.yaml", "mapp", context={"diagnostics": []})
    assert action["title"] == 'Change to "map.yaml"'


def test_the_files_of_a_chart_show_their_values_and_objects(project, start_editor):
    require("helm")
    source = {"repoURL": "https://example.com/x", "path": "chart", "helm": {"valueFiles": ["prod.yaml"]}}
    spec = {"project": "default", "source": source, "destination": {"name": "in-cluster", "namespace": "a"}}
    template = (
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME}, data: {a: '{{ .Values.web.mode }}'}}"
    )
    files = {
        "argocd/shop.yaml": manifest("Application", "shop", "argoproj.io/v1alpha1", "argocd", spec=spec),
        "chart/Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}",
        "chart/values.yaml": "web:\n  mode: slow\n  size: 1\n  password: tr0ub4dor-and-three\n",
        "chart/prod.yaml": "web:\n  mode: fast\n",
        **{f"chart/templates/{name}.yaml": template.replace("NAME", name) for name in ("one", "two")},
    }
    editor = start_editor(project(files), "--enable-helm")
    assert hover(editor, "chart/values.yaml", "slow").endswith(
        '`"fast"`, set at `chart/prod.yaml:2` in `argocd`'
    )
    assert hover(editor, "chart/values.yaml", "size").endswith("- `1` in `argocd`")
    assert "tr0ub4dor" not in hover(editor, "chart/values.yaml", "password")
    for name, count in ("chart/values.yaml", 2), ("chart/templates/one.yaml", 1):
        command = {"command": "krm.showRendered", "arguments": [editor.uri_of(name)]}
        assert editor.request("workspace/executeCommand", command).count("a: fast") == count


TEMPLATE = """\
{{- range list "one" "two" }}
---
apiVersion: v1
kind: Pod
metadata:
  name: {{ . }}
  labels: {{- toYaml $.Values.labels | nindent 4 }}
spec:
  {{- if $.Values.isolated }}
  hostPID: false
  {{- end }}
  containers:
  - name: {{ $.Chart.Name }}
    image: "shop:{{ $.Values.image.tag }}"
    args:
    - {{ $.Values.password }}
    - {{ $.Values.token }}
{{- end }}
"""


def test_a_template_shows_its_values_and_what_its_fields_become(project, start_editor):
    require("helm")
    source = {"repoURL": "https://example.com/x", "path": "chart", "helm": {"valueFiles": ["prod.yaml"]}}
    spec = {"project": "default", "source": source, "destination": {"name": "in-cluster", "namespace": "a"}}
    files = {
        "argocd/shop.yaml": manifest("Application", "shop", "argoproj.io/v1alpha1", "argocd", spec=spec),
        "chart/Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}",
        "chart/values.yaml": "image: {tag: old}\nlabels: {a: b}\ntoken: c0rrect-h0rse\n",
        "chart/prod.yaml": "image:\n  tag: new\npassword: tr0ub4dor-and-three\n",
        (name := "chart/templates/pods.yaml"): TEMPLATE,
    }
    editor = start_editor(project(files), "--enable-helm")
    assert hover(editor, name, "image.tag") == (
        '**Value `image.tag`**\n\n- `"new"`, set at `chart/prod.yaml:2` in `argocd`\n\n**Final value**\n\n'
        '- `"shop:new"` for `Pod a/one` in `argocd`\n- `"shop:new"` for `Pod a/two` in `argocd`'
    )
    assert "not set" in hover(editor, name, "isolated") and "not rendered" in hover(editor, name, "hostPID")
    for key, value in ("password", "tr0ub4dor"), ("token", "h0rse"):
        assert "for `Pod" in (text := hover(editor, name, key)) and value not in text
    assert hover(editor, name, "end") is None
    assert places(editor, "definition", name, "image.tag") == ["chart/prod.yaml:2"]
    assert "needs --enable-helm" in hover(start_editor(editor.root), "chart/prod.yaml", "tag")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_joined_entries_are_lined_up(editor, line_end):
    text = "resources:\n  - deployment.yaml\n  - options.yaml # stays\n".replace("\n", line_end)
    editor.type(BASE, text.replace("  - options", "    - options"))
    fix(editor, BASE, "deployment.yaml")
    assert editor.text_of(BASE) == text


def test_an_unlisted_manifest_is_added_to_its_kustomization(fleet, start_editor):
    (fleet / "apps/base/extra.yaml").write_text(manifest("ConfigMap", "extra"))
    editor = start_editor(fleet)
    editor.replace(BASE, "resources:", "# unsaved é\nresources:")
    before = editor.text_of(BASE)
    fix(editor, "apps/base/extra.yaml", "kind")
    assert editor.text_of(BASE) == f"{before}- extra.yaml\n"


def test_an_action_shows_what_a_file_renders_to(fleet, start_editor):
    editor = start_editor(fleet, capabilities={"window": {"showDocument": {"support": True}}})
    (action,) = editor.ask("codeAction", BASE, "resources", context={"diagnostics": []})
    text = editor.request("workspace/executeCommand", action["command"])
    prod, test = text.split("# In clusters/test\n")
    assert (
        "replicas: 3" in prod and "replicas: 1" in test and "mode: fast" in test and "Namespace" not in text
    )
    (shown,) = (each["params"]["uri"] for each in editor.messages if each["method"] == "window/showDocument")
    with open(shown.removeprefix("file://")) as file:
        assert file.read() == text
