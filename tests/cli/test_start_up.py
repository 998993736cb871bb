"""Imports are most of a small build's time, so a plain build must import only what it needs."""

import importlib.util
import json
import os
import py_compile
import subprocess
import sys

import pytest

from krm.cli.module_finder import OwnModuleFinder

# Raise this only for what every build needs. Anything else is imported in the function that uses it.
MOST_MODULES = 112
NEVER_NEEDED = (
    *("click", "dataclasses", "difflib", "importlib.metadata", "inspect", "json", "pathlib", "re2"),
    *("ruamel.yaml", "subprocess", "tempfile", "threading", "urllib"),
    *("krm.gitops", "krm.review", "krm.edit", "krm.base.codes", "krm.model.masking.masks", "krm.kyaml.edit"),
    *("krm.orchestrator.installed", "krm.model.resources.merge", "krm.apiserver"),
)
LIST_IMPORTS = """
import os, sys
before = set(sys.modules)
def report(status):
    added = {name: getattr(sys.modules[name], "__file__", "") for name in set(sys.modules) - before}
    import json
    print(json.dumps(added), file=sys.stderr, flush=True)
    leave(status)
leave, os._exit = os._exit, report
from krm.cli.main import main
main()
"""
PLAIN = {
    "kustomization.yaml": "resources: [app.yaml]",
    "app.yaml": """
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec: {replicas: 2, template: {spec: {containers: [{name: app, image: "web:1"}]}}}
    """,
}


@pytest.fixture
def imported(project):
    """Return the file of each module that a plain build imports, by the module's name."""
    command = [sys.executable, "-c", LIST_IMPORTS, "build", project(PLAIN)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "kind: Deployment" in done.stdout
    return json.loads(done.stderr)


def test_a_plain_build_imports_little(imported):
    assert [name for name in NEVER_NEEDED if name in imported] == []
    own = sorted(name for name in imported if name.startswith("krm"))
    assert len(own) <= MOST_MODULES, own


def test_the_command_finds_the_same_modules_as_python(imported):
    own = {name: file for name, file in imported.items() if name.startswith("krm")}
    assert own == {name: importlib.util.find_spec(name).origin for name in own}


def test_bytecode_is_used_only_while_it_fits_its_source(tmp_path):
    def loaded():
        spec = OwnModuleFinder.find_spec("krm.probe", [str(tmp_path)])
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        return module.WORD

    def write(word, modified):
        source.write_text(f"WORD = '{word}'")
        os.utime(source, (modified, modified))

    source = tmp_path / "probe.py"
    write("old", 1000)
    assert loaded() == "old"
    py_compile.compile(source, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    write("new", 1000)
    assert loaded() == "old"  # as for Python itself, time and size tell
    write("new", 2000)
    assert loaded() == "new"
    write("longer", 2000)
    assert loaded() == "longer"


def test_the_command_imports_as_python_does():
    program = """
from krm.cli.module_finder import install_module_finder
install_module_finder()
from krm_functions.patch.write_audit import WriteAudit
from krm.model.schema import builtin_scopes
import krm_functions, pickle
write_audit = krm_functions.patch.write_audit
assert pickle.loads(pickle.dumps(WriteAudit)) is write_audit.WriteAudit
assert write_audit.__package__ == "krm_functions.patch"
assert write_audit.__spec__.name == "krm_functions.patch.write_audit"
from krm.model.no_such_package.module import name
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stderr.endswith("ModuleNotFoundError: No module named 'krm.model.no_such_package'\n")
