"""Docker and Podman, as `.ci/engines.sh` starts them, and our images built on each."""

import fcntl
import os
import re
import shutil
import subprocess
import sys

import pytest

import krm_functions
from krm.orchestrator.catalog import image_name
from tests.support.peers import ROOT, require, unavailable

# Not the default prefix, so that the tests leave a user's own images alone.
PREFIX = "localhost/test/krm"
# For a test whose subject is the same under both engines.
docker_only = pytest.mark.parametrize("engine", ["docker"], indirect=True)


def docker(*arguments, **options):
    command = ["docker", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, **options)


@pytest.fixture(params=["docker", "podman"])
def engine(request, monkeypatch, tmp_path_factory):
    """Run the test under each engine. For Podman, the command `docker` and DOCKER_HOST lead to it."""
    program = require(request.param)
    if request.param == "podman":
        host = os.environ.get("KRM_TEST_PODMAN_HOST") or unavailable("set KRM_TEST_PODMAN_HOST to its socket")
        links = tmp_path_factory.mktemp("podman")
        (links / "docker").symlink_to(program)
        monkeypatch.setenv("PATH", str(links), prepend=os.pathsep)
        monkeypatch.setenv("DOCKER_HOST", host)
        monkeypatch.setenv("KPT_FN_RUNTIME", "podman")
    return request.param


@pytest.fixture
def base_image(engine):
    """An image with Python. The tests pull nothing."""
    default = re.search("ARG BASE_IMAGE=(.+)", (ROOT / "Dockerfile").read_text())[1]
    image = os.environ.get("KRM_TEST_BASE_IMAGE", default)
    if docker("image", "inspect", image).returncode:
        unavailable(f"start {engine} and pull {image}, or name another image in KRM_TEST_BASE_IMAGE")
    return image


@pytest.fixture
def image_of(engine, base_image, tmp_path_factory, worker_id):
    """Gives the image of a function. All are built once for each engine, by whichever worker comes first."""
    names = [name for name in krm_functions.NAMES if krm_functions.load(name).pure]
    if sys.platform == "linux" and shutil.which("helm"):
        names = [*krm_functions.NAMES, "krm-fn", "krm"]
    command = [sys.executable, ROOT / "scripts" / "build_images.py", *names, f"--engine={engine}"]
    command += [
        f"--prefix={PREFIX}",
        f"--base-image={base_image}",
        *["--offline"] * (sys.platform == "linux"),
    ]
    folder = tmp_path_factory.getbasetemp()
    with open((folder if worker_id == "master" else folder.parent) / f"{engine}-images", "a+") as record:
        fcntl.flock(record, fcntl.LOCK_EX)
        record.seek(0)
        if not (outcome := record.read()):
            done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
            record.write(outcome := f"failed: {done.stderr}" if done.returncode else "built")
    assert outcome == "built", outcome

    def image(name):
        return image_name(name, PREFIX) if name in names else unavailable("no helm for Linux on PATH")

    return image


@pytest.fixture
def shell_image(base_image, tmp_path):
    """Build an image that runs a shell script. The test must leave no container of it."""
    built = []

    def build(script):
        context = tmp_path / f"image-{len(built)}"
        context.mkdir()
        # The folder's name makes the image this test's own.
        (context / "run.sh").write_text(f"# {context}\n{script}\n")
        (context / "Dockerfile").write_text(
            f'FROM {base_image}\nCOPY run.sh /\nENTRYPOINT ["sh", "/run.sh"]\n'
        )
        built.append(docker("build", "--quiet", "--network=none", context, check=True).stdout.split()[-1])
        return built[-1]

    yield build
    left = [each for image in built for each in containers_of(image)]
    for container in left:
        docker("rm", "--force", container)
    for image in built:
        docker("rmi", image)
    assert left == []


def containers_of(image, *filters):
    return docker("ps", "--all", "--quiet", f"--filter=ancestor={image}", *filters, check=True).stdout.split()
