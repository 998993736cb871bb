"""apply-setters on the shapes that a field and its comment can have."""

import pytest

from tests.support.building import build
from tests.support.protocol import call, resource_list

HEAD = "apiVersion: example.com/v1\nkind: Till\nmetadata:\n  name: till\n"
CASES = [
    ("a: 1 # kpt-set: ${x}", "3", "a: 3 # kpt-set: ${x}"),
    ("a: text # kpt-set: ${x}", "true", "a: true # kpt-set: ${x}"),
    ('a: "1" # kpt-set: ${x}', "3", 'a: "3" # kpt-set: ${x}'),
    ("a: old # kpt-set: ${x}", "", 'a: "" # kpt-set: ${x}'),
    ("a: # kpt-set: ${x}", "new", "a: new # kpt-set: ${x}"),
    ("a: old # kpt-set: ${x}", "b: #c", "a: 'b: #c' # kpt-set: ${x}"),
    ("a: old # kpt-set: ${x}", "${x}\\1", "a: ${x}\\1 # kpt-set: ${x}"),
    ("é: ü # kpt-set: ${x}-ö", "ä", "é: ä-ö # kpt-set: ${x}-ö"),
    ("a: r.io/app:1 # kpt-set: ${y}/app:${x}", "2", "a: r.io/app:2 # kpt-set: ${y}/app:${x}"),
    ("a: p [q] # kpt-set: ${y} [${x}]", "r", "a: p [r] # kpt-set: ${y} [${x}]"),
    ("a: p-q # kpt-set: ${y}-${x}", "r-s", "a: p-r-s # kpt-set: ${y}-${x}"),
    ("a: | # kpt-set: ${x}\n  old", "one\ntwo\n", "a: | # kpt-set: ${x}\n  one\n  two"),
    ("a:\n- old # kpt-set: ${x}\n- other", "new", "a:\n- new # kpt-set: ${x}\n- other"),
    ("a: # kpt-set: ${x}\n- old # kpt-set: ${x}", "[b, 2]", "a: # kpt-set: ${x}\n- b # kpt-set: ${x}\n- 2"),
    ("a: [old] # kpt-set: ${x}", "- b", "a: [b] # kpt-set: ${x}"),
    ("a: [] # kpt-set: ${x}", "- b", "a: # kpt-set: ${x}\n- b"),
    ("a: # kpt-set: ${x}\n- old", "", "a: [] # kpt-set: ${x}"),
    ("a: # kpt-set: ${x}", "- b", "a: # kpt-set: ${x}\n- b"),
    *(
        (text.replace("VALUE", "old"), "new", text.replace("VALUE", "new"))
        for text in (
            "a: &a VALUE # kpt-set: ${x}\nb: *a\nc: [*a]",
            "a: &a\n  b: VALUE # kpt-set: ${x}\nc: &c\n  d: *a\ne: *c",
            "a: &a\n  b: VALUE # kpt-set: ${x}\nc:\n  <<: *a\n  d: old\ne:\n  <<: *a\n  b: own",
            "a: &a {b: first}\nc: &c\n  b: VALUE # kpt-set: ${x}\nd:\n  <<: [*a, *c]\ne:\n  <<: [*c, *a]",
            "a: &a VALUE # kpt-set: ${x}\nb: &a other\nc: *a",
        )
    ),
    ("a: &a # kpt-set: ${x}\n- old\nb: *a", "[c]", "a: &a # kpt-set: ${x}\n- c\nb: *a"),
    (
        "b: &b {c: d}\na:\n  <<: *b\n  e: 1 # kpt-set: ${x}",
        "2",
        "b: &b {c: d}\na:\n  <<: *b\n  e: 2 # kpt-set: ${x}",
    ),
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("field", "value", "expected"), CASES)
def test_a_field_is_set_and_keeps_its_comment(field, value, expected, newline):
    given, wanted = (f"{HEAD}{text}\n".replace("\n", newline) for text in (field, expected))
    assert call("apply-setters", given, f"x={value}").text == wanted
    if "- b # kpt" not in expected:
        assert call("apply-setters", wanted, f"x={value}").text == wanted


@pytest.mark.parametrize(
    "field",
    [
        "a: old # kpt-set: ${other}",
        "a: 'old # kpt-set: ${x}'",
        "a: |\n  b: old # kpt-set: ${x}",
        "# kpt-set: ${x}\na: old",
        "a: # kpt-set: ${x}\n  b: old",
    ],
)
def test_what_is_no_setter_stays(field):
    request = resource_list(f"{HEAD}{field}\n")
    reply = call("apply-setters", request, "x=new")
    assert (reply.text.startswith(request), reply.codes) == (True, ["setters-unmatched"])


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("a: plain # kpt-set: ${y}:${x}", "hunter2"),
        ("a: [b] # kpt-set: ${x}", "hunter2"),
        ("a: [b] # kpt-set: ${x}", "[hunter2"),
        ("a: [b] # kpt-set: x-${x}", "[hunter2]"),
    ],
)
def test_an_error_names_the_field_and_not_the_value(field, value):
    reply = call("apply-setters", f"{HEAD}{field}\n", f"x={value}")
    assert (reply.status, reply.text, "hunter2" in reply.stderr) == (1, "", False)
    assert reply.stderr.startswith("<stdin>:5:1: error[setter-invalid]: cannot set a of Till till: ")


def test_a_build_refuses_it(project):
    config = "apiVersion: krm/v1\nkind: ApplySetters\nmetadata: {name: s}\nsetters: {x: a}\n"
    folder = project({"kustomization.yaml": "transformers: [setters.yaml]\n", "setters.yaml": config})
    assert build(folder).error.code == "setter-invalid"


def test_a_list_or_map_in_the_config_map_stands_for_its_text():
    config = "apiVersion: v1\nkind: ConfigMap\ndata:\n  x: [b, c]\n  for-a-script: {d: e}\n"
    reply = call("apply-setters", resource_list(f"{HEAD}a: [z] # kpt-set: ${{x}}\n", config))
    assert (reply.status, reply.items[0]["a"]) == (0, ["b", "c"])
