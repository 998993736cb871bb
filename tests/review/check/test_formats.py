"""What CI systems make of the report of `krm check`."""

import json

import pytest

from krm.base.codes import all_codes

UNMATCHED = "resources: [c.yaml]\nimages: [{name: %s, newTag: x}]"
CONFIG_MAP = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}"


def app(folder, image="nothing"):
    return {f"{folder}/kustomization.yaml": UNMATCHED % image, f"{folder}/c.yaml": CONFIG_MAP}


@pytest.mark.parametrize("format_name", ["text", "github", "json", "sarif"])
def test_users_text_stays_text(project, krm, format_name):
    image = json.dumps("a\n::error::forged\x1b[2J ##[error]forged")
    project(app("::error::forged") | app("  ::warning::forged") | app("red\x1b[31m\n::error::x", image))
    shown = krm("check", "--format", format_name).stdout
    assert "forged" in shown
    assert "\x1b" not in shown
    assert "##[" not in shown
    commands = [line for line in shown.splitlines() if line.lstrip().startswith("::")]
    assert all(line.startswith(("::warning file=", "::error file=")) for line in commands)
    assert len(commands) == (3 if format_name == "github" else 0)


def test_a_diagnostic_of_a_build_is_no_workflow_command(project, krm):
    project(app("::error::forged"))
    assert krm("build", "./::error::forged").stderr.startswith("\\x3a:error::forged/kustomization.yaml:2")


def test_files_are_named_from_the_root_of_the_repository(project, krm):
    root = project(app("deploy/apps/web") | {".git/HEAD": "ref: refs/heads/main"})
    for folder, path in (root / "deploy", "."), (root / "deploy/apps/web", ".."), (root.parent, root):
        assert (
            "file=deploy/apps/web/kustomization.yaml,"
            in krm("check", path, "--format=github", cwd=folder).stdout
        )
    (result,) = json.loads(krm("check", "--format=sarif", cwd=root / "deploy").stdout)["runs"][0]["results"]
    location = result["locations"][0]["physicalLocation"]["artifactLocation"]
    assert location == {"uri": "deploy/apps/web/kustomization.yaml"}


def test_a_sarif_rule_describes_its_code(project, krm):
    project(app("web"))
    (rule,) = json.loads(krm("check", "--format=sarif").stdout)["runs"][0]["tool"]["driver"]["rules"]
    code = all_codes()["image-unmatched"]
    assert rule["fullDescription"]["text"] == code.description.replace("`", "")
    assert rule["fullDescription"]["text"].startswith(rule["shortDescription"]["text"])
    assert code.docs_section in rule["help"]["text"]
    assert rule["defaultConfiguration"] == {"level": "warning"}
