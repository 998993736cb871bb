"""catalog.yaml, and the catalogs that `--catalog` reads."""

import os
import sys

import jsonschema
import pytest

import krm_functions
from krm.base.source import Source
from krm.orchestrator.catalog import format_catalog, read_images
from tests.orchestrator.runtimes.projects import EVERY_BUILTIN
from tests.support.building import build
from tests.support.peers import ROOT
from tests.support.protocol import documents


def test_the_file_is_not_stale(krm):
    assert krm("catalog").stdout == (ROOT / "catalog.yaml").read_text(), 'run "make catalog"'


def test_each_function_is_listed_with_a_schema_that_fits_its_example():
    definitions = documents(format_catalog("localhost/other/", "7"))[0]["spec"]["krmFunctions"]
    for name, definition in zip(krm_functions.NAMES, definitions, strict=True):
        [version] = definition["versions"]
        assert version["runtime"]["container"]["image"] == f"localhost/other/{name}:7"
        assert version["idempotent"] is krm_functions.load(name).idempotent
        assert (ROOT / version["usage"]).is_file()
        [config] = documents((ROOT / version["examples"][0] / "config.yaml").read_text())
        validator = jsonschema.Draft4Validator(version["schema"]["openAPIV3Schema"])
        if config["kind"] == definition["names"]["kind"]:
            validator.validate(config)
        assert not validator.is_valid(config | {"unknownField": 1})


def test_the_other_shape_in_the_kep_is_read_too():
    text = b"""
        kind: Catalog
        spec:
          krmFunctions:
          - {group: example.com, names: {kind: Sort}, runtime: {container: {image: other}}}
          - {group: krm, names: {kind: Sort}, runtime: {container: {image: ours, sha256: abc}}}
          - junk
    """
    assert read_images(Source("catalog.yaml", text)) == {"Sort": "ours@sha256:abc"}


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (None, "path-unreadable"),
        ("", "catalog-invalid"),
        ("kind: Catalog\nspec: {krmFunctions: 1}", "catalog-invalid"),
        ("kind: Catalog\nspec: {krmFunctions: []}", "function-missing"),
    ],
)
def test_a_catalog_that_cannot_serve(text, code, project):
    folder = project({} if text is None else {"catalog.yaml": text})
    assert build(EVERY_BUILTIN, runtime="container", catalog=str(folder / "catalog.yaml")).error.code == code


def test_without_an_engine(krm, tmp_path):
    env = os.environ | {"DOCKER_HOST": f"unix://{tmp_path}/absent.sock"}
    done = krm("build", "--runtime=container", EVERY_BUILTIN, env=env)
    assert (done.returncode, done.stdout, "error[engine-unavailable]" in done.stderr) == (1, "", True)


def test_without_the_docker_package(monkeypatch):
    monkeypatch.setitem(sys.modules, "docker", None)
    error = build(EVERY_BUILTIN, runtime="container").error
    assert (error.code, "pip install docker" in error.help) == ("engine-unavailable", True)
