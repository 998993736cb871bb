"""What `krm render` writes: only the lines that change, all files or none, and kpt's other outputs."""

import errno
import os
import signal

import pytest

from krm.orchestrator.emit import transaction
from tests.support.packages import config_map, contents, kptfile, run, step
from tests.support.protocol import documents

SET_MODE = kptfile(step("apply-setters", mode="fast"))
SETTER = config_map("a", "mode: slow # kpt-set: ${mode}")
STYLED = """\
# A licence.
---
apiVersion: v1
kind: ConfigMap

metadata:
    name: a   # the name
    annotations: {}
data:
    text: >
        folded over
        two lines

    mode: 'slow' # kpt-set: ${mode}
    list: &shared "x"
    again: *shared
---
---
# Only a comment.
"""
MANY_CHANGES = """\
items = ctx.resource_list["items"]
items[1]["data"]["mode"] = "fast"
items[2]["metadata"]["annotations"]["internal.config.kubernetes.io/path"] = "new/folder/b.yaml"
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_value_changes(newline, encoding, project):
    text = STYLED.replace("\n", newline)
    folder = project({"Kptfile": SET_MODE, "a.yaml": text.encode(encoding), "b.yaml": config_map("b")})
    (folder / "a.yaml").chmod(0o640)
    untouched = (folder / "b.yaml").stat()
    assert run(folder, "render").status == 0
    assert (folder / "a.yaml").read_bytes() == text.replace("slow", "fast").encode(encoding)
    assert ((folder / "a.yaml").stat().st_mode & 0o777, (folder / "b.yaml").stat().st_ino) == (
        0o640,
        untouched.st_ino,
    )


def test_a_big_endian_file_keeps_its_byte_order(project):
    text = f"\ufeff{STYLED}"
    folder = project({"Kptfile": SET_MODE, "a.yaml": text.encode("utf-16-be")})
    assert run(folder, "render").status == 0
    assert (folder / "a.yaml").read_bytes() == text.replace("slow", "fast").encode("utf-16-be")


def test_json_stays_json(project):
    text = '{\n  "apiVersion": "v1",\n  "kind": "ConfigMap",\n  "metadata": {"name": "a"}\n}\n'
    folder = project({"Kptfile": kptfile(step("set-namespace", namespace="shop")), "a.json": text})
    assert run(folder, "render").status == 0
    assert (folder / "a.json").read_text() == text.replace('"a"', '"a", "namespace": "shop"')


def test_check_writes_nothing_and_fails_until_the_package_is_rendered(project):
    before = contents(folder := project({"Kptfile": SET_MODE, "a.yaml": SETTER}))
    reply = run(folder, "render", "--check")
    assert (reply.status, contents(folder)) == (1, before)
    assert reply.stderr.startswith("a.yaml:6:1: error[package-unrendered]")
    assert [run(folder, "render", *flags).status for flags in ([], ["--check"])] == [0, 0]


def test_check_cannot_be_silenced(project):
    text = kptfile(step("apply-setters", mode="fast"), annotations={"krm/silence": "package-unrendered"})
    assert run(project({"Kptfile": text, "a.yaml": SETTER}), "render", "--check").status == 1


def test_strict_writes_nothing_after_a_warning(project):
    folder = project({"Kptfile": kptfile(step("set-namespace:v0.1", namespace="a")), "a.yaml": SETTER})
    before = contents(folder)
    assert (run(folder, "render", "--strict").status, contents(folder)) == (1, before)


def test_the_outputs_leave_the_package_alone(project, tmp_path):
    project({"shop/Kptfile": SET_MODE, "shop/sub/Kptfile": kptfile(), "shop/sub/a.yaml": SETTER})
    before, wanted = contents(tmp_path / "shop"), SETTER.replace("slow", "fast")
    assert run(tmp_path, "render", "shop", "-o", "unwrap").text.endswith(f"---\n{wanted}")
    annotations = run(tmp_path, "render", "shop", "-o", "stdout").items[-1]["metadata"]["annotations"]
    assert annotations["internal.config.kubernetes.io/path"] == "sub/a.yaml"
    assert [run(tmp_path, "render", "shop", "-o", "out").status for _ in range(2)] == [0, 1]
    assert contents(tmp_path / "out") == before | {"sub/a.yaml": wanted.encode()}
    assert contents(tmp_path / "shop") == before


def test_results_are_written_also_after_a_failure_and_hold_no_secret(project, tmp_path):
    secret = config_map("s", "key: hunter2-x9 # kpt-set: ${key}")
    secret = secret.replace("ConfigMap", "Secret").replace("\ndata", "\nstringData")
    leak = "fail(ctx.resource_list['items'][1]['stringData']['key'])"
    project({"shop/Kptfile": kptfile({"image": "list-setters"}, leak), "shop/s.yaml": secret})
    reply = run(tmp_path, "render", "shop", "--results-dir", "results", "-v")
    [results] = documents(text := (tmp_path / "results/results.yaml").read_text())
    assert (reply.status, results["exitCode"], [each["exitCode"] for each in results["items"]]) == (
        1,
        1,
        [0, 1],
    )
    assert results["items"][0]["image"] == "ghcr.io/kptdev/krm-functions-catalog/list-setters:latest"
    assert "hunter2" not in text + reply.stderr


def fill_the_disk():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize(
    ("call", "count"), [("write_draft", 1), ("write_draft", 2), ("rename", 1), ("rename", 2)]
)
@pytest.mark.parametrize("mishap", [fill_the_disk, lambda: signal.raise_signal(signal.SIGINT)])
def test_a_full_disk_or_ctrl_c_leaves_the_package_as_it_was(mishap, call, count, project, monkeypatch):
    folder = project({"Kptfile": kptfile(MANY_CHANGES), "a.yaml": SETTER, "b.yaml": config_map("b")})
    before, calls = contents(folder), []
    owner = os if call == "rename" else transaction
    original = getattr(owner, call)

    def with_mishap(*arguments):
        calls.append(arguments)
        if len(calls) == count:
            mishap()
        original(*arguments)

    monkeypatch.setattr(owner, call, with_mishap)
    if mishap is fill_the_disk:
        assert "No space left" in run(folder, "render").stderr
    else:
        with pytest.raises(KeyboardInterrupt):
            run(folder, "render")
    assert contents(folder) == before


def test_a_failed_step_saves_nothing_even_if_its_errors_are_silenced(project):
    text = kptfile(step("kubeconform", strict="true"), step("apply-setters", mode="fast"))
    before = contents(folder := project({"Kptfile": text, "a.yaml": f"{SETTER}typo: 1\n"}))
    for flags in [], ["--check"], ["-o", "unwrap"]:
        reply = run(folder, "render", "--silence", "invalid-field", *flags)
        assert (reply.status, reply.text, bool(reply.stderr), contents(folder)) == (1, "", True, before)


@pytest.mark.parametrize(("other", "saved"), [("fast", "fast"), ("safe", "slow")])
def test_a_file_that_two_packages_share_through_a_link(other, saved, project):
    files = {"Kptfile": kptfile(), "a/Kptfile": SET_MODE, "a/a.yaml": SETTER}
    folder = project(files | {"b/Kptfile": kptfile(step("apply-setters", mode=other))})
    (folder / "b/a.yaml").symlink_to("../a/a.yaml")
    reply = run(folder, "render")
    assert (reply.status, "different contents" in reply.stderr) == (other != saved, other != saved)
    assert (folder / "b/a.yaml").is_symlink()
    assert (folder / "a/a.yaml").read_text() == SETTER.replace("slow", saved)
