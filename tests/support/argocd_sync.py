"""Have a real Argo CD sync a repository into a real API server, commit by commit.

    states = sync_commits(repository, [first, second], settings)

Argo CD's controllers listen for metrics on every address, so everything runs in a child process whose network
namespace has only loopback. No kubelet runs: a Pod is admitted or refused, and never starts.
"""

import json
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.support import argocd
from tests.support.api_server import HOST, running_api_server, wait_for
from tests.support.peers import ROOT, require, unavailable

_ISOLATED = ["unshare", "--net", "--map-root-user"]
_CONTROLLERS = "serviceaccount,job,garbagecollector,pvc-protection"
_APPLICATIONS = "/apis/argoproj.io/v1alpha1/applications"
_MERGE_PATCH = "application/merge-patch+json"
_REFRESH = "argocd.argoproj.io/refresh"
_LISTS = (
    _APPLICATIONS,
    *(f"/api/v1/{name}" for name in ("configmaps", "secrets", "services", "persistentvolumeclaims", "pods")),
    *(f"/api/v1/{name}" for name in ("serviceaccounts", "namespaces", "events")),
    "/apis/apps/v1/deployments",
    "/apis/batch/v1/jobs",
    "/apis/discovery.k8s.io/v1/endpointslices",
    "/apis/coordination.k8s.io/v1/leases",
    "/apis/rbac.authorization.k8s.io/v1/clusterroles",
    "/apis/shop.example/v1/widgets",
)


def sync_commits(repository, commits, root, settings, watched):
    """Return the cluster's objects after each commit, once every Application has come to rest.

    `root` is the first Application, `settings` the data of argocd-cm, and `watched` the further namespaces in
    which Argo CD takes Applications. The branch `deployed` of the repository is moved from commit to commit.
    """
    argocd.require_argocd()
    for program in ("etcd", "kube-apiserver", "kube-controller-manager", "openssl", "unshare", "ip"):
        require(program)
    if subprocess.run([*_ISOLATED, "true"], capture_output=True).returncode:
        unavailable("no network namespace can be made here")
    done = subprocess.run(
        [*_ISOLATED, sys.executable, "-m", __name__],
        input=json.dumps([str(repository), commits, root, settings, watched]),
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def _main(repository, commits, root, settings, watched):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with ExitStack() as stack:
        server = stack.enter_context(running_api_server(every_feature=False))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="krm-argocd-")))
        _install(server, settings)
        environment = argocd.environment_for(server, folder) | {"ARGOCD_SYNC_WAVE_DELAY": "0"}
        processes = {
            name: stack.enter_context(argocd.process(name, command.split(), folder, environment))
            for name, command in _commands(folder, ",".join(watched)).items()
        }
        wait_for(lambda: argocd.is_listening(processes, folder, 8081), "the repo server to start")
        states = []
        for commit in commits:
            subprocess.run(["git", "branch", "--force", "deployed", commit], cwd=repository, check=True)
            if not states:
                server.create(f"/apis/argoproj.io/v1alpha1/namespaces/{argocd.NAMESPACE}/applications", root)
            states.append(_Round(server, commit, [argocd.NAMESPACE, *watched]).state_at_rest())
        json.dump(states, sys.stdout)


def _commands(folder, watched):
    """The ports are fixed, since nothing else is in this network namespace."""
    redis, repo_server = f"--redis {HOST}:6379", f"{HOST}:8081"
    return {
        "redis": f"redis-server --bind {HOST} --port 6379",
        "argocd-repo-server": f"argocd --address {HOST} --port 8081 --disable-tls {redis} --loglevel warn"
        " --parallelismlimit 4",
        "argocd-application-controller": f"argocd --repo-server {repo_server} --repo-server-plaintext {redis}"
        f" --commit-server {HOST}:8086 --application-namespaces={watched} --loglevel warn"
        " --repo-server-timeout-seconds 300 --status-processors 4 --operation-processors 4",
        "kube-controller-manager": f"kube-controller-manager --kubeconfig {folder}/kubeconfig"
        f" --leader-elect=false --secure-port 0 --controllers {_CONTROLLERS} --kube-api-qps 200",
    }


