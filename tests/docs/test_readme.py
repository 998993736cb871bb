"""The report on the README's first screen is the one that the example repository gives."""

import re
import shutil

from tests.review.repositories import commit_all
from tests.support.peers import ROOT

EDITS = {"envFrom": "envFrm", "1.4.0": "1.5.0", "app: shop": "app: store"}


def test_the_report_is_real(krm, tmp_path):
    shown = re.search(r"\$ krm (review.*)\n([^`]*)", (ROOT / "README.md").read_text())
    root = shutil.copytree(ROOT / "examples/flux-repository", tmp_path / "shop")
    commit_all(root)
    deployment = root / "apps/shop/deployment.yaml"
    for old, new in EDITS.items():
        deployment.write_text(deployment.read_text().replace(old, new))
    assert krm(*shown[1].replace("main", "HEAD").split(), cwd=root).stdout == shown[2]


def test_the_example_repository_is_healthy(krm, tmp_path):
    root = shutil.copytree(ROOT / "examples/flux-repository", tmp_path / "shop")
    assert krm("check", "--strict", cwd=root).returncode == 0
