"""Hover and go to definition in subcharts. Each value is compared with what helm prints."""

import json
import re

import pytest

from tests.lsp.test_requests import hover, places
from tests.review.check.samples import application, bootstrapped, release
from tests.support.peers import require

KEYS = ("mode", "size", "color", "global.zone", "global.tier", "global.own")
TEMPLATE = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Chart.Name }}\ndata:\n" + "".join(
    f"  {key.replace('.', '-')}: {{{{ .Values.{key} | quote }}}}\n" for key in KEYS
)
DEFAULTS = "mode: slow\nsize: s\ncolor: red\nglobal:\n  zone: none\n  tier: none\n  own: kept\n"
PARENT = """\
mode: top
size: top
color: top
global:
  zone: north
db:
  size: m
  color: green
  global:
    zone: ignored
    tier: gold
left:
  size: l
"""


def chart(folder, *dependencies, **more):
    metadata = {"apiVersion": "v2", "name": folder.rpartition("/")[2], "version": "1.0.0", **more}
    listed = [{"version": "1.0.0"} | each for each in dependencies]
    return {
        f"{folder}/Chart.yaml": json.dumps(metadata | {"dependencies": listed}, indent=1),
        f"{folder}/values.yaml": DEFAULTS,
        f"{folder}/templates/map.yaml": TEMPLATE,
    }


def aliased(alias, **more):
    return {"name": "cache", "alias": alias, "repository": "file://../lib/cache", **more}


def with_argocd():
    declaration = json.loads(application("shop", "shop"))
    declaration["spec"]["source"]["helm"] = {"valueFiles": ["prod.yaml"]}
    return {"argocd/shop.yaml": json.dumps(declaration)}


def with_flux():
    source = {"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"}
    spec = {"chart": "./shop", "sourceRef": source, "valuesFiles": ["shop/values.yaml", "shop/prod.yaml"]}
    declaration = json.loads(release("shop", chart={"spec": spec}))
    del declaration["spec"]["chartRef"]
    return bootstrapped() | {"clusters/prod/shop.yaml": json.dumps(declaration)}


FILES = {
    **chart("shop", {"name": "db"}, aliased("left"), aliased("right")),
    **chart("shop/charts/db", {"name": "disk"}),
    **chart("shop/charts/db/charts/disk"),
    **chart("lib/cache"),
    "shop/values.yaml": PARENT,
    "shop/prod.yaml": "db:\n  color: blue\n  disk:\n    mode: deep\nright:\n  mode: fast\n",
}
TOP, DB, CACHE = (f"{each}/templates/map.yaml" for each in ("shop", "shop/charts/db", "lib/cache"))


@pytest.fixture
def start(project, start_editor):
    require("helm")
    return lambda more={}, deployer=with_argocd: start_editor(
        project(FILES | deployer() | more), "--enable-helm"
    )


def lines(editor, name, at):
    """Return the lines of the first section, without their cluster and their backticks."""
    section = hover(editor, name, at).split("\n\n")[1]
    return sorted(each[2:].rpartition(" in ")[0].replace("`", "") for each in section.split("\n"))


@pytest.mark.parametrize("deployer", [with_argocd, with_flux])
def test_each_value_is_the_one_that_helm_prints(start, deployer):
    editor = start(deployer=deployer)
    for name, count in (DB, 1), ("shop/charts/db/charts/disk/templates/map.yaml", 1), (CACHE, 2):
        for key in KEYS:
            told, printed = hover(editor, name, f".Values.{key}").split("**Final value**")
            told, printed = (sorted(re.findall(r'- `"(\w+)"`', each)) for each in (told, printed))
            assert (told, len(told)) == (printed, count), (name, key)


def test_a_chart_that_nothing_installs_shows_its_defaults(start):
    text = hover(start(deployer=dict), DB, ".Values.color")
    assert '`"green"`, set at `shop/values.yaml:8`' in text and '`"green"` for `ConfigMap' in text


def test_a_subcharts_template_leads_to_the_line_that_wins(start):
    editor = start()
    for key, value, place in [
        ("mode", "slow", "shop/charts/db/values.yaml:1"),
        ("size", "m", "shop/values.yaml:7"),
        ("color", "blue", "shop/prod.yaml:2"),
        ("global.zone", "north", "shop/values.yaml:5"),
        ("global.tier", "gold", "shop/values.yaml:11"),
    ]:
        assert lines(editor, DB, f".Values.{key}") == [f'"{value}", set at {place} for db.{key}']
        assert places(editor, "definition", DB, f".Values.{key}") == [place]
    assert lines(editor, TOP, ".Values.size") == ['"top", set at shop/values.yaml:2']
    assert lines(editor, TOP, ".Values.global.tier") == ["not set"]


