import json

import pytest

from tests.review.repositories import commit_all, git
from tests.review.verdict.random_repositories import URL


@pytest.fixture
def change(project, tmp_path):
    """Commit the old files, then write the new ones. None removes a file."""

    def make(old, new):
        commit_all(project(old))
        git(tmp_path, "remote", "add", "origin", URL)
        project({name: text for name, text in new.items() if text is not None})
        for name in (name for name, text in new.items() if text is None):
            (tmp_path / name).unlink()

    return make


@pytest.fixture
def review(krm):
    """Return the JSON of a review, with its exit status under "status"."""

    def run(*flags):
        done = krm("review", "--base", "HEAD", "--no-remote-bases", "--format", "json", *flags)
        return json.loads(done.stdout) | {"status": done.returncode}

    return run
