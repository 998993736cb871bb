"""What Makefiles, Argo CD and shells call through a link named `kustomize`."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

from tests.support.peers import require, shared

MAKEFILE = """\
IMG ?= controller:latest
installer:
\tmkdir -p dist
\tcd config/manager && "$(KUSTOMIZE)" edit set image controller=${IMG}
\tcd config/default && "$(KUSTOMIZE)" edit add label --force release:012
\t"$(KUSTOMIZE)" build config/crd > dist/crds.yaml
\t"$(KUSTOMIZE)" build config/default > dist/install.yaml
\t"$(KUSTOMIZE)" --load-restrictor LoadRestrictionsNone build config/samples -o dist/samples.yaml
"""


@pytest.fixture
def link(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/kustomize").symlink_to(Path(sys.executable).parent / "krm")
    return tmp_path / "bin/kustomize"


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.mark.parametrize("name", ["project-v4", "project-v4-multigroup", "project-v4-with-plugins"])
def test_a_kubebuilder_makefile(name, link, tmp_path):
    original, results = shared(f"corpus/real/kubebuilder/testdata/{name}"), []
    for folder, program in (tmp_path / "ours", link), (tmp_path / "theirs", require("kustomize")):
        shutil.copytree(original, folder)
        output_of("chmod", "-R", "u+w", folder)
        (folder / "Makefile").write_text(MAKEFILE)
        output_of(require("make"), f"KUSTOMIZE={program}", "IMG=host:5000/operator:1.20", cwd=folder)
        results.append({path.name: path.read_text() for path in (folder / "dist").iterdir()})
    assert results[0] == results[1] and "image: host:5000/operator:1.20" in results[0]["install.yaml"]
    default = "config/default/kustomization.yaml"
    added = 'commonLabels:\n  release: "012"\n'
    assert (tmp_path / "ours" / default).read_text() == (original / default).read_text() + added


def test_the_version_that_argo_cd_reads_comes_first(link):
    own = metadata.version("krm")
    for flags in [], ["--short"]:
        assert re.findall(r"\d+(?:\.\d+)+", output_of(link, "version", *flags)) == ["5.8.1", own]
    assert json.loads(output_of(link, "version", "-o=json")) == {"version": "v5.8.1", "krmVersion": own}
    assert output_of(link, "--version") == f"krm, version {own}\n"


def test_bash_completes_through_the_link(link):
    script = """
        eval "$(kustomize completion bash)"
        COMP_WORDS=(kustomize edit set name); COMP_CWORD=3
        $(complete -p kustomize | sed 's/.*-F \\([^ ]*\\).*/\\1/') kustomize
        echo "${COMPREPLY[@]}"
    """
    path = f"{link.parent}{os.pathsep}{os.environ['PATH']}"
    words = output_of(require("bash"), "-c", script, env=os.environ | {"PATH": path})
    assert words.split() == ["nameprefix", "namespace", "namesuffix"]


@pytest.mark.parametrize("shell", ["zsh", "fish", "powershell"])
def test_other_shells_get_a_script(shell, run):
    assert re.search(f"_KRM_COMPLETE.*{shell}_complete", run(f"completion {shell}").stdout)


@pytest.mark.parametrize("names", ["", "build", "edit set image", "flux build"])
def test_help_is_that_of_the_flag(names, run):
    assert run(f"help {names}") == run(f"{names} --help")


def test_every_command_and_flag_of_kustomize_is_there(run, kustomize):
    pending = ["build", "create", "edit", "localize", "version"]
    for names in pending:
        commands, _, flags = kustomize(f"{names} --help").stdout.partition("\nFlags:")
        pending += (
            f"{names} {name}" for name in re.findall(r"(?m)^  (\S+)", commands.partition("Commands:")[2])
        )
        ours = run(f"help {names}")
        wanted = set(re.findall(r"(?m)^ +((?:-\w, )?--[\w-]+)", flags)) - {"--stack-trace"}
        assert ours.status == 0 and [flag for flag in wanted if flag not in ours.stdout] == [], names
    assert len(pending) == 39
