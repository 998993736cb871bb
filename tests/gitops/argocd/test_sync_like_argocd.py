"""A real Argo CD syncs two commits into a real API server, and krm foretells what becomes of each case."""

import json
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.request import Request, urlopen

import pytest

from tests.gitops.argocd import sync_cases
from tests.gitops.argocd.repositories import application, as_yaml, commit, git, manifest, settings
from tests.gitops.argocd.sync_cases import CHARTS, INSTALLATIONS, PATIENT, POLICY, REGISTRY, URL, WATCHED
from tests.support.argocd import NAMESPACE
from tests.support.argocd_sync import in_own_network, running_controllers
from tests.support.charts import archive_of, chart_files, helm, publish, push, running_registry
from tests.support.loopback import serving
from tests.support.peers import require

ANSWER = [{"name": "one", "folder": "a"}]
STAND_INS = {"apiVersion": "krm/v1", "argocdGenerators": [{"applicationSet": "*", "parameters": ANSWER}]}
EVERYTHING = sync_cases.project(clusterResourceWhitelist=[{"group": "*", "kind": "*"}])
OF_ROOT = {"syncPolicy": PATIENT | {"syncOptions": ["ApplyOutOfSyncOnly=true"]}}
ROOT = application("root", "argocd", url=URL, namespace=NAMESPACE, targetRevision="deployed", spec=OF_ROOT)


class Run(NamedTuple):
    before: list
    after: list
    findings: list
    changes: list


def project(name, spec):
    spec = dict(spec)
    metadata = {"namespace": NAMESPACE, "labels": spec.pop("labels", {})}
    return manifest("AppProject", name, "argoproj.io/v1alpha1", metadata, spec=spec)


def first_objects(cases):
    """Return what must exist before any Application."""
    names = [WATCHED, *(name for name, case in cases.items() if "CreateNamespace=true" not in case.options)]
    plugin = {"baseUrl": CHARTS, "token": "$server.secretkey"}
    return (
        *(manifest("Namespace", name) for name in names),
        *(project(name, case.project) for name, case in cases.items() if case.project is not None),
        project("default", EVERYTHING),
        sync_cases.repository("parts", CHARTS, type="helm"),
        sync_cases.repository("registry", REGISTRY, type="oci", insecureOCIForceHttp="true"),
        manifest("ConfigMap", "answering", metadata={"namespace": NAMESPACE}, data=plugin),
    )


def adopted(body):
    """Return the object as the root would apply it, so that the root has nothing to do for it."""
    metadata, group = body["metadata"], body["apiVersion"].rpartition("/")[0]
    mark = {"argocd.argoproj.io/tracking-id": f"root:{group}/{body['kind']}:{NAMESPACE}/{metadata['name']}"}
    return body | {"metadata": metadata | {"annotations": mark}}


def declared(name, case, is_second):
    must_succeed = case.code == "" and "refused" not in case.fates.values()
    options = {"syncOptions": list(case.options)} if case.options else {}
    spec = {"syncPolicy": (PATIENT if must_succeed else POLICY) | options}
    is_renamed = is_second and name.startswith("renamed")
    own = application(
        f"{name}-2" if is_renamed else name,
        f"cases/{name}",
        url=URL,
        namespace=name,
        targetRevision="deployed",
        spec=spec | case.spec | ({} if case.project is None else {"project": name}),
        metadata=case.metadata | {"labels": {"case": name}},
        **case.source,
    )
    # In a later wave, so that it cannot win the race against the deletion of the old one.
    return sync_cases.marked(own, wave="1") if is_renamed else own


def files_of(installation, is_second):
    parameters = manifest("ConfigMap", "argocd-cmd-params-cm", data=installation.parameters)
    files = {
        "root.yaml": ROOT,
        "install.yaml": (settings(installation.settings), parameters),
        "argocd/first.yaml": first_objects(installation.cases),
        "values.yaml": "{}",
        ".krm.yaml": STAND_INS,
    }
    for name, case in installation.cases.items():
        files[f"argocd/{name}.yaml"] = declared(name, case, is_second)
        own = case.then if is_second and case.then else case.files
        own = {"objects.yaml": tuple(own)} if type(own) is list else own
        files |= {f"cases/{name}/{path}": content for path, content in own.items()}
    return {
        path: content if type(content) is str else as_yaml(*content if type(content) is tuple else [content])
        for path, content in files.items()
    }


@contextmanager
def chart_servers(folder):
    """Yield the URLs of a chart repository, which is also a generator's plugin, and of a registry."""

    def answer(request):
        request.rfile.read(int(request.headers["Content-Length"]))
        request.send_response(200)
        request.end_headers()
        request.wfile.write(json.dumps({"output": {"parameters": ANSWER}}).encode())

    tags = {"1.0.0": "stable", "2.0.0": "edge"}
    publish(folder, {version: archive_of(chart_files(version=version)) for version in tags})
    helm("repo", "index", folder)
    with serving(folder) as site, running_registry() as registry:
        site.routes["/api/v1/getparams.execute"] = answer
        manifests = f"http://{registry}/v2/echo/manifests"
        headers = dict.fromkeys(("Accept", "Content-Type"), "application/vnd.oci.image.manifest.v1+json")
        for version, tag in tags.items():
            push(folder / f"echo-{version}.tgz", f"oci://{registry}")
            with urlopen(Request(f"{manifests}/{version}", headers=headers)) as pushed:
                urlopen(Request(f"{manifests}/{tag}", pushed.read(), headers, method="PUT")).close()
        yield {CHARTS: site.url, REGISTRY: f"oci://{registry}/echo"}


