"""Have a real Argo CD sync a repository into a real API server, commit by commit.

    with running_controllers(settings, parameters, first_objects) as cluster:
        objects = cluster.sync(commit)

Argo CD's controllers listen for metrics on every address, so call that through `in_own_network`. No kubelet
runs: a Pod is admitted or refused, and never starts.
"""

import json
import pkgutil
import subprocess
import sys
import tempfile
import warnings
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from tests.support import argocd
from tests.support.api_server import HOST, is_listening, running_api_server, wait_for
from tests.support.peers import ROOT, require, unavailable

_ISOLATED = ["unshare", "--net", "--map-root-user"]
_CONTROLLERS = "serviceaccount,job,garbagecollector"
_CRD = "CustomResourceDefinition"
_MERGE_PATCH = "application/merge-patch+json"
_REFRESH, _REFRESH_SET = (f"argocd.argoproj.io/{each}refresh" for each in ("", "application-set-"))
# The variables that Argo CD's manifests fill from argocd-cmd-params-cm.
_VARIABLES = {
    "application.namespaces": "ARGOCD_APPLICATION_NAMESPACES",
    "applicationsetcontroller.policy": "ARGOCD_APPLICATIONSET_CONTROLLER_POLICY",
}
_APIS = {
    **dict.fromkeys(("Application", "ApplicationSet", "AppProject"), "/apis/argoproj.io/v1alpha1"),
    **dict.fromkeys(("ConfigMap", "Secret", "ServiceAccount", "Namespace", "Pod", "Event"), "/api/v1"),
    **dict.fromkeys(("ClusterRole", "Role"), "/apis/rbac.authorization.k8s.io/v1"),
    "Deployment": "/apis/apps/v1",
    "Job": "/apis/batch/v1",
    "EndpointSlice": "/apis/discovery.k8s.io/v1",
    "Lease": "/apis/coordination.k8s.io/v1",
    _CRD: "/apis/apiextensions.k8s.io/v1",
}


def in_own_network(function, *arguments):
    """Return a function's result from a child process that has only loopback. Both ways are JSON.

    Its last argument is a new folder. If Argo CD stalls, as its controllers' own races can make it, it gets a
    second try; a result is never tried again.
    """
    argocd.require_argocd()
    for program in ("etcd", "kube-apiserver", "kube-controller-manager", "openssl", "unshare", "ip"):
        require(program)
    if subprocess.run([*_ISOLATED, "true"], capture_output=True).returncode:
        unavailable("no network namespace can be made here")
    name = f"{function.__module__}:{function.__name__}"
    for _ in range(2):
        with tempfile.TemporaryDirectory(prefix="krm-sync-") as folder:
            command = [*_ISOLATED, sys.executable, "-m", __name__, name, json.dumps([*arguments, folder])]
            done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        if "TimeoutError: gave up waiting" not in done.stderr:
            break
        warnings.warn(f"Argo CD stalled: {done.stderr[-2000:]}", stacklevel=1)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@contextmanager
def running_controllers(settings, parameters, first_objects):
    """Start Argo CD with the data of argocd-cm and of argocd-cmd-params-cm.

    `first_objects` are created before it starts, so that its caches cannot be without them.
    """
    with ExitStack() as stack:
        server = stack.enter_context(running_api_server(every_feature=False))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="krm-argocd-")))
        argocd.install(server, settings)
        for each in first_objects:
            server.create(_collection(each["kind"], each["metadata"].get("namespace")), each)
        environment = argocd.environment_for(server, folder) | {"ARGOCD_SYNC_WAVE_DELAY": "0"}
        environment |= {_VARIABLES[key]: value for key, value in parameters.items()}
        processes = {}
        require_running = partial(argocd.require_running, processes, folder)
        for name, (command, port) in _commands(folder).items():
            processes[name] = stack.enter_context(argocd.process(name, command.split(), folder, environment))
            wait_for(
                lambda port=port: require_running() or not port or is_listening(port), f"{name} to start"
            )
        namespaces = [argocd.NAMESPACE, *parameters.get("application.namespaces", "").split(",")]
        yield Cluster(server, namespaces, require_running)


