"""kpt's own tests of `fn render`, and the cases of its catalog, with their Kptfiles unedited."""

import subprocess

import pytest

from tests.support.packages import LOCAL, contents, kptfile, run, writable_copy
from tests.support.peers import ROOT, shared
from tests.support.protocol import documents

KPT = ROOT.parent / "shared" / "kpt"
CASES = sorted(str(path.parent.relative_to(KPT)) for path in KPT.glob("[rm]*/**/.expected"))
# These need images of kpt's that have no counterpart, as docs/kpt.md says.
NEED_AN_ENGINE = ("render/no-op", "render/preserve-comments")


def objects(package):
    found = {}
    for path, content in contents(package).items():
        if path.endswith(("Kptfile", ".yaml")) and content is not None:
            found[path] = documents(content.decode())
            for each in found[path] if path.endswith("Kptfile") else ():
                each.pop("status", None)
    return found


@pytest.mark.parametrize("case", [case for case in CASES if case not in NEED_AN_ENGINE] or ["none"])
def test_a_case_gives_its_diff_and_status(case, tmp_path):
    source = shared(f"kpt/{case}")
    package, wanted = (
        writable_copy(source, tmp_path / source.name),
        writable_copy(source, tmp_path / "wanted"),
    )
    expected = source / ".expected"
    config = expected / "config.yaml"
    settings = (documents(config.read_text()) or [{}])[0] if config.exists() else {}
    if (expected / "diff.patch").exists():
        subprocess.run(["git", "apply", expected / "diff.patch"], cwd=wanted, check=True, capture_output=True)
    if settings.get("testType") == "eval":
        # A Kptfile stands in for `kpt fn eval`. It is no local config, which one of the functions removes.
        text = kptfile({"image": settings["image"]}, annotations=dict.fromkeys(LOCAL, "false"))
        for folder in package, wanted:
            (folder / "Kptfile").write_text(text)
    reply = run(package, "render")
    assert reply.status == settings.get("exitCode", 0), reply.stderr
    assert contents(package) == contents(wanted) or objects(package) == objects(wanted), reply.stderr
    if not reply.status:
        assert run(package, "render", "--check").status == 0