def report(folder, *arguments):
    command = [sys.executable, "-m", "krm", *arguments, "--enable-helm", "--format=json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def sync_and_foretell(name, scratch):
    installation, folder = INSTALLATIONS[name], Path(scratch, "repository")
    with chart_servers(Path(scratch, "charts")) as urls:

        def filled(text):
            for placeholder, url in (urls | {URL: f"file://{folder}"}).items():
                text = text.replace(placeholder, url)
            return text

        old, new = ({k: filled(v) for k, v in files_of(installation, each).items()} for each in (False, True))
        git(commit(folder, old), "tag", "early")
        if (chart := folder / "cases/lock-current").exists():
            helm("dependency", "update", "--skip-refresh", chart)
            shutil.rmtree(chart / "charts")
            shutil.copy(chart / "Chart.lock", folder / "cases/lock-stale")
        first = git(commit(folder), "rev-parse", "HEAD")
        second = git(commit(folder, dict.fromkeys(old) | new), "rev-parse", "HEAD")
        git(folder, "branch", "deployed", first)
        objects = json.loads(filled(json.dumps([*map(adopted, first_objects(installation.cases)), ROOT])))
        with running_controllers(installation.settings, installation.parameters, objects) as cluster:
            before = cluster.sync(first)
            git(folder, "branch", "--force", "deployed", second)
            after = cluster.sync(second)
        git(folder, "checkout", "--quiet", "deployed")
        changes = report(folder, "diff", "--base", first)["changes"]
        git(folder, "reset", "--quiet", "--hard", first)
        findings = report(folder, "check", "--strict")["findings"]
        findings += [other for each in findings for other in each.get("alike", ())]
        return Run(before, after, findings, changes)


def find(objects, namespace, name, kinds=("ConfigMap", "Secret", "Deployment")):
    found = (
        each
        for each in objects
        if (each["metadata"].get("namespace", namespace), each["metadata"]["name"]) == (namespace, name)
        and each["kind"] in kinds
    )
    return next(found, None)


def status_of(objects, name, case):
    return find(objects, case.metadata.get("namespace", NAMESPACE), name, ["Application"]).get("status")


def has_arrived(run, name, case):
    """Return whether the first sync has created the case's objects. Of a Job, the Pod is what counts."""
    wanted = case.arrivals or (case.files if type(case.files) is list else [sync_cases.config()])
    if any(each["kind"] == "Job" for each in wanted):
        return any(each["kind"] == "Pod" and each["metadata"]["namespace"] == name for each in run.before)
    return all(
        find(run.before, each["metadata"].get("namespace", name), each["metadata"]["name"], [each["kind"]])
        for each in wanted
    )


def real_fate(run, namespace, name):
    old, new = (find(each, namespace, name) for each in (run.before, run.after))
    if not (old and new):
        return "created" if new else "pruned"
    if old["metadata"]["uid"] != new["metadata"]["uid"]:
        return "made anew"
    if any(old.get(field) != new.get(field) for field in ("spec", "data")):
        return "updated"
    application = find(run.after, NAMESPACE, namespace, ["Application"])
    return (
        "refused" if application and application["status"]["operationState"]["phase"] == "Failed" else "kept"
    )


def foretold_fate(run, namespace, name):
    changes = (each for each in run.changes if (each["namespace"], each["name"]) == (namespace, name))
    change = next(changes, {"action": "left", "dangers": [], "notes": []})
    words = " ".join(change["dangers"] + change["notes"])
    if "made anew" in words or "made again" in words:
        return "made anew"
    if any(each in words for each in ("immutable", "forbids", "fails")):
        return "refused"
    return {"deleted": "pruned", "added": "created", "changed": "updated"}.get(change["action"], "kept")


def disagreements(run, name, case):
    own = (f"cases/{name}/", f"argocd/{name}.yaml")
    codes = {each["code"] for each in run.findings if each.get("file", "").startswith(own)}
    if case.code is not None and codes != {case.code} - {""}:
        yield f"check reports {codes}"
    # The fault of a case with a second commit shows only then.
    if has_arrived(run, name, case) != bool(case.then or not codes):
        yield f"check reports {codes}, and Argo CD says {status_of(run.before, name, case)}"
    for each, fate in case.fates.items():
        real, foretold = real_fate(run, name, each), foretold_fate(run, name, each)
        if not real == foretold == (fate or real):
            yield f"{each} is {real}, and diff says {foretold}"


@pytest.mark.parametrize("installation", INSTALLATIONS)
def test_krm_foretells_each_outcome(installation):
    """One test for all cases, so that Argo CD starts once however the tests are spread over processes."""
    require("docker-registry")
    run = Run(*in_own_network(sync_and_foretell, installation))
    cases = INSTALLATIONS[installation].cases.items()
    wrong = [f"{name}: {each}" for name, case in cases for each in disagreements(run, name, case)]
    assert not wrong, "\n".join(wrong)
