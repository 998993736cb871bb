"""Peers and shared data that tests compare against. Missing ones skip a test, or fail it in CI."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
IN_CI = os.environ.get("CI") == "true"


def unavailable(reason, *, optional=False):
    if IN_CI and not optional:
        pytest.fail(reason)
    pytest.skip(reason)


def require(program):
    """The path of a peer. CI cannot install kpt, so that alone may be missing there."""
    return shutil.which(program) or unavailable(f"{program} is not on PATH", optional=program == "kpt")


def shared(path):
    """A path in the `shared` folder beside the checkout, which holds the corpus."""
    found = ROOT.parent / "shared" / path
    return found if found.exists() else unavailable(f"../shared/{path} is not there")
