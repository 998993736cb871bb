"""The file is replaced whole or not at all, and stays the file that it was."""

import os
import resource

import pytest

OLD = "namespace: a\ncommonLabels: {a: b}\n"


@pytest.fixture
def path(project):
    return project({"kustomization.yaml": OLD}) / "kustomization.yaml"


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_the_mode_stays(mode, path, run):
    path.chmod(mode)
    run("edit set namespace b")
    assert (path.stat().st_mode & 0o777, path.read_text()) == (mode, OLD.replace(": a", ": b"))


def test_a_reader_never_sees_half_a_file(path, run):
    with path.open() as opened_before:
        run("edit set namespace b")
        assert opened_before.read() == OLD != path.read_text()
    assert os.listdir(path.parent) == [path.name]


def test_a_link_stays_a_link(project, run):
    root = project({"common/shared.yaml": OLD, "app/.keep": ""})
    (root / "app/kustomization.yml").symlink_to("../common/shared.yaml")
    assert run("edit set namespace b", root / "app").status == 0
    assert (root / "app/kustomization.yml").is_symlink()
    assert "namespace: b" in (root / "common/shared.yaml").read_text()


def test_an_edit_that_changes_nothing_does_not_write(path, run):
    before = path.stat()
    assert run("edit set namespace a").status == 0
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_a_full_disk_leaves_the_file(path, krm):
    done = krm(
        "edit", "set", "namespace", "b", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9))
    )
    assert done.returncode == 1 and "output-failed" in done.stderr
    assert path.read_text() == OLD and os.listdir(path.parent) == [path.name]


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write any file")
def test_a_read_only_file_is_refused(path, run):
    path.chmod(0o444)
    assert "read-only" in run("edit set namespace b").stderr and path.read_text() == OLD


@pytest.mark.skipif(os.geteuid() != 0, reason="only root may give a file away")
def test_the_owner_stays(path, run):
    os.chown(path, 1234, 5678)
    run("edit set namespace b")
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678) and path.read_text() != OLD


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("add label new:x a:c", 'kustomization.yaml:2:16: error[edit-conflict]: "a" is set already'),
        ("remove label a,b", 'error[edit-missing]: commonLabels has no key "b"'),
        ("set image a:1 b", 'error[argument-invalid]: "b" gives the image nothing new'),
        ("add resource kustomisation.yaml", 'did you mean "kustomization.yaml"?'),
        ("add resource '['", "is not a valid pattern"),
        ("add resource --no-remote-bases file:///repo.git?ref=v1", "error[remote-disabled]"),
        ("add secret s --from-literal a=hunter2 --from-literal a=hunter2", "error[key-repeated]"),
        ("add secret s --from-literal hunter2", "error[field-value]"),
        ("add secret s --from-literal a=my hunter2", "give one name"),
        ("add secret s --from-file /dev/null", "error[path-forbidden]"),
        ("set namespace \udcff", "not valid UTF-8"),
        ("remove component a", "No such command"),
    ],
)
def test_a_failed_edit_leaves_the_file(call, message, path, run):
    done = run(f"edit {call}")
    assert done.status and message in done.stderr and "hunter2" not in done.stderr
    assert path.read_text() == OLD


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("resources:\n- a\n b: c\n", "kustomization.yaml:3:3: error[yaml-syntax]"),
        ("images:\n- name: a\n  tag: b\n", "kustomization.yaml:3:3: error[field-unknown]"),
        ("images:\n- newTag: 1\n", "kustomization.yaml:2:3: error[field-type]"),
        ("- a\n", "error[field-type]"),
    ],
)
def test_a_broken_kustomization_is_refused(text, message, path, run, kustomize):
    path.write_text(text)
    assert message in run("edit set namespace b").stderr and path.read_text() == text
    assert kustomize("edit set namespace b").status == 1


def test_an_entry_that_cannot_build_can_be_removed(path, run):
    for verb in ("add", "remove"):
        assert run(f"edit {verb} patch --path p.yaml --name '*'") == (0, "", "")
    assert path.read_text() == OLD