def test_a_dependency_in_another_folder_is_told_for_each_alias(start):
    editor = start()
    assert lines(editor, CACHE, ".Values.size") == [
        '"l", set at shop/values.yaml:13 for left.size',
        '"s", set at lib/cache/values.yaml:2 for right.size',
    ]
    assert lines(editor, "lib/cache/values.yaml", "mode") == [
        '"fast", set at shop/prod.yaml:6 for right.mode',
        '"slow" for left.mode',
    ]
    assert places(editor, "definition", "shop/Chart.yaml", "file://") == ["lib/cache/Chart.yaml:1"]
    editor.replace("lib/cache/values.yaml", "size: s", "size: xs")
    assert '"xs" for ConfigMap default/right' in lines(editor, CACHE, "size")


def test_values_under_a_subcharts_key_show_what_beats_them_and_lead_to_the_default(start):
    editor = start({"shop/templates/map.yaml": TEMPLATE.replace(".Values.mode", ".Values.db.mode")})
    assert lines(editor, "shop/values.yaml", "size: m") == ['"m"']
    assert lines(editor, "shop/values.yaml", "green") == ['"blue", set at shop/prod.yaml:2']
    assert lines(editor, "shop/values.yaml", "ignored") == ['"north", set at shop/values.yaml:5']
    assert lines(editor, TOP, ".Values.db.mode") == ['"slow", set at shop/charts/db/values.yaml:1']
    assert places(editor, "definition", "shop/prod.yaml", "blue") == ["shop/charts/db/values.yaml:3"]


def test_a_null_above_a_value_removes_it(start):
    editor = start(
        {
            "lib/cache/values.yaml": f"{DEFAULTS}limits:\n  cpu: two\n",
            "shop/prod.yaml": "right:\n  limits: null\n",
            CACHE: TEMPLATE + "  cpu: {{ (.Values.limits).cpu | default `none` }}\n",
        }
    )
    assert lines(editor, "lib/cache/values.yaml", "cpu") == [
        '"two" for left.limits.cpu',
        "null, set at shop/prod.yaml:2 for right.limits.cpu",
    ]
    assert '"none" for ConfigMap default/right' in lines(editor, CACHE, "cpu")


def test_templates_of_one_name_show_only_their_own_objects(start):
    editor = start()
    for name, expected in (TOP, ["shop"]), (DB, ["db"]), (CACHE, ["left", "right"]):
        command = {"command": "krm.showRendered", "arguments": [editor.uri_of(name)]}
        text = editor.request("workspace/executeCommand", command)
        assert sorted(re.findall(r"(?m)^  name: (\w+)", text)) == expected


def test_a_library_sees_the_values_of_the_chart_that_includes_it(start):
    helper = "shop/charts/common/templates/_size.tpl"
    library = chart("shop/charts/common", type="library")
    del library["shop/charts/common/templates/map.yaml"]
    shop = chart("shop", {"name": "db"}, {"name": "common"}, aliased("left"))["shop/Chart.yaml"]
    editor = start(
        library | {"shop/Chart.yaml": shop, helper: '{{ define "size" }}{{ .Values.size }}{{ end }}'}
    )
    assert lines(editor, helper, ".Values") == ['"top", set at shop/values.yaml:2']


def test_a_subcharts_credentials_are_masked(start):
    editor = start(
        {
            "lib/cache/values.yaml": f"{DEFAULTS}password: tr0ub4dor-and-three\n",
            "shop/prod.yaml": "right:\n  token: c0rrect-h0rse\n",
            CACHE: TEMPLATE + "  a: {{ .Values.password }}\n  b: {{ .Values.token | quote }}\n",
        }
    )
    for name, at in [
        (CACHE, ".Values.password"),
        (CACHE, ".Values.token"),
        ("lib/cache/values.yaml", "password"),
        ("shop/prod.yaml", "token"),
    ]:
        text = hover(editor, name, at)
        assert "<secret " in text and "tr0ub4dor" not in text and "h0rse" not in text


@pytest.mark.parametrize("folder", ["shop", "lib/cache"])
def test_a_value_that_ends_up_in_a_secret_is_masked_whatever_its_key(start, folder):
    secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: {{ .Chart.Name }}\n"
    secret += "stringData:\n  a: {{ .Values.conn }}\n"
    name, values = f"{folder}/templates/secret.yaml", f"{folder}/values.yaml"
    editor = start({name: secret, values: f"{FILES[values]}conn: sunflower\n"})
    for text in (hover(editor, name, ".Values.conn"), hover(editor, values, "conn")):
        assert "<secret " in text and "sunflower" not in text


def test_explain_follows_a_subcharts_field_to_the_value_that_wins(project, krm):
    require("helm")
    project(FILES | with_argocd())
    text = krm("explain", "argocd", "ConfigMap/left", "data.size", "--enable-helm").stdout
    assert "lib/cache/templates/map.yaml:7" in text and "shop/values.yaml:13" in text
    assert "lib/cache/values.yaml" not in text
