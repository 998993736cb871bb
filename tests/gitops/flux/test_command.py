"""`krm flux build` as a command."""

import base64

import pytest

from tests.gitops.flux.repositories import config_map, flux_object, manifest
from tests.support.peers import ROOT

TWO = {
    "ks.yaml": flux_object("a") + flux_object("b"),
    "a/x.yaml": config_map("one"),
    "b/x.yaml": config_map("two"),
}


def names(done):
    return [line.split()[1] for line in done.stdout.splitlines() if line.startswith("  name: ")]


def test_a_file_with_several_kustomizations(project, krm):
    project(TWO)
    assert names(krm("flux", "build", "ks.yaml")) == ["one", "two"]
    assert names(krm("flux", "build", "-", "--name", "flux-system/b", input=TWO["ks.yaml"])) == ["two"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["ks.yaml", "--name", "zzz"], 1, "it has a, b"),
        (["a/x.yaml"], 1, "flux-kustomization-missing"),
        (["nothing.yaml"], 1, "path-missing"),
        (["ks.yaml", "--source", "nowhere"], 1, "path-missing"),
        (["a", "--source", "b"], 1, "path-forbidden"),
        (["ks.yaml", "-o", "ks.yaml"], 1, "output-failed"),
        (["ks.yaml", "--local-sources", "other=b"], 2, "Kind/namespace/name=DIR"),
    ],
)
def test_refusals(arguments, status, message, project, krm):
    project(TWO)
    done = krm("flux", "build", *arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr


def test_the_root_is_the_git_root_and_is_not_written_to(project, krm):
    root = project(TWO | {".git/HEAD": ""})
    before = {path: path.stat().st_mtime_ns for path in (root, *root.rglob("*"))}
    assert names(krm("flux", "build", "../ks.yaml", cwd=root / "a")) == ["one", "two"]
    assert {path: path.stat().st_mtime_ns for path in (root, *root.rglob("*"))} == before


def test_one_file_for_each_kustomization(project, krm):
    root = project(TWO)
    assert krm("flux", "build", "ks.yaml", "-o", "out/prod").stdout == ""
    files = sorted((root / "out/prod").iterdir())
    assert [file.name for file in files] == ["flux-system_a.yaml", "flux-system_b.yaml"]
    assert "".join(file.read_text() for file in files) == krm("flux", "build", "ks.yaml").stdout


def test_nothing_is_printed_if_one_fails(project, krm):
    project(TWO | {"b/x.yaml": "a: ["})
    done = krm("flux", "build", "ks.yaml")
    assert (done.returncode, done.stdout) == (1, "")


def test_strict_and_silence(project, krm):
    project(
        {
            "ks.yaml": flux_object(postBuild={"substitute": {"A": "a"}}),
            "app/x.yaml": config_map("a", a="x${U}"),
        }
    )
    assert krm("flux", "build", "ks.yaml", "--strict").returncode == 1
    assert (
        krm(
            "flux", "build", "ks.yaml", "--strict", "--silence", "flux-variable-unset,flux-namespace-missing"
        ).returncode
        == 0
    )


def test_no_remote_bases(project, krm):
    project(
        {"ks.yaml": flux_object(), "app/kustomization.yaml": "resources: ['https://git.invalid/a/b.git']"}
    )
    done = krm("flux", "build", "ks.yaml", "--no-remote-bases")
    assert (done.returncode, done.stdout) == (1, "")
    assert "--no-remote-bases" in done.stderr


def test_keep_encrypted(project, krm):
    encrypted = manifest("v1", "Secret", "s", data={"a": "ENC[data]"}, sops={"mac": "ENC[mac]"})
    project({"ks.yaml": flux_object(), "app/s.yaml": encrypted})
    assert base64.b64encode(b"**SOPS**").decode() in krm("flux", "build", "ks.yaml").stdout
    assert "mac: ENC[mac]" in krm("flux", "build", "ks.yaml", "--keep-encrypted").stdout


def test_the_example_repository(krm):
    example = ROOT / "examples/flux-repository"
    done = krm(
        "flux", "build", "clusters/production", "--source", ".", "--recursive", "--strict", cwd=example
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert "stringData:\n  DATABASE_URL: postgres://db.orchard.example/shop\n" in done.stdout
    assert "${" not in done.stdout
