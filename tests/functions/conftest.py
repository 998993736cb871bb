import shutil
from pathlib import Path

import pytest


@pytest.fixture
def package(tmp_path):
    """A folder with a workload, and the cluster-scoped objects that refer to it."""
    return shutil.copytree(Path(__file__).parent / "package", tmp_path, dirs_exist_ok=True)
