"""Build the image of each function, `krm-fn` for any of them, and `krm` for the whole command.

`make images` runs this.
"""

import argparse
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path

import krm_functions
from krm import __version__
from krm.orchestrator.catalog import DEFAULT_PREFIX, image_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
WHOLE_COMMAND = "krm"
# The files of the whole command, started as `krm fn`, so that the kind of a config chooses the function.
ANY_FUNCTION = "krm-fn"
LABEL_PREFIX = "org.opencontainers.image."
# The wheels of RE2 and CEL count on the system for this.
HAS_CPP_LIBRARY = """python3 -c 'import ctypes; ctypes.CDLL("libstdc++.so.6")'"""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="the images to build; by default all")
    parser.add_argument("--prefix", default=DEFAULT_PREFIX)
    parser.add_argument("--tag", default="")
    parser.add_argument("--base-image", help="by default the Dockerfile's")
    parser.add_argument("--helm", default=shutil.which("helm"), help="a Linux helm binary")
    parser.add_argument("--engine", default="docker" if shutil.which("docker") else "podman")
    parser.add_argument("--offline", action="store_true", help="fetch packages here; build with no network")
    arguments = parser.parse_args()
    known = [*krm_functions.NAMES, ANY_FUNCTION, WHOLE_COMMAND]
    if unknown := set(arguments.names) - set(known):
        parser.error(f"no such function: {', '.join(sorted(unknown))}")
    if arguments.offline and not arguments.base_image:
        parser.error("--offline needs --base-image")
    if not shutil.which(arguments.engine):
        parser.error(f"{arguments.engine} is not on PATH; install docker or podman")
    arguments.names = arguments.names or known
    if not arguments.helm and (name := next(filter(needs_helm, arguments.names), None)):
        parser.error(f"{name} needs helm: put it on PATH, or give HELM=PATH")
    arguments.base_image = arguments.base_image or default_base_image()
    return arguments


def default_base_image() -> str:
    return (ROOT / "Dockerfile").read_text().partition("ARG BASE_IMAGE=")[2].split()[0]


def needs_helm(name: str) -> bool:
    return name not in krm_functions.NAMES or not krm_functions.load(name).pure


def output_of(*command: str | Path) -> str:
    """Return what a program prints. If it fails, show that and exit."""
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}failed: {' '.join(map(str, command))}")
    return done.stdout


def output_in(engine: str, image: str, *arguments: str) -> str:
    return output_of(engine, "run", "--rm", "--network=none", image, *arguments)


def fill_context(context: Path, arguments: argparse.Namespace) -> None:
    """Copy the sources and add what the images need besides, so that the checkout stays as it is."""
    (context / ".tools").mkdir()
    for name in ("Dockerfile", ".dockerignore", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, context / name)
    for name in ("krm", "functions", "scripts", "docs/diagnostics"):
        shutil.copytree(ROOT / name, context / name, ignore=shutil.ignore_patterns("__pycache__"))
    if any(map(needs_helm, arguments.names)):
        shutil.copy(arguments.helm, context / ".tools" / "helm")
    if arguments.offline:
        fetch_wheels(context / "wheels", arguments)
    debs = context / ".tools" / "debs"
    fetch_if_lacking(HAS_CPP_LIBRARY, ["libstdc++6"], debs / "shared", arguments)
    if arguments.offline and {ANY_FUNCTION, WHOLE_COMMAND}.intersection(arguments.names):
        fetch_if_lacking("command -v git", ["git", "ca-certificates"], debs / WHOLE_COMMAND, arguments)


def fetch_wheels(folder: Path, arguments: argparse.Namespace) -> None:
    version = output_in(arguments.engine, arguments.base_image, "python3", "--version").split()[1]
    needed = [*PROJECT["build-system"]["requires"], *PROJECT["project"]["dependencies"]]
    flags = ["--quiet", "--only-binary=:all:", f"--python-version={version}", f"--dest={folder}"]
    output_of(sys.executable, "-m", "pip", "download", *flags, *needed)


def fetch_if_lacking(probe: str, packages: list[str], folder: Path, arguments: argparse.Namespace) -> None:
    """If a shell command fails in the base image, download these packages for it with this machine's apt."""
    describe = '. /etc/os-release; echo "$VERSION_CODENAME"; cat /var/lib/dpkg/status || true'
    script = f"if ! {probe} >/dev/null 2>&1; then {describe}; fi"
    if not (description := output_in(arguments.engine, arguments.base_image, "sh", "-c", script)):
        return
    release, _, installed = description.partition("\n")
    if not (shutil.which("apt-get") and release == platform.freedesktop_os_release().get("VERSION_CODENAME")):
        sys.exit(f"the base image must have {packages[0]}, or be of this machine's Debian release")
    with tempfile.TemporaryDirectory() as state:
        Path(state, "status").write_text(installed)
        for name in ("lists", "archives"):
            Path(state, name, "partial").mkdir(parents=True)
        places = [f"Dir::State={state}", f"Dir::State::status={state}/status", f"Dir::Cache={state}"]
        apt = ["apt-get", "--quiet", "--yes", *(f"--option={place}" for place in places)]
        output_of(*apt, "update")
        output_of(*apt, "install", "--download-only", "--no-install-recommends", *packages)
        shutil.copytree(Path(state, "archives"), folder, ignore=shutil.ignore_patterns("partial", "lock"))


