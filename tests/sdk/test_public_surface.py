"""A program written against the first release keeps working, and the surface grows only on purpose.

first-release.txt lists what its `krm.sdk` offered, with all that its manual showed.
`=` marks an argument with a default.
"""

import inspect
from pathlib import Path

import pytest

import krm.api
import krm.sdk
import krm.sdk.testing
import krm.sdk.text
from krm.sdk import Config, InputError, Resource, ResourceList, Selector, function
from krm.sdk.testing import run_function

FIRST_RELEASE = (Path(__file__).parent / "first-release.txt").read_text().splitlines()
INSTANCES = {
    "Config": Config(),
    "Function": function("a", Config)(print),
    "InputError": InputError("a", "b"),
    "Resource": Resource({}),
    "ResourceList": ResourceList(),
    "Selector": Selector(),
}


@pytest.mark.parametrize("line", FIRST_RELEASE)
def test_what_the_first_release_offered(line):
    name, is_call, arguments = line.removesuffix(")").partition("(")
    owner, _, member = name.partition(".")
    found = getattr(INSTANCES[owner], member) if member else getattr(krm.sdk, owner)
    if not is_call:
        return
    names = [each for each in arguments.split(", ") if each]
    signature = inspect.signature(found)
    star = next((index for index, each in enumerate(names) if each.startswith("*")), len(names))
    positional = [each.rstrip("=") for each in names[:star]]
    assert list(signature.parameters)[:star] == positional
    signature.bind(*positional, **{each.rstrip("="): 0 for each in names[star:] if each[0] != "*"})
    signature.bind(**{each: 0 for each in names if each[0] != "*" and each[-1] != "="})


def test_another_kind_may_pass_on_all_its_fields():
    class Main(Config):
        team: str = ""

    class Older(Config):
        team: str
        unused: int = 0

        def normalized(self):
            return Main(**vars(self))

    @function("team", Main, Older)
    def body(items, config):
        for resource in items:
            resource.set_metadata("labels", {"team": config.team})

    output = run_function(body, "kind: A\nmetadata: {name: a}", {"kind": "Older", "team": "x", "unused": 1})
    assert output.resources[0]["metadata"]["labels"] == {"team": "x"}


def test_the_public_names():
    added = set(krm.sdk.__all__) - {line.partition("(")[0] for line in FIRST_RELEASE}
    assert added == {
        *("Field", "FieldSpec", "GeneratorConfig", "Image", "KptConfig", "Model", "Replacement"),
        "add_generated",
        *("default_field_specs", "did_you_mean", "kind_ranks", "set_fields", "set_pairs"),
    }
    assert krm.sdk.testing.__all__ == ["Diagnostic", "Output", "check_example", "run_function"]
    assert krm.api.__all__ == [
        "Build",
        "Cluster",
        "Diagnostic",
        "InputError",
        "Rendering",
        "Unit",
        "build",
        "render",
    ]
    assert set(krm.sdk.text.__all__) == {
        *("Text", "path_glob", "read_yaml", "regular_expression", "text_of", "value_for", "write_yaml")
    }
