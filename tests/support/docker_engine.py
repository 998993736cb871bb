"""The Docker Engine that DOCKER_HOST names, or the default one, and our images built on it."""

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
PREFIX = "localhost/krm-test"


def docker(*arguments, **options):
    command = ["docker", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, **options)


@pytest.fixture(scope="session")
def base_image():
    """An image with Python. The tests pull nothing."""
    require("docker")
    if docker("version").returncode:
        unavailable("no Docker Engine answers")
    default = re.search("ARG BASE_IMAGE=(.+)", (ROOT / "Dockerfile").read_text())[1]
    image = os.environ.get("KRM_TEST_BASE_IMAGE", default)
    if docker("image", "inspect", image).returncode:
        unavailable(f"pull {image}, or name another base image in KRM_TEST_BASE_IMAGE")
    return image


@pytest.fixture(scope="session")
def image_of(base_image, tmp_path_factory, worker_id):
    """Gives the image of a function. All are built once, by whichever worker comes first."""
    names = [name for name in krm_functions.NAMES if krm_functions.load(name).pure or _has_linux_helm()]
    command = [sys.executable, ROOT / "scripts" / "build_images.py", *names, "krm"]
    command += [
        f"--prefix={PREFIX}",
        f"--base-image={base_image}",
        *["--offline"] * (sys.platform == "linux"),
    ]
    folder = tmp_path_factory.getbasetemp()
    with open((folder if worker_id == "master" else folder.parent) / "images", "a+") as record:
        fcntl.flock(record, fcntl.LOCK_EX)
        if not os.fstat(record.fileno()).st_size:
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
            record.write("built")

    def image(name):
        return (
            image_name(name, PREFIX) if name in (*names, "krm") else unavailable("no helm for Linux on PATH")
        )

    return image


def _has_linux_helm():
    return sys.platform == "linux" and shutil.which("helm")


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
        built.append(docker("build", "--quiet", "--network=none", context, check=True).stdout.strip())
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
