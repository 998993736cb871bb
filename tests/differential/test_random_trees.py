"""Build random trees with krm and with kustomize. KRM_DIFFERENTIAL_CASES sets how many."""

import os
import subprocess
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, assume, event, given, settings

from tests.differential.text import render_tree
from tests.differential.trees import trees
from tests.support.building import build
from tests.support.peers import require

CASES = int(os.environ.get("KRM_DIFFERENTIAL_CASES", "150"))


def test_random_trees_build_as_in_kustomize():
    kustomize = require("kustomize")

    @settings(max_examples=CASES, suppress_health_check=list(HealthCheck))
    @given(trees().map(render_tree))
    def compare(files):
        with tempfile.TemporaryDirectory() as folder:
            for name, text in files.items():
                Path(folder, name).parent.mkdir(exist_ok=True)
                Path(folder, name).write_bytes(text.encode())
            want = subprocess.run([kustomize, "build", f"{folder}/top"], capture_output=True, timeout=60)
            got = build(f"{folder}/top", compat=True)
            messages = [str(result) for result in got.results]
        assume(b"panic:" not in want.stderr)
        event("refused" if want.returncode else "built")
        assert got.text == (None if want.returncode else want.stdout.decode()), (want.stderr, messages)

    compare()