def _install(server, settings):
    argocd.install(server, settings)
    everything = [{"group": "*", "kind": "*"}]
    spec = {"sourceRepos": ["*"], "destinations": [{"server": "*", "namespace": "*"}]}
    project = {"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "metadata": {"name": "default"}}
    server.create(
        f"/apis/argoproj.io/v1alpha1/namespaces/{argocd.NAMESPACE}/appprojects",
        project | {"spec": spec | {"clusterResourceWhitelist": everything}},
    )


class _Round:
    """Waits until Argo CD has done all that it will for one commit. It goes by states, never by time."""

    def __init__(self, server, commit, namespaces):
        self.server = server
        self.commit = commit
        self.namespaces = namespaces
        self.refreshed = set()
        self.busy = []

    def state_at_rest(self):
        try:
            wait_for(self._is_at_rest, "Argo CD to sync", pause=1)
        except TimeoutError as error:
            states = (f"{each['metadata']['name']}: {json.dumps(each.get('status'))}" for each in self.busy)
            raise TimeoutError("\n".join([str(error), *states])) from None
        return [each for path in _LISTS for each in self._list(path)]

    def _list(self, path):
        response = self.server.request("GET", path)
        items = response.body["items"] if response.ok else []
        return [each | {"kind": response.body["kind"].removesuffix("List")} for each in items]

    def _is_at_rest(self):
        applications = [
            each for each in self._list(_APPLICATIONS) if each["metadata"]["namespace"] in self.namespaces
        ]
        stuck = {each["metadata"]["namespace"] for each in self._list("/api/v1/pods")} | {
            each["metadata"]["namespace"]
            for each in self._list("/api/v1/events?fieldSelector=reason=FailedCreate")
        }
        self.busy = [each for each in applications if self._refresh(each) or self._is_busy(each, stuck)]
        return not self.busy

    def _refresh(self, application):
        """Ask once for the new commit, as a webhook would, and return whether that was now."""
        metadata = application["metadata"]
        if metadata["uid"] in self.refreshed or not application.get("status", {}).get("reconciledAt"):
            return False
        self.refreshed.add(metadata["uid"])
        if _revision(application["status"].get("sync", {})) == self.commit and not _errors(application):
            return False
        path = (
            f"/apis/argoproj.io/v1alpha1/namespaces/{metadata['namespace']}/applications/{metadata['name']}"
        )
        self.server.request("PATCH", path, {"metadata": {"annotations": {_REFRESH: "normal"}}}, _MERGE_PATCH)
        return True

    def _is_busy(self, application, stuck):
        """`stuck` has the namespaces with a Job whose Pod was admitted or refused. Such a Job never ends."""
        metadata, status = application["metadata"], application.get("status", {})
        operation = status.get("operationState", {})
        if "deletionTimestamp" in metadata or _REFRESH in metadata.get("annotations", {}):
            return True
        if operation.get("phase") == "Running":
            return application["spec"]["destination"]["namespace"] not in stuck
        if "operation" in application:
            return True
        if _errors(application):
            return False
        if _revision(status.get("sync", {})) != self.commit:
            return True
        has_tried = _revision(operation.get("operation", {}).get("sync", {})) == self.commit
        return not (status["sync"]["status"] == "Synced" or has_tried or _would_prune_all(application))


def _revision(sync):
    return sync.get("revision") or sync.get("revisions", [""])[-1]


def _errors(application):
    conditions = application.get("status", {}).get("conditions", [])
    return [each for each in conditions if each["type"].endswith("Error") and each["type"] != "SyncError"]


def _would_prune_all(application):
    return all(each.get("requiresPruning") for each in application["status"].get("resources", []))


if __name__ == "__main__":
    _main(*json.load(sys.stdin))
