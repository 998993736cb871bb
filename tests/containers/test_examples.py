"""The examples, each under its real host with the real images."""

import shutil
import subprocess

import pytest

from krm.orchestrator.catalog import DEFAULT_PREFIX
from tests.support.docker_engine import PREFIX
from tests.support.peers import ROOT, require
from tests.support.protocol import documents


@pytest.fixture
def example(image_of, tmp_path):
    """A copy of an example that names the tests' images."""

    def copy(name):
        folder = shutil.copytree(ROOT / "examples" / name, tmp_path / name)
        for path in folder.iterdir():
            path.write_text(path.read_text().replace(f"{DEFAULT_PREFIX}/", f"{PREFIX}/"))
        return folder

    return copy


def output_of(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def assert_rendered(text):
    found = {document["kind"]: document for document in documents(text)}
    pod, secret = found["Pod"], found["Secret"]
    [container] = pod["spec"]["containers"]
    assert (pod["metadata"]["namespace"], secret["metadata"]["namespace"]) == ("prod", "prod")
    assert container["image"] == "nginx:1.28"
    assert secret["data"] == {"user": "YWRtaW4="}
    assert secret["metadata"]["name"].startswith("login-")
    assert container["envFrom"] == [{"secretRef": {"name": secret["metadata"]["name"]}}]
    assert "internal.config.kubernetes.io" not in text


def test_kpt_renders_the_package_and_a_second_time_changes_nothing(example):
    kpt, package = require("kpt"), example("kpt-package")

    def render():
        output_of(kpt, "fn", "render", "--image-pull-policy=never", package)
        return "---\n".join(path.read_text() for path in sorted(package.rglob("*.yaml")))

    first = render()
    assert_rendered(first)
    assert "# follows the generated name" in first
    assert render() == first


def test_kpt_shows_the_readme(image_of):
    text = output_of(require("kpt"), "fn", "doc", "--image", image_of("namespace"))
    assert text.startswith("# namespace\n")


def test_kustomize_runs_the_images_and_krm_prints_the_same_without_them(example, krm):
    folder = example("kustomize-functions")
    text = output_of(require("kustomize"), "build", "--enable-alpha-plugins", folder)
    assert_rendered(text)
    assert krm("build", folder).stdout == text


def test_the_pipeline(example):
    assert_rendered(output_of(example("pipeline") / "run.sh"))
