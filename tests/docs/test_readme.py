"""The reports on the README's first screen are those that the example repository gives."""

import re
import shutil

import pytest

from tests.review.repositories import commit_all
from tests.support.peers import ROOT

EDITS = {"check": {"envFrom": "envFrm"}, "diff": {"1.4.0": "1.5.0", "app: shop": "app: store"}}


@pytest.mark.parametrize("command", EDITS)
def test_the_report_is_real(command, krm, tmp_path):
    shown = re.search(rf"\$ krm ({command}.*)\n([^`]*)", (ROOT / "README.md").read_text())
    root = shutil.copytree(ROOT / "examples/flux-repository", tmp_path / "shop")
    commit_all(root)
    deployment = root / "apps/shop/deployment.yaml"
    for old, new in EDITS[command].items():
        deployment.write_text(deployment.read_text().replace(old, new))
    assert krm(*shown[1].replace("main", "HEAD").split(), cwd=root).stdout == shown[2]
