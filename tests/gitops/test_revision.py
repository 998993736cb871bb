"""A git revision as files."""

import os
import signal
import subprocess
import sys

import pytest

from krm.gitops.core.options import RepositoryOptions
from krm.review.diff.trees import since_revision
from tests.review.repositories import commit_all, git, manifest


def changed_paths(root, base="HEAD"):
    with since_revision(base, str(root), RepositoryOptions()) as trees:
        changed = trees.changed
    assert not os.path.exists(changed.old_root)
    return changed


def test_changed_paths(project):
    root = project(dict.fromkeys(("same", "a/edited", "a/removed", "gone/b/c", "now-a-folder"), "one"))
    (root / "link").symlink_to("same")
    (root / "same-link").symlink_to("a/edited")
    commit_all(root)
    git(root, "rm", "-r", "a/removed", "gone", "link", "now-a-folder")
    project({"a/edited": "two", "a/untracked": "", "new/b/c": "", "now-a-folder/x": ""})
    (root / "link").symlink_to("a")
    project({".git/info/exclude": "*.log\nbuild/\n", "new/b/x.log": "", "a/x.log": "", "build/x": ""})
    changed = changed_paths(root).paths
    git(root, "add", "--all")
    assert changed == set(git(root, "diff", "--cached", "--name-only", "--no-renames").split())
    assert {"gone/b/c", "new/b/c", "now-a-folder", "now-a-folder/x"} < changed


def test_a_submodule_that_is_not_checked_out_changes_with_its_commit(project):
    root = project({".gitmodules": '[submodule "lib"]\npath = lib\nurl = ../lib\n'})
    commit_all(root)
    (root / "lib").mkdir()
    git(root, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    git(root, "commit", "-m", "lib")
    assert changed_paths(root).paths == set()
    git(root, "update-index", "--cacheinfo", f"160000,{'2' * 40},lib")
    changed = changed_paths(root)
    assert changed.paths == changed.absent == {"lib"}


def test_a_sparse_checkout_deletes_nothing_and_hides_no_change(project):
    root = project(dict.fromkeys(("in/a", "out/same", "out/edited"), "one"))
    commit_all(root)
    commit_all(project({"in/a": "two", "out/edited": "two"}))
    git(root, "sparse-checkout", "set", "in")
    changed = changed_paths(root, "HEAD^")
    assert (changed.paths, changed.absent) == ({"in/a", "out/edited"}, {"out/edited"})


def test_the_files_of_a_removed_submodule_are_still_known(project):
    root = project({"lib/n.yaml": manifest("Namespace", "shop"), "top/README": ""})
    commit_all(root / "lib")
    commit_all(root / "top")
    git(root / "top", "submodule", "add", str(root / "lib"), "vendor/lib")
    commit_all(root / "top")
    git(root / "top", "rm", "vendor/lib")
    changed = changed_paths(root / "top")
    assert (changed.paths, changed.absent) == ({".gitmodules", "vendor/lib/n.yaml"}, set())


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
    assert changed_paths(root).paths == {"edited.bin"}
    assert not (root / "ran").exists()


@pytest.mark.parametrize("autocrlf", ["true", "input", "false"])
@pytest.mark.parametrize("attributes", ["", "text", "text=auto", "eol=crlf", "text=auto eol=crlf", "-text"])
def test_line_ends_are_those_that_git_stores(project, autocrlf, attributes):
    contents = {"lf": b"a\n", "crlf": b"a\r\n", "binary": b"\0\r\n"}
    pairs = {f"{old}-{new}.conf": (contents[old], contents[new]) for old in contents for new in contents}
    if attributes in ("text", "eol=crlf"):  # git would convert these when touched, whatever it stores
        pairs = {name: pair for name, pair in pairs.items() if name.startswith("lf")}
    root = project({name: old for name, (old, _) in pairs.items()})
    commit_all(root)
    project({name: new for name, (_, new) in pairs.items()} | {".gitattributes": f"*.conf {attributes}"})
    git(root, "config", "core.autocrlf", autocrlf)
    git(root, "add", ".gitattributes")
    git(root, "commit", "-m", "attributes")
    changed = changed_paths(root).paths
    for name in pairs:
        os.utime(root / name, (0, 0))  # or git may not look at it
    git(root, "add", "--all")
    assert changed == set(git(root, "diff", "--cached", "--name-only").split())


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
        from krm.gitops.core.files.revision import Revision, checked_out
        head, top = Revision("HEAD", "HEAD"), {str(root)!r}
        signal.signal({number}, signal.SIG_DFL)
        with checked_out(head, top) as outer, checked_out(head, top) as inner:
            print(outer.copy, inner.copy, sep="\\n", flush=True)
            signal.raise_signal({number})
    """
    done = subprocess.run([sys.executable, "-c", program], cwd=root, capture_output=True, text=True)
    assert done.returncode == -number
    assert [os.path.exists(os.path.dirname(copy)) for copy in done.stdout.splitlines()] == [False, False]


def test_a_large_copy_is_removed_without_following_its_links(project, tmp_path_factory):
    (kept := tmp_path_factory.mktemp("outside") / "inner/deeper").mkdir(parents=True)
    root = project({f"apps/{number}/a.yaml": "" for number in range(40)})
    for link in ("link", "apps/link", "apps/0/link"):
        (root / link).symlink_to(kept.parents[1])
    commit_all(root)
    assert changed_paths(root).paths == set()
    assert kept.is_dir()
