"""The forms of a git URL. Nothing is fetched: kustomize shows its reading to a git that only takes notes."""

import os
import subprocess

import pytest

from krm.base.credentials import without_credentials
from krm.orchestrator.load.remote.urls import parse_git_url, timeout_of
from tests.support.peers import require

FORMS = [
    ("github.com/org/repo/a/b?ref=v1", "https://github.com/org/repo", "a/b", "v1"),
    ("GitHub.com:org/repo", "https://github.com/org/repo", "", ""),
    ("http://github.com/org/repo.git/a?version=v2", "https://github.com/org/repo.git", "a", "v2"),
    ("git@github.com/org/repo//a?version=v2&ref=x/y&ref=z", "git@github.com:org/repo", "a", "x/y"),
    ("ssh://git@github.com/org/repo", "git@github.com:org/repo", "", ""),
    ("git::https://git.example/a/b/c.git//d?ref=v1%2B2", "https://git.example/a/b/c.git", "d", "v1+2"),
    ("HTTPS://me@git.example/org/p/_git/repo/a/b", "https://me@git.example/org/p/_git/repo", "a/b", ""),
    ("ssh://git@git.example:2222/org/repo/a", "ssh://git@git.example:2222/org/repo", "a", ""),
    ("org-1@git.example:repo.git/a", "org-1@git.example:repo.git", "a", ""),
    ("git@git.example:/srv/repo//a", "git@git.example:/srv/repo", "a", ""),
    ("file:///srv/a/b/c", "file:///srv/a/b/c", "", ""),
    ("file:///srv/repo//a", "file:///srv/repo", "a", ""),
]


@pytest.mark.parametrize(("entry", "repository", "folder", "ref"), FORMS)
def test_forms(entry, repository, folder, ref):
    assert parse_git_url(entry) == (repository, folder, ref, True)


@pytest.mark.parametrize(("entry", "repository", "folder", "ref"), FORMS)
def test_kustomize_reads_the_forms_alike(entry, repository, folder, ref, project):
    root = project({"bin/git": f'#!/bin/sh\necho "$@" >> "$NOTES"\nmkdir -p ./{folder}\n'})
    (root / "bin/git").chmod(0o755)
    env = os.environ | {"PATH": f"{root}/bin:{os.environ['PATH']}", "NOTES": str(root / "notes")}
    done = subprocess.run([require("kustomize"), "build", entry], env=env, capture_output=True, text=True)
    assert f"fetch --depth=1 {repository} {ref or 'HEAD'}\n" in (root / "notes").read_text()
    assert "unable to find one of" in done.stderr  # so it looked in the folder that we expect


@pytest.mark.parametrize(
    "entry",
    [
        "git.example/org/repo",
        "https://git.example/file.yaml",
        "a:b/c/d",
        "ext::a b/c",
        "git::ext::a/b/c",
        "a@b",
    ],
)
def test_what_is_no_git_url(entry):
    assert parse_git_url(entry) is None


@pytest.mark.parametrize(
    ("text", "seconds"), [("5", 5), ("1m30s", 90), ("250ms", 0.25), ("0", 27), ("soon", 27)]
)
def test_timeouts(text, seconds):
    assert timeout_of(f"github.com/org/repo?timeout={text}") == seconds


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://me:p@ss@git.example/a@b", "https://git.example/a@b"),
        ("https://token@git.example/a?ref=v1&token=abc", "https://git.example/a?ref=v1&token=..."),
        ("https://me:un/escaped@git.example/a", "https://git.example/a"),
        ("https://git.example:8443/a@b", "https://git.example:8443/a@b"),
        ("ssh://git@git.example:22/a", "ssh://git@git.example:22/a"),
    ],
)
def test_credentials_are_hidden(url, shown):
    assert without_credentials(url) == shown
