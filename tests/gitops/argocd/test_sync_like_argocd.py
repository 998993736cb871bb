"""A real Argo CD syncs two commits into a real API server, and krm foretells what becomes of each case."""

import json
import shutil
import subprocess
import sys
from typing import NamedTuple

import pytest

from tests.gitops.argocd import sync_cases
from tests.gitops.argocd.repositories import application, as_yaml, commit, git, manifest, settings
from tests.gitops.argocd.sync_cases import CASES, SETTINGS, URL, WATCHED
from tests.support.argocd import NAMESPACE
from tests.support.argocd_sync import sync_commits
from tests.support.peers import require

POLICY = {"automated": {"prune": True}, "retry": {"limit": 0}}
MADE_BY_KUBERNETES = ("Event", "Pod", "Namespace")


class Run(NamedTuple):
    before: list
    after: list
    findings: list
    changes: list


def declared(name, case, is_second):
    """Return the Application of a case, and what must exist before it."""
    spec = {"syncPolicy": POLICY | {"syncOptions": list(case.options)}} | case.spec
    first = [] if "CreateNamespace=true" in case.options else [manifest("Namespace", name)]
    if case.project is not None:
        fields = dict(case.project)
        metadata = {"namespace": NAMESPACE, "labels": fields.pop("labels", {})}
        first.append(manifest("AppProject", name, "argoproj.io/v1alpha1", metadata, spec=fields))
        spec["project"] = name
    is_renamed = is_second and name.startswith("renamed")
    own = application(
        f"{name}-2" if is_renamed else name,
        f"cases/{name}",
        url=URL,
        namespace=name,
        targetRevision="deployed",
        spec=spec,
        metadata=case.metadata,
        **case.source,
    )
    # In a later wave, so that it cannot win the race against the deletion of the old one.
    own = sync_cases.marked(own, wave="1") if is_renamed else own
    return *(sync_cases.marked(each, wave="-1") for each in first), own


def files_of(url, is_second):
    files = {"argocd/tenant.yaml": sync_cases.marked(manifest("Namespace", WATCHED), wave="-1")}
    for name, case in CASES.items():
        files[f"argocd/{name}.yaml"] = declared(name, case, is_second)
        own = case.then if is_second and case.then else case.files
        own = {"objects.yaml": tuple(own)} if type(own) is list else own
        files |= {f"cases/{name}/{path}": content for path, content in own.items()}
    texts = {
        path: content if type(content) is str else as_yaml(*content if type(content) is tuple else [content])
        for path, content in files.items()
    }
    return {path: text.replace(URL, url) for path, text in texts.items()}


def report(folder, *arguments):
    command = [sys.executable, "-m", "krm", *arguments, "--enable-helm", "--format=json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


@pytest.fixture
def run(tmp_path):
    folder = tmp_path
    url = f"file://{folder}"
    root = application(
        "root", "argocd", url=url, namespace=NAMESPACE, targetRevision="deployed", spec={"syncPolicy": POLICY}
    )
    parameters = manifest("ConfigMap", "argocd-cmd-params-cm", data={"application.namespaces": WATCHED})
    installation = {"root.yaml": root, "install.yaml": (settings(SETTINGS), parameters), "values.yaml": "{}"}
    commit(folder, files_of(url, False) | installation)
    git(folder, "tag", "early")
    chart = folder / "cases/lock-current"
    subprocess.run([require("helm"), "dependency", "update", "--skip-refresh", chart], check=True)
    shutil.rmtree(chart / "charts")
    shutil.copy(chart / "Chart.lock", folder / "cases/lock-stale")
    first = git(commit(folder), "rev-parse", "HEAD")
    second = git(
        commit(folder, files_of(url, True) | {"cases/pruning-all/objects.yaml": None}), "rev-parse", "HEAD"
    )
    before, after = sync_commits(folder, [first, second], root, SETTINGS, [WATCHED])
    git(folder, "checkout", "--quiet", "deployed")
    changes = report(folder, "diff", "--base", first)["changes"]
    git(folder, "reset", "--quiet", "--hard", first)
    return Run(before, after, report(folder, "check")["findings"], changes)


def find(objects, namespace, name, kind=None):
    found = (
        each
        for each in objects
        if (each["metadata"].get("namespace", namespace), each["metadata"]["name"]) == (namespace, name)
        and (each["kind"] == kind if kind else each["kind"] not in MADE_BY_KUBERNETES)
    )
    return next(found, None)


def status_of(objects, name):
    return find(objects, CASES[name].metadata.get("namespace", NAMESPACE), name, "Application").get("status")


def has_arrived(run, name):
    """Return whether the first sync has created the case's objects. Of a Job, the Pod is what counts."""
    files = CASES[name].files
    wanted = files if type(files) is list else [sync_cases.config()]
    if any(each["kind"] == "Job" for each in wanted):
        return any(each["kind"] == "Pod" and each["metadata"]["namespace"] == name for each in run.before)
    return all(
        find(run.before, each["metadata"].get("namespace", name), each["metadata"]["name"], each["kind"])
        for each in wanted
        if each["kind"] != "CustomResourceDefinition"
    )


def real_fate(run, namespace, name):
    old, new = (find(each, namespace, name) for each in (run.before, run.after))
    if not (old and new):
        return "created" if new else "pruned"
    if old["metadata"]["uid"] != new["metadata"]["uid"]:
        return "made anew"
    if any(old.get(field) != new.get(field) for field in ("spec", "data")):
        return "updated"
    application = find(run.after, NAMESPACE, namespace, "Application")
    return (
        "refused" if application and application["status"]["operationState"]["phase"] == "Failed" else "kept"
    )


def foretold_fate(run, namespace, name):
    changes = (each for each in run.changes if (each["namespace"], each["name"]) == (namespace, name))
    change = next(changes, {"action": "left", "dangers": [], "notes": []})
    words = " ".join(change["dangers"] + change["notes"])
    if "made anew" in words or "made again" in words:
        return "made anew"
    if "immutable" in words or "forbids" in words:
        return "refused"
    return {"deleted": "pruned", "added": "created", "changed": "updated"}.get(change["action"], "kept")


def reported_codes(run, name):
    own = (f"cases/{name}/", f"argocd/{name}.yaml")
    return {each["code"] for each in run.findings if each.get("file", "").startswith(own)}


def test_krm_foretells_each_outcome(run):
    """One test, so that Argo CD starts once however the tests are spread over processes."""
    wrong = []
    for name, case in CASES.items():
        if (codes := reported_codes(run, name)) != {case.code} - {""}:
            wrong.append(f"{name}: check reports {codes}")
        # The fault of a case with a second commit shows only then.
        if has_arrived(run, name) != bool(case.then or not case.code):
            wrong.append(f"{name}: Argo CD says {status_of(run.before, name)}")
        for each, fate in case.fates.items():
            real, foretold = real_fate(run, name, each), foretold_fate(run, name, each)
            if not real == foretold == fate:
                wrong.append(f"{name}: {each} is {real}, and diff says {foretold}")
    assert not wrong, "\n".join(wrong)
