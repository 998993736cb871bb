"""`krm comment`."""

import pytest

from krm.base.errors import InputError
from krm.review.comments import post_comment, thread_of
from tests.ci.services import TOKEN, CommentApi


def variables(service, url, folder, token=TOKEN):
    if service == "gitlab":
        numbers = {"CI_MERGE_REQUEST_PROJECT_ID": "3", "CI_MERGE_REQUEST_IID": "7"}
        return numbers | {"GITLAB_CI": "true", "CI_API_V4_URL": url, "KRM_GITLAB_TOKEN": token}
    (event := folder / "event.json").write_text('{"pull_request": {"number": 7}}')
    names = {"GITHUB_EVENT_PATH": str(event), "GITHUB_REPOSITORY": "acme/fleet"}
    return names | {"GITHUB_API_URL": url, "GITHUB_TOKEN": token}


@pytest.mark.parametrize("service", ["github", "gitlab"])
def test_each_key_keeps_one_comment_and_leaves_those_of_others_alone(site, tmp_path, service):
    api, thread = CommentApi(site, service), thread_of(variables(service, site.url, tmp_path))
    post_comment(thread, "first", "prod")
    copied = api.comments.pop()["body"]
    for _ in range(120):
        api.add(copied)
    for text, key in (("first", "prod"), ("second", "prod"), ("second", "prod"), ("other", "test")):
        post_comment(thread, text, key)
    assert [each["body"].split("\n")[1] for each in api.comments] == ["first"] * 120 + ["second", "other"]
    assert len(api.writes) == 4


@pytest.mark.parametrize("token", ["expired-token", "broken\ntoken"])
def test_a_refused_token_is_not_quoted(site, tmp_path, token):
    CommentApi(site, "github")
    with pytest.raises(InputError) as raised:
        post_comment(thread_of(variables("github", site.url, tmp_path, token)), "text", "")
    assert (raised.value.code, token[:6] in raised.value.message) == ("comment-failed", False)


def test_outside_ci_it_says_what_is_missing(project, krm):
    project({"review.md": "text"})
    done = krm("comment", "review.md", env={})
    assert (done.returncode, "GITHUB_EVENT_PATH is not set" in done.stderr) == (1, True)
