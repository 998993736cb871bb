"""Each function's image, run by a real Docker Engine as strictly as any host would."""

import json

import pytest

import krm_functions
from tests.support.docker_engine import docker
from tests.support.peers import ROOT

LOCKED_DOWN = ("run", "--rm", "-i", "--network=none", "--read-only", "--security-opt=no-new-privileges")
each_function = pytest.mark.parametrize("name", krm_functions.NAMES)


def folder(name):
    return ROOT / "functions" / "krm_functions" / name.replace("-", "_")


def mounted(path):
    return f"--mount=type=bind,src={path},dst=/source,readonly"


@each_function
def test_an_image_runs_its_example(name, image_of):
    example = folder(name) / "example"
    scratch = [] if krm_functions.load(name).pure else ["--tmpfs=/tmp"]
    given = (example / "input.yaml").read_text()
    done = docker(
        *LOCKED_DOWN, *scratch, mounted(example), image_of(name), "--config=config.yaml", input=given
    )
    assert (done.returncode, done.stdout) == (0, (example / "expected.yaml").read_text()), done.stderr


@each_function
def test_help_prints_the_readme(name, image_of):
    done = docker("run", "--rm", "--network=none", image_of(name), "--help")
    assert (done.returncode, done.stdout) == (0, (folder(name) / "README.md").read_text())


def test_arguments_reach_the_function_as_they_are(image_of):
    manifest = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n"
    done = docker(*LOCKED_DOWN, image_of("annotations"), "note=two  words $HOME *", input=manifest)
    assert "note: two  words $HOME *\n" in done.stdout.replace('"', "").replace("'", "")


def test_with_no_function_the_image_is_the_whole_command(image_of, krm):
    example = ROOT / "examples" / "hello"
    done = docker(*LOCKED_DOWN, mounted(example), image_of("krm"), "build")
    assert (done.returncode, done.stdout) == (0, krm("build", example).stdout)


def test_the_images_share_every_layer_and_run_as_nobody(image_of):
    names = ["krm", *(name for name in krm_functions.NAMES if krm_functions.load(name).pure)]
    images = json.loads(docker("image", "inspect", *map(image_of, names), check=True).stdout)
    assert len({tuple(image["RootFS"]["Layers"]) for image in images}) == 1
    assert {image["Config"]["User"] for image in images} == {"nobody"}


def test_every_module_that_a_function_imports_has_bytecode(image_of):
    script = (
        "import os, sys, krm.cli.root, krm.cli.fn, krm_functions.patch\n"
        "cached = [getattr(module.__spec__, 'cached', None) for module in list(sys.modules.values())"
        " if hasattr(module, '__spec__')]\n"
        "print([path for path in cached if path and not os.path.exists(path)])"
    )
    done = docker(*LOCKED_DOWN, "--entrypoint=python3", image_of("patch"), "-c", script)
    assert done.stdout == "[]\n", done.stderr
