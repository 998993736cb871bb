"""Build the image of each function, and `krm` for the whole command. `make images` runs this."""

import argparse
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import krm_functions
from krm.orchestrator.catalog import DEFAULT_PREFIX, image_name

ROOT = Path(__file__).parents[1]
WHOLE_COMMAND = "krm"
NEEDS_HELM = "helm-chart"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="the images to build; by default all")
    parser.add_argument("--prefix", default=DEFAULT_PREFIX)
    parser.add_argument("--tag", default="")
    parser.add_argument("--base-image", help="by default the Dockerfile's")
    parser.add_argument("--helm", default=shutil.which("helm"), help=f"a Linux helm binary, for {NEEDS_HELM}")
    parser.add_argument("--offline", action="store_true", help="fetch wheels here; build with no network")
    arguments = parser.parse_args()
    known = [*krm_functions.NAMES, WHOLE_COMMAND]
    if unknown := set(arguments.names) - set(known):
        parser.error(f"no such function: {', '.join(sorted(unknown))}")
    if arguments.offline and not arguments.base_image:
        parser.error("--offline needs --base-image")
    arguments.names = arguments.names or known
    return arguments


def copy_sources(context: Path) -> None:
    """Wheels and helm join a copy of the sources, so that the checkout stays as it is."""
    for name in ("Dockerfile", ".dockerignore", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, context)
    for name in ("krm", "functions"):
        shutil.copytree(ROOT / name, context / name, ignore=shutil.ignore_patterns("__pycache__"))


def fetch_wheels(folder: Path, base_image: str) -> None:
    print_version = "import platform; print(platform.python_version())"
    version = subprocess.check_output(
        ["docker", "run", "--rm", "--network=none", base_image, "python3", "-c", print_version], text=True
    )
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    needed = [*project["build-system"]["requires"], *project["project"]["dependencies"]]
    flags = ["--quiet", "--only-binary=:all:", f"--python-version={version.strip()}", f"--dest={folder}"]
    subprocess.run([sys.executable, "-m", "pip", "download", *flags, *needed], check=True)


def build(name: str, context: Path, arguments: argparse.Namespace) -> None:
    image = image_name(name, arguments.prefix, arguments.tag)
    flags = [f"--tag={image}", f"--target={'helm' if name == NEEDS_HELM else 'function'}"]
    if name != WHOLE_COMMAND:
        flags.append(f"--build-arg=FUNCTION={name}")
    if arguments.base_image:
        flags.append(f"--build-arg=BASE_IMAGE={arguments.base_image}")
    if arguments.offline:
        flags.append("--network=none")
    done = subprocess.run(["docker", "build", *flags, context], capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}cannot build {image}")
    print(image, flush=True)


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as folder:
        context = Path(folder)
        copy_sources(context)
        if arguments.offline:
            fetch_wheels(context / "wheels", arguments.base_image)
        # Last, since every build sends the whole context to the engine, and helm is large.
        for name in sorted(arguments.names, key=lambda name: name == NEEDS_HELM):
            if name == NEEDS_HELM:
                if not arguments.helm:
                    sys.exit(f"{NEEDS_HELM} needs helm: put it on PATH, or give HELM=PATH")
                (context / ".tools").mkdir()
                shutil.copy(arguments.helm, context / ".tools" / "helm")
            build(name, context, arguments)


if __name__ == "__main__":
    main()
