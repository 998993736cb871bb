"""Scripts: the dialect, the libraries, what an edit leaves alone, and the limits."""

import textwrap

import pytest

from krm_functions.starlark import interpreter
from tests.support.protocol import call, resource_list

ITEM = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: a # stays
mode: 0644
when: 2024-01-01
steps:
- 1.20 # first
- "two"
"""
ITEMS = "items = ctx.resource_list['items']\n"


def run(source, text=ITEM, *pairs):
    return call("starlark", text, f"source={ITEMS}{source}", *pairs)


def value(expression, setup=""):
    reply = run(f"{setup}\nitems[0]['result'] = {expression}")
    assert reply.status == 0, reply.stderr
    return reply.items[0]["result"]


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("pass", ITEM),
        ("ctx.resource_list['items'] = [dict(items[0])]", ITEM),
        ("items[0]['metadata']['name'] = 'b'", ITEM.replace("name: a", "name: b")),
        ("items[0]['steps'].insert(0, 0)", ITEM.replace("- 1.20", "- 0\n- 1.20")),
        ("items[0]['new'] = {'b': 'no', 'a': 2.0}", f'{ITEM}new:\n  a: 2\n  b: "no"\n'),
        ("items[0].pop('when')", ITEM.replace("when: 2024-01-01\n", "")),
    ],
)
def test_what_a_script_leaves_alone_keeps_its_text(source, wanted):
    assert run(source).text == wanted


def test_items_are_added_and_removed():
    reply = run("items[0] = {'apiVersion': 'v1', 'kind': 'Pod', 'metadata': {'name': 'b'}}")
    assert reply.items == [{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "b"}}]


def test_the_config_is_there_in_both_forms():
    read = "items[0]['n'] = ctx.resource_list['functionConfig']['%s']['n']"
    assert run(read % "data", ITEM, "n=3").items[0]["n"] == "3"
    config = f"kind: StarlarkRun\nparams: {{n: [3]}}\nsource: |\n  {ITEMS}  {read % 'params'}\n"
    assert call("starlark", resource_list(ITEM, config)).items[0]["n"] == [3]


@pytest.mark.parametrize(
    ("setup", "expression", "wanted"),
    [
        ("def f(n):\n  return n + f(n - 1) if n else 0", "f(40)", 820),
        (
            "n = 0\nwhile n < 9:\n  n += 1\n  if n < 3: continue\n  while True: break\n  if n > 4: break",
            "n",
            5,
        ),
        ("# while\nn = 'while'", "n", "while"),
        ("", "sorted(set([2, 1, 2]))", [1, 2]),
        ("", "ctx.environment", {}),
        ("load('http.star', 'http')", "1", 1),
        ("load('krmfn.star', 'krmfn')", "krmfn.match_gvk(items[0], 'v1', 'ConfigMap')", True),
        ("load('krmfn.star', 'krmfn')", "krmfn.match_gvk(items[0], 'apps/v1', 'ConfigMap')", False),
        (
            "load('krmfn.star', k='krmfn')",
            "[k.match_name(items[0], 'a'), k.match_namespace(items[0], 'a')]",
            [True, False],
        ),
        (
            "load('encoding/json.star', 'json')",
            'json.encode(json.decode(\'{"b": 1, "a": []}\'))',
            '{"a":[],"b":1}',
        ),
        (
            "load('encoding/yaml.star', 'yaml')\nd = yaml.loads('b: [1]')\nd['a'] = 'no'",
            "yaml.dumps(d)",
            'a: "no"\nb:\n- 1\n',
        ),
        ("load('encoding/base64.star', 'base64')", "base64.decode(base64.encode('é?'))", "é?"),
        ("load('encoding/base64.star', 'base64')", "base64.encode('é?a', encoding='url_raw')", "w6k_YQ"),
        ("load('hash.star', 'hash')", "hash.md5('')", "d41d8cd98f00b204e9800998ecf8427e"),
        ("load('math.star', 'math')", "[math.ceil(1.2), math.round(2.5), math.pow(2, 3)]", [2, 3, 8]),
        ("load('re.star', 're')", r"re.sub(r'(\w)-(?P<n>\d)', '${n}$1$$', 'a-1 b-2')", "1a$ 2b$"),
        (
            "load('re.star', 're')",
            "[re.match('(a)(x)?', 'aa'), re.search('b', 'ab')]",
            [[["a", "a", ""]] * 2, [1, 2]],
        ),
        (
            "load('re.star', 're')\nr = re.compile(',')",
            "[r.split('a,b,c', 2), r.findall(',,')]",
            [["a", "b,c"], [",", ","]],
        ),
    ],
)
def test_the_dialect_and_the_libraries(setup, expression, wanted):
    assert value(expression, setup) == wanted


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("x = 1\nfail('no', 2)", "8:3: error[script-failed]: the script failed: no 2"),
        (
            "def f():\n  return items[0]['spec']\nf()",
            '8:5: error[script-failed]: the script failed: KeyError: "spec"',
        ),
        ("x = (", "error[script-failed]: the script is not valid"),
        ("open('/a')", "7:3: error[script-failed]: the script failed: name 'open' is not defined"),
        ("load('../a.star', 'a')", 'there is no library "../a.star"'),
        ("load('time.star', 'time')\ntime.now()", "8:3: error[script-unsupported]: the script uses time.now"),
        ("ctx.open_api['definitions']", "error[script-unsupported]"),
        ("items[0]['s'] = chr(0xD800)", "script-failed"),
        ("items.append(1)", "must be a list of dicts"),
        ("items.append({})", "has no kind"),
        ("items[0]['f'] = len", "YAML cannot hold"),
        ("items[0]['self'] = items[0]", "contains itself"),
        ("load('re.star', 're')\nre.search('(', '')", "not a valid pattern"),
    ],
)
def test_a_mistake_is_an_error_at_its_line(source, said, project, monkeypatch):
    config = "apiVersion: krm/v1\nkind: StarlarkRun\nmetadata:\n  name: a\nsource: |\n"
    monkeypatch.chdir(project({"c.yaml": config + textwrap.indent(ITEMS + source, "  ")}))
    reply = call("starlark", ITEM, config_path="c.yaml")
    assert (reply.status, reply.text, said in reply.stderr) == (1, "", True), reply.stderr


SHARED = "x = ['a']\ny = ['a']\nfor _ in range(60):\n  x = [x, x]\n  y = [y, y]\n"


@pytest.mark.parametrize(
    "source",
    [
        "while True: pass",
        "for i in range(1 << 40): pass",
        "def f(): f()\nf()",
        "s = 'a'\nwhile True: s += s",
        "('a' * 50000).replace('a', 'a' * 50000)",
        f"{SHARED}x == y",
        f"{SHARED}items[0]['x'] = x",
        f"{SHARED}load('encoding/yaml.star', 'yaml')\nyaml.dumps(x)",
    ],
)
def test_a_script_that_runs_away_is_stopped(source, monkeypatch):
    monkeypatch.setattr(interpreter, "_STEPS", 10_000)
    monkeypatch.setattr(interpreter, "_BYTES", 20_000_000)
    reply = run(source)
    assert (reply.status, "limit-exceeded" in reply.stderr) == (1, True), reply.stderr


def test_prints_are_notes_also_before_a_failure():
    reply = call("starlark", resource_list(ITEM), "source=print('a', 1)\nfail('b')")
    assert [(each["severity"], each["message"][-3:]) for each in reply.results] == [
        ("info", "a 1"),
        ("error", ": b"),
    ]
