"""What goes into a function's image is read from its source. No engine is needed."""

import runpy
from importlib.metadata import packages_distributions

import pytest

import krm_functions
from tests.support.peers import ROOT

SCRIPT = runpy.run_path(ROOT / "scripts" / "function_imports.py")
Sources, UnknownImport = SCRIPT["Sources"], SCRIPT["UnknownImport"]


@pytest.fixture
def modules_for(project):
    """Gives the modules of a function with this body, in a project with a few more."""

    def modules(body):
        empty = "krm/__init__.py", "krm/data/__init__.py", "krm/rules/one.py", "krm_functions/own/part.py"
        folder = project(
            dict.fromkeys(empty, "")
            | {
                "krm/rules/__init__.py": "def load(name):\n    import_module(f'{__name__}.{name}')\n",
                "krm_functions/other/__init__.py": "def run():\n    import library\n",
                "krm_functions/own/__init__.py": f"def run(name):\n    {body}\n",
            }
        )
        return Sources({name: folder / name for name in ("krm", "krm_functions")}, {"library"}).modules_for(
            "own"
        )

    return modules


@pytest.mark.parametrize(
    ("body", "module"),
    [
        ("import library.part", "library"),
        ("from . import part", "krm_functions.own.part"),
        ("from ..other import run", "library"),
        ("importlib.import_module('library')", "library"),
        ("from krm.rules import load", "krm.rules.one"),
        ("run_step('other')", "library"),
        ("krm_functions.load('other')", "library"),
        ("files('krm.data')", "krm.data"),
    ],
)
def test_a_lazy_import_is_followed(body, module, modules_for):
    assert module in modules_for(body)
    assert module not in modules_for("pass")


def test_an_import_for_type_checkers_is_not(modules_for):
    assert "library" not in modules_for("if TYPE_CHECKING: import library, _typeshed")


@pytest.mark.parametrize(
    "body", ["import undeclared", "import_module(name)", "__import__(name)", "run_step(name)"]
)
def test_an_import_that_cannot_be_followed_is_refused_at_its_line(body, modules_for):
    with pytest.raises(UnknownImport, match=r"own/__init__\.py:2: "):
        modules_for(body)


def test_every_import_of_our_functions_is_followed_and_only_the_validators_need_cel():
    packages = {"krm": ROOT / "krm", "krm_functions": ROOT / "functions" / "krm_functions"}
    sources = Sources(packages, {*packages_distributions(), "_ruamel_yaml", "cel_expr_python", "re2"})
    with_cel = {name for name in krm_functions.NAMES if "cel_expr_python" in sources.modules_for(name)}
    assert with_cel == {"check-admission", "flux-validate", "validate", "kubeconform"}
