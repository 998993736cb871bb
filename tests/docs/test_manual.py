"""The manual's commands run, its links lead somewhere, and it explains every diagnostic code."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from krm.base.codes import all_codes
from tests.support.peers import ROOT, require

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCKS = [
    pytest.param(block, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, block in enumerate(
        re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    )
    # These build images or run this suite. tests/containers and CI itself cover them.
    if not re.search(r"^(make|docker) |--runtime container", block, re.MULTILINE)
]


@pytest.mark.parametrize("block", BLOCKS)
def test_commands_run(block, tmp_path):
    for peer in re.findall(r"^(kustomize|kpt|flux) ", block, re.MULTILINE) + re.findall(
        "--enable-(helm)", block
    ):
        require(peer)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["bash", "-e", "-o", "pipefail", "-c", block.replace("/tmp/", f"{tmp_path}/")]
    done = subprocess.run(command, cwd=ROOT, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_section_declares_one_code():
    sections = [
        f"docs/diagnostics/{page.name}#{code}"
        for page in (ROOT / "docs/diagnostics").glob("*.md")
        for code in re.findall(r"^### (\S+)", page.read_text(), re.MULTILINE)
    ]
    assert sorted(sections) == sorted(code.docs_section for code in all_codes().values())
    assert {name for code in all_codes().values() for name in code.replaces} <= all_codes().keys()


def test_the_index_of_codes_is_current():
    command = [sys.executable, ROOT / "scripts/generate_code_index.py"]
    assert subprocess.check_output(command, text=True) == (ROOT / "docs/diagnostics/index.md").read_text()


def test_the_table_has_the_codes_that_the_source_reports():
    paths = [path for top in ("krm", "functions") for path in (ROOT / top).rglob("*.py")]
    source = "".join(path.read_text() for path in paths)
    raised = set(
        re.findall(r'(?:InputError|warn|error|Result)\(\s*(?:"\w+",\s*)?"([a-z]+(?:-[a-z]+)+)"', source)
    )
    assert len(raised) > 50 and raised <= set(all_codes())
    assert [code for code in all_codes() if f'"{code}"' not in source] == []
