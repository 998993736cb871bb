"""A git revision as files."""

import os
import signal
import subprocess
import sys

import pytest

from krm.gitops.core.files.revision import checked_out
from tests.review.repositories import commit_all, git, manifest


def test_changed_paths(project):
    root = project(dict.fromkeys(("same", "a/edited", "a/removed", "gone/b/c", "now-a-folder"), "one"))
    (root / "link").symlink_to("same")
    (root / "same-link").symlink_to("a/edited")
    commit_all(root)
    git(root, "rm", "-r", "a/removed", "gone", "link", "now-a-folder")
    project({"a/edited": "two", "a/untracked": "", "new/b/c": "", "now-a-folder/x": ""})
    (root / "link").symlink_to("a")
    with checked_out("HEAD", str(root)) as checkout:
        changed = checkout.changed_paths().paths
    assert changed == {"a/edited", "a/removed", "a/untracked", "gone", "new", "link", "now-a-folder"}
    assert not os.path.exists(checkout.copy)


def test_no_filter_or_hook_runs_and_unchanged_filtered_files_are_as_in_the_work_tree(project):
    root = project({".gitattributes": "*.bin filter=upper", "same.bin": "plain", "edited.bin": "plain"})
    git(root, "init")
    git(root, "config", "filter.upper.clean", "tr a-z A-Z")
    commit_all(root)
    for setting in ("clean", "smudge", "process"):
        git(root, "config", f"filter.upper.{setting}", "touch ran; false")
    git(root, "config", "filter.upper.required", "true")
    project({".git/hooks/post-index-change": "#!/bin/sh\ntouch ran\n", "edited.bin": "another"})
    (root / ".git/hooks/post-index-change").chmod(0o755)
    with checked_out("HEAD", str(root)) as checkout:
        assert checkout.changed_paths().paths == {"edited.bin"}
    assert not (root / "ran").exists()


def test_line_ends_are_converted_as_in_the_work_tree(project):
    root = project({".gitattributes": "*.conf text eol=crlf", "a.conf": b"a\r\n"})
    commit_all(root)
    with checked_out("HEAD", str(root)) as checkout:
        assert checkout.changed_paths().paths == set()


def test_inside_a_hook_of_a_linked_work_tree(project):
    root = project({"main/app/kustomization.yaml": "resources: [n.yaml]"})
    project({"main/app/n.yaml": manifest("Namespace", "shop")})
    project({"main/kustomization.yaml": "resources: [n.yaml]", "main/n.yaml": manifest("Namespace", "top")})
    commit_all(root / "main")
    git(root / "main", "worktree", "add", "../linked")
    script = (
        f"#!/bin/sh\n'{sys.executable}' -m krm diff --base HEAD app >../report 2>&1\necho $? >>../report\n"
    )
    project({"main/.git/hooks/pre-commit": script})
    (root / "main/.git/hooks/pre-commit").chmod(0o755)
    git(root / "linked", "commit", "--allow-empty", "-m", "nothing")
    assert (root / "report").read_text() == "0\n"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_removes_the_copies(project, number):
    root = project({"a": "one"})
    commit_all(root)
    program = f"""if True:
        import signal
        from krm.gitops.core.files.revision import checked_out
        signal.signal({number}, signal.SIG_DFL)
        with checked_out("HEAD", ".") as outer, checked_out("HEAD", ".") as inner:
            print(outer.copy, inner.copy, sep="\\n", flush=True)
            signal.raise_signal({number})
    """
    done = subprocess.run([sys.executable, "-c", program], cwd=root, capture_output=True, text=True)
    assert done.returncode == -number
    assert [os.path.exists(os.path.dirname(copy)) for copy in done.stdout.splitlines()] == [False, False]
