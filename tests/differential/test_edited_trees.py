"""Edit real kustomizations as people do, and build each with krm and with kustomize.

KRM_DIFFERENTIAL_CASES sets how many, and KRM_DIFFERENTIAL_SEED which. A failing case is left in its folder.
"""

import json
import os
import subprocess
from functools import cache
from pathlib import Path
from random import Random

import pytest

from krm.base.errors import InputError
from krm.orchestrator import building
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.options import BuildOptions
from tests.differential.editing import TextEditor
from tests.differential.overlays import Overlay
from tests.differential.text import render_tree
from tests.support.building import build
from tests.support.peers import require, shared

CASES = int(os.environ.get("KRM_DIFFERENTIAL_CASES", "150"))
SEED = os.environ.get("KRM_DIFFERENTIAL_SEED", "0")
LARGEST_TREE = 30_000  # bytes


@cache
def folders():
    corpus = shared("corpus").resolve()
    return [
        corpus / name for name, flags in json.loads((corpus / "cases.json").read_text()).items() if not flags
    ]


@cache
def tree_at(folder):
    """The text of each file that the build reads, and the objects that it makes. None if it does not suit."""
    with Loader(BuildOptions(compat=True, remote_bases=False)) as loader:
        try:
            building.build(str(folder), loader)
        except InputError:
            return None
        files = {Path(path): source.data for path, source in loader.sources.items()}
    if sum(map(len, files.values())) > LARGEST_TREE:
        return None
    objects = [each for each in build(folder, compat=True).objects if "name" in each.get("metadata", {})]
    return (files, objects) if objects else None


def write_case(random, root):
    """Write a real tree with some edits, and overlays on top of it. Returns the folder to build."""
    while not (tree := tree_at(folder := random.choice(folders()))):
        pass
    files, objects = tree
    common = os.path.commonpath([folder, *files])
    edited = random.choices(sorted(files), k=random.choice((0, 0, 1, 2)))
    for path, data in files.items():
        text = data.decode(errors="surrogateescape")
        text = TextEditor(random, text).edited() if path in edited else text
        write(root / "real" / path.relative_to(common), text)
    top = Path("real", folder.relative_to(common))
    for name in ("first", "second")[: random.choice((1, 1, 2))]:
        for path, text in render_tree(Overlay(random, f"../{top}", objects).files).items():
            write(root / name / path, text)
        top = name
    return root / top


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(errors="surrogateescape"))


@pytest.mark.parametrize("number", range(CASES))
def test_an_edited_tree_builds_as_in_kustomize(number, tmp_path):
    top = write_case(Random(f"{SEED} {number}"), tmp_path)
    want = subprocess.run([require("kustomize"), "build", top], capture_output=True, timeout=60)
    got = build(top, compat=True, remote_bases=False)
    if got.text is None and got.error.code.startswith("path-"):
        return  # krm refuses more paths, on purpose
    messages = [str(result) for result in got.results]
    assert got.text == (None if want.returncode else want.stdout.decode()), (top, want.stderr, messages)
