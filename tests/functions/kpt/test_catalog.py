"""The cases of kpt's catalog and real packages, under the real kpt, with our functions for the images."""

import re
import shutil
import subprocess

import pytest

import krm_functions
from tests.support.peers import ROOT, require, shared
from tests.support.protocol import documents, execute

KPT = ROOT.parent / "shared" / "kpt"
CASES = sorted(
    str(path.parent.relative_to(KPT / "catalog"))
    for path in KPT.glob("catalog/**/*")
    if path.name == ".expected"
)
PACKAGES = sorted(
    str(path.parent.relative_to(KPT))
    for path in KPT.glob("[bn]*/**/Kptfile")
    if not any((above / "Kptfile").exists() for above in path.parents[1:])
)
STEP = re.compile(r"^( *)- image: \S*/([\w-]+):\S+\n((?:\1  .*\n)*)", re.MULTILINE)


def copy_of(source, target):
    shutil.copytree(source, target)
    for path in (target, *target.rglob("*")):
        path.chmod(0o755)
    return target


def use_our_functions(package):
    """Replace each image by our function of its name, and drop the steps for which we have none."""

    def replace(step):
        indent, name, rest = step.groups()
        return f"{indent}- exec: krm-fn {name}\n{rest}" if name in krm_functions.NAMES else ""

    for kptfile in package.rglob("Kptfile"):
        text = STEP.sub(replace, kptfile.read_text().rstrip("\n") + "\n")
        kptfile.write_text(text.removesuffix("  validators:\n"))


def files(package):
    found = (path for path in package.rglob("*") if path.name == "Kptfile" or path.suffix == ".yaml")
    return {
        str(path.relative_to(package)): path.read_text() for path in found if ".expected" not in path.parts
    }


def objects(package):
    found = [
        each for text in files(package).values() for each in documents(text) if each["kind"] != "Kptfile"
    ]
    return sorted(found, key=lambda each: (each["kind"], each["metadata"]["name"]))


def kpt(package, *arguments):
    return execute(require("kpt"), *arguments, cwd=package)


@pytest.mark.parametrize("case", CASES or ["none"])
def test_a_case_of_the_catalog(case, tmp_path):
    source = shared(f"kpt/catalog/{case}")
    package, wanted = copy_of(source, tmp_path / "example"), copy_of(source, tmp_path / "wanted")
    expected = source / ".expected"
    [settings] = (
        documents((expected / "config.yaml").read_text()) if (expected / "config.yaml").exists() else [{}]
    )
    if (expected / "diff.patch").exists():
        subprocess.run(["git", "apply", expected / "diff.patch"], cwd=wanted, check=True)
    use_our_functions(package)
    use_our_functions(wanted)
    if (expected / "exec.sh").exists():
        assert kpt(package, "pkg", "init").status == 0
    command = ["fn", "render", "--allow-exec"]
    if settings.get("testType") == "eval":
        name = re.search(r"([\w-]+):", settings["image"])[1]
        command = ["fn", "eval", "--exec", f"krm-fn {name}", "--", *map("=".join, settings["args"].items())]

    reply = kpt(package, *command)
    assert reply.status == settings.get("exitCode", 0), reply.stderr
    first = files(package)
    if "ensure-name-substring" in case:  # kpt's own loses every item's file; docs/kpt-functions.md says so
        assert (objects(package), first.keys()) == (objects(wanted), files(source).keys())
    else:
        assert first == files(wanted)
    if not reply.status:
        assert (kpt(package, *command).status, files(package)) == (0, first)


@pytest.mark.parametrize("name", PACKAGES or ["none"])
def test_a_real_package_renders_quietly_and_a_second_time_changes_nothing(name, tmp_path):
    package = copy_of(shared(f"kpt/{name}"), tmp_path / "package")
    use_our_functions(package)
    renders = []
    for _ in range(2):
        reply = kpt(package, "fn", "render", "--allow-exec", "--truncate-output=false")
        assert (reply.status, "[warning]" in reply.stderr) == (0, False), reply.stderr
        renders.append(files(package))
    assert renders[0] == renders[1]
