"""Keep one comment on a GitHub pull request or a GitLab merge request up to date."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import Any, NamedTuple

from krm.base.errors import InputError
from krm.base.http import Answer, Client
from krm.kyaml.nodes import dig

_PAGE = 100
_MOST_PAGES = 100
_MOST_BYTES = 32 << 20


class Thread(NamedTuple):
    """The comments of one pull or merge request, as a service's API has them."""

    api: str
    token: str
    all_comments: str
    one_comment: str
    """The path of a comment, but for its id."""
    edit_method: str
    author_field: str


def thread_of(environment: Mapping[str, str]) -> Thread:
    """Return the thread of the pull or merge request for which this CI job runs."""

    def required(name: str) -> str:
        if not environment.get(name):
            raise _failure(
                f"the variable {name} is not set", "run this in the CI job of a pull or merge request"
            )
        return environment[name]

    if environment.get("GITLAB_CI"):
        project, number = required("CI_MERGE_REQUEST_PROJECT_ID"), required("CI_MERGE_REQUEST_IID")
        notes = f"projects/{project}/merge_requests/{number}/notes"
        return Thread(required("CI_API_V4_URL"), required("KRM_GITLAB_TOKEN"), notes, notes, "PUT", "author")
    try:
        with open(required("GITHUB_EVENT_PATH"), "rb") as event:
            number = str(json.load(event)["pull_request"]["number"])
    except (OSError, ValueError, LookupError, TypeError):
        raise _failure("the event of this job is no pull request") from None
    issues = f"repos/{required('GITHUB_REPOSITORY')}/issues"
    paths = f"{issues}/{number}/comments", f"{issues}/comments"
    return Thread(required("GITHUB_API_URL"), required("GITHUB_TOKEN"), *paths, "PATCH", "user")


def post_comment(thread: Thread, text: str, key: str) -> None:
    """Edit the comment that this token has written under `key`, or add it."""
    marker = f"<!-- krm {hashlib.sha256(key.encode(errors='replace')).hexdigest()[:16]} -->"
    body = f"{marker}\n{text}"
    with closing(Client()) as client:
        api = _Api(client, thread)
        own = next((each for each in api.own_comments() if str(dig(each, "body")).startswith(marker)), None)
        if own is None:
            api.call("POST", thread.all_comments, body)
        elif own["body"].rstrip() != body.rstrip():
            api.call(thread.edit_method, f"{thread.one_comment}/{dig(own, 'id')}", body)


class _Api(NamedTuple):
    client: Client
    thread: Thread

    def own_comments(self) -> Iterator[Any]:
        # The token of a GitHub workflow may not ask who it is. It writes as a bot.
        is_user = (answer := self._request("GET", "user")).status == 200
        field, value = ("id", dig(_data(answer), "id")) if is_user else ("type", "Bot")
        for page in range(1, _MOST_PAGES + 1):
            comments = self.call("GET", f"{self.thread.all_comments}?per_page={_PAGE}&page={page}")
            if type(comments) is not list:
                raise _failure("the API does not answer with a list of comments")
            yield from (each for each in comments if dig(each, self.thread.author_field, field) == value)
            if len(comments) < _PAGE:
                return

    def call(self, method: str, path: str, comment: str | None = None) -> Any:
        answer = self._request(method, path, comment)
        if answer.status not in (200, 201):
            help = "the token needs pull-requests: write on GitHub, and the scope api on GitLab"
            raise _failure(f"the API answered {method} with status {answer.status}", help)
        return _data(answer)

    def _request(self, method: str, path: str, comment: str | None = None) -> Answer:
        headers = {"Authorization": f"Bearer {self.thread.token}", "Content-Type": "application/json"}
        body = None if comment is None else json.dumps({"body": comment}).encode()
        url = f"{self.thread.api.rstrip('/')}/{path}"
        try:
            return self.client.request(url, _MOST_BYTES, headers, method=method, body=body)
        except ValueError:  # whose text may quote the token
            raise _failure("the URL of the API or the token is malformed") from None


def _data(answer: Answer) -> Any:
    try:
        return json.loads(answer.body)
    except ValueError:
        raise _failure("the API does not answer with JSON") from None


def _failure(reason: str, help: str = "") -> InputError:
    return InputError("comment-failed", f"cannot post the comment: {reason}", help=help)
