"""What a Python programmer would write in a function works, or fails with a message that names it."""

from __future__ import annotations

import copy
import dataclasses
import datetime
import enum
import json
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal, Optional

import pytest

from krm.model.typed.json_schema import schema_of
from krm.sdk import Config, InputError, Model, Resource, Selector, function
from krm.sdk.declaration.usage import format_usage
from krm.sdk.testing import run_function

DIAL = """
    apiVersion: example.com/v1
    kind: Dial
    metadata:
      name: dial
    spec:
      ratio: 0.5
      version: 1.20
      mode: 0644
"""


class Nothing(Config):
    pass


class Colour(enum.Enum):
    RED = "red"


class Node(Model):
    name: str
    children: list[Node] = []


def edited(edit, text=DIAL):
    @function("edit", Nothing)
    def body(items, config):
        for resource in items:
            edit(resource.body["spec"])

    return run_function(body, text)


def config_of(hint, config):
    """The value that the body gets for one field of this type."""
    seen = []
    kind = type("One", (Config,), {"__annotations__": {"value": hint}})
    run_function(function("one", kind)(lambda items, config: seen.append(config.value)), DIAL, config)
    return seen[0]


@pytest.mark.parametrize(
    ("hint", "written", "wanted"),
    [
        ("list[str]", "[a, b]", ["a", "b"]),
        (list[str], "[a]", ["a"]),
        (list, "[a, 1]", ["a", 1]),
        (Sequence[int], "[1]", (1,)),
        (tuple[int, ...], "[1]", (1,)),
        ("dict[str, str]", "{a: b}", {"a": "b"}),
        (Mapping[str, list[int | None]], "{a: [1, null]}", {"a": [1, None]}),
        (float, "0.5", 0.5),
        (float, "2", 2.0),
        (int | str, "25%", "25%"),
        (str | int, "25", 25),
        (None | int, "3", 3),
        (Optional[bool], "true", True),  # noqa: UP045
        (Literal[1, 2], "2", 2),
        (Annotated[int, "a note"], "2", 2),
        (Colour, "red", Colour.RED),
    ],
)
def test_field_types(hint, written, wanted):
    value = config_of(hint, f"value: {written}")
    assert (value, type(value)) == (wanted, type(wanted))


@pytest.mark.parametrize(
    ("hint", "text", "wanted"),
    [
        (float, "0.5", 0.5),
        (int | None, "3", 3),
        (int | str, "3", 3),
        (int | str, "1.5", "1.5"),
        (str, "3", "3"),
    ],
)
def test_key_value_arguments_are_typed_by_their_field(hint, text, wanted):
    assert config_of(hint, {"apiVersion": "v1", "kind": "ConfigMap", "data": {"value": text}}) == wanted


def test_nested_models():
    tree = config_of(Node, "value: {name: a, children: [{name: b}]}")
    assert (tree.children[0].name, tree.children[0].children) == ("b", [])
    assert schema_of(Node)["properties"]["children"]["items"]["type"] == "object"
    with pytest.raises(InputError, match='unknown field "nmae"'):
        config_of(Node | str, "value: {name: a, children: [{nmae: b}]}")


@pytest.mark.parametrize(
    ("hint", "named"),
    [
        (set[str], r"One.value has the unsupported type set\[str\]"),
        (list[datetime.date], "unsupported type date"),
        (dict[int, str], r"dict\[int, str\]"),
        (tuple[int, str], r"tuple\[int, str\]"),
        ("Missing", "the type Missing, which is not defined"),
    ],
)
def test_an_unsupported_type_is_named(hint, named):
    with pytest.raises(InputError, match=named) as caught:
        config_of(hint, "value: x")
    assert caught.value.code == "function-invalid"


def test_a_dataclass_field_is_refused():
    class Listed(Config):
        names: list[str] = dataclasses.field(default_factory=list)

    with pytest.raises(InputError, match=r"Listed\.names"):
        run_function(function("listed", Listed)(lambda items, config: None), DIAL)


def test_each_run_gets_its_own_defaults():
    class Inner(Model):
        size: int = 1

    class Listed(Config):
        limit: ClassVar[int] = 3
        names: list[str] = []
        inner: Inner = Inner()

    @function("listed", Listed)
    def body(items, config):
        assert config.names == []
        config.names.append("x")

    for _ in range(2):
        run_function(body, DIAL)
    assert format_usage(body).splitlines()[1:] == [
        "  names (list of string)",
        "  inner (object)",
        "    size (integer, default 1)",
    ]


def test_a_misspelled_field_is_named():
    with pytest.raises(TypeError, match='Selector has no field "nmae"; did you mean "name"'):
        Selector(nmae="web")
    with pytest.raises(InputError, match='no field "knid"'):
        edited(lambda spec: Selector().replace(knid="Pod"))


def test_numbers_are_numbers_and_keep_their_spelling_until_changed():
    def edit(spec):
        assert isinstance(spec["ratio"], float) and isinstance(spec["mode"], int)
        assert json.dumps(spec) == '{"ratio": 0.5, "version": 1.2, "mode": 420}'
        assert (f"{spec['version']}", spec["version"].value) == ("1.20", 1.2)
        spec["ratio"] *= 3
        spec["same"] = copy.deepcopy(spec["version"])

    assert edited(edit).text.endswith("  ratio: 1.5\n  version: 1.20\n  mode: 0644\n  same: 1.20\n")


def test_numbers_in_a_field_of_any_type():
    assert config_of(dict[str, Any], "value: {a: [0.5]}")["a"][0] * 2 == 1


@pytest.mark.parametrize(
    ("value", "wanted"),
    [
        (("--port", "80"), ["--port", "80"]),
        (OrderedDict(a=(1, {"b": range(2)})), {"a": [1, {"b": [0, 1]}]}),
        ({80: "http"}, {"80": "http"}),
        (Colour.RED, "red"),
        (Node(name="a"), {"name": "a"}),
        (1e-7, 1e-7),
        (datetime.date(2024, 1, 2), "2024-01-02T00:00:00Z"),
    ],
)
def test_values_put_into_a_body(value, wanted):
    assert edited(lambda spec: spec.update(new=value)).resources[0]["spec"]["new"] == wanted


@pytest.mark.parametrize(
    ("value", "named"),
    [({"a"}, "type set"), (b"hunter2", "type bytes"), (float("nan"), "nan"), (len, "builtin")],
)
def test_a_value_that_yaml_cannot_hold_is_named(value, named):
    with pytest.raises(InputError, match=rf"Dial dial: spec\.new\[0\] holds .*{named}") as caught:
        edited(lambda spec: spec.update(new=[value]))
    assert "hunter2" not in str(caught.value)


def test_a_body_that_contains_itself():
    with pytest.raises(InputError, match="contains itself"):
        edited(lambda spec: spec.update(new=spec))


def test_a_new_resource():
    @function("make", Nothing, generator=True)
    def body(items, config):
        items.add(Resource({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "args": ("x",)}))

    assert run_function(body, DIAL).resources[1]["args"] == ["x"]
