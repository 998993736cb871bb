"""ci/gitlab.yml."""

import hashlib
import json
import platform

import pytest

from tests.ci.services import TEMPLATE, TOKEN, CommentApi, run_template
from tests.review.repositories import git
from tests.support.charts import archive_of
from tests.support.peers import require


def merge_request(server, *, is_merged=False):
    return {
        "CI_MERGE_REQUEST_IID": "7",
        "CI_MERGE_REQUEST_PROJECT_ID": "3",
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "develop",
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": server.target if is_merged else "",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": server.fork,
        "KRM_HELM": "false",
    }


@pytest.mark.parametrize("is_merged", [True, False])
def test_a_merge_request_is_compared_with_what_it_merges_into(tmp_path, harmless, is_merged):
    project = harmless.checkout(tmp_path / "project", harmless.merge if is_merged else harmless.head)
    script, after = run_template(project, **merge_request(harmless, is_merged=is_merged))
    assert (script.returncode, after.returncode) == (0, 0), script
    report = (project / TEMPLATE["artifacts"]["paths"][0]).read_text()
    assert ("key: two" in report, "later" in report) == (True, False)
    assert git(project, "status", "--porcelain") == ""


def test_a_failure_reaches_code_quality_and_the_comment(tmp_path, harmful, site):
    api, project = CommentApi(site, "gitlab"), harmful.checkout(tmp_path / "project", harmful.head)
    script, _ = run_template(
        project, **merge_request(harmful), KRM_GITLAB_TOKEN=TOKEN, CI_API_V4_URL=site.url
    )
    assert script.returncode == 1
    issues = json.loads((project / TEMPLATE["artifacts"]["reports"]["codequality"]).read_text())
    assert ("invalid-field", "shop/settings.yaml") in [
        (e["check_name"], e["location"]["path"]) for e in issues
    ]
    assert ["orders" in each["body"] for each in api.comments] == [True]


@pytest.mark.parametrize("is_intact", [True, False])
def test_helm_is_installed_only_if_its_checksum_fits(tmp_path, harmless, site, is_intact):
    require("curl"), require("sha256sum")
    machine = "linux-" + {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
    name, archive = f"helm-v4.0.0-{machine}.tar.gz", archive_of({"helm": "#!/bin/sh\n"}, f"{machine}/")
    (tmp_path / "site" / name).write_bytes(archive if is_intact else archive + b"more")
    (tmp_path / "site" / f"{name}.sha256sum").write_text(f"{hashlib.sha256(archive).hexdigest()}  {name}\n")
    variables = {"KRM_HELM": "v4.0.0", "KRM_HELM_URL": site.url, "TMPDIR": str(tmp_path), "no_proxy": "*"}
    project = harmless.checkout(tmp_path / "project", harmless.head)
    script, _ = run_template(project, **merge_request(harmless) | variables)
    assert (script.returncode == 0) == bool(list(tmp_path.glob(f"*/{machine}/helm"))) == is_intact
