"""Stand-ins for GitHub and GitLab: their checkouts, their runners, and their API on loopback."""

import json
import os
import re
import subprocess
import sys
from urllib.parse import parse_qs

from ruamel.yaml import YAML

from tests.review.repositories import commit_all, git, manifest
from tests.support.peers import ROOT, require

URL = "https://git.example/acme/fleet"
TOKEN = "token-of-the-job"
ACTION = YAML(typ="safe").load(ROOT / "action.yml")
TEMPLATE = YAML(typ="safe").load(ROOT / "ci/gitlab.yml")["krm-review"]


def settings(value, **more):
    return manifest("ConfigMap", "settings", namespace="default", data={"key": value}, **more)


class Server:
    """A repository whose Application tracks `develop`. `topic` has a change, and `develop` has moved on."""

    def __init__(self, root, change):
        self.root = root
        spec = {
            "project": "default",
            "source": {"repoURL": URL, "path": "shop", "targetRevision": "develop"},
            "destination": {"server": "https://kubernetes.default.svc", "namespace": "default"},
            "syncPolicy": {"automated": {"prune": True}},
        }
        root.mkdir()
        git(root, "init", "-b", "develop")
        git(root, "config", "uploadpack.allowAnySHA1InWant", "true")
        self.fork = self._commit(
            {
                "argocd/shop.yaml": manifest(
                    "Application", "shop", "argoproj.io/v1alpha1", "argocd", spec=spec
                ),
                "shop/settings.yaml": settings("one"),
                "shop/space.yaml": manifest("Namespace", "orders"),
            }
        )
        self.target = self._commit({"shop/later.yaml": manifest("Namespace", "later")})
        git(root, "checkout", "-b", "topic", self.fork)
        self._commit(change)
        self.head = self._commit({"notes.txt": "A second commit."})
        git(root, "checkout", "--detach", "develop")
        git(root, "merge", "--no-ff", "topic", "-m", "merge")
        self.merge = git(root, "rev-parse", "HEAD").strip()

    def _commit(self, files):
        for name, text in files.items():
            (path := self.root / name).parent.mkdir(exist_ok=True)
            path.unlink() if text is None else path.write_text(text)
        commit_all(self.root)
        return git(self.root, "rev-parse", "HEAD").strip()

    def checkout(self, folder, commit, depth=1):
        """Fetch one commit and detach at it, as actions/checkout and GitLab's runner do."""
        folder.mkdir()
        git(folder, "init")
        git(folder, "remote", "add", "origin", URL)
        git(folder, "config", f"url.file://{self.root}.insteadOf", URL)
        git(folder, "fetch", "--no-tags", f"--depth={depth}", "origin", f"+{commit}:refs/remotes/ci/ref")
        git(folder, "checkout", "--detach", commit)
        return folder


def run_bash(script, folder, variables):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("GITHUB_", "CI_"))}
    kept["PATH"] = os.path.dirname(sys.executable) + os.pathsep + kept["PATH"]
    command = [require("bash"), "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, cwd=folder, env=kept | variables, capture_output=True, text=True)


def run_action(workspace, temp, event, inputs=(), **variables):
    """Run the steps that are scripts, but for the installation. Return them by name, and the outputs."""
    (temp / "krm").mkdir(parents=True)
    (temp / "krm/bin").symlink_to(os.path.dirname(sys.executable))
    (temp / "event.json").write_text(json.dumps(event))
    given = {name: each["default"] for name, each in ACTION["inputs"].items()} | {"token": TOKEN}
    outputs = {}
    context = {
        "inputs": given | dict(inputs),
        "github": {"event": event},
        "steps": {"review": {"outputs": outputs}},
    }
    variables = {
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_WORKSPACE": str(workspace),
        "GITHUB_JOB": "review",
        "GITHUB_REPOSITORY": "acme/fleet",
        "GITHUB_EVENT_PATH": str(temp / "event.json"),
        "GITHUB_OUTPUT": str(temp / "output"),
        "GITHUB_STEP_SUMMARY": str(temp / "summary"),
        "RUNNER_TEMP": str(temp),
    } | variables
    steps = {}
    for step in ACTION["runs"]["steps"]:
        if step.get("name") in ("Review", "Comment") and _evaluate(step.get("if", "'always'"), context):
            own = {name: str(_evaluate(text, context)) for name, text in step["env"].items()}
            steps[step["name"]] = run_bash(step["run"], workspace, variables | own)
            outputs |= dict(line.split("=", 1) for line in (temp / "output").read_text().splitlines())
    return steps, outputs


def _evaluate(expression, context):
    """Evaluate the few forms of expression that action.yml has."""
    text = expression.removeprefix("${{").removesuffix("}}").strip()
    if "||" in text:
        return next(filter(None, (_evaluate(each, context) for each in text.split("||"))), "")
    if "&&" in text:
        return all(_evaluate(each, context) for each in text.split("&&"))
    if "==" in text:
        return len({_evaluate(each, context) for each in text.split("==")}) == 1
    if text == "!cancelled()" or re.fullmatch("'.*'", text):
        return text.strip("'")
    for name in text.split("."):
        context = (context or {}).get(name, "")
    return context


def run_template(project, **variables):
    """Run the job's script, and then its after_script in a shell of its own."""
    variables = TEMPLATE["variables"] | {"GITLAB_CI": "true", "CI_JOB_NAME": "krm-review"} | variables
    return [run_bash("\n".join(TEMPLATE[part]), project, variables) for part in ("script", "after_script")]


class CommentApi:
    """The comments of request 7, as either service's API has them."""

    def __init__(self, server, service):
        self.comments, self.writes, self.may_write = [], [], True
        self._is_github = service == "github"
        listing = (
            "/repos/acme/fleet/issues/7/comments" if self._is_github else "/projects/3/merge_requests/7/notes"
        )
        self._one = "/repos/acme/fleet/issues/comments" if self._is_github else listing
        self._routes, server.authorization = server.routes, f"Bearer {TOKEN}"
        server.routes |= {"/user": self._user, listing: self._listing}

    def add(self, body, *, is_own=False):
        author = {"id": 1, "type": "Bot"} if is_own else {"id": 2, "type": "User"}
        comment = {
            "id": len(self.comments) + 1,
            "body": body,
            "user" if self._is_github else "author": author,
        }
        self.comments.append(comment)
        self._routes[f"{self._one}/{comment['id']}"] = lambda handler: self._edit(handler, comment)
        return comment

    def _user(self, handler):
        _answer(handler, *((403, {}) if self._is_github else (200, {"id": 1})))

    def _listing(self, handler):
        if handler.command == "GET":
            query = {name: int(text) for name, [text] in parse_qs(handler.path.partition("?")[2]).items()}
            size = query["per_page"]
            return _answer(handler, 200, self.comments[(query["page"] - 1) * size :][:size])
        body = self._written(handler)
        return _answer(handler, *((201, self.add(body, is_own=True)) if self.may_write else (403, {})))

    def _edit(self, handler, comment):
        assert handler.command == ("PATCH" if self._is_github else "PUT")
        comment["body"] = self._written(handler)
        _answer(handler, 200, comment)

    def _written(self, handler):
        self.writes.append(handler.command)
        return json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))["body"]


def _answer(handler, status, data):
    handler.send_response(status)
    handler.end_headers()
    handler.wfile.write(json.dumps(data).encode())
