"""action.yml."""

import json
import subprocess

import pytest

from tests.ci.services import ACTION, CommentApi, run_action
from tests.review.repositories import git
from tests.support.peers import ROOT, require


def pull_request(server):
    return {"pull_request": {"number": 7, "head": {"sha": server.head}}, "before": server.fork}


def review(tmp_path, server, commit, event=None, inputs=(), depth=1, **variables):
    workspace = server.checkout(tmp_path / "workspace", commit, depth)
    variables = variables if event else {"GITHUB_BASE_REF": "develop"} | variables
    steps, outputs = run_action(
        workspace, tmp_path / "temp", event or pull_request(server), inputs, **variables
    )
    assert git(workspace, "status", "--porcelain", "--ignored") == ""
    assert outputs["status"] == str(steps["Review"].returncode)
    return steps, (tmp_path / "temp/summary").read_text()


def test_actionlint_accepts_the_workflows_the_action_and_its_steps(project):
    example = (ROOT / "examples/github-actions/krm.yaml").read_text()
    # actionlint reads only an action's inputs, so its steps are also given to it as a workflow.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    root = project(
        {
            "action.yml": (ROOT / "action.yml").read_bytes(),
            ".github/workflows/ci.yml": (ROOT / ".github/workflows/ci.yml").read_bytes(),
            ".github/workflows/example.yml": example.replace("OWNER/krm@COMMIT", "./").encode(),
            ".github/workflows/steps.yml": json.dumps(
                {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}, indent=1
            ),
        }
    )
    git(root, "init")
    done = subprocess.run([require("actionlint")], cwd=root, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize(("commit", "depth"), [("merge", 1), ("merge", 2), ("head", 1)])
def test_a_pull_request_is_compared_with_what_it_merges_into(tmp_path, harmless, commit, depth):
    steps, summary = review(tmp_path, harmless, getattr(harmless, commit), depth=depth)
    assert (steps["Review"].returncode, list(steps)) == (0, ["Review"]), steps["Review"]
    assert "key: two" in summary
    assert "later" not in summary


def test_a_failure_is_annotated_and_summarised(tmp_path, harmful):
    steps, summary = review(tmp_path, harmful, harmful.merge)
    assert steps["Review"].returncode == 1
    assert "::error file=shop/settings.yaml,line=1," in steps["Review"].stdout
    assert "orders" in summary


def test_the_inputs_set_the_gate_and_stay_text(tmp_path, harmful):
    inputs = {
        "fail-on": "danger",
        "allow": "Namespace/orders\nSecret/$(touch${IFS}ran)",
        "args": "--summary\n-v",
    }
    steps, _ = review(tmp_path, harmful, harmful.merge, inputs=inputs)
    assert steps["Review"].returncode == 0, steps["Review"]


@pytest.mark.parametrize("name", ["push", "merge_group"])
def test_a_push_and_a_merge_queue_are_compared_with_the_commit_before(tmp_path, harmful, name):
    event = {"before": harmful.target} if name == "push" else {name: {"base_sha": harmful.target}}
    ref = "refs/heads/develop" if name == "push" else "refs/heads/gh-readonly-queue/develop/pr-7-0a"
    steps, summary = review(tmp_path, harmful, harmful.merge, event, GITHUB_REF=ref)
    assert (steps["Review"].returncode, "orders" in summary) == (1, True)


def test_a_new_branch_is_compared_with_the_default_one(tmp_path, harmless):
    event = {"before": "0" * 40, "repository": {"default_branch": "develop"}}
    steps, summary = review(tmp_path, harmless, harmless.head, event, GITHUB_REF="refs/heads/topic")
    assert (steps["Review"].returncode, "key: two" in summary) == (0, True)


def test_a_checkout_without_the_change_is_no_pass(tmp_path, harmful):
    steps, summary = review(tmp_path, harmful, harmful.target)
    assert (steps["Review"].returncode, "could not review" in summary) == (2, True)


@pytest.mark.parametrize("may_write", [True, False])
def test_the_comment_holds_the_summary_and_never_decides_the_verdict(tmp_path, harmless, site, may_write):
    api = CommentApi(site, "github")
    api.may_write = may_write
    steps, summary = review(
        tmp_path, harmless, harmless.merge, inputs={"comment": "true"}, GITHUB_API_URL=site.url
    )
    assert [step.returncode for step in steps.values()] == [0, 0]
    assert [each["body"].endswith(summary) for each in api.comments] == [True] * may_write
    assert ("::warning::" in steps["Comment"].stdout) != may_write