def _commands(folder):
    """Return each command, with the port that later ones need. Nothing else is in this network namespace."""
    redis, repo_server = f"--redis {HOST}:6379", f"{HOST}:8081"
    client = "--repo-server-plaintext --repo-server-timeout-seconds 600 --loglevel warn"
    return {
        "redis": (f"redis-server --bind {HOST} --port 6379", 6379),
        "argocd-repo-server": (
            f"argocd --address {HOST} --port 8081 --disable-tls {redis} --loglevel warn --parallelismlimit 4",
            8081,
        ),
        "argocd-application-controller": (
            f"argocd --repo-server {repo_server} {client} {redis} --commit-server {HOST}:8086"
            " --persist-resource-health --status-processors 4 --operation-processors 4",
            None,
        ),
        "argocd-applicationset-controller": (
            f"argocd --argocd-repo-server {repo_server} {client}"
            f" --metrics-addr {HOST}:8090 --probe-addr {HOST}:8091 --webhook-addr {HOST}:8092",
            None,
        ),
        "kube-controller-manager": (
            f"kube-controller-manager --kubeconfig {folder}/kubeconfig"
            f" --leader-elect=false --secure-port 0 --controllers {_CONTROLLERS} --kube-api-qps 200",
            None,
        ),
    }


class Cluster:
    """Waits until Argo CD has done all that it will. It goes by states, never by time."""

    def __init__(self, server, namespaces, require_running):
        self._server = server
        self._namespaces = namespaces
        self._require_running = require_running
        self._commit = ""
        self._doubted = {}  # by Application, the errors that it had when it was last refreshed
        self._busy = []

    def sync(self, commit):
        """Return the cluster's objects, once all Applications have come to rest at a commit."""
        self._commit, self._doubted = commit, {}
        self._wait_for(self._busy_applications)
        # Only now do the ApplicationSets have the commit's spec. A reconciliation removes the annotation.
        for each in self._list("ApplicationSet"):
            self._annotate(each, {_REFRESH_SET: "true"})
        self._wait_for(self._busy_sets)
        self._wait_for(self._busy_applications)
        self._wait_for(lambda: [each for each in self._objects() if "deletionTimestamp" in each["metadata"]])
        return self._objects()

    def _wait_for(self, find_busy):
        def is_at_rest():
            self._require_running()
            self._busy = find_busy()
            return not self._busy

        try:
            wait_for(is_at_rest, "Argo CD to sync", pause=2)
        except TimeoutError as error:
            states = (f"{each['metadata']['name']}: {json.dumps(each.get('status'))}" for each in self._busy)
            raise TimeoutError("\n".join([str(error), *states])) from None

    def _objects(self):
        found = [each for kind in _APIS if kind != "Event" for each in self._list(kind)]
        for crd in (each["spec"] for each in found[:] if each["metadata"]["name"].startswith("widgets.")):
            response = self._server.request("GET", f"/apis/{crd['group']}/v1/widgets")
            found += response.body["items"] if response.ok else []
        return found

    def _list(self, kind, query=""):
        return [each | {"kind": kind} for each in self._server.get(_collection(kind) + query)["items"]]

    def _annotate(self, body, annotations, **preconditions):
        path = f"{_collection(body['kind'], body['metadata']['namespace'])}/{body['metadata']['name']}"
        self._server.request(
            "PATCH", path, {"metadata": {"annotations": annotations, **preconditions}}, _MERGE_PATCH
        )

    def _busy_sets(self):
        """Return the ApplicationSets that are not yet refreshed, or have not yet seen their Applications."""
        sets, owned = self._list("ApplicationSet"), {}
        for each in self._list("Application"):
            for owner in each["metadata"].get("ownerReferences", ()):
                owned.setdefault(owner["uid"], set()).add(each["metadata"]["name"])
        return [
            each
            for each in sets
            if _REFRESH_SET in each["metadata"].get("annotations", {})
            or {one["name"] for one in each.get("status", {}).get("resources", ())}
            != owned.get(each["metadata"]["uid"], set())
        ]

    def _busy_applications(self):
        # Listed first: what they have applied is then among the objects that are listed after them.
        watched = [each for each in self._list("Application") if _namespace(each) in self._namespaces]
        if unsettled := self._unsettled_jobs():
            return unsettled
        return [each for each in watched if self._is_busy(each)]

    def _unsettled_jobs(self):
        """Return the Jobs whose Pod is neither admitted, nor refused for an account that is still missing."""
        jobs = self._list("Job")
        admitted = set(map(_namespace, self._list("Pod")))
        refused = set(map(_namespace, self._list("Event", "?fieldSelector=reason=FailedCreate")))
        accounts = {(_namespace(each), each["metadata"]["name"]) for each in self._list("ServiceAccount")}

        def is_refused(job):
            account = job["spec"]["template"]["spec"].get("serviceAccountName", "default")
            return _namespace(job) in refused and (_namespace(job), account) not in accounts

        return [each for each in jobs if _namespace(each) not in admitted and not is_refused(each)]

    def _is_busy(self, application):
        metadata, status = application["metadata"], application.get("status", {})
        operation, sync = status.get("operationState", {}), status.get("sync", {})
        if "deletionTimestamp" in metadata or _REFRESH in metadata.get("annotations", {}):
            # The controller writes its own patches into its cache, over newer states. A change mends that.
            version = metadata["resourceVersion"]
            self._annotate(application, {_REFRESH: f"after-{version}"}, resourceVersion=version)
            return True
        errors = _errors(status)
        if operation.get("phase") == "Running":
            is_busy = not _waits_for_ever(application)
        elif "operation" in application or not sync:
            is_busy = True
        elif errors:  # one that outlasts a refresh is no hiccup
            is_busy = self._doubted.get(metadata["uid"]) != errors
        elif any(
            each["kind"] == _CRD and _health(each) == "Progressing" for each in status.get("resources", ())
        ):
            is_busy = True  # a parent may wait for its health
        else:
            is_busy = not (self._is_current(application["spec"], sync) and _has_finished(status))
        if is_busy:  # as a webhook would, and since the controller may miss a change until its next refresh
            self._doubted[metadata["uid"]] = errors
            self._annotate(application, {_REFRESH: "normal"})
        return is_busy

    def _is_current(self, spec, sync):
        sources, compared = (
            each.get("sources") or [each["source"]] for each in (spec, sync.get("comparedTo", {}))
        )
        if [each.get("path") for each in sources] != [each.get("path") for each in compared]:
            return False
        if sources[-1]["repoURL"].startswith("file:"):
            return _revision(sync) == self._commit
        return sources[-1]["targetRevision"] == compared[-1]["targetRevision"]