def labels_from_git() -> dict[str, str]:
    """Return the commit, its time and the repository's web address, as far as a checkout tells them."""

    def git(*arguments: str) -> str:
        done = subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, text=True, check=False)
        return done.stdout.strip()

    if not (shutil.which("git") and (ROOT / ".git").exists()):
        return {}
    # Only the host and the path, since the rest may hold a token.
    remote = re.fullmatch(
        r"(?:https://(?:[^/]*@)?|git@)([\w.-]+)[:/]([\w./-]+)", git("remote", "get-url", "origin")
    )
    return {
        "revision": git("rev-parse", "HEAD"),
        "created": git("log", "-1", "--format=%cI"),
        "source": f"https://{remote[1]}/{remote[2].removesuffix('.git')}" if remote else "",
    }


def readme_of(function: str) -> str:
    return (ROOT / "functions" / "krm_functions" / function.replace("-", "_") / "README.md").read_text(
        "utf-8"
    )


class Builder:
    """Builds each distinct set of files once with the Dockerfile, and names an image for each function."""

    def __init__(self, context: Path, arguments: argparse.Namespace) -> None:
        self.context = context
        self.engine: str = arguments.engine
        self.flags = [
            f"--build-arg=BASE_IMAGE={arguments.base_image}",
            *["--network=none"] * arguments.offline,
        ]
        self.labels = labels_from_git() | {
            "version": __version__,
            "vendor": PROJECT["project"]["name"],
            "base.name": arguments.base_image,
        }
        installation = self.build(context, "--target=build", *self.flags)
        self.groups = json.loads(output_in(self.engine, installation, "cat", "/layers/groups.json"))
        self.image_of_group: dict[str, str] = {}

    def build(self, context: Path, *flags: str) -> str:
        """Return the id of the built image."""
        with tempfile.TemporaryDirectory() as folder:
            output_of(self.engine, "build", f"--iidfile={folder}/id", *flags, context)
            return Path(folder, "id").read_text().strip()

    def build_image(self, name: str, image: str) -> None:
        function = name if name in krm_functions.NAMES else ""
        group = self.groups[function or WHOLE_COMMAND]
        if group not in self.image_of_group:
            flags = ["--target=function", f"--build-arg=FUNCTION={function}", *self.flags]
            # BuildKit would look for an id in a registry, so the image needs a name for a while.
            temporary = f"localhost/krm-build/{group}:{os.getpid()}"
            self.build(self.context, f"--tag={temporary}", *flags)
            self.image_of_group[group] = temporary
        summary = readme_of(name).split("\n\n")[1] if function else PROJECT["project"]["description"]
        labels = self.labels | {"title": name, "description": " ".join(summary.split())}
        # With the values written out, no engine's cache can mistake one function's lines for another's.
        pairs = " ".join(f"{LABEL_PREFIX}{key}={quoted(text)}" for key, text in labels.items() if text)
        with tempfile.TemporaryDirectory() as folder:
            lines = (
                f"FROM {self.image_of_group[group]}",
                f"ENV KRM_FUNCTION={quoted(function)}",
                f"LABEL {pairs}",
                *['ENTRYPOINT ["krm-fn"]'] * (name == ANY_FUNCTION),
            )
            Path(folder, "Dockerfile").write_text("\n".join(lines), "utf-8")
            self.build(Path(folder), f"--tag={image}")

    def close(self) -> None:
        if self.image_of_group:
            output_of(self.engine, "rmi", *self.image_of_group.values())


def quoted(text: str) -> str:
    """Return a text as one word of a Dockerfile."""
    return '"' + re.sub(r'(["\\$])', r"\\\1", text) + '"'


def check_image(engine: str, name: str, image: str) -> None:
    """Exit unless the image introduces itself as what its name says."""
    expected = {WHOLE_COMMAND: "Usage: krm [", ANY_FUNCTION: "Usage: krm fn ["}.get(name, f"# {name}\n")
    if not (text := output_in(engine, image, "--help")).startswith(expected):
        sys.exit(f"{image} is not {name}: its --help starts with {text.splitlines()[:1]}")


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as folder:
        fill_context(Path(folder), arguments)
        with closing(Builder(Path(folder), arguments)) as builder:
            for name in arguments.names:
                image = image_name(name, arguments.prefix, arguments.tag)
                builder.build_image(name, image)
                check_image(arguments.engine, name, image)
                print(image, flush=True)


if __name__ == "__main__":
    main()