def _has_finished(status):
    """Return whether an Application that has compared the commit will start no sync for it."""
    operation, resources = status.get("operationState", {}), status.get("resources", [])
    if status["sync"]["status"] == "Synced" or all(each.get("requiresPruning") for each in resources):
        return True
    if _revision(operation.get("operation", {}).get("sync", {})) != _revision(status["sync"]):
        return False
    # The next commit is compared with the controller's cache, which must have caught up with this sync.
    return operation["phase"] != "Succeeded" or "Missing" not in map(_health, resources)


def _waits_for_ever(application):
    """Return whether a running sync waits for a Job, or for the health of an Application that has one."""
    status = application["status"]
    children = (each for each in status.get("resources", ()) if each["name"].endswith("-job"))
    unhealthy = {each["name"] for each in children if _health(each) == "Progressing"}
    return any(
        each.get("hookPhase") == "Running" and (each["kind"] == "Job" or each["name"] in unhealthy)
        for each in status["operationState"].get("syncResult", {}).get("resources", ())
    )


def _collection(kind, namespace=None):
    return f"{_APIS[kind]}{f'/namespaces/{namespace}' if namespace else ''}/{kind.lower()}s"


def _namespace(body):
    return body["metadata"].get("namespace")


def _health(resource):
    return resource.get("health", {}).get("status")


def _revision(sync):
    return sync.get("revision") or sync.get("revisions", [""])[-1]


def _errors(status):
    kinds = {each["type"] for each in status.get("conditions", [])}
    return {each for each in kinds if each.endswith("Error") and each != "SyncError"}


if __name__ == "__main__":
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    json.dump(pkgutil.resolve_name(sys.argv[1])(*json.loads(sys.argv[2])), sys.stdout)
